"""One checked balance, as the formulas of a `Regime`."""

import sympy

from rkhs_ref.core.errors import TooComplexError
from rkhs_ref.core.signs.facts import ZERO
from rkhs_ref.core.signs.ratio import Vector, minus
from rkhs_ref.core.signs.region import Region
from rkhs_ref.rates.tuning.bound import Bound
from rkhs_ref.rates.tuning.elimination import cases
from rkhs_ref.rates.tuning.exact import weighted_product
from rkhs_ref.rates.tuning.program import pins_optimum, slacks
from rkhs_ref.rates.tuning.regimes import Piece
from rkhs_ref.rates.tuning.result import Range, Regime
from rkhs_ref.rates.tuning.search import ceilings, ends
from rkhs_ref.symbolic import writing
from rkhs_ref.symbolic.expressions import Expr
from rkhs_ref.symbolic.names import ByName


def order_expr(bound: Bound, order: Vector) -> Expr:
    return writing.product(bound.scales, order, bound.constants)


def by_cases(choices: list[tuple[Expr, Expr]], complete: bool = True) -> Expr:
    """One expression for (value, condition) pairs; `complete` if some condition always holds."""
    merged: dict[Expr, list[Expr]] = {}
    for value, condition in choices:
        merged.setdefault(value, []).append(condition)
    if complete and len(merged) == 1:
        return choices[0][0]
    pairs = [(value, sympy.Or(*conditions)) for value, conditions in merged.items()]
    return sympy.Piecewise(*pairs, evaluate=False)


def describe(bound: Bound, piece: Piece) -> Regime:
    balance, constants = piece.balance, bound.constants
    gaps = list(zip(bound.terms, slacks(bound.program, balance), strict=False))
    weights, mean = {}, []
    for index in balance.support:
        expr = bound.monomials[index].expr
        weight = writing.expression(balance.weights[index], constants)
        is_term = index < len(bound.terms)
        weights[expr if is_term else sympy.Le(expr, 1, evaluate=False)] = weight
        mean.append(sympy.Pow(expr / weight if is_term else expr, weight, evaluate=weight == 1))
    geometric_mean = sympy.Mul(*mean, evaluate=False)
    try:
        lower_bound = weighted_product(bound, bound.monomials, balance.weights).expr()
    except TooComplexError:
        # Its constant is too long to write out. The product is the same at every tuning.
        lower_bound = sympy.Subs(geometric_mean, bound.tuned, [1] * len(bound.tuned))
    optimum = [order_expr(bound, order) for order in balance.optimum]
    return Regime(
        condition=writing.condition(piece.region.conditions, constants),
        optimum=ByName(zip(bound.keys, optimum, strict=True)),
        rate=order_expr(bound, balance.rate),
        balanced=tuple(t.expr for t, gap in gaps if all(piece.region.proves(g, ZERO) for g in gap)),
        weights=weights,
        geometric_mean=geometric_mean,
        lower_bound=lower_bound,
        ranges=ByName() if pins_optimum(bound.program, balance) else _ranges(bound, piece),
        orders={term.expr: order_expr(bound, minus(balance.rate, gap)) for term, gap in gaps},
    )


def _ranges(bound: Bound, piece: Piece) -> ByName:
    ranges = ByName()
    for column, key in enumerate(bound.keys):
        found = _range(bound, piece, column)
        if found.lower != found.upper:
            ranges[key] = found
    return ranges


def _range(bound: Bound, piece: Piece, column: int) -> Range:
    rows = ceilings(bound.program, piece.balance.rate)
    lowers, uppers = [], []
    for case, (below, above) in cases(
        piece.region, lambda r: ends(r, rows, column, len(bound.tuned))
    ):
        further = [fact for fact in case.conditions if fact not in piece.region.conditions]
        condition = writing.condition(further, bound.constants)
        if any(_equal(case, low, high) for low in below for high in above):
            below = above = [piece.balance.optimum[column]]
        lowers.append((_tightest(bound, case, below, sympy.Max), condition))
        uppers.append((_tightest(bound, case, above, sympy.Min), condition))
    return Range(by_cases(lowers), by_cases(uppers))


def _equal(region: Region, left: Vector, right: Vector) -> bool:
    return all(region.proves(entry, ZERO) for entry in minus(left, right))


def _tightest(bound: Bound, region: Region, orders: list[Vector], extreme: Expr) -> Expr:
    def beats(left: Vector, right: Vector) -> bool:
        gap = minus(left, right) if extreme is sympy.Max else minus(right, left)
        return region.proves_not_below_zero(gap)

    kept: list[Vector] = []
    for order in orders:
        if not any(beats(other, order) for other in kept):
            kept = [*(other for other in kept if not beats(order, other)), order]
    if not kept:
        return sympy.Integer(0) if extreme is sympy.Max else sympy.oo
    return extreme(*(order_expr(bound, order) for order in kept), evaluate=False)
