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
from rkhs_ref.rates.tuning.log_signs import LogSigns, is_log_power, outer_sums, unknown_sign
from rkhs_ref.rates.tuning.monomials import ONE, Algebra, Monomial, merged, multiplied, roughly
from rkhs_ref.rates.tuning.rewriting import Exponential, as_exponentials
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
        self._signs, self._outer_sums = LogSigns(algebra, relations), outer_sums(bound, algebra)
        self.exponentials: dict[Expr, Exponential] = {}
        # The logarithms that are taken to be positive, and the parts that may be near 0 here.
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
        if (shorter := self._signs.gathered(expr)) != expr:
            return roughly(self._expand(shorter))
        if isinstance(expr, sympy.exp) or (expr.is_Pow and algebra.varies(expr.exp)):
            found = as_exponentials(expr, algebra, lambda part: self._largest(self._expand(part)))
            return [self._exp(found)] if isinstance(found, list) else self._expand(found)
        match expr:
            case sympy.Add():
                return self._sum(expr)
            case sympy.Mul() if sign(expr.as_coeff_Mul()[0]) < 0:
                return algebra.positive_part([-term for term in roughly(self._expand(-expr))])
            case sympy.Mul() if len(self._signs.signing_factors(expr)) > 1:
                is_negative, terms = self._signed(expr)
                return [self._unknown(expr, self._largest(terms))] if is_negative else terms
            case sympy.Mul():
                return multiplied([self._expand(factor) for factor in expr.args])
            case sympy.Pow():
                size = self._magnitude if expr.exp.is_even else self._expand
                return self._power(size(expr.base), expr.exp)
            case sympy.Max():
                return self._maximum(expr)
            case sympy.Min():
                inverses = [ONE / self._largest(self._expand(part)) for part in expr.args]
                return [ONE / self._largest(inverses)]
            case sympy.Abs():
                return self._magnitude(expr.args[0])
        return [self._logarithm(expr)]

    def _sum(self, expr: Expr, any_sign: bool = False) -> list[Monomial]:
        """With `any_sign`, the order of its absolute value."""
        exact, others, negative = list[Monomial](), list[Monomial](), list[Monomial]()
        for term in expr.as_ordered_terms():
            if (parts := self._algebra.exactly(term)) is not None:
                exact += parts
            elif expr not in self._outer_sums and self._signs.can_be_negative(term):
                is_negative, size = self._signed(term)
                (negative if is_negative else others).extend(size)
            elif sign(self._signs.gathered(term).as_coeff_Mul()[0]) < 0:
                others += roughly(replace(-part, expr=term) for part in self._expand(-term))
            else:
                others += roughly(self._expand(term))
        terms = self._algebra.positive_part(merged(exact) + others)
        if not negative:
            return terms
        if terms:
            share = replace(self._largest(negative) / self._largest(terms), rough=True)
            # Either the negative terms cancel at most half of the others, or anything may be left.
            if not self._choose(("cancels", expr), 2):
                self.limits.append(Limit(share, "inequality"))
                return roughly(terms)
            self._mark_out(ONE / share)
        return [self._unknown(expr, None if any_sign else self._largest(terms or negative))]

    def _maximum(self, expr: Expr) -> list[Monomial]:
        """The sum of the parts that are positive in this case."""
        positive: list[Monomial] = []
        negative: list[Monomial] = []
        for part in (x for x in expr.args if not x.is_number or sign(x) > 0):
            by_logs = all(map(is_log_power, self._signs.signing_factors(part)))
            is_negative, size = self._signed(part) if by_logs else (False, self._expand(part))
            (negative if is_negative else positive).extend(size)
        if positive or not negative or sympy.S.Zero in expr.args:
            return merged(positive)
        return [self._unknown(expr, self._largest(negative))]

    def _signed(self, product: Expr) -> tuple[bool, list[Monomial]]:
        """Whether its logarithms make it negative in this case, and the order of its size."""
        signing = self._signs.signing_factors(product)
        if not all(map(is_log_power, signing)):
            raise unknown_sign(product)
        sizes = [
            self._magnitude(factor) if factor in signing else self._expand(factor)
            for factor in self._signs.factors(product)
        ]
        count = sum(self._is_negative(factor.as_base_exp()[0]) for factor in signing)
        return count % 2 == 1, roughly(multiplied(sizes))

    def _is_negative(self, log: Expr) -> bool:
        return self._signs.exceeds_one(1 / log.args[0]) or bool(self._choose(log, 2))

    def _unknown(self, expr: Expr, ceiling: Monomial | None) -> Monomial:
        """For a part that may be near 0 or negative. The case then only stands below the bound."""
        self.near_zero += [] if expr in self.near_zero else [expr]
        if ceiling is not None:
            self._mark_out(self._algebra.base(expr) / ceiling)
        return replace(self._algebra.base(expr), rough=True)

    def _power(self, terms: list[Monomial], exponent: Expr) -> list[Monomial]:
        """(a + b)ᵖ has the order of aᵖ + bᵖ if p ≥ 0, and always that of max(a, b)ᵖ."""
        constants = self._algebra.constants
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
        expr = self._signs.gathered(expr)
        if not self._signs.can_be_negative(expr):
            return self._expand(expr)
        match expr:
            case sympy.Add():
                return self._sum(expr, any_sign=True)
            case sympy.Pow():
                return self._power(self._magnitude(expr.base), expr.exp)
            case sympy.log():
                log = sympy.log(1 / expr.args[0]) if self._is_negative(expr) else expr
                return [self._logarithm(log, is_positive=True)]
        raise unknown_sign(expr)

    def _logarithm(self, expr: Expr, is_positive: bool = False) -> Monomial:
        """`is_positive` if another case has the tunings at which it is not."""
        inside = expr.args[0]
        if inside.as_coeff_Add()[0] == 1 and not self._signs.can_be_negative(inside - 1):
            # log(1 + x) has the order of x for x ≤ 1.
            excess = self._largest(self._expand(inside - 1))
            return (
                replace(excess, rough=True) if self._is_small(excess) else self._log(expr, excess)
            )
        size = self._largest(self._expand(inside))
        if not self._signs.exceeds_one(inside):
            if expr.has(*self._algebra.kept) and not expr.has(*self._algebra.tuned):
                raise MissingAssumptionError(
                    f"an assumption is missing: {text(expr)} must be positive; assume "
                    f"{text(inside)} >= 2"
                )
            self.assumed_positive += [] if is_positive else [expr]
            if self._choose(("near 0", expr), 2):
                # Where it is negative its term is taken to be as good as 0, so that there is no
                # answer if the assumed sign is all that holds the tuning back.
                for monomial in (size, ONE / size) if is_positive else (size,):
                    self._mark_out(monomial)
                return self._unknown(expr, ONE)
            self.limits.append(Limit(replace(ONE / size, rough=True), "inequality"))
        return self._log(expr, size)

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
