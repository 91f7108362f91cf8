"""The dual solved by factoring its Gram matrix: where the proximal steps start, and how they grow.

Every constant here is tuning, and affects speed alone.
"""

from contextlib import suppress

import numpy as np

from rkhs_ref.core.arithmetic.arrays import FloatArray
from rkhs_ref.core.arithmetic.rounding import UNIT
from rkhs_ref.search.minimiser.dual import HUGE, Dual, Point
from rkhs_ref.search.minimiser.gram import Gram
from rkhs_ref.search.minimiser.newton import Newton
from rkhs_ref.search.minimiser.splitting import guess_face

# Stiffnesses, in units of the dual's crossing ridge.
_WARM, _SPLITTING, _AFTER_SPLITTING = 0.02, 0.7, 2e-4
# That unit is at least this share of k(x, x). Long first steps in a very wide box would leave large
# coefficients in K's null space, whose rounding spoils the gap.
_LEAST_UNIT = 1e-4
# The stiffness falls by the factor of the first row that allows the Newton steps just taken.
_EASING = ((2, 300.0), (6, 40.0), (20, 7.0), (np.inf, 3.0))
# After a stall it rises by the first factor, and then falls by at most the second.
_RETREAT, _WARY_EASING = 100.0, 7.0
_MAX_STEPS = 100
# Steps at the least stiffness that may fail to halve the gap.
_PATIENCE = 4


class Factored:
    """Each `from_…` method returns the best point found on the way to the tolerance."""

    def __init__(self, dual: Dual, gram: Gram) -> None:
        self._dual, self._gram, self._newton = dual, gram, Newton(dual, gram)
        # The least ridge that Cholesky's method can tell from rounding; raised if it fails.
        self._floor = 8 * UNIT * np.sqrt(len(dual.y)) * gram.diagonal + 1 / HUGE
        self._unit = np.maximum(dual.crossing_ridge, _LEAST_UNIT * gram.diagonal)

    def from_rough(self, start: Point) -> Point:
        """From a point whose free rows are no guide, as Newton's method frees few at a time."""
        dual = self._dual
        self._newton.place(start, start.coef)
        self._set_stiffness(_AFTER_SPLITTING * self._unit)
        if dual.is_bounded and dual.gap(start) > 0:
            penalty = np.maximum(_SPLITTING * self._unit, self._floor) + dual.curvature
            # Beside coefficients, their residuals say how hard each row presses on its bound.
            anchor = start.coef + start.residuals / penalty if start.coef.any() else start.coef
            with suppress(np.linalg.LinAlgError):
                face, intercept = guess_face(dual, self._gram, penalty, anchor)
                self._newton.place(self._newton.evaluated(face.coef, intercept), face.coef)
        return self._run()

    def from_nearby(self, start: Point, growth: float) -> Point:
        """From the solution for a box that was `growth` times smaller."""
        # The function changes little, but the ends of the box carry their rows along.
        self._newton.place(start, np.nan_to_num(start.coef * growth))
        self._set_stiffness(_WARM * self._unit)
        return self._run()

    def from_close(self, start: Point) -> Point:
        """From a point that has nearly the optimal free rows."""
        self._newton.place(start, start.coef)
        self._set_stiffness(_AFTER_SPLITTING * self._unit)
        return self._run()

    def _run(self) -> Point:
        dual, newton, best = self._dual, self._newton, self._newton.candidate()
        if dual.gap(best) == 0:
            return best
        best_gap, waited, boldest = np.inf, 0, np.inf
        for _ in range(_MAX_STEPS):
            try:
                steps = newton.step()
            except np.linalg.LinAlgError:
                self._floor = self._floor * 16
                self._set_stiffness(newton.stiffness)
                continue
            point = newton.candidate()
            gap = dual.gap(point)
            waited = 0 if gap < best_gap / 2 else waited + self._at_floor
            if gap < best_gap:
                best, best_gap = point, gap
            if gap <= dual.allowance(point) or waited > _PATIENCE:
                break
            if steps is None:
                self._set_stiffness(np.maximum(newton.stiffness, self._floor) * _RETREAT)
                boldest = _WARY_EASING
            elif not self._at_floor:
                easing = next(factor for most, factor in _EASING if steps <= most)
                self._set_stiffness(newton.stiffness / min(easing, boldest))
        return best

    def _set_stiffness(self, stiffness: FloatArray) -> None:
        """Where the loss's own curvature is enough, none is added, and one step is all it takes."""
        curvature = self._dual.curvature
        least = np.maximum(self._floor - curvature, 0.0)
        self._newton.set_stiffness(
            np.where(stiffness > np.maximum(curvature, least), stiffness, least)
        )
        self._at_floor = bool((self._newton.stiffness == least).all())
