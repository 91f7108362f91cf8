"""`check_solution`: how far someone else's coefficients are above the true minimum."""

import math
from collections.abc import Iterator
from concurrent.futures import Executor
from dataclasses import dataclass

from numpy.typing import ArrayLike

from rkhs_ref.core import inputs
from rkhs_ref.core.arithmetic.arrays import ExactArray
from rkhs_ref.core.arithmetic.basis import weakest
from rkhs_ref.core.arithmetic.exact import Bounds, tolerance_text
from rkhs_ref.core.arithmetic.interval import Interval, outward
from rkhs_ref.core.certify.excess import excess, within_tolerance
from rkhs_ref.core.certify.gap import CertifiedGap, certify_gap, enclose_objective
from rkhs_ref.core.problem import Problem
from rkhs_ref.core.verdict import Verdict
from rkhs_ref.oracle.solver import refinements
from rkhs_ref.oracle.workspace import DEFAULT_MEMORY, Workspace

# The reference is this much tighter than the question, so that it rarely needs a second try.
_REFERENCE_SHARE = 1 / 16
_REFERENCE_RTOL = 1e-8


@dataclass(frozen=True)
class SolutionVerdict(Verdict):
    """Bounds on the candidate's objective J, on the true minimum J*, and on J − J*."""

    objective: Interval[float]
    minimum: Interval[float]
    excess: Interval[float]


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
    exact_coef = inputs.exact_array("coef", coef)
    inputs.require_length("coef", exact_coef, len(problem.y))
    intercept = inputs.real("intercept", intercept)
    problem.check_intercept(intercept)
    rtol, atol = problem.tolerance(rtol, atol)
    claim = problem.qualified(
        f"J − J* ≤ {tolerance_text(rtol)}·J* + {tolerance_text(atol)} for these coefficients"
    )
    workspace = Workspace(problem, memory, executor)

    objectives = (
        (bounds, basis)
        for basis in problem.bases
        if (bounds := enclose_objective(problem, exact_coef, intercept, basis, executor))
    )
    references = _references(problem, exact_coef, intercept, rtol, atol, workspace)
    if (first := next(objectives, None)) is None:
        unknown, least = Interval(0.0, math.inf), outward(next(references).objective)
        reason = "J overflows in floats, and the problem is too large for Arb"
        return SolutionVerdict("undecided", claim, reason, None, unknown, least, unknown)
    objective, basis = first
    for reference in references:
        minimum = reference.objective
        while (status := within_tolerance(objective, minimum, rtol, atol)) == "undecided":
            finer = next(objectives, None) if objective.width > minimum.width else None
            if finer is None:
                break
            objective, basis = finer
        if status != "undecided":
            break
    above = outward(excess(objective, minimum))
    reason = f"J − J* lies in {above:.3}, and J* in {outward(minimum)}"
    if status == "undecided":
        reason += "; no tighter bounds were within reach"
    name = None if status == "undecided" else weakest(basis.name, reference.basis.name)
    return SolutionVerdict(status, claim, reason, name, outward(objective), outward(minimum), above)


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
    best: Bounds | None = None

    def attempts() -> Iterator[CertifiedGap | None]:
        for goal in (first_goal, (0.0, 0.0)):
            for solution in refinements(problem, *goal, workspace):
                yield solution.certified
        # An exactly optimal candidate is the one dual point that leaves no gap at all.
        yield certify_gap(problem, coef, intercept, problem.bases[-1], workspace.executor)

    for certified in attempts():
        if certified and (best is None or certified.objective.width < best.width):
            best = certified.objective
            yield certified
