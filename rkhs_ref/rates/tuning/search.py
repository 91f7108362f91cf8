"""The best tuning of a sum of monomials, on a region where every sign that it meets is settled."""

from typing import NamedTuple

from rkhs_ref.core.signs.ratio import Vector, minus, scaled
from rkhs_ref.core.signs.region import Region
from rkhs_ref.rates.tuning.elimination import Blend, Equations, eliminate, settles, sign_in
from rkhs_ref.rates.tuning.program import Program


class Balance(NamedTuple):
    """An order for each unknown, the rate that they reach, and a weight for each row."""

    optimum: tuple[Vector, ...]
    rate: Vector
    weights: Vector


def search(program: Program, region: Region, blends: list[Blend]) -> Balance:
    """From the `lower_bounds` of a program with no logarithms and no conflict among its limits.

    The largest AM–GM lower bound is the rate, and its terms must balance. Where that leaves a
    choice, the remaining terms are balanced in turn, as they are at the true minimiser.
    """
    k = program.tuned
    pending = dict(enumerate(program.rows))
    best = first = _largest(program, region, blends)
    equations = Equations(region, program.rows[0], k)
    while True:
        for index in best.weights:
            equations.require_zero(_against(program, index, best.row[k:]))
        pending = {
            index: row
            for index in pending
            if equations.free and index not in best.weights
            if is_tuned(region, (row := equations.applied(program.rows[index]))[:k])
        }
        if not (blends := lower_bounds(program, region, pending)[0]):
            break
        best = _largest(program, region, blends)
    rate = first.row[k:]
    # What is left falls for ever, so go just far enough for it not to matter.
    for column in list(equations.free):
        rows = {index: equations.applied(_against(program, index, rate)) for index in pending}
        lower, upper = ends(region, rows, column, k)
        end, *others = lower or upper or [program.unit(None)]
        for other in others:
            if not at_least(program, region, *((end, other) if lower else (other, end))):
                end = other
        equations.fix(column, end)
    return Balance(equations.solution(), rate, first.all_weights(len(program.rows)))


def lower_bounds(
    program: Program, region: Region, rows: dict[int, Vector] | None = None
) -> tuple[list[Blend], list[Blend]]:
    """Each way to cancel the unknowns: with terms, whose weights sum to 1, and without."""
    with_terms, without = [], []
    rows = dict(enumerate(program.rows)) if rows is None else rows
    for blend in eliminate(region, rows, range(program.tuned)):
        if shares := [weight for i, weight in blend.weights.items() if i < program.terms]:
            with_terms.append(blend.scaled(sum(shares, program.number(0)).inverse()))
        else:
            without.append(blend)
    return with_terms, without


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


def at_least(program: Program, region: Region, left: Vector, right: Vector) -> bool:
    return settles(region, program.comparable(minus(left, right)))


def is_tuned(region: Region, exponents: Vector) -> bool:
    return any(sign_in(region, exponent) for exponent in exponents)


def _against(program: Program, index: int, level: Vector) -> Vector:
    row, k = program.rows[index], program.tuned
    return (*row[:k], *minus(row[k:], program.ceiling(index, level)))


def _largest(program: Program, region: Region, blends: list[Blend]) -> Blend:
    """In a tie the longer one wins, since it says more about the optimum."""
    best, *others = sorted(blends, key=lambda blend: -len(blend.weights))
    for other in others:
        if not at_least(program, region, best.row[program.tuned :], other.row[program.tuned :]):
            best = other
    return best
