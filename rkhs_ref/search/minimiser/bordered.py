"""Linear systems in H[F, F], with H = K + diag(ridge), for sets F that change little."""

import numpy as np
from scipy.linalg import blas, lapack

from rkhs_ref.core.arithmetic.arrays import FloatArray, IndexArray, Mask, submatrix
from rkhs_ref.search.minimiser.cholesky import PointCholesky, RidgeFactor
from rkhs_ref.search.minimiser.gram import Gram

# Below this size a new factor costs less than the bookkeeping of a border.
_SMALLEST_BORDERED = 96
# A border column costs 3/m of a new factor of size m, and makes each later solve slower.
_BORDER_SHARE = 0.3
# With so few points a row, a new factor over the points costs less than a border.
_MERGED_SHARE = 0.5


class BorderedCholesky:
    """A Cholesky factor on a base set B, with a border for the rows that have entered or left.

    A row j that entered adds the column H[B, j] and the diagonal block H[j, j]. A row that left
    adds a unit column, whose multiplier forces its unknown to 0.
    """

    def __init__(self, gram: Gram, ridge: FloatArray, dtype: type) -> None:
        self._gram, self._ridge, self._dtype = gram, ridge, dtype
        self._gemm = blas.sgemm if dtype is np.float32 else blas.dgemm
        self._in_base: Mask | None = None

    def solve(self, free: Mask, right: FloatArray) -> FloatArray:
        """x with H[F, F]·x[F] = right[F] and 0 elsewhere, for each column of `right`."""
        rows, solution = np.flatnonzero(free), np.zeros_like(right)
        if len(rows) == 0:
            return solution
        if self._gram.points_among(rows) <= _MERGED_SHARE * len(rows):
            merged = PointCholesky(self._gram, rows, self._ridge[rows], self._dtype)
            solution[rows] = np.transpose([merged.solve(column) for column in right[rows].T])
            return solution
        border = self._border_for(free)
        forward = self._factor.forward(right[self._base])
        if len(border):
            slots, columns = self._slot[border], self._columns[:, : self._used]
            reduced = right[border] * free[border, None]
            reduced -= self._gemm(1.0, columns, forward, trans_a=1)[slots]
            weights = np.zeros((self._used, right.shape[1]))
            weights[slots] = lapack.dgesv(submatrix(self._schur, slots, slots).T, reduced)[2]
            forward -= self._gemm(1.0, columns, weights)
            solution[border] = weights[slots]
        solution[self._base] = self._factor.backward(forward)
        solution[~free] = 0.0
        return solution

    def _border_for(self, free: Mask) -> IndexArray:
        """The rows in which `free` differs from the base, after refactoring if that is cheaper."""
        if self._in_base is not None:
            border = np.flatnonzero(free != self._in_base)
            new = border[self._slot[border] < 0]
            if self._used + len(new) <= self._columns.shape[1]:
                if len(new):
                    self._extend(new)
                return border
            # Two factors would not fit in the memory budget.
            self._in_base = None
            del self._factor, self._columns, self._schur
        self._refactor(free)
        return np.empty(0, np.intp)

    def _refactor(self, free: Mask) -> None:
        base = np.flatnonzero(free)
        self._factor = RidgeFactor(self._gram, base, self._ridge[base], self._dtype)
        capacity = int(_BORDER_SHARE * len(base)) if len(base) >= _SMALLEST_BORDERED else 0
        self._base, self._in_base = base, free
        self._slot = np.full(len(free), -1)
        self._used = 0
        self._bordered = np.empty(capacity, np.intp)
        self._columns: FloatArray = np.empty((len(base), capacity), self._dtype, order="F")
        self._schur = np.empty((capacity, capacity))

    def _extend(self, new: IndexArray) -> None:
        assert self._in_base is not None
        added = slice(self._used, self._used + len(new))
        self._slot[new], self._bordered[added] = np.arange(added.start, added.stop), new
        self._used, bordered = added.stop, self._bordered[: added.stop]

        left = self._in_base[new]
        rows: FloatArray = np.zeros((len(new), len(self._base)), self._dtype)
        rows[~left] = self._gram.block(new[~left], self._base)
        rows[left, np.searchsorted(self._base, new[left])] = 1.0
        self._columns[:, added] = self._factor.forward(rows.T)

        corner = self._gram.block(new, bordered)
        corner[np.arange(len(new)), self._slot[new]] += self._ridge[new]
        corner *= np.outer(~left, ~self._in_base[bordered])
        columns = self._columns[:, : added.stop]
        corner -= self._gemm(1.0, columns[:, added], columns, trans_a=1)
        self._schur[added, : added.stop], self._schur[: added.stop, added] = corner, corner.T
