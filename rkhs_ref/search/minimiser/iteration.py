"""Projected gradient steps in the metric of a low-rank model, for when most rows are free.

Each step costs one product with K. While the free rows stay the same, the steps are those of
preconditioned conjugate gradients; otherwise their lengths are Barzilai and Borwein's.
"""

import math
from collections import deque

import numpy as np

from rkhs_ref.core.arithmetic.arrays import FloatArray
from rkhs_ref.runtime.cores import cores_from_blas
from rkhs_ref.runtime.progress import with_progress
from rkhs_ref.search.minimiser.dual import Dual, Point
from rkhs_ref.search.minimiser.gram import Gram
from rkhs_ref.search.minimiser.nystrom import Nystrom
from rkhs_ref.search.minimiser.smoothing import Smoothed, SmoothedFit

# A projection ends once its gap is this share of its squared length, or after so many steps.
_INEXACTNESS, _NEWTON_STEPS = 0.01, 6
# A step may lower the dual value, but not below the least of this many before.
_MEMORY = 6
# The rate of convergence is judged over this many steps.
_TRIAL = 10


@cores_from_blas()
def iterate(dual: Dual, gram: Gram, model: Nystrom, point: Point, max_steps: int) -> Point:
    """Stops early if the gap falls too slowly to meet the tolerance in `max_steps` more."""
    iteration, least_gaps = _Iteration(dual, gram, model), [math.inf]
    for steps in with_progress(range(2 * max_steps), "iterating", total=0):
        gap, allowance = dual.gap(point), dual.allowance(point)
        least_gaps.append(min(gap, least_gaps[-1]))
        if not gap > allowance:
            break
        if steps >= _TRIAL:
            # Over the later half of the steps, as the gap falls unevenly.
            window = max(_TRIAL, steps // 2)
            rate = np.log(least_gaps[-1 - window] / least_gaps[-1]) / window
            if not rate * max_steps > np.log(least_gaps[-1] / max(allowance, 1e-9 * gap)):
                break
        point = iteration.step(point)
    return point


class _Iteration:
    def __init__(self, dual: Dual, gram: Gram, model: Nystrom) -> None:
        self._dual, self._gram, self._features = dual, gram, model.features
        self._system = Smoothed(dual, model.features, model.ridge + dual.curvature)
        self._length = 0.25
        self._values: deque[float] = deque(maxlen=_MEMORY)
        # The last direction and K times it, while the free rows stay the same.
        self._last: tuple[FloatArray, FloatArray] | None = None

    def step(self, point: Point) -> Point:
        dual, pieces = self._dual, self._system.pieces
        fit = self._projected(point)
        shift = fit.intercept / self._length
        point = Point(point.coef, point.intercept + shift, point.residuals - shift)
        change = fit.face.coef - point.coef
        rise = self._gram.times(change)
        whole = Point(fit.face.coef, point.intercept, point.residuals - rise)
        if not (bend := self._bend(change, change, rise)) > 0:
            return whole
        self._length = float(fit.weights @ fit.weights + self._system.ridge @ change**2) / bend
        self._values.append(dual.value(point))

        last, self._last = self._last, None
        if (face := pieces.face_holding(point.coef)).same_as(pieces.face_holding(whole.coef)):
            direction, effect = change, rise
            if last:
                share = self._bend(change, *last) / self._bend(last[0], *last)
                direction, effect = change - share * last[0], rise - share * last[1]
            moved = _along(point, direction, effect, self._best_length(point, direction, effect))
            if face.same_as(pieces.face_holding(moved.coef)):
                self._last = direction, effect
                return self._levelled(moved)
        if dual.value(whole) < min(self._values):
            whole = _along(
                point, change, rise, np.clip(self._best_length(point, change, rise), 0, 1)
            )
        return self._levelled(whole)

    def _projected(self, point: Point) -> SmoothedFit:
        system, coef = self._system, point.coef
        slope = point.residuals - self._dual.curvature * coef - system.pieces.shift
        pull = system.ridge * coef + self._length * slope
        fit = system.fit(pull, np.zeros(self._features.rank), 0.0, np.zeros(len(coef)))
        for _ in range(_NEWTON_STEPS):
            fit, _ = system.newton_step(pull, coef, fit)
            change = fit.face.coef - coef
            left = self._features.moments(change) - fit.weights
            if left @ left <= _INEXACTNESS * (system.ridge @ change**2):
                break
        return fit

    def _bend(self, vector: FloatArray, direction: FloatArray, effect: FloatArray) -> float:
        """vectorᵀ(K + Q)·direction, where `effect` is K·direction."""
        return float(vector @ (effect + self._dual.curvature * direction))

    def _best_length(self, point: Point, direction: FloatArray, effect: FloatArray) -> float:
        tube = self._dual.epsilon * np.sign(np.where(point.coef, point.coef, direction))
        slope = (point.residuals - self._dual.curvature * point.coef - tube) @ direction
        return float(np.divide(slope, self._bend(direction, direction, effect)))

    def _levelled(self, point: Point) -> Point:
        """With the intercept that leaves the free rows no common error."""
        dual = self._dual
        if not (dual.intercept and (free := dual.free(point.coef)).any()):
            return point
        errors = point.residuals - dual.curvature * point.coef - dual.epsilon * np.sign(point.coef)
        shift = float(errors[free].mean())
        return Point(point.coef, point.intercept + shift, point.residuals - shift)


def _along(point: Point, direction: FloatArray, effect: FloatArray, length: float) -> Point:
    return Point(
        point.coef + length * direction, point.intercept, point.residuals - length * effect
    )
