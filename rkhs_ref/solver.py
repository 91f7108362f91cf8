"""`solve`: search in floats, then certify, on dearer bases only where rounding is in the way."""

from collections.abc import Iterator
from fractions import Fraction

import numpy as np

from rkhs_ref import inputs
from rkhs_ref.arithmetic.arrays import FloatArray
from rkhs_ref.arithmetic.basis import BALL, Basis, ladder
from rkhs_ref.certify.gap import certify_gap
from rkhs_ref.errors import InputError
from rkhs_ref.problem import Problem
from rkhs_ref.search.dual import Point, Reduction
from rkhs_ref.search.newton import ProximalNewton
from rkhs_ref.solution import NotConvergedError, Solution
from rkhs_ref.space import Function

# The Gram matrix and a factor of it then take 6.4 GB.
MAX_ROWS = 20_000
# The search aims at this share of the tolerance, and leaves the rest for the checker's rounding.
_SEARCH_SHARE = 0.25
_MAX_REFINEMENTS = 12


def solve(problem: Problem, rtol: float = 1e-8, atol: float | None = None) -> Solution:
    """The minimiser, with a proof that J(solution) − J* ≤ rtol·J* + atol.

    `atol` defaults to `problem.rounding_floor`. If the tolerance is not reached, this raises
    `NotConvergedError`, which carries the best certified solution.
    """
    inputs.instance("problem", problem, Problem, "Problem(kernel, X, y, lam=1e-3)")
    *_, best = refinements(problem, *problem.tolerance(rtol, atol))
    if not best.converged:
        raise NotConvergedError(best)
    return best


def refinements(problem: Problem, rtol: float, atol: float) -> Iterator[Solution]:
    """At least one certified solution, each tighter than the last, until one has converged."""

    def certified(coef: FloatArray, intercept: float, basis: Basis) -> Solution | None:
        gap = certify_gap(problem, coef, intercept, basis)
        function = Function(problem.kernel, problem.X, coef)
        return Solution(problem, function, intercept, rtol, atol, gap) if gap else None

    search = _Search(problem, rtol * _SEARCH_SHARE, atol * _SEARCH_SHARE)
    candidate = search.improve(None)
    bases = ladder(problem.distinct_points**2 // 2)
    best: Solution | None = None
    width_before_search = None
    for _ in range(_MAX_REFINEMENTS):
        solution = certified(*candidate, bases[0])
        if solution and (best is None or _width(solution) < _width(best)):
            best = solution
            yield best
            if best.converged:
                return
        if len(bases) > 1 and (solution is None or _limited_by_rounding(solution)):
            bases.pop(0)
        elif solution and (
            width_before_search is None or 2 * _width(solution) < width_before_search
        ):
            width_before_search = _width(solution)
            candidate = search.improve(solution)
        else:
            break
    if best is None:
        # The zero function needs no kernel value off the diagonal, and Arb does not overflow.
        fallback = certified(np.zeros(len(problem.y)), 0.0, BALL)
        assert fallback is not None
        yield fallback


def _width(solution: Solution) -> Fraction:
    return solution.certified.objective.width


def _limited_by_rounding(solution: Solution) -> bool:
    rounding = _width(solution) - solution.certified.gap.lower
    return rounding > max(solution.allowance / 2, _width(solution) / 4)


class _Search:
    def __init__(self, problem: Problem, rtol: float, atol: float) -> None:
        with np.errstate(all="ignore"):
            self._reduction = reduction = Reduction(problem)
            if len(reduction.X) > MAX_ROWS:
                raise InputError(
                    f"X has {len(reduction.X)} distinct rows, but solve takes at most {MAX_ROWS}"
                )
            self._newton = ProximalNewton(reduction.dual, reduction.kernel(reduction.X))
            self._goal = rtol, reduction.scaled_objective(atol)

    def improve(self, solution: Solution | None) -> tuple[FloatArray, float]:
        """A candidate. Starting from a solution's certified residuals undoes the search's drift."""
        with np.errstate(all="ignore"):
            y = self._reduction.dual.y
            start = Point(np.zeros(len(y)), 0.0, y)
            if solution is not None:
                lower, upper = solution.certified.residuals
                middle = np.nan_to_num(lower / 2 + upper / 2)
                start = self._reduction.reduce(solution.coef, solution.intercept, middle)
            return self._reduction.expand(self._newton.improve(start, *self._goal))
