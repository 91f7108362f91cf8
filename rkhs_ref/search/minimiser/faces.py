"""The best coefficients for given residuals, and the exact line search built on them."""

from typing import NamedTuple

import numpy as np

from rkhs_ref.core.arithmetic.arrays import FloatArray, IndexArray, Mask
from rkhs_ref.search.minimiser.dual import Dual, Point


class Face(NamedTuple):
    """Coefficients in the box, and which of their pieces lie inside it."""

    coef: FloatArray
    inside: Mask

    @property
    def free(self) -> Mask:
        return np.asarray(self.inside[0] | self.inside[-1])

    def same_as(self, other: "Face") -> bool:
        return bool(
            (self.inside == other.inside).all() and (self.free | (self.coef == other.coef)).all()
        )


class Pieces:
    """The a that maximises a·t − ε|a| − ridge·a²/2 over the box is a sum of clipped pieces.

    They are (t − shift)/ridge. With a tube there is a positive and a negative one, else just one.
    """

    def __init__(self, dual: Dual) -> None:
        zero, tubed = np.zeros_like(dual.y), dual.epsilon > 0
        self.lower = np.array([zero, dual.lower] if tubed else [dual.lower])
        self.upper = np.array([dual.upper, zero] if tubed else [dual.upper])
        self.shift = np.array([[dual.epsilon], [-dual.epsilon]] if tubed else [[0.0]])
        self._curvature = dual.curvature

    def face(self, pieces: FloatArray) -> Face:
        clipped = np.minimum(np.maximum(pieces, self.lower), self.upper)
        return Face(clipped.sum(axis=0), clipped == pieces)

    def face_holding(self, coef: FloatArray) -> Face:
        return Face(coef, (self.lower < coef) & (coef < self.upper))

    def step_length(
        self,
        pieces: FloatArray,
        fall: FloatArray,
        ridge: FloatArray,
        steepness: float,
        penalty: float,
    ) -> float:
        """The best share of a step that lowers the residuals by `fall`.

        The primal objective falls with this `steepness` at first, and `penalty` is the curvature of
        its quadratic term. Its derivative has a kink wherever a piece meets a bound.
        """
        if not steepness > 0:
            return 1.0
        speed = fall / ridge
        first, second = (pieces - self.lower) / speed, (pieces - self.upper) / speed
        enter = np.maximum(np.minimum(first, second), 0.0)
        leave = np.minimum(np.maximum(first, second), 1.0)
        active = leave > enter
        enter, leave, bend = enter[active], leave[active], (speed * fall)[active.nonzero()[1]]
        late, early = enter > 0, leave < 1
        first_bend = max(penalty, 0.0) + bend[~late].sum()
        times = np.concatenate([[0.0], enter[late], leave[early], [1.0]])
        order = np.argsort(times)
        times = times[order]
        bends = np.concatenate([[first_bend], bend[late], -bend[early], [0.0]])[order].cumsum()
        rises = np.concatenate([[0.0], np.maximum(bends[:-1], 0.0) * (times[1:] - times[:-1])])
        return float(np.interp(steepness, rises.cumsum(), times))

    def margins(self, point: Point) -> FloatArray:
        """How far each residual may move before its coefficient must; −∞ for a free row."""
        force = point.residuals - self._curvature * point.coef - self.shift
        held = np.minimum(np.maximum(point.coef, self.lower), self.upper)
        margin = np.where(held == self.upper, force, np.where(held == self.lower, -force, -np.inf))
        return np.asarray(margin.min(axis=0))


def nearest_rows(margins: FloatArray, count: int) -> IndexArray:
    """The rows with the least margins, in order."""
    return np.sort(np.argpartition(margins, min(count, len(margins)) - 1)[:count])
