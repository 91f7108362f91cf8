"""Forms as quotients of FLINT's polynomials, in which each kind of power is a variable."""

import math
from collections import defaultdict
from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache
from typing import TypeAlias

from flint import fmpq_mpoly, fmpq_mpoly_ctx

from rkhs_ref.core.arithmetic.exact import to_fmpq, to_fraction
from rkhs_ref.core.errors import TooComplexError
from rkhs_ref.core.formulas import forms
from rkhs_ref.core.formulas.forms import BRACKET, ONE, Atom, Form, constant, product

_MAX_DEGREE = 200
# Exponents whose common measure is finer than this get a variable each.
_MAX_MULTIPLE = 24

Power: TypeAlias = tuple[Atom, Form]
Factors: TypeAlias = tuple[tuple[Form, int], ...]


@lru_cache(2**12)
def quotient(form: Form) -> tuple[Form, Factors]:
    """N and the pairs (D, k) with form = N/Π Dᵏ, where N divides by nothing and no D is ever 0."""
    for atom, exponent in form.powers:
        own = [other for base, other in form.powers if base == atom]
        if atom.is_positive_number:
            parts = [pair for other in own for pair in other if pair[1] < 0]
            if parts:
                raised = -Form([min(parts, key=lambda pair: pair[1])])
                top, bottom = quotient(form.times([(atom, raised)]))
                return top, (*bottom, (product({atom: raised}), 1))
        elif (exponent.rational or 0) < 0:
            count = -math.floor(min(other.rational or 0 for other in own))
            top, bottom = quotient(form.times([(atom, constant(count))]))
            return top, (*bottom, (forms.alone(atom), count))
        elif atom.name == BRACKET and exponent != (least := _least(exponent, own)):
            return quotient(forms.total(_lowered(pair, (atom, exponent), least) for pair in form))
    return form, ()


def polynomials(numerators: Sequence[Form]) -> tuple[list[fmpq_mpoly], list[Power]]:
    """Polynomials that equal the forms when each variable is the power in the second list."""
    powers = list(dict.fromkeys(power for form in numerators for power in form.powers))
    pieces = {power: _pieces(*power, [e for a, e in powers if a == power[0]]) for power in powers}
    multiples: dict[Power, list[Fraction]] = defaultdict(list)
    for (atom, _), parts in pieces.items():
        for direction, multiple in parts:
            multiples[atom, direction].append(multiple)
    variables: dict[Power, int] = {}
    degrees: dict[Power, list[tuple[int, int]]] = defaultdict(list)
    for (atom, exponent), parts in pieces.items():
        for direction, multiple in parts:
            unit = _unit(atom, multiple, multiples[atom, direction])
            index = variables.setdefault((atom, direction.scaled(unit)), len(variables))
            degrees[atom, exponent].append((index, int(multiple / unit)))
    ring = fmpq_mpoly_ctx.get(("v", max(len(variables), 1)))
    found = []
    for form in numerators:
        poly = ring.constant(0)
        for monomial, coefficient in form:
            factors = (ring.gen(i) ** degree for power in monomial for i, degree in degrees[power])
            poly += math.prod(factors, start=ring.constant(to_fmpq(coefficient)))
        if poly.total_degree() > _MAX_DEGREE:
            raise TooComplexError(f"the formula has a degree above {_MAX_DEGREE}")
        found.append(poly)
    return found, list(variables)


@lru_cache(2**12)
def factored(form: Form) -> tuple[Fraction, Factors]:
    """c and the pairs (f, k) with form = c·Π fᵏ. Each f is one power, or an irreducible sum."""
    top, bottom = quotient(form)
    (poly,), variables = polynomials([top])
    content, irreducible = poly.factor()
    scale, counts = to_fraction(content), defaultdict[Form, int](int)
    above = [(_form(factor, variables), int(count)) for factor, count in irreducible]
    for factor, count in [*above, *((divisor, -count) for divisor, count in bottom)]:
        scale *= Fraction(factor.orientation) ** count
        counts[factor.scaled(factor.orientation)] += count
    return scale, tuple((factor, count) for factor, count in counts.items() if count)


def _form(poly: fmpq_mpoly, variables: list[Power]) -> Form:
    return forms.total(
        constant(to_fraction(coefficient)).times(
            [
                (atom, unit.scaled(int(k)))
                for (atom, unit), k in zip(variables, degrees, strict=True)
            ]
        )
        for degrees, coefficient in poly.terms()
    )


def _least(exponent: Form, others: list[Form]) -> Form:
    """The least of the exponents that differ from this one by a whole number."""
    return min((e for e in others if (e - exponent).whole is not None), key=lambda e: e.offset)


def _lowered(pair: tuple[forms.Monomial, Fraction], power: Power, least: Form) -> Form:
    (monomial, coefficient), (atom, exponent) = pair, power
    if power not in monomial:
        return Form([pair])
    rest = product({**dict(monomial), atom: least}).scaled(coefficient)
    return rest * atom.args[0] ** int((exponent - least).offset)


def _pieces(atom: Atom, exponent: Form, others: list[Form]) -> list[tuple[Form, Fraction]]:
    """The exponent as Σ multiple·direction, such that each atom^direction is defined."""
    if atom.is_positive_number or exponent.rational is not None:
        return [(Form([(monomial, Fraction(1))]), multiple) for monomial, multiple in exponent]
    least = _least(exponent, others)
    return [(least, Fraction(1)), *((ONE, multiple) for _, multiple in exponent - least)]


def _unit(atom: Atom, multiple: Fraction, multiples: list[Fraction]) -> Fraction:
    """A number of which `multiple` is a whole multiple, and with luck the others too."""
    top = math.gcd(*(m.numerator for m in multiples)) if atom.is_positive_number else 1
    common = Fraction(top, math.lcm(*(m.denominator for m in multiples)))
    if max(multiples) <= _MAX_MULTIPLE * common:
        return common
    return Fraction(1) if multiple.denominator == 1 and not atom.is_positive_number else multiple
