"""Cutting the pairs of two sets of points into tiles that stay in the processor's cache."""

from collections.abc import Iterable, Iterator
from typing import Generic

import numpy as np

from rkhs_ref.core.arithmetic.arrays import FloatArray, IndexArray, blocks, distinct_rows
from rkhs_ref.core.arithmetic.centred import Centred, centre_of
from rkhs_ref.core.arithmetic.reals import R
from rkhs_ref.core.kernels.pairs import Pairs

# glibc maps fresh pages for each large array, which costs more than computing a tile, until it has
# seen a larger one freed (mallopt(3), M_MMAP_THRESHOLD). This one is never touched.
np.empty(3 * 2**20)


class Tiling(Generic[R]):
    """The pairs of X and Y; with no Y, those of X and X on and above the diagonal."""

    def __init__(self, reals: type[R], X: FloatArray, Y: FloatArray | None) -> None:
        self.reals, self.is_symmetric = reals, Y is None
        right = X if Y is None else Y
        self.size = len(X) * len(right) // (2 if Y is None else 1)
        # A few columns take more rows, to make a tile of the usual area.
        height = reals.tile * max(1, 1 if Y is None else reals.tile // len(right))
        self.rows, self.columns = blocks(len(X), height), blocks(len(right), reals.tile)
        self._X, self._centre = X, centre_of(right)
        self._columns = [Centred(right[columns], self._centre) for columns in self.columns]

    def tiles(self, stripes: Iterable[int] | None = None) -> Iterator[tuple[int, int, Pairs[R]]]:
        """i, j, and the pairs of `rows[i]` and `columns[j]`, for these i or for all."""
        for i in range(len(self.rows)) if stripes is None else stripes:
            left = Centred(self._X[self.rows[i]], self._centre)
            for j in range(i if self.is_symmetric else 0, len(self.columns)):
                right = self._columns[j]
                yield i, j, Pairs(self.reals, left.points, right.points, centred=(left, right))


def distinct_outwards(X: FloatArray) -> tuple[FloatArray, IndexArray]:
    """Distinct points and `group`, with X = points[group]. Outliers come last.

    A tile's shared error bound follows its farthest point, so this order spoils only a few tiles.
    """
    kept, group = distinct_rows(X)
    with np.errstate(all="ignore"):
        offsets = X - centre_of(X)
        order = np.argsort(np.einsum("ij,ij->i", offsets, offsets)[kept])
    place = np.empty_like(order)
    place[order] = np.arange(len(order))
    return X[kept[order]], place[group]
