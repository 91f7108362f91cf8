"""Statements about the sign of a polynomial with rational coefficients."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

from flint import fmpq, fmpq_mpoly

Signs: TypeAlias = frozenset[int]
Point: TypeAlias = Sequence[fmpq]

POSITIVE, ZERO, NEGATIVE = frozenset({1}), frozenset({0}), frozenset({-1})
NON_NEGATIVE, NON_POSITIVE, NON_ZERO = POSITIVE | ZERO, NEGATIVE | ZERO, POSITIVE | NEGATIVE
ANY = NON_ZERO | ZERO
RELATIONS = {
    ">": POSITIVE,
    ">=": NON_NEGATIVE,
    "<": NEGATIVE,
    "<=": NON_POSITIVE,
    "==": ZERO,
    "!=": NON_ZERO,
}


def operator(signs: Signs) -> str:
    return next(mark for mark, meaning in RELATIONS.items() if meaning == signs)


def sign(value: fmpq) -> int:
    return (value > 0) - (value < 0)


def times(left: Iterable[int], right: Signs) -> Signs:
    return frozenset(a * b for a in left for b in right)


def variables(poly: fmpq_mpoly) -> frozenset[int]:
    return frozenset(index for index, degree in enumerate(poly.degrees()) if degree > 0)


def coefficients(poly: fmpq_mpoly, variable: int) -> list[fmpq_mpoly]:
    """The polynomials cₖ, free of the variable x, with poly = Σ cₖ·xᵏ."""
    x, found = poly.context().gen(variable), []
    while not poly.is_zero():
        found.append(poly.subs({variable: 0}))
        poly = (poly - found[-1]) / x
    return found


@dataclass(frozen=True)
class Fact:
    """The sign of `poly` is one of `signs`."""

    poly: fmpq_mpoly = field(compare=False)
    signs: Signs
    # FLINT's polynomials have no hash.
    key: str = field(init=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "key", str(self.poly))

    def __invert__(self) -> "Fact":
        return self.having(ANY - self.signs)

    def having(self, signs: Signs) -> "Fact":
        return Fact(self.poly, signs)

    def holds_at(self, point: Point) -> bool:
        return sign(self.poly(*point)) in self.signs
