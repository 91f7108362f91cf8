"""The steps that the derivations share. Each raises unless sympy establishes it."""

from typing import Any, NamedTuple

import sympy

Expr = Any

# Signs in s are left to sympy by writing s = 1/(1 + u): u ≥ 0 is 0 < s ≤ 1, and u > 0 is s < 1.
u = sympy.Symbol("u", nonnegative=True)
s = 1 / (1 + u)
lam, n, B, K0, M, ell = sympy.symbols("lam n B K0 M ell", positive=True)


class NotEstablishedError(Exception):
    """A step of a derivation did not go through."""


def require(holds: object, claim: str) -> None:
    if holds is not True:
        raise NotEstablishedError(claim)


def powers(expr: Expr) -> list[tuple[Expr, Expr]]:
    """A product as (base, exponent) pairs, with every base known to be positive."""
    if expr.is_Add:
        expr = sympy.factor(expr)
    if expr.is_Mul:
        return [pair for factor in expr.args for pair in powers(factor)]
    if expr.is_Pow:
        return [(base, inner * expr.exp) for base, inner in powers(expr.base)]
    require(expr.is_positive, f"{expr} is positive")
    pairs = sympy.factorrat(expr).items() if expr.is_Rational else [(expr, 1)]
    return [(sympy.S(base), sympy.S(count)) for base, count in pairs]


def logarithm(product: Expr) -> Expr:
    return sympy.Add(*(count * sympy.log(base) for base, count in powers(product)))


def simplified(product: Expr) -> Expr:
    """With each base once, under an exponent in lowest terms."""
    totals: dict[Expr, Expr] = {}
    for base, count in powers(product):
        totals[base] = totals.get(base, 0) + count
    return sympy.Mul(*(base ** sympy.factor(total) for base, total in totals.items()))


def require_equal(derived: Expr, shipped: Expr, name: str) -> None:
    require(simplified(derived / shipped) == 1, f"{name} is {shipped}, but {derived} was derived")


def exponent(product: Expr, x: Expr) -> Expr:
    return sympy.factor(x * logarithm(product).diff(x))


def in_terms_of_s(expr: Expr) -> Expr:
    return sympy.factor(expr.subs(u, 1 / sympy.Symbol("s") - 1))


class Minimum(NamedTuple):
    at: Expr
    value: Expr


def minimise(rising: Expr, falling: Expr, x: Expr) -> Minimum:
    """The global minimum over x > 0 of a sum of two powers of x."""
    # With t = log x, the derivative in t of a term T is exponent·T.
    p, q = exponent(rising, x), exponent(falling, x)
    require(not p.has(x) and not q.has(x), "both terms are powers of x")

    # The stationary point: p·rising = −q·falling, an equation balance(1)·x^slope = 1.
    balance = sympy.factor(-p / q) * rising / falling
    slope = exponent(balance, x)
    require(slope.is_positive, "there is exactly one stationary point")
    at = simplified(balance.subs(x, 1) ** (-1 / slope))
    require_equal(p * rising.subs(x, at), -q * falling.subs(x, at), "the slope of the falling term")

    # It is the global minimum: the second derivative in t is positive everywhere.
    second = p**2 * simplified(rising) + q**2 * simplified(falling)
    require(second.is_positive, "the sum is strictly convex in log x")

    # Its value: there the falling term is −p/q times the rising one.
    return Minimum(at, simplified(rising.subs(x, at) * (1 - p / q)))
