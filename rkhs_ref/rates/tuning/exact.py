"""Minimisers and minima with their constants, where a closed form exists."""

from collections.abc import Iterable
from itertools import permutations
from typing import NamedTuple

import sympy

from rkhs_ref.core.errors import TooComplexError
from rkhs_ref.core.signs.facts import NEGATIVE, POSITIVE
from rkhs_ref.core.signs.ratio import Ratio, Vector
from rkhs_ref.rates.tuning.case import Bound
from rkhs_ref.rates.tuning.elimination import Equations, OpenQuestionError, eliminate
from rkhs_ref.symbolic import writing
from rkhs_ref.symbolic.constants import Constants
from rkhs_ref.symbolic.expressions import Expr, power, prime_powers


class _Term(NamedTuple):
    """A monomial of an exact bound, with its row of exponents."""

    coefficient: Expr
    exponents: Vector
    expr: Expr


def _rows(bound: Bound) -> list[_Term]:
    pairs = zip(bound.cases[0].monomials, bound.programs[0].rows, strict=True)
    return [_Term(monomial.coefficient, row, monomial.expr) for monomial, row in pairs]


def lower_bound(bound: Bound, weights: Vector) -> Expr:
    return _weighted_product(bound, _rows(bound), weights, bound.programs[0].terms).expr()


class _Powers:
    """A product of powers of positive bases."""

    def __init__(self, constants: Constants) -> None:
        self._constants = constants
        self.exponents: dict[Expr, Ratio] = {}

    def times(self, base: Expr, exponent: Ratio) -> "_Powers":
        constants = self._constants
        if base.is_Rational:
            for prime, count in prime_powers(base).items():
                self._raise(sympy.Integer(prime), exponent * constants.number(count))
        elif base.is_Mul and all(map(self._is_plainly_positive, base.args)):
            for factor in base.args:
                self.times(factor, exponent)
        elif base.is_Pow and self._is_plainly_positive(base.base):
            self.times(base.base, exponent * constants.ratio(base.exp))
        else:
            self._raise(base, exponent)
        return self

    def times_ratio(self, value: Ratio, exponent: Ratio) -> "_Powers":
        number, parts = writing.factors(value, self._constants)
        constants = self._constants
        if all(constants.region.proves(constants.ratio(base), POSITIVE) for base, _ in parts):
            for base, count in [(number, 1), *parts]:
                self.times(base, exponent * constants.number(count))
        else:
            self._raise(writing.expression(value, constants), exponent)
        return self

    def times_fixed_part(self, monomial: _Term, bound: Bound, exponent: Ratio) -> "_Powers":
        for scale, order in zip(
            bound.scales.bases, monomial.exponents[len(bound.tuned) :], strict=True
        ):
            self._raise(scale, order * exponent)
        return self.times(monomial.coefficient, exponent)

    def expr(self) -> Expr:
        return writing.product(list(self.exponents), list(self.exponents.values()), self._constants)

    def _raise(self, base: Expr, exponent: Ratio) -> None:
        self.exponents[base] = self.exponents.get(base, self._constants.number(0)) + exponent

    def _is_plainly_positive(self, expr: Expr) -> bool:
        return expr.free_symbols <= set(self._constants.atoms) and self._constants.is_positive(expr)


def _weighted_product(
    bound: Bound, monomials: list[_Term], weights: Iterable[Ratio], terms: int
) -> _Powers:
    """Π (Tᵢ/wᵢ)^wᵢ over the terms times Π Gᵢ^wᵢ over the limits, with the tuned parts left out."""
    total = _Powers(bound.constants)
    for index, (monomial, weight) in enumerate(zip(monomials, weights, strict=True)):
        if weight:
            total.times_fixed_part(monomial, bound, weight)
            if index < terms:
                total.times_ratio(weight, -weight)
    return total


def closed_form(bound: Bound) -> tuple[list[Expr], Expr] | None:
    """A minimiser over all positive values, and the minimum. Limits are left aside."""
    k, every = len(bound.tuned), _rows(bound)[: bound.programs[0].terms]
    optimum: dict[int, Expr] = {}
    value = sympy.Add(*(term.expr for term in every if not any(term.exponents[:k])))
    try:
        for columns, terms in _blocks(bound, every):
            solved = _by_am_gm(bound, terms) or _by_quadratic(bound, columns, terms)
            if solved is None:
                return None
            optimum |= {column: solved[0][column] for column in columns}
            value += solved[1]
    except (OpenQuestionError, TooComplexError):
        return None
    return [optimum.get(column, sympy.Integer(1)) for column in range(k)], value


