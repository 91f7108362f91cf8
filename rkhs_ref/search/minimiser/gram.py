"""The search's access to the Gram matrix of the dual's rows, held whole or computed as needed."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.linalg import blas

from rkhs_ref.core.arithmetic.arrays import FloatArray, IndexArray, blocks, submatrix
from rkhs_ref.core.arithmetic.exact_products import merged
from rkhs_ref.core.arithmetic.floats import Floats
from rkhs_ref.core.kernels.base import Kernel
from rkhs_ref.runtime.values import float_values

# Rows are gathered into a buffer of about this many entries, which stays in the cache.
_BUFFER = 2**15


@dataclass(frozen=True, eq=False)
class Gram(ABC):
    # The number of each row's point. Rows at one point share a column of K.
    index: IndexArray
    diagonal: FloatArray

    @cached_property
    def points(self) -> int:
        return self.points_among(np.arange(len(self.index)))

    def points_among(self, rows: IndexArray) -> int:
        return int(np.count_nonzero(np.bincount(self.index[rows])))

    @property
    def is_held(self) -> bool:
        return isinstance(self, DenseGram)

    @abstractmethod
    def times(self, vector: FloatArray) -> FloatArray:
        """K·vector, at a cost that falls with the number of zeros in it."""

    @abstractmethod
    def block(self, rows: IndexArray, columns: IndexArray, dtype: type = np.float64) -> FloatArray:
        """A new array."""

    @abstractmethod
    def part(self, rows: IndexArray) -> "Gram":
        """K[rows, rows]."""

    @abstractmethod
    def held(self) -> "Gram":
        """The same matrix, stored."""

    def _by_point(self, vector: FloatArray, points: int) -> FloatArray:
        sums = merged(Floats, vector, self.index).values
        return sums if len(sums) == points else np.pad(sums, (0, points - len(sums)))

    def _renumbered(self, rows: IndexArray) -> tuple[IndexArray, IndexArray]:
        """The points of these rows, and each row's place among them."""
        return np.unique(self.index[rows], return_inverse=True)


@dataclass(frozen=True, eq=False)
class DenseGram(Gram):
    """K[i, j] = matrix[index[i], index[j]]."""

    matrix: FloatArray

    def times(self, vector: FloatArray) -> FloatArray:
        n = len(self.matrix)
        coef = self._by_point(vector, n)
        used = np.flatnonzero(coef)
        if 4 * len(used) > n or n * n < _BUFFER:
            return blas.dsymv(1.0, self.matrix.T, coef)[self.index]
        product = np.zeros(n)
        for part in blocks(len(used), max(1, _BUFFER // n)):
            product += coef[used[part]] @ self.matrix.take(used[part], 0)
        return product[self.index]

    def block(self, rows: IndexArray, columns: IndexArray, dtype: type = np.float64) -> FloatArray:
        if len(columns) < len(rows):
            return self.block(columns, rows, dtype).T
        return submatrix(self.matrix, self.index[rows], self.index[columns], dtype)

    def part(self, rows: IndexArray) -> "DenseGram":
        points, index = self._renumbered(rows)
        if 2 * len(points) > len(self.matrix):
            return DenseGram(self.index[rows], self.diagonal[rows], self.matrix)
        return DenseGram(index, self.diagonal[rows], submatrix(self.matrix, points, points))

    def held(self) -> "DenseGram":
        return self


@dataclass(frozen=True, eq=False)
class StreamedGram(Gram):
    """K[i, j] = kernel(X[index[i]], X[index[j]]), never stored."""

    kernel: Kernel
    X: FloatArray
    executor: Executor | None
    # Gives this matrix stored where the checker can use it too, if it can be.
    shared: Callable[[], DenseGram | None] | None = None

    def times(self, vector: FloatArray) -> FloatArray:
        coef = self._by_point(vector, len(self.X))
        return float_values(self.kernel, self.X, coef, self.X, self.executor)[self.index]

    def block(self, rows: IndexArray, columns: IndexArray, dtype: type = np.float64) -> FloatArray:
        if not (len(rows) and len(columns)):
            return np.empty((len(rows), len(columns)), dtype)
        others = None if rows is columns else self.X[self.index[columns]]
        return self.kernel(self.X[self.index[rows]], others).astype(dtype, copy=False)

    def part(self, rows: IndexArray) -> "StreamedGram":
        points, index = self._renumbered(rows)
        return replace(
            self, index=index, diagonal=self.diagonal[rows], X=self.X[points], shared=None
        )

    def held(self) -> DenseGram:
        shared = self.shared and self.shared()
        return shared or DenseGram(self.index, self.diagonal, self.kernel(self.X))
