"""Both sides of E k(x + sZ) = ∫ S(ω)·cos(ωᵀx)·exp(−s²‖ω‖²/2) dω, for a standard normal Z.

The Gaussian weight tames heavy tails. Both are integrated along rays, in coordinates in which k's
envelope halves at a distance of about 1, and each comes with an estimate of its error.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from rkhs_ref.core.arithmetic.arrays import FloatArray, blocks

# By name: what each means, the factor on ω, and the power of (2π)^d that S is too large by.
CONVENTIONS = {
    "angular": ("k(r) = ∫ S(ω)·exp(iωᵀr) dω", 1.0, 0.0),
    "angular-unnormalised": ("k(r) = (2π)^−d·∫ S(ω)·exp(iωᵀr) dω", 1.0, 1.0),
    "ordinary": ("k(r) = ∫ S(f)·exp(2πi·fᵀr) df", 1 / math.tau, 1.0),
    "unitary": ("k(r) = (2π)^(−d/2)·∫ S(ω)·exp(iωᵀr) dω", 1.0, 0.5),
    "probability": ("k(r) = k(0)·∫ S(ω)·exp(iωᵀr) dω", 1.0, 0.0),
    "one-sided": ("k(r) = ∫ S(ω)·cos(ωᵀr) dω over ω₀ > 0", 1.0, 0.0),
}
_ROWS_A_CALL = 2048
# The spread of this many interleaved coarser rules bounds the error of the whole one.
_COARSER = 4
_STANDARD_ERRORS = 8


@dataclass(frozen=True)
class Transform:
    fn: Callable[[FloatArray, FloatArray], Any]
    density: Callable[[FloatArray], Any]
    # r = frame @ z for the coordinates z.
    frame: FloatArray
    # Whether to take many radii on a few rays, or a few radii on many.
    dense: bool
    convention: str = "angular"
    dtype: DTypeLike = np.float64

    def from_kernel(self, lag: FloatArray, width: float) -> tuple[float, float]:
        d = len(self.frame)
        # Below 2^(−18/d) the normal law has no mass that counts, nor 6 beyond √d.
        radii = np.geomspace(2 ** (-18 / d), d**0.5 + 6, 1024 if self.dense else 64)
        steps = width * self._rays[:, :, None] * radii[:, None] @ self.frame.T
        values = (
            (self.kernel(lag + steps) + self.kernel(lag - steps)) / 2
            if lag.any()
            else self.kernel(steps)
        )
        return _integral(values * np.exp(-(radii**2) / 2) / math.tau ** (d / 2), radii, d)

    def from_density(self, lag: FloatArray, width: float) -> tuple[float, float]:
        radii, W, S = self._densities
        return _integral(S * np.cos(W @ lag) * np.exp(-((width * radii) ** 2) / 2), radii, len(lag))

    def kernel(self, lags: FloatArray) -> FloatArray:
        origin = np.zeros((1, len(self.frame)), self.dtype)
        return self._in_parts(lambda R: self.fn(R, origin.copy()), lags)

    @cached_property
    def _rays(self) -> FloatArray:
        """Random sets of orthogonal directions, each of which averages a quadratic exactly."""
        d = len(self.frame)
        if d == 2 and not self.dense:
            # In the plane, interleaved sets of equal angles do far better.
            angles = np.arange(256).reshape(-1, _COARSER).T * np.pi / 256
            return np.stack([np.cos(angles), np.sin(angles)], axis=2)
        count = 1 if d == 1 else 2 if self.dense else max(16, 384 // d)
        return np.linalg.qr(np.random.default_rng(0).normal(size=(count, d, d)))[0]

    @cached_property
    def _densities(self) -> tuple[FloatArray, FloatArray, FloatArray]:
        d, (_, stretch, power) = len(self.frame), CONVENTIONS[self.convention]
        radii = np.geomspace(2.0**-16, 2.0**8, _radius_count(d, self.dense))
        W = self._rays[:, :, None] * radii[:, None] @ np.linalg.inv(self.frame)
        W *= np.where(W[..., :1] < 0, -1, 1)
        S = self._in_parts(self.density, W * stretch) / math.tau ** (d * power)
        if self.convention == "probability":
            S *= self.kernel(np.zeros((1, d)))
        return (
            radii,
            W,
            S / abs(np.linalg.det(self.frame)) / (2 if self.convention == "one-sided" else 1),
        )

    def _in_parts(self, function: Callable[[FloatArray], Any], points: FloatArray) -> FloatArray:
        rows = points.reshape(-1, len(self.frame)).astype(self.dtype)
        parts = [np.ravel(function(rows[part])) for part in blocks(len(rows), _ROWS_A_CALL)]
        return np.concatenate(parts, dtype=np.float64).reshape(points.shape[:-1])


def _radius_count(d: int, dense: bool) -> int:
    """With the rays, about 60,000 frequencies, or fewer where those are enough."""
    return (16384 if d == 1 else 4096) if dense else (256 if d == 2 else 160)


def _integral(values: FloatArray, radii: FloatArray, d: int) -> tuple[float, float]:
    """Over all space, from values[set, ray, radius], by the trapezoidal rule in log(radius)."""
    sphere = 2 * math.pi ** (d / 2) / math.gamma(d / 2)
    terms = values.mean(axis=1) * radii**d * sphere * math.log(radii[1] / radii[0])
    by_set, coarser = terms.sum(axis=1), terms.mean(axis=0).reshape(-1, _COARSER).sum(axis=0)
    error = _COARSER * np.ptp(coarser) + _STANDARD_ERRORS * by_set.std() / math.sqrt(len(by_set))
    return float(by_set.mean()), float(error)
