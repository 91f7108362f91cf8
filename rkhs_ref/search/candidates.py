"""Candidate coefficients and intercepts for a problem, from each kind of start."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from rkhs_ref.arithmetic.arrays import FloatArray
from rkhs_ref.arithmetic.interval import Interval
from rkhs_ref.problem import Problem
from rkhs_ref.search.dual import Point, Reduction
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
        self._gram = gram(problem, self._reduction)
        self._newton = ProximalNewton(self._reduction.dual, self._gram)
        self._goal = rtol, self._reduction.scaled_objective(atol)

    @property
    def obstacle(self) -> str:
        return self._newton.obstacle

    @np.errstate(all="ignore")
    def from_scratch(self) -> Candidate:
        return self._improved(None)

    @np.errstate(all="ignore")
    def from_nearby(self, lam: float, coef: FloatArray, intercept: float) -> Candidate:
        """From the solution at another λ. The box grows as 1/λ, and the coefficients with it."""
        grown = coef * (lam / self._problem.lam)
        start = self._reduction.reduce(grown, intercept * self._problem.intercept, self._problem.y)
        dual = self._reduction.dual
        merged = dual.clip(np.nan_to_num(start.coef))
        residuals = dual.y - start.intercept - self._gram.times(merged)
        return self._improved(Point(merged, start.intercept, residuals))

    @np.errstate(all="ignore")
    def from_certified(
        self, coef: FloatArray, intercept: float, residuals: Interval[FloatArray]
    ) -> Candidate:
        """From an earlier candidate. Its certified residuals undo the drift of the search's own."""
        middle = np.nan_to_num(residuals.lower / 2 + residuals.upper / 2)
        return self._improved(self._reduction.reduce(coef, intercept, middle))

    def _improved(self, start: Point | None) -> Candidate:
        return self._reduction.expand(self._newton.improve(start, *self._goal))
