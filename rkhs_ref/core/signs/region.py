"""A set of values of the constants, and what can be proved throughout it."""

from collections.abc import Iterable, Sequence

from flint import fmpq_mpoly, fmpq_mpoly_ctx

from rkhs_ref.core.errors import TooComplexError
from rkhs_ref.core.signs.decide import decide
from rkhs_ref.core.signs.facts import (
    ANY,
    NON_NEGATIVE,
    NON_ZERO,
    POSITIVE,
    ZERO,
    Fact,
    Point,
    Signs,
    sign,
    times,
    variables,
)
from rkhs_ref.core.signs.ratio import Ratio, Vector

# In steps of z3 or the like, of which a second holds about a million.
_WORK_PER_PROBLEM = 4_000_000
# Writing a question and reading its answer takes about as long as this many steps.
_WORK_PER_QUESTION = 1000


class Assumptions:
    """The facts that hold in every region of one problem, and the answers found so far."""

    def __init__(self, ring: fmpq_mpoly_ctx, facts: Sequence[Fact]) -> None:
        self._ring, self._facts = ring, list(facts)
        self._reduced: dict[Fact, Fact] = {}
        self._answers: dict[frozenset[Fact], bool | None] = {}
        # The solutions found so far answer most questions of the form "can it be".
        self._points: list[Point] = []
        self._holding: dict[Fact, list[bool]] = {}
        self._work = 0

    def add(self, fact: Fact) -> None:
        """One more assumption. What has been ruled out stays so; the rest is asked afresh."""
        self._facts.append(fact)
        self._answers = {key: False for key, answer in self._answers.items() if answer is False}
        self._reduced, self._points, self._holding = {}, [], {}

    def spend(self, work: int) -> None:
        self._work += work
        if self._work > _WORK_PER_PROBLEM:
            raise TooComplexError(
                "there are too many cases to tell apart; add assumptions on the symbols in "
                "the exponents, or give some of them values"
            )

    def solvable(self, facts: Sequence[Fact]) -> bool | None:
        """Whether the facts and the assumptions can all hold. None if that was not decided."""
        if (key := frozenset(facts)) not in self._answers:
            self._answers[key] = bool(self.points_in(facts)) or self._ask(facts)
        return self._answers[key]

    def points_in(self, facts: Iterable[Fact]) -> set[int]:
        """The numbers of the known solutions at which the facts hold."""
        inside = set(range(len(self._points)))
        for fact in facts:
            holding = self._holding.setdefault(fact, [])
            holding += map(fact.holds_at, self._points[len(holding) :])
            inside = {index for index in inside if holding[index]}
        return inside

    def signs(self, poly: fmpq_mpoly) -> Signs:
        """Includes every sign that the polynomial takes under the assumptions."""
        return frozenset(s for s in ANY if self.solvable([Fact(poly, frozenset({s}))]) is not False)

    def reduced(self, fact: Fact) -> Fact:
        """An equivalent fact, less the factors of known sign. Settled facts get ANY or no sign."""
        if fact not in self._reduced:
            content, factors = fact.poly.factor()
            poly = self._ring.constant(1 if content else 0)
            wanted = times([sign(content) or 1], fact.signs)
            possible = POSITIVE if content else ZERO
            for factor, multiplicity in factors:
                odd, signs = multiplicity % 2, self.signs(factor)
                if signs <= NON_ZERO and (len(signs) == 1 or not odd):
                    wanted = times(signs if odd else POSITIVE, wanted)
                else:
                    poly *= factor if odd else factor**2
                    possible = times(possible, signs if odd else NON_NEGATIVE)
            self._reduced[fact] = Fact(poly, ANY if possible <= wanted else possible & wanted)
        return self._reduced[fact]

    def _ask(self, facts: Sequence[Fact]) -> bool | None:
        """Once a solution is known, assumptions on unrelated symbols keep their values there."""
        related = list(facts) if self._points else [*facts, *self._facts]
        while True:
            used = {x for fact in related for x in variables(fact.poly)}
            more = [f for f in self._facts if f not in related and used & variables(f.poly)]
            if not more:
                break
            related += more
        solvable, point, steps = decide(related or [Fact(self._ring.constant(1), POSITIVE)])
        self.spend(_WORK_PER_QUESTION + steps)
        if point is not None:
            known = self._points[0] if self._points else point
            self._points.append([(point if x in used else known)[x] for x in range(len(point))])
        return solvable


class Region:
    """The values that meet the assumptions and some further conditions."""

    def __init__(self, assumptions: Assumptions, conditions: tuple[Fact, ...] = ()) -> None:
        self.assumptions, self.conditions = assumptions, conditions

    def given(self, *facts: Fact) -> "Region":
        """One condition for each polynomial, and none that the assumptions alone settle."""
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
            and self.assumptions.solvable(together) is not False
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

    @property
    def is_thin(self) -> bool:
        return any(fact.signs == ZERO for fact in self.conditions)

    def is_covered_by(self, parts: Sequence[Sequence[Fact]]) -> bool:
        """Whether each of its points is proved to meet all the facts of some part."""
        points_in = self.assumptions.points_in
        if not parts or points_in(self.conditions).difference(*map(points_in, parts)):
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
