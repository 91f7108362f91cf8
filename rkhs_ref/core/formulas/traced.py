"""A stand-in for `Reals` that records the term which it is asked to compute."""

from dataclasses import dataclass
from typing import Self

from rkhs_ref.core.formulas.reading import Condition
from rkhs_ref.core.formulas.scope import Scope
from rkhs_ref.core.formulas.setting import Setting
from rkhs_ref.core.formulas.terms import (
    HALF,
    PI,
    ZERO,
    Term,
    call,
    number,
)


@dataclass(frozen=True, eq=False)
class Traced:
    """term·Π σ over `signs`, where each σ is an unknown function with the values ±1."""

    term: Term
    signs: frozenset[Term] = frozenset()
    __array_ufunc__ = None

    @classmethod
    def of(cls, value: "Traced | float") -> "Traced":
        if isinstance(value, Traced):
            return value
        if float(value) != value:
            raise TypeError("an operand is not a float")
        return cls(number(float(value)))

    @property
    def exact(self) -> Term:
        if self.signs:
            raise TypeError("the sign of a sine of a phase is unknown")
        return self.term

    def __add__(self, other: "Traced | float") -> "Traced":
        return Traced(self.exact + self.of(other).exact)

    def __mul__(self, other: "Traced | float") -> "Traced":
        return Traced(self.term * self.of(other).term, self.signs ^ self.of(other).signs)

    def __truediv__(self, other: "Traced | float") -> "Traced":
        return Traced(self.term / self.of(other).term, self.signs ^ self.of(other).signs)

    def __pow__(self, exponent: int) -> "Traced":
        if exponent < 0 or exponent % 1:
            raise TypeError("an exponent is not natural")
        return Traced(self.term ** int(exponent), self.signs if exponent % 2 else frozenset())

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> "Traced":
        return self * -1.0

    def __sub__(self, other: "Traced | float") -> "Traced":
        return self + -other

    def __rsub__(self, other: float) -> "Traced":
        return self.of(other) - self

    def __rtruediv__(self, other: float) -> "Traced":
        return self.of(other) / self

    def abs(self) -> "Traced":
        return Traced(call("abs", self.term))

    def maximum(self, other: "Traced | float") -> "Traced":
        return Traced(call("max", self.exact, self.of(other).exact))

    def minimum(self, other: "Traced | float") -> "Traced":
        return Traced(call("min", self.exact, self.of(other).exact))

    def sqrt(self) -> "Traced":
        scope = Scope(Setting())
        plain = not scope.undefined_part(self.exact) and scope.holds(
            Condition(self.exact, ">=", ZERO)
        )
        return Traced((self if plain else self.maximum(0.0)).exact ** HALF)

    def exp(self) -> "Traced":
        return Traced(call("exp", self.exact))

    def log1p(self) -> "Traced":
        return Traced(call("log", self.exact + 1))

    def sin_pi(self) -> "Traced":
        return Traced(call("sin", PI * self.exact))

    def in_range(self) -> Self:
        return self
