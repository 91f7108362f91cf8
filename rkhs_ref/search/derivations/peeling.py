"""Goals that are a multiple of a known function, plus a simpler goal or times one."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from rkhs_ref.core.errors import InputError
from rkhs_ref.core.formulas.forms import Form
from rkhs_ref.core.formulas.points import diagonal
from rkhs_ref.core.formulas.steps import Kind, Step
from rkhs_ref.core.formulas.terms import ONE, Term
from rkhs_ref.search.derivations.prover import Prover, Steps
from rkhs_ref.search.derivations.rewriting import coefficients, factorised, is_mixed, size, tidy


class Peeling(NamedTuple):
    """A function that may be part of a goal, and how to prove it once that looks worth while."""

    term: Term
    prove: Callable[[], Step | None]

    @classmethod
    def proved(cls, step: Step) -> "Peeling":
        return cls(step.term, lambda: step)


def exactly(prover: Prover, goal: Term, candidates: Iterable[Peeling]) -> Steps:
    for candidate in candidates:
        if prover.probe.may_be_multiple(goal, candidate.term):
            for factor in _factors(prover, goal, candidate.term):
                if prover.probe.may_be_zero(goal - factor * candidate.term):
                    yield prover.scaled(factor, candidate.prove())
                    break


def with_rest(kind: Kind, prover: Prover, goal: Term, candidates: Iterable[Peeling]) -> Steps:
    scope = prover.scope
    for candidate in (each for each in candidates if prover.is_plausible(kind, each.term)):
        for factor in _factors(prover, goal, candidate.term):
            rest = goal - factor * candidate.term
            if (
                prover.probe.sign(factor) > 0
                and prover.is_plausible(kind, rest)
                and _weight(scope.form(rest)) < _weight(scope.form(goal))
                and (first := prover.scaled(factor, candidate.prove()))
            ):
                yield prover.step("sum", [first, prover.prove(kind, tidy(scope, rest))])


def with_cofactor(prover: Prover, goal: Term, candidates: Iterable[Peeling]) -> Steps:
    for candidate in candidates:
        if all(
            prover.is_plausible(Kind.KERNEL, k) for k in (candidate.term, goal / candidate.term)
        ):
            cofactor = factorised(prover.scope.form(goal / candidate.term))
            if size(cofactor) < size(goal) and (first := candidate.prove()):
                yield prover.step("product", [first, prover.prove(Kind.KERNEL, cofactor)])


def _factors(prover: Prover, goal: Term, part: Term) -> Iterator[Term]:
    """Constants c for which goal − c·part may lose a monomial, or all of its diagonal."""
    if goal == part:
        yield ONE
        return
    try:
        ours, theirs = (coefficients(prover.scope.form(term)) for term in (goal, part))
        shared = sorted(
            (key for key in theirs if key in ours and is_mixed(key.term)),
            key=lambda key: (-size(key.term), key.term.key),
        )
        ratios = [ours[key].term / theirs[key].term for key in shared[:3]]
        yield from dict.fromkeys(tidy(prover.scope, ratio) for ratio in ratios)
        for ratio in (diagonal(goal) / diagonal(part), goal / part):
            if not (factor := factorised(prover.scope.form(ratio))).points:
                yield factor
    except (InputError, ArithmeticError):
        return


def _weight(form: Form) -> tuple[int, int]:
    """Falls when a kind of mixed factor goes, or else when a mixed monomial does."""
    mixed = {power for power in form.powers if power[0].term(power[1]).points == {"x", "y"}}
    return len({atom for atom, _ in mixed}), sum(is_mixed(key.term) for key in coefficients(form))
