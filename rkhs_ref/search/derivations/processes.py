"""Goals that are not stationary: Markov processes, anchors, mirrors and varying scales."""

import math
from collections.abc import Iterator
from functools import partial

from rkhs_ref.core.formulas import forms
from rkhs_ref.core.formulas.points import at_origin, diagonal, is_on_the_line, reflected, swapped
from rkhs_ref.core.formulas.polynomials import factored, quotient
from rkhs_ref.core.formulas.reading import Condition
from rkhs_ref.core.formulas.scope import absolute_values
from rkhs_ref.core.formulas.setting import NON_NEGATIVE, REAL, Domain
from rkhs_ref.core.formulas.steps import Kind, Step
from rkhs_ref.core.formulas.terms import HALF, ONE, Term, X, Y, call, multiply, number
from rkhs_ref.core.signs.facts import POSITIVE
from rkhs_ref.search.derivations.peeling import Peeling
from rkhs_ref.search.derivations.prover import Prover, Steps
from rkhs_ref.search.derivations.rewriting import (
    coefficients,
    expanded,
    factorised,
    is_mixed,
    mixed_subterms,
    monomials,
    part_with,
    tidy,
)

# The most times that Brownian motion is taken to be integrated.
_INTEGRALS = 3


def markov(prover: Prover, goal: Term) -> Steps:
    if not _has_kink(prover, goal):
        return
    below = prover.scope.given(Condition(X, "<=", Y))
    scale, factors = factored(below.form(goal))
    parts = [expanded(factor) ** count for factor, count in factors]
    if not any(map(is_mixed, parts)):
        u = multiply([number(scale), *(part for part in parts if "y" not in part.points)])
        v = swapped(multiply(part for part in parts if "y" in part.points))
        sign = prover.probe.sign(v)
        yield prover.step("Markov", given=[tidy(prover.scope, each * sign) for each in (u, v)])


def brownian(prover: Prover, goal: Term) -> Iterator[Peeling]:
    for count in range(_INTEGRALS, -1, -1) if _has_kink(prover, goal) else ():
        if step := prover.step("integrated Brownian motion", given=[number(count)]):
            yield Peeling.proved(step)


def images(prover: Prover, goal: Term) -> Iterator[Peeling]:
    """The goal's mixed part, or its stationary part, anchored at 0 or mirrored there."""
    scope, space = prover.scope, prover.on(REAL)
    mixed = part_with(scope.form(goal), "xy")
    still = forms.total(part for part in monomials(mixed) if _is_stationary(prover, part.term))
    for part in (form.term for form in dict.fromkeys([still, mixed]) if form):
        psi = tidy(scope, -part)
        for domain in (REAL, NON_NEGATIVE):
            if domain.holds_with_origin(prover.domain) and _suits(prover.on(domain), psi):
                yield Peeling(
                    _anchored(psi), partial(_moved, prover, "anchor", Kind.NEGATIVE, psi, domain)
                )
                break
    if not still:
        return
    k, psi = still.term, tidy(scope, -still.term)
    yield Peeling(k + reflected(k), partial(_moved, prover, "even part", Kind.KERNEL, k, REAL))
    kind, premise = (Kind.KERNEL, k) if space.is_plausible(Kind.KERNEL, k) else (Kind.NEGATIVE, psi)
    yield Peeling(k - reflected(k), partial(_moved, prover, "odd part", kind, premise, REAL))
    even = partial(_moved, space, "even part", Kind.NEGATIVE, psi, REAL)
    yield Peeling(
        _anchored(psi + reflected(psi)), lambda: prover.step("anchor", [even()], domain=REAL)
    )
    for root in mixed_subterms(scope, goal):
        if (
            root.head == "^"
            and root.args[0].head == "+"
            and len(still) == 1
            and not root.args[1].points
        ):
            p = root.args[1]
            inner = factorised(space.scope.form(forms.product(dict(still.powers)).term ** p**-1))
            term = (at_origin(inner) + swapped(at_origin(inner))) ** p - inner**p
            yield Peeling(
                term, partial(_moved, prover, "anchored root", Kind.NEGATIVE, inner, REAL, p)
            )


