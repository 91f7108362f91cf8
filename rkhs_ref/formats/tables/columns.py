"""How a problem's X and y were made from a table."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from rkhs_ref.core.arithmetic.arrays import FloatArray, Mask


@dataclass(frozen=True, eq=False)
class Columns:
    """Column j of X is (the column named features[j] − centre[j]) / scale[j]."""

    target: str
    features: list[str]
    centre: FloatArray
    scale: FloatArray

    @classmethod
    def unchanged(cls, target: str, features: list[str]) -> Self:
        return cls(target, features, np.zeros(len(features)), np.ones(len(features)))

    @classmethod
    def standardizing(
        cls, target: str, features: list[str], values: FloatArray, weights: FloatArray
    ) -> Self:
        """Mean 0 and population standard deviation 1. A constant column becomes all zeros."""
        counted, shares = values[weights > 0], weights[weights > 0] / weights.max()
        # Taking out a power of two changes no rounding, and keeps the squares in range.
        exponent = np.frexp(np.abs(counted).max(axis=0))[1]
        unit = np.ldexp(counted, -exponent)
        mean = np.average(unit, axis=0, weights=shares)
        deviation = np.ldexp(np.sqrt(np.average((unit - mean) ** 2, 0, shares)), exponent)
        constant = (np.ptp(unit, axis=0) == 0) | (deviation == 0)
        centre = np.where(constant, counted[0], np.ldexp(mean, exponent))
        return cls(target, features, centre, np.where(constant, 1.0, deviation))

    def apply(self, values: FloatArray) -> FloatArray:
        with np.errstate(over="ignore"):
            return (values - self.centre) / self.scale


def varying(values: FloatArray, weights: FloatArray) -> Mask:
    """Which columns take more than one value in the rows that count."""
    counted = values[weights > 0]
    return np.asarray((counted != counted[0]).any(axis=0))


def spread(values: FloatArray, weights: FloatArray) -> float:
    """The root of the total variance: a typical distance, whatever the data's units."""
    deviations = Columns.standardizing("", [], values, weights).scale
    return math.hypot(*deviations[varying(values, weights)]) or 1.0
