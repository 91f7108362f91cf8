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


def tightest_gap(
    problem: Problem, coef: ExactArray, intercept: float, basis: Basis, run: Runner = map
) -> CertifiedGap | None:
    """The most that the coefficients prove: with far targets moved in as near as can be shown.

    A row's shortfall does not fall as its target moves out, so no farther move proves more.
    """
    if (fitted := fitted_values(problem, coef, basis, run)) is None:
        return None
    for far in far_targets(problem):
        moved = gap_from_values(far.moved, coef, intercept, fitted, basis)
        if moved and far.on_linear_pieces(moved.residuals) and (restored := far.restored(moved)):
            return restored
    return gap_from_values(problem, coef, intercept, fitted, basis)


def decide_bounds(
    found: CertifiedGap | None, objective: Interval[float], gap: float
) -> BoundsDecision | None:
    if found is None:
        return None
    if fault := _fault(found, objective, gap):
        return BoundsDecision(False, found.basis.name, found, fault)
    lower, upper = found.objective
    if objective.lower <= lower and upper <= objective.upper and found.gap.upper <= gap:
        return BoundsDecision(True, found.basis.name, found, None)
    return None


def _fault(
    found: CertifiedGap, objective: Interval[float], gap: float
) -> Literal["primal", "dual", "gap"] | None:
    if found.primal.lower > objective.upper:
        return "primal"
    if found.dual.upper < objective.lower:
        return "dual"
    return "gap" if found.gap.lower > gap else None
