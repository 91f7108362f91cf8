"""Goals that are a function of one distance."""

from collections.abc import Iterator
from functools import partial
from itertools import product
from typing import NamedTuple

from rkhs_ref.core.formulas import forms
from rkhs_ref.core.formulas.calculus import derivative
from rkhs_ref.core.formulas.forms import Atom, E, Form
from rkhs_ref.core.formulas.points import is_on_the_line
from rkhs_ref.core.formulas.polynomials import factored
from rkhs_ref.core.formulas.reading import Condition, read
from rkhs_ref.core.formulas.scope import Scope, absolute_values
from rkhs_ref.core.formulas.setting import NON_NEGATIVE
from rkhs_ref.core.formulas.steps import Kind, Step
from rkhs_ref.core.formulas.terms import HALF, ONE, ZERO, R, Term, X, Y, call, number, symbol
from rkhs_ref.core.formulas.theorems import RADIAL
from rkhs_ref.search.derivations.peeling import Peeling, exactly
from rkhs_ref.search.derivations.prover import HopelessError, Prover, Steps
from rkhs_ref.search.derivations.rewriting import coefficients, factorised, mixed_subterms, tidy

_X = Atom("x")
# No formula can hold this name, so it can stand in for the distance.
_LENGTH = symbol("<length>")
_COMPACT = [
    name for name, theorem in RADIAL.items() if "max" in theorem.formula or "min" in theorem.formula
]
_POLYNOMIAL = [name for name, theorem in RADIAL.items() if theorem.range]


class Profile(NamedTuple):
    """The goal is `term` at x = `length`, where the length's square is `squared`."""

    term: Term
    length: Term
    squared: Term
    # That of the half-line, on which the term is read.
    scope: Scope

    @property
    def kinks(self) -> list[Term]:
        """Where an absolute value in it has its corner."""
        found = []
        for inside in absolute_values(self.scope.form(self.term)):
            parts = coefficients(inside)
            constant = parts.pop(forms.ONE, Form())
            for key, slope in parts.items() if constant and len(parts) == 1 else ():
                if [atom for atom, _ in key.powers] == [_X]:
                    root = (-constant.term / slope.term) ** key.powers[0][1].term ** -1
                    found.append(tidy(self.scope, root))
        return list(dict.fromkeys(found))

    def rates(self, *heads: str) -> list[Term]:
        """Each c such that one of these functions is applied to ±c·x."""
        both = (*self.term.subterms(), *self.scope.form(self.term).term.subterms())
        ratios = (call("abs", part.args[-1] / X) for part in both if part.head in heads)
        found = (factorised(self.scope.form(ratio)) for ratio in ratios)
        return list(dict.fromkeys(c for c in found if not c.points))


def candidates(prover: Prover, goal: Term) -> Iterator[Peeling]:
    for profile in _profiles(prover, goal):
        for name, scale, *constants in _uses(prover, profile):
            values = dict(zip("pq", constants, strict=False))
            term = read(RADIAL[name].formula, t=scale * profile.length, **values)
            yield Peeling(term, partial(_proved, prover, name, profile, scale, constants))


def known(prover: Prover, goal: Term) -> Steps:
    matches = 0
    for step in exactly(prover, goal, candidates(prover, goal)):
        matches += 1
        yield step
    if matches and prover.domain.high is None:
        raise HopelessError


def truncated(prover: Prover, goal: Term) -> Steps:
    """Tried first, since the factors of such a goal look like kernels on a few points."""
    return known(prover, goal) if goal.uses("min", "max") else iter(())


def bochner(prover: Prover, goal: Term) -> Steps:
    for profile, degree in product(_profiles(prover, goal), (1, 2)):
        given = [number(degree)]
        for key, c in coefficients(profile.scope.form(profile.term)).items():
            powers = dict(key.powers)
            count = powers.pop(_X, Form()).term / degree
            rate = factorised(-powers.pop(E, Form()) * profile.scope.form(X**-degree))
            if powers or rate.points or rate == ZERO or count.whole is None:
                break
            given += [factorised(c), count, rate]
        else:
            yield prover.step("Bochner", [prover.prove(Kind.DISTANCE, profile.squared)], given)


