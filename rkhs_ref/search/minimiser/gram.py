"""The search's access to the Gram matrix of the dual's rows, held whole or computed as needed."""

from abc import ABC, abstractmethod
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import blas

from rkhs_ref.core.arithmetic.arrays import FloatArray, IndexArray, blocks, submatrix
from rkhs_ref.core.kernels.base import Kernel
from rkhs_ref.runtime.values import float_values

# Rows are gathered into a buffer of about this many entries, which stays in the cache.
_BUFFER = 2**15


@dataclass(frozen=True, eq=False)
class Gram(ABC):
    # The most rows that a dense factor may have.
    max_factor: int

    @property
    @abstractmethod
    def diagonal(self) -> FloatArray: ...

    @abstractmethod
    def times(self, vector: FloatArray) -> FloatArray:
        """K·vector, at a cost that falls with the number of zeros in it."""

    @abstractmethod
    def block(self, rows: IndexArray, columns: IndexArray, dtype: type = np.float64) -> FloatArray:
        """A new array."""


@dataclass(frozen=True, eq=False)
class DenseGram(Gram):
    """K[i, j] = matrix[index[i], index[j]]."""

    matrix: FloatArray
    index: IndexArray

    @cached_property
    def diagonal(self) -> FloatArray:
        return self.matrix.diagonal()[self.index]

    def times(self, vector: FloatArray) -> FloatArray:
        n = len(self.matrix)
        merged = np.asarray(np.bincount(self.index, vector, n), dtype=np.float64)
        used = np.flatnonzero(merged)
        if 4 * len(used) > n or n * n < _BUFFER:
            return blas.dsymv(1.0, self.matrix.T, merged)[self.index]
        product = np.zeros(n)
        for part in blocks(len(used), max(1, _BUFFER // n)):
            product += merged[used[part]] @ self.matrix.take(used[part], 0)
        return product[self.index]

    def block(self, rows: IndexArray, columns: IndexArray, dtype: type = np.float64) -> FloatArray:
        return submatrix(self.matrix, self.index[rows], self.index[columns], dtype)


@dataclass(frozen=True, eq=False)
class StreamedGram(Gram):
    """K[i, j] = kernel(X[i], X[j]), never stored."""

    kernel: Kernel
    X: FloatArray
    executor: Executor | None

    @cached_property
    def diagonal(self) -> FloatArray:
        return self.kernel.diag(self.X)

    def times(self, vector: FloatArray) -> FloatArray:
        return float_values(self.kernel, self.X, vector, self.X, self.executor)

    def block(self, rows: IndexArray, columns: IndexArray, dtype: type = np.float64) -> FloatArray:
        if not (len(rows) and len(columns)):
            return np.empty((len(rows), len(columns)), dtype)
        others = None if rows is columns else self.X[columns]
        return self.kernel(self.X[rows], others).astype(dtype, copy=False)

    def part(self, rows: IndexArray) -> "StreamedGram":
        return StreamedGram(self.max_factor, self.kernel, self.X[rows], self.executor)
