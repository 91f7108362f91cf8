"""Squared distances by a matrix product, as ‖x‖² + ‖y‖² − 2xᵀy about a centre among the points.

Let x and y be the centred, scaled rows, N = ‖x‖² + ‖y‖², and m the most roundings that a term meets
in a dot product. In units of UNIT·N, the result errs by at most: 8 for centring and scaling, which
move each coordinate by γ(2) of itself; 4 for rounding 1/scale; m for the norms; 2m for the product,
whose terms add up to at most 2N in size; and 1 for all that is of second order or has underflowed.

Where ‖x − y‖² is small beside N that would swamp it, so those entries subtract first.
"""

from functools import reduce
from typing import NamedTuple

import numpy as np

from rkhs_ref.core.arithmetic.arrays import FloatArray, blocks
from rkhs_ref.core.arithmetic.distances import Scales
from rkhs_ref.core.arithmetic.exact import nearest_float
from rkhs_ref.core.arithmetic.rounding import SAFELY_NORMAL, TINY, cover, gamma

# A pair is close if s = ‖x − y‖² is under this share of ‖x‖². For any other, ‖y‖² ≤ 2‖x‖² + 2s
# gives N ≤ 3‖x‖² + 2s ≤ 50s, and 51 allows for having tested the computed s and ‖x‖².
_CLOSE, _NORMS_OVER_DISTANCE = 1 / 16, 51
# Long rows are multiplied this many columns at a time, so that each sum, and its bound, is short.
_DEPTH = 200
# Subtracting first is quicker for fewer terms than this in all, or if this share of pairs is close.
_FEW_TERMS, _MANY_CLOSE = 2**15, 1 / 12


class SquaredDistances(NamedTuple):
    """Each value is at least `least` ≥ 0, and errs by at most min(relative·value + TINY, cap)."""

    values: FloatArray
    least: float
    relative: float
    cap: float


class Centred:
    """Some rows of points. Any centre is right, and one among the points is tight."""

    def __init__(self, points: FloatArray, centre: FloatArray) -> None:
        self.points, self._centre = points, centre
        self._factors: dict[tuple[Scales, bool], FloatArray] = {}

    def squared_distances(self, other: "Centred", scales: Scales) -> SquaredDistances | None:
        """None if this method does not suit, or would leave the range of floats."""
        d = self.points.shape[1]
        if (
            len(self.points) * len(other.points) * d < _FEW_TERMS
            or self._centre is not other._centre
        ):
            return None
        left, right = self._factor(scales, True), other._factor(scales, False)
        norms = float(left[:, d].max() + right[:, d + 1].max())
        if not norms < 1 / SAFELY_NORMAL:
            return None
        parts = blocks(d + 2, _DEPTH)
        values = reduce(_add_into, (left[:, part] @ right[:, part].T for part in parts))
        least, limits = float(values.min()), _CLOSE * left[:, d, None]
        close = np.flatnonzero(values < limits if least < limits.max() else False)
        if len(close) > _MANY_CLOSE * values.size:
            return None
        if len(close):
            i, j = np.divmod(close, len(right))
            # These err by γ(d + 6) of themselves: 3 roundings are squared, and d more follow.
            differences = self.points.take(i, 0) - other.points.take(j, 0)
            differences *= _inverses(scales)
            values.put(close, np.einsum("ij,ij->i", differences, differences))
            least = 0.0
        return SquaredDistances(values, least, *_error_bounds(d, len(parts), norms, least))

    def _factor(self, scales: Scales, is_left: bool) -> FloatArray:
        """The rows [−2x, ‖x‖², 1] on the left, and [y, 1, ‖y‖²] on the right."""
        if (factor := self._factors.get((scales, is_left))) is None:
            n, d = self.points.shape
            factor = np.ones((n, d + 2))
            x = np.subtract(self.points, self._centre, out=factor[:, :d])
            x *= _inverses(scales)
            squares = (np.einsum("ij,ij->i", x[:, part], x[:, part]) for part in blocks(d, _DEPTH))
            factor[:, d if is_left else d + 1] = reduce(_add_into, squares)
            if is_left:
                x *= -2
            self._factors[scales, is_left] = factor
        return factor


def centre_of(points: FloatArray) -> FloatArray:
    """The median of some 64 rows, which no outlier moves."""
    sample = np.sort(points[:: 1 + len(points) // 64], axis=0)
    centre: FloatArray = sample[len(sample) // 2]
    return centre


def _error_bounds(d: int, parts: int, norms: float, least: float) -> tuple[float, float]:
    """`relative` and `cap`, where `norms` is the largest N."""
    # A close pair's value is under N/8, so the second number covers those.
    error = max(gamma(3 * (min(d + 2, _DEPTH) + parts) + 13), gamma(d + 7) / 8)
    cap, relative = cover(error * norms, d + 4), _NORMS_OVER_DISTANCE * error
    return min(relative, cover(cap / least)) if least else relative, cap


def _inverses(scales: Scales) -> FloatArray:
    """Each 1/scale to within one rounding, or else NaN."""
    inverses = np.array([nearest_float(1 / scale) for scale in scales])
    return np.where(inverses >= TINY, inverses, np.nan)


def _add_into(total: FloatArray, part: FloatArray) -> FloatArray:
    total += part
    return total
