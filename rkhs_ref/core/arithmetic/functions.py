"""Real functions beyond the few that the built-in kernels need, each stated once for all bases.

A function that is monotone in each argument takes its extremes on a box at the box's corners. One
with a slope of at most 1 moves no more than its argument does. Any other is left to Arb.
"""

from collections.abc import Callable
from dataclasses import dataclass
from math import inf
from typing import Literal

import numpy as np
from flint import arb

from rkhs_ref.core.arithmetic.arrays import FloatArray
from rkhs_ref.core.errors import InputError


class UndefinedError(InputError):
    """A formula has no value at the points given."""


@dataclass(frozen=True)
class RealFunction:
    """f(t, *parameters), for t from `low` to `high`."""

    name: str
    in_floats: Callable[..., FloatArray]
    in_arb: Callable[..., arb]
    shape: Literal["monotone", "slope at most 1"] | None = "monotone"
    low: float = -inf
    high: float = inf
    # Whether `low` and `high` themselves are left out.
    open: bool = False
    # Whether `in_floats` is NumPy's, and so within ELEMENTARY_ULPS. SciPy's is never trusted.
    elementary: bool = True
    # Whether f(−t) = f(t). The other fields then describe t ≥ 0.
    even: bool = False

    def enclosure(self, t: arb, *parameters: arb) -> arb:
        """A ball that holds f(s, *parameters) for every s in t at which f is defined."""
        if t < self.low or t > self.high or (self.open and (t <= self.low or t >= self.high)):
            raise UndefinedError(f"{self.name} is applied to {t.str(6, radius=False)}")
        if self.shape != "monotone" or not t.is_finite():
            return self.in_arb(t, *parameters)
        # Arb gives up on a ball that reaches past the domain, but the ends of its part are exact.
        ends = max(t.lower(), arb(self.low)), min(t.upper(), arb(self.high))
        first = self.in_arb(ends[0], *parameters)
        return first if t.is_exact() else first.union(self.in_arb(ends[1], *parameters))


def _special(name: str) -> Callable[..., FloatArray]:
    """SciPy's function, loaded when first used. It takes its parameters first."""

    def function(t: FloatArray, *parameters: FloatArray) -> FloatArray:
        from scipy import special

        return np.asarray(getattr(special, name)(*parameters, t))

    return function


def _power(base: arb, exponent: arb) -> arb:
    if base.is_zero():
        return base if exponent > 0 else arb(1) if exponent.is_zero() else arb.nan()
    return base**exponent


def _sinc(t: FloatArray) -> FloatArray:
    return np.where(t == 0, 1.0, np.sin(t) / t)


def _matern(t: arb, nu: arb) -> arb:
    if not nu > 0:
        return arb.nan()
    z = (2 * nu).sqrt() * t
    value = arb(1) if t.is_zero() else 2 * (z / 2) ** nu * z.bessel_k(nu) * nu.rgamma()
    # Where Arb loses all its digits, the function's range is still known.
    return value if value.is_finite() else arb(0).union(arb(1))


def _float_matern(t: FloatArray, nu: FloatArray) -> FloatArray:
    z = np.sqrt(2 * nu) * t
    scale = np.exp(nu * np.log(z / 2) - z - _special("gammaln")(nu))
    return np.where(t == 0, 1.0, 2 * scale * _special("kve")(z, nu))


def _float_expint(t: FloatArray, order: FloatArray) -> FloatArray:
    """SciPy has whole orders only. NaN sends the rest to Arb."""
    return np.where(order % 1 == 0, _special("expn")(t, np.floor(order)), np.nan)


def _expint(t: arb, order: arb) -> arb:
    value: arb = 1 / (order - 1) if t.is_zero() and order > 1 else t.expint(order)
    return value


def _betainc(t: arb, a: arb, b: arb) -> arb:
    if not (a > 0 and b > 0):
        return arb.nan()
    value: arb = t if t == 0 or t == 1 else t.beta_lower(a, b, regularized=True)
    return value


def _bessel(t: arb, nu: arb) -> arb:
    value: arb = (-t * t / 4).hypgeom_0f1(nu + 1)
    return value


def _float_bessel(t: FloatArray, nu: FloatArray) -> FloatArray:
    return _special("hyp0f1")(-t * t / 4, nu + 1)


def _is_zero(t: arb) -> arb:
    return arb(1) if t.is_zero() else arb(0) if t > 0 else arb(0).union(arb(1))


POWER = RealFunction("a power that is not whole", np.power, _power, low=0.0)
BY_NAME = {
    function.name: function
    for function in (
        RealFunction("sqrt", np.sqrt, arb.sqrt, low=0.0),
        RealFunction("log", np.log, arb.log, low=0.0, open=True),
        RealFunction("sin", np.sin, arb.sin, "slope at most 1"),
        RealFunction("cos", np.cos, arb.cos, "slope at most 1"),
        RealFunction("sinc", _sinc, arb.sinc, "slope at most 1"),
        RealFunction("asin", np.arcsin, arb.asin, low=-1.0, high=1.0),
        RealFunction("acos", np.arccos, arb.acos, low=-1.0, high=1.0),
        RealFunction("atan", np.arctan, arb.atan),
        RealFunction("sinh", np.sinh, arb.sinh),
        RealFunction("cosh", np.cosh, arb.cosh, low=0.0, even=True),
        RealFunction("tanh", np.tanh, arb.tanh),
        RealFunction("asinh", np.arcsinh, arb.asinh),
        RealFunction("acosh", np.arccosh, arb.acosh, low=1.0),
        RealFunction("atanh", np.arctanh, arb.atanh, low=-1.0, high=1.0, open=True),
        RealFunction("erf", _special("erf"), arb.erf, elementary=False),
        RealFunction("erfc", _special("erfc"), arb.erfc, elementary=False),
        RealFunction(
            "iszero", lambda t: (t == 0) * 1.0, _is_zero, None, elementary=False, even=True
        ),
        RealFunction("matern", _float_matern, _matern, low=0.0, elementary=False, even=True),
        RealFunction("expint", _float_expint, _expint, low=0.0, elementary=False),
        RealFunction("betainc", _special("betainc"), _betainc, low=0.0, high=1.0, elementary=False),
        RealFunction("bessel", _float_bessel, _bessel, None, elementary=False),
    )
}
