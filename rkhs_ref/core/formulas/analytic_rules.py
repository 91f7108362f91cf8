"""The rules that rest on a limit or an integral. Each returns what follows, or rejects the step."""

import math
from dataclasses import replace
from functools import partial

from rkhs_ref.core.formulas import theorems
from rkhs_ref.core.formulas.algebraic_rules import anchored, natural, require_line
from rkhs_ref.core.formulas.calculus import derivative
from rkhs_ref.core.formulas.points import diagonal, swapped
from rkhs_ref.core.formulas.reading import Condition, read, read_conditions
from rkhs_ref.core.formulas.scope import Scope
from rkhs_ref.core.formulas.setting import NON_NEGATIVE
from rkhs_ref.core.formulas.steps import Check, Claim, Given, Kind, RejectedError, rule
from rkhs_ref.core.formulas.terms import HALF, ZERO, T, Term, X, Y, add, call
from rkhs_ref.core.formulas.theorems import Theorem

# Derivatives grow quickly with their order.
_MAX_ORDER = 6


def series(theorem: Theorem, check: Check, premises: list[Claim], given: Given) -> Claim:
    """The first given term is the number of the series' terms to leave out."""
    (k,), (count, *constants) = (p.of_kind(Kind.KERNEL) for p in premises), given
    values = _constants(check, theorem, constants)
    # |k(x, y)|² ≤ k(x, x)·k(y, y), so a bound on the diagonal bounds |k|.
    for bound in read_conditions(theorem.range, t=k):
        check.confirm(bound._replace(left=diagonal(k)))
        for left, right in ((k, bound.right), (-k, bound.right), (k**2, bound.right**2)):
            check.scope.learn(Condition(left, bound.operator, right))
    rest = slope = read(theorem.formula)
    for order in range(_order(count)):
        rest -= slope.replace({T: ZERO}) * T**order / math.factorial(order)
        slope = derivative(slope, T)
    return Claim(Kind.KERNEL, rest.replace({T: k} | _symbols(values)))


def of_negative(
    kind: Kind, theorem: Theorem, check: Check, premises: list[Claim], given: Given
) -> Claim:
    (psi,) = (premise.of_kind(Kind.NEGATIVE) for premise in premises)
    _require_above(check, theorem.range, psi)
    return Claim(kind, read(theorem.formula, t=psi, **_constants(check, theorem, list(given))))


def radial(theorem: Theorem, check: Check, premises: list[Claim], given: Given) -> Claim:
    (premise,) = premises
    values = _constants(check, theorem, list(given), dim=premise.dimension)
    check.require(theorem.range, t=(length := _length(check, premise)))
    return Claim(Kind.KERNEL, read(theorem.formula, t=length, **values))


for _table, _conclude, _reason in (
    (theorems.SERIES, series, "has no negative Taylor coefficient"),
    (theorems.COMPLETELY_MONOTONE, partial(of_negative, Kind.KERNEL), "is completely monotone"),
    (theorems.BERNSTEIN, partial(of_negative, Kind.NEGATIVE), "is a Bernstein function"),
    (theorems.RADIAL, radial, "has a non-negative Fourier transform"),
):
    for _name, _theorem in _table.items():
        rule(_name, _reason)(partial(_conclude, _theorem))


@rule("Gneiting", "ψ^(−dim/2)·exp(−(D/ψ)^p) is a mixture of products of cosines and exp(−sψ)")
def gneiting(check: Check, premises: list[Claim], given: Given) -> Claim:
    (first, second), (p,) = premises, map(check.constant, given)
    squared, psi = _length(check, first) ** 2, second.of_kind(Kind.NEGATIVE)
    _require_above(check, "t > 0", psi)
    check.require("0 < p <= 1", p=p)
    return Claim(Kind.KERNEL, psi ** (-first.dimension / 2) * call("exp", -((squared / psi) ** p)))


@rule("anchored root", "(ψ(x, 0) + ψ(0, y))^p − ψ^p, a mixture of exponential series", "space")
def anchored_root(check: Check, premises: list[Claim], given: Given) -> Claim:
    """With a = ψ(x, 0) + ψ(0, y), a − ψ is a kernel, and so is e^(−sψ) − e^(−sa) for s > 0."""
    (psi,), (p,) = (each.of_kind(Kind.NEGATIVE) for each in premises), map(check.constant, given)
    check.require("0 < p <= 1", p=p)
    check.require("t >= 0", check.inner, t=diagonal(psi))
    left = anchored(check, psi)
    return Claim(Kind.KERNEL, (left + swapped(left)) ** p - psi**p)


