"""The search in a kernel's features, which ends with coefficients that are sums of floats.

Every constant here is tuning, and affects speed alone.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from rkhs_ref.core.arithmetic.arrays import FloatArray, IndexArray
from rkhs_ref.core.arithmetic.precision import precision
from rkhs_ref.search.minimiser.corrections import Corrections
from rkhs_ref.search.minimiser.dual import Dual, Point
from rkhs_ref.search.minimiser.faces import Pieces, nearest_rows
from rkhs_ref.search.minimiser.feature_maps import FeatureMap, midpoints
from rkhs_ref.search.minimiser.features import Features, NormalEquations
from rkhs_ref.search.minimiser.guess import smoothed_fit
from rkhs_ref.search.minimiser.interior import FeatureFit, solve_interior
from rkhs_ref.search.minimiser.nystrom import Nystrom

# With more rows than this, all are held at their bounds but the free ones and some to spare.
_ALL_ROWS_UP_TO, _SPARE, _SPARE_A_FEATURE = 3000, 300, 6
# A greater share of Σ|a| than this is no rounding error of Σa.
_BALANCE = 1e-9


def feature_points(dual: Dual, mapping: FeatureMap) -> Iterator[tuple[list[FloatArray], float]]:
    """Coefficients, as vectors to add up, and the intercept: first in floats, then more finely."""
    features = mapping.features
    fit = _fit(dual, features)
    if (point := _in_floats(dual, features, fit)) is not None:
        with precision(mapping.bits):
            intercept = float(
                midpoints(point.intercept - mapping.offset(point.coef) + mapping.centre)
            )
        yield [point.coef], intercept
    with precision(mapping.bits):
        corrected = Corrections(dual, mapping, fit).finished()
    yield corrected


def _fit(dual: Dual, features: Features) -> FeatureFit:
    """The interior point, on the rows near a smoothed fit if the others stay clear of it."""
    n, rank, pieces = len(dual.y), features.rank, Pieces(dual)
    if n > max(_ALL_ROWS_UP_TO, 2 * _SPARE_A_FEATURE * rank):
        _, guess = smoothed_fit(dual, Nystrom(features, np.zeros(n)))
        coef = guess.face.coef
        margins = pieces.margins(Point(coef, guess.intercept, dual.y - guess.values))
        size = int(np.count_nonzero(margins <= 0)) + max(_SPARE, _SPARE_A_FEATURE * rank)
        while 2 * size < n:
            rows = nearest_rows(margins, size)
            fit = _fit_rows(dual, features, coef, rows)
            crossed = pieces.margins(Point(coef, fit.intercept, fit.residuals)) < 0
            crossed[rows] = False
            # The rows held may also leave no way to restore the balance.
            is_balanced = abs(dual.imbalance(fit.coef)) <= _BALANCE * np.abs(fit.coef).sum()
            if is_balanced and not crossed.any():
                return fit
            # More than that come from a fit that the rows held have forced wild, and are no guide.
            if np.count_nonzero(crossed) < size:
                margins[crossed] = -np.inf
            size *= 2
    return solve_interior(dual, features, np.zeros(rank))


def _fit_rows(dual: Dual, features: Features, coef: FloatArray, rows: IndexArray) -> FeatureFit:
    """The fit to all the rows, with those outside `rows` held at `coef`."""
    held = coef.copy()
    held[rows] = 0.0
    part = replace(dual.rows(rows), total=-float(held.sum()))
    fit = solve_interior(part, features.part(rows), features.moments(held))
    residuals = dual.y - features.times(fit.weights) - fit.intercept
    response = np.zeros(len(coef))
    whole = FeatureFit(held, fit.weights, fit.intercept, residuals, response, held.copy())
    whole.coef[rows], whole.snapped[rows] = fit.coef, fit.snapped
    whole.residuals[rows], whole.response[rows] = fit.residuals, fit.response
    return whole


def _in_floats(dual: Dual, features: Features, fit: FeatureFit) -> Point | None:
    """A point that seems to meet the tolerance, with as many coefficients at a bound as can be."""
    for start in (fit.snapped, fit.coef):
        response = np.where(dual.free(start), fit.response, 0.0)
        equations = NormalEquations(features, response, dual.intercept)
        weights, shift = equations.solve(
            features.moments(start) - fit.weights, dual.imbalance(start)
        )
        coef = dual.clip(start - response * (features.times(weights) + shift))
        intercept = fit.intercept + shift
        point = Point(coef, intercept, dual.y - features.times(features.moments(coef)) - intercept)
        if dual.gap(point) <= 2 * dual.allowance(point):
            return point
    return None
