"""One formula for all the regimes, as a paper would print it: n^(−1/max(1, 2r + γ))."""

from collections.abc import Sequence

import sympy

from rkhs_ref.core.signs.facts import NEGATIVE, POSITIVE
from rkhs_ref.core.signs.ratio import Ratio, Vector, minus, scaled
from rkhs_ref.rates.tuning.case import Bound
from rkhs_ref.rates.tuning.program import SCALES
from rkhs_ref.rates.tuning.proof import holds
from rkhs_ref.rates.tuning.regimes import Piece
from rkhs_ref.symbolic import writing
from rkhs_ref.symbolic.expressions import Expr


def by_cases(choices: list[tuple[Expr, Expr]], complete: bool = True) -> Expr:
    """One expression for (value, condition) pairs; `complete` if some condition always holds."""
    merged: dict[Expr, list[Expr]] = {}
    for value, condition in choices:
        merged.setdefault(value, []).append(condition)
    if complete and len(merged) == 1:
        return choices[0][0]
    pairs = [(value, sympy.Or(*conditions)) for value, conditions in merged.items()]
    return sympy.Piecewise(*pairs, evaluate=False)


def extreme(bound: Bound, pieces: Sequence[Piece], orders: Sequence[Vector]) -> Expr | None:
    """A maximum or a minimum that is proved to take each regime's own order throughout it."""
    whole, program = bound.constants.region, bound.programs[0]
    if not all(whole.implies(entry.is_defined()) for order in orders for entry in order):
        return None
    for direction in (1, -1):
        if all(
            holds(piece.region, program.comparable(minus(*(own, other)[::direction])))
            for piece, own in zip(pieces, orders, strict=True)
            for other in orders
        ):
            if not any(entry for order in orders for entry in order[SCALES:]):
                return _one_power(bound, orders, direction)
            parts = dict.fromkeys(map(bound.scales.expr, orders))
            return (sympy.Max if direction > 0 else sympy.Min)(*parts, evaluate=False)
    return None


def _one_power(bound: Bound, orders: Sequence[Vector], direction: int) -> Expr | None:
    """For orders that are all powers of one base, such as n/log n."""
    whole, first = bound.constants.region, next((order for order in orders if order[0]), None)
    if first is None:
        return None
    base = scaled(first[0].inverse(), first)
    if any(x.number() is None for x in base) or any(scaled(x[0], base) != x for x in orders):
        return None
    exponents = [order[0] for order in orders]
    # n^max(−a, −b) is written n^(−min(a, b)).
    sign = -1 if any(whole.proves(x, NEGATIVE) for x in exponents) else 1
    speeds = [x * x.constant(sign) for x in exponents]
    return bound.scales.expr(base) ** (sign * _extreme_of(bound, speeds, sign * direction > 0))


def _extreme_of(bound: Bound, values: list[Ratio], largest: bool) -> Expr:
    """max(a/b, a/c) is a/min(b, c) if all three are positive."""

    def written(parts: list[Ratio], largest: bool) -> Expr:
        exprs = dict.fromkeys(writing.expression(part, bound.constants) for part in parts)
        return (sympy.Max if largest else sympy.Min)(*exprs, evaluate=False)

    whole = bound.constants.region
    if all(whole.proves(value, POSITIVE) for value in values):
        for value in values:
            number, parts = writing.factors(value, bound.constants)
            top = sympy.Mul(number.p, *(base**count for base, count in parts if count > 0))
            bottoms = [bound.constants.ratio(top) / other for other in values]
            shared = all(
                (x / Ratio(other.bottom)).number() is not None
                for x, other in zip(bottoms, values, strict=True)
            )
            if shared and not value.bottom.is_one() and whole.proves(bottoms[0], POSITIVE):
                return top / written(bottoms, not largest)
    return written(values, largest)
