"""Proximal-point steps on the dual, each solved by semismooth Newton with an exact line search.

A step from the centre c adds Σ sᵢ(aᵢ − cᵢ)²/2 to the dual. For given residuals r the best
coefficients are then a(r) = clip((s·c + r ∓ ε)/(s + Q)), and the step ends at the point whose
coefficients equal a(its residuals). Newton's system involves only the rows that are not clipped.
"""

from contextlib import suppress

import numpy as np

from rkhs_ref.arithmetic.arrays import FloatArray, Mask
from rkhs_ref.arithmetic.rounding import UNIT
from rkhs_ref.progress import with_progress
from rkhs_ref.search.bordered import BorderedCholesky
from rkhs_ref.search.cholesky import precision_for
from rkhs_ref.search.dual import HUGE, Dual, Point
from rkhs_ref.search.faces import Face, Pieces
from rkhs_ref.search.gram import DenseGram, Gram, StreamedGram
from rkhs_ref.search.iterative import FreeSetTooLargeError, solve_iteratively
from rkhs_ref.search.splitting import guess_face

# Tuning, which affects speed alone. Stiffness is in units of the targets' spread over the box's.
_FIRST_STIFFNESS = 0.25
_SPLITTING_PENALTY = 0.7
_STIFFNESS_AFTER_SPLITTING = 2e-4
_WARM_STIFFNESS = 0.02
_SPLIT_FIRST_UP_TO = 700
_SPLIT_PAST_FREE_SHARE = 0.25
_INEXACTNESS = 0.3
_MAX_NEWTON_STEPS = 40
_RETREAT = 100
_MAX_PROXIMAL_STEPS = 100
_PATIENCE = 4
_MAX_DRIFT = 1e4
# Puts back on the box a coefficient that rounding left just inside it.
_ONTO_THE_BOX = 1 + 64 * UNIT


class _ManyFreeRowsError(Exception):
    """Newton's method would add rows a few at a time, each time with a large factor."""


