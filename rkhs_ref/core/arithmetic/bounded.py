"""Float arrays that carry a rigorous bound on their own error. Part of the trusted core."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Self

import numpy as np

from rkhs_ref.core.arithmetic import matern
from rkhs_ref.core.arithmetic.arrays import ExactArray, FloatArray, IndexArray, Mask, read_only
from rkhs_ref.core.arithmetic.distances import Order, Scales, float_distances
from rkhs_ref.core.arithmetic.exact import Bounds
from rkhs_ref.core.arithmetic.floats import Floats
from rkhs_ref.core.arithmetic.function_bounds import float_bounds
from rkhs_ref.core.arithmetic.functions import RealFunction
from rkhs_ref.core.arithmetic.interval import Interval
from rkhs_ref.core.arithmetic.reals import Enclosure
from rkhs_ref.core.arithmetic.rounding import (
    ELEMENTARY_ERROR,
    SAFELY_NORMAL,
    TINY,
    UNIT,
    above,
    below,
    cover,
    gamma,
    split,
)


@dataclass(slots=True, eq=False)
class Bounded(Enclosure):
    """|exact − mid| ≤ radius, entry by entry.

    A radius that is infinite or NaN means that nothing is known. Every radius includes a multiple
    of |mid|, so a midpoint that overflows has such a radius.
    """

    mid: FloatArray
    radius: FloatArray

    @classmethod
    def of(cls, values: ExactArray | float) -> Self:
        mid = Floats.of(values).values
        if np.asarray(values).dtype == np.float64:
            return cls(mid, np.zeros_like(mid))
        return cls.rounded(mid, 0.0)

    @classmethod
    def between(cls, lower: FloatArray, upper: FloatArray) -> Self:
        mid = lower / 2 + upper / 2
        return cls(mid, cover(np.maximum(upper - mid, mid - lower)))

    @classmethod
    def rounded(cls, mid: FloatArray, inherited: FloatArray | float) -> Self:
        """One rounded operation, whose operands' errors move its result by at most `inherited`."""
        return cls(mid, cover(UNIT * np.abs(mid) + inherited))

    @classmethod
    def dot_products(cls, X: FloatArray, Y: FloatArray) -> Self:
        # A dot product of length d errs by at most γ(d)·|x|ᵀ|y|, in any order (Higham, 3.5).
        d = X.shape[1]
        return cls.rounded(X @ Y.T, cover(gamma(d) * (np.abs(X) @ np.abs(Y).T), d + 1))

    @classmethod
    def distances(cls, X: FloatArray, Y: FloatArray, scales: Scales, power: Order) -> Self:
        # All terms are non-negative, so relative errors add: 2 for the difference, which is
        # squared, 1 for the square, d − 1 for the sum, 2 for the weight, 1 for coordinates that
        # underflow when scaled, and 2 for the line below. TINY covers the other underflows.
        mid = float_distances(X, Y, scales, power)
        return cls(mid, gamma(X.shape[1] + 7) * mid + TINY)

    @classmethod
    def concatenate(cls, vectors: Sequence[Self]) -> Self:
        return cls(np.hstack([v.mid for v in vectors]), np.hstack([v.radius for v in vectors]))

    def __add__(self, other: Self | float) -> Self:
        other = self._operand(other)
        return self.rounded(self.mid + other.mid, self.radius + other.radius)

    def __mul__(self, other: Self | float) -> Self:
        # |xy − ab| ≤ |a||y − b| + |x − a||y|.
        other = self._operand(other)
        inherited = np.abs(self.mid) * other.radius + self.radius * other._magnitude()
        return self.rounded(self.mid * other.mid, inherited)

    def __truediv__(self, other: Self | float) -> Self:
        # |x/y − a/b| ≤ (|x − a| + |a/b||y − b|)/|y|. A divisor that may be 0 gives no bound.
        other = self._operand(other)
        mid = self.mid / other.mid
        least = np.maximum(below(np.abs(other.mid) - other.radius), 0.0)
        return self.rounded(mid, cover(self.radius + cover(np.abs(mid)) * other.radius) / least)

    def __neg__(self) -> Self:
        return type(self)(-self.mid, self.radius)

    def abs(self) -> Self:
        return type(self)(np.abs(self.mid), self.radius)

    def __getitem__(self, index: Any) -> Self:
        return type(self)(self.mid[index], self.radius[index])

    def __setitem__(self, index: Any, values: Self) -> None:
        self.mid[index], self.radius[index] = values.mid, values.radius

    @property
    def shape(self) -> tuple[int, ...]:
        return self.mid.shape

    def midpoints(self) -> FloatArray:
        return read_only(self.mid)

    def give_or_take(self, bound: Self) -> Self:
        return type(self)(self.mid, cover(self.radius + bound._magnitude()))

    def maximum(self, other: Self | float) -> Self:
        ours, theirs = self.interval(), self._operand(other).interval()
        return self.between(
            np.maximum(ours.lower, theirs.lower), np.maximum(ours.upper, theirs.upper)
        )

    def sqrt(self) -> Self:
        # IEEE 754 rounds the root correctly, and |√x − √a| ≤ min(|x − a|/√a, √|x − a|).
        mid = np.sqrt(np.maximum(self.mid, 0.0))
        return self.rounded(mid, np.fmin(self.radius / mid, np.sqrt(self.radius)))

    def exp(self) -> Self:
        if self.radius.max() <= 2.0**-10:
            # |eˣ − eᵃ| ≤ eᵃ(eʳ − 1) ≤ eᵃ·r(1 + r) for |x − a| ≤ r ≤ 1. Each factor 1 + 2⁻⁹ leaves
            # room for the roundings of these lines.
            mid = np.exp(self.mid)
            radius = (self.radius + ELEMENTARY_ERROR) * (1 + 2.0**-9)
            radius *= mid
            radius += TINY
            return type(self)(mid, radius)
        lower, upper = (np.exp(end) for end in self.interval())
        return self.between(
            below(lower - cover(ELEMENTARY_ERROR * lower)),
            above(upper + cover(ELEMENTARY_ERROR * upper)),
        )

    def log1p(self) -> Self:
        # The slope 1/(1 + x) is largest at the lower end.
        mid = np.log1p(self.mid)
        least = np.maximum(below(1.0 + below(self.mid - self.radius)), 0.0)
        return type(self)(mid, cover(ELEMENTARY_ERROR * np.abs(mid) + self.radius / least))

    def sin_pi(self) -> Self:
        # The angle a has two roundings, and |a| ≤ (π/2)·|sin a| up to π/2. The slope is at most π.
        mid = Floats(self.mid).sin_pi().values
        rounding = (ELEMENTARY_ERROR + 2 * gamma(2)) * np.abs(mid)
        return type(self)(mid, cover(rounding + np.pi * self.radius))

    def matern(self, nu: float) -> Self:
        return type(self)(*matern.in_floats(nu, self.mid, self.radius))

    def apply(self, function: RealFunction, *parameters: Self) -> Self:
        arguments = [(each.mid, each.radius) for each in (self, *parameters)]
        return self.between(*float_bounds(function, arguments))

    def in_range(self) -> Self:
        # Near underflow TINY swamps the bound. Giving it up sends the caller on to Arb.
        return type(self)(self.mid, np.where(np.abs(self.mid) < SAFELY_NORMAL, np.inf, self.radius))

    def sum(self, axis: int | None = None) -> Self:
        terms = self.mid.size if axis is None else self.mid.shape[axis]
        inherited = cover(np.asarray(self.radius.sum(axis)), terms)
        magnitude = np.asarray(np.abs(self.mid).sum(axis))
        if axis is None and magnitude < 2.0**1023:
            # fsum rounds once; twice on processors that add in extended precision.
            total = np.asarray(math.fsum(self.mid.ravel().tolist()))
            return self.rounded(total, inherited + UNIT * np.abs(total))
        rounding = cover(gamma(terms) * magnitude, terms)
        return self.rounded(np.asarray(self.mid.sum(axis)), inherited + rounding)

    def group_sums(self, group: IndexArray) -> Self:
        def totals(values: FloatArray) -> FloatArray:
            return np.asarray(np.bincount(group, values), dtype=np.float64)

        # A sum of m terms errs by at most γ(m − 1)·Σ|terms|, and γ is linear here.
        additions = np.bincount(group) - 1
        errors = totals(self.radius) + gamma(1) * additions * totals(np.abs(self.mid))
        return type(self)(totals(self.mid), cover(errors, len(group) + 2))

    def matvec(self, vector: Self) -> Self:
        """Ka = K₁a₁ + (K₂a₁ + Ka₂), where K₁a₁ is exact and the bracket is about 2⁻²⁰ of |K||a|.

        The textbook bound n·u·|K||a| would swamp a duality gap of 1e-8 at small λ.
        """
        n = len(vector.mid)
        # n products of two such integers add up to at most 2⁵³, so no order of adding rounds.
        bits = (53 - n.bit_length()) // 2
        matrix_high, matrix_low = split(self.mid, bits)
        high, low = split(vector.mid, bits)
        mid = matrix_high @ high + (matrix_low @ high + self.mid @ low)
        errors = (
            self.radius @ vector._magnitude()
            + np.abs(self.mid) @ cover(vector.radius + gamma(n + 1) * np.abs(low))
            + gamma(n + 1) * (np.abs(matrix_low) @ np.abs(high))
        )
        return self.rounded(mid, cover(errors, n + 4))

    def matmul(self, other: Self) -> Self:
        """One product of floats. Cauchy–Schwarz bounds each entry's error by norms alone.

        For a row x within r of a, and a column y within s of b, the computed aᵀb is within
        (γ(n)·‖a‖ + ‖r‖)·‖b‖ + (‖a‖ + ‖r‖)·‖s‖ of xᵀy.
        """
        a, r, b, s = map(_row_norms, (self.mid, self.radius, other.mid.T, other.radius.T))
        left = np.column_stack([cover(gamma(len(other.mid)) * a + r), a + r])
        return self.rounded(self.mid @ other.mid, left @ np.vstack([b, s]))

    def square_sums(self, weights: Self) -> Self:
        squares = np.square(self._magnitude())
        squares += TINY
        return self.rounded(cover(weights._magnitude() @ squares, len(squares) + 5), 0.0)

    def broadcast(self, shape: tuple[int, ...]) -> Self:
        return type(self)(np.broadcast_to(self.mid, shape), np.broadcast_to(self.radius, shape))

    def transpose(self) -> Self:
        return type(self)(self.mid.T, self.radius.T)

    def interval(self) -> Interval[FloatArray]:
        return Interval(below(self.mid - self.radius), above(self.mid + self.radius))

    def known(self) -> Mask:
        return np.isfinite(self._magnitude())

    def is_non_negative(self) -> Mask:
        return (self.mid >= self.radius) & self.known()

    def bounds(self) -> Bounds | None:
        if not self.known():
            return None
        mid, radius = Fraction(float(self.mid)), Fraction(float(self.radius))
        return Bounds(mid - radius, mid + radius)

    @np.errstate(all="ignore")
    def _magnitude(self) -> FloatArray:
        return np.abs(self.mid) + self.radius


def _row_norms(matrix: FloatArray) -> FloatArray:
    """At least the Euclidean norm of each row."""
    squares: FloatArray = np.einsum("ij,ij->i", matrix, matrix)
    return cover(np.sqrt(cover(squares, matrix.shape[1])))
