"""Proofs that polynomial conditions have no real solution, in exact arithmetic.

Only "impossible" is ever relied on. "Possible" also covers what could not be ruled out.
"""

import math
from collections.abc import Iterable, Sequence
from functools import partial
from itertools import combinations, pairwise

from flint import fmpq, fmpq_mpoly

from rkhs_ref.rates.algebra.box import Box, simplify
from rkhs_ref.rates.algebra.facts import (
    NON_ZERO,
    ZERO,
    Fact,
    at_fraction,
    coefficients,
    variables,
)
from rkhs_ref.rates.algebra.roots import GaveUpError, after_choosing, between_roots

# Work is counted in operations, not seconds, so that every machine gives the same answer.
_WORK_PER_QUESTION = 40_000
_MAX_DEGREE = 100


class Decider:
    def __init__(self) -> None:
        self.work = 0
        # False once a "possible" may only mean that nothing was ruled out.
        self.certain = True

    def possible(self, facts: Sequence[Fact]) -> bool:
        try:
            return self._possible(facts)
        except GaveUpError:
            self.certain = False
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
            return self._possible_on_surface(facts, box)
        # Either every inequality is strict, or one of them is the first to be an equation.
        strict = [fact.having(fact.signs - ZERO) for fact in facts]
        return self._has_open_cell(strict, box) or any(
            self._possible([*strict[:index], fact.having(ZERO), *facts[index + 1 :]])
            for index, fact in enumerate(facts)
            if 0 in fact.signs
        )

    def _possible_on_surface(self, facts: list[Fact], box: Box) -> bool:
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
        # A zero is either on a smooth sheet, across which the sign changes, or has no gradient.
        inside = [fact for fact in others if fact.signs != ZERO]
        consequences = self._consequences(poly, [f.poly for f in others if f.signs == ZERO])
        if consequences and not self._possible([*consequences, *inside]):
            return False
        if self._has_open_cell(inside, box, poly):
            self.certain &= len(inside) == len(others)
            return True
        return self._possible([*facts, *(Fact(poly.derivative(x), ZERO) for x in variables(poly))])

    def _consequences(self, poly: fmpq_mpoly, others: list[fmpq_mpoly]) -> list[Fact]:
        """An equation with one variable fewer, which holds wherever the first two do."""
        for other in others:
            if shared := variables(poly) & variables(other):
                x = min(shared, key=partial(_cost_of_projecting, [poly, other]))
                return [Fact(self._resultant(poly, other, x), ZERO)]
        return []

    def _possible_after_solving(self, poly: fmpq_mpoly, others: list[Fact]) -> bool:
        """With a·x + b = 0, either x = −b/a or a = b = 0."""
        linear = [x for x, degree in enumerate(poly.degrees()) if degree == 1]
        x = min(linear, key=lambda x: poly.derivative(x).total_degree())
        b, a = coefficients(poly, x)
        self._spend(sum(_size_after_solving(fact.poly, poly, x) for fact in others))
        # Clearing the denominator by an even power of a keeps each sign.
        solved = [
            Fact(at_fraction(fact.poly, x, -b, a) * a ** (fact.poly.degrees()[x] % 2), fact.signs)
            for fact in others
        ]
        return self._possible([Fact(a, NON_ZERO), *solved]) or self._possible(
            [Fact(a, ZERO), Fact(b, ZERO), *others]
        )

    def _has_open_cell(self, facts: list[Fact], box: Box, sheet: fmpq_mpoly | None = None) -> bool:
        """Strict inequalities, by the full-dimensional cells of a cylindrical decomposition.

        Over a connected set on which no leading coefficient, discriminant or resultant vanishes,
        the real roots in the last variable are continuous and never meet. So one point between
        each two of them stands for a whole cell. With an irreducible `sheet`, only the cells just
        below one of its sign changes count: every smooth piece of its zero set borders on one.
        """
        walls = self._factors([*(fact.poly for fact in facts), *([] if sheet is None else [sheet])])
        levels: list[tuple[int, list[fmpq_mpoly]]] = []
        remaining = {x for poly in walls for x in variables(poly)}
        while remaining:
            choices = remaining if levels or sheet is None else variables(sheet)
            x = min(choices, key=partial(_cost_of_projecting, walls))
            remaining.remove(x)
            level = [poly for poly in walls if x in variables(poly)]
            levels.append((x, level))
            # The box's own sides are among the walls, so what has no zero on the box is no wall.
            shadows = [p for p in self._factors(self._projection(level, x)) if 0 in box.signs(p)]
            walls = self._factors([*shadows, *(p for p in walls if x not in variables(p))])
        return self._lift(levels, {}, facts, sheet)

    def _projection(self, polys: list[fmpq_mpoly], x: int) -> Iterable[fmpq_mpoly]:
        for poly in polys:
            yield coefficients(poly, x)[-1]
        pairs = [(p, p.derivative(x)) for p in polys if p.degrees()[x] > 1]
        for left, right in [*pairs, *combinations(polys, 2)]:
            if len(variables(left) | variables(right)) > 1:
                yield self._resultant(left, right, x)

    def _resultant(self, left: fmpq_mpoly, right: fmpq_mpoly, x: int) -> fmpq_mpoly:
        self._spend(len(left) * len(right) * int(left.degrees()[x] + right.degrees()[x]) // 4)
        return left.resultant(right, x)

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
        sheet: fmpq_mpoly | None,
    ) -> bool:
        if not levels:
            return True
        x, walls = levels[-1]
        self._spend(sum(3 + int(wall.degrees()[x]) ** 2 // 2 for wall in walls))
        values = between_roots([wall.subs(point) for wall in walls], x)
        if sheet is not None and len(levels) == 1:
            heights = [sheet.subs({**point, x: value}).coefficient(0) for value in values]
            values = [values[i] for i, (a, b) in enumerate(pairwise(heights)) if a * b < 0]
        for value in values:
            self._spend(len(facts))
            remaining = after_choosing(facts, x, value)
            if remaining is not None and self._lift(
                levels[:-1], {**point, x: value}, remaining, sheet
            ):
                return True
        return False


def _size_after_solving(poly: fmpq_mpoly, equation: fmpq_mpoly, x: int) -> int:
    """About the number of terms: the smaller of a count by products and a count by degrees."""
    degree = int(poly.degrees()[x])
    pairs = enumerate(zip(poly.degrees(), equation.degrees(), strict=True))
    dense = math.prod(int(own + degree * new + 1) for y, (own, new) in pairs if y != x)
    return min(dense, len(poly) * int(len(equation) ** degree))


def _cost_of_projecting(polys: list[fmpq_mpoly], x: int) -> tuple[int, int, int]:
    degrees = [poly.degrees()[x] for poly in polys]
    return max(degrees, default=0), sum(degrees), x
