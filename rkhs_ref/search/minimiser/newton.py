"""One proximal-point step on the dual, solved by semismooth Newton with an exact line search.

A step from the centre c adds Σ sᵢ(aᵢ − cᵢ)²/2 to the dual. For given residuals r the best
coefficients are then a(r) = clip((s·c + r ∓ ε)/(s + Q)), and the step ends at the point whose
coefficients equal a(its residuals). Newton's system involves only the rows that are not clipped.
"""

import numpy as np

from rkhs_ref.core.arithmetic.arrays import FloatArray
from rkhs_ref.core.arithmetic.rounding import UNIT
from rkhs_ref.search.minimiser.bordered import BorderedCholesky
from rkhs_ref.search.minimiser.cholesky import precision_for
from rkhs_ref.search.minimiser.dual import ONTO_THE_BOX, Dual, Point
from rkhs_ref.search.minimiser.faces import Face, Pieces
from rkhs_ref.search.minimiser.gram import Gram

# A step counts as solved once what is left of it is this small beside the distance moved.
_INEXACTNESS = 0.3
_MAX_STEPS = 40
# Residuals are recomputed once the moves behind them add up to this many times the coefficients.
_MAX_DRIFT = 1e4


class Newton:
    # The iterate, and the end of its last step, of which the line search took a part.
    _point: Point
    _target: Point
    stiffness: FloatArray

    def __init__(self, dual: Dual, gram: Gram) -> None:
        self._dual, self._gram, self._pieces = dual, gram, Pieces(dual)
        self._travelled = 0.0

    def place(self, point: Point, centre: FloatArray, face: Face | None = None) -> None:
        """Start at `point`, which need not lie in the box, with a guess at the step's last face."""
        self._point = self._target = point
        self._centre = self._dual.clip(centre * ONTO_THE_BOX)
        self._face: Face | None = face or self._pieces.face_holding(self._centre)

    def set_stiffness(self, stiffness: FloatArray) -> None:
        self.stiffness, self._ridge = stiffness, stiffness + self._dual.curvature
        dtype = precision_for(self._gram, self._ridge, 1e-4)
        self._system = BorderedCholesky(self._gram, self._ridge, dtype)

    def evaluated(self, coef: FloatArray, intercept: float) -> Point:
        """The point with these coefficients, and residuals free of earlier moves' rounding."""
        point = self._moved(Point(np.zeros_like(coef), 0.0, self._dual.y), coef, intercept)
        self._travelled = 0.0
        return point

    def candidate(self) -> Point:
        """The point of the box nearest the last target."""
        if self._travelled > _MAX_DRIFT * np.abs(self._point.coef).max():
            self._point, self._target = (
                self.evaluated(*at[:2]) for at in (self._point, self._target)
            )
        self._target = self._moved(
            self._target, self._dual.clip(self._target.coef) - self._target.coef
        )
        return self._target

    def step(self) -> int | None:
        """Move the centre and return how many Newton steps that took, or None if they stalled."""
        pull = self.stiffness * self._centre - self._pieces.shift
        pieces = (pull + self._point.residuals) / self._ridge
        # A smaller s magnifies the old residuals, so the last face is the better first guess.
        guess, self._face = self._face, None
        face = guess or self._pieces.face(pieces)
        for steps in range(1, _MAX_STEPS + 1):
            self._aim(face, pull)
            steepness, length = self._line_search(pieces)
            self._point = _between(self._point, self._target, length)
            pieces = (pull + self._point.residuals) / self._ridge
            previous, face = face, self._pieces.face(pieces)
            if length > 0.99 and face.same_as(previous):
                # These coefficients equal a(r), without the rounding that dividing by s magnifies.
                self._point = self._target
                face = Face(self._dual.clip(self._target.coef), face.inside)
            elif previous is guess or not self._nearly_solved(face.coef, steepness):
                continue
            self._centre, self._face = face.coef, face
            return steps
        return None

    def _line_search(self, pieces: FloatArray) -> tuple[float, float]:
        """How steeply the primal objective falls towards the target, and the best length."""
        point, target = self._point, self._target
        fall, shift = point.residuals - target.residuals, target.intercept - point.intercept
        steepness = float(fall @ (self._pieces.face(pieces).coef - point.coef))
        steepness += shift * self._dual.imbalance(point.coef)
        penalty = float((fall - shift) @ (target.coef - point.coef))
        return steepness, self._pieces.step_length(pieces, fall, self._ridge, steepness, penalty)

    def _nearly_solved(self, coef: FloatArray, steepness: float) -> bool:
        left, moved = (
            self.stiffness @ np.square(coef - at) for at in (self._point.coef, self._centre)
        )
        return max(steepness, float(left)) <= _INEXACTNESS * float(moved)

    def _aim(self, face: Face, pull: FloatArray) -> None:
        """Move the target to the end of the Newton step, by a correction to the last target."""
        free = face.free
        target = self._moved(self._target, np.where(free, 0.0, face.coef - self._target.coef))
        defect = (pull * face.inside).sum(axis=0) + target.residuals - self._ridge * target.coef
        if not self._dual.intercept:
            self._target = self._moved(target, self._system.solve(free, defect[:, None])[:, 0])
            return
        change, response = self._system.solve(free, np.column_stack([defect, free])).T
        excess = self._dual.imbalance(target.coef) + change.sum()
        if free.any():
            shift = float(excess / response.sum())
        elif abs(excess) <= 16 * UNIT * np.abs(target.coef).sum():
            shift = self._point.intercept - target.intercept
        else:
            # The intercept then has no curvature. Aim past every kink; the line search stops short.
            reach = 2 * np.abs(pull + self._point.residuals).max() * np.sign(excess)
            shift = float(self._point.intercept + reach - target.intercept)
        self._target = self._moved(target, change - shift * response, shift)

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
