"""Candidates of the form f(t), for each theorem that a goal's functions call to mind."""

import math
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial

from rkhs_ref.core.formulas.calculus import derivative
from rkhs_ref.core.formulas.reading import read
from rkhs_ref.core.formulas.steps import Kind, Step
from rkhs_ref.core.formulas.terms import HALF, ONE, ZERO, R, T, Term, add, number, parts_of
from rkhs_ref.core.formulas.theorems import SERIES, THEOREMS
from rkhs_ref.search.derivations.peeling import Peeling
from rkhs_ref.search.derivations.prover import Prover
from rkhs_ref.search.derivations.rewriting import mixed_subterms, part_with, tidy

# The most terms that are tried to be left out of a series.
_LEFT_OUT = 4
_SERIES_OF = {
    "exp": ["exponential series", "sinh series", "cosh series"],
    "sinh": ["sinh series"],
    "cosh": ["cosh series"],
    "tan": ["tangent series"],
    "cos": ["secant series"],
    "atanh": ["atanh series"],
    "asin": ["arcsine series", "arc-cosine series 1", "arc-cosine series 2"],
}
# Theorems about f(√t).
_OF_A_ROOT = {"tanh": "hyperbolic tangent", "atan": "arctangent", "erf": "error function"}
_OF_A_ROOT |= {"iszero": "white noise"}
_SAME_AS = {"acos": "asin", "erfc": "erf"}


def kernels(prover: Prover, goal: Term, left_out: bool = False) -> Iterator[Peeling]:
    """With `left_out`, also series without their first terms."""
    seen = set()
    for part in mixed_subterms(prover.scope, goal):
        for name, t, *constants in _uses(prover, part):
            if (name, t, *constants) not in seen:
                seen.add((name, t, *constants))
                yield from _applied(prover, name, t, constants, _LEFT_OUT if left_out else 0)


def negatives(prover: Prover, goal: Term) -> Iterator[Peeling]:
    for part in mixed_subterms(prover.scope, goal):
        base, exponent = part.args if part.head == "^" else (part, ONE)
        if exponent.points:
            continue
        if base == R or base.head == "abs":
            inside = base if base == R else base.args[0]
            yield from _applied(prover, "root", inside**2, [exponent / 2])
        if part.head == "^":
            yield from _applied(prover, "root", base, [exponent])
            if base.head == "^":
                yield from _applied(prover, "root", base.args[0], [base.args[1] * exponent])
        elif part.head in ("log", "acosh"):
            name = "logarithm" if part.head == "log" else "acosh"
            yield from _applied(prover, name, part.args[0], [])
        elif part.head in ("cosh", "asinh"):
            name = "log cosh" if part.head == "cosh" else "asinh"
            yield from _applied(prover, name, _square(prover, part.args[0]), [])
    for term, prove in kernels(prover, goal):
        yield Peeling(-term, partial(_negated, prover, prove))


def _negated(prover: Prover, prove: Callable[[], Step | None]) -> Step | None:
    return prover.step("negation", [prove()])


def _uses(prover: Prover, part: Term) -> Iterator[tuple[str, Term, *tuple[Term, ...]]]:
    """A theorem's name, then t, then its constants."""
    head, u = _SAME_AS.get(part.head, part.head), part.args[-1] if part.args else part
    for name in _SERIES_OF.get(head, []):
        yield name, u if prover.probe.sign(u) > 0 else tidy(prover.scope, -u)
    if head in _OF_A_ROOT:
        yield _OF_A_ROOT[head], _square(prover, u)
    elif head == "matern":
        yield "Matérn", _square(prover, u), part.args[0]
    elif head == "expint":
        yield "exponential integral", u, part.args[0]
    elif head == "exp":
        yield "Schoenberg", add(-each for each in parts_of("+", u))
        for twice in (3, 5, 7, 9):
            yield "Matérn", _square(prover, u) / twice, number(Fraction(twice, 2))
        yield "hyperbolic secant", _square(prover, u), ONE
        yield "hyperbolic tangent", _square(prover, u) / 4
    elif head == "log":
        yield from (("logarithmic series", t) for t in _below_one(prover, u))
        yield "atanh series", tidy(prover.scope, (u - 1) / (u + 1))
        yield "logarithm of a ratio", tidy(prover.scope, (u - 1) ** -1)
    elif head == "^" and not u.points and (u.whole or -1) < 0:
        base = part.args[0]
        while base.head == "^" and not base.args[1].points:
            base, u = base.args[0], base.args[1] * u
        base *= prover.probe.sign(base)
        if base.head == "cosh":
            yield "hyperbolic secant", _square(prover, base.args[0]), -u
        negative = prover.probe.sign(u) < 0
        for t in _below_one(prover, base):
            yield ("binomial series", t, -u) if negative else ("binomial series of a root", t, u)
        if negative:
            yield "inverse power", base, -u


def _applied(
    prover: Prover, name: str, t: Term, constants: list[Term], left_out: int = 0
) -> Iterator[Peeling]:
    kind = Kind.KERNEL if name in SERIES else Kind.NEGATIVE
    if not prover.is_plausible(kind, t):
        return

    def prove(*counts: int) -> Step | None:
        return prover.step(name, [prover.prove(kind, t)], [*map(number, counts), *constants])

    values = {T: t} | {read("p"): constant for constant in constants}
    rest = slope = read(THEOREMS[name].formula)
    yield Peeling(rest.replace(values), partial(prove, 0) if name in SERIES else prove)
    for order in range(left_out if name in SERIES else 0):
        if prover.scope.form(coefficient := slope.replace({T: ZERO})):
            rest -= coefficient * T**order / math.factorial(order)
            yield Peeling(rest.replace(values), partial(prove, order + 1))
        slope = derivative(slope, T)


def _below_one(prover: Prover, base: Term) -> Iterator[Term]:
    """t with base = c·(1 − t), where c is its constant part."""
    written = add(part for part in parts_of("+", base) if not part.points)
    for c in dict.fromkeys([written, part_with(prover.scope.form(base), "").term]):
        if c != ZERO and prover.probe.sign(c) > 0:
            rest = add(-part for part in parts_of("+", base) if part.points)
            yield rest / c if c == written else tidy(prover.scope, 1 - base / c)


def _square(prover: Prover, u: Term) -> Term:
    return u.args[0] if u.head == "^" and u.args[1] == HALF else tidy(prover.scope, u**2)
