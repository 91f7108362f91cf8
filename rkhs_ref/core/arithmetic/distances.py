"""Sums of powers of scaled differences, in plain floats. Part of the trusted core."""

from fractions import Fraction
from itertools import cycle
from typing import Literal, TypeAlias

import numpy as np
from scipy.spatial.distance import cdist

from rkhs_ref.core.arithmetic.arrays import FloatArray

# One positive number for each column, or a single one for all.
Scales: TypeAlias = tuple[Fraction, ...]
Order: TypeAlias = Literal[1, 2]


def float_distances(X: FloatArray, Y: FloatArray, scales: Scales, power: Order) -> FloatArray:
    """The matrix of Σ (|xⱼ − yⱼ|/sⱼ)^power. `Bounded.distances` counts the roundings made here."""
    # Removing each scale's power of two first keeps the terms from over- or underflowing.
    factors = [_factored(scale, power) for scale in scales]
    shifts, weights = [-exponent for exponent, _ in factors], [weight for _, weight in factors]
    left, right = np.ldexp(X, shifts), np.ldexp(Y, shifts)
    if not (np.isfinite(left).all() and np.isfinite(right).all()):
        return _scaled_after_subtracting(X, Y, shifts, weights, power)
    metric: Literal["sqeuclidean", "cityblock"] = "sqeuclidean" if power == 2 else "cityblock"
    if len(scales) > 1:
        return np.asarray(cdist(left, right, metric, w=np.array(weights)), dtype=np.float64)
    totals = np.asarray(cdist(left, right, metric), dtype=np.float64)
    totals *= weights[0]
    return totals


def _factored(scale: Fraction, power: int) -> tuple[int, float]:
    """e, and the float nearest to (2ᵉ/scale)^power, where 1 < 2ᵉ/scale < 4."""
    top, bottom = scale.as_integer_ratio()
    exponent = top.bit_length() - bottom.bit_length() + 1
    top, bottom = top << max(-exponent, 0), bottom << max(exponent, 0)
    return exponent, bottom**power / top**power


def _scaled_after_subtracting(
    X: FloatArray, Y: FloatArray, shifts: list[int], weights: list[float], power: int
) -> FloatArray:
    """For coordinates that would overflow if enlarged. Those to be shrunk still are first."""
    totals = np.zeros((len(X), len(Y)))
    for x, y, shift, weight in zip(X.T, Y.T, cycle(shifts), cycle(weights)):
        differences = np.ldexp(x, min(shift, 0))[:, None] - np.ldexp(y, min(shift, 0))
        sizes = np.abs(np.ldexp(differences, max(shift, 0)))
        totals += (sizes * sizes if power == 2 else sizes) * weight
    return totals
