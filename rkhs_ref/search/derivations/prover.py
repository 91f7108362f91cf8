"""The search's engine: goals, the ways to try on each, and the checker's word on every step."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from fractions import Fraction
from itertools import takewhile
from typing import TypeAlias

from rkhs_ref.core.errors import InputError
from rkhs_ref.core.formulas.checker import Checker
from rkhs_ref.core.formulas.scope import Scope
from rkhs_ref.core.formulas.setting import Domain
from rkhs_ref.core.formulas.steps import Kind, RejectedError, Step
from rkhs_ref.core.formulas.terms import ONE, ZERO, Term
from rkhs_ref.search.derivations.probe import Probe
from rkhs_ref.search.derivations.rewriting import size

Steps: TypeAlias = Iterator[Step | None]
Way: TypeAlias = Callable[["Prover", Term], Steps]

_MAX_DEPTH = 10
# A goal may grow this far beyond the formula, as rewriting can lengthen it.
_MAX_GROWTH = 6


class HopelessError(Exception):
    """A theorem that is sharp does not cover the goal, so no other way need be tried."""


@dataclass
class DerivationSearch:
    """What the provers of all domains share."""

    formula: Term
    ways: Mapping[Kind, Sequence[Way]]
    checker: Checker
    # The parameters and the dimension at which goals are probed.
    values: dict[str, Fraction]
    dimension: int
    depth: int = 0
    provers: dict[Scope, "Prover"] = field(default_factory=dict)
    # The goals that were tried in vain, and the reasons for which steps were rejected.
    failed: list[tuple[Kind, Term]] = field(default_factory=list)
    rejections: list[RejectedError] = field(default_factory=list)

    def prover(self, scope: Scope) -> "Prover":
        if scope not in self.provers:
            self.provers[scope] = Prover(self, scope)
        return self.provers[scope]


class Prover:
    """Each method returns a step that the checker accepts, or None, as it does given None."""

    def __init__(self, search: DerivationSearch, scope: Scope) -> None:
        self.search, self.scope = search, scope
        dimension = min(scope.setting.dimension or search.dimension, search.dimension)
        self.probe = Probe(scope.setting, dimension, search.values)
        self._known: dict[tuple[Kind, Term], Step | None] = {}

    @property
    def domain(self) -> Domain:
        return self.scope.setting.domain

    def on(self, domain: Domain, line: bool = False) -> "Prover":
        return self.search.prover(
            self.scope.on(domain, 1 if line else self.scope.setting.dimension)
        )

    def is_plausible(self, kind: Kind, goal: Term) -> bool:
        if kind == Kind.KERNEL:
            return self.probe.may_be_kernel(goal)
        return self.probe.may_be_kernel(-goal, centred=True)

    def prove(self, kind: Kind, goal: Term) -> Step | None:
        search = self.search
        if (kind, goal) in self._known:
            return self._known[kind, goal]
        if search.depth > _MAX_DEPTH or size(goal) > _MAX_GROWTH * (size(search.formula) + 10):
            return None
        # A goal that comes up again inside its own proof fails there.
        self._known[kind, goal] = found = None
        if self.is_plausible(kind, goal):
            search.depth += 1
            with suppress(HopelessError):
                ways = takewhile(lambda _: self.scope.budget.left > 0, search.ways[kind])
                found = next(filter(None, (self._by(way, goal) for way in ways)), None)
            search.depth -= 1
            if found is None:
                search.failed.append((kind, goal))
        self._known[kind, goal] = found
        return found

    def prove_all(self, kind: Kind, goals: Sequence[Term]) -> list[Step | None]:
        """Stops at the first that fails."""
        steps: list[Step | None] = []
        for goal in goals if all(self.is_plausible(kind, each) for each in goals) else ():
            steps.append(self.prove(kind, goal))
            if steps[-1] is None:
                break
        return steps or [None]

    def step(
        self,
        rule: str,
        premises: Sequence[Step | None] = (),
        given: Sequence[Term] = (),
        domain: Domain | None = None,
    ) -> Step | None:
        """The step that states just what its rule builds."""
        if None in premises:
            return None
        step = Step(rule, ZERO, tuple(filter(None, premises)), tuple(given), domain)
        try:
            return replace(step, term=self.search.checker.conclusion(step, self.scope)[2].term)
        except RejectedError as error:
            self.search.rejections.append(error)
            return None

    def joined(self, rule: str, premises: Sequence[Step | None]) -> Step | None:
        """A sum or a product, which is no step at all if it has one part."""
        return premises[0] if len(premises) == 1 else self.step(rule, premises)

    def scaled(self, factor: Term, premise: Step | None) -> Step | None:
        return premise if factor == ONE else self.step("multiple", [premise], [factor])

    def _by(self, way: Way, goal: Term) -> Step | None:
        try:
            self.scope.budget.spend(size(goal))
            for found in filter(None, way(self, goal)):
                try:
                    self.search.checker.line(stated := replace(found, term=goal), self.scope)
                except RejectedError as error:
                    self.search.rejections.append(error)
                else:
                    return stated
        except (InputError, ArithmeticError):
            # Formal rewriting may divide by 0, or grow too large.
            pass
        return None
