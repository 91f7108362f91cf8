"""Arrays of Arb balls and of exact rationals. Part of the trusted core: FLINT does the rounding."""

import math
import operator
import sys
from abc import abstractmethod
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import partial, reduce
from typing import Any, ClassVar, Self

import numpy as np
from flint import arb, arb_mat, ctx, fmpq, fmpq_mat
from numpy.typing import NDArray

from rkhs_ref.core.arithmetic import matern
from rkhs_ref.core.arithmetic.arrays import ExactArray, FloatArray, IndexArray, Mask, read_only
from rkhs_ref.core.arithmetic.distances import Order, Scales
from rkhs_ref.core.arithmetic.exact import (
    Bounds,
    exact_number,
    nearest_float,
    objects,
    round_down,
    round_up,
    to_fmpq,
    to_fraction,
)
from rkhs_ref.core.arithmetic.functions import RealFunction
from rkhs_ref.core.arithmetic.interval import Interval
from rkhs_ref.core.arithmetic.precision import precision
from rkhs_ref.core.arithmetic.reals import Enclosure, NotRationalError

# A ball's exponent is unbounded, but a Fraction takes a bit of memory for each unit of it.
_EXPONENT_LIMIT = 20_000


class _FlintArray(Enclosure):
    """A NumPy array of FLINT's numbers, to which NumPy applies each operator entry by entry."""

    __slots__ = ("entries",)
    _number: ClassVar[Any]
    _matrix: ClassVar[Any]

    def __init__(self, entries: Any) -> None:
        self.entries: NDArray[Any] = np.asarray(entries, dtype=object)

    @classmethod
    def of(cls, values: ExactArray | float) -> Self:
        array = np.asarray(values)
        return cls(objects(list(map(cls._number, array.ravel().tolist())), array.shape))

    @classmethod
    def dot_products(cls, X: FloatArray, Y: FloatArray) -> Self:
        return cls._matmul(cls.of(X).entries, cls.of(Y.T).entries)

    @classmethod
    def distances(cls, X: FloatArray, Y: FloatArray, scales: Scales, power: Order) -> Self:
        measure = cls._squared_distances if power == 2 else cls._manhattan_distances
        parts: list[Self] = []
        for scale in dict.fromkeys(scales):
            columns = np.resize([each == scale for each in scales], X.shape[1])
            weight = cls.of(exact_number(scale**-power))
            parts.append(measure(X[:, columns], Y[:, columns]) * weight)
        return sum(parts[1:], parts[0])

    @classmethod
    def _manhattan_distances(cls, X: FloatArray, Y: FloatArray) -> Self:
        x, y = cls.of(X), cls.of(Y)
        return reduce(operator.add, ((x[:, j, None] - y[:, j]).abs() for j in range(X.shape[1])))

    @classmethod
    def _squared_distances(cls, X: FloatArray, Y: FloatArray) -> Self:
        # ‖x‖² + ‖y‖² − 2xᵀy as one matrix product; with no rounding, cancellation is harmless.
        x, y = cls.of(X), cls.of(Y)
        with precision(max(ctx.prec, _bits_for_exact_products(X, Y))):
            left = np.column_stack([x.entries, (x * x).sum(1).entries, np.ones(len(X), object)])
            right = np.vstack([-2 * y.entries.T, np.ones(len(Y), object), (y * y).sum(1).entries])
            return cls._matmul(left, right)

    @classmethod
    def concatenate(cls, vectors: Sequence[Self]) -> Self:
        return cls(np.hstack([vector.entries for vector in vectors]))

    @classmethod
    def _matmul(cls, left: NDArray[Any], right: NDArray[Any]) -> Self:
        product = cls._as_matrix(left) * cls._as_matrix(right)
        return cls(objects(product.entries(), (len(left), right.shape[1])))

    @classmethod
    def _as_matrix(cls, entries: NDArray[Any]) -> Any:
        return cls._matrix(len(entries), entries.shape[1], entries.ravel().tolist())

    @staticmethod
    @abstractmethod
    def _entry_bounds(entry: Any) -> Bounds | None: ...

    def __add__(self, other: Self | float) -> Self:
        return type(self)(self.entries + self._operand(other).entries)

    def __mul__(self, other: Self | float) -> Self:
        return type(self)(self.entries * self._operand(other).entries)

    def __truediv__(self, other: Self | float) -> Self:
        return type(self)(self.entries / self._operand(other).entries)

    def __neg__(self) -> Self:
        return type(self)(-self.entries)

    def abs(self) -> Self:
        return type(self)(np.abs(self.entries))

    def __getitem__(self, index: Any) -> Self:
        return type(self)(self.entries[index])

    def __setitem__(self, index: Any, values: Self) -> None:
        self.entries[index] = values.entries

    @property
    def shape(self) -> tuple[int, ...]:
        return self.entries.shape

    def sum(self, axis: int | None = None) -> Self:
        return type(self)(self.entries.sum(axis))

    def group_sums(self, group: IndexArray) -> Self:
        totals = self.of(np.zeros(group.max() + 1))
        np.add.at(totals.entries, group, self.entries)
        return totals

    def matvec(self, vector: Self) -> Self:
        if vector.entries.ndim == 2:
            return self._matmul(self.entries, vector.entries)
        return type(self)(self.entries @ vector.entries)

    def broadcast(self, shape: tuple[int, ...]) -> Self:
        return type(self)(np.broadcast_to(self.entries, shape))

    def transpose(self) -> Self:
        return type(self)(self.entries.T)

    def bounds(self) -> Bounds | None:
        return self._entry_bounds(self.entries.item())

    def known(self) -> Mask:
        return self._map(lambda x: isinstance(x, fmpq) or x.is_finite()).entries.astype(bool)

    def is_non_negative(self) -> Mask:
        # A comparison of balls is true only if it holds for all their points.
        return np.asarray(self.entries >= 0)

    def floats(self) -> FloatArray:
        """The numbers, rounded; NaN where a ball's radius is more than a float could show."""
        return np.asarray(self._map(_rounded).entries, np.float64)

    def interval(self) -> Interval[FloatArray]:
        known = [self._entry_bounds(entry) for entry in self.entries.flat]
        lower = [round_down(bounds.lower) if bounds else -math.inf for bounds in known]
        upper = [round_up(bounds.upper) if bounds else math.inf for bounds in known]
        shape = self.entries.shape
        return Interval(np.reshape(lower, shape), np.reshape(upper, shape))

    def _map(self, function: Callable[..., Any], *others: Self) -> Self:
        arguments = [array.entries for array in (self, *others)]
        return type(self)(np.frompyfunc(function, len(arguments), 1)(*arguments))


