"""Any bound as cases, in each of which it has the order of a sum of monomials.

Every sequence of tunings has a subsequence in some case; the checker relies on that. A logarithm
that is left stands for Λ(M) = log(e + M) of a monomial M, and an exponential becomes a power of a
new unknown u = exp(M).
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import sympy

from rkhs_ref.core.errors import InputError, TooComplexError
from rkhs_ref.core.signs.facts import NON_NEGATIVE, POSITIVE
from rkhs_ref.rates.tuning.errors import NotMonomialError
from rkhs_ref.rates.tuning.forks import Forks, Limit
from rkhs_ref.rates.tuning.monomials import ONE, Algebra, Monomial, merged, multiplied, roughly
from rkhs_ref.rates.tuning.rewriting import Exponential, as_exponentials, gathered
from rkhs_ref.symbolic.constants import MissingAssumptionError
from rkhs_ref.symbolic.expressions import Expr, text
from rkhs_ref.symbolic.numbers import sign
from rkhs_ref.symbolic.reading import Relation

MAX_CASES = 32


def expansions(
    algebra: Algebra, bound: Expr, relations: Sequence[Relation]
) -> Iterator["Expansion"]:
    pending: list[tuple[int, ...]] = [()]
    for _ in range(MAX_CASES):
        expansion = Expansion(algebra, bound, relations, pending.pop())
        yield expansion
        pending += expansion.untried
        if not pending:
            return
    raise TooComplexError(
        f"the bound splits into over {MAX_CASES} cases; limit its parameters, as in lam <= 1/2, or "
        "drop the parts of its sums and minima that do not matter"
    )


class Expansion(Forks):
    """The terms and the limits of one case."""

    def __init__(
        self, algebra: Algebra, bound: Expr, relations: Sequence[Relation], choices: tuple[int, ...]
    ) -> None:
        super().__init__(algebra, choices)
        self._relations = relations
        self.exponentials: dict[Expr, Exponential] = {}
        # The logarithms that are taken to be positive, and those of them that are near 0 here.
        self.assumed_positive: list[Expr] = []
        self.near_zero: list[Expr] = []
        self.terms = self._expand(bound)
        for relation in relations:
            self._read(relation)

    def _read(self, relation: Relation) -> None:
        small, large = relation.ascending
        sides = self._algebra.sides(small, large)
        if relation.operator == "==" and sides and len(sides[0]) == len(sides[1]) == 1:
            quotient = sides[0][0] / sides[1][0]
            self.limits += [Limit(quotient, "equation"), Limit(ONE / quotient, "equation")]
            return
        if relation.operator not in ("==", "!="):
            trivial = small.is_number and sign(small) <= 0
            below, above = sides or ([] if trivial else self._expand(small), self._expand(large))
            if not below:
                return
            if above:
                top = self._largest(above)
                shares = below if len(below) == len(above) == 1 else roughly(below)
                self.limits += [Limit(share / top, "inequality") for share in shares]
                return
        raise InputError(
            f"assume has {relation}, but a limit on a tuned parameter must be an inequality that "
            "positive values can meet, as in lam <= 1, or an equation between positive monomials"
        )

    def _expand(self, expr: Expr) -> list[Monomial]:
        """Positive monomials whose sum has the order of `expr` throughout this case."""
        algebra = self._algebra
        if (terms := algebra.exactly(expr)) is not None:
            try:
                return algebra.positive_part(terms)
            except NotMonomialError:
                # Its factors may each be positive, as those of (n - k)^2 are.
                if not (algebra.varies(expr) and (expr.is_Mul or expr.is_Pow)):
                    raise
        if (shorter := gathered(expr, algebra.varies)) != expr:
            return roughly(self._expand(shorter))
        if isinstance(expr, sympy.exp) or (expr.is_Pow and algebra.varies(expr.exp)):
            found = as_exponentials(expr, algebra, lambda part: self._largest(self._expand(part)))
            return [self._exp(found)] if isinstance(found, list) else self._expand(found)
        match expr:
            case sympy.Add():
                return self._sum(expr)
            case sympy.Mul() if sign(expr.as_coeff_Mul()[0]) < 0:
                return algebra.positive_part([-term for term in roughly(self._expand(-expr))])
            case sympy.Mul():
                return multiplied([self._expand(factor) for factor in expr.args])
            case sympy.Pow():
                return self._power(expr.base, expr.exp)
            case sympy.Max():
                return self._maximum(expr.args)
            case sympy.Min():
                inverses = [ONE / self._largest(self._expand(part)) for part in expr.args]
                return [ONE / self._largest(inverses)]
            case sympy.Abs():
                return self._magnitude(expr.args[0])
        return [self._logarithm(expr)]

    def _sum(self, expr: Expr) -> list[Monomial]:
        exact, others = [], []
        for term in expr.as_ordered_terms():
            if (parts := self._algebra.exactly(term)) is not None:
                exact += parts
            elif sign(gathered(term, self._algebra.varies).as_coeff_Mul()[0]) < 0:
                others += roughly(replace(-part, expr=term) for part in self._expand(-term))
            else:
                others += roughly(self._expand(term))
        return self._algebra.positive_part(merged(exact) + others)

    def _maximum(self, parts: Sequence[Expr]) -> list[Monomial]:
        """The sum of the positive parts. While one is at least 0 the others may be negative, so
        max(1, 2·log x) has a case for x ≤ 1."""
        terms, has_floor = [], any(x.is_number and sign(x) >= 0 for x in parts)
        kept = (gathered(x, self._algebra.varies) for x in parts if not x.is_number or sign(x) > 0)
        for part in sorted(kept, key=lambda part: self._signing_log(part) is not None):
            if (log := self._signing_log(part)) is None or not has_floor:
                terms += self._expand(part)
                has_floor = True
            elif self._choose(("negative", log), 2):
                # This fails unless the other factors are positive.
                self._expand(
                    sympy.Mul(*(x for x in sympy.Mul.make_args(part) if x.as_base_exp()[0] != log))
                )
                size = self._largest(self._expand(log.args[0]))
                self.limits.append(Limit(replace(size, rough=True), "inequality"))
            else:
                terms += self._where_positive(log, part)
        return merged(roughly(terms))

    def _signing_log(self, product: Expr) -> Expr | None:
        """The one logarithm that can change the sign of a product, if there is just one."""
        logs = [
            base
            for base, exponent in (factor.as_base_exp() for factor in sympy.Mul.make_args(product))
            if isinstance(base, sympy.log) and base.has(*self._algebra.tuned) and exponent.is_odd
            if base.args[0].as_coeff_Add()[0] != 1 and not self._exceeds_one(base.args[0])
        ]
        return logs[0] if len(logs) == 1 else None

    def _where_positive(self, log: Expr, expr: Expr) -> list[Monomial]:
        """Another case has the tunings with log ≤ 0, so its sign is not taken for granted."""
        before, terms = list(self.assumed_positive), self._expand(expr)
        self.assumed_positive = [x for x in self.assumed_positive if x in before or x != log]
        return terms

    def _power(self, base: Expr, exponent: Expr) -> list[Monomial]:
        """(a + b)ᵖ has the order of aᵖ + bᵖ if p ≥ 0, and always that of max(a, b)ᵖ."""
        constants = self._algebra.constants
        terms = self._magnitude(base) if exponent.is_even else self._expand(base)
        rising = constants.region.proves(
            constants.ratio(exponent), NON_NEGATIVE if terms else POSITIVE
        )
        terms = self._contenders(terms) if rising else [self._largest(terms)]
        return merged(roughly(self._algebra.raised(term, exponent) for term in terms))

    def _magnitude(self, expr: Expr) -> list[Monomial]:
        """|log x| is log x or log(1/x)."""
        if expr.is_Mul:
            factors = (abs(x) if x.is_Rational else x for x in expr.args)
            return multiplied([self._magnitude(factor) for factor in factors])
        expr = gathered(expr, self._algebra.varies)
        if (
            isinstance(expr, sympy.log)
            and self._algebra.varies(expr)
            and not self._exceeds_one(expr.args[0])
        ):
            opposite = sympy.log(1 / expr.args[0])
            constant = expr.args[0].as_coeff_Add()[0]
            if constant != 1 and (self._exceeds_one(opposite.args[0]) or self._choose(expr, 2)):
                expr = opposite
            return self._where_positive(expr, expr)
        return self._expand(expr)

    def _logarithm(self, expr: Expr) -> Monomial:
        inside = expr.args[0]
        if inside.as_coeff_Add()[0] == 1:
            # log(1 + x) has the order of x for x ≤ 1.
            excess = self._largest(self._expand(inside - 1))
            return (
                replace(excess, rough=True) if self._is_small(excess) else self._log(expr, excess)
            )
        size = self._largest(self._expand(inside))
        if not self._exceeds_one(inside):
            if expr.has(*self._algebra.kept) and not expr.has(*self._algebra.tuned):
                raise MissingAssumptionError(
                    f"an assumption is missing: {text(expr)} must be positive; assume "
                    f"{text(inside)} >= 2"
                )
            self.assumed_positive.append(expr)
            if self._choose(("near 0", expr), 2):
                # All that is used of it here is that it lies in (0, 1].
                self.near_zero += [] if expr in self.near_zero else [expr]
                for monomial in (size, ONE / size, self._algebra.base(expr)):
                    self._mark_out(monomial)
                return replace(self._algebra.base(expr), rough=True)
            self.limits.append(Limit(replace(ONE / size, rough=True), "inequality"))
        return self._log(expr, size)

    def _exceeds_one(self, expr: Expr) -> bool:
        algebra = self._algebra
        for small, large in (relation.ascending for relation in self._relations):
            if large == expr and small.is_number and sign(small - 1) > 0:
                return True
        if isinstance(expr, sympy.log) and self._exceeds_one(expr.args[0] / sympy.E):
            return True
        terms = algebra.exactly(expr)
        if terms is not None and len(positive := algebra.positive_part(terms)) < len(terms):
            return any(0 in algebra.ceilings(ONE / term) for term in positive)
        if terms is None and expr.is_Add:
            constant, rest = expr.as_independent(*algebra.tuned, *algebra.kept, algebra.scales[0])
            return algebra.constants.is_positive(constant - 1) and bool(self._expand(rest))
        if terms is None:
            return isinstance(expr, sympy.Max) and any(map(self._exceeds_one, expr.args))
        return algebra.exceeds_one(terms)

    def _log(self, written: Expr, argument: Monomial) -> Monomial:
        """Λ of the argument, shown as it was written."""
        algebra = self._algebra
        if algebra.is_bounded(argument):
            return replace(ONE, rough=True)
        if set(argument.powers) <= set(algebra.scales[:2]) and 0 in algebra.ceilings(
            ONE / argument
        ):
            return self._largest(roughly(self._expand(sympy.log(argument.expr))))
        known = next((log for log, old in self.logs.items() if old.key == argument.key), written)
        self.logs.setdefault(known, argument)
        return replace(algebra.base(known), rough=True)

    def _exp(self, factors: list[tuple[Exponential, Expr]]) -> Monomial:
        """exp(M)ᶜ has the order of 1 for M ≤ 1, and is uᶜ beyond."""
        algebra, total = self._algebra, replace(ONE, rough=True)
        for new, exponent in factors:
            if not self._is_small(new.exponent):
                known = (u for u, old in self.exponentials.items() if old == new)
                self.exponentials[u := next(known, None) or self._new_unknown()] = new
                total *= algebra.raised(algebra.base(u), exponent)
        return total

    def _new_unknown(self) -> Expr:
        algebra = self._algebra
        used = (*algebra.tuned, *algebra.kept, *algebra.scales, *algebra.constants.atoms)
        taken = {str(x) for x in (*used, *self.exponentials)}
        names = (f"u{index or ''}" for index in range(len(taken) + 1))
        return sympy.Symbol(next(name for name in names if name not in taken))
