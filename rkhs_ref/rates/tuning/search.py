"""The search for a balance on a region where every sign that it meets is settled."""

from rkhs_ref.core.errors import InputError
from rkhs_ref.core.signs.ratio import Vector, minus, scaled
from rkhs_ref.core.signs.region import Region
from rkhs_ref.rates.tuning.elimination import Blend, Equations, at_least, eliminate, sign_in
from rkhs_ref.rates.tuning.program import Balance, Program


def search(program: Program, region: Region) -> Balance | None:
    """None if nothing in the bound opposes the tuned parameters.

    The largest AM–GM lower bound is the rate, and its terms must balance. Where that leaves a
    choice, the remaining terms are balanced in turn, as they are at the true minimiser.
    """
    k = program.tuned
    pending = dict(enumerate(program.rows))
    blends = _lower_bounds(program, region, pending)
    if not any(_is_tuned(region, program.rows[i][:k]) for blend in blends for i in blend.weights):
        return None
    best = first = _largest(region, blends, k)
    equations = Equations(region, program.rows[0], k)
    while True:
        for index in best.weights:
            equations.require_zero(_against(program, index, best.row[k:]))
        pending = {
            index: row
            for index in pending
            if equations.free and index not in best.weights
            if _is_tuned(region, (row := equations.applied(program.rows[index]))[:k])
        }
        if not (blends := _lower_bounds(program, region, pending)):
            break
        best = _largest(region, blends, k)
    rate = first.row[k:]
    # What is left falls for ever, so go just far enough for it not to matter.
    for column in list(equations.free):
        rows = {index: equations.applied(_against(program, index, rate)) for index in pending}
        lower, upper = ends(region, rows, column, k)
        if lower or upper:
            end, *others = lower or upper
            for other in others:
                if not (at_least(region, end, other) if lower else at_least(region, other, end)):
                    end = other
            equations.fix(column, end)
        else:
            equations.fix(column, minus(rate, rate))
    weights = tuple(first.weights.get(i, program.number(0)) for i in range(len(program.rows)))
    return Balance(equations.solution(), rate, weights)


def ends(
    region: Region, rows: dict[int, Vector], column: int, unknowns: int
) -> tuple[list[Vector], list[Vector]]:
    """The lower and the upper bounds that "every row is at most 0" puts on one unknown."""
    found: dict[int, list[Vector]] = {-1: [], 1: []}
    for blend in eliminate(region, rows, (j for j in range(unknowns) if j != column)):
        if side := sign_in(region, blend.row[column]):
            found[side].append(scaled(-blend.row[column].inverse(), blend.row[unknowns:]))
    return found[-1], found[1]


def ceilings(program: Program, rate: Vector) -> dict[int, Vector]:
    """Rows that are all at most 0 exactly at the tunings that reach the rate."""
    return {index: _against(program, index, rate) for index in range(len(program.rows))}


def _against(program: Program, index: int, level: Vector) -> Vector:
    return (*program.rows[index][: program.tuned], *(-x for x in program.room(index, level)))


def _is_tuned(region: Region, exponents: Vector) -> bool:
    return any(sign_in(region, exponent) for exponent in exponents)


def _lower_bounds(program: Program, region: Region, rows: dict[int, Vector]) -> list[Blend]:
    """Each way to cancel the tuned parameters, with the terms' weights summing to 1."""
    found = []
    for blend in eliminate(region, rows, range(program.tuned)):
        order = blend.row[program.tuned :]
        if shares := [weight for i, weight in blend.weights.items() if i < program.terms]:
            found.append(blend.scaled(sum(shares, program.number(0)).inverse()))
        elif len(rows) == len(program.rows) and at_least(region, order, minus(order, order)):
            raise InputError(
                "assume limits the sample size or the tuned parameters so that no room is left as "
                "the sample size grows; the two ends of a limit must differ in order"
            )
    return found


def _largest(region: Region, blends: list[Blend], tuned: int) -> Blend:
    """In a tie the longer one wins, since it says more about the optimum."""
    best, *others = sorted(blends, key=lambda blend: -len(blend.weights))
    for other in others:
        if not at_least(region, best.row[tuned:], other.row[tuned:]):
            best = other
    return best
