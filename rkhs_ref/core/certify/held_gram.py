"""A problem's Gram matrix, computed once with its error bound, for search and checker alike."""

import numpy as np

from rkhs_ref.core.arithmetic.arrays import FloatArray, blocks, distinct_rows, tiles
from rkhs_ref.core.arithmetic.bounded import Bounded
from rkhs_ref.core.arithmetic.rounding import cover, gamma
from rkhs_ref.core.kernels.base import Kernel
from rkhs_ref.core.kernels.pairs import Pairs

# Summing this many rows at a time, then the partial sums, keeps each sum short.
_STRIPE = 48


class HeldGram:
    """|k(X[i], X[j]) − matrix[index[i], index[j]]| ≤ error for all i and j."""

    def __init__(self, kernel: Kernel, X: FloatArray) -> None:
        kept, self.index = distinct_rows(X)
        points = X[kept]
        self.matrix = np.empty((len(points), len(points)))
        errors, least = [], []
        with np.errstate(all="ignore"):
            for rows, columns in tiles(len(points), len(points), upper_only=True):
                tile = kernel.evaluate(Pairs(Bounded, points[rows], points[columns]))
                self.matrix[columns, rows], self.matrix[rows, columns] = tile.mid.T, tile.mid
                errors.append(tile.radius.max())
                least.append(tile.mid.min())
        # NumPy's max and min keep a NaN, which says that nothing is known.
        self.error = float(np.max(errors))
        self._non_negative = bool(np.min(least) >= 0)
        self.matrix.flags.writeable = False

    def times(self, coef: FloatArray) -> Bounded:
        """Σⱼ coef[j]·k(X[j], X[i]) for each i. Coarser than `expansion_values`, and far quicker.

        With K̂ the matrix and â the midpoint of a, |Ka − K̂â| ≤ error·‖a‖₁ + |K̂||a − â|. Each product
        in K̂â passes through at most `roundings` roundings, which adds γ(roundings)·|K̂||â|.
        """
        a = Bounded.of(coef).group_sums(self.index)
        stripes = blocks(len(a.mid), _STRIPE)
        roundings = _STRIPE + len(stripes)
        slack = cover(a.radius + gamma(roundings) * np.abs(a.mid))
        values, errors = np.zeros((2, len(a.mid)))
        for rows in stripes:
            stripe = self.matrix[rows]
            values += a.mid[rows] @ stripe
            errors += slack[rows] @ (stripe if self._non_negative else np.abs(stripe))
        errors += self.error * cover((np.abs(a.mid) + a.radius).sum(), len(a.mid))
        return Bounded.rounded(values, cover(errors, roundings + 2))[self.index]
