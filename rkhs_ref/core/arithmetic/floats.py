"""Plain float64 arithmetic: fast, with no guarantee."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from rkhs_ref.core.arithmetic import matern
from rkhs_ref.core.arithmetic.arrays import ExactArray, FloatArray, IndexArray
from rkhs_ref.core.arithmetic.centred import Centred
from rkhs_ref.core.arithmetic.distances import Order, Scales, float_distances
from rkhs_ref.core.arithmetic.exact import nearest_floats
from rkhs_ref.core.arithmetic.functions import RealFunction
from rkhs_ref.core.arithmetic.reals import Reals
from rkhs_ref.core.arithmetic.rounding import SAFELY_NORMAL


@dataclass(slots=True, eq=False)
class Floats(Reals):
    values: FloatArray
    tile = 512

    @classmethod
    def of(cls, values: ExactArray | float) -> Self:
        return cls(np.asarray(nearest_floats(np.asarray(values)), dtype=np.float64))

    @classmethod
    def dot_products(cls, X: FloatArray, Y: FloatArray) -> Self:
        return cls(X @ Y.T)

    @classmethod
    def distances(cls, X: FloatArray, Y: FloatArray, scales: Scales, power: Order) -> Self:
        return cls(float_distances(X, Y, scales, power))

    @classmethod
    def centred_distances(cls, X: Centred, Y: Centred, scales: Scales) -> Self:
        found = X.squared_distances(Y, scales)
        return cls(found.values) if found else cls.distances(X.points, Y.points, scales, 2)

    @classmethod
    def concatenate(cls, vectors: Sequence[Self]) -> Self:
        return cls(np.hstack([vector.values for vector in vectors]))

    def broadcast(self, shape: tuple[int, ...]) -> Self:
        return type(self)(np.broadcast_to(self.values, shape))

    def transpose(self) -> Self:
        return type(self)(self.values.T)

    def matvec(self, vector: Self) -> Self:
        return type(self)(self.values @ vector.values)

    def group_sums(self, group: IndexArray) -> Self:
        return type(self)(np.asarray(np.bincount(group, self.values), dtype=np.float64))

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

    def log1p(self) -> Self:
        # A number that overflowed had a modest logarithm, which is lost.
        return type(self)(np.log1p(np.where(self.values == np.inf, np.nan, self.values)))

    def sin_pi(self) -> Self:
        """`Bounded.sin_pi` counts the roundings made here. All but the last line is exact."""
        whole = np.rint(self.values)
        sign = 1.0 - 4.0 * np.abs(whole / 2 - np.rint(whole / 2))
        return type(self)(np.sin((self.values - whole) * sign * np.pi))

    def matern(self, nu: float) -> Self:
        return type(self)(matern.in_floats(nu, self.values, 0.0)[0])

    def apply(self, function: RealFunction, *parameters: Self) -> Self:
        return type(self)(function.in_floats(self.values, *(each.values for each in parameters)))

    def in_range(self) -> Self:
        kept = np.isfinite(self.values) & (np.abs(self.values) >= SAFELY_NORMAL)
        return type(self)(np.where(kept, self.values, np.nan))
