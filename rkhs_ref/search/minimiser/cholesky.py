"""L with LLᵀ = (K + diag(ridge))[rows, rows], in float32 or float64."""

from collections.abc import Callable

import numpy as np
from scipy.linalg import blas, lapack

from rkhs_ref.core.arithmetic.arrays import FloatArray, IndexArray
from rkhs_ref.search.minimiser.gram import Gram

# Up to this many rows, a factor costs too little for its precision to matter.
_SMALL = 200


class Cholesky:
    def __init__(self, gram: Gram, rows: IndexArray, ridge: FloatArray, dtype: type) -> None:
        block = gram.block(rows, rows, dtype)
        block.ravel()[:: len(rows) + 1] += ridge[rows]
        single = dtype is np.float32
        factorise = lapack.spotrf if single else lapack.dpotrf
        self._trsv: Callable[..., FloatArray] = getattr(blas, "strsv" if single else "dtrsv")
        self._trsm: Callable[..., FloatArray] = getattr(blas, "strsm" if single else "dtrsm")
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


def precision_for(gram: Gram, ridge: FloatArray, accuracy: float) -> type:
    """float32, which is twice as fast, if its rounding is at most `accuracy` times the ridge."""
    if len(ridge) <= _SMALL:
        return np.float64
    rounding = float(np.finfo(np.float32).eps) * np.sqrt(len(ridge)) * gram.diagonal
    in_range = ridge.min() > 2.0**-40 and ridge.max() < 2.0**40
    return np.float32 if in_range and (rounding < accuracy * ridge).all() else np.float64
