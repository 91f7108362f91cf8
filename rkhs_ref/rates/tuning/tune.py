"""`tune`: read a bound, search for its best tuning, check the proof, and write it up."""

from collections.abc import Iterator, Sequence

import sympy

from rkhs_ref.core.errors import InputError, TooComplexError
from rkhs_ref.core.signs.facts import NON_NEGATIVE, NON_POSITIVE, NON_ZERO
from rkhs_ref.core.signs.ratio import Vector
from rkhs_ref.core.signs.region import Region
from rkhs_ref.rates.tuning.bound import Bound, read_bound
from rkhs_ref.rates.tuning.describe import by_cases, describe
from rkhs_ref.rates.tuning.errors import NoMinimumError
from rkhs_ref.rates.tuning.exact import closed_form
from rkhs_ref.rates.tuning.program import lower_bound_facts, pins_optimum, slacks
from rkhs_ref.rates.tuning.regimes import Piece, shortened, split
from rkhs_ref.rates.tuning.report import Line, as_text, joined
from rkhs_ref.rates.tuning.result import Tuning
from rkhs_ref.symbolic import writing
from rkhs_ref.symbolic.constants import MissingAssumptionError
from rkhs_ref.symbolic.expressions import Expr, text
from rkhs_ref.symbolic.names import ByName


def tune(
    bound: str | Expr,
    over: str | Expr | Sequence[str | Expr],
    assume: str | Expr | Sequence[str | Expr] = (),
    *,
    n: str | Expr = "n",
) -> Tuning:
    """Minimise a sum of monomials in n, log n and the positive parameters `over`, as n → ∞.

    Every other symbol is a real constant, of which only `assume` and its own sympy assumptions are
    known. Raises `NoMinimumError`, `MissingAssumptionError`, `NotMonomialError` or
    `TooComplexError`, which are all kinds of `InputError`.
    """
    read = read_bound(bound, over, assume, n)
    whole = read.constants.region
    pieces, failure = split(read.program, whole)
    if failure:
        raise _no_minimum(read, pieces, failure)
    regimes = tuple(describe(read, piece) for piece in pieces)
    # Unless the regimes are proved to cover everything, each formula keeps its conditions.
    complete = whole.is_covered_by([piece.region.conditions for piece in pieces])
    rate = by_cases([(regime.rate, regime.condition) for regime in regimes], complete)
    optimum = [
        by_cases([(r.optimum[x], r.condition) for r in regimes], complete) for x in read.keys
    ]
    if complete and rate.is_Piecewise and (speed := _slowest_speed(read, pieces)) is not None:
        rate = read.scales[0] ** -speed
        optimum = [_from_speed(read, pieces, j, speed) or old for j, old in enumerate(optimum)]
    exact = closed_form(read) if all(_clear_of_limits(read, piece) for piece in pieces) else None
    return Tuning(
        bound=read.expr,
        parameters=tuple(read.tuned),
        assumptions=tuple(
            sympy.Rel(r.left, r.right, r.operator, evaluate=False) for r in read.assumptions
        ),
        optimum=ByName(zip(read.keys, optimum, strict=True)),
        rate=rate,
        regimes=regimes,
        exact_optimum=ByName(zip(read.keys, exact[0], strict=True)) if exact else None,
        exact_value=exact[1] if exact else None,
        notes=tuple(_notes(read, pieces, bool(exact))),
    )


def _slowest_speed(bound: Bound, pieces: list[Piece]) -> Expr | None:
    """r with rate = n^−r, if each regime's lower bound holds in the others too."""
    whole = bound.constants.region
    for piece in pieces:
        facts = lower_bound_facts(bound.program, piece.balance)
        if any(piece.balance.rate[1:]) or not all(whole.implies(fact) for _, fact in facts):
            return None
    speeds = (writing.expression(-p.balance.rate[0], bound.constants) for p in pieces)
    return sympy.Min(*speeds, evaluate=False)


