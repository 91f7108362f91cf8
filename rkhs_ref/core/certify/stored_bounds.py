"""Deciding whether saved coefficients prove the bounds that were saved with them."""

from dataclasses import dataclass
from typing import Literal

from rkhs_ref.core.arithmetic.arrays import ExactArray
from rkhs_ref.core.arithmetic.interval import Interval
from rkhs_ref.core.arithmetic.ladder import Basis
from rkhs_ref.core.certify.far_targets import far_targets
from rkhs_ref.core.certify.gap import CertifiedGap, fitted_values, gap_from_values
from rkhs_ref.core.decision import Decision
from rkhs_ref.core.kernels.expansions import Runner
from rkhs_ref.core.problem import Problem


@dataclass(frozen=True)
class BoundsDecision(Decision):
    found: CertifiedGap
    # Which of `found`'s numbers is past its stored bound.
    fault: Literal["primal", "dual", "gap"] | None


def certified_gaps(
    problem: Problem, coef: ExactArray, intercept: float, basis: Basis, run: Runner = map
) -> list[CertifiedGap]:
    """What the coefficients prove with each move of far targets, nearest first, and with none."""
    if (fitted := fitted_values(problem, coef, basis, run)) is None:
        return []
    found = []
    for far in far_targets(problem):
        moved = gap_from_values(far.moved, coef, intercept, fitted, basis)
        found.append(moved and far.restored(moved))
    found.append(gap_from_values(problem, coef, intercept, fitted, basis))
    return [certified for certified in found if certified]


def decide_bounds(
    found: list[CertifiedGap], objective: Interval[float], gap: float
) -> BoundsDecision | None:
    """Proved if one of `found` lies within the stored bounds; refuted if each lies outside."""
    for each in found:
        lower, upper = each.objective
        if objective.lower <= lower and upper <= objective.upper and each.gap.upper <= gap:
            return BoundsDecision(True, each.basis.name, each, None)
    faults = [_fault(each, objective, gap) for each in found]
    if faults and all(faults):
        return BoundsDecision(False, found[0].basis.name, found[0], faults[0])
    return None


def _fault(
    found: CertifiedGap, objective: Interval[float], gap: float
) -> Literal["primal", "dual", "gap"] | None:
    if found.primal.lower > objective.upper:
        return "primal"
    if found.dual.upper < objective.lower:
        return "dual"
    return "gap" if found.gap.lower > gap else None
