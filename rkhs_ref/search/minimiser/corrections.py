"""Iterative refinement of a fit in features, whose coefficients become sums of floats.

f = K·a equals the fit Φw only if Φᵀa = w, and with an intercept Σa = 0, to many more digits than a
float has. What is left of each equation is kept in Arb, and each correction is found in floats.
"""

import numpy as np

from rkhs_ref.core.arithmetic.arrays import FloatArray
from rkhs_ref.core.arithmetic.exact_products import exact_combination
from rkhs_ref.core.arithmetic.flint_arrays import Balls
from rkhs_ref.core.arithmetic.rounding import UNIT
from rkhs_ref.search.minimiser.dual import Dual, Point
from rkhs_ref.search.minimiser.feature_maps import FeatureMap, midpoints
from rkhs_ref.search.minimiser.features import NormalEquations
from rkhs_ref.search.minimiser.interior import FeatureFit

_MAX_TERMS = 48
# How often the residuals' rounding is undone, and how often the intercept's.
_RESIDUAL_ROUNDS, _MAX_TILTS = 2, 4
# A weight moves freely if the free rows' curvature along it is this many times the penalty's.
_LOOSE = 1e3


class Corrections:
    """It must be made and used at a precision of `mapping.bits`."""

    def __init__(self, dual: Dual, mapping: FeatureMap, fit: FeatureFit) -> None:
        self._dual, self._mapping, self._fit = dual, mapping, fit
        self._equations = NormalEquations(mapping.features, fit.response, dual.intercept)
        self._terms: list[FloatArray] = []
        self._weights, self._intercept = Balls.of(fit.weights), Balls.of(fit.intercept)
        # Φᵀa − w, Σa, and what the problem's intercept is less than the fit's.
        self._excess, self._imbalance = -self._weights, Balls.of(0.0)
        self._offset = Balls.of(-mapping.centre)
        self._add(fit.coef)

    def finished(self) -> tuple[list[FloatArray], float]:
        """The vectors that add up to the coefficients, and the intercept."""
        dual, fit = self._dual, self._fit
        for _ in range(_RESIDUAL_ROUNDS):
            residuals = Balls.of(dual.y) - self._mapping.values(self._weights) - self._intercept
            wanted = fit.residuals + dual.curvature * sum(self._terms[1:])
            self._correct(fit.response * (midpoints(residuals) - wanted))
        self._settle()
        intercept = float(midpoints(self._intercept - self._offset))
        objective = float(fit.weights @ fit.weights) / 2 + dual.losses(fit.residuals)
        misses: dict[int, float] = {}
        for tilts_left in reversed(range(_MAX_TILTS + 1)):
            miss = float(midpoints(intercept - (self._intercept - self._offset)))
            misses[len(self._terms)] = abs(miss)
            gap = dual.gap(Point(fit.coef, fit.intercept, fit.residuals - miss))
            matters = abs(miss) > UNIT * dual.spread and gap > dual.rtol * objective + dual.atol
            if not (matters and tilts_left):
                break
            self._tilt(miss)
            self._settle()
        return self._terms[: min(misses, key=misses.__getitem__)], intercept

    def _tilt(self, rise: float) -> None:
        """Raise the fit's value at the origin, which is the intercept, and barely move the rest.

        Far from the origin the intercept is huge, and rounding it would shift every value.
        """
        origin, lengths = self._mapping.origin, self._mapping.features.lengths
        is_loose = lengths**2 * self._fit.response.max() > _LOOSE
        tilt, shift = self._equations.solve(np.where(is_loose, origin, 0.0), 1.0)
        # What the coefficients cannot follow, the next correction takes back.
        lost_tilt, lost_shift = self._equations.solve(tilt, 0.0)
        scale = float(rise / (origin @ (tilt - lost_tilt) + (shift - lost_shift)))
        self._move(scale * tilt, scale * shift)

    def _settle(self) -> None:
        """Correct until K·a is within a small share of an ulp of Φw."""
        mapping = self._mapping
        while len(self._terms) < _MAX_TERMS:
            error = mapping.features.lengths @ np.abs(midpoints(self._excess))
            error += mapping.imbalance_cost(float(midpoints(self._imbalance)))
            if not error > UNIT**1.25 * self._dual.spread:
                break
            self._correct(np.zeros(len(self._dual.y)))

    def _correct(self, change: FloatArray) -> None:
        """A Newton step, in which the coefficients would move by `change` if the fit stayed."""
        features = self._mapping.features
        step, shift = self._equations.solve(
            midpoints(self._excess) + features.moments(change),
            float(midpoints(self._imbalance) + change.sum()),
        )
        self._move(step, shift)
        self._add(change - self._fit.response * (features.times(step) + shift))

    def _move(self, step: FloatArray, shift: float) -> None:
        self._weights, self._excess = self._weights + Balls.of(step), self._excess - Balls.of(step)
        self._intercept += shift

    def _add(self, term: FloatArray) -> None:
        if not np.isfinite(term).all():
            raise np.linalg.LinAlgError("a correction overflowed")
        self._terms.append(term)
        self._excess += self._mapping.moments(term)
        self._offset += self._mapping.offset(term)
        if self._dual.intercept:
            self._imbalance += Balls.of(exact_combination([term], np.ones((len(term), 1))))[0]
