"""The search for a problem's minimiser: where it starts, and how its steps lengthen.

Every constant here is tuning, and affects speed alone.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import TypeAlias

import numpy as np

from rkhs_ref.core.arithmetic.arrays import FloatArray
from rkhs_ref.core.arithmetic.interval import Interval
from rkhs_ref.core.arithmetic.rounding import TINY, UNIT
from rkhs_ref.core.problem import Problem
from rkhs_ref.runtime.progress import with_progress
from rkhs_ref.search.minimiser.dual import HUGE, Point, Reduction
from rkhs_ref.search.minimiser.faces import Face, Pieces
from rkhs_ref.search.minimiser.gram import DenseGram, Gram
from rkhs_ref.search.minimiser.iterative import FreeSetTooLargeError
from rkhs_ref.search.minimiser.newton import ManyFreeRowsError, Newton
from rkhs_ref.search.minimiser.splitting import guess_face

Candidate: TypeAlias = tuple[FloatArray, float]

# Stiffnesses, in units of the targets' spread over the box's width.
_COLD, _WARM, _SPLITTING, _AFTER_SPLITTING = 0.25, 0.02, 0.7, 2e-4
# That unit is at least this share of k(x, x). Long first steps in a very wide box would leave large
# coefficients in K's null space, whose rounding spoils the gap.
_LEAST_UNIT = 1e-4
# Splitting pays on small problems, and once this share of a large one's rows are free.
_SPLIT_FIRST_UP_TO, _SPLIT_PAST_FREE_SHARE = 700, 0.25
# Above this share of k(x, x), it is the stiffness that frees so many, so that is eased first.
_STIFF = 0.03
# The stiffness falls by the factor of the first row that allows the Newton steps just taken.
_EASING = ((2, 300.0), (6, 40.0), (20, 7.0), (np.inf, 3.0))
# After a stall it rises by the first factor, and then falls by at most the second.
_RETREAT, _WARY_EASING = 100.0, 7.0
_MAX_STEPS = 100
# Steps at the least stiffness that may fail to halve the gap.
_PATIENCE = 4


class Search:
    """Each `from_…` method returns the best candidate found on the way to the tolerance."""

    @np.errstate(all="ignore")
    def __init__(
        self, problem: Problem, gram: Callable[[Problem, Reduction], Gram], rtol: float, atol: float
    ) -> None:
        self._problem, self._reduction = problem, Reduction(problem)
        self._dual = dual = self._reduction.dual
        self._gram = gram(problem, self._reduction)
        self._newton = Newton(dual, self._gram)
        self._rtol, self._atol = rtol, self._reduction.scaled_objective(atol)
        n = len(dual.y)
        # The least ridge that Cholesky's method can tell from rounding; raised if it fails.
        self._floor = 8 * UNIT * np.sqrt(n) * self._gram.diagonal + 1 / HUGE
        spread = float(np.abs(dual.y - np.sort(dual.y)[n // 2]).mean()) or abs(dual.y[0]) or 1.0
        width = np.maximum(dual.upper - dual.lower, spread * TINY)
        self._unit = np.maximum(spread / width, _LEAST_UNIT * self._gram.diagonal)
        # Why the search gave up, if that is worth telling.
        self.obstacle = ""

    @np.errstate(all="ignore")
    def from_scratch(self) -> Candidate:
        dual, n = self._dual, len(self._dual.y)
        zero = Point(np.zeros(n), 0.0, dual.y)
        self._set_stiffness(_COLD * self._unit)
        pieces = Pieces(dual)
        face = pieces.face((dual.y - pieces.shift) / (self._newton.stiffness + dual.curvature))
        if not dual.curvature.any():
            # Tied targets would all start free, and cost a large factor for nothing.
            face = Face(face.coef, np.zeros_like(face.inside))
        self._newton.place(zero, zero.coef, face)
        if isinstance(self._gram, DenseGram) and dual.upper.min() < HUGE:
            self._newton.most_free = -1 if n <= _SPLIT_FIRST_UP_TO else _SPLIT_PAST_FREE_SHARE * n
        return self._run()

    @np.errstate(all="ignore")
    def from_nearby(self, lam: float, coef: FloatArray, intercept: float) -> Candidate:
        """From the solution at another λ."""
        start = self._reduction.reduce(coef, intercept * self._problem.intercept, self._problem.y)
        # The function changes little, but the box grows as 1/λ and its ends carry their rows along.
        centre = np.nan_to_num(start.coef * (lam / self._problem.lam))
        self._newton.place(self._newton.evaluated(start.coef, start.intercept), centre)
        self._set_stiffness(_WARM * self._unit)
        return self._run()

    @np.errstate(all="ignore")
    def from_certified(
        self, coef: FloatArray, intercept: float, residuals: Interval[FloatArray]
    ) -> Candidate:
        """From an earlier candidate. Its certified residuals undo the drift of the search's own."""
        middle = np.nan_to_num(residuals.lower / 2 + residuals.upper / 2)
        start = self._reduction.reduce(coef, intercept, middle)
        self._newton.place(start, start.coef)
        return self._run()

    def _run(self) -> Candidate:
        newton, best = self._newton, self._newton.candidate()
        if self._dual.gap(best) == 0:
            return self._reduction.expand(best)
        best_gap, waited, boldest = np.inf, 0, np.inf
        for _ in with_progress(range(_MAX_STEPS), "searching", total=0):
            try:
                steps = newton.step()
            except ManyFreeRowsError:
                if (
                    newton.most_free > 0
                    and newton.stiffness.mean() > _STIFF * self._gram.diagonal.mean()
                ):
                    self._set_stiffness(newton.stiffness / _WARY_EASING)
                else:
                    self._split()
                continue
            except np.linalg.LinAlgError:
                self._floor = self._floor * 16
                self._set_stiffness(newton.stiffness)
                continue
            except FreeSetTooLargeError as error:
                self.obstacle = str(error)
                break
            point = newton.candidate()
            gap = self._dual.gap(point)
            waited = 0 if gap < best_gap / 2 else waited + self._at_floor
            if gap < best_gap:
                best, best_gap = point, gap
            if gap <= self._rtol * self._dual.value(point) + self._atol or waited > _PATIENCE:
                break
            if steps is None:
                self._set_stiffness(np.maximum(newton.stiffness, self._floor) * _RETREAT)
                boldest = _WARY_EASING
            elif not self._at_floor:
                easing = next(factor for most, factor in _EASING if steps <= most)
                self._set_stiffness(newton.stiffness / min(easing, boldest))
        return self._reduction.expand(best)

    def _split(self) -> None:
        self._newton.most_free = np.inf
        penalty = np.maximum(_SPLITTING * self._unit, self._floor) + self._dual.curvature
        self._set_stiffness(_AFTER_SPLITTING * self._unit)
        with suppress(np.linalg.LinAlgError):
            face, intercept = guess_face(self._dual, self._gram, penalty)
            self._newton.place(self._newton.evaluated(face.coef, intercept), face.coef)

    def _set_stiffness(self, stiffness: FloatArray) -> None:
        """Where the loss's own curvature is enough, none is added, and one step is all it takes."""
        curvature = self._dual.curvature
        least = np.maximum(self._floor - curvature, 0.0)
        self._newton.set_stiffness(
            np.where(stiffness > np.maximum(curvature, least), stiffness, least)
        )
        self._at_floor = bool((self._newton.stiffness == least).all())