class ProximalNewton:
    # Newton's iterate, and the end of its last step, of which the line search took a part.
    _point: Point
    _target: Point
    # The face on which the last proximal step ended.
    _face: Face | None

    def __init__(self, dual: Dual, gram: Gram) -> None:
        self._dual, self._gram, self._pieces = dual, gram, Pieces(dual)
        n = len(dual.y)
        # The least ridge that Cholesky's method can tell from rounding; raised if it fails.
        self._floor = 8 * UNIT * np.sqrt(n) * gram.diagonal + 1 / HUGE
        spread = float(np.abs(dual.y - np.sort(dual.y)[n // 2]).mean()) or abs(dual.y[0]) or 1.0
        self._unit = spread / np.maximum(dual.upper - dual.lower, 1 / HUGE)
        self._split_past, self._travelled = np.inf, 0.0
        # Why the last search gave up, if that is worth telling.
        self.obstacle = ""

    def start_cold(self) -> None:
        dual, n = self._dual, len(self._dual.y)
        self.resume(Point(np.zeros(n), 0.0, dual.y))
        self._set_stiffness(_FIRST_STIFFNESS * self._unit)
        self._face = None
        if isinstance(self._gram, DenseGram) and dual.upper.min() < HUGE:
            self._split_past = -1 if n <= _SPLIT_FIRST_UP_TO else _SPLIT_PAST_FREE_SHARE * n

    def start_near(self, function: Point, centre: FloatArray) -> None:
        """From a function that need not lie in the box, and coefficients that suggest a face."""
        self._point = self._target = self._afresh(function)
        self._centre = self._dual.clip(centre * _ONTO_THE_BOX)
        self._face = self._pieces.face_holding(self._centre)
        self._set_stiffness(_WARM_STIFFNESS * self._unit)

    def resume(self, start: Point) -> None:
        self._point = self._target = self._clipped(start)
        self._centre = self._dual.clip(self._point.coef * _ONTO_THE_BOX)
        self._face = self._pieces.face_holding(self._centre)

    def improve(self, rtol: float, atol: float) -> Point:
        """The best point found on the way to a gap of rtol·value + atol."""
        dual, best = self._dual, self._point
        best_gap, waited, boldest = np.inf, 0, np.inf
        for _ in with_progress(range(_MAX_PROXIMAL_STEPS), "searching", total=0):
            try:
                steps = self._proximal_step()
            except _ManyFreeRowsError:
                self._split()
                continue
            except np.linalg.LinAlgError:
                self._floor = self._floor * 16
                self._set_stiffness(self._stiffness)
                continue
            except FreeSetTooLargeError as error:
                self.obstacle = str(error)
                break
            if self._travelled > _MAX_DRIFT * np.abs(self._point.coef).max():
                self._point, self._target = map(self._afresh, (self._point, self._target))
            self._target = target = self._clipped(self._target)
            gap = self._gap(target)
            waited = 0 if gap < best_gap / 2 else waited + self._at_floor
            if gap < best_gap:
                best, best_gap = target, gap
            if gap <= rtol * dual.value(target) + atol or waited > _PATIENCE:
                break
            if steps is None:
                self._set_stiffness(np.maximum(self._stiffness, self._floor) * _RETREAT)
                boldest = 7
            elif not self._at_floor:
                easing = 300 if steps <= 2 else 40 if steps <= 6 else 7 if steps <= 20 else 3
                self._set_stiffness(self._stiffness / min(easing, boldest))
        return best

    def _split(self) -> None:
        self._split_past = np.inf
        penalty = np.maximum(_SPLITTING_PENALTY * self._unit, self._floor) + self._dual.curvature
        self._set_stiffness(_STIFFNESS_AFTER_SPLITTING * self._unit)
        with suppress(np.linalg.LinAlgError):
            face, intercept = guess_face(self._dual, self._gram, penalty)
            self.resume(self._afresh(Point(face.coef, intercept, self._dual.y)))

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
        dtype = precision_for(self._gram, self._ridge, 1e-4) if len(least) > 200 else np.float64
        self._system = BorderedCholesky(self._gram, self._ridge, dtype)

    def _proximal_step(self) -> int | None:
        """Move the centre and return how many Newton steps that took, or None if they stalled."""
        pull = self._stiffness * self._centre - self._pieces.shift
        pieces = (pull + self._point.residuals) / self._ridge
        # A smaller s magnifies the old residuals, so the last face is the better first guess.
        guess, self._face = self._face, None
        face = guess or self._pieces.face(pieces)
        for steps in range(1, _MAX_NEWTON_STEPS + 1):
            self._aim(face, pull)
            steepness, length = self._pieces.line_search(
                self._point, self._target, pieces, self._ridge
            )
            self._point = _between(self._point, self._target, length)
            pieces = (pull + self._point.residuals) / self._ridge
            previous, face = face, self._pieces.face(pieces)
            if length > 0.99 and face.same_as(previous):
                # These coefficients equal a(r), without the rounding that dividing by s magnifies.
                self._point = self._target
                face = Face(self._dual.clip(self._target.coef), face.inside)
            else:
                unsolved, moved = (
                    self._stiffness @ np.square(face.coef - other)
                    for other in (self._point.coef, self._centre)
                )
                if previous is guess or max(steepness, unsolved) > _INEXACTNESS * moved:
                    continue
            self._centre, self._face = face.coef, face
            return steps
        return None

    def _aim(self, face: Face, pull: FloatArray) -> None:
        """Move the target to the end of the Newton step, by a correction to the last target."""
        free = face.free
        if np.count_nonzero(free) > self._split_past:
            raise _ManyFreeRowsError
        target = self._moved(self._target, np.where(free, 0.0, face.coef - self._target.coef))
        defect = (pull * face.inside).sum(axis=0) + target.residuals - self._ridge * target.coef
        if self._dual.total is None:
            self._target = self._moved(target, self._solve(free, defect[:, None])[:, 0])
            return
        change, response = self._solve(free, np.column_stack([defect, free])).T
        excess = target.coef.sum() + change.sum() - self._dual.total
        if free.any():
            shift = float(excess / response.sum())
        elif abs(excess) <= 16 * UNIT * np.abs(target.coef).sum():
            shift = self._point.intercept - target.intercept
        else:
            # The intercept then has no curvature. Aim past every kink; the line search stops short.
            reach = 2 * np.abs(pull + self._point.residuals).max() * np.sign(excess)
            shift = float(self._point.intercept + reach - target.intercept)
        self._target = self._moved(target, change - shift * response, shift)

    def _solve(self, free: Mask, right: FloatArray) -> FloatArray:
        count = np.count_nonzero(free)
        if count > self._gram.max_factor and isinstance(self._gram, StreamedGram):
            self._set_stiffness(self._stiffness)
            return solve_iteratively(self._gram, self._ridge, free, right)
        return self._system.solve(free, right) if count else np.zeros_like(right)

    def _afresh(self, point: Point) -> Point:
        """The point with its residuals recomputed, rid of the rounding of earlier, long moves."""
        fresh = self._moved(Point(0 * point.coef, 0.0, self._dual.y), point.coef, point.intercept)
        self._travelled = 0.0
        return fresh

    def _clipped(self, point: Point) -> Point:
        return self._moved(point, self._dual.clip(point.coef) - point.coef)

    def _moved(self, point: Point, change: FloatArray, shift: float = 0.0) -> Point:
        # Updating the residuals, not recomputing them, keeps their rounding in step with `change`.
        self._travelled += np.abs(change).max()
        rise = self._gram.times(change) + shift if change.any() else shift
        return Point(point.coef + change, point.intercept + shift, point.residuals - rise)


def _between(start: Point, end: Point, length: float) -> Point:
    if length == 1:
        return end
    return Point(
        start.coef + length * (end.coef - start.coef),
        start.intercept + length * (end.intercept - start.intercept),
        start.residuals + length * (end.residuals - start.residuals),
    )
