"""The dual solved on the rows that are free or nearly so, with the others held at their bounds.

Every constant here is tuning, and affects speed alone.
"""

import math
from functools import cached_property

import numpy as np

from rkhs_ref.core.arithmetic.arrays import FloatArray, IndexArray
from rkhs_ref.runtime.progress import with_progress
from rkhs_ref.search.minimiser.dual import ONTO_THE_BOX, Dual, Point
from rkhs_ref.search.minimiser.faces import Pieces, nearest_rows
from rkhs_ref.search.minimiser.factored import Factored
from rkhs_ref.search.minimiser.gram import Gram
from rkhs_ref.search.minimiser.guess import smoothed_fit
from rkhs_ref.search.minimiser.iteration import iterate
from rkhs_ref.search.minimiser.nystrom import Nystrom, grown_for
from rkhs_ref.search.minimiser.smoothing import SmoothedFit

# Up to this many points the whole matrix is factored, and up to this many a working set's is.
_WHOLE_UP_TO, _FACTOR_UP_TO = 1000, 2200
# Factoring m rows costs about as much as m divided by this many steps of the iteration.
_ROWS_A_STEP = 30
_MAX_STEPS, _MAX_ROUNDS = 1000, 100
# Rounds that may leave the working set unsolved, or the gap barely smaller before the set grows.
_PATIENCE = 3
# With fewer rows on the wrong side than this share of the free ones, Newton's method starts there.
_CLOSE = 0.01
# A working set in which this share of the rows came out free was too small to be a guide.
_CROWDED = 0.85
# A working set has at least this many rows to spare, and takes in up to so many times √n at once.
_SPARE, _INTAKE = 64, 10
# The iteration takes all the rows if it would take this share of them.
_MOST = 0.7


class WorkingSets:
    """Each `from_…` method returns the last point on the way to the tolerance."""

    def __init__(self, dual: Dual, gram: Gram, max_points: int) -> None:
        """No matrix of more than `max_points` squared entries is held."""
        self._dual, self._gram, self._max_points = dual, gram, max_points
        self._pieces, self._intake = Pieces(dual), int(_INTAKE * math.sqrt(len(dual.y)))
        self._max_rows = max_points * len(dual.y) // gram.points
        self._is_small = gram.points <= min(_WHOLE_UP_TO, max_points)
        self._may_iterate, self.out_of_memory = True, False

    def from_scratch(self) -> Point:
        dual, n = self._dual, len(self._dual.y)
        if self._is_small:
            return self._factored().from_rough(Point(np.zeros(n), 0.0, dual.y))
        model, fit = self._guess
        coef, free = fit.face.coef, int(np.count_nonzero(fit.face.free))
        # The model's residuals are a better guide than those of its coefficients under K.
        margins = self._pieces.margins(Point(coef, fit.intercept, dual.y - fit.values))
        size = free + max(free // 4, self._intake // 2)
        size = size if model.is_faithful(dual) else min(size, self._max_rows)
        if size > _MOST * n:
            self._hold()
        values = self._gram.times(coef)
        intercept = float(np.mean(fit.values - values)) if dual.intercept else 0.0
        point = Point(coef, intercept, dual.y - values - intercept)
        return self._run(point, nearest_rows(margins, size), is_close=False)

    def from_nearby(self, coef: FloatArray, intercept: float, growth: float) -> Point:
        """From the solution for a box that was `growth` times smaller."""
        is_free = self._dual.free(coef * growth * ONTO_THE_BOX)
        free = self._gram.points_among(np.flatnonzero(is_free))
        if not (self._is_small or (self._gram.is_held and free <= _FACTOR_UP_TO)):
            return self.from_scratch()
        factored = self._factored()
        start = Point(coef, intercept, self._dual.y - self._gram.times(coef) - intercept)
        return factored.from_nearby(start, growth)

    def from_close(self, point: Point) -> Point:
        if self._is_small:
            return self._factored().from_close(point)
        on_box = self._dual.clip(point.coef * ONTO_THE_BOX)
        point = point._replace(coef=np.where(self._dual.free(on_box), point.coef, on_box))
        return self._run(point, *self._next_rows(point, math.inf))

    @cached_property
    def _guess(self) -> tuple[Nystrom, SmoothedFit]:
        return smoothed_fit(
            self._dual, *grown_for(self._dual, self._gram, self._max_points**2 * 2 // 3)
        )

    def _factored(self) -> Factored:
        self._hold()
        return Factored(self._dual, self._gram)

    def _hold(self) -> None:
        if self._gram.points <= self._max_points:
            self._gram = self._gram.held()

    def _run(self, point: Point, rows: IndexArray, is_close: bool) -> Point:
        dual, failures, gaps, least = self._dual, 0, [self._dual.gap(point)], 0
        for _ in with_progress(range(_MAX_ROUNDS), "searching", total=0):
            if not gaps[-1] > dual.allowance(point) or self.out_of_memory or failures == _PATIENCE:
                break
            point, is_solved = self._improved(point, rows, is_close)
            failures += not is_solved
            gaps.append(dual.gap(point))
            if 4 * gaps[-1] > min(gaps[:-_PATIENCE], default=math.inf):
                least = min(3 * len(rows) // 2, self._max_rows)
            rows, is_close = self._next_rows(point, len(rows), least)
        return point

    def _next_rows(self, point: Point, last_size: float, least: int = 0) -> tuple[IndexArray, bool]:
        """The next working set, and whether the point has nearly the optimal free rows."""
        margins = self._pieces.margins(point)
        free = int(np.count_nonzero(np.isinf(margins)))
        wrong = int(np.count_nonzero(margins < 0)) - free
        is_crowded = free >= _CROWDED * last_size
        most = max(free if is_crowded else free // 2, self._intake)
        size = free + min(free // 5 + 3 * wrong, most) + _SPARE
        if 3 * wrong > most:
            self._intake += self._intake // 4
        if free < _CROWDED * self._max_rows:
            size = min(size, self._max_rows)
        return nearest_rows(margins, max(size, least)), wrong <= _CLOSE * free

    def _improved(self, point: Point, rows: IndexArray, is_close: bool) -> tuple[Point, bool]:
        """The point with these rows solved for, and whether they met the tolerance."""
        dual, n, points = self._dual, len(point.coef), self._gram.points_among(rows)
        fits, all_fit = points <= self._max_points, self._gram.points <= self._max_points
        iterating = not fits or (points > _FACTOR_UP_TO and self._may_iterate)
        if is_whole := len(rows) == n or (iterating and len(rows) > _MOST * n and all_fit):
            self._hold()
            rows, part, gram = np.arange(n), dual, self._gram
        else:
            gram = self._gram.part(rows).held() if fits else self._gram.part(rows)
            part = dual.part(rows, point, gram.times(point.coef[rows]))
        found = Point(point.coef[rows], point.intercept, point.residuals[rows])
        if iterating:
            model = self._guess[0] if is_whole else self._guess[0].part(rows)
            steps = points // _ROWS_A_STEP if fits else _MAX_STEPS
            found = iterate(part, gram, model, found, steps)
            self._may_iterate = part.is_solved(found)
            self.out_of_memory = not (fits or self._may_iterate)
        if fits and not (iterating and self._may_iterate):
            factored = Factored(part, gram)
            found = factored.from_close(found) if is_close else factored.from_rough(found)
        if is_whole:
            return found, part.is_solved(found)
        coef = point.coef.copy()
        coef[rows] = found.coef
        rise = self._gram.times(coef - point.coef) + (found.intercept - point.intercept)
        return Point(coef, found.intercept, point.residuals - rise), part.is_solved(found)
