"""Which parts of a bound a logarithm can make negative."""

from collections.abc import Sequence

import sympy

from rkhs_ref.rates.tuning.errors import NotMonomialError
from rkhs_ref.rates.tuning.monomials import ONE, Algebra
from rkhs_ref.rates.tuning.rewriting import as_one_logarithm, gathered
from rkhs_ref.symbolic.expressions import Expr, text
from rkhs_ref.symbolic.numbers import sign
from rkhs_ref.symbolic.reading import Relation


class LogSigns:
    def __init__(self, algebra: Algebra, relations: Sequence[Relation]) -> None:
        self._algebra, self._relations = algebra, relations

    def gathered(self, expr: Expr) -> Expr:
        """log n + log h too is one logarithm, if h can be below 1."""
        if expr.is_Add and any(map(self.can_be_negative, expr.args)):
            expr = as_one_logarithm(expr, self._algebra.varies) or expr
        return gathered(expr, self._algebra.varies)

    def factors(self, product: Expr) -> list[Expr]:
        return [
            self.gathered(x.base) ** x.exp if x.is_Pow and x.exp.is_odd else self.gathered(x)
            for x in sympy.Mul.make_args(self.gathered(product))
        ]

    def signing_factors(self, product: Expr) -> list[Expr]:
        return list(filter(self.can_be_negative, self.factors(product)))

    def can_be_negative(self, expr: Expr) -> bool:
        """Through a logarithm. A power that is not whole is defined only for a positive base."""
        if not any(log.has(*self._algebra.tuned) for log in expr.atoms(sympy.log)):
            return False
        match expr := self.gathered(expr):
            case sympy.log():
                inside = expr.args[0]
                if inside.as_coeff_Add()[0] == 1 and not self.can_be_negative(inside - 1):
                    return False
                return not self.exceeds_one(inside)
            case sympy.Pow():
                return bool(expr.exp.is_odd) and self.can_be_negative(expr.base)
            case sympy.Max():
                return all(
                    sign(x) < 0 if x.is_number else self.can_be_negative(x) for x in expr.args
                )
            case sympy.Add() | sympy.Mul() | sympy.Min():
                return any(map(self.can_be_negative, expr.args))
        return False

    def exceeds_one(self, expr: Expr) -> bool:
        algebra = self._algebra
        for small, large in (relation.ascending for relation in self._relations):
            if large == expr and small.is_number and sign(small - 1) > 0:
                return True
        if isinstance(expr, sympy.log) and self.exceeds_one(expr.args[0] / sympy.E):
            return True
        terms = algebra.exactly(expr)
        if terms is not None and len(positive := algebra.positive_part(terms)) < len(terms):
            return any(0 in algebra.ceilings(ONE / term) for term in positive)
        if terms is None and expr.is_Add:
            constant, rest = expr.as_independent(*algebra.tuned, *algebra.kept, algebra.scales[0])
            adds = not any(x.could_extract_minus_sign() for x in sympy.Add.make_args(rest))
            is_above = adds and algebra.constants.is_positive(constant - 1)
            return is_above and not self.can_be_negative(rest)
        if terms is None:
            return isinstance(expr, sympy.Max) and any(map(self.exceeds_one, expr.args))
        return algebra.exceeds_one(terms)


def is_log_power(factor: Expr) -> bool:
    return isinstance(factor.as_base_exp()[0], sympy.log)


def outer_sums(bound: Expr, algebra: Algebra) -> list[Expr]:
    """The sums whose terms are the bound's own, as in C·√(a + b). None of those may be negative."""
    if bound.is_Add:
        return [bound]
    if bound.is_Pow and bound.exp.is_positive and not bound.exp.is_even:
        return outer_sums(bound.base, algebra)
    tuned = bound.as_independent(*algebra.tuned, as_Add=False)[1]
    return outer_sums(tuned, algebra) if bound.is_Mul and not tuned.is_Mul else []


def unknown_sign(expr: Expr) -> NotMonomialError:
    return NotMonomialError(
        f"the logarithms in {text(expr)} may be negative and bring it near 0 or below. Limit the "
        "parameters so that each logarithm is positive, or write abs(log(...))"
    )
