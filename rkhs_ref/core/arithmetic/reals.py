"""The interface that formulas are written against, so that each is written once."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar, Self, TypeVar

from rkhs_ref.core.arithmetic.arrays import ExactArray, FloatArray, IndexArray, Mask
from rkhs_ref.core.arithmetic.centred import Centred
from rkhs_ref.core.arithmetic.distances import Order, Scales
from rkhs_ref.core.arithmetic.exact import Bounds
from rkhs_ref.core.arithmetic.functions import RealFunction
from rkhs_ref.core.arithmetic.interval import Interval


class Reals(ABC):
    """An array of real numbers that broadcasts as NumPy's do. A float operand is taken exactly."""

    __slots__ = ()
    __array_ufunc__ = None
    # Formulas run on tiles of this side, so that their temporaries stay in the processor's cache.
    tile: ClassVar[int] = 192

    @classmethod
    @abstractmethod
    def of(cls, values: ExactArray | float) -> Self:
        """Take exact numbers into this arithmetic."""

    @classmethod
    @abstractmethod
    def dot_products(cls, X: FloatArray, Y: FloatArray) -> Self:
        """The matrix of xᵀy over the rows x of X and y of Y."""

    @classmethod
    @abstractmethod
    def distances(cls, X: FloatArray, Y: FloatArray, scales: Scales, power: Order) -> Self:
        """The matrix of Σ (|xⱼ − yⱼ|/sⱼ)^power, free of cancellation."""

    @classmethod
    def centred_distances(cls, X: Centred, Y: Centred, scales: Scales) -> Self:
        """The squared `distances`, by a matrix product where this arithmetic has use for one."""
        return cls.distances(X.points, Y.points, scales, 2)

    @abstractmethod
    def __add__(self, other: Self | float) -> Self: ...

    @abstractmethod
    def __mul__(self, other: Self | float) -> Self: ...

    @abstractmethod
    def __truediv__(self, other: Self | float) -> Self: ...

    @abstractmethod
    def __neg__(self) -> Self: ...

    @abstractmethod
    def abs(self) -> Self: ...

    @abstractmethod
    def __getitem__(self, index: Any) -> Self: ...

    @abstractmethod
    def maximum(self, other: Self | float) -> Self: ...

    @abstractmethod
    def sum(self, axis: int | None = None) -> Self: ...

    @abstractmethod
    def sqrt(self) -> Self:
        """√max(x, 0)."""

    @abstractmethod
    def exp(self) -> Self: ...

    @abstractmethod
    def log1p(self) -> Self:
        """ln(1 + x), for x > −1."""

    @abstractmethod
    def sin_pi(self) -> Self:
        """sin(πx)."""

    @abstractmethod
    def matern(self, nu: float) -> Self:
        """2·(z/2)^ν·K_ν(z)/Γ(ν) with z = √(2νx), for x > 0."""

    @abstractmethod
    def apply(self, function: RealFunction, *parameters: Self) -> Self:
        """function(x, *parameters), wherever that is defined."""

    def in_range(self) -> Self:
        """The same numbers, which are not 0. Floats that over- or underflowed become unknown.

        A kernel computes each value that is not finite again, in Arb.
        """
        return self

    @classmethod
    @abstractmethod
    def concatenate(cls, vectors: Sequence[Self]) -> Self: ...

    @abstractmethod
    def broadcast(self, shape: tuple[int, ...]) -> Self: ...

    @abstractmethod
    def transpose(self) -> Self: ...

    @abstractmethod
    def matvec(self, vector: Self) -> Self:
        """The product with a vector, or with each column of a matrix."""

    @abstractmethod
    def group_sums(self, group: IndexArray) -> Self:
        """Entry g is the sum of the entries i with group[i] = g."""

    def __radd__(self, other: float) -> Self:
        return self + other

    def __rmul__(self, other: float) -> Self:
        return self * other

    def __sub__(self, other: Self | float) -> Self:
        return self + -other

    def __rsub__(self, other: float) -> Self:
        return -self + other

    def __rtruediv__(self, other: float) -> Self:
        return self.of(other) / self

    def __pow__(self, exponent: int) -> Self:
        """A natural power, by repeated squaring."""
        if exponent < 0 or exponent % 1:
            raise ValueError(f"the exponent is {exponent}, but must be a natural number")
        if exponent <= 1:
            return self if exponent else self.of(1.0)
        half = self ** (exponent // 2)
        return half * half * self if exponent % 2 else half * half

    def minimum(self, other: Self | float) -> Self:
        return -(-self).maximum(-other)

    def _operand(self, other: Self | float) -> Self:
        return other if isinstance(other, Reals) else self.of(other)


class Enclosure(Reals):
    """Reals that are sure to hold the exact result of every operation."""

    __slots__ = ()

    @property
    @abstractmethod
    def shape(self) -> tuple[int, ...]: ...

    @abstractmethod
    def __setitem__(self, index: Any, values: Self) -> None: ...

    @abstractmethod
    def midpoints(self) -> ExactArray:
        """Numbers near these, read-only, for a search to work on. `of` takes them back."""

    @abstractmethod
    def give_or_take(self, bound: Self) -> Self:
        """Every number that is within |bound| of these."""

    def matmul(self, other: Self) -> Self:
        """`matvec`, with a coarser bound where that is quicker."""
        return self.matvec(other)

    def square_sums(self, weights: Self) -> Self:
        """For each column x, some number that is at least Σ weightsᵢ·xᵢ²."""
        return weights[None, :].matvec(self * self)[0]

    @abstractmethod
    def interval(self) -> Interval[FloatArray]: ...

    @abstractmethod
    def known(self) -> Mask:
        """Where the enclosure is bounded, even if no float can hold its ends."""

    @abstractmethod
    def is_non_negative(self) -> Mask:
        """Where the exact number is sure to be at least 0."""

    @abstractmethod
    def bounds(self) -> Bounds | None:
        """Rational bounds on a single number, or None if nothing finite is known."""


class NotRationalError(ArithmeticError):
    """A formula left the rational numbers, so exact arithmetic cannot evaluate it."""


R = TypeVar("R", bound=Reals)
E = TypeVar("E", bound=Enclosure)
