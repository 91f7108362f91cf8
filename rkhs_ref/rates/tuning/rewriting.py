"""Identities that bring logarithms and exponentials into the forms that a case can take."""

from collections.abc import Callable
from typing import NamedTuple

import sympy

from rkhs_ref.rates.tuning.errors import NotMonomialError
from rkhs_ref.rates.tuning.monomials import ONE, Algebra, Monomial
from rkhs_ref.symbolic.constants import MissingAssumptionError
from rkhs_ref.symbolic.expressions import Expr, call, power, text
from rkhs_ref.symbolic.numbers import sign


class Exponential(NamedTuple):
    """u = `written`, and log u = `exponent`; if that is rough, log u is no less, of its order."""

    written: Expr
    exponent: Monomial


def gathered(expr: Expr, varies: Callable[[Expr], bool]) -> Expr:
    """An expression of the same order, with no negative part where a known form can absorb it."""
    if expr.is_Mul and sign(expr.as_coeff_Mul()[0]) < 0:
        for factor in expr.args:
            if isinstance(factor, sympy.log) and varies(factor):
                return -expr / factor * sympy.log(1 / factor.args[0])
    if isinstance(expr, sympy.Max) and any(x.is_number and sign(x) > 0 for x in expr.args):
        # max(1, log x) has the order of log(e + x), even where log x is negative.
        logs = [x for x in expr.args if isinstance(x, sympy.log) and varies(x)]
        lifted = (sympy.log(sympy.E + x.args[0]) if x in logs else x for x in expr.args)
        return call("max", [x for x in lifted if not x.is_number]) if logs else expr
    if isinstance(expr, sympy.exp):
        for term in sympy.Add.make_args(expr.exp):
            factors = [x for x in sympy.Mul.make_args(term) if varies(x)]
            if len(factors) == 1 and isinstance(log := factors[0], sympy.log):
                return power(log.args[0], term / log) * call("exp", [expr.exp - term])
    return _gathered_sum(expr, varies) if expr.is_Add else expr


def as_one_logarithm(expr: Expr, varies: Callable[[Expr], bool]) -> Expr | None:
    """1 + log(x) − log(y) is log(e·x/y)."""
    constant, terms = _parts(expr, varies)
    if not all(isinstance(x, sympy.log) for _, x in terms):
        return None
    return sympy.log(sympy.Mul(call("exp", [constant]), *(power(x.args[0], c) for c, x in terms)))


def _parts(expr: Expr, varies: Callable[[Expr], bool]) -> tuple[Expr, list[tuple[Expr, Expr]]]:
    """The constant of a sum, and each other term as a number and the rest."""
    constant = sympy.Add(*(term for term in expr.args if not varies(term)))
    return constant, [term.as_coeff_Mul() for term in expr.args if varies(term)]


def _gathered_sum(expr: Expr, varies: Callable[[Expr], bool]) -> Expr:
    constant, terms = _parts(expr, varies)
    if (constant != 0 or any(c < 0 for c, _ in terms)) and (log := as_one_logarithm(expr, varies)):
        return log
    for count, part in terms:
        if isinstance(part, sympy.exp) and count == -constant:
            # For x > 0, 1 − exp(−x) has the order of min(1, x), and exp(x) − 1 is exp(x) times it.
            small = call("min", [sympy.S.One, sign(count) * part.args[0]])
            return expr - constant - count * part + abs(count) * small * (part if count > 0 else 1)
    return expr


def as_exponentials(
    expr: Expr, algebra: Algebra, order: Callable[[Expr], Monomial]
) -> list[tuple[Exponential, Expr]] | Expr:
    """`expr` as a product of constant powers uᶜ, or as a maximum or minimum of exponentials."""
    base, exponent = expr.as_base_exp() if isinstance(expr, sympy.exp) else expr.args
    if (step := _contraction(expr, algebra)) is not None:
        # For 0 < x ≤ c < 1, −log(1 − x) lies between x and x/(1 − c).
        inner = Monomial(sympy.S.One, step.powers, algebra.shown(step), rough=True)
        return [(Exponential(power(base, -exponent / step.coefficient), inner), -step.coefficient)]
    exponent *= call("log", [base])
    if (split := _over_extreme(exponent, algebra)) is not None:
        return split
    found = []
    for term in sympy.Add.make_args(exponent):
        untuned, tuned = term.as_independent(*algebra.tuned, as_Add=False)
        constant, slow = untuned.as_independent(algebra.scales[0], *algebra.kept, as_Add=False)
        if (parts := algebra.exactly(tuned)) is None:
            raise NotMonomialError(
                f"{text(expr)} is the exponential of {text(exponent)}, whose constant matters, so "
                f"that must be a sum of products of powers. {_remedy(base, expr.exp, algebra)}"
            )
        for factor in (x for x in sympy.Mul.make_args(slow) if x.is_Add):
            try:
                order(factor)
            except NotMonomialError:
                # sympy writes −(n − 1) as 1 − n.
                constant, slow = -constant, sympy.Mul(slow / factor, sympy.expand(-factor))
        size = order(slow)
        # What n + 1 leaves beside n is bounded, and stays as the coefficient.
        size = Monomial(slow / algebra.shown(size), size.powers, slow)
        for part in parts:
            inner = size * Monomial(sympy.S.One, part.powers, algebra.shown(part))
            written = sympy.exp(inner.expr, evaluate=False)
            found.append((Exponential(written, inner), constant * part.coefficient))
    return found


def _contraction(expr: Expr, algebra: Algebra) -> Monomial | None:
    """x·t, if `expr` is (1 − x)ᵗ for positive monomials x and t."""
    if not (expr.is_Pow and algebra.varies(expr.base)):
        return None
    step, count = (_positive_monomial(part, algebra) for part in (1 - expr.base, expr.exp))
    if step is None or count is None:
        return None
    if not algebra.exceeds_one([ONE / step]):
        raise MissingAssumptionError(
            f"an assumption is missing: {text(expr)} is 0 where {text(step.expr)} reaches 1; "
            f"assume {text(step.expr)} <= 1/2"
        )
    return step * count


def _over_extreme(exponent: Expr, algebra: Algebra) -> Expr | None:
    """exp(−x·min(a, b)) is max(exp(−x·a), exp(−x·b))."""
    for extreme in sympy.Mul.make_args(exponent):
        if isinstance(extreme, sympy.Min | sympy.Max) and algebra.varies(extreme):
            for direction in (1, -1):
                if _positive_monomial(direction * exponent / extreme, algebra):
                    rising = isinstance(extreme, sympy.Max) == (direction > 0)
                    parts = (call("exp", [exponent / extreme * x]) for x in extreme.args)
                    return call("max" if rising else "min", list(parts))
    return None


def _positive_monomial(expr: Expr, algebra: Algebra) -> Monomial | None:
    terms = algebra.exactly(expr) or []
    return (
        terms[0]
        if len(terms) == 1 and algebra.constants.is_positive(terms[0].coefficient)
        else None
    )


def _remedy(base: Expr, exponent: Expr, algebra: Algebra) -> str:
    if kept := [str(x) for x in algebra.kept if exponent.has(x) and base.has(*algebra.tuned)]:
        return f"Do not keep {', '.join(kept)}"
    if base.as_coeff_Add()[0] == 1 and _positive_monomial(exponent, algebra):
        return f"Since 1 + x <= exp(x), write exp({text((base - 1) * exponent)})"
    if algebra.varies(base) or exponent.has(sympy.log):
        return "Bound it by one first, with a constant in place of the logarithm"
    return "Bound it by one first: 1/(a + b) is at least min(1/a, 1/b)/2, and min is accepted"
