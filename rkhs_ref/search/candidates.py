"""Candidate coefficients and intercepts for a problem, from each kind of start."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from rkhs_ref.arithmetic.arrays import FloatArray
from rkhs_ref.arithmetic.interval import Interval
from rkhs_ref.problem import Problem
from rkhs_ref.search.dual import Reduction
from rkhs_ref.search.gram import Gram
from rkhs_ref.search.newton import ProximalNewton

Candidate: TypeAlias = tuple[FloatArray, float]


class Search:
    @np.errstate(all="ignore")
    def __init__(
        self, problem: Problem, gram: Callable[[Problem, Reduction], Gram], rtol: float, atol: float
    ) -> None:
        self._problem = problem
        self._reduction = Reduction(problem)
        self._newton = ProximalNewton(self._reduction.dual, gram(problem, self._reduction))
        self._goal = rtol, self._reduction.scaled_objective(atol)

    @property
    def obstacle(self) -> str:
        return self._newton.obstacle

    @np.errstate(all="ignore")
    def from_scratch(self) -> Candidate:
        self._newton.start_cold()
        return self._improved()

    @np.errstate(all="ignore")
    def from_nearby(self, lam: float, coef: FloatArray, intercept: float) -> Candidate:
        """From the solution at another λ."""
        start = self._reduction.reduce(coef, intercept * self._problem.intercept, self._problem.y)
        # The function changes little, but the box grows as 1/λ and its ends carry their rows along.
        self._newton.start_near(start, np.nan_to_num(start.coef * (lam / self._problem.lam)))
        return self._improved()

    @np.errstate(all="ignore")
    def from_certified(
        self, coef: FloatArray, intercept: float, residuals: Interval[FloatArray]
    ) -> Candidate:
        """From an earlier candidate. Its certified residuals undo the drift of the search's own."""
        middle = np.nan_to_num(residuals.lower / 2 + residuals.upper / 2)
        self._newton.resume(self._reduction.reduce(coef, intercept, middle))
        return self._improved()

    def _improved(self) -> Candidate:
        return self._reduction.expand(self._newton.improve(*self._goal))
