"""The dual for K = ΦΦᵀ, by Mehrotra's interior-point method.

The weights w are unknowns of their own, tied to the coefficients by w = Φᵀa. So no product ΦΦᵀa,
which may cancel in every digit, is formed, and neither the features' scales nor λ limit accuracy.
"""

from typing import NamedTuple

import numpy as np

from rkhs_ref.core.arithmetic.arrays import FloatArray
from rkhs_ref.core.arithmetic.rounding import TINY, UNIT
from rkhs_ref.runtime.cores import cores_from_blas
from rkhs_ref.search.minimiser.dual import HUGE, Dual
from rkhs_ref.search.minimiser.faces import Pieces
from rkhs_ref.search.minimiser.features import Features, NormalEquations

_MAX_STEPS = 120
# Steps that may fail to halve the gap.
_PATIENCE = 16
_TO_THE_BOUNDARY = 0.995
_RIDGE_TRIALS = 6
# How a piece's distances from its lower and its upper bound change as it grows.
_SIDES = np.array([1.0, -1.0])[:, None, None]


class FeatureFit(NamedTuple):
    coef: FloatArray
    weights: FloatArray
    intercept: float
    # The residuals for which these coefficients are the best, and how they respond to a change.
    residuals: FloatArray
    response: FloatArray
    # `coef`, with those that are all but at a bound put on it.
    snapped: FloatArray


class _State(NamedTuple):
    """An iterate, or a step. Each piece has a slack and a multiplier at each of its two bounds."""

    pieces: FloatArray
    slack: FloatArray
    multiplier: FloatArray
    weights: FloatArray
    intercept: float

    def moved(self, step: "_State", length: float) -> "_State":
        return _State(
            self.pieces + length * step.pieces,
            self.slack + length * step.slack,
            self.multiplier + length * step.multiplier,
            self.weights + length * step.weights,
            self.intercept + length * step.intercept,
        )

    @property
    def gap(self) -> float:
        return float(np.vdot(self.slack, self.multiplier))

    def longest(self, step: "_State") -> float:
        """The length at which a slack or a multiplier reaches 0."""
        fall = min((step.slack / self.slack).min(), (step.multiplier / self.multiplier).min())
        return float(-1 / fall) if fall < 0 else np.inf


@cores_from_blas()
def solve_interior(dual: Dual, features: Features, fixed_moments: FloatArray) -> FeatureFit:
    """`fixed_moments` is what rows outside this dual add to Φᵀa."""
    pieces = Pieces(dual)
    state = _start(dual, pieces, features.rank)
    # With no tolerance at all, this is where it ends.
    least_goal = UNIT**3 * state.gap
    best, waited, ridge = np.inf, 0, 0.0
    for steps in range(_MAX_STEPS):
        newton = _Newton(dual, pieces, features, fixed_moments, state, ridge)
        ridge = newton.ridge
        gap = state.gap + newton.misfit if ridge else state.gap
        best, waited = (gap, 0) if gap < best / 2 else (best, waited + 1)
        value = float(state.weights @ state.weights) / 2 + dual.losses(newton.residuals)
        goal = max(dual.rtol * value + dual.atol, least_goal)
        if steps > 1 and (gap <= goal / 2 or waited > _PATIENCE):
            break
        step = newton.step(0.0)
        if dual.is_bounded:
            predicted = state.moved(step, min(1.0, state.longest(step))).gap
            # Aiming far below the goal would only cost accuracy.
            aim = max(min(predicted / state.gap, 1.0) ** 3 * state.gap, goal / 8)
            step = newton.step(aim / state.slack.size - step.slack * step.multiplier)
            moved = state.moved(step, min(1.0, _TO_THE_BOUNDARY * state.longest(step)))
        else:
            moved = state.moved(step, 1.0)._replace(multiplier=state.multiplier)
        if not (0 < moved.gap < np.inf and np.isfinite(moved.weights).all()):
            break
        state = moved
    return _fit(dual, pieces, state, newton.response)


def _start(dual: Dual, pieces: Pieces, rank: int) -> _State:
    """The middle of the box, with about equal products of slack and multiplier."""
    half = np.maximum(pieces.upper / 2 - pieces.lower / 2, TINY**0.5)
    force = np.abs(dual.y).mean() + dual.epsilon + dual.spread if dual.is_bounded else 1 / HUGE**2
    multiplier = force * np.maximum(half.mean() / half, 1.0)
    both_sides = np.array([half, half]), np.array([multiplier, multiplier])
    return _State(pieces.lower + half, *both_sides, np.zeros(rank), 0.0)


def _fit(dual: Dual, pieces: Pieces, state: _State, response: FloatArray) -> FeatureFit:
    at_lower, at_upper = 2 * state.slack / state.slack.sum(axis=0) < state.multiplier / dual.spread
    snapped = np.where(at_lower, pieces.lower, np.where(at_upper, pieces.upper, state.pieces))
    implied = dual.curvature * state.pieces + pieces.shift - (_SIDES * state.multiplier).sum(axis=0)
    return FeatureFit(
        dual.clip(state.pieces.sum(axis=0)),
        state.weights,
        state.intercept,
        implied.mean(axis=0),
        response.sum(axis=0),
        snapped.sum(axis=0),
    )


class _Newton:
    """The optimality conditions, linearised at one iterate."""

    def __init__(
        self,
        dual: Dual,
        pieces: Pieces,
        features: Features,
        fixed: FloatArray,
        state: _State,
        ridge: float,
    ) -> None:
        self._dual, self._features, self._fixed, self._state = dual, features, fixed, state
        self.residuals = dual.y - features.times(state.weights) - state.intercept
        self._force = self.residuals - pieces.shift - dual.curvature * state.pieces
        self._ratio = state.multiplier / state.slack
        # A ridge shortens the steps of the freest rows, where floats could not resolve them.
        for _ in range(_RIDGE_TRIALS):
            self.ridge = ridge
            self.response = 1 / (self._ratio.sum(axis=0) + dual.curvature + ridge)
            self._equations = NormalEquations(features, self.response.sum(axis=0), dual.intercept)
            if self._equations.is_accurate():
                break
            ridge = 10 / self.response.max()

    @property
    def misfit(self) -> float:
        """What the residuals' distance from those that the multipliers imply may add to the gap."""
        state = self._state
        error = self._force + state.multiplier[0] - state.multiplier[1]
        return float(np.vdot(np.abs(error), state.slack.sum(axis=0)))

    def step(self, products: FloatArray | float) -> _State:
        """The step after which each slack times its multiplier would be `products`."""
        state, features = self._state, self._features
        push = products / state.slack
        change = self.response * (self._force + push[0] - push[1])
        coef = (state.pieces + change).sum(axis=0)
        weights, intercept = self._equations.solve(
            features.moments(coef) + self._fixed - state.weights, self._dual.imbalance(coef)
        )
        change -= self.response * (features.times(weights) + intercept)
        slack = _SIDES * change
        multiplier = push - state.multiplier - self._ratio * slack
        return _State(change, slack, multiplier, weights, intercept)