class Balls(_FlintArray):
    """Arb's midpoint-radius balls, valid at any precision and tight inside `precision`."""

    __slots__ = ()
    _number = arb
    _matrix = arb_mat

    @classmethod
    def around(cls, number: Enclosure) -> Self:
        """One number of any arithmetic, as a ball."""
        if (bounds := number.bounds()) is None:
            return cls(arb(0, math.inf))
        return cls(arb(to_fmpq(bounds.lower)).union(arb(to_fmpq(bounds.upper))))

    def midpoints(self) -> ExactArray:
        return read_only(self._map(arb.mid).entries)

    def give_or_take(self, bound: Self) -> Self:
        return self + bound * type(self)(arb(0, 1))

    def maximum(self, other: Self | float) -> Self:
        return self._map(arb.max, self._operand(other))

    def sqrt(self) -> Self:
        return self._map(lambda ball: ball.nonnegative_part().sqrt())

    def exp(self) -> Self:
        return self._map(arb.exp)

    def log1p(self) -> Self:
        return self._map(arb.log1p)

    def sin_pi(self) -> Self:
        return self._map(arb.sin_pi)

    def matern(self, nu: float) -> Self:
        return self._map(partial(matern.in_arb, nu))

    def apply(self, function: RealFunction, *parameters: Self) -> Self:
        return self._map(function.enclosure, *parameters)

    def __reduce__(self) -> tuple[Any, ...]:
        """Balls do not pickle, so each travels between processes as its midpoint and radius."""
        ends = [
            (ball.mid().man_exp(), ball.rad().man_exp()) if ball.is_finite() else (0, math.inf)
            for ball in self.entries.flat
        ]
        return _balls_from, (ends, self.entries.shape)

    def solve(self, vector: Self) -> Self:
        """The solution of self·x = vector; unbounded unless the matrix is proved invertible."""
        right = self._as_matrix(vector.entries[:, None])
        solution = self._as_matrix(self.entries).solve(right, nonstop=True)
        return type(self)(objects(solution.entries(), vector.entries.shape))

    @staticmethod
    def _entry_bounds(entry: arb) -> Bounds | None:
        if not entry.is_finite():
            return None
        mid, radius = _dyadic_bounds(entry.mid()), _dyadic_bounds(entry.rad())
        if mid is None or radius is None:
            return None
        return Bounds(mid.lower - radius.upper, mid.upper + radius.upper)


