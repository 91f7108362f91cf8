"""The questions that split a bound into cases, and the limits that mark each case out."""

from collections.abc import Hashable
from dataclasses import replace
from typing import NamedTuple

from rkhs_ref.core.errors import InputError
from rkhs_ref.core.signs.facts import POSITIVE
from rkhs_ref.rates.tuning.monomials import ONE, Algebra, Monomial
from rkhs_ref.symbolic.expressions import Expr


class Limit(NamedTuple):
    """`monomial` is at most a constant."""

    monomial: Monomial
    # "inequality" and "equation" are the caller's. "case" marks out a case, with any constant.
    kind: str
    # Whether it even tends to 0, since another case has the tunings at which it does not.
    vanishes: bool = False


class Forks:
    """One case: it follows `choices` at the first forks, and then takes each first branch."""

    def __init__(self, algebra: Algebra, choices: tuple[int, ...]) -> None:
        self._algebra, self._choices = algebra, choices
        self._made: dict[Hashable, int] = {}
        self.untried: list[tuple[int, ...]] = []
        self.limits: list[Limit] = []
        # Each Λ(M) with its M.
        self.logs: dict[Expr, Monomial] = {}

    def _is_small(self, monomial: Monomial) -> bool:
        return self._algebra.is_bounded(monomial) or not self._largest([monomial, ONE]).powers

    def _contenders(self, terms: list[Monomial]) -> list[Monomial]:
        """Without the terms that another is known to outweigh."""
        kept: list[Monomial] = []
        for term in terms:
            if not any(self._algebra.is_bounded(term / other) for other in kept):
                kept = [*(x for x in kept if not self._algebra.is_bounded(x / term)), term]
        return kept

    def _largest(self, terms: list[Monomial]) -> Monomial:
        if not terms:
            raise InputError("a part of the bound is 0 where it must be positive")
        if len(terms) == 1:
            return terms[0]
        contenders = {term.key: term for term in self._contenders(terms)}
        # One comparison, however it is met, gets one answer.
        keys = sorted(contenders, key=lambda key: (-len(key), sorted(map(str, key))))
        chosen = self._choose(tuple(keys), len(keys))
        largest = contenders[keys[chosen]]
        for index, key in enumerate(keys):
            if index != chosen:
                # Terms of equal order belong to the case of the last of them.
                self._mark_out(contenders[key] / largest, vanishes=index > chosen)
        return replace(largest, rough=True)

    def _mark_out(self, monomial: Monomial, vanishes: bool = False) -> None:
        for log, argument in reversed(self.logs.items()):
            alone = list(monomial.powers) == [log]
            if alone and self._algebra.constants.region.proves(monomial.powers[log], POSITIVE):
                # Λ(M) is bounded exactly when M is.
                monomial, vanishes = argument, False
        self.limits.append(
            Limit(replace(monomial, expr=self._algebra.shown(monomial)), "case", vanishes)
        )

    def _choose(self, question: Hashable, answers: int) -> int:
        if answers > 1 and question not in self._made:
            before = tuple(self._made.values())
            if len(before) >= len(self._choices):
                self.untried += [(*before, other) for other in range(1, answers)]
            self._made[question] = (*self._choices, *[0] * (len(before) + 1))[len(before)]
        return self._made.get(question, 0)
