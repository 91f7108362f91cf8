"""`check_solution`: how far someone else's coefficients are above the true minimum."""

import math
from collections.abc import Iterator
from concurrent.futures import Executor
from dataclasses import dataclass
from fractions import Fraction

from numpy.typing import ArrayLike

from rkhs_ref.core import frames, inputs
from rkhs_ref.core.arithmetic.arrays import ExactArray
from rkhs_ref.core.arithmetic.exact import number_text
from rkhs_ref.core.arithmetic.interval import Interval, outward
from rkhs_ref.core.arithmetic.ladder import Basis, climb, ladder
from rkhs_ref.core.certify.excess import Objective, decide_excess, enclose_objective, excess
from rkhs_ref.core.certify.gap import CertifiedGap
from rkhs_ref.core.certify.stored_bounds import tightest_gap
from rkhs_ref.core.problem import Problem
from rkhs_ref.oracle.solver import refinements
from rkhs_ref.oracle.verdict import Verdict, tolerance_text
from rkhs_ref.oracle.workspace import DEFAULT_MEMORY, Workspace
from rkhs_ref.runtime.cores import cores_from_blas

# The reference is this much tighter than the question, so that it rarely needs a second try.
_REFERENCE_SHARE = 1 / 16
_REFERENCE_RTOL = 1e-8


@dataclass(frozen=True, repr=False)
class SolutionVerdict(Verdict):
    """Bounds on the candidate's objective J, on the true minimum J*, and on J − J*."""

    objective: Interval[float]
    minimum: Interval[float]
    excess: Interval[float]
    # The claim's C: what targets out of every fit's reach add to J. It is 0 for ordinary data.
    constant: Fraction


@cores_from_blas()
def check_solution(
    problem: Problem,
    coef: ArrayLike,
    intercept: float = 0.0,
    rtol: float = 1e-6,
    atol: float | None = None,
    *,
    memory: float = DEFAULT_MEMORY,
    executor: Executor | None = None,
) -> SolutionVerdict:
    """Decide whether f = Σ coef[i]·k(X[i], ·) and `intercept` have J − J* ≤ rtol·J* + atol.

    Any coefficients can be judged. `atol` defaults to `problem.rounding_floor`. `memory` and
    `executor` are as for `solve`.
    """
    inputs.instance("problem", problem, Problem, "Problem(kernel, X, y, lam=1e-3)")
    frames.require_rows(problem.row_labels, coef=coef)
    exact_coef = inputs.exact_array("coef", coef)
    inputs.require_length("coef", exact_coef, len(problem.y))
    intercept = inputs.real("intercept", intercept)
    problem.check_intercept(intercept)
    rtol, atol = problem.tolerance(rtol, atol)
    workspace = Workspace(problem, memory, executor)

    def enclosed(basis: Basis) -> Objective | None:
        return enclose_objective(problem, exact_coef, intercept, basis, workspace.run)

    objectives = climb(enclosed, workspace.work, "quick")
    references = _references(problem, exact_coef, intercept, rtol, atol, workspace)
    if (objective := next(objectives, None)) is None:
        unknown, reference = Interval(0.0, math.inf), next(references)
        reason = "J overflows in floats, and the problem is too large for Arb"
        claim = _claim(problem, reference, rtol, atol)
        minimum = outward(reference.objective)
        return SolutionVerdict(None, claim, reason, unknown, minimum, unknown, reference.constant)
    for reference in references:
        # Whichever of the two enclosures is the wider is tightened next.
        while (decision := decide_excess(objective, reference, rtol, atol)) is None:
            is_wider = objective.bounds.width > reference.objective.width
            if not (is_wider and (finer := next(objectives, None))):
                break
            objective = finer
        if decision:
            break
    above = outward(excess(objective.bounds, reference.objective))
    minimum, claim = outward(reference.objective), _claim(problem, reference, rtol, atol)
    reason = f"J − J* lies in {above:.3}, and J* in {minimum}"
    if decision is None:
        reason += "; no tighter bounds were within reach"
    bounds = outward(objective.bounds), minimum, above
    return SolutionVerdict(decision, claim, reason, *bounds, reference.constant)


def _claim(problem: Problem, reference: CertifiedGap, rtol: float, atol: float) -> str:
    scale = "(J* − C)" if reference.constant else "J*"
    claim = (
        f"J − J* ≤ {tolerance_text(rtol)}·{scale} + {tolerance_text(atol)} for these coefficients"
    )
    if reference.constant:
        claim += f", where far targets add C ≈ {number_text(reference.constant)} to every J"
    return problem.qualified(claim)


def _references(
    problem: Problem,
    coef: ExactArray,
    intercept: float,
    rtol: float,
    atol: float,
    workspace: Workspace,
) -> Iterator[CertifiedGap]:
    """Ever tighter bounds on J*."""
    first_goal = min(rtol * _REFERENCE_SHARE, _REFERENCE_RTOL), atol * _REFERENCE_SHARE
    best: CertifiedGap | None = None

    def attempts() -> Iterator[CertifiedGap]:
        for goal in (first_goal, (0.0, 0.0)):
            for solution in refinements(problem, *goal, workspace):
                yield solution.certified
        # An exactly optimal candidate is the one dual point that leaves no gap at all.
        finest = ladder(workspace.work)[-1]
        if own := tightest_gap(problem, coef, intercept, finest, workspace.run):
            yield own

    for certified in attempts():
        if best is None or certified.objective.width < best.objective.width:
            yield (best := certified)