def _blocks(bound: Bound, every: list[_Term]) -> list[tuple[set[int], list[_Term]]]:
    """Groups of terms that share no tuned parameter, with equal tuned parts merged."""
    k = len(bound.tuned)
    alike: dict[str, list[_Term]] = {}
    for term in every:
        alike.setdefault(repr(term.exponents[:k]), []).append(term)
    blocks: list[tuple[set[int], list[_Term]]] = []
    for first, *others in alike.values():
        if others:
            total = sympy.Add(*(_fixed_part(bound, term) for term in (first, *others)))
            no_order = (bound.constants.number(0),) * len(bound.scales.bases)
            first = first._replace(coefficient=total, exponents=first.exponents[:k] + no_order)
        columns, terms = {j for j in range(k) if first.exponents[j]}, [first]
        for block in [block for block in blocks if block[0] & columns]:
            blocks.remove(block)
            columns, terms = columns | block[0], block[1] + terms
        blocks += [(columns, terms)] if columns else []
    return blocks


def _fixed_part(bound: Bound, term: _Term) -> Expr:
    return _Powers(bound.constants).times_fixed_part(term, bound, bound.constants.number(1)).expr()


def _by_am_gm(bound: Bound, terms: list[_Term]) -> tuple[dict[int, Expr], Expr] | None:
    """If one set of weights takes in every term, equality holds where Tᵢ = wᵢ·minimum."""
    k, constants = len(bound.tuned), bound.constants
    region, one = constants.region, constants.number(1)
    blends = eliminate(region, {i: term.exponents for i, term in enumerate(terms)}, range(k))
    if len(blends) != 1 or len(blends[0].weights) != len(terms):
        return None
    total = sum(blends[0].weights.values(), constants.number(0))
    weights = [blends[0].weights[index] / total for index in range(len(terms))]
    minimum = _weighted_product(bound, terms, weights, len(terms))
    # In logarithms each equation is linear, with one column for each base.
    quotients = []
    for term, weight in zip(terms, weights, strict=True):
        quotient = _Powers(constants)
        quotient.exponents = {base: -exponent for base, exponent in minimum.exponents.items()}
        quotients.append(quotient.times_fixed_part(term, bound, one).times_ratio(weight, -one))
    bases = list(dict.fromkeys(base for quotient in quotients for base in quotient.exponents))
    rows: list[Vector] = [
        (*term.exponents[:k], *(quotient.exponents.get(b, constants.number(0)) for b in bases))
        for term, quotient in zip(terms, quotients, strict=True)
    ]
    equations = Equations(region, rows[0], k)
    for row in rows:
        equations.require_zero(row)
    solution = (writing.product(bases, exponents, constants) for exponents in equations.solution())
    return dict(enumerate(solution)), minimum.expr()


def _by_quadratic(
    bound: Bound, columns: set[int], terms: list[_Term]
) -> tuple[dict[int, Expr], Expr] | None:
    """Three terms cᵢ·x^eᵢ whose exponents are d apart: Σ eᵢ·cᵢ·yⁱ = 0 at y = x^d."""
    if len(columns) != 1 or len(terms) != 3:
        return None
    (column,), constants = columns, bound.constants
    for ordered in permutations(terms):
        low, middle, high = exponents = [term.exponents[column] for term in ordered]
        if (
            high - middle == middle - low
            and constants.region.proves(low, NEGATIVE)
            and constants.region.proves(high, POSITIVE)
        ):
            parts = [(_fixed_part(bound, t), e) for t, e in zip(ordered, exponents, strict=True)]
            c, b, a = (part * writing.expression(e, constants) for part, e in parts)
            # a > 0 > c, so exactly one root is positive.
            y = (power(b**2 - 4 * a * c, sympy.Rational(1, 2)) - b) / (2 * a)
            step = high - middle
            value = sum(p * power(y, writing.expression(e / step, constants)) for p, e in parts)
            return {column: power(y, writing.expression(step.inverse(), constants))}, value
    return None
