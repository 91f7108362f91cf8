"""One checked proof, as the formulas of a `Regime`."""

from collections.abc import Iterator

import sympy

from rkhs_ref.core.errors import TooComplexError
from rkhs_ref.core.signs.facts import ZERO
from rkhs_ref.core.signs.ratio import Vector, minus
from rkhs_ref.core.signs.region import Region
from rkhs_ref.rates.tuning import exact
from rkhs_ref.rates.tuning.case import Bound, Case
from rkhs_ref.rates.tuning.combining import by_cases
from rkhs_ref.rates.tuning.elimination import in_parts
from rkhs_ref.rates.tuning.exponentials import with_constants
from rkhs_ref.rates.tuning.forks import Limit
from rkhs_ref.rates.tuning.proof import Floor, pins_optimum, weighted_row
from rkhs_ref.rates.tuning.regimes import Piece
from rkhs_ref.rates.tuning.result import CaseProof, LowerBound, Range, Regime
from rkhs_ref.rates.tuning.search import ceilings, ends
from rkhs_ref.symbolic import writing
from rkhs_ref.symbolic.expressions import Expr
from rkhs_ref.symbolic.names import ByName


def describe(bound: Bound, piece: Piece) -> Regime:
    proof, case = piece.proof, bound.cases[piece.proof.case]
    values, optimum, needed = with_constants(bound, piece)
    terms = [_as_written(term.expr, case) for term in case.terms]
    gaps = list(zip(terms, case.program.slacks(values, proof.rate), strict=False))
    cases = [_case_proof(bound, *pair) for pair in zip(bound.cases, proof.floors, strict=True)]
    cases.insert(0, cases.pop(proof.case))
    weights, rate = cases[0].lower_bounds[0].weights, bound.scales.expr(proof.rate)
    mean = [
        sympy.Pow(x.lhs if x.is_Relational else x / weight, weight, evaluate=weight == 1)
        for x, weight in weights.items()
    ]
    geometric_mean = sympy.Mul(*mean, evaluate=False)
    try:
        lower_bound = exact.lower_bound(bound, proof.floors[0].weights[()]) if bound.exact else rate
    except TooComplexError:
        # Its constant is too long to write out. The product is the same at every tuning.
        lower_bound = sympy.Subs(geometric_mean, bound.tuned, [1] * len(bound.tuned))
    return Regime(
        condition=bound.condition(piece.region.conditions),
        optimum=ByName(zip(bound.keys, optimum, strict=True)),
        rate=rate,
        balanced=tuple(t for t, gap in gaps if all(piece.region.proves(g, ZERO) for g in gap)),
        weights=weights,
        geometric_mean=geometric_mean,
        lower_bound=lower_bound,
        ranges=_ranges(bound, piece),
        orders={term: bound.scales.expr(minus(proof.rate, gap)) for term, gap in gaps},
        constants_needed=tuple(needed),
        cases=() if bound.exact else tuple(cases),
    )


def _as_written(term: Expr, case: Case) -> Expr:
    """With its exponentials in place of the powers of u."""
    parts = {}
    for factor in (*term.atoms(sympy.Pow), *term.free_symbols):
        u, exponent = factor.as_base_exp()
        if u in case.exponentials:
            base, inner = case.exponentials[u].written.as_base_exp()
            parts[factor] = base ** (inner * exponent)
    return term.xreplace(parts)


def _case_proof(bound: Bound, case: Case, floor: Floor) -> CaseProof:
    return CaseProof(
        conditions=tuple(
            _comparison(x, *sympy.fraction(x.monomial.expr))
            for x in case.limits
            if x.kind == "case"
        ),
        exponentials={u: exponential.written for u, exponential in case.exponentials.items()},
        order=sympy.Add(*(term.expr for term in case.terms)),
        lower_bounds=tuple(_lower_bounds(bound, case, floor)),
    )


def _comparison(limit: Limit, left: Expr, right: Expr) -> Expr:
    return sympy.Rel(left, right, "<" if limit.vanishes else "<=", evaluate=False)


def _lower_bounds(bound: Bound, case: Case, floor: Floor) -> Iterator[LowerBound]:
    program = case.program
    one_serves_all = all(w == next(iter(floor.weights.values())) for w in floor.weights.values())
    for sides, weights in floor.weights.items():
        pairs = zip(case.logs.values(), floor.pivots, sides, strict=True)
        places = [(x.expr, bound.scales.expr(pivot))[::-side] for x, pivot, side in pairs]
        rows = [term.expr for term in case.terms]
        rows += [_comparison(x, x.monomial.expr, sympy.S.One) for x in case.limits]
        rows += [sympy.Le(small / large, 1, evaluate=False) for small, large in places]
        named: dict[Expr, Expr] = {}
        for row, weight in zip(rows, weights, strict=True):
            if weight:
                named[row] = named.get(row, 0) + writing.expression(weight, bound.constants)
        order = program.frozen(weighted_row(program, floor, sides), floor.logs)[program.tuned :]
        everywhere = one_serves_all and not any(weights[len(program.rows) :])
        where = () if everywhere else tuple(sympy.Le(*pair, evaluate=False) for pair in places)
        yield LowerBound(where, named, bound.scales.expr(order), not any(weights[: program.terms]))
        if everywhere:
            return


def _ranges(bound: Bound, piece: Piece) -> ByName[Range] | None:
    if len(bound.cases) > 1 or bound.cases[0].logs:
        return None
    keys = [] if pins_optimum(bound.programs, piece.proof) else bound.keys
    found = ((key, _range(bound, piece, column)) for column, key in enumerate(keys))
    return ByName((key, ends) for key, ends in found if ends.lower != ends.upper)


def _range(bound: Bound, piece: Piece, column: int) -> Range:
    rows = ceilings(bound.programs[0], piece.proof.rate)
    lowers, uppers = [], []
    for part, (below, above) in in_parts(
        piece.region, lambda r: ends(r, rows, column, len(bound.tuned))
    ):
        condition = bound.condition(x for x in part.conditions if x not in piece.region.conditions)
        if any(_equal(part, low, high) for low in below for high in above):
            below = above = [piece.proof.optimum[column]]
        lowers.append((_tightest(bound, part, below, sympy.Max), condition))
        uppers.append((_tightest(bound, part, above, sympy.Min), condition))
    return Range(by_cases(lowers), by_cases(uppers))


def _equal(region: Region, left: Vector, right: Vector) -> bool:
    return all(region.proves(entry, ZERO) for entry in minus(left, right))


def _tightest(bound: Bound, region: Region, orders: list[Vector], extreme: Expr) -> Expr:
    def beats(left: Vector, right: Vector) -> bool:
        gap = minus(left, right) if extreme is sympy.Max else minus(right, left)
        return region.proves_not_below_zero(bound.programs[0].comparable(gap))

    kept: list[Vector] = []
    for order in orders:
        if not any(beats(other, order) for other in kept):
            kept = [*(other for other in kept if not beats(order, other)), order]
    if not kept:
        return sympy.Integer(0) if extreme is sympy.Max else sympy.oo
    return extreme(*(bound.scales.expr(order) for order in kept), evaluate=False)
