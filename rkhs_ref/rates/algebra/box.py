"""The quick sign test: a polynomial on a product of intervals, by the signs of coefficients."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from flint import fmpq, fmpq_mpoly

from rkhs_ref.rates.algebra.facts import (
    ANY,
    NON_NEGATIVE,
    NON_ZERO,
    POSITIVE,
    ZERO,
    Fact,
    Signs,
    at_fraction,
    coefficients,
    sign,
    times,
    variables,
)

# The test doubles its work with each variable, so it gives up after this many polynomials.
_STEPS_PER_TEST = 300


@dataclass(frozen=True)
class End:
    value: fmpq
    closed: bool
    fact: Fact


@dataclass
class Box:
    lower: dict[int, End] = field(default_factory=dict)
    upper: dict[int, End] = field(default_factory=dict)
    steps: int = 0

    def absorb(self, fact: Fact) -> bool:
        """Narrow the box by a fact that bounds one variable. False for any other fact."""
        poly = fact.poly
        if poly.total_degree() != 1 or len(variables(poly)) != 1 or fact.signs == NON_ZERO:
            return False
        (variable,) = variables(poly)
        monic = Fact(poly / poly.coefficient(0), times([sign(poly.coefficient(0))], fact.signs))
        root = -monic.poly.coefficient(1) if len(poly) == 2 else fmpq(0)
        closed = 0 in fact.signs
        for side, ends in ((1, self.lower), (-1, self.upper)):
            old = ends.get(variable)
            tighter = old is None or (side * root, not closed) > (side * old.value, not old.closed)
            if -side not in monic.signs and tighter:
                ends[variable] = End(root, closed, monic.having(monic.signs | {side}))
        return True

    def is_empty(self) -> bool:
        return any(
            low.value > high.value or (low.value == high.value and not (low.closed and high.closed))
            for variable, low in self.lower.items()
            if (high := self.upper.get(variable))
        )

    def pinned(self) -> dict[str | int, fmpq]:
        """The variables that have one value."""
        return {
            variable: low.value
            for variable, low in self.lower.items()
            if variable in self.upper and self.upper[variable].value == low.value
        }

    def facts(self, about: Iterable[int]) -> list[Fact]:
        return [
            ends[x].fact for x in sorted(about) for ends in (self.lower, self.upper) if x in ends
        ]

    def signs(self, poly: fmpq_mpoly) -> Signs:
        """Includes every sign that the polynomial takes on the box."""
        return self._signs(poly, {})

    def _signs(self, poly: fmpq_mpoly, known: dict[str, Signs]) -> Signs:
        if poly.is_constant():
            return ZERO if poly.is_zero() else frozenset({sign(poly.coefficient(0))})
        if (key := str(poly)) not in known:
            if len(known) > _STEPS_PER_TEST:
                return ANY
            self.steps += len(poly)
            known[key] = self._signs_by_variable(poly, known)
        return known[key]

    def _signs_by_variable(self, poly: fmpq_mpoly, known: dict[str, Signs]) -> Signs:
        """A change of variable maps t > 0 onto the inside of an interval.

        There Σ cₖtᵏ has the sign that all its coefficients share. Closed ends are put in directly.
        """
        variable = min(variables(poly))
        low, high = self.lower.get(variable), self.upper.get(variable)
        t, one = poly.context().gen(variable), poly.context().constant(1)
        if low and high:
            images = [(low.value + high.value * t, one + t)]
        elif low:
            images = [(low.value + t, one)]
        elif high:
            images = [(high.value - t, one)]
        else:
            images = [(t, one), (-t, one)]
        found: Signs = frozenset()
        for top, bottom in images:
            found |= self._signs_of_sum(
                coefficients(at_fraction(poly, variable, top, bottom), variable), known
            )
            if found == ANY:
                return ANY
        ends = (
            [end.value for end in (low, high) if end and end.closed] if low or high else [fmpq(0)]
        )
        return found.union(*(self._signs(poly.subs({variable: value}), known) for value in ends))

    def _signs_of_sum(self, parts: list[fmpq_mpoly], known: dict[str, Signs]) -> Signs:
        seen: Signs = frozenset()
        strict = False
        for part in parts:
            signs = self._signs(part, known)
            seen |= signs
            strict |= 0 not in signs
            if seen >= NON_ZERO:
                return ANY
        return seen - ZERO if strict else seen

    def reduced(self, fact: Fact) -> tuple[Fact, Signs]:
        """The same fact on the box, less its factors of known sign; and the signs left possible."""
        content, factors = fact.poly.subs(self.pinned()).factor()
        poly = fact.poly.context().constant(1 if content else 0)
        wanted = times([sign(content) or 1], fact.signs)
        possible = POSITIVE if content else ZERO
        for factor, multiplicity in factors:
            odd, signs = multiplicity % 2, self.signs(factor)
            if signs <= NON_ZERO and (len(signs) == 1 or not odd):
                wanted = times(signs if odd else POSITIVE, wanted)
            else:
                poly *= factor if odd else factor**2
                possible = times(possible, signs if odd else NON_NEGATIVE)
        return Fact(poly, wanted), possible


def simplify(facts: Iterable[Fact]) -> tuple[Box, list[Fact]] | None:
    """A box and further facts that together say the same, or None for a contradiction."""
    box, pending = Box(), list(facts)
    if not all(fact.signs for fact in pending):
        return None
    pending = [fact for fact in pending if fact.signs != ANY and not box.absorb(fact)]
    while not box.is_empty():
        merged: dict[str, Fact] = {}
        for original in pending:
            fact, possible = box.reduced(original)
            if not possible <= fact.signs:
                signs = fact.signs & possible & merged.get(fact.key, fact).signs
                if not signs:
                    return None
                merged[fact.key] = fact.having(signs)
        pending = [fact for fact in merged.values() if not box.absorb(fact)]
        if len(pending) == len(merged):
            return box, pending
    return None
