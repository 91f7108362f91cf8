"""`Bounded`, with one error bound shared by a whole tile, so that bounding costs next to nothing.

The operations of the common kernels keep such a bound, by `Bounded`'s rules taken at the worst
entry. Any other operation is `Bounded`'s own, which asks for the radius of each entry.
"""

import math
from functools import cached_property
from typing import Self

import numpy as np

from rkhs_ref.core.arithmetic.arrays import FloatArray
from rkhs_ref.core.arithmetic.bounded import Bounded
from rkhs_ref.core.arithmetic.centred import Centred
from rkhs_ref.core.arithmetic.distances import Order, Scales, float_distances
from rkhs_ref.core.arithmetic.rounding import TINY, cover, gamma
from rkhs_ref.core.arithmetic.shared_bound import LEAST_EXPONENT, SMALL, SharedBound

# exp is finite below this.
_MOST_EXPONENT = 700.0
# A product with a vector adds this many terms at a time, and then those sums.
_SHORT_SUM = 64


class Quick(Bounded):
    tile = 512
    # None where each entry has a radius of its own.
    shared: SharedBound | None = None

    @classmethod
    def sharing(cls, mid: FloatArray, shared: SharedBound) -> Self:
        if not all(map(math.isfinite, shared)):
            return cls(mid, np.full(mid.shape, np.inf))
        quick = cls.__new__(cls)
        quick.mid, quick.shared = mid, shared
        return quick if shared.relative <= SMALL else cls(mid, quick.radius)

    @cached_property
    def radius(self) -> FloatArray:  # type: ignore[override]
        _, _, relative, floor, cap = self.shared or (0, 0, math.inf, math.inf, math.inf)
        return np.minimum(cover(relative * np.abs(self.mid) + floor), cap)

    @classmethod
    def dot_products(cls, X: FloatArray, Y: FloatArray) -> Self:
        # As in `Bounded.dot_products`, with |x|ᵀ|y| ≤ ‖x‖‖y‖.
        d, mid = X.shape[1], X @ Y.T
        x, y = (math.sqrt(cover(np.einsum("ij,ij->i", Z, Z).max(), d)) for Z in (X, Y))
        error = cover(gamma(d) * (x * y))
        return cls.sharing(mid, SharedBound(float(mid.min()), float(mid.max()), 0.0, error, error))

    @classmethod
    def distances(cls, X: FloatArray, Y: FloatArray, scales: Scales, power: Order) -> Self:
        # `Bounded.distances` counts these roundings.
        mid, relative = float_distances(X, Y, scales, power), gamma(X.shape[1] + 7)
        high = float(mid.max())
        return cls.sharing(mid, SharedBound(0.0, high, relative, TINY, cover(relative * high)))

    @classmethod
    def centred_distances(cls, X: Centred, Y: Centred, scales: Scales) -> Self:
        if (found := X.squared_distances(Y, scales)) is None:
            return cls.distances(X.points, Y.points, scales, 2)
        mid, least, relative, cap = found
        return cls.sharing(mid, SharedBound(least, float(mid.max()), relative, TINY, cap))

    def __add__(self, other: Self | float) -> Self:
        other = self._operand(other)
        if both := _shared_bounds(self, other):
            return self.sharing(self.mid + other.mid, both[0].plus(both[1]))
        return super().__add__(other)

    def __mul__(self, other: Self | float) -> Self:
        other = self._operand(other)
        if both := _shared_bounds(self, other):
            return self.sharing(self.mid * other.mid, both[0].times(both[1]))
        return super().__mul__(other)

    def __truediv__(self, other: Self | float) -> Self:
        other = self._operand(other)
        if self.shared and not other.mid.ndim:
            return self * (1.0 / other)
        return super().__truediv__(other)

    def __neg__(self) -> Self:
        if not (shared := self.shared):
            return super().__neg__()
        return self.sharing(-self.mid, shared._replace(low=-shared.high, high=-shared.low))

    def sqrt(self) -> Self:
        if self.shared and self.shared.low >= 0:
            return self.sharing(np.sqrt(self.mid), self.shared.sqrt())
        return super().sqrt()

    def log1p(self) -> Self:
        if self.shared and self.shared.low >= 0 and self.shared.floor <= SMALL:
            return self.sharing(np.log1p(self.mid), self.shared.log1p())
        return super().log1p()

    def exp(self) -> Self:
        shared = self.shared
        if (
            not shared
            or shared.high > _MOST_EXPONENT
            or shared.floor + shared.exponent_error() > SMALL
        ):
            return super().exp()
        cut = np.maximum(self.mid, LEAST_EXPONENT) if shared.low < LEAST_EXPONENT else self.mid
        return self.sharing(np.exp(cut), shared.exp())

    def broadcast(self, shape: tuple[int, ...]) -> Self:
        return self if self.mid.shape == shape else super().broadcast(shape)

    def transpose(self) -> Self:
        return self.sharing(self.mid.T, self.shared) if self.shared else super().transpose()

    def matvec(self, vector: Self) -> Self:
        """|Ka − K̂â| ≤ |K − K̂||a| + |K̂||a − â|, and rounding adds γ(roundings)·|K̂||â|."""
        n, sizes = len(vector.mid), vector._magnitude()
        mid, roundings = _short_sums(self.mid, vector.mid), min(n, _SHORT_SUM) + n // _SHORT_SUM
        slack = vector.radius + gamma(roundings) * sizes
        if shared := self.shared:
            magnitudes = self.mid if shared.low >= 0 else np.abs(self.mid)
            errors = (
                magnitudes @ cover(slack + shared.relative * sizes) + shared.floor * sizes.sum()
            )
        else:
            errors = np.abs(self.mid) @ cover(slack) + self.radius @ sizes
        return self.rounded(mid, cover(errors, n + 4))


def _shared_bounds(left: Bounded, right: Bounded) -> tuple[SharedBound, SharedBound] | None:
    """Those of both operands, if each has one or is a single number."""

    def of(operand: Bounded) -> SharedBound | None:
        if operand.mid.ndim:
            return operand.shared if isinstance(operand, Quick) else None
        mid, radius = float(operand.mid), float(operand.radius)
        return SharedBound(mid, mid, 0.0, radius, radius)

    if (left.mid.ndim or right.mid.ndim) and (ours := of(left)) and (theirs := of(right)):
        return ours, theirs
    return None


def _short_sums(matrix: FloatArray, vector: FloatArray) -> FloatArray:
    """The product, added in blocks of _SHORT_SUM terms and one block of the rest."""
    count, rest = divmod(len(vector), _SHORT_SUM)
    whole = len(vector) - rest
    stacked = matrix[:, :whole].reshape(len(matrix), count, _SHORT_SUM).transpose(1, 0, 2)
    sums = (stacked @ vector[:whole].reshape(count, _SHORT_SUM, 1)).sum(axis=0)[:, 0]
    return np.asarray(sums + matrix[:, whole:] @ vector[whole:])
