"""Formulas as immutable trees. Building one folds numbers, but never hides an undefined part."""

import math
import operator
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from typing import TypeAlias

from rkhs_ref.core.errors import TooComplexError

_MAX_CHARACTERS = 20_000
_MAX_BITS = 10_000
_COORDINATE = re.compile(r"[xy](?:\[(\d+)\])?")


@dataclass(frozen=True)
class Term:
    # "number", "symbol", "+", "*", "^" or the name of a function.
    head: str = field(compare=False)
    args: tuple["Term", ...] = field(default=(), compare=False)
    value: Fraction | None = field(default=None, compare=False)
    # Its identity: the tree in prefix form, with sums and products sorted. A symbol's is its name.
    key: str = ""

    @cached_property
    def symbols(self) -> frozenset[str]:
        own = [self.key] if self.head == "symbol" else []
        return frozenset(own).union(*(argument.symbols for argument in self.args))

    @cached_property
    def points(self) -> frozenset[str]:
        """Those of "x" and "y" on which the term depends."""
        return frozenset().union(*map(points_of, self.symbols))

    @property
    def whole(self) -> int | None:
        return int(self.value) if self.value is not None and self.value.denominator == 1 else None

    def subterms(self) -> Iterator["Term"]:
        """The innermost first."""
        for argument in self.args:
            yield from argument.subterms()
        yield self

    def uses(self, *heads: str) -> bool:
        return any(part.head in heads for part in self.subterms())

    def rebuilt(self, change: Callable[["Term"], "Term"]) -> "Term":
        """With `change` applied to each argument."""
        args = tuple(map(change, self.args))
        return self if all(map(operator.is_, args, self.args)) else call(self.head, *args)

    def replace(self, new: Mapping["Term", "Term"]) -> "Term":
        return new[self] if self in new else self.rebuilt(lambda part: part.replace(new))

    def __add__(self, other: "Operand") -> "Term":
        return add([self, _term(other)])

    def __mul__(self, other: "Operand") -> "Term":
        return multiply([self, _term(other)])

    def __pow__(self, other: "Operand") -> "Term":
        return power(self, _term(other))

    def __neg__(self) -> "Term":
        return self * -1

    def __sub__(self, other: "Operand") -> "Term":
        return self + -other

    def __rsub__(self, other: "Operand") -> "Term":
        return _term(other) + -self

    def __truediv__(self, other: "Operand") -> "Term":
        return self * _term(other) ** -1


Operand: TypeAlias = Term | Fraction | int


def number(value: Fraction | float) -> Term:
    exact = Fraction(value)
    require_small(exact, 1)
    return Term("number", value=exact, key=f"#{exact}")


def symbol(name: str) -> Term:
    return Term("symbol", key=name)


def require_small(base: Fraction, exponent: int) -> None:
    if (max(abs(base.numerator), base.denominator).bit_length() - 1) * abs(exponent) > _MAX_BITS:
        raise TooComplexError(f"a number in the formula has over {_MAX_BITS} bits")


def add(terms: Iterable[Term]) -> Term:
    parts = [part for term in terms for part in parts_of("+", term)]
    total = sum(part.value for part in parts if part.value is not None)
    rest = [part for part in parts if part.value is None]
    if total or not rest:
        rest.insert(0 if parts and parts[0].value is not None else len(rest), number(total))
    return _node("+", rest) if len(rest) > 1 else rest[0]


def multiply(terms: Iterable[Term]) -> Term:
    parts = [part for term in terms for part in parts_of("*", term)]
    product = math.prod(part.value for part in parts if part.value is not None)
    rest = [part for part in parts if part.value is None]
    if product != 1 or not rest:
        rest.insert(0, number(product))
    return _node("*", rest) if len(rest) > 1 else rest[0]


def power(base: Term, exponent: Term) -> Term:
    """A whole exponent takes any base, and 0^0 = 1. Any other needs a base that is at least 0."""
    if base.value and exponent.whole is not None:
        require_small(base.value, exponent.whole)
        return number(base.value**exponent.whole)
    return base if exponent.value == 1 else _node("^", [base, exponent])


def call(head: str, *args: Term) -> Term:
    if head == "^":
        return power(*args)
    return add(args) if head == "+" else multiply(args) if head == "*" else _node(head, args)


def parts_of(head: str, term: Term) -> tuple[Term, ...]:
    """The terms of a sum or the factors of a product; anything else is its own single part."""
    return term.args if term.head == head else (term,)


def parameters_in(term: Term) -> set[str]:
    return {name for name in term.symbols if not points_of(name)} - {"pi", "dim"}


def is_coordinate(name: str) -> bool:
    return _COORDINATE.fullmatch(name) is not None


def index_of(name: str) -> int | None:
    """2 for x[2]. A bare x stands for any one coordinate, and has none."""
    match = _COORDINATE.fullmatch(name)
    return int(match[1]) if match and match[1] else None


def points_of(name: str) -> str:
    if is_coordinate(name):
        return name[0]
    return {"r": "xy", "dot": "xy", "norm_x": "x", "norm_y": "y"}.get(name, "")


def _node(head: str, args: Iterable[Term]) -> Term:
    parts = tuple(args)
    keys = [part.key for part in parts]
    key = f"{head}({','.join(sorted(keys) if head in ('+', '*') else keys)})"
    if len(key) > _MAX_CHARACTERS:
        raise TooComplexError("the formula has too many parts")
    return Term(head, parts, key=key)


def _term(value: Operand) -> Term:
    return value if isinstance(value, Term) else number(value)


ZERO, ONE, HALF = number(0), number(1), number(Fraction(1, 2))
X, Y, R, DOT, NORM_X, NORM_Y = map(symbol, ["x", "y", "r", "dot", "norm_x", "norm_y"])
PI, DIM, T = map(symbol, ["pi", "dim", "t"])