def polya(prover: Prover, goal: Term) -> Steps:
    for profile in _profiles(prover, goal):
        for ends in [[end] for end in profile.kinks] or [[], *([w] for w in _widths(prover))]:
            near = profile.scope.given(*(Condition(X, "<=", end) for end in ends))
            form = near.form(profile.term)
            h = factorised(form) if profile.term.uses("abs", "min", "max") else profile.term
            yield prover.step("Pólya", [prover.prove(Kind.DISTANCE, profile.squared)], [h, *ends])


def _profiles(prover: Prover, goal: Term) -> Iterator[Profile]:
    scope, half_line = prover.scope, prover.scope.on(NON_NEGATIVE, 1)
    shifted = goal.replace({X: X - Y, Y: ZERO})
    if is_on_the_line(goal) and prover.probe.may_be_zero(goal - shifted):
        yield Profile(goal.replace({Y: ZERO}), call("abs", X - Y), (X - Y) ** 2, half_line)
        return
    for part in mixed_subterms(scope, goal):
        if part == R or part.head == "abs":
            inside = part if part == R else part.args[0]
            new, squared = {part: _LENGTH, inside: _LENGTH}, inside**2
        elif part.head == "^" and part.args[1] == HALF:
            new, squared = {part: _LENGTH, part.args[0]: _LENGTH**2}, part.args[0]
        else:
            continue
        for written in (goal, scope.form(goal).term):
            if not (term := written.replace(new)).points and not term.uses("sum", "prod"):
                yield Profile(term.replace({_LENGTH: X}), part, squared, half_line)
                break


def _uses(prover: Prover, profile: Profile) -> Iterator[tuple[str, Term, *tuple[Term, ...]]]:
    """A theorem's name, then the factor of the distance, then the theorem's constants."""
    parts, scope = list(profile.term.subterms()), profile.scope
    for end in profile.kinks:
        exponents = [p.args[1] for p in parts if p.head in ("^", "betainc") and p.args[0] != X]
        inside = scope.given(Condition(X, "<=", end)).form(profile.term)
        exponents += [number(count) for factor, count in factored(inside)[1] if len(factor) > 1]
        exponents = [p for p in dict.fromkeys(exponents) if not p.points and (p.value or 1) >= 1]
        for name in _COMPACT:
            if "p" in read(RADIAL[name].formula).symbols:
                yield from ((name, end**-1, p) for p in exponents)
            else:
                yield name, end**-1
    for rate in profile.rates("cos", "sinc"):
        yield "cosine", rate
        yield "sinc", rate
    for order in (part.args[0] for part in parts if part.head == "bessel"):
        yield from (("Bessel", rate, order) for rate in profile.rates("bessel"))
    for decay, frequency in product(profile.rates("exp"), profile.rates("cos", "sin")):
        yield "damped cosine", decay, (p := tidy(scope, frequency / decay))
        smooth = scope.form(profile.term).term
        slope = (derivative(smooth, X) / smooth).replace({X: ZERO})
        yield "damped oscillator", decay, p, factorised(scope.form((slope + decay) / frequency))
    if not profile.kinks and all(
        atom == _X or not atom.args for atom, _ in scope.form(profile.term).powers
    ):
        for name, width in product(_POLYNOMIAL, _widths(prover)):
            yield from ((name, scale / width) for scale in (ONE, ONE * 2))


def _proved(
    prover: Prover, name: str, profile: Profile, scale: Term, constants: list[Term]
) -> Step | None:
    squared = prover.scaled(
        tidy(prover.scope, scale**2), prover.prove(Kind.DISTANCE, profile.squared)
    )
    return prover.step(name, [squared], constants)


def _widths(prover: Prover) -> list[Term]:
    low, high = prover.domain.low, prover.domain.high
    return [] if low is None or high is None else list({number(high - low): 0, ONE: 0})
