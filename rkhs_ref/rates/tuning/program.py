"""The linear program in exponents, and the checker of its solutions.

An order (a, b, c) stands for nᵃ·(log n)ᵇ·(log log n)ᶜ. Orders add when they are multiplied, and
compare by their first unequal entry. Nothing here knows how a solution was found.
"""

from collections.abc import Iterator
from dataclasses import dataclass

from rkhs_ref.core.signs.facts import NON_ZERO, POSITIVE, ZERO, Fact
from rkhs_ref.core.signs.ratio import Ratio, Vector, combination, determinant, minus
from rkhs_ref.core.signs.region import Region


@dataclass(frozen=True)
class Program:
    """Each row holds a monomial's exponents of the tuned parameters, and then its order in n.

    The first `terms` rows are the bound's terms. The others are limits: monomials at most 1.
    """

    rows: list[Vector]
    tuned: int
    terms: int

    def number(self, value: int) -> Ratio:
        return self.rows[0][0].constant(value)

    def room(self, index: int, rate: Vector) -> Vector:
        """The order to which the tuned part of this row can grow."""
        order = self.rows[index][self.tuned :]
        return minus(rate if index < self.terms else minus(order, order), order)


@dataclass(frozen=True)
class Balance:
    """An order for each tuned parameter, the rate that they reach, and a weight for each row."""

    optimum: tuple[Vector, ...]
    rate: Vector
    weights: Vector

    @property
    def support(self) -> list[int]:
        return [index for index, weight in enumerate(self.weights) if weight]


def slacks(program: Program, balance: Balance) -> list[Vector]:
    """By how much each row stays under its ceiling at the optimum.

    If none is below 0, then each term is O(rate) there, and so is their sum.
    """
    return [
        minus(
            program.room(index, balance.rate),
            combination(row[: program.tuned], balance.optimum),
        )
        for index, row in enumerate(program.rows)
    ]


def lower_bound_facts(program: Program, balance: Balance) -> Iterator[tuple[str, Fact]]:
    """What makes the weights prove that every tuning has at least the order of the rate.

    For wᵢ > 0 that sum to 1 over the terms, AM–GM gives Σ Tᵢ ≥ Π (Tᵢ/wᵢ)^wᵢ, and a factor Gʷ with
    G ≤ 1 can only lower the right side. If the tuned exponents cancel in that product, it is a
    positive constant times the rate, whatever the tuning.
    """
    weights = balance.weights
    for value in (*weights, *balance.rate):
        yield "the weights and the rate are defined", value.is_defined()
    for index in balance.support:
        yield "the weights are positive", weights[index].has(POSITIVE)
    yield "the weights sum to 1", sum(weights[: program.terms], program.number(-1)).has(ZERO)
    product = combination(weights, program.rows)
    for exponent in product[: program.tuned]:
        yield "the tuned parameters cancel", exponent.has(ZERO)
    for excess in minus(product[program.tuned :], balance.rate):
        yield "the weighted product has the order of the rate", excess.has(ZERO)


def pins_optimum(program: Program, balance: Balance) -> bool:
    """Whether the weighted rows are as many as the unknowns, and so are claimed to fix them."""
    return len(balance.support) == program.tuned + 1


def sign_facts(program: Program, balance: Balance) -> Iterator[tuple[str, Fact]]:
    """All that a balance needs, apart from its slacks. Denominators come first."""
    for order in balance.optimum:
        for value in order:
            yield "the optimum is defined", value.is_defined()
    yield from lower_bound_facts(program, balance)
    if pins_optimum(program, balance):
        # Every weighted row is at its ceiling at any optimum, so a regular system has only one.
        system = [
            (*program.rows[index][: program.tuned], program.number(int(index < program.terms)))
            for index in balance.support
        ]
        yield "the optimum is unique", determinant(system).has(NON_ZERO)


def unproved(program: Program, balance: Balance, region: Region) -> str | None:
    """The first requirement that is not proved throughout the region, or None if all are."""
    for requirement, fact in sign_facts(program, balance):
        if not region.implies(fact):
            return requirement
    for index, slack in enumerate(slacks(program, balance)):
        if not region.proves_not_below_zero(slack):
            return f"row {index} stays under its ceiling at the optimum"
    return None
