"""A set of values of the constants, and what can be proved throughout it."""

import random
from collections.abc import Iterable, Sequence
from functools import cached_property

from flint import fmpq, fmpq_mpoly_ctx

from rkhs_ref.rates.algebra.box import Box, simplify
from rkhs_ref.rates.algebra.decide import Decider
from rkhs_ref.rates.algebra.facts import (
    ANY,
    NON_NEGATIVE,
    ZERO,
    Fact,
    Point,
    Signs,
    variables,
)
from rkhs_ref.rates.algebra.ratio import Ratio, Vector
from rkhs_ref.rates.algebra.roots import GaveUpError, after_choosing, real_roots
from rkhs_ref.rates.errors import TooComplexError

_SAMPLES = 96
# Past the first amount of work only the quick tests are tried, and past the second nothing is.
_WORK_FOR_PROOFS = 1_000_000
_WORK_PER_BOUND = 1_300_000


class Assumptions:
    """The facts that hold in every region of one problem, and the answers found so far."""

    def __init__(self, ring: fmpq_mpoly_ctx, facts: Sequence[Fact]) -> None:
        self._ring = ring
        simplified = simplify(facts)
        self._box, self._relations = simplified or (Box(), [Fact(ring.constant(1), ZERO)])
        self._reduced: dict[Fact, Fact] = {}
        self._impossible: set[frozenset[Fact]] = set()
        self._not_ruled_out: set[frozenset[Fact]] = set()
        self._holding: dict[Fact, frozenset[int]] = {}
        self._work = 0

    def spend(self, work: int) -> None:
        self._work += work
        self.require_work_left(_WORK_PER_BOUND)

    def require_work_left(self, allowance: int = _WORK_FOR_PROOFS) -> None:
        if self._work > allowance:
            raise TooComplexError(
                "the bound has too many cases to tell apart; add assumptions on the symbols in "
                "its exponents, or give some of them values"
            )

    def is_consistent(self) -> bool:
        return Decider().possible([*self._relations, *self._box.facts(range(self._ring.nvars()))])

    def reduced(self, fact: Fact) -> Fact:
        """An equivalent fact, less the factors of known sign. Settled facts get ANY or no sign."""
        if fact not in self._reduced:
            before = self._box.steps
            short, possible = self._box.reduced(fact)
            self.spend(10 + 4 * len(fact.poly) + self._box.steps - before)
            signs = ANY if possible <= short.signs else possible & short.signs
            self._reduced[fact] = short.having(signs)
        return self._reduced[fact]

    def possible(self, facts: Sequence[Fact]) -> bool:
        """False only with a proof that the facts and the assumptions cannot all hold."""
        if self.samples_in(facts):
            return True
        signs = {fact.key: fact.signs for fact in facts}
        # More conditions can make a proof harder to find, but an earlier one still stands.
        if any(all(signs.get(f.key, ANY) <= f.signs for f in known) for known in self._impossible):
            return False
        if frozenset(facts) in self._not_ruled_out or self._work > _WORK_FOR_PROOFS:
            return True
        decider = Decider()
        answer = decider.possible(self._with_assumptions(facts))
        (self._not_ruled_out if answer else self._impossible).add(frozenset(facts))
        self.spend(10 + decider.work)
        return answer

    def certainly_possible(self, facts: Sequence[Fact]) -> bool:
        decider = Decider()
        return bool(self.samples_in(facts)) or (
            decider.possible(self._with_assumptions(facts)) and decider.certain
        )

    def samples_in(self, facts: Iterable[Fact]) -> frozenset[int]:
        """The numbers of the sample points at which the facts hold."""
        inside = frozenset(range(len(self._samples)))
        for fact in facts:
            if fact not in self._holding:
                self.spend(_SAMPLES)
                holding = (i for i, point in enumerate(self._samples) if fact.holds_at(point))
                self._holding[fact] = frozenset(holding)
            inside &= self._holding[fact]
        return inside

    def _with_assumptions(self, facts: Sequence[Fact]) -> list[Fact]:
        """Assumptions on unrelated symbols would only make the question harder."""
        related = list(facts)
        while True:
            used = {x for fact in related for x in variables(fact.poly)}
            more = [f for f in self._relations if f not in related and used & variables(f.poly)]
            if not more:
                return related + self._box.facts(used)
            related += more

    @cached_property
    def _samples(self) -> list[Point]:
        """Points that meet the assumptions. They answer most questions of the form "can it be"."""
        chance, count = random.Random(0), self._ring.nvars()
        facts = self._relations + self._box.facts(range(count))
        points = (_sample(facts, count, chance) for _ in range(_SAMPLES))
        return [point for point in points if point is not None]


