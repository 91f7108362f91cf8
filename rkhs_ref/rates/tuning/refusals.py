"""Why a bound has no tuning to report, and what to do about it."""

import sympy

from rkhs_ref.core.errors import InputError, TooComplexError
from rkhs_ref.core.signs.facts import NON_NEGATIVE, NON_POSITIVE, NON_ZERO
from rkhs_ref.core.signs.region import Region
from rkhs_ref.rates.tuning.case import Bound, Case
from rkhs_ref.rates.tuning.errors import NoMinimumError, NotMonomialError
from rkhs_ref.rates.tuning.log_signs import unknown_sign
from rkhs_ref.rates.tuning.proposal import Failure, Obstacle
from rkhs_ref.rates.tuning.regimes import Piece, shortened
from rkhs_ref.rates.tuning.report import Line, as_text, joined
from rkhs_ref.symbolic.constants import MissingAssumptionError
from rkhs_ref.symbolic.expressions import Expr, text


def refusal(bound: Bound, pieces: list[Piece], region: Region, failure: Failure) -> InputError:
    case, n = bound.cases[failure.case], bound.scales.bases[0]
    bad = bound.condition(shortened(region).conditions)
    if parts := [x for x in case.near_zero if not isinstance(x, sympy.log)]:
        return unknown_sign(parts[0])
    if case.near_zero:
        logs = ", ".join(map(text, case.near_zero))
        needs = ", ".join(f"{text(log.args[0])} >= 2" for log in case.near_zero)
        return MissingAssumptionError(
            f"an assumption is missing: the bound may be smallest where {logs} is near 0 or below; "
            f"assume {needs}"
        )
    if not region.assumptions.solvable(region.conditions):
        return TooComplexError(
            f"the bound has no best tuning where {text(bad)}, and whether the assumptions allow "
            "that could not be decided; state an assumption that rules it out"
        )
    if failure.obstacle == Obstacle.LOGARITHM and bound.scales.kept:
        kept = [x for x in bound.scales.kept if x.is_Symbol]
        for limit in bound.assumptions:
            sides = limit.sides
            exponents = (x.exp for x in sides.atoms(sympy.exp, sympy.Pow))
            if any(x.has(n) for x in exponents) and not sides.has(*bound.tuned):
                return NotMonomialError(
                    f"assume has {limit}, but a kept quantity cannot be compared with an "
                    f"exponential in {n}. Drop that limit and keep {', '.join(map(str, kept))}: "
                    "the rate then holds for every size"
                )
        for written, exponent in case.exponentials.values():
            if set(exponent.powers) <= set(bound.scales.bases) - set(bound.scales.kept):
                return NotMonomialError(
                    f"a kept quantity cannot be compared with {text(written)}. Put a power in "
                    f"its place, as in {n}^-10 for exp(-{n})"
                )
        return MissingAssumptionError(
            f"an assumption is missing: {_slow_parts(case)} must have the order of log({n}) at the "
            f"best tuning, whatever the kept quantities. Limit them by powers, as in "
            + ", ".join(f"{n}^(-1/10) <= {x} <= {n}^(1/10)" for x in kept)
        )
    if pieces and bad is not sympy.true:
        found, origin = pieces[0].region, shortened(pieces[0].origin)
        examples = [found, origin] if all(map(origin.implies, found.conditions)) else [found]
        examples = [x for x in examples if not all(map(region.implies, x.conditions))] or [origin]
        good = min((bound.condition(x.conditions) for x in examples), key=sympy.count_ops)
        cause = {
            Obstacle.FALLS: "no term opposes the others and the bound has no best tuning",
            Obstacle.NO_ROOM: "the limits leave no room for a best tuning",
            Obstacle.LOGARITHM: f"no best tuning was found among the powers of {n} and its logs",
        }[failure.obstacle]
        return MissingAssumptionError(
            f"an assumption is missing: those given do not rule out {text(bad)}, where {cause}. "
            f"It has one where {_to_assume(good)}"
        )
    if failure.obstacle == Obstacle.NO_ROOM and any(case.exponentials for case in bound.cases):
        return NotMonomialError(
            "the limits conflict, or one of them binds inside an exponential, so that its constant "
            "decides the rate. Put the limit's value in for the parameter, or drop the limit"
        )
    if failure.obstacle == Obstacle.NO_ROOM:
        return InputError(
            f"assume limits {n} or the tuned parameters so that no room is left as {n} grows; the "
            "two ends of a limit must differ in order, and a logarithm must be positive"
        )
    if case.exponentials or failure.obstacle == Obstacle.LOGARITHM:
        return _beyond_powers(bound, case)
    ways = drifts(bound, case)
    how = f"it keeps falling as {as_text([ways])}" if ways else "no term opposes the others"
    fixed = [t.expr for t in case.terms if set(t.powers) <= set(bound.scales.bases)]
    floor = f". No tuning goes below {text(sympy.Add(*fixed))}" if fixed and bound.exact else ""
    names = ", ".join(map(str, bound.tuned))
    subject = text(bound.expr) if bound.exact else f"in order, {text(bound.expr)}"
    return NoMinimumError(f"{subject} has no minimum over {names}: {how}{floor}")


def _to_assume(condition: Expr) -> str:
    """As `assume` reads it."""
    return ", ".join(
        f"{x.lhs} {x.rel_op} {x.rhs}" for x in sympy.ordered(sympy.And.make_args(condition))
    )


def drifts(bound: Bound, case: Case) -> Line:
    """The parameters that no term and no limit stops from going to 0 or to ∞."""
    found, region = [], bound.constants.region
    for column, symbol in enumerate(bound.tuned):
        exponents = [row[column] for row in case.program.rows]
        if any(region.proves(e, NON_ZERO) for e in exponents[: len(case.terms)]):
            for signs, end in ((NON_NEGATIVE, sympy.Integer(0)), (NON_POSITIVE, sympy.oo)):
                if all(region.proves(exponent, signs) for exponent in exponents):
                    found.append([symbol, " → ", end])
    return joined(found, " and ")


def _slow_parts(case: Case) -> str:
    written = {sympy.log(u): x.exponent.expr for u, x in case.exponentials.items()}
    return ", ".join(text(written.get(log, log)) for log in case.logs)


def _beyond_powers(bound: Bound, case: Case) -> InputError:
    n = bound.scales.bases[0]
    if case.exponentials:
        parts = ", ".join(text(x.written) for x in case.exponentials.values())
        return NotMonomialError(
            f"with {parts}, the bound has no minimum or its rate is no product of powers of {n} "
            f"and its logarithms. To learn whether it goes below a power, add one such as {n}^-10"
        )
    return NotMonomialError(
        f"with {_slow_parts(case)}, no best tuning was found among the powers of {n} and its "
        "logarithms. Limit the parameter between two such powers, or tune its logarithm L, "
        "writing exp(L) or exp(-L) for the parameter"
    )
