"""Exact answers about terms within a setting: their signs, their equality, where they are defined.

Each answer errs on one side only: a sign may be listed that never occurs, and equal terms may not
be recognised.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from copy import copy
from dataclasses import replace
from functools import reduce

from rkhs_ref.core.errors import TooComplexError
from rkhs_ref.core.formulas.budget import Budget
from rkhs_ref.core.formulas.form_signs import FormSigns, of_power, of_sum
from rkhs_ref.core.formulas.forms import Form
from rkhs_ref.core.formulas.functions import FUNCTIONS
from rkhs_ref.core.formulas.normal import Normaliser
from rkhs_ref.core.formulas.polynomials import quotient
from rkhs_ref.core.formulas.reading import Condition, arguments, read, read_conditions
from rkhs_ref.core.formulas.setting import Domain, Setting
from rkhs_ref.core.formulas.terms import DOT, ZERO, Term
from rkhs_ref.core.signs.facts import ANY, NON_NEGATIVE, POSITIVE, Signs, times

# Each absolute value that is split into two cases doubles the work.
_MAX_SPLITS = 5


class Scope:
    """But for `undefined_part`, every method asks for terms that are defined at every point."""

    def __init__(self, setting: Setting, budget: Budget | None = None) -> None:
        self.setting, self.budget, self._everywhere = setting, budget or Budget(), self
        self._others: dict[Setting, Scope] = {setting: self}
        self._start([], [])
        for condition in (*setting.geometry(), *setting.assumptions):
            self._assume(condition)

    def _start(self, assumed: list[tuple[Form, Signs]], proved: list[tuple[Form, Signs]]) -> None:
        # A case that holds for one coordinate says nothing of a sum over all of them.
        whole, domain = self._everywhere, self.setting.domain
        self._facts = FormSigns(domain, self.form, self.holds, whole.holds, self.budget)
        self._facts.assumed, self._facts.proved = assumed, proved
        self._normaliser = Normaliser(self._facts.signs, whole.form, self.budget)
        self._signs: dict[Term, Signs] = {}
        self._defined: set[Term] = set()
        self._cases: dict[tuple[Condition, ...], Scope] = {}
        self._forget()

    def on(self, domain: Domain, dimension: int | None) -> "Scope":
        """The scope of other points, with the same parameters."""
        assumptions = self.setting.assumptions
        if dimension != self.setting.dimension:
            assumptions = tuple(c for c in assumptions if "dim" not in c.difference.symbols)
        setting = replace(self.setting, domain=domain, dimension=dimension, assumptions=assumptions)
        if setting not in self._others:
            self._others[setting] = Scope(setting, self.budget)
        return self._others[setting]

    def given(self, *conditions: Condition) -> "Scope":
        """The scope of those points at which the conditions hold."""
        if conditions not in self._cases:
            case = self._cases[conditions] = copy(self)
            case._start([*self._facts.assumed], [*self._facts.proved])
            for condition in conditions:
                case._assume(condition)
        return self._cases[conditions]

    def learn(self, condition: Condition) -> None:
        """Record what a rule has shown to hold at every point."""
        if self._rough_signs(condition.difference) <= condition.signs:
            return
        fact = self.form(condition.difference), condition.signs
        if fact not in self._facts.proved:
            self._facts.proved.append(fact)
            self._forget()

    def form(self, term: Term) -> Form:
        return self._normaliser.form(term)

    def holds(self, condition: Condition) -> bool:
        term, wanted = condition.difference, condition.signs
        return self._rough_signs(term) <= wanted or self.signs(term) <= wanted

    def signs(self, term: Term) -> Signs:
        if term not in self._signs:
            found = self._by_parts(term, self.signs)
            with suppress(TooComplexError):
                found &= self._facts.signs(self.form(term)) if len(found) > 1 else ANY
            self._signs[term] = found
        return self._signs[term]

    def equal(self, left: Term, right: Term, splits: int = _MAX_SPLITS) -> bool:
        if left == right:
            return True
        rest, _ = quotient(self.form(left) - self.form(right))
        if not rest:
            return True
        inside = next(absolute_values(rest), None)
        return (inside is not None and splits > 0) and all(
            self.given(Condition(inside.term, operator, ZERO)).equal(left, right, splits - 1)
            for operator in (">=", "<=")
        )

    def undefined_part(self, term: Term) -> Term | None:
        """An innermost part that is not shown to be defined at every point."""
        if term in self._defined:
            return None
        inner = self._everywhere if term.head in ("sum", "prod") else self
        for argument in term.args:
            if (part := inner.undefined_part(argument)) is not None:
                return part
        options = [read_conditions(text, **arguments(term)) for text in _needs(term)]
        if not any(all(map(self.holds, conditions)) for conditions in options):
            return term
        self._defined.add(term)
        return None

    def _assume(self, condition: Condition) -> None:
        self._facts.assumed.append((self.form(condition.difference), condition.signs))
        self._forget()

    def _forget(self) -> None:
        """Earlier answers stay true, but new facts may give better ones."""
        self._facts.reconsider()
        self._signs.clear()
        self._cases = {}
        self._normaliser.known.clear()
        for name, value in {
            **self.setting.values,
            DOT: read("(norm_x^2 + norm_y^2 - r^2)/2"),
        }.items():
            self._normaliser.known[name] = self.form(value)

    def _rough_signs(self, term: Term) -> Signs:
        """Without multiplying anything out."""
        return self._by_parts(term, self._rough_signs) if term.args else self.signs(term)

    def _by_parts(self, term: Term, signs: Callable[[Term], Signs]) -> Signs:
        if term.head == "+":
            return of_sum(map(signs, term.args))
        if term.head == "*":
            return reduce(times, map(signs, term.args))
        if term.head == "^":
            return of_power(signs(term.args[0]), term.args[1].value)
        if term.head in ("min", "max"):
            pick, left, right = min if term.head == "min" else max, *map(signs, term.args)
            return frozenset(pick(a, b) for a in left for b in right)
        return {"exp": POSITIVE, "cosh": POSITIVE, "abs": NON_NEGATIVE}.get(term.head, ANY)


def absolute_values(form: Form) -> Iterator[Form]:
    """Each f whose |f| occurs outside of sum and prod, the innermost first."""
    for atom, exponent in form.powers:
        if atom.name not in ("sum", "prod"):
            for part in (*atom.args, exponent):
                yield from absolute_values(part)
            yield from atom.args if atom.name == "abs" else ()


def _needs(term: Term) -> list[str]:
    """Lists of conditions, any of which makes the term's last operation defined."""
    if term.head != "^":
        return [FUNCTIONS[term.head].needs if term.head in FUNCTIONS else ""]
    count = term.args[1].whole
    return ["a > 0", "a >= 0, b > 0"] if count is None else ["a != 0" if count < 0 else ""]
