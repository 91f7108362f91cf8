"""Proofs that polynomial conditions have no real solution, in exact arithmetic.

Only "impossible" is ever relied on. "Possible" also covers what could not be ruled out.
"""

from collections.abc import Iterable, Sequence
from functools import partial
from itertools import combinations, pairwise

from flint import fmpq, fmpq_mpoly, fmpq_poly

from rkhs_ref.rates.algebra.box import Box, simplify
from rkhs_ref.rates.algebra.facts import (
    NEGATIVE,
    NON_ZERO,
    POSITIVE,
    ZERO,
    Fact,
    at_fraction,
    coefficients,
    variables,
)

# Work is counted in operations, not seconds, so that every machine gives the same answer.
_WORK_PER_QUESTION = 40_000
_MAX_DEGREE = 40


class GaveUpError(Exception):
    """The question is left open."""


class Decider:
    def __init__(self) -> None:
        self.work = 0

    def possible(self, facts: Sequence[Fact]) -> bool:
        try:
            return self._possible(facts)
        except GaveUpError:
            return True

    def _spend(self, work: int) -> None:
        self.work += work
        if self.work > _WORK_PER_QUESTION:
            self.work = _WORK_PER_QUESTION
            raise GaveUpError

    def _possible(self, given: Sequence[Fact]) -> bool:
        self._spend(sum(10 + 4 * len(fact.poly) for fact in given))
        simplified = simplify(given)
        if simplified is None:
            return False
        box, facts = simplified
        self._spend(box.steps)
        if not facts:
            return True
        facts += box.facts({x for fact in facts for x in variables(fact.poly)})
        if any(fact.signs == ZERO for fact in facts):
            return self._possible_on_surface(facts)
        # Either every inequality is strict, or one of them is the first to be an equation.
        strict = [fact.having(fact.signs - ZERO) for fact in facts]
        return self._has_open_cell(strict, box) or any(
            self._possible([*strict[:index], fact.having(ZERO), *facts[index + 1 :]])
            for index, fact in enumerate(facts)
            if 0 in fact.signs
        )

    def _possible_on_surface(self, facts: list[Fact]) -> bool:
        equation = min(
            (fact for fact in facts if fact.signs == ZERO),
            key=lambda fact: (1 not in fact.poly.degrees(), fact.poly.total_degree()),
        )
        poly, others = equation.poly, [fact for fact in facts if fact != equation]
        factors = [factor for factor, _ in poly.factor()[1]]
        if len(factors) > 1 or factors[0].total_degree() < poly.total_degree():
            return any(self._possible([Fact(factor, ZERO), *others]) for factor in factors)
        if 1 in poly.degrees():
            return self._possible_after_solving(poly, others)
        for index, fact in enumerate(others):
            if 0 in fact.signs and fact.signs != ZERO:
                rest = [equation, *others[:index], *others[index + 1 :]]
                halves = (fact.signs - ZERO, ZERO)
                return any(self._possible([fact.having(half), *rest]) for half in halves)
        # Around a zero inside an open set, a polynomial takes both signs or its gradient vanishes.
        inside = [fact for fact in others if fact.signs != ZERO]
        return all(
            self._possible([equation.having(side), *inside]) for side in (POSITIVE, NEGATIVE)
        ) or self._possible([*facts, *(Fact(poly.derivative(x), ZERO) for x in variables(poly))])

    def _possible_after_solving(self, poly: fmpq_mpoly, others: list[Fact]) -> bool:
        """With a·x + b = 0, either x = −b/a or a = b = 0."""
        linear = [x for x, degree in enumerate(poly.degrees()) if degree == 1]
        x = min(linear, key=lambda x: poly.derivative(x).total_degree())
        b, a = coefficients(poly, x)
        self._spend(
            sum(len(f.poly) * len(poly) ** max(0, int(f.poly.degrees()[x])) for f in others)
        )
        # Clearing the denominator by an even power of a keeps each sign.
        solved = [
            Fact(at_fraction(fact.poly, x, -b, a) * a ** (fact.poly.degrees()[x] % 2), fact.signs)
            for fact in others
        ]
        return self._possible([Fact(a, NON_ZERO), *solved]) or self._possible(
            [Fact(a, ZERO), Fact(b, ZERO), *others]
        )

    def _has_open_cell(self, facts: list[Fact], box: Box) -> bool:
        """Strict inequalities, by the full-dimensional cells of a cylindrical decomposition.

        Over a connected set on which no leading coefficient, discriminant or resultant vanishes,
        the real roots in the last variable are continuous and never meet. So one point between
        each two of them stands for a whole cell.
        """
        walls = self._factors(fact.poly for fact in facts)
        levels: list[tuple[int, list[fmpq_mpoly]]] = []
        remaining = {x for poly in walls for x in variables(poly)}
        while remaining:
            x = min(remaining, key=partial(_cost_of_projecting, walls))
            remaining.remove(x)
            level = [poly for poly in walls if x in variables(poly)]
            levels.append((x, level))
            # The box's own sides are among the walls, so what has no zero on the box is no wall.
            shadows = [p for p in self._factors(self._projection(level, x)) if 0 in box.signs(p)]
            walls = self._factors([*shadows, *(p for p in walls if x not in variables(p))])
        return self._lift(levels, {}, facts)

    def _projection(self, polys: list[fmpq_mpoly], x: int) -> Iterable[fmpq_mpoly]:
        for poly in polys:
            yield coefficients(poly, x)[-1]
        pairs = [(p, p.derivative(x)) for p in polys if p.degrees()[x] > 1]
        for left, right in [*pairs, *combinations(polys, 2)]:
            if len(variables(left) | variables(right)) > 1:
                degree = int(left.degrees()[x] * right.degrees()[x])
                self._spend(len(left) * len(right) * max(1, degree))
                yield left.resultant(right, x)

    def _factors(self, polys: Iterable[fmpq_mpoly]) -> list[fmpq_mpoly]:
        found: dict[str, fmpq_mpoly] = {}
        for poly in polys:
            if poly.total_degree() > _MAX_DEGREE:
                raise GaveUpError
            self._spend(2 * len(poly))
            found |= {str(factor): factor for factor, _ in poly.factor()[1]}
        return list(found.values())

    def _lift(
        self,
        levels: list[tuple[int, list[fmpq_mpoly]]],
        point: dict[str | int, fmpq],
        facts: list[Fact],
    ) -> bool:
        if not levels:
            return True
        x, walls = levels[-1]
        self._spend(sum(3 + int(wall.degrees()[x]) ** 2 for wall in walls))
        for value in between_roots([wall.subs(point) for wall in walls], x):
            self._spend(len(facts))
            remaining = after_choosing(facts, x, value)
            if remaining is not None and self._lift(levels[:-1], {**point, x: value}, remaining):
                return True
        return False


def _cost_of_projecting(polys: list[fmpq_mpoly], x: int) -> tuple[int, int, int]:
    degrees = [poly.degrees()[x] for poly in polys]
    return max(degrees, default=0), sum(degrees), x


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
            for root, _ in factor.complex_roots():  # type: ignore[misc]
                if root.imag.is_zero():  # type: ignore[has-type]
                    middle, radius = root.real.mid().fmpq(), root.real.rad().fmpq()  # type: ignore[has-type]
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
