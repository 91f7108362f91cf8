"""Arguments that are numbers or sympy expressions, so that one formula serves both."""

import functools
import inspect
from collections.abc import Callable
from contextlib import suppress
from numbers import Rational, Real
from typing import Any, ParamSpec, TypeAlias

import sympy
from numpy.typing import ArrayLike

from rkhs_ref.core import inputs
from rkhs_ref.core.errors import InputError
from rkhs_ref.oracle.psd.check import check_psd
from rkhs_ref.symbolic.expressions import Expr, rebuilt

# A real number or a sympy expression.
Quantity: TypeAlias = Any
Arguments = ParamSpec("Arguments")

# Twice a float's digits, so that the last one survives the few operations of a formula.
_DIGITS = 32
_POSITIVE = ("must be positive", lambda x: x > 0)
_NON_NEGATIVE = ("must not be negative", lambda x: x >= 0)
_RULES: dict[str, tuple[str, Callable[[Expr], Expr]]] = {
    **dict.fromkeys(["lam", "B", "K0", "M", "U", "a", "b", "target"], _POSITIVE),
    **dict.fromkeys(["r", "trace", "epsilon"], _NON_NEGATIVE),
    "n": ("must be at least 1", lambda n: n >= 1),
    "s": ("must be in (0, 1]", lambda s: (s > 0) & (s <= 1)),
    "delta": ("must be in (0, 1)", lambda delta: (delta > 0) & (delta < 1)),
}


def quantity(name: str, value: object) -> Expr:
    """Checked against the rule for its name. A symbol passes unless it is known to break it."""
    if isinstance(value, sympy.Expr):
        expr = value
        with suppress(InputError):
            # So that the signs of numbers come from Arb, where it knows their functions.
            expr = rebuilt(value) if value.is_number and value.args else value
    else:
        exact = inputs.rational(name, value)
        expr = sympy.Float(sympy.Rational(exact.numerator, exact.denominator), _DIGITS)
    rule, test = _RULES[name]
    if expr is sympy.nan or expr.is_real is False or test(expr) is sympy.false:
        raise InputError(f"{name} is {inputs.shown(value)}, but {rule}")
    return expr


def require_gram_matrix(K: ArrayLike) -> None:
    verdict = check_psd(K)
    if verdict.status == "refuted":
        raise InputError(
            f"K must be a Gram matrix, but is not positive semi-definite: {verdict.reason}"
        )


def formula(body: Callable[Arguments, Quantity]) -> Callable[Arguments, Quantity]:
    """The result is a float if every argument is a plain number, and otherwise an expression."""
    signature = inspect.signature(body)

    @functools.wraps(body)
    def evaluated(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Quantity:
        given = signature.bind(*args, **kwargs).arguments
        symbolic = any(isinstance(value, sympy.Expr) for value in given.values())
        for name, value in given.items():
            if value is not None or name != "delta":
                given[name] = quantity(name, _exact(value) if symbolic else value)
        result = body(**given)  # type: ignore[call-arg]
        return result if symbolic else float(result)

    return evaluated


def _exact(value: object) -> object:
    """Beside symbols, an integer or a fraction stays one, and a float keeps its own digits."""
    if isinstance(value, Real) and not isinstance(value, bool):
        if isinstance(value, Rational):
            return sympy.Rational(int(value.numerator), int(value.denominator))
        return sympy.Float(float(value))
    return value
