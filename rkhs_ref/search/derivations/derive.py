"""The search for a derivation: the ways to try on each kind of goal, in order."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from typing import NamedTuple

from rkhs_ref.core.formulas.checker import Checker
from rkhs_ref.core.formulas.reading import Condition
from rkhs_ref.core.formulas.scope import Scope
from rkhs_ref.core.formulas.setting import Setting
from rkhs_ref.core.formulas.steps import Check, Kind, RejectedError, Step
from rkhs_ref.core.formulas.terms import ZERO, Term, symbol
from rkhs_ref.search.derivations import (
    compositions,
    finite_rank,
    peeling,
    processes,
    radial,
    structure,
)
from rkhs_ref.search.derivations.prover import Prover, Search, Steps, Way
from rkhs_ref.search.derivations.samples import dimensions, parameter_values, parameters_of

KERNEL, NEGATIVE, DISTANCE = Kind.KERNEL, Kind.NEGATIVE, Kind.DISTANCE


def _known_kernel(prover: Prover, goal: Term) -> Steps:
    found = chain(compositions.kernels(prover, goal), radial.candidates(prover, goal))
    return peeling.exactly(prover, goal, found)


def _kernel_with_rest(prover: Prover, goal: Term) -> Steps:
    series = partial(compositions.kernels, left_out=True)
    for source in (processes.brownian, series, radial.candidates, processes.images):
        found = list(source(prover, goal))
        yield from peeling.exactly(prover, goal, found)
        yield from peeling.with_rest(KERNEL, prover, goal, found)


def _kernel_with_cofactor(prover: Prover, goal: Term) -> Steps:
    for source in (processes.varying_scales, compositions.kernels):
        yield from peeling.with_cofactor(prover, goal, source(prover, goal))


def _known_negative(prover: Prover, goal: Term) -> Steps:
    return peeling.exactly(prover, goal, compositions.negatives(prover, goal))


def _negative_with_rest(prover: Prover, goal: Term) -> Steps:
    return peeling.with_rest(NEGATIVE, prover, goal, compositions.negatives(prover, goal))


WAYS: dict[Kind, list[Way]] = {
    KERNEL: [
        structure.simplest_kernel,
        partial(structure.as_sum, KERNEL),
        structure.as_product,
        partial(structure.as_multiple, KERNEL),
        _known_kernel,
        processes.markov,
        finite_rank.kernel,
        radial.bochner,
        _kernel_with_rest,
        partial(structure.warped, KERNEL),
        radial.polya,
        partial(structure.rewritten, KERNEL),
        _kernel_with_cofactor,
        processes.by_logarithm,
    ],
    NEGATIVE: [
        structure.simplest_distance,
        partial(structure.as_multiple, NEGATIVE),
        structure.separate,
        partial(structure.as_sum, NEGATIVE),
        finite_rank.distance,
        _known_negative,
        _negative_with_rest,
        processes.less_a_kernel,
        partial(structure.rewritten, NEGATIVE),
        partial(structure.warped, NEGATIVE),
    ],
    DISTANCE: [
        structure.simplest_distance,
        partial(structure.as_multiple, DISTANCE),
        partial(structure.as_sum, DISTANCE),
        finite_rank.distance,
    ],
}


class Attempt(NamedTuple):
    # The last step of a derivation, if one was found.
    last: Step | None
    # The innermost part of the formula that looked as if it had a proof, but got none.
    unplaced: tuple[Kind, Term]
    rejections: list[RejectedError]


def derive(term: Term, setting: Setting) -> Attempt:
    return _search(term, setting, Checker(), dimensions(term, setting)[:3][-1], 0)


def narrower_settings(term: Term, setting: Setting) -> Iterator[Setting]:
    """Settings with further conditions on the parameters or the dimension, which may do."""
    scope = Scope(setting)
    positive = [Condition(symbol(name), ">", ZERO) for name in parameters_of(term, setting)]
    added = [c for c in positive if 1 in (signs := scope.signs(c.left)) and len(signs) > 1]
    start = replace(setting, assumptions=(*setting.assumptions, *added))
    for draw in range(3 if positive else 1):
        checker = Checker(_Granting)
        last = _search(term, start, checker, dimensions(term, start)[0], draw).last
        if last is not None:
            granted = dict.fromkeys(_granted(Checker(_Granting), last, Scope(start)))
            yield replace(start, assumptions=(*start.assumptions, *granted))


class _Granting(Check):
    """Lets a condition on constants alone pass, if it may hold."""

    def confirm(self, condition: Condition, scope: Scope | None = None) -> None:
        term = condition.difference
        if term.points or not (scope or self.scope).signs(term) & condition.signs:
            super().confirm(condition, scope)
        else:
            self.confirmed.append(condition)


def _granted(checker: Checker, last: Step, scope: Scope) -> Iterator[Condition]:
    lines = [checker.line(last, scope)]
    for line in lines:
        lines += line.premises
        yield from (c for c in line.conditions if not c.difference.points and not scope.holds(c))


def _search(term: Term, setting: Setting, checker: Checker, dimension: int, draw: int) -> Attempt:
    names = parameters_of(term, setting)
    draws = list(islice(parameter_values(names, setting, dimension), draw + 1))
    search = Search(term, WAYS, checker, draws[-1] if draws else {}, dimension)
    last = search.prover(Scope(setting)).prove(KERNEL, term)
    parts = set(term.subterms())
    unplaced = next((goal for goal in search.failed if goal[1] in parts), (KERNEL, term))
    return Attempt(last, unplaced, search.rejections)
