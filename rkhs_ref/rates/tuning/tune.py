"""`tune`: read a bound, search for its best tuning, check the proof, and write it up."""

from collections.abc import Iterator, Sequence
from functools import partial

import sympy

from rkhs_ref.core.signs.facts import POSITIVE
from rkhs_ref.core.signs.ratio import Vector, scaled
from rkhs_ref.core.signs.region import Region
from rkhs_ref.rates.tuning.arguments import Arguments, validated
from rkhs_ref.rates.tuning.bound import read_bound
from rkhs_ref.rates.tuning.case import MAX_LOGS, Bound
from rkhs_ref.rates.tuning.combining import by_cases, extreme
from rkhs_ref.rates.tuning.describe import describe
from rkhs_ref.rates.tuning.elimination import in_parts
from rkhs_ref.rates.tuning.exact import closed_form
from rkhs_ref.rates.tuning.program import SCALES
from rkhs_ref.rates.tuning.proof import holds, pins_optimum
from rkhs_ref.rates.tuning.proposal import Failure, Obstacle, arguments_without_logs
from rkhs_ref.rates.tuning.refusals import drifts, refusal
from rkhs_ref.rates.tuning.regimes import Piece, split
from rkhs_ref.rates.tuning.report import Line
from rkhs_ref.rates.tuning.result import Tuning
from rkhs_ref.symbolic.expressions import Expr
from rkhs_ref.symbolic.names import ByName


def tune(
    bound: str | Expr,
    over: str | Expr | Sequence[str | Expr],
    assume: str | Expr | Sequence[str | Expr] = (),
    *,
    n: str | Expr = "n",
    keep: str | Expr | Sequence[str | Expr] = (),
    eigenvalues: str | None = None,
) -> Tuning:
    """Minimise a bound (text, LaTeX or sympy) over the positive parameters `over`, as n → ∞.

    The rate shows its dependence on the positive quantities `keep`, which may vary with n. Every
    other symbol is a real constant, of which only `assume` and its own sympy assumptions are known.
    `eigenvalues`, such as "j^(-b)", gives the effective dimension N(lam) its order.

    Raises `NoMinimumError`, `MissingAssumptionError`, `NotMonomialError` or `TooComplexError`,
    which are all kinds of `InputError`.
    """
    read, pieces = _solved(validated(bound, over, assume, n, keep, eigenvalues))
    whole = read.constants.region
    regimes = tuple(describe(read, piece) for piece in pieces)
    # Unless the regimes are proved to cover everything, each formula keeps its conditions.
    complete = whole.is_covered_by([piece.region.conditions for piece in pieces])

    def overall(values: list[Expr], orders: list[Vector] | None) -> Expr:
        found = by_cases([(v, r.condition) for v, r in zip(values, regimes, strict=True)], complete)
        shorter = (
            extreme(read, pieces, orders) if orders and complete and found.is_Piecewise else None
        )
        return found if shorter is None else shorter

    rate = overall([regime.rate for regime in regimes], [piece.proof.rate for piece in pieces])
    with_constants = any(regime.constants_needed for regime in regimes)
    optimum = [
        overall(
            [r.optimum[key] for r in regimes],
            None if with_constants else [p.proof.optimum[column] for p in pieces],
        )
        for column, key in enumerate(read.keys)
    ]
    free = read.exact and all(_clear_of_limits(read, piece) for piece in pieces)
    exact = closed_form(read) if free else None
    return Tuning(
        bound=read.expr,
        parameters=tuple(read.tuned),
        n=read.scales.bases[0],
        assumptions=tuple(
            sympy.Rel(r.left, r.right, r.operator, evaluate=False) for r in read.assumptions
        ),
        optimum=ByName(zip(read.keys, optimum, strict=True)),
        rate=sympy.Add(*rate.args) if isinstance(rate, sympy.Max) else rate,
        regimes=regimes,
        exact_optimum=ByName(zip(read.keys, exact[0], strict=True)) if exact else None,
        exact_value=exact[1] if exact else None,
        notes=(*read.notes, *_notes(read, pieces, bool(exact))),
    )


def _solved(given: Arguments) -> tuple[Bound, list[Piece]]:
    """With kept quantities, a failure shows which logarithm the rate needs, such as log(n/d)."""
    arguments: list[Expr] = []
    while True:
        bound = read_bound(given, arguments)
        pieces, failure = split(bound.programs, bound.constants.region)
        if failure is None:
            return bound, pieces
        new = [x for x in _arguments(bound, *failure) if x not in arguments]
        if not new or len(arguments) >= MAX_LOGS:
            raise refusal(bound, pieces, *failure)
        arguments += dict.fromkeys(new)


def _arguments(bound: Bound, region: Region, failure: Failure) -> Iterator[Expr]:
    if failure.obstacle == Obstacle.LOGARITHM and bound.scales.kept:
        task = partial(arguments_without_logs, bound.programs[failure.case])
        region, orders = next(in_parts(region, task))
        for order in (order for order in orders if any(order[SCALES:])):
            first = next(entry for entry in order if entry)
            for scale in (first, -first):
                if region.proves(scale, POSITIVE):
                    yield bound.scales.expr(scaled(scale.inverse(), order))


def _clear_of_limits(bound: Bound, piece: Piece) -> bool:
    """Whether the minimiser over all positive values meets the limits for large n."""
    program, proof = bound.programs[0], piece.proof
    gaps = program.slacks(proof.optimum, proof.rate)[program.terms :]
    return not gaps or (
        pins_optimum(bound.programs, proof)
        and all(holds(piece.region, program.comparable(gap, strictly=True)) for gap in gaps)
    )


def _notes(bound: Bound, pieces: list[Piece], exact: bool) -> Iterator[Line]:
    n, first = bound.scales.bases[0], bound.cases[0]
    if not bound.expr.has(n) and not any(r.sides.has(n) for r in bound.assumptions):
        yield "the bound does not involve the sample size ", n, "; n= gives it another name."
    elif all(holds(p.region, first.program.comparable(p.proof.rate)) for p in pieces):
        yield ("the bound does not tend to 0 under any tuning.",)
    if bound.exact and (ways := drifts(bound, first)):
        yield "there is no exact minimum: the bound keeps falling as ", *ways, ", but not in order."
    if exact and first.limits:
        yield "the exact minimiser meets the limits once ", n, " is large enough."
