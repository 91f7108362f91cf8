"""Linear systems in (K + diag(ridge))[F, F], for sets F that change little between calls."""

import numpy as np
from scipy.linalg import blas, lapack

from rkhs_ref.arithmetic.arrays import FloatArray, IndexArray, Mask, submatrix

# Below this size a new factor costs less than the bookkeeping of a border.
_SMALLEST_BORDERED = 96
# A border column costs 3/m of a new factor of size m, and makes each later solve dearer.
_BORDER_SHARE = 0.3


class BorderedCholesky:
    """A Cholesky factor on a base set B, with a border for the rows that have entered or left.

    Write H for the matrix. A row j that entered adds the column H[B, j] and the diagonal block
    H[j, j]. A row that left adds a unit column, whose multiplier forces its unknown to 0.
    """

    def __init__(self, gram: FloatArray, ridge: FloatArray) -> None:
        self._gram, self._ridge = gram, ridge
        self._in_base: Mask | None = None

    def solve(self, free: Mask, right: FloatArray) -> FloatArray:
        """x with H[F, F]·x[F] = right[F] and 0 elsewhere, for each column of `right`."""
        solution = np.zeros_like(right)
        if not free.any():
            return solution
        border = self._border_for(free)
        base, factor = self._base, self._factor
        forward, _ = lapack.dtrtrs(factor, right[base], lower=1)
        if len(border):
            slots, entered = self._slot[border], free[border]
            columns = self._columns[:, : self._used]
            reduced = (
                right[border] * entered[:, None] - blas.dgemm(1, columns, forward, trans_a=1)[slots]
            )
            weights = np.zeros((self._used, right.shape[1]))
            weights[slots] = lapack.dgesv(submatrix(self._schur, slots, slots).T, reduced)[2]
            forward -= blas.dgemm(1.0, columns, weights)
            solution[border] = weights[slots]
        solution[base], _ = lapack.dtrtrs(factor, forward, lower=1, trans=1)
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
        self._refactor(free)
        return np.empty(0, np.intp)

    def _refactor(self, free: Mask) -> None:
        base = np.flatnonzero(free)
        block = submatrix(self._gram, base, base)
        block.ravel()[:: len(base) + 1] += self._ridge[base]
        self._factor, failed = lapack.dpotrf(block.T, lower=1, overwrite_a=1, clean=0)
        if failed:
            self._in_base = None
            raise np.linalg.LinAlgError("the ridge does not outweigh the Gram matrix's rounding")
        capacity = int(_BORDER_SHARE * len(base)) if len(base) >= _SMALLEST_BORDERED else 0
        self._base, self._in_base = base, free
        self._slot = np.full(len(free), -1)
        self._used = 0
        self._bordered = np.empty(capacity, np.intp)
        self._columns = np.empty((len(base), capacity), order="F")
        self._schur = np.empty((capacity, capacity))

    def _extend(self, new: IndexArray) -> None:
        assert self._in_base is not None
        added = slice(self._used, self._used + len(new))
        self._slot[new], self._bordered[added] = np.arange(added.start, added.stop), new
        self._used, bordered = added.stop, self._bordered[: added.stop]

        left = self._in_base[new]
        rows = np.zeros((len(new), len(self._base)))
        rows[~left] = submatrix(self._gram, new[~left], self._base)
        rows[left, np.searchsorted(self._base, new[left])] = 1.0
        self._columns[:, added] = blas.dtrsm(1.0, self._factor, rows.T, lower=1, overwrite_b=1)

        corner = submatrix(self._gram, new, bordered)
        corner[np.arange(len(new)), self._slot[new]] += self._ridge[new]
        corner *= np.outer(~left, ~self._in_base[bordered])
        corner -= blas.dgemm(
            1.0, self._columns[:, added], self._columns[:, : added.stop], trans_a=1
        )
        self._schur[added, : added.stop], self._schur[: added.stop, added] = corner, corner.T
