"""Proximal-point steps on the dual, each solved by semismooth Newton with an exact line search.

A step from the centre c adds Σ sᵢ(aᵢ − cᵢ)²/2 to the dual. For given residuals r the best
coefficients are then a(r) = clip((s·c + r ∓ ε)/(s + Q)), and the step ends at the point whose
coefficients equal a(its residuals). Newton's system involves only the rows that are not clipped.
"""

import numpy as np
from scipy.linalg import blas

from rkhs_ref.arithmetic.arrays import FloatArray, Mask, blocks
from rkhs_ref.arithmetic.rounding import UNIT
from rkhs_ref.search.bordered import BorderedCholesky
from rkhs_ref.search.dual import HUGE, Dual, Point

# Tuning, which affects speed alone.
_FIRST_STEP = 3.0
_GROWTH = 7.0
_INEXACTNESS = 0.05
_MAX_NEWTON_STEPS = 50
_MAX_PROXIMAL_STEPS = 150
_PATIENCE = 6


class ProximalNewton:
    def __init__(self, dual: Dual, gram: FloatArray) -> None:
        self._dual, self._gram = dual, gram
        # With a tube, a(r) is the sum of a positive and a negative piece.
        zero = np.zeros_like(dual.y)
        tubed = dual.epsilon > 0
        self._lower = np.array([zero, dual.lower] if tubed else [dual.lower])
        self._upper = np.array([dual.upper, zero] if tubed else [dual.upper])
        self._shift = np.array([[dual.epsilon], [-dual.epsilon]] if tubed else [[0.0]])
        # The least ridge that Cholesky can tell from rounding; raised if it fails.
        self._fresh = True
        self._floor = 8 * UNIT * np.sqrt(len(zero)) * gram.diagonal() + 1 / HUGE
        spread = float(np.std(dual.y)) or float(np.abs(dual.y).max()) or 1.0
        width = np.maximum(dual.upper - dual.lower, 1 / HUGE)
        self._set_stiffness(2 * spread / (_FIRST_STEP * width))

    def improve(self, start: Point, rtol: float, atol: float) -> Point:
        """The best point found on the way to a gap of rtol·value + atol."""
        self._point = self._target = self._moved(start, self._clip(start.coef) - start.coef)
        best, best_gap, centre = self._point, np.inf, self._point.coef
        waited, previous_gap = 0, np.inf
        for _ in range(_MAX_PROXIMAL_STEPS):
            try:
                centre, steps = self._proximal_step(centre)
            except np.linalg.LinAlgError:
                self._floor = self._floor * 16
                self._set_stiffness(self._stiffness)
                continue
            target = self._target
            self._target = target = self._moved(target, self._clip(target.coef) - target.coef)
            gap = self._gap(target)
            waited = 0 if gap < best_gap / 2 else waited + self._at_floor
            if gap < best_gap:
                best, best_gap = target, gap
            if gap <= rtol * self._dual.value(target) + atol or waited > _PATIENCE:
                break
            if (
                steps < _MAX_NEWTON_STEPS
                and not (steps == 1 and self._fresh is False and gap < previous_gap / 4)
                and not self._at_floor
            ):
                self._set_stiffness(self._stiffness / (_GROWTH if steps < 20 else 3))
            else:
                self._fresh = False
            previous_gap = gap
        return best

    def _gap(self, point: Point) -> float:
        gap = float(self._dual.shortfalls(point).sum())
        if self._dual.total is None:
            return gap
        # The checker restores Σ a = total by scaling one sign down, at about this cost.
        excess = abs(point.coef.sum() - self._dual.total) / (np.abs(point.coef).sum() + 1 / HUGE)
        return gap + 2 * float(excess * np.abs(point.coef) @ np.abs(point.residuals))

    def _set_stiffness(self, stiffness: FloatArray) -> None:
        """s; where the loss's own curvature Q is enough, a step goes straight to the optimum."""
        curvature = self._dual.curvature
        least = np.maximum(self._floor - curvature, 0.0)
        self._stiffness = np.where(stiffness > np.maximum(curvature, least), stiffness, least)
        self._at_floor = bool((self._stiffness == least).all())
        self._ridge = self._stiffness + curvature
        self._system = BorderedCholesky(self._gram, self._ridge)
        self._fresh = True

    def _proximal_step(self, centre: FloatArray) -> tuple[FloatArray, int]:
        """The next centre, and how many Newton steps it took."""
        pull = self._stiffness * centre - self._shift
        pieces = (pull + self._point.residuals) / self._ridge
        coef, inside = self._best_coefficients(pieces)
        for steps in range(1, _MAX_NEWTON_STEPS + 1):
            self._aim(coef, inside, pull)
            decrease, length = self._line_search(pieces, coef)
            self._point = _between(self._point, self._target, length)
            pieces = (pull + self._point.residuals) / self._ridge
            previous, previous_inside = coef, inside
            coef, inside = self._best_coefficients(pieces)
            same_rows = length > 0.99 and (inside == previous_inside).all()
            if same_rows and (inside.any(axis=0) | (coef == previous)).all():
                self._point = self._target
                return self._clip(self._target.coef), steps
            if decrease <= _INEXACTNESS * (self._stiffness @ np.square(coef - centre)):
                break
        return coef, steps

    def _best_coefficients(self, pieces: FloatArray) -> tuple[FloatArray, Mask]:
        """a(r), and which of its pieces are not clipped."""
        clipped = np.minimum(np.maximum(pieces, self._lower), self._upper)
        return clipped.sum(axis=0), clipped == pieces

    def _aim(self, coef: FloatArray, inside: Mask, pull: FloatArray) -> None:
        """Move the target to the end of the Newton step, by a correction to the last target."""
        free = np.asarray(inside.any(axis=0))
        target = self._moved(self._target, np.where(free, 0.0, coef - self._target.coef))
        defect = (pull * inside).sum(axis=0) + target.residuals - self._ridge * target.coef
        if self._dual.total is None:
            self._target = self._moved(target, self._system.solve(free, defect[:, None])[:, 0])
            return
        change, response = self._system.solve(free, np.column_stack([defect, free])).T
        # With no free row the intercept has no curvature; this damping gives it a direction.
        damping = 0.0 if free.any() else 1e-3 / self._ridge.max()
        excess = target.coef.sum() + change.sum() - self._dual.total
        lag = self._point.intercept - target.intercept
        shift = float((excess + damping * lag) / (response.sum() + damping))
        self._target = self._moved(target, change - shift * response, shift)

    def _line_search(self, pieces: FloatArray, coef: FloatArray) -> tuple[float, float]:
        """How steeply the step's primal objective falls towards the target, and the best length.

        Its derivative is piecewise linear, with a kink wherever a piece of a(r) meets a bound.
        """
        point, target = self._point, self._target
        fall, shift = point.residuals - target.residuals, target.intercept - point.intercept
        decrease = fall @ (coef - point.coef) + shift * (point.coef.sum() - (self._dual.total or 0))
        if not decrease > 0:
            return 0.0, 1.0
        speed = fall / self._ridge
        first, second = (pieces - self._lower) / speed, (pieces - self._upper) / speed
        enter = np.maximum(np.minimum(first, second), 0.0)
        leave = np.minimum(np.maximum(first, second), 1.0)
        active = leave > enter
        enter, leave = enter[active], leave[active]
        bend = np.broadcast_to(speed * fall, active.shape)[active]
        late, early = enter > 0, leave < 1
        first_bend = max((fall - shift) @ (target.coef - point.coef), 0.0) + bend[~late].sum()
        times = np.concatenate([[0.0], enter[late], leave[early], [1.0]])
        order = np.argsort(times)
        times = times[order]
        bends = np.cumsum(np.concatenate([[first_bend], bend[late], -bend[early], [0.0]])[order])
        rises = np.concatenate([[0.0], np.cumsum(np.maximum(bends[:-1], 0.0) * np.diff(times))])
        return float(decrease), float(np.interp(decrease, rises, times))

    def _clip(self, coef: FloatArray) -> FloatArray:
        return np.minimum(np.maximum(coef, self._dual.lower), self._dual.upper)

    def _moved(self, point: Point, change: FloatArray, shift: float = 0.0) -> Point:
        # Updating the residuals, not recomputing them, keeps their rounding in step with `change`.
        residuals = point.residuals - shift - gram_times(self._gram, change)
        return Point(point.coef + change, point.intercept + shift, residuals)


def gram_times(gram: FloatArray, vector: FloatArray) -> FloatArray:
    """K·vector, reading only the rows that matter."""
    rows = np.flatnonzero(vector)
    if 4 * len(rows) > len(vector) or len(vector) < 200:
        return blas.dsymv(1.0, gram.T, vector)
    product = np.zeros(len(vector))
    for part in blocks(len(rows), max(1, 2**15 // len(vector))):
        chosen = rows[part]
        product += vector[chosen] @ gram.take(chosen, 0)
    return product


def _between(start: Point, end: Point, length: float) -> Point:
    if length == 1:
        return end
    return Point(
        start.coef + length * (end.coef - start.coef),
        start.intercept + length * (end.intercept - start.intercept),
        start.residuals + length * (end.residuals - start.residuals),
    )
