"""Deciding J − J* ≤ rtol·(J* − C) + atol, where C is what far targets add to every J, or 0."""

from fractions import Fraction
from typing import NamedTuple

from rkhs_ref.core.arithmetic.arrays import ExactArray
from rkhs_ref.core.arithmetic.exact import Bounds
from rkhs_ref.core.arithmetic.ladder import Basis, BasisName, weakest
from rkhs_ref.core.certify.far_targets import far_targets
from rkhs_ref.core.certify.gap import (
    CertifiedGap,
    fitted_values,
    not_a_kernel,
    objective_from_values,
)
from rkhs_ref.core.decision import Decision
from rkhs_ref.core.kernels.expansions import Runner
from rkhs_ref.core.problem import Problem


class Objective(NamedTuple):
    """Bounds on a candidate's J."""

    bounds: Bounds
    basis: BasisName


def enclose_objective(
    problem: Problem, coef: ExactArray, intercept: float, basis: Basis, run: Runner = map
) -> Objective | None:
    """J(f, b) for any coefficients; None if this basis cannot bound it."""
    if (fitted := fitted_values(problem, coef, basis, run)) is None:
        return None
    for far in far_targets(problem):
        bounds, residuals = objective_from_values(far.moved, coef, intercept, fitted, basis)
        if bounds and far.on_linear_pieces(residuals):
            return Objective(far.plus_constant(bounds), basis.name)
    bounds, _ = objective_from_values(problem, coef, intercept, fitted, basis)
    return bounds and Objective(bounds, basis.name)


def allowance(reference: CertifiedGap, rtol: float, atol: float) -> Bounds:
    """rtol·(J* − C) + atol."""
    left = (end - reference.constant for end in reference.objective)
    return Bounds(*(Fraction(rtol) * end + Fraction(atol) for end in left))


def decide_gap(certified: CertifiedGap, rtol: float, atol: float) -> Decision | None:
    """Proved if the whole enclosure of the objective, and so the gap, is within the tolerance."""
    if certified.objective.width <= allowance(certified, rtol, atol).lower:
        return Decision(True, certified.basis.name)
    return None


def decide_excess(
    objective: Objective, reference: CertifiedGap, rtol: float, atol: float
) -> Decision | None:
    """Whether a candidate is within the tolerance of the minimum that `reference` bounds."""
    above, allowed = excess(objective.bounds, reference.objective), allowance(reference, rtol, atol)
    if above.upper <= allowed.lower or above.lower > allowed.upper:
        basis = weakest(objective.basis, reference.basis.name)
        return Decision(above.upper <= allowed.lower, basis)
    return None


def excess(objective: Bounds, minimum: Bounds) -> Bounds:
    """J − J*, which is never negative."""
    if objective.upper < minimum.lower:
        raise not_a_kernel("these coefficients have an objective below the bound on the minimum")
    return Bounds(
        max(objective.lower - minimum.upper, Fraction(0)), objective.upper - minimum.lower
    )
