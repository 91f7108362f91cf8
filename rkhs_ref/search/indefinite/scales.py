"""The distances over which a function's values change."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from rkhs_ref.core.arithmetic.arrays import FloatArray

# A design's Gram matrix once it is placed in the domain; None if that has no finite value.
Gram: TypeAlias = Callable[[FloatArray], FloatArray | None]

# The wider range is tried only if the usual one has no scale, as it has more peaks of rounding.
_USUAL, _WIDE = np.ldexp(1.0, np.arange(-24, 20)), np.ldexp(1.0, np.arange(-44, 44))
# Each axis gets a length scale of its own in up to this many dimensions.
_SEPARATE_AXES = 5
# About a third of what a typical kernel's matrix changes by at its length scale.
_CLEAR_CHANGE = 0.08


@dataclass(frozen=True, eq=False)
class LengthScales:
    # The length scale along each axis.
    units: FloatArray
    # The main length scale in a general direction, and the shortest one.
    length: float = 1.0
    shortest: float = 1.0

    def steps(self, multiples: tuple[float, ...], ratio: float, farthest: float) -> list[float]:
        """These multiples of the length scale, then steps of `ratio`, if not 0, to any others."""
        scales = [self.length * factor for factor in multiples]
        low, high = min(scales), max(scales)
        while ratio and (low := low / ratio) >= self.shortest / 16:
            scales.append(low)
        while ratio and (high := high * ratio) <= farthest:
            scales.append(high)
        return scales


def three_points(dimension: int) -> FloatArray:
    """Points in general position, about 1 apart."""
    angles = np.outer([1.0, 2.4, 3.7], np.arange(1, dimension + 1) ** 0.7)
    return np.asarray((0.7 + 0.3 * np.sin(angles)) * [[0.3], [0.8], [-0.5]] / np.sqrt(dimension))


def find_scales(
    gram: Gram, dimension: int, eps: float = 2.0**-52, least: float = 0.0
) -> LengthScales:
    """`eps` is that of the values. A function with no length scale above `least` gets 1."""
    pattern = three_points(dimension)
    for tried in (_USUAL, _WIDE):
        if found := _peaks(gram, pattern, eps, tried, least):
            break
    else:
        tried = _USUAL
    length, shortest = found or (1.0, 1.0)
    units = np.full(dimension, length)
    for axis in range(dimension) if 1 < dimension <= _SEPARATE_AXES else ():
        along = _peaks(
            gram, pattern * np.sqrt(dimension) * np.eye(dimension)[axis], eps, tried, least
        )
        units[axis] = along[0] if along and along[0] > 2 * length else length
    return LengthScales(units, length, shortest)


def _peaks(
    gram: Gram, pattern: FloatArray, eps: float, tried: FloatArray, least: float
) -> tuple[float, float] | None:
    """The main and the least scale at which doubling the pattern changes its matrix most."""
    found = [gram(pattern * scale) for scale in tried]
    example = next((matrix for matrix in found if matrix is not None), None)
    if example is None:
        return None
    grams = np.array([example * np.nan if matrix is None else matrix for matrix in found])
    sizes = np.abs(grams).max(axis=(1, 2))
    shapes = grams / sizes[:, None, None]
    change = np.nan_to_num(np.abs(np.diff(shapes, axis=0)).max(axis=(1, 2)))
    if sizes[0] <= sizes[6] / 16:
        # A kernel that vanishes at 0 has mere rounding, or a guard against 0/0, close to there.
        faint = sizes[:-1] < min(1.0, np.nanmax(sizes)) / 256
        change[faint | (tried[:-1] < 2.0**-15)] = np.inf
    peaks, steady = [], []
    for index in range(1, len(change) - 1):
        if tried[index] > least and change[index + 1] <= change[index] > change[index - 1]:
            # The root of a rounding error makes peaks too, but with no steady rise before them.
            rise = change[max(index - 4, 0) : index + 1]
            if len(rise) == 5 and rise[0] > 0 and (np.diff(rise) > 0).all():
                steady.append(index)
            if (1e3 * eps if index in steady else 64 * np.sqrt(eps)) < change[index] < np.inf:
                peaks.append(index)
    if not peaks:
        return None
    clear = (index for index in peaks if index in steady and change[index] >= _CLEAR_CHANGE)
    high = (index for index in peaks if change[index] >= change[peaks].max() / 3)
    main = next(clear, None) or next(high)
    return float(tried[main]), float(tried[peaks[0]])
