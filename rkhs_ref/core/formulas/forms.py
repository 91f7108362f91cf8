"""Formulas multiplied out, as sums of products of powers. Equal forms are equal functions.

Every power in a form is defined at every point: its base is at least 0 unless its exponent is
whole, and is not 0 unless its exponent is positive. So exponents of one base may be added.
"""

import math
from collections.abc import Iterable, Iterator, Mapping
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple, TypeAlias

from rkhs_ref.core.errors import TooComplexError
from rkhs_ref.core.formulas import terms
from rkhs_ref.core.formulas.terms import Term

_MAX_PRODUCTS = 3000
# The atom that stands for its argument, a sum or a prime, as the base of a power.
BRACKET = "()"


class Atom(NamedTuple):
    """A symbol, the number e, a bracket, or a function's value."""

    name: str
    args: tuple["Form", ...] = ()

    @property
    def is_positive_number(self) -> bool:
        return self == E or (self.name == BRACKET and (self.args[0].rational or 0) > 0)

    def term(self, exponent: "Form") -> Term:
        if self == E:
            return terms.call("exp", exponent.term)
        if self.name == BRACKET:
            return self.args[0].term ** exponent.term
        parts = [argument.term for argument in self.args]
        return (
            terms.call(self.name, *parts) if parts else terms.symbol(self.name)
        ) ** exponent.term


Monomial: TypeAlias = frozenset[tuple[Atom, "Form"]]
E, PI = Atom("exp"), Atom("pi")
_EMPTY: Monomial = frozenset()


class Form:
    def __init__(self, pairs: Iterable[tuple[Monomial, Fraction]] = ()) -> None:
        totals: dict[Monomial, Fraction] = {}
        for monomial, coefficient in pairs:
            totals[monomial] = totals[monomial] + coefficient if monomial in totals else coefficient
        self.coefficients = {monomial: total for monomial, total in totals.items() if total}
        self.offset = self.coefficients.get(_EMPTY, Fraction(0))
        # The value, if the form is a rational number.
        self.rational = self.offset if len(self.coefficients) == bool(self.offset) else None

    @cached_property
    def _hash(self) -> int:
        return hash(frozenset(self.coefficients.items()))

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Form) and self.coefficients == other.coefficients

    def __len__(self) -> int:
        return len(self.coefficients)

    def __iter__(self) -> Iterator[tuple[Monomial, Fraction]]:
        return iter(self.coefficients.items())

    def __add__(self, other: "Form") -> "Form":
        return Form([*self, *other])

    def __neg__(self) -> "Form":
        return self.scaled(-1)

    def __sub__(self, other: "Form") -> "Form":
        return self + -other

    def __mul__(self, other: "Form") -> "Form":
        if len(self) * len(other) > _MAX_PRODUCTS:
            raise TooComplexError("the formula has too many terms when it is multiplied out")
        return total(self.times(monomial).scaled(factor) for monomial, factor in other)

    def __pow__(self, exponent: int) -> "Form":
        if exponent <= 1:
            return self if exponent else ONE
        half = self ** (exponent // 2)
        for _, coefficient in half:
            terms.require_small(coefficient, 2)
        return half * half * self if exponent % 2 else half * half

    def scaled(self, factor: Fraction | int) -> "Form":
        return self if factor == 1 else Form((monomial, c * factor) for monomial, c in self)

    def times(self, powers: Iterable[tuple[Atom, "Form"]]) -> "Form":
        """Exponents are added before anything is multiplied out, so that divisors cancel."""
        products = []
        for monomial, coefficient in self:
            merged = dict(monomial)
            for atom, exponent in powers:
                merged[atom] = merged[atom] + exponent if atom in merged else exponent
            products.append(product(merged).scaled(coefficient))
        return total(products)

    @property
    def whole(self) -> int | None:
        value = self.rational
        return int(value) if value is not None and value.denominator == 1 else None

    @cached_property
    def powers(self) -> list[tuple[Atom, "Form"]]:
        return [power for monomial, _ in self._ordered for power in _ordered(monomial)]

    @cached_property
    def term(self) -> Term:
        return terms.add(_monomial_term(monomial) * c for monomial, c in self._ordered)

    @property
    def orientation(self) -> int:
        """1 for one of f and −f, and −1 for the other."""
        return -1 if self and self._ordered[0][1] < 0 else 1

    @cached_property
    def _ordered(self) -> list[tuple[Monomial, Fraction]]:
        return sorted(self, key=lambda pair: (len(key := _monomial_term(pair[0]).key), key))


def constant(value: Fraction | int) -> Form:
    return Form([(_EMPTY, Fraction(value))])


def total(forms: Iterable[Form]) -> Form:
    parts = list(forms)
    return parts[0] if len(parts) == 1 else Form(pair for form in parts for pair in form)


def alone(atom: Atom) -> Form:
    return product({atom: ONE})


def product(powers: Mapping[Atom, Form]) -> Form:
    """Π atom^exponent, with whole powers of brackets, sines and cosines multiplied out."""
    waves = []
    for atom, exponent in powers.items():
        if atom.name == BRACKET and atom.is_positive_number:
            if count := math.floor(exponent.offset):
                terms.require_small(prime := atom.args[0].offset, count)
                return product({**powers, atom: exponent - constant(count)}).scaled(prime**count)
        elif atom.name in (BRACKET, "abs"):
            # Only even powers of |f| are powers of f.
            step = 2 if atom.name == "abs" else 1
            if (count := (exponent.rational or 0) // step * step) > 0:
                return product({**powers, atom: exponent - constant(count)}) * atom.args[0] ** count
        elif atom.name in ("sin", "cos"):
            waves += [atom] * min(exponent.whole or 0, 2)
    if len(waves) < 2:
        return Form([(frozenset(power for power in powers.items() if power[1]), Fraction(1))])
    rest = dict(powers)
    for atom in waves[:2]:
        rest[atom] -= ONE
    # 2·cos a·cos b = cos(a − b) + cos(a + b), and sin a = cos(a − π/2).
    a, b = (
        atom.args[0] - RIGHT_ANGLE if atom.name == "sin" else atom.args[0] for atom in waves[:2]
    )
    return (cosine(a - b) + cosine(a + b)).times(rest.items()).scaled(Fraction(1, 2))


def cosine(angle: Form) -> Form:
    """cos(angle), as ± the sine or cosine of an angle that holds no multiple of π/2."""
    half_turns = angle.coefficients.get(frozenset({(PI, ONE)}), Fraction(0))
    if (angle - alone(PI).scaled(half_turns)).orientation < 0:
        return cosine(-angle)
    quarters = math.floor(2 * half_turns)
    name, sign = [("cos", 1), ("sin", -1), ("cos", -1), ("sin", 1)][quarters % 4]
    if rest := angle - RIGHT_ANGLE.scaled(quarters):
        return alone(Atom(name, (rest,))).scaled(sign)
    return constant(sign if name == "cos" else 0)


def _ordered(monomial: Monomial) -> list[tuple[Atom, Form]]:
    def place(power: tuple[Atom, Form]) -> tuple[bool, bool, str]:
        term = power[0].term(power[1])
        return bool(term.points), power[0] == E or bool(power[0].args), power[0].term(ONE).key

    return sorted(monomial, key=place)


def _monomial_term(monomial: Monomial) -> Term:
    return terms.multiply(atom.term(exponent) for atom, exponent in _ordered(monomial))


ONE = constant(1)
RIGHT_ANGLE = alone(PI).scaled(Fraction(1, 2))
