"""Deciding J − J* ≤ rtol·J* + atol from bounds on a candidate's J and on the minimum J*."""

from fractions import Fraction

from rkhs_ref.core.arithmetic.exact import Bounds
from rkhs_ref.core.verdict import Status


def within_tolerance(objective: Bounds, minimum: Bounds, rtol: float, atol: float) -> Status:
    least, most = ((1 + Fraction(rtol)) * end + Fraction(atol) for end in minimum)
    if objective.upper <= least:
        return "proved"
    return "refuted" if objective.lower > most else "undecided"


def excess(objective: Bounds, minimum: Bounds) -> Bounds:
    """J − J*, which is never negative."""
    return Bounds(
        max(objective.lower - minimum.upper, Fraction(0)), objective.upper - minimum.lower
    )
