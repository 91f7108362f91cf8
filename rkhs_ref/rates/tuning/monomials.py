"""A bound as a sum of monomials."""

from collections.abc import Sequence
from dataclasses import dataclass

import sympy

from rkhs_ref.core.errors import TooComplexError
from rkhs_ref.core.signs.facts import POSITIVE
from rkhs_ref.core.signs.ratio import Vector, plus, scaled
from rkhs_ref.rates.tuning.errors import NotMonomialError
from rkhs_ref.symbolic.constants import Constants, MissingAssumptionError
from rkhs_ref.symbolic.expressions import Expr, call, checked, power, require_small, text
from rkhs_ref.symbolic.writing import expression

MAX_TERMS = 24


@dataclass(frozen=True)
class Monomial:
    """coefficient·Π baseⱼ^exponentsⱼ, which `expr` shows as it was written."""

    coefficient: Expr
    exponents: Vector
    expr: Expr

    def __mul__(self, other: "Monomial") -> "Monomial":
        return Monomial(
            checked(self.coefficient * other.coefficient),
            plus(self.exponents, other.exponents),
            checked(self.expr * other.expr),
        )


class Expander:
    """The bases are the tuned parameters, then n, log n and log log n. All are positive."""

    def __init__(self, tuned: Sequence[Expr], n: Expr, constants: Constants) -> None:
        self.bases = [*tuned, n, sympy.log(n), sympy.log(sympy.log(n))]
        self._tuned, self._n, self._constants = tuned, n, constants
        self._term = sympy.Integer(0)

    def terms(self, expr: Expr) -> list[Monomial]:
        """With like terms merged, and every coefficient proved positive."""
        found = []
        for self._term in expr.as_ordered_terms():
            found += self._expand(self._term)
        merged = _merged(found)
        for monomial in merged:
            self._require_positive(monomial)
        return merged

    def raised(self, monomial: Monomial, exponent: Expr) -> Monomial:
        if not exponent.is_Integer or exponent < 0:
            self._require_positive(monomial)
        return Monomial(
            power(monomial.coefficient, exponent),
            scaled(self._constants.ratio(exponent), monomial.exponents),
            power(monomial.expr, exponent),
        )

    def _expand(self, expr: Expr) -> list[Monomial]:
        if expr in self.bases or not self._varies(expr):
            exponents = tuple(self._constants.number(int(expr == base)) for base in self.bases)
            return [Monomial(sympy.Integer(1) if expr in self.bases else expr, exponents, expr)]
        if expr.is_Add:
            return _merged([part for argument in expr.args for part in self._expand(argument)])
        if expr.is_Mul:
            return self._product([self._expand(argument) for argument in expr.args])
        if expr.is_Pow and not self._varies(expr.exp):
            parts = self._expand(expr.base)
            if len(parts) == 1:
                return [self.raised(parts[0], expr.exp)]
            if expr.exp.is_Integer and expr.exp > 0:
                return self._product([parts] * int(expr.exp))
            raise self._refusal(
                f"{text(expr)} is a power of a sum. For p > 0, (a + b)^p has the order of "
                "a^p + b^p; a term that is always the smaller can be dropped"
            )
        if isinstance(expr, sympy.log):
            return self._logarithm(expr)
        if isinstance(expr, sympy.Max):
            raise self._refusal("a maximum has the order of the sum, so write the sum")
        raise self._refusal(
            f"{text(expr)} is not a constant power of a tuned parameter, of {self._n} or of "
            f"log({self._n})"
        )

    def _logarithm(self, expr: Expr) -> list[Monomial]:
        """log(c·nᵃ·logᵇ n) = log c + a·log n + b·log log n."""
        if expr.has(*self._tuned):
            raise self._refusal(
                f"{text(expr)} is the logarithm of a tuned parameter. Where the parameter is a "
                f"power of {self._n}, that has the order of log({self._n})"
            )
        inside, *others = self._expand(expr.args[0])
        if others or inside.exponents[-1]:
            raise self._refusal(f"write {text(expr)} by its order, such as log({self._n})")
        self._require_positive(inside)
        total = call("log", [inside.coefficient])
        for base, exponent in zip(self.bases[-2:], inside.exponents[-3:-1], strict=True):
            total += expression(exponent, self._constants) * base
        return self._expand(total)

    def _product(self, factors: list[list[Monomial]]) -> list[Monomial]:
        product = factors[0]
        for factor in factors[1:]:
            product = _merged([left * right for left in product for right in factor])
        return product

    def _varies(self, expr: Expr) -> bool:
        return bool(expr.has(self._n, *self._tuned))

    def _require_positive(self, monomial: Monomial) -> None:
        coefficient, constants = monomial.coefficient, self._constants
        if constants.is_positive(coefficient):
            return
        value = constants.ratio(coefficient)
        if not constants.region.admits(value.has(POSITIVE)):
            raise NotMonomialError(
                f"{text(monomial.expr)} is no monomial: its coefficient {text(coefficient)} is not "
                "positive. A negative term can be dropped from an upper bound"
            )
        unknown = [part for part in sympy.Mul.make_args(coefficient) if not part.is_number]
        needed = [f"{text(part)} > 0" for part in unknown if not constants.is_positive(part)]
        raise MissingAssumptionError(
            f"an assumption is missing: the coefficient {text(coefficient)} must be positive, "
            "which does not follow from those given"
            + (f"; assume {', '.join(needed)}" if needed and not coefficient.has(-1) else "")
        )

    def _refusal(self, reason: str) -> NotMonomialError:
        return NotMonomialError(f"the term {text(self._term)} is no monomial: {reason}")


def _merged(monomials: list[Monomial]) -> list[Monomial]:
    merged: dict[str, Monomial] = {}
    for new in monomials:
        if old := merged.get(key := repr(new.exponents)):
            new = Monomial(old.coefficient + new.coefficient, new.exponents, old.expr + new.expr)
            require_small(new.expr)
        merged[key] = new
        if len(merged) > MAX_TERMS:
            raise TooComplexError(f"the bound has over {MAX_TERMS} terms once it is multiplied out")
    return [monomial for monomial in merged.values() if monomial.coefficient != 0]
