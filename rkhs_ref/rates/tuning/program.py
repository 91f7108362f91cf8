"""A case of a bound as a linear program in exponents.

An order (a, b, c) stands for nᵃ·(log n)ᵇ·(log log n)ᶜ. Orders add when they are multiplied, and
compare by their first unequal entry. Any further entries are the exponents of kept quantities.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from rkhs_ref.core.signs.ratio import Ratio, Vector, combination, minus, plus, scaled

# n, log n and log log n.
SCALES = 3


@dataclass(frozen=True)
class Program:
    """Each row holds a monomial's exponents of the unknowns and the logarithms, then its order.

    The first `terms` rows are the bound's terms. The others are limits: monomials at most 1.
    """

    rows: Sequence[Vector]
    tuned: int
    terms: int
    # log(x)/log(n) for each entry x of an order, as real variables. Empty if nothing is kept.
    sizes: Vector = ()
    # For each logarithm Λ(M) = log(e + M), the row of M.
    logs: Sequence[Vector] = ()
    # The limits whose constant matters.
    strict: Collection[int] = ()
    # The limits that tie an exponent M to log u, each with the number of that logarithm.
    links: Mapping[int, int] = field(default_factory=dict)
    # The limits that even tend to 0 in this case.
    vanishing: Collection[int] = ()
    # False for a case that only stands below the bound, so that no tuning is taken from it.
    attainable: bool = True

    # The entries of an order that stand for Λ(P), where P is made of n and kept quantities.
    kept_logs: Mapping[int, Vector] = field(default_factory=dict)

    @property
    def width(self) -> int:
        return self.tuned + len(self.logs)

    def number(self, value: int) -> Ratio:
        return self.rows[0][0].constant(value)

    def unit(self, scale: int | None) -> Vector:
        """The order with one entry of 1, such as that of log n; or that of 1 itself."""
        return tuple(self.number(int(i == scale)) for i in range(len(self.rows[0]) - self.width))

    def order(self, row: Vector, values: Sequence[Vector]) -> Vector:
        """Of a row, where the unknowns and then the logarithms have the orders `values`."""
        return plus(combination(row[: self.width], values), row[self.width :])

    def frozen(self, row: Vector, logs: Sequence[Vector]) -> Vector:
        """The row with these orders in place of its logarithms."""
        return (*row[: self.tuned], *self.order(row, [*[self.unit(None)] * self.tuned, *logs]))

    def ceiling(self, index: int, rate: Vector) -> Vector:
        return rate if index < self.terms else self.unit(None)

    def slacks(self, values: Sequence[Vector], rate: Vector) -> list[Vector]:
        """By how much each row stays under its ceiling. If none is below 0, the sum is O(rate)."""
        rows = enumerate(self.rows)
        return [minus(self.ceiling(index, rate), self.order(row, values)) for index, row in rows]

    def side(self, log: int, pivot: Vector, side: int) -> Vector:
        """The limit that keeps a logarithm's argument above (side 1) or below (−1) the pivot."""
        row = self.logs[log]
        return scaled(self.number(-side), (*row[: self.width], *minus(row[self.width :], pivot)))

    def comparable(self, order: Vector, strictly: bool = False) -> Vector:
        """Entries of which the first that is not 0 is positive, or there is none, exactly if the
        order is at least that of 1 (or `strictly`, above it).

        Along any sequence with n → ∞ the logarithms of monomials, up to bounded differences, form
        an ordered vector space. So what is proved of `sizes`, being linear, holds of it.
        """
        entries = order[:SCALES]
        if any(order[SCALES:]):
            entries = combination(order, [(size,) for size in self.sizes])
        return (*entries, self.number(-1)) if strictly else entries
