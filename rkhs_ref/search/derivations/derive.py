"""The search for a derivation, and for a narrower setting in which there is one."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import islice
from typing import NamedTuple

from rkhs_ref.core.formulas.checker import Checker
from rkhs_ref.core.formulas.forms import Form
from rkhs_ref.core.formulas.question import least_dimension
from rkhs_ref.core.formulas.reading import Condition
from rkhs_ref.core.formulas.scope import Scope
from rkhs_ref.core.formulas.setting import Setting
from rkhs_ref.core.formulas.steps import Check, Kind, RejectedError, Step
from rkhs_ref.core.formulas.terms import ZERO, Term, number, symbol
from rkhs_ref.search.derivations.prover import DerivationSearch
from rkhs_ref.search.derivations.samples import dimensions, parameter_values, parameters_of
from rkhs_ref.search.derivations.ways import KERNEL, WAYS

# The budgets of a search. Most proofs need little, and a witness is sought before more is spent.
BRIEF, THOROUGH = 12_000, 50_000
# Goals are probed in at most this many dimensions, unless the formula names more.
_PROBED = 8
# How many values of the parameters a search for a narrower setting is probed at.
_DRAWS = 2


class Attempt(NamedTuple):
    # The last step of a derivation, if one was found.
    last: Step | None
    # The innermost part of the formula that looked as if it had a proof, but got none.
    unplaced: tuple[Kind, Term]
    rejections: list[RejectedError]


def derive(term: Term, setting: Setting, effort: int = THOROUGH) -> Attempt:
    dimension = min(dimensions(term, setting)[:3][-1], least_dimension(term) + _PROBED)
    return _search(term, setting, Checker(), dimension, 0, effort)


def narrower_settings(term: Term, setting: Setting) -> Iterator[Setting]:
    """Settings with further conditions on the parameters or the dimension, which may do."""
    scope = Scope(setting)
    positive = [Condition(symbol(name), ">", ZERO) for name in parameters_of(term, setting)]
    added = [c for c in positive if 1 in (signs := scope.signs(c.left)) and len(signs) > 1]
    for start in dict.fromkeys([setting, _with(setting, added)]):
        for draw in range(_DRAWS if positive else 0 if setting.dimension else 1):
            dimension = dimensions(term, start)[0]
            if last := _search(term, start, Checker(_Granting), dimension, draw, BRIEF).last:
                yield _with(start, _granted(last, Scope(start)))


def _with(setting: Setting, conditions: Iterable[Condition]) -> Setting:
    return replace(setting, assumptions=tuple(dict.fromkeys([*setting.assumptions, *conditions])))


class _Granting(Check):
    """Lets a condition on constants alone pass, if it may hold."""

    def confirm(self, condition: Condition, scope: Scope | None = None) -> None:
        term = condition.difference
        if term.points or not (scope or self.scope).signs(term) & condition.signs:
            super().confirm(condition, scope)
        else:
            self.confirmed.append(condition)


def _granted(last: Step, scope: Scope) -> Iterator[Condition]:
    with suppress(RejectedError):
        lines = [Checker(_Granting).line(last, scope)]
        for line in lines:
            lines += line.premises
            for condition in line.conditions:
                if not condition.difference.points and not scope.holds(condition):
                    yield _solved(condition, scope)


def _solved(condition: Condition, scope: Scope) -> Condition:
    """As a bound on one symbol, if it is linear in that."""
    form = scope.form(condition.difference)
    unknowns = [pair for pair in form if pair[0]]
    if len(unknowns) != 1:
        return condition
    ((monomial, slope),) = unknowns
    mirrored = condition.operator.translate(str.maketrans("<>", "><"))
    unknown = Form([(monomial, Fraction(1))]).term
    return Condition(
        unknown, condition.operator if slope > 0 else mirrored, number(-form.offset / slope)
    )


def _search(
    term: Term, setting: Setting, checker: Checker, dimension: int, draw: int, effort: int
) -> Attempt:
    names = parameters_of(term, setting)
    draws = list(islice(parameter_values(names, setting, dimension), draw + 1))
    search = DerivationSearch(term, WAYS, checker, draws[-1] if draws else {}, dimension)
    scope = Scope(setting)
    scope.budget.left = effort
    last = search.prover(scope).prove(KERNEL, term)
    parts = set(term.subterms())
    unplaced = next((goal for goal in search.failed if goal[1] in parts), (KERNEL, term))
    return Attempt(last, unplaced, search.rejections)
