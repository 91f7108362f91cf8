"""How far rounding can move each value of a soundly written kernel.

These are models of honest error, not theorems about unknown code. A failure is exact given the
allowance that it prints.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rkhs_ref.core.arithmetic.arrays import FloatArray
from rkhs_ref.testing.engine.calling import UnjudgedError
from rkhs_ref.testing.probing.region import PointRegion, usual_share
from rkhs_ref.testing.probing.routes import PLAIN

# The worst of many roundings, beside the worst of the few that were measured.
_NOISE_FACTOR = 8


@dataclass(frozen=True)
class Tolerance:
    # Whether a formula may lose only its last few bits.
    tight: bool = False
    # Whether distances may come from ‖x‖² + ‖y‖² − 2xᵀy.
    expansion: bool = True
    # Whether values far below the kernel's amplitude must be accurate among themselves.
    relative: bool = False
    # The functions beside fn whose results are compared.
    functions: tuple[str, ...] = ()

    def eps(self, region: PointRegion) -> float:
        return float(np.finfo(region.subject.precision(*self.functions)).eps)

    def share(self, region: PointRegion) -> float:
        """The error that any value may have, as a share of the largest value."""
        eps = self.eps(region)
        return eps * (256 if eps < 1e-10 else 16) if self.tight else usual_share(eps)

    def flat(self, region: PointRegion, *values: FloatArray) -> FloatArray:
        """The part that is the same for all pairs of points, and costs no further call."""
        underflow = float(np.finfo(region.subject.precision(*self.functions)).tiny)
        weights = _output_weights(region, values[0])
        size = self._size(region, [array / weights for array in values])
        flat = self.share(region) * size * weights + underflow
        if region.noise.size and not self.tight:
            flat += _NOISE_FACTOR * region.noise.size * max(1.0, size / region.amplitude)
        return np.broadcast_to(flat, values[0].shape)

    def entries(
        self, region: PointRegion, X: FloatArray, Y: FloatArray, *values: FloatArray
    ) -> FloatArray:
        """The whole allowance for each k(x, y). It is infinite where nothing can be said."""
        if self.expansion:
            measured = _expansion_error(region, X, Y, self.eps(region))
            if X.any() or Y.any() or region.noise.origin:
                measured = np.maximum(
                    measured, _error_at_the_tip(region, values[0], self.eps(region))
                )
            return self.flat(region, *values) + measured
        # Rounding x/ℓ moves x by eps·‖x‖, and a kernel's slope is a few times its size over ℓ.
        moved = self.eps(region) * region.subject.outputs.spread(np.add.outer(_norms(X), _norms(Y)))
        slope = 8 * self._size(region, values) / region.scales.shortest
        return self.flat(region, *values) + slope * moved

    def _size(self, region: PointRegion, values: Sequence[FloatArray]) -> float:
        largest = max(float(np.abs(array).max()) for array in values)
        return largest if self.relative else max(largest, region.amplitude)


ORDINARY = Tolerance()


def trusted_radius(region: PointRegion) -> float:
    """Farther out, the expansion's error in a distance is not small beside the length scale."""
    return region.scales.shortest / (16 * math.sqrt(region.subject.eps))


def _output_weights(region: PointRegion, K: FloatArray) -> FloatArray | float:
    if (sizes := region.output_sizes) is None:
        return 1.0
    return np.outer(np.resize(sizes, K.shape[0]), np.resize(sizes, K.shape[1]))


def _norms(X: FloatArray) -> FloatArray:
    return np.asarray(np.linalg.norm(X, axis=1))


def _error_at_the_tip(region: PointRegion, K: FloatArray, eps: float) -> FloatArray:
    """For values near the largest, the error that k(x, x) can have at an ordinary x.

    Distant points can have equal features, as under tanh, and then no step shows the error.
    """
    X = region.place(np.full((1, region.dimension), region.scales.shortest))
    tip = (
        float(np.nan_to_num(_expansion_error(region, X, X, eps).max(), posinf=0.0))
        if len(X)
        else 0.0
    )
    weights = _output_weights(region, K)
    below_top = np.maximum((K / weights).max() - K / weights, tip)
    return tip * (tip / below_top) ** 2 * weights if tip else np.zeros(K.shape)


def _expansion_error(region: PointRegion, X: FloatArray, Y: FloatArray, eps: float) -> FloatArray:
    """What each value does when its squared distance is off by h² = 4·eps·radius², as measured.

    Moving y by h changes a squared distance r² by h² ± 2hr. So the even part of the response
    counts in full, and the odd part times h/r. Steps of h are compared with steps of 2h and not
    with no step, so that a jump at r = 0 cannot pass for rounding.
    """
    radius = max(_norms(X).max(), _norms(Y).max())
    spread = region.subject.outputs.spread
    error = spread(np.zeros((len(X), len(Y))))
    if radius + region.noise.origin == 0:
        return error
    if radius > trusted_radius(region):
        return error + np.inf
    # Features such as (cos x, sin x) have a norm of their own, however small x is.
    h = 2 * math.sqrt(eps) * max(radius + region.noise.origin, region.scales.shortest)
    squared = np.add.outer(_norms(X) ** 2, _norms(Y) ** 2) - 2 * X @ Y.T
    odd_share = spread(h / np.sqrt(np.maximum(squared, h * h)))
    axes = np.arange(region.dimension)
    for direction in (1 + 0.4 * np.sin(axes), (-1.0) ** axes * (1.1 + 0.4 * np.cos(axes))):
        moved = [region.domain.project(Y + steps * h * direction) for steps in (1, 2, -1, -2)]
        try:
            near, far, near_back, far_back = (region.subject.call(PLAIN, X, Z) for Z in moved)
        except UnjudgedError:
            return error + np.inf
        forth, back = far - near, far_back - near_back
        error += np.abs(forth + back) + (np.abs(forth) + np.abs(back)) * odd_share
    return error
