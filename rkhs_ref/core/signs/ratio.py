"""Rational functions in lowest terms, and vectors of them."""

from collections.abc import Iterable, Sequence
from typing import TypeAlias

from flint import fmpq, fmpq_mpoly

from rkhs_ref.core.errors import TooComplexError
from rkhs_ref.core.signs.facts import NON_ZERO, Fact, Signs

MAX_TERMS = 400
MAX_DEGREE = 24


class Ratio:
    """top/bottom, with no common factor and a monic bottom, so that equal functions are equal."""

    __slots__ = ("bottom", "top")

    def __init__(self, top: fmpq_mpoly, bottom: fmpq_mpoly | None = None) -> None:
        if bottom is None:
            bottom = top.context().constant(1)
        elif not bottom.is_one():
            common = top.gcd(bottom) * bottom.coefficient(0)
            top, bottom = top / common, bottom / common
        if any(len(p) > MAX_TERMS or p.total_degree() > MAX_DEGREE for p in (top, bottom)):
            raise TooComplexError(
                f"the exponents lead to a polynomial with over {MAX_TERMS} terms or a degree "
                f"over {MAX_DEGREE}; give a long exponent a symbol of its own"
            )
        self.top, self.bottom = top, bottom

    def constant(self, value: int | fmpq) -> "Ratio":
        return Ratio(self.top.context().constant(value))

    def number(self) -> fmpq | None:
        """The value, if it depends on no symbol."""
        if not (self.top.is_constant() and self.bottom.is_one()):
            return None
        return self.top.coefficient(0) if self else fmpq(0)

    def has(self, signs: Signs) -> Fact:
        """The fact that the sign is one of `signs`, wherever the function is defined."""
        return Fact(self.top * self.bottom, signs)

    def is_defined(self) -> Fact:
        return Fact(self.bottom, NON_ZERO)

    def __bool__(self) -> bool:
        return not self.top.is_zero()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Ratio) and self.top == other.top and self.bottom == other.bottom

    def __neg__(self) -> "Ratio":
        return Ratio(-self.top, self.bottom)

    def __add__(self, other: "Ratio") -> "Ratio":
        return Ratio(self.top * other.bottom + other.top * self.bottom, self.bottom * other.bottom)

    def __sub__(self, other: "Ratio") -> "Ratio":
        return self + -other

    def __mul__(self, other: "Ratio") -> "Ratio":
        return Ratio(self.top * other.top, self.bottom * other.bottom)

    def __truediv__(self, other: "Ratio") -> "Ratio":
        return self * other.inverse()

    def inverse(self) -> "Ratio":
        return Ratio(self.bottom, self.top)

    def __repr__(self) -> str:
        return f"({self.top})/({self.bottom})"


Vector: TypeAlias = tuple[Ratio, ...]


def scaled(factor: Ratio, vector: Vector) -> Vector:
    return tuple(factor * entry if entry else entry for entry in vector)


def plus(left: Vector, right: Vector) -> Vector:
    return tuple(a + b if b else a for a, b in zip(left, right, strict=True))


def minus(left: Vector, right: Vector) -> Vector:
    return tuple(a - b if b else a for a, b in zip(left, right, strict=True))


def combination(factors: Iterable[Ratio], vectors: Sequence[Vector]) -> Vector:
    total = tuple(entry.constant(0) for entry in vectors[0])
    for factor, vector in zip(factors, vectors, strict=True):
        if factor:
            total = plus(total, scaled(factor, vector))
    return total


def determinant(matrix: Sequence[Vector]) -> Ratio:
    """Up to its sign."""
    rows, product = list(matrix), matrix[0][0].constant(1)
    for column in range(len(matrix)):
        index = next((index for index, row in enumerate(rows) if row[column]), None)
        if index is None:
            return product.constant(0)
        pivot = rows.pop(index)
        product *= pivot[column]
        rows = [minus(row, scaled(row[column] / pivot[column], pivot)) for row in rows]
    return product
