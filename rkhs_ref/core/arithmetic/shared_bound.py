"""One error bound for a whole tile, and how each operation changes it."""

import math
from typing import NamedTuple

from rkhs_ref.core.arithmetic.rounding import ELEMENTARY_ERROR, UNIT, cover

# The most that a shared relative error, or an exponent's error, may be.
SMALL = 2.0**-10
# Exponents are cut off here, as NumPy is slow to underflow. Below it, both the exact value and the
# computed one lie in [0, _NEGLIGIBLE], since exp(−64·(1 − SMALL) + SMALL) < 2⁻⁹².
LEAST_EXPONENT, _NEGLIGIBLE = -64.0, 2.0**-92


class SharedBound(NamedTuple):
    """Every entry has low ≤ mid ≤ high, and errs by at most min(relative·|mid| + floor, cap)."""

    low: float
    high: float
    relative: float
    floor: float
    cap: float

    @property
    def size(self) -> float:
        return max(-self.low, self.high)

    def plus(self, other: "SharedBound") -> "SharedBound":
        """Rounding is monotone, so ends add. For terms of one sign, |a| + |b| = |a + b|."""
        low, high = self.low + other.low, self.high + other.high
        cap = cover(self.cap + other.cap + UNIT * max(-low, high))
        if self.low < 0 or other.low < 0:
            return SharedBound(low, high, UNIT, cover(self.cap + other.cap), cap)
        relative = cover(max(self.relative, other.relative) + UNIT)
        relative = min(relative, cover(cap / low)) if low else relative
        return SharedBound(low, high, relative, cover(self.floor + other.floor), cap)

    def times(self, other: "SharedBound") -> "SharedBound":
        """|xy − ab| ≤ |a||y − b| + |x − a||y|, and 2 is more than 1 + `relative`."""
        ends = [a * b for a in (self.low, self.high) for b in (other.low, other.high)]
        relative = cover(self.relative + other.relative + self.relative * other.relative + UNIT)
        floor = cover(2 * self.size * other.floor + self.floor * (other.size + other.cap))
        inherited = self.size * other.cap + self.cap * (other.size + other.cap)
        cap = cover(inherited + UNIT * (self.size * other.size))
        return SharedBound(min(ends), max(ends), relative, floor, cap)

    def sqrt(self) -> "SharedBound":
        """For low ≥ 0. An error e moves √a by at most min(e/√a, √e), and min(p, q) ≤ √(pq)."""
        low, high, floor = math.sqrt(self.low), math.sqrt(self.high), math.sqrt(self.floor)
        cap = cover(math.sqrt(self.relative) * math.sqrt(self.cap) + floor + UNIT * high)
        return SharedBound(low, high, cover(self.relative + UNIT), cover(floor), cap)

    def log1p(self) -> "SharedBound":
        """For low ≥ 0. An error e moves ln(1 + a) by at most e/(1 + a − e).

        That is under `room`·e/(1 + a) while e ≤ SMALL·(1 + a), and a/(1 + a) ≤ ln(1 + a).
        """
        high, room = math.log1p(self.high) * (1 + SMALL), 1 + 4 * SMALL
        relative, cap = self.relative * room + ELEMENTARY_ERROR, self.cap * room
        cap = cover(cap + ELEMENTARY_ERROR * high)
        return SharedBound(0.0, cover(high), cover(relative), cover(self.floor * room), cap)

    def exponent_error(self) -> float:
        """The largest error of an entry that is at least LEAST_EXPONENT."""
        size = max(min(-self.low, -LEAST_EXPONENT), self.high)
        return min(self.cap, cover(self.relative * size + self.floor))

    def exp(self) -> "SharedBound":
        """|eˣ − eᵃ| ≤ eᵃ·r(1 + r) for |x − a| ≤ r ≤ 1, as in `Bounded.exp`."""
        relative = (self.exponent_error() + ELEMENTARY_ERROR) * (1 + 2 * SMALL)
        high = math.exp(max(self.high, LEAST_EXPONENT)) * (1 + SMALL)
        floor = _NEGLIGIBLE if self.low < LEAST_EXPONENT else 0.0
        return SharedBound(0.0, high, relative, floor, cover(relative * high + floor))