def _sample(facts: list[Fact], count: int, chance: random.Random) -> Point | None:
    point = []
    for x in range(count):
        try:
            roots = real_roots((f.poly for f in facts if variables(f.poly) == {x}), x)
        except GaveUpError:
            return None
        ends = [low for low, _ in roots] or [fmpq(0)]
        share = fmpq(chance.randint(1, 60), 61)
        far = share / (1 - share)
        values = [ends[0] - far, ends[-1] + far]
        values += [ends[i] + share * (ends[i + 1] - ends[i]) for i in range(len(ends) - 1)]
        chance.shuffle(values)
        chance.shuffle(ends)
        for value in ends + values if chance.random() < 0.15 else values + ends:
            if (remaining := after_choosing(facts, x, value)) is not None:
                point.append(value)
                facts = remaining
                break
        else:
            return None
    return point


class Region:
    """The values that meet the assumptions and some further conditions."""

    def __init__(self, assumptions: Assumptions, conditions: tuple[Fact, ...] = ()) -> None:
        self.assumptions, self.conditions = assumptions, conditions

    def given(self, *facts: Fact) -> "Region":
        """One condition for each polynomial, and none that the box alone settles."""
        merged = {fact.key: fact for fact in self.conditions}
        for fact in map(self.assumptions.reduced, facts):
            if fact.signs != ANY:
                merged[fact.key] = fact.having(fact.signs & merged.get(fact.key, fact).signs)
        return Region(self.assumptions, tuple(merged.values()))

    def admits(self, fact: Fact) -> bool:
        """False only if the fact is proved to fail throughout the region."""
        fact = self.assumptions.reduced(fact)
        if fact.signs == ANY:
            return True
        together = self.given(fact).conditions
        return (
            all(condition.signs for condition in together)
            and self.assumptions.possible([fact])
            and self.assumptions.possible(together)
        )

    def implies(self, fact: Fact) -> bool:
        return not self.admits(~fact)

    def proves(self, value: Ratio, signs: Signs) -> bool:
        return self.implies(value.has(signs))

    def proves_not_below_zero(self, order: Vector) -> bool:
        """Whether the first entry that is not 0 is positive, or there is none, throughout."""
        region = self
        for entry in order:
            if not region.proves(entry, NON_NEGATIVE):
                return False
            if not region.admits(entry.has(ZERO)):
                return True
            region = region.given(entry.has(ZERO))
        return True

    def has_sample_outside(self, parts: Sequence[Sequence[Fact]]) -> bool:
        samples_in = self.assumptions.samples_in
        return bool(samples_in(self.conditions).difference(*map(samples_in, parts)))

    @property
    def is_thin(self) -> bool:
        return any(fact.signs == ZERO for fact in self.conditions)

    def is_covered_by(self, parts: Sequence[Sequence[Fact]]) -> bool:
        """Whether each of its points is proved to meet all the facts of some part."""
        if not parts or self.has_sample_outside(parts):
            return False
        if any(all(map(self.implies, part)) for part in parts):
            return True
        region = self
        for fact in parts[0]:
            if region.admits(~fact) and not region.given(~fact).is_covered_by(parts[1:]):
                return False
            if not region.admits(fact):
                break
            region = region.given(fact)
        return True
