"""A problem's Gram matrix, computed once with its error bounds, for search and checker alike."""

import numpy as np

from rkhs_ref.core.arithmetic.arrays import FloatArray
from rkhs_ref.core.arithmetic.exact_products import merged
from rkhs_ref.core.arithmetic.ladder import QUICK
from rkhs_ref.core.arithmetic.quick import Quick
from rkhs_ref.core.arithmetic.shared_bound import SharedBound
from rkhs_ref.core.kernels.base import Kernel
from rkhs_ref.core.kernels.expansions import Runner
from rkhs_ref.core.kernels.tiling import Tiling, distinct_outwards


class HeldGram:
    """|k(X[i], X[j]) − matrix[index[i], index[j]]| ≤ error for all i and j.

    `run` must keep its jobs in this process, as they fill the matrix.
    """

    def __init__(self, kernel: Kernel, X: FloatArray, run: Runner = map) -> None:
        points, self.index = distinct_outwards(X)
        tiling, matrix = Tiling(Quick, points, None), np.empty((len(points), len(points)))
        self._stripes = tiling.rows
        self._bounds: dict[tuple[int, int], SharedBound] = {}

        def fill(stripe: int) -> None:
            with QUICK.active():
                for i, j, pairs in tiling.tiles([stripe]):
                    tile = kernel.evaluate(pairs)
                    rows, columns = tiling.rows[i], tiling.columns[j]
                    matrix[columns, rows], matrix[rows, columns] = tile.mid.T, tile.mid
                    self._bounds[i, j] = self._bounds[j, i] = tile.shared or _worst_entry(tile)

        list(run(fill, range(len(tiling.rows))))
        matrix.flags.writeable = self.index.flags.writeable = False
        self.matrix = matrix
        # NumPy's max keeps a NaN, which says that nothing is known.
        self.error = float(np.max([bound.cap for bound in self._bounds.values()]))

    def times(self, coef: FloatArray) -> Quick:
        """Σⱼ coef[j]·k(X[j], X[i]) for each i, as a quick pass would give it."""
        a, totals = merged(Quick, coef, self.index), []
        for i, rows in enumerate(self._stripes):
            first, *rest = (
                Quick.sharing(self.matrix[rows, columns], self._bounds[i, j]).matvec(a[columns])
                for j, columns in enumerate(self._stripes)
            )
            totals.append(sum(rest, first))
        return Quick.concatenate(totals)[self.index]


def _worst_entry(tile: Quick) -> SharedBound:
    radius = float(tile.radius.max())
    return SharedBound(float(tile.mid.min()), float(tile.mid.max()), 0.0, radius, radius)
