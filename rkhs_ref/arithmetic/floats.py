"""Plain float64 arithmetic: fast, with no guarantee."""

import math
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy.spatial.distance import cdist

from rkhs_ref.arithmetic.arrays import ExactArray, FloatArray
from rkhs_ref.arithmetic.exact import nearest_floats
from rkhs_ref.arithmetic.reals import Reals


@dataclass(slots=True, eq=False)
class Floats(Reals):
    values: FloatArray

    @classmethod
    def of(cls, values: ExactArray | float) -> Self:
        return cls(np.asarray(nearest_floats(np.asarray(values)), dtype=np.float64))

    @classmethod
    def dot_products(cls, X: FloatArray, Y: FloatArray) -> Self:
        return cls(X @ Y.T)

    @classmethod
    def squared_distances(cls, X: FloatArray, Y: FloatArray, scale: float) -> Self:
        """`Bounded.squared_distances` counts the roundings made here."""
        # Removing the scale's power of two first keeps the squares from over- or underflowing.
        mantissa, exponent = math.frexp(scale)
        left, right = np.ldexp(X, -exponent), np.ldexp(Y, -exponent)
        if np.isfinite(left).all() and np.isfinite(right).all():
            squares = np.asarray(cdist(left, right, "sqeuclidean"), dtype=np.float64)
        else:
            squares = np.zeros((len(X), len(Y)))
            for x, y in zip(X.T, Y.T, strict=True):
                squares += np.square(np.ldexp(x[:, None] - y, -exponent))
        squares *= 1.0 / (mantissa * mantissa)
        return cls(squares)

    def __add__(self, other: Self | float) -> Self:
        return type(self)(self.values + self._operand(other).values)

    def __mul__(self, other: Self | float) -> Self:
        return type(self)(self.values * self._operand(other).values)

    def __truediv__(self, other: Self | float) -> Self:
        return type(self)(self.values / self._operand(other).values)

    def __neg__(self) -> Self:
        return type(self)(-self.values)

    def abs(self) -> Self:
        return type(self)(np.abs(self.values))

    def __getitem__(self, index: Any) -> Self:
        return type(self)(self.values[index])

    def maximum(self, other: Self | float) -> Self:
        return type(self)(np.maximum(self.values, self._operand(other).values))

    def sum(self, axis: int | None = None) -> Self:
        return type(self)(np.asarray(self.values.sum(axis)))

    def sqrt(self) -> Self:
        return type(self)(np.sqrt(np.maximum(self.values, 0.0)))

    def exp(self) -> Self:
        return type(self)(np.exp(self.values))
