"""L with LLᵀ = K[rows, rows] + diag(ridge), in float32 or float64."""

from collections.abc import Callable
from contextlib import nullcontext

import numpy as np
from scipy.linalg import blas, lapack

from rkhs_ref.core.arithmetic.arrays import FloatArray, IndexArray
from rkhs_ref.runtime.cores import cores_to_blas
from rkhs_ref.search.minimiser.gram import Gram

# Up to this many rows, a factor costs too little for its precision to matter.
_SMALL = 200
# From this many, it takes long enough to repay waking the BLAS's threads.
_LARGE = 1200


class RidgeFactor:
    def __init__(self, gram: Gram, rows: IndexArray, ridge: FloatArray, dtype: type) -> None:
        block = gram.block(rows, rows, dtype)
        block.ravel()[:: len(rows) + 1] += ridge
        single = dtype is np.float32
        factorise = lapack.spotrf if single else lapack.dpotrf
        self._trsv: Callable[..., FloatArray] = getattr(blas, "strsv" if single else "dtrsv")
        self._trsm: Callable[..., FloatArray] = getattr(blas, "strsm" if single else "dtrsm")
        with cores_to_blas() if len(block) >= _LARGE else nullcontext():
            self._lower, failed = factorise(block.T, lower=1, overwrite_a=1, clean=0)
        if failed:
            raise np.linalg.LinAlgError("the ridge does not outweigh the Gram matrix's rounding")

    def forward(self, right: FloatArray) -> FloatArray:
        """L⁻¹·right, for a matrix `right`."""
        return self._solve(right, 0)

    def backward(self, right: FloatArray) -> FloatArray:
        """L⁻ᵀ·right, for a matrix `right`."""
        return self._solve(right, 1)

    def _solve(self, right: FloatArray, transposed: int) -> FloatArray:
        if right.shape[1] > 2:
            return self._trsm(1.0, self._lower, right, lower=1, trans_a=transposed)
        # For so few columns, the matrix routine spends most of its time copying the factor.
        solved = [self._trsv(self._lower, column, lower=1, trans=transposed) for column in right.T]
        return np.array(solved).T


class PointCholesky:
    """Solves (K[rows, rows] + diag(ridge))·x = right with one unknown for each distinct point.

    Rows at one point act as a single row, whose ridge combines theirs as parallel resistances do.
    """

    def __init__(self, gram: Gram, rows: IndexArray, ridge: FloatArray, dtype: type) -> None:
        _, first, self._point = np.unique(gram.index[rows], return_index=True, return_inverse=True)
        merged = 1 / self._sums(1 / ridge)
        self._first, self._ridge, self._share = first, ridge, merged[self._point] / ridge
        self._factor = RidgeFactor(gram, rows[first], merged, dtype)

    def solve(self, right: FloatArray) -> FloatArray:
        """For a vector `right`."""
        replicated = len(self._first) < len(right)
        mean = self._sums(self._share * right) if replicated else right[self._first]
        totals = self._factor.backward(self._factor.forward(mean[:, None]))[:, 0]
        if not replicated:
            return totals[self._point]
        within = (right - mean[self._point]) / self._ridge
        return within + self._share * (totals - self._sums(within))[self._point]

    def _sums(self, values: FloatArray) -> FloatArray:
        return np.asarray(np.bincount(self._point, values), dtype=np.float64)


def precision_for(gram: Gram, ridge: FloatArray, accuracy: float) -> type:
    """float32, which is twice as fast, if its rounding is at most `accuracy` times the ridge."""
    if len(ridge) <= _SMALL:
        return np.float64
    rounding = float(np.finfo(np.float32).eps) * np.sqrt(len(ridge)) * gram.diagonal
    in_range = ridge.min() > 2.0**-40 and ridge.max() < 2.0**40
    return np.float32 if in_range and (rounding < accuracy * ridge).all() else np.float64
