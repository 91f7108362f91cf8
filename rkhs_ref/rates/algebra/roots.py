"""The real roots of polynomials in one variable, and points between them."""

from collections.abc import Iterable
from itertools import pairwise
from typing import Any

from flint import fmpq, fmpq_mpoly, fmpq_poly

from rkhs_ref.rates.algebra.box import Box
from rkhs_ref.rates.algebra.facts import Fact, coefficients


class GaveUpError(Exception):
    """The question is left open."""


def after_choosing(facts: Iterable[Fact], x: int, value: fmpq) -> list[Fact] | None:
    """What remains to be met once x has this value, or None if a fact has failed."""
    remaining = []
    for fact in facts:
        if fact.poly.degrees()[x] > 0:
            fact = Fact(fact.poly.subs({x: value}), fact.signs)
        if not fact.poly.is_constant():
            remaining.append(fact)
        elif not Box().signs(fact.poly) <= fact.signs:
            return None
    return remaining


def real_roots(polys: Iterable[fmpq_mpoly], x: int) -> list[tuple[fmpq, fmpq]]:
    """Disjoint intervals in order, one around each real root of polynomials in x alone."""
    roots = set()
    for poly in polys:
        dense = [part.coefficient(0) if len(part) else fmpq(0) for part in coefficients(poly, x)]
        for factor, _ in fmpq_poly(dense).factor()[1]:
            if factor.degree() == 1:
                roots.add((-factor[0] / factor[1], -factor[0] / factor[1], ""))
                continue
            # Arb isolates every root, and gives the real ones an imaginary part of exactly 0.
            isolated: Any = factor.complex_roots()
            for root, _ in isolated:
                if root.imag.is_zero():
                    middle, radius = root.real.mid().fmpq(), root.real.rad().fmpq()
                    roots.add((middle - radius, middle + radius, str(factor)))
    ordered = [(low, high) for low, high, _ in sorted(roots)]
    if any(left[1] >= right[0] for left, right in pairwise(ordered)):
        raise GaveUpError
    return ordered


def between_roots(polys: Iterable[fmpq_mpoly], x: int) -> list[fmpq]:
    """A short rational in each interval into which the roots cut the line."""
    roots = real_roots(polys, x)
    if not roots:
        return [fmpq(0)]
    inner = [_short_rational(left[1], right[0]) for left, right in pairwise(roots)]
    return [fmpq(roots[0][0].floor() - 1), *inner, fmpq(roots[-1][1].ceil() + 1)]


def _short_rational(low: fmpq, high: fmpq) -> fmpq:
    scale = 1
    while (candidate := fmpq((low * scale).floor() + 1, scale)) >= high:
        scale *= 4
    return candidate
