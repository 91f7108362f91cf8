"""The dual with K replaced by ΦΦᵀ + diag(ridge), solved by Newton's method on the weights w.

The ridge smooths the loss: each coefficient is a clipped linear function of its row's residual, and
at the solution w = Φᵀa. A Newton step costs two products with Φ, and a factor over the free rows.
"""

from typing import NamedTuple

import numpy as np

from rkhs_ref.core.arithmetic.arrays import FloatArray, Mask
from rkhs_ref.search.minimiser.dual import Dual
from rkhs_ref.search.minimiser.faces import Face, Pieces
from rkhs_ref.search.minimiser.features import Features, NormalEquations

# A factor serves until this share of its rows have changed.
_STALE_SHARE = 0.04
# With no free row the intercept has no curvature. This share of a row's lets it step far.
_LEAST_CURVATURE = 1e-3


class SmoothedFit(NamedTuple):
    weights: FloatArray
    intercept: float
    # Φ·weights + intercept.
    values: FloatArray
    face: Face


class Smoothed:
    def __init__(self, dual: Dual, features: Features, ridge: FloatArray) -> None:
        self._dual, self._features, self.ridge = dual, features, ridge
        self.pieces = Pieces(dual)
        self._factored: Mask | None = None

    def newton_step(
        self, pull: FloatArray, centre: FloatArray, fit: SmoothedFit
    ) -> tuple[SmoothedFit, float]:
        """A step towards w = Φᵀ(a − centre), where a has the pieces (pull − values)/ridge.

        Also returns the share of the step that the line search took.
        """
        face = fit.face
        slope = self._features.moments(face.coef - centre) - fit.weights
        imbalance = self._dual.imbalance(face.coef)
        weights, intercept = self._equations(face.free).solve(slope, imbalance)
        rise = self._features.times(weights).astype(np.float64) + intercept
        steepness = float(slope @ weights) + imbalance * intercept
        length = self.pieces.step_length(
            (pull - fit.values) / self.ridge, rise, self.ridge, steepness, float(weights @ weights)
        )
        moved = fit.weights + length * weights, fit.intercept + length * intercept
        return self.fit(pull, *moved, fit.values + length * rise), length

    def fit(
        self, pull: FloatArray, weights: FloatArray, intercept: float, values: FloatArray
    ) -> SmoothedFit:
        return SmoothedFit(
            weights, intercept, values, self.pieces.face((pull - values) / self.ridge)
        )

    def _equations(self, free: Mask) -> NormalEquations:
        changed = np.inf if self._factored is None else np.count_nonzero(free != self._factored)
        if changed > _STALE_SHARE * np.count_nonzero(free):
            theta = free / self.ridge
            if not free.any():
                theta[0] = _LEAST_CURVATURE / self.ridge[0]
            self._normal = NormalEquations(self._features, theta, self._dual.intercept)
            self._factored = free
        return self._normal
