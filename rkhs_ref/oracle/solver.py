"""`solve`: search in floats, then certify, on dearer bases only where rounding is in the way."""

from collections.abc import Iterator
from concurrent.futures import Executor
from dataclasses import replace
from fractions import Fraction

import numpy as np
from numpy.typing import ArrayLike

from rkhs_ref.core import inputs
from rkhs_ref.core.arithmetic.arrays import FloatArray
from rkhs_ref.core.arithmetic.ladder import BALL
from rkhs_ref.core.certify.far_targets import far_targets
from rkhs_ref.core.certify.gap import CertifiedGap, certify_gap
from rkhs_ref.core.errors import InputError
from rkhs_ref.core.problem import Problem
from rkhs_ref.oracle.function import Function
from rkhs_ref.oracle.solution import NotConvergedError, Solution
from rkhs_ref.oracle.workspace import DEFAULT_MEMORY, Workspace
from rkhs_ref.search.minimiser.proximal import Search

# The search aims at this share of the tolerance, and leaves the rest for the checker's rounding.
_SEARCH_SHARE = 0.25
_MAX_REFINEMENTS = 12


def solve(
    problem: Problem,
    rtol: float = 1e-8,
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
    rtol: float = 1e-8,
    atol: float | None = None,
    *,
    memory: float = DEFAULT_MEMORY,
    executor: Executor | None = None,
) -> Iterator[Solution]:
    """`solve` at each λ in turn, with one Gram matrix, starting from the last solution."""
    workspace, solution = Workspace(problem, memory, executor), None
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
    for far in far_targets(problem):
        *_, moved = _refinements(far.moved, rtol, atol, workspace, warm_start)
        if certified := far.restored(moved.certified):
            yield replace(moved, problem=problem, certified=certified)
            return
    yield from _refinements(problem, rtol, atol, workspace, warm_start)


def _refinements(
    problem: Problem, rtol: float, atol: float, workspace: Workspace, warm_start: Solution | None
) -> Iterator[Solution]:
    search = Search(problem, workspace.gram, rtol * _SEARCH_SHARE, atol * _SEARCH_SHARE)

    def solution_from(coef: FloatArray, intercept: float, gap: CertifiedGap) -> Solution:
        function = Function(problem.kernel, problem.X, coef, column_labels=problem.column_labels)
        return Solution(problem, function, intercept, rtol, atol, gap, search.obstacle)

    if warm_start is None:
        candidate = search.from_scratch()
    else:
        candidate = search.from_nearby(
            warm_start.problem.lam, warm_start.coef, warm_start.intercept
        )
    checkers = workspace.checkers(problem)
    best: Solution | None = None
    width_before_search = None
    for _ in range(_MAX_REFINEMENTS):
        gap = checkers[0](*candidate)
        solution = solution_from(*candidate, gap) if gap else None
        if solution and (best is None or _width(solution) < _width(best)):
            best = solution
            yield best
            if best.converged or search.obstacle:
                return
        if len(checkers) > 1 and (solution is None or _limited_by_rounding(solution)):
            checkers.pop(0)
        elif solution and (not width_before_search or 2 * _width(solution) < width_before_search):
            width_before_search = _width(solution)
            candidate = search.from_certified(*candidate, solution.certified.residuals)
        else:
            break
    if best is None:
        # The zero function needs no kernel value off the diagonal, and Arb does not overflow.
        zeros = np.zeros(len(problem.y))
        gap = certify_gap(problem, zeros, 0.0, BALL)
        assert gap is not None
        yield solution_from(zeros, 0.0, gap)


def _converged(
    problem: Problem, rtol: float, atol: float | None, workspace: Workspace, start: Solution | None
) -> Solution:
    if start is not None:
        inputs.instance("warm_start", start, Solution, "solve(nearby_problem)")
        if len(start.coef) != len(problem.y):
            raise InputError(
                f"warm_start has {len(start.coef)} rows, but the problem has {len(problem.y)}"
            )
    *_, best = refinements(problem, *problem.tolerance(rtol, atol), workspace, start)
    if best.converged:
        return best
    if start is not None:
        # A start must not cost the answer, however poor it is.
        return _converged(problem, rtol, atol, workspace, None)
    raise NotConvergedError(best)


def _width(solution: Solution) -> Fraction:
    return solution.certified.objective.width


def _limited_by_rounding(solution: Solution) -> bool:
    rounding = _width(solution) - solution.certified.gap.lower
    return rounding > max(solution.allowance / 2, _width(solution) / 4)
