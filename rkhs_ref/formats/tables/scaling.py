"""The centres and scales of weighted data, which make defaults independent of its units."""

import math

import numpy as np

from rkhs_ref.core.arithmetic.arrays import FloatArray, Mask


def moments(values: FloatArray, weights: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Each column's mean and population standard deviation; for a constant, its value and 1."""
    counted, shares = values[weights > 0], weights[weights > 0] / weights.max()
    # Taking out a power of two changes no rounding, and keeps the squares in range.
    exponent = np.frexp(np.abs(counted).max(axis=0))[1]
    unit = np.ldexp(counted, -exponent)
    mean = np.average(unit, axis=0, weights=shares)
    deviation = np.ldexp(np.sqrt(np.average((unit - mean) ** 2, 0, shares)), exponent)
    constant = (np.ptp(unit, axis=0) == 0) | (deviation == 0)
    centre = np.where(constant, counted[0], np.ldexp(mean, exponent))
    return centre, np.where(constant, 1.0, deviation)


def standardized(values: FloatArray, weights: FloatArray) -> FloatArray:
    centre, scale = moments(values, weights)
    return (values - centre) / scale


def varying(values: FloatArray, weights: FloatArray) -> Mask:
    """Which columns take more than one value in the rows that count."""
    counted = values[weights > 0]
    return np.asarray((counted != counted[0]).any(axis=0))


def spread(values: FloatArray, weights: FloatArray) -> float:
    """The root of the total variance: a typical distance between rows."""
    return math.hypot(*moments(values, weights)[1][varying(values, weights)]) or 1.0


def weighted_median(values: FloatArray, weights: FloatArray) -> float:
    # A power of two keeps the sum in range, and whole weights exact.
    shares = np.ldexp(weights, -np.frexp(weights.max())[1])
    return float(np.quantile(values, 0.5, weights=shares, method="inverted_cdf"))


def typical_residual(y: FloatArray, weights: FloatArray, *, centred: bool) -> float:
    """The median of the non-zero distances from y's median, or from 0; 1 if there are none."""
    distances = np.abs(y - weighted_median(y, weights) if centred else y)
    weights = np.where(distances > 0, weights, 0.0)
    return weighted_median(distances, weights) if weights.any() else 1.0
