"""Cholesky factors for the posterior's checker, in floats or in Arb's midpoints."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
from flint import arb
from scipy.linalg import lapack

from rkhs_ref.core.arithmetic.arrays import ExactArray, FloatArray
from rkhs_ref.core.arithmetic.exact import objects
from rkhs_ref.core.arithmetic.flint_arrays import Balls
from rkhs_ref.core.observations import Observations

# Inverse iteration from a random start finds the least eigenvalue to a small factor in a few steps.
_ITERATIONS = 4
# Shares of that estimate to try as the floor. The factor needs twice the floor to be below it.
_FLOOR_SHARES = (2.0**-3, 2.0**-8)
# A floor is worth a second factorisation if it gains two digits.
_WORTHWHILE_GAIN = 100


@dataclass(frozen=True)
class Cholesky:
    matrix: ExactArray
    lower: ExactArray
    solve: Callable[[ExactArray], ExactArray]

    def floor(self, known: ExactArray) -> tuple[ExactArray, ExactArray] | None:
        """A multiple D of the diagonal, and a factor of the matrix less 2D."""
        diagonal = self.matrix.diagonal()
        least = self._least_eigenvalue(diagonal**0.5)
        for share in _FLOOR_SHARES:
            floor = _midpoints(diagonal * (least * share))
            if not (floor > known * _WORTHWHILE_GAIN).any():
                break
            if shifted := factorise(_midpoints(self.matrix - np.diag(2 * floor))):
                return floor, shifted.lower
        return None

    def _least_eigenvalue(self, roots: ExactArray) -> ExactArray:
        """From above, for the matrix scaled to a unit diagonal."""
        vector = np.random.default_rng(0).normal(size=len(roots))
        for _ in range(_ITERATIONS):
            vector = _midpoints(self.solve((vector * roots)[:, None])[:, 0] * roots)
            growth = (vector * vector).sum(keepdims=True) ** 0.5
            vector = vector / growth
        return np.asarray(1 / growth)


def factorise(matrix: ExactArray) -> Cholesky | None:
    """None if a pivot is not positive."""
    if matrix.dtype == object:
        pair = _with_inverse(matrix)
        return pair and Cholesky(matrix, pair[0], partial(_by_inverse, pair[1]))
    lower, failed = lapack.dpotrf(matrix.T, lower=1)
    if failed or not np.isfinite(lower.diagonal()).all():
        return None
    return Cholesky(matrix, lower, lambda right: lapack.dpotrs(lower, right, lower=1)[0])


def lifts(data: Observations) -> Iterator[FloatArray]:
    """Weights for the trend's functions, with which the prior's matrix may be definite."""
    spreads = np.abs(data.features(data.X) - data.origin).max(axis=0)
    yield np.zeros(len(spreads))
    if data.trend and not (data.kernel_is_psd and data.noise.all()):
        # The extreme points show how large the values get. For a PSD kernel any lift will do.
        extremes = data.X[np.append(data.X.argmin(axis=0), data.X.argmax(axis=0))]
        size = np.sqrt(np.abs(data.kernel(extremes, data.X)).max()) or 1.0
        for factor in [1.0] if data.kernel_is_psd else [2.0, 2.0**5, 2.0**15]:
            yield factor * size / spreads


def _with_inverse(matrix: ExactArray) -> tuple[ExactArray, ExactArray] | None:
    """L and L⁻¹ by halves, so that nearly all the work is in Arb's fast matrix product."""
    if len(matrix) == 1:
        if not matrix.item() > 0:
            return None
        root = matrix.item().sqrt().mid()
        return objects([root], (1, 1)), objects([(1 / root).mid()], (1, 1))
    half = len(matrix) // 2
    if (head := _with_inverse(matrix[:half, :half])) is None:
        return None
    side = _times(matrix[half:, :half], head[1].T)
    if (tail := _with_inverse(_midpoints(matrix[half:, half:] - _times(side, side.T)))) is None:
        return None
    zeros = np.full(side.T.shape, arb(0), object)
    inverse_side = -_times(tail[1], _times(side, head[1]))
    return (
        np.block([[head[0], zeros], [side, tail[0]]]),
        np.block([[head[1], zeros], [inverse_side, tail[1]]]),
    )


def _by_inverse(inverse: ExactArray, right: ExactArray) -> ExactArray:
    return _times(inverse.T, _times(inverse, right))


def _times(left: ExactArray, right: ExactArray) -> ExactArray:
    return Balls(left).matmul(Balls(right)).midpoints()


def _midpoints(values: ExactArray) -> ExactArray:
    return Balls(values).midpoints() if values.dtype == object else values