class Rationals(_FlintArray):
    """Exact rational numbers, for formulas that need no root and no transcendental function."""

    __slots__ = ()
    _number = staticmethod(to_fmpq)
    _matrix = fmpq_mat

    def __truediv__(self, other: Self | float) -> Self:
        try:
            return super().__truediv__(other)
        except ZeroDivisionError:
            raise NotRationalError("a division by zero") from None

    def maximum(self, other: Self | float) -> Self:
        return self._map(max, self._operand(other))

    def midpoints(self) -> ExactArray:
        return read_only(self.entries)

    def give_or_take(self, bound: Self) -> Self:
        raise NotRationalError("a bound on an error")

    def sqrt(self) -> Self:
        raise NotRationalError("a square root")

    def exp(self) -> Self:
        raise NotRationalError("an exponential")

    def log1p(self) -> Self:
        raise NotRationalError("a logarithm")

    def sin_pi(self) -> Self:
        raise NotRationalError("a sine")

    def matern(self, nu: float) -> Self:
        raise NotRationalError("a Bessel function")

    def apply(self, function: RealFunction, *parameters: Self) -> Self:
        raise NotRationalError(function.name)

    def solve(self, vector: Self) -> Self:
        """One solution of self·x = vector, which must have one; the matrix may be singular."""
        reduced, rank = self._as_matrix(np.column_stack([self.entries, vector.entries])).rref()
        solution = self.of(np.zeros(len(self.entries)))
        for row in reduced.tolist()[:rank]:
            solution.entries[row.index(1)] = row[-1]
        return solution

    @staticmethod
    def _entry_bounds(entry: fmpq) -> Bounds | None:
        value = to_fraction(entry)
        return Bounds(value, value)


def _rounded(entry: arb | fmpq) -> float:
    if isinstance(entry, fmpq):
        return nearest_float(entry)
    sharp = entry.rel_accuracy_bits() > sys.float_info.mant_dig or float(entry.rad()) == 0
    return float(entry) if entry.is_finite() and sharp else math.nan


def _balls_from(ends: list[tuple[Any, Any]], shape: tuple[int, ...]) -> Balls:
    return Balls(objects([arb(mid, radius) for mid, radius in ends], shape))


def _dyadic_bounds(point: arb) -> Bounds | None:
    """Bounds on a ball of radius 0: equal, unless it is too small to write down."""
    mantissa, exponent = map(int, point.man_exp())
    size = mantissa.bit_length() + exponent
    if size > _EXPONENT_LIMIT:
        return None
    if size < -_EXPONENT_LIMIT:
        least = Fraction(1, 1 << _EXPONENT_LIMIT)
        return Bounds(-least, least)
    value = mantissa * Fraction(2) ** exponent
    return Bounds(value, value)


def _bits_for_exact_products(X: FloatArray, Y: FloatArray) -> int:
    """Twice the bits that these coordinates span, and room for the carries of their sums."""
    _, exponents = np.frexp(np.concatenate([X, Y]))
    return 2 * (int(np.ptp(exponents)) + 53) + len(X.T).bit_length() + 4
