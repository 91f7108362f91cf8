"""From exact algebra back to sympy, in the form that a person would write."""

from collections.abc import Iterable, Sequence
from functools import lru_cache, reduce

import sympy
from flint import fmpq, fmpq_mpoly

from rkhs_ref.core.signs.facts import (
    ANY,
    NEGATIVE,
    ZERO,
    Fact,
    coefficients,
    operator,
    times,
    variables,
)
from rkhs_ref.core.signs.ratio import Ratio
from rkhs_ref.symbolic.constants import Constants
from rkhs_ref.symbolic.expressions import Expr, require_small_exponent

# Powers share one bracket while the exponents inside it stay this small.
_LARGEST_INNER_EXPONENT = 12
# Regrouping a polynomial of more terms than this costs more than it shortens.
_LONGEST_REGROUPED = 10


def rational(value: fmpq) -> Expr:
    return sympy.Rational(int(value.p), int(value.q))


def factors(
    value: Ratio, constants: Constants, nesting: int = 2
) -> tuple[Expr, list[tuple[Expr, int]]]:
    """A number and powers of polynomials, with 1 − p for p − 1 if that is what is positive."""
    number, found = fmpq(1), []
    for poly, direction in ((value.top, 1), (value.bottom, -1)):
        content, parts = poly.factor()
        number *= content**direction
        for part, count in parts:
            if constants.region.assumptions.signs(part) - ZERO == NEGATIVE:
                part, number = -part, number * (-1) ** count
            found.append((_polynomial(Fact(part, ANY), constants, nesting), count * direction))
    return rational(number), found


def expression(value: Ratio, constants: Constants) -> Expr:
    number, parts = factors(value, constants)
    powers = [sympy.Pow(base, count) for base, count in parts]
    return sympy.Mul(number, *powers)


@lru_cache(maxsize=256)
def _polynomial(hashable: Fact, constants: Constants, nesting: int) -> Expr:
    """Multiplied out, or with a symbol taken out if that is shorter."""
    poly = hashable.poly
    forms = [_multiplied_out(poly, constants)]
    for x in sorted(variables(poly)) if nesting and 2 < len(poly) <= _LONGEST_REGROUPED else []:
        terms = []
        for degree, coefficient in enumerate(coefficients(poly, x)):
            number, parts = factors(Ratio(coefficient), constants, nesting - 1)
            powers = (base**count for base, count in parts)
            terms.append(sympy.Mul(number, constants.atoms[x] ** degree, *powers))
        forms.append(sympy.Add(*terms))
    return min(forms, key=lambda form: sum(1 for _ in sympy.preorder_traversal(form)))


def _multiplied_out(poly: fmpq_mpoly, constants: Constants) -> Expr:
    return sympy.Add(
        *(
            sympy.Mul(rational(number), *map(sympy.Pow, constants.atoms, map(int, degrees)))
            for degrees, number in zip(poly.monoms(), poly.coeffs(), strict=True)
        )
    )


def condition(facts: Iterable[Fact], constants: Constants) -> Expr:
    return sympy.And(*(_comparison(fact, constants) for fact in facts))


def _comparison(fact: Fact, constants: Constants) -> Expr:
    """s <= 1/2 for one symbol, and otherwise with only positive terms on each side."""
    poly, signs = fact.poly, fact.signs
    if poly.coefficient(0) < 0:
        poly, signs = -poly, times(NEGATIVE, signs)
    if poly.total_degree() == 1 and len(variables(poly)) == 1:
        poly /= poly.coefficient(0)
        left = poly.context().gen(*variables(poly))
    else:
        terms = zip(poly.monoms(), poly.coeffs(), strict=True)
        left = poly.context().from_dict({degrees: c for degrees, c in terms if c > 0})
    sides = (_multiplied_out(side, constants) for side in (left, left - poly))
    return sympy.Rel(*sides, operator(signs), evaluate=False)


def product(bases: Sequence[Expr], exponents: Sequence[Ratio], constants: Constants) -> Expr:
    """Π baseⱼ^exponentⱼ for positive bases, with like powers in one bracket: (log n/n)^(1/3)."""
    alone: list[Expr] = []
    groups: list[tuple[Ratio, dict[Expr, Expr]]] = []
    totals: dict[Expr, Ratio] = {}
    for base, exponent in zip(bases, exponents, strict=True):
        totals[base] = totals[base] + exponent if base in totals else exponent
    for base, exponent in totals.items():
        number = exponent.number()
        if number is not None and (number.q == 1 or base.is_Rational):
            if base.is_number:
                require_small_exponent(rational(number))
            alone.append(base ** rational(number))
            continue
        for unit, members in groups:
            share = (exponent / unit).number()
            if share is not None and max(abs(share.p), share.q) <= _LARGEST_INNER_EXPONENT:
                members[base] = rational(share)
                break
        else:
            groups.append((exponent, {base: sympy.Integer(1)}))
    return sympy.Mul(*alone, *(_bracket(unit, members, constants) for unit, members in groups))


def _bracket(unit: Ratio, members: dict[Expr, Expr], constants: Constants) -> Expr:
    common = reduce(sympy.gcd, members.values())
    if len(members) > 1 and factors(unit, constants)[0] < 0:
        common = -common
    if all(share / common < 0 for share in members.values()):
        common = -common
    inside = sympy.Mul(*(base ** (share / common) for base, share in members.items()))
    exponent = expression(unit * constants.ratio(common), constants)
    return sympy.Pow(inside, exponent)
