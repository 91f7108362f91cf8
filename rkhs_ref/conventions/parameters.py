"""γ, ℓ, C and alpha to and from σ and λ. Each result is the exact value, rounded once.

exp(−r²/σ²) = exp(−γr²) = exp(−r²/(2ℓ²)), and λ = 1/(2nC) = alpha/n. With sample weights, n is their
sum.
"""

import math
from fractions import Fraction

from rkhs_ref.core import inputs
from rkhs_ref.core.arithmetic.exact import nearest_float, number_text
from rkhs_ref.core.errors import InputError

# Every tie between two floats is a multiple of 2⁻¹⁰⁷⁵, so this many places settle a rounding.
_ROOT_BITS = 1100


def sigma_from_gamma(gamma: float) -> float:
    return rounded("sigma", _root(1 / _positive("gamma", gamma)))


def gamma_from_sigma(sigma: float) -> float:
    return rounded("gamma", 1 / _positive("sigma", sigma) ** 2)


def sigma_from_length_scale(length_scale: float) -> float:
    return rounded("sigma", _root(2 * _positive("length_scale", length_scale) ** 2))


def length_scale_from_sigma(sigma: float) -> float:
    return rounded("length_scale", _root(_positive("sigma", sigma) ** 2 / 2))


def lam_from_C(C: float, n: float | Fraction) -> float:
    return rounded("lam", 1 / (2 * _positive("n", n) * _positive("C", C)))


def C_from_lam(lam: float, n: float | Fraction) -> float:
    return rounded("C", 1 / (2 * _positive("n", n) * _positive("lam", lam)))


def lam_from_alpha(alpha: float, n: float | Fraction) -> float:
    return rounded("lam", _positive("alpha", alpha) / _positive("n", n))


def alpha_from_lam(lam: float, n: float | Fraction) -> float:
    return rounded("alpha", _positive("lam", lam) * _positive("n", n))


def rounded(name: str, value: Fraction) -> float:
    """The nearest float to a positive number, which must be in range."""
    if not 0 < (nearest := nearest_float(value)) < math.inf:
        raise InputError(f"{name} would be {number_text(value)}, but must fit in a float64")
    return nearest


def _positive(name: str, value: object) -> Fraction:
    if (number := inputs.rational(name, value)) <= 0:
        raise InputError(f"{name} is {number_text(number)}, but must be positive")
    return number


def _root(value: Fraction) -> Fraction:
    """A number that rounds to the same float as √value."""
    scaled = value * 4**_ROOT_BITS
    floor = math.isqrt(math.floor(scaled))
    return Fraction(2 * floor + (floor * floor != scaled), 2 << _ROOT_BITS)