@rule("Bochner", "its Fourier transform, as a function of x = ‖ω‖², is not negative")
def bochner(check: Check, premises: list[Claim], given: Given) -> Claim:
    """Σ c·uⁿ·exp(−au), with u a distance or its square. Given are 1 or 2, then each c, n and a."""
    (premise,), (degree, *rest) = premises, map(check.constant, given)
    # The transforms of exp(−tu), up to factors free of t. A factor u is minus a derivative by t.
    simplest = {1: "t*(t^2 + x)^(-(dim + 1)/2)", 2: "t^(-dim/2)*exp(-x/(4*t))"}[natural(degree)]
    u, parts, transforms = _length(check, premise) ** degree, [], []
    for c, n, a in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
        check.require("a > 0", a=a)
        transform = read(simplest, dim=premise.dimension)
        for _ in range(_order(n)):
            transform = -derivative(transform, T)
        parts.append(c * u**n * call("exp", -a * u))
        transforms.append(c * transform.replace({T: a}))
    frequencies = check.scope.on(NON_NEGATIVE, check.scope.setting.dimension)
    check.require("t >= 0", frequencies, t=check.defined(add(transforms), frequencies))
    return Claim(Kind.KERNEL, add(parts))


@rule("Pólya", "a convex function of the distance on a line, which falls and is not negative")
def polya(check: Check, premises: list[Claim], given: Given) -> Claim:
    """h(min(t, end)), where h is given as a function of x, and `end` may be left out."""
    (premise,), (h, *ends) = premises, given
    check.require("dim <= 1", dim=premise.dimension)
    length, closed = _length(check, premise), check.scope.on(NON_NEGATIVE, 1)
    if len(ends) > 1:
        raise RejectedError("there is at most one end")
    for end in map(check.constant, ends):
        require_line(end)
        check.require("a > 0", a=end)
        length, closed = call("min", length, end), closed.given(Condition(X, "<=", end))
    inside = closed.given(Condition(X, ">", ZERO), *(Condition(X, "<", end) for end in ends))
    _, slope = _with_slope(check, h, closed, inside)
    bend = check.defined(derivative(slope, X), inside)
    check.require("h >= 0, slope <= 0, bend >= 0", inside, h=h, slope=slope, bend=bend)
    return Claim(Kind.KERNEL, h.replace({X: length}))


@rule("Markov", "u(min(x, y))·v(max(x, y)), where u/v rises and is not negative")
def markov(check: Check, premises: list[Claim], given: Given) -> Claim:
    """Inside the interval it is v(x)·min(h(x), h(y))·v(y) with h = u/v, and it is continuous."""
    domain = replace(check.scope.setting.domain, surface="")
    closed = check.scope.on(domain, 1)
    inside = closed.given(*domain.bounds(X, strictly=True))
    (u, du), (v, dv) = (_with_slope(check, each, closed, inside) for each in given)
    check.require("u >= 0, v > 0, w >= 0", inside, u=u, v=v, w=du * v - u * dv)
    return Claim(Kind.KERNEL, u.replace({X: call("min", X, Y)}) * v.replace({X: call("max", X, Y)}))


@rule("integrated Brownian motion", "the integral of (x − s)ⁿ·(y − s)ⁿ from 0 to min(x, y)")
def integrated(check: Check, premises: list[Claim], given: Given) -> Claim:
    (n,) = map(_order, given)
    check.require("x >= 0")
    least, gap = call("min", X, Y), call("abs", X - Y)
    parts = (
        gap ** (n - j) * least ** (n + j + 1) * math.comb(n, j) / (n + j + 1) for j in range(n + 1)
    )
    return Claim(Kind.KERNEL, add(parts))


def _with_slope(check: Check, h: Term, closed: Scope, inside: Scope) -> tuple[Term, Term]:
    """h and h′, for an h of x that is continuous on an interval and smooth inside it."""
    require_line(check.defined(h, closed, on="x"))
    return h, check.defined(derivative(h, X), inside)


def _require_above(check: Check, bound: str, psi: Term) -> None:
    """2ψ(x, y) ≥ ψ(x, x) + ψ(y, y), so a lower bound on the diagonal holds everywhere."""
    for condition in read_conditions(bound, t=psi):
        check.confirm(condition._replace(left=diagonal(psi)))
        check.scope.learn(condition)


def _length(check: Check, premise: Claim) -> Term:
    check.scope.learn(Condition(premise.of_kind(Kind.DISTANCE), ">=", ZERO))
    return premise.term**HALF


def _constants(check: Check, theorem: Theorem, given: list[Term], **known: Term) -> dict[str, Term]:
    names = sorted(read(theorem.formula).symbols & {"p", "q"})
    values = dict(zip(names, map(check.constant, given), strict=True)) | known
    check.require(theorem.conditions, None, **values)
    return values


def _symbols(values: dict[str, Term]) -> dict[Term, Term]:
    return {read(name): value for name, value in values.items()}


def _order(term: Term) -> int:
    if natural(term) > _MAX_ORDER:
        raise RejectedError(f"an order is above {_MAX_ORDER}", term)
    return natural(term)
