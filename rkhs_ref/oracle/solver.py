"""`solve`: search in floats, then certify, on finer bases only where rounding is in the way."""

from collections.abc import Iterator
from concurrent.futures import Executor
from dataclasses import replace
from fractions import Fraction

import numpy as np
from numpy.typing import ArrayLike

from rkhs_ref.core import inputs
from rkhs_ref.core.arithmetic.exact import round_down
from rkhs_ref.core.arithmetic.ladder import BALL, FLOAT
from rkhs_ref.core.certify.excess import decide_gap
from rkhs_ref.core.certify.far_targets import FarTargets, far_targets
from rkhs_ref.core.certify.gap import CertifiedGap, certify_gap
from rkhs_ref.core.errors import InputError
from rkhs_ref.core.problem import Problem
from rkhs_ref.oracle.function import Function
from rkhs_ref.oracle.solution import NotConvergedError, Solution
from rkhs_ref.oracle.workspace import DEFAULT_MEMORY, Workspace
from rkhs_ref.runtime.cores import cores_from_blas
from rkhs_ref.search.minimiser.constant import best_intercept
from rkhs_ref.search.minimiser.reduction import Candidate
from rkhs_ref.search.minimiser.searches import searches
from rkhs_ref.search.minimiser.stop import Stop

DEFAULT_RTOL = 1e-8
# The search aims at this share of the tolerance, and leaves the rest for the checker's rounding.
SEARCH_SHARE = 0.25


def solve(
    problem: Problem,
    rtol: float = DEFAULT_RTOL,
    atol: float | None = None,
    *,
    warm_start: Solution | None = None,
    memory: float = DEFAULT_MEMORY,
    executor: Executor | None = None,
) -> Solution:
    """The minimiser, with a proof that J(solution) − J* ≤ rtol·J* + atol.

    `atol` defaults to `problem.rounding_floor`. `warm_start` is the solution of a nearby problem on
    the same rows. If the Gram matrix and a factor of it need more than `memory` bytes, kernel
    values are computed in blocks as they are needed, on `executor` if there is one.

    If the tolerance is not reached, this raises `NotConvergedError`, which carries the best
    certified solution.
    """
    return _converged(problem, rtol, atol, Workspace(problem, memory, executor), warm_start)


def solve_path(
    problem: Problem,
    lams: ArrayLike,
    rtol: float = DEFAULT_RTOL,
    atol: float | None = None,
    *,
    memory: float = DEFAULT_MEMORY,
    executor: Executor | None = None,
) -> Iterator[Solution]:
    """`solve` at each λ in turn, with one Gram matrix, starting from the last solution."""
    workspace, solution = Workspace(problem, memory, executor, is_reused=True), None
    for each in [problem.with_lam(lam) for lam in inputs.float_array("lams", lams).ravel()]:
        solution = _converged(each, rtol, atol, workspace, solution)
        yield solution


def refinements(
    problem: Problem,
    rtol: float,
    atol: float,
    workspace: Workspace | None = None,
    warm_start: Solution | None = None,
) -> Iterator[Solution]:
    """At least one certified solution, each tighter than the last, until one has converged."""
    workspace = workspace or Workspace(problem, DEFAULT_MEMORY, None)
    goal = rtol, atol
    nearest: FarTargets | None = None

    def as_posed(solution: Solution, certified: CertifiedGap) -> Solution:
        certified = nearest.for_tolerance(certified) if nearest else certified
        return replace(solution, problem=problem, rtol=rtol, atol=atol, certified=certified)

    for far in far_targets(problem):
        *_, moved = _refinements(far.moved, *goal, workspace, warm_start)
        if certified := far.restored(moved.certified):
            yield as_posed(moved, certified)
            return
        if not nearest and far.is_well_short(moved.certified.residuals):
            # The proof needs the targets farther out, but the tolerance must not follow them.
            goal, nearest = (0.0, round_down(moved.allowance)), far
    for solution in _refinements(problem, *goal, workspace, warm_start):
        yield as_posed(solution, solution.certified)


def _refinements(
    problem: Problem, rtol: float, atol: float, workspace: Workspace, warm_start: Solution | None
) -> Iterator[Solution]:
    best: Solution | None = None
    for solution in _attempts(problem, rtol, atol, workspace, warm_start):
        if best is None or _width(solution) < _width(best):
            yield (best := solution)
            if best.converged:
                return
    constant = _constant_fit(problem, rtol, atol, best.stop if best else Stop.ROUNDING)
    if best is None or constant.certified.primal.upper < best.certified.primal.upper:
        yield constant


def _attempts(
    problem: Problem, rtol: float, atol: float, workspace: Workspace, warm_start: Solution | None
) -> Iterator[Solution]:
    """Each candidate of each search, certified ever more finely while rounding is in the way."""
    nearby = None
    if warm_start:
        nearby = warm_start.problem.lam, Candidate(warm_start.coef, warm_start.intercept)
    goal = rtol * SEARCH_SHARE, atol * SEARCH_SHARE
    for search in searches(problem, *goal, workspace.resources, nearby):
        candidate = search.first()
        while candidate:
            residuals = None
            for gap in filter(None, (check(*candidate) for check in workspace.checkers(problem))):
                yield (solution := _solution(problem, candidate, rtol, atol, gap, search.stop))
                residuals = gap.residuals
                if not limited_by_rounding(solution):
                    break
            candidate = search.after(candidate, residuals)


def _constant_fit(problem: Problem, rtol: float, atol: float, stop: Stop) -> Solution:
    """The best fit with f = 0, which needs no kernel value off the diagonal."""
    candidate = Candidate(np.zeros(len(problem.y)), best_intercept(problem))
    # Arb does not overflow.
    gap = next(filter(None, (certify_gap(problem, *candidate, basis) for basis in (FLOAT, BALL))))
    return _solution(problem, candidate, rtol, atol, gap, stop)


def _solution(
    problem: Problem, candidate: Candidate, rtol: float, atol: float, gap: CertifiedGap, stop: Stop
) -> Solution:
    function = Function(
        problem.kernel, problem.X, candidate.coef, column_labels=problem.column_labels
    )
    return Solution(problem, function, candidate.intercept, rtol, atol, gap, stop)


# NumPy's and SciPy's BLAS threads spin after each call, and would starve each other and the passes.
@cores_from_blas()
def _converged(
    problem: Problem, rtol: float, atol: float | None, workspace: Workspace, start: Solution | None
) -> Solution:
    if start is not None:
        inputs.instance("warm_start", start, Solution, "solve(nearby_problem)")
        if len(start.coef) != len(problem.y):
            raise InputError(
                f"warm_start has {len(start.coef)} rows, but the problem has {len(problem.y)}"
            )
    found = list(refinements(problem, *problem.tolerance(rtol, atol), workspace, start))
    if found[-1].converged:
        return found[-1]
    if start is not None:
        # A start must not cost the answer, however poor it is.
        return _converged(problem, rtol, atol, workspace, None)
    # Sums of floats are handed out only where floats fall short of an ordinary tolerance too.
    ordinary = problem.tolerance(DEFAULT_RTOL, None)
    in_floats = (each for each in reversed(found) if each.exact_coef.dtype != object)
    best = next((each for each in in_floats if decide_gap(each.certified, *ordinary)), found[-1])
    raise NotConvergedError(best)


def _width(solution: Solution) -> Fraction:
    return solution.certified.objective.width


def limited_by_rounding(solution: Solution) -> bool:
    rounding = _width(solution) - solution.certified.gap.lower
    return rounding > max(solution.allowance / 2, _width(solution) / 4)