def varying_scales(prover: Prover, goal: Term) -> Iterator[Peeling]:
    """exp(−(D/ψ)^p), with the power of ψ that it needs beside it."""
    for part in mixed_subterms(prover.scope, goal):
        for p in (ONE, HALF) if part.head == "exp" else ():
            ratio = (-part.args[0]) ** p**-1
            divisors = [
                expanded(f) ** -count
                for f, count in factored(prover.scope.form(ratio))[1]
                if count < 0
            ]
            psi = multiply(divisor for divisor in divisors if divisor.points)
            if not is_mixed(psi) or not prover.is_plausible(Kind.NEGATIVE, psi):
                continue
            if squared := prover.prove(Kind.DISTANCE, factorised(prover.scope.form(ratio * psi))):
                step = prover.step("Gneiting", [squared, prover.prove(Kind.NEGATIVE, psi)], [p])
                if step:
                    yield Peeling.proved(step)


def less_a_kernel(prover: Prover, goal: Term) -> Steps:
    """g(x) + g(y) − k, for a few guesses at g."""
    scope = prover.scope
    if prover.is_plausible(Kind.KERNEL, -goal):
        yield prover.step("negation", [prover.prove(Kind.KERNEL, tidy(scope, -goal))])
    for g in _halves(prover, goal):
        k = g + swapped(g) - goal
        if prover.is_plausible(Kind.KERNEL, k):
            minus = prover.step("negation", [prover.prove(Kind.KERNEL, tidy(scope, k))])
            yield prover.step("sum", [prover.step("separate", given=[tidy(scope, g)]), minus])


def by_logarithm(prover: Prover, goal: Term) -> Steps:
    if goal.head in ("*", "^") and prover.scope.signs(goal) <= POSITIVE:
        psi = expanded(prover.scope.form(-call("log", goal)))
        yield prover.step("Schoenberg", [prover.prove(Kind.NEGATIVE, psi)])


def _halves(prover: Prover, goal: Term) -> Iterator[Term]:
    form = prover.scope.form(goal)
    yield diagonal((form - part_with(form, "xy")).term) / 2
    for part in mixed_subterms(prover.scope, goal):
        yield from (cap / 2 for cap in part.args if part.head == "min" and not cap.points)
    top, bottom = quotient(form)
    divisor = math.prod((d**count for d, count in bottom), start=forms.ONE)
    if any(is_mixed(d.term) for d, _ in bottom):
        # A quotient may tend to a constant.
        ours, theirs = coefficients(top), coefficients(divisor)
        for key in sorted(set(ours) & set(theirs), key=lambda key: key.term.key):
            yield ours[key].term / theirs[key].term / 2
    edge = factorised(prover.scope.form(at_origin(goal)))
    yield edge - factorised(prover.scope.form(at_origin(swapped(edge)))) / 2


def _suits(prover: Prover, psi: Term) -> bool:
    return prover.probe.matrix(psi) is not None and prover.is_plausible(Kind.NEGATIVE, psi)


def _anchored(psi: Term) -> Term:
    edge = at_origin(psi)
    return edge + swapped(edge) - psi - at_origin(swapped(edge))


def _moved(
    prover: Prover, rule: str, kind: Kind, premise: Term, domain: Domain, *given: Term
) -> Step | None:
    return prover.step(rule, [prover.on(domain).prove(kind, premise)], given, domain)


def _has_kink(prover: Prover, goal: Term) -> bool:
    """Whether the goal is about the line, and may have a corner where x = y."""
    corners = absolute_values(prover.scope.form(goal))
    return is_on_the_line(goal) and any(is_mixed(inside.term) for inside in corners)


def _is_stationary(prover: Prover, term: Term) -> bool:
    if term.symbols & {"dot", "norm_x", "norm_y"}:
        return False
    coordinates = [
        part for part in term.subterms() if part.head == "symbol" and len(part.points) == 1
    ]
    return prover.probe.may_be_zero(term - term.replace({c: c + 1 for c in coordinates}))