def _from_speed(bound: Bound, pieces: list[Piece], column: int, speed: Expr) -> Expr | None:
    """The optimum from a term nᵃ·xᵉ that has the order of the rate in every regime."""
    if all(p.balance.optimum[column] == pieces[0].balance.optimum[column] for p in pieces):
        return None
    gaps = [slacks(bound.program, piece.balance) for piece in pieces]
    for index, term in enumerate(bound.terms):
        e, a = term.exponents[column], term.exponents[len(bound.tuned)]
        if (
            sum(map(bool, term.exponents)) == 1 + bool(a)
            and bound.constants.region.proves(e, NON_ZERO)
            and not any(entry for gap in gaps for entry in gap[index])
        ):
            shift, scale = (writing.expression(x, bound.constants) for x in (a, e))
            return bound.scales[0] ** (-(speed + shift) / scale)
    return None


def _clear_of_limits(bound: Bound, piece: Piece) -> bool:
    """Whether the minimiser over all positive values meets the limits for large n."""
    gaps = slacks(bound.program, piece.balance)[len(bound.terms) :]
    return not gaps or (
        pins_optimum(bound.program, piece.balance)
        and all(_grows(piece.region, gap) for gap in gaps)
    )


def _grows(region: Region, order: Vector) -> bool:
    nonzero = [entry for entry in order if entry]
    return region.proves_not_below_zero(order) and any(region.proves(x, NON_ZERO) for x in nonzero)


def _drifts(bound: Bound, region: Region) -> Line:
    """The parameters that no term and no limit stops from going to 0 or to ∞."""
    found = []
    for column, symbol in enumerate(bound.tuned):
        exponents = [monomial.exponents[column] for monomial in bound.monomials]
        if any(region.proves(e, NON_ZERO) for e in exponents[: len(bound.terms)]):
            for signs, end in ((NON_NEGATIVE, sympy.Integer(0)), (NON_POSITIVE, sympy.oo)):
                if all(region.proves(exponent, signs) for exponent in exponents):
                    found.append([symbol, " → ", end])
    return joined(found, " and ")


def _no_minimum(bound: Bound, pieces: list[Piece], failure: Region) -> InputError:
    constants = bound.constants
    bad = writing.condition(shortened(failure).conditions, constants)
    if not failure.assumptions.solvable(failure.conditions):
        return TooComplexError(
            f"the bound has no minimum where {text(bad)}, and whether the assumptions allow that "
            "could not be decided; state an assumption that rules it out"
        )
    if pieces:
        region, case = pieces[0].region, shortened(pieces[0].case)
        examples = [region, case] if all(map(case.implies, region.conditions)) else [region]
        good = min(
            (writing.condition(x.conditions, constants) for x in examples), key=sympy.count_ops
        )
        return MissingAssumptionError(
            f"an assumption is missing: those given do not rule out {text(bad)}, where no term "
            f"opposes the others and the bound has no best tuning. It has one where {text(good)}"
        )
    drifts = _drifts(bound, constants.region)
    how = f"it keeps falling as {as_text([drifts])}" if drifts else "no term opposes the others"
    fixed = [term.expr for term in bound.terms if not any(term.exponents[: len(bound.tuned)])]
    floor = f". No tuning goes below {text(sympy.Add(*fixed))}" if fixed else ""
    names = ", ".join(map(str, bound.tuned))
    return NoMinimumError(f"{text(bound.expr)} has no minimum over {names}: {how}{floor}")


def _notes(bound: Bound, pieces: list[Piece], exact: bool) -> Iterator[Line]:
    n = bound.scales[0]
    if not bound.expr.has(n):
        yield "the bound does not involve the sample size ", n, "; n= gives it another name."
    elif all(piece.region.proves_not_below_zero(piece.balance.rate) for piece in pieces):
        yield ("the bound does not tend to 0 under any tuning.",)
    if drifts := _drifts(bound, bound.constants.region):
        yield (
            "there is no exact minimum: the bound keeps falling as ",
            *drifts,
            ", but not in order.",
        )
    if exact and bound.limits:
        yield "the exact minimiser meets the limits once ", n, " is large enough."
