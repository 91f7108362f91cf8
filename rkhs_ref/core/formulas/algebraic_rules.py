"""The rules that need no analysis. Each returns what follows, or rejects the step."""

from rkhs_ref.core.formulas.points import at_origin, is_on_the_line, reflected, swapped
from rkhs_ref.core.formulas.setting import REAL
from rkhs_ref.core.formulas.steps import Check, Claim, Given, Kind, RejectedError, rule
from rkhs_ref.core.formulas.terms import DIM, DOT, ONE, R, Term, X, Y, add, call, multiply


@rule("constant", "a constant that is not negative")
def constant(check: Check, premises: list[Claim], given: Given) -> Claim:
    (value,) = map(check.constant, given)
    check.require("c >= 0", c=value)
    return Claim(Kind.KERNEL, value)


@rule("inner product", "an inner product")
def inner_product(check: Check, premises: list[Claim], given: Given) -> Claim:
    return Claim(Kind.KERNEL, DOT)


@rule("feature", "g(x)·g(y)")
def feature(check: Check, premises: list[Claim], given: Given) -> Claim:
    (g,) = (check.defined(each, on="x") for each in given)
    return Claim(Kind.KERNEL, g * swapped(g))


@rule("distance", "the Euclidean distance, squared")
def distance(check: Check, premises: list[Claim], given: Given) -> Claim:
    return Claim(Kind.DISTANCE, R**2, DIM)


@rule("difference", "(g(x) − g(y))²")
def difference(check: Check, premises: list[Claim], given: Given) -> Claim:
    (g,) = (check.defined(each, on="x") for each in given)
    return Claim(Kind.DISTANCE, (g - swapped(g)) ** 2, ONE)


@rule("separate", "g(x) + g(y), which weights that sum to 0 cancel")
def separate(check: Check, premises: list[Claim], given: Given) -> Claim:
    (g,) = (check.defined(each, on="x") for each in given)
    return Claim(Kind.NEGATIVE, g + swapped(g))


@rule("negation", "minus a kernel")
def negation(check: Check, premises: list[Claim], given: Given) -> Claim:
    (k,) = premises
    return Claim(Kind.NEGATIVE, -k.of_kind(Kind.KERNEL))


@rule("sum", "a sum of such functions")
def total(check: Check, premises: list[Claim], given: Given) -> Claim:
    kinds = {premise.kind for premise in premises}
    kind = kinds.pop() if len(kinds) == 1 else Kind.NEGATIVE
    return Claim(kind, add(p.of_kind(kind) for p in premises), add(p.dimension for p in premises))


@rule("multiple", "a multiple that is not negative")
def multiple(check: Check, premises: list[Claim], given: Given) -> Claim:
    (premise,), (factor,) = premises, map(check.constant, given)
    check.require("c >= 0", c=factor)
    return premise._replace(term=factor * premise.term)


@rule("product", "Schur's product theorem")
def product(check: Check, premises: list[Claim], given: Given) -> Claim:
    return Claim(Kind.KERNEL, multiply(premise.of_kind(Kind.KERNEL) for premise in premises))


@rule("power", "Schur's product theorem, repeated")
def power(check: Check, premises: list[Claim], given: Given) -> Claim:
    (k,), (exponent,) = premises, given
    return Claim(Kind.KERNEL, k.of_kind(Kind.KERNEL) ** natural(exponent))


@rule("coordinate sum", "a sum over the coordinates")
def coordinate_sum(check: Check, premises: list[Claim], given: Given) -> Claim:
    (premise,) = premises
    return Claim(premise.kind, call("sum", premise.term), premise.dimension * DIM)


@rule("coordinate product", "Schur's product theorem, over the coordinates")
def coordinate_product(check: Check, premises: list[Claim], given: Given) -> Claim:
    (k,) = premises
    return Claim(Kind.KERNEL, call("prod", k.of_kind(Kind.KERNEL)))


@rule("warp", "the same function of g(x) and g(y)", moves_to="line")
def warp(check: Check, premises: list[Claim], given: Given) -> Claim:
    (premise,), (g,) = premises, (check.defined(each, on="x") for each in given)
    for condition in check.inner.setting.domain.bounds(g):
        check.confirm(condition)
    require_line(premise.term)
    moved = premise.term.replace({X: g, Y: swapped(g)})
    return Claim(premise.kind, moved, premise.dimension.replace({DIM: ONE}))


@rule("anchor", "ψ(x, 0) + ψ(0, y) − ψ(x, y) − ψ(0, 0)", moves_to="space")
def anchor(check: Check, premises: list[Claim], given: Given) -> Claim:
    (psi,) = (premise.of_kind(Kind.NEGATIVE) for premise in premises)
    left = anchored(check, psi)
    return Claim(Kind.KERNEL, left + swapped(left) - psi - at_origin(swapped(left)))


@rule("even part", "f(x, y) + f(x, −y), the sum over ±x and ±y", moves_to="space")
def even_part(check: Check, premises: list[Claim], given: Given) -> Claim:
    (premise,) = premises
    kind = Kind.KERNEL if premise.kind == Kind.KERNEL else Kind.NEGATIVE
    return Claim(kind, premise.term + _mirrored(check, premise.term))


@rule("odd part", "±(f(x, y) − f(x, −y)), the alternating sum over ±x and ±y", moves_to="space")
def odd_part(check: Check, premises: list[Claim], given: Given) -> Claim:
    (premise,) = premises
    odd = premise.term - _mirrored(check, premise.term)
    return Claim(Kind.KERNEL, odd if premise.kind == Kind.KERNEL else -odd)


def anchored(check: Check, psi: Term) -> Term:
    """ψ(x, 0). The premise's domain must hold 0 and the step's own domain."""
    if not check.inner.setting.domain.holds_with_origin(check.scope.setting.domain):
        raise RejectedError("the premise's domain is too small")
    return at_origin(psi)


def natural(term: Term) -> int:
    if term.whole is None or term.whole < 0:
        raise RejectedError("a number must be natural", term)
    return term.whole


def require_line(term: Term) -> None:
    if not is_on_the_line(term):
        raise RejectedError("a part must be about the line alone", term)


def _mirrored(check: Check, term: Term) -> Term:
    """f(x, −y), for an f on the whole space with f(−x, −y) = f(x, y)."""
    if check.inner.setting.domain != REAL:
        raise RejectedError("the premise must hold on the whole space")
    check.require_equal(reflected(term), swapped(reflected(term)), check.inner)
    return reflected(term)
