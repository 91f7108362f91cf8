"""The Matérn function M(s) from piecewise Taylor polynomials. Part of the trusted core.

Each binade of s is cut into cells of equal width. Arb expands M once for each cell that is used,
about an anchor a sixteenth of a width to its left, so that a slightly uncertain s is covered too.
The layout of the cells decides only how tight the bounds are.
"""

import math
from functools import lru_cache
from typing import Any

import numpy as np
from flint import arb, arb_poly, ctx

from rkhs_ref.core.arithmetic.arrays import FloatArray
from rkhs_ref.core.arithmetic.matern_series import (
    NEGLIGIBLE_EXPONENT,
    negligible_from,
    taylor_coefficients,
)
from rkhs_ref.core.arithmetic.precision import precision
from rkhs_ref.core.arithmetic.rounding import SAFELY_NORMAL, TINY, above, cover, gamma

# In widths from the anchor: where a cell starts, and how far its polynomial is valid.
_LEAD = 1 / 16
_REACH = 1 + 2 * _LEAD
_FLOAT_BITS = 64


def in_floats(nu: float, mid: FloatArray, radius: FloatArray | float) -> tuple[FloatArray, ...]:
    """M(mid), and a bound on its distance from M(s) for |s − mid| ≤ radius; NaN if out of range."""
    cutoff = _float_cutoff(nu)
    far = np.isfinite(mid) & (mid - radius > cutoff)
    tabulated = (mid >= SAFELY_NORMAL) & (mid <= cutoff * 2) & np.isfinite(mid) & ~far
    s = np.where(tabulated, mid, 1.0)
    # Scaling by a power of two and taking the fractional part are exact. So is adding _LEAD, as
    # the whole part took at least four bits.
    log_width = _log_width(nu, np.frexp(s)[1])
    fraction, whole = np.modf(np.ldexp(s, -log_width))
    starts, cell = np.unique(np.ldexp(whole, log_width), return_inverse=True)
    cell, h = cell.reshape(s.shape), fraction + _LEAD
    error, slope, *coefficients = np.array([_float_cell(nu, x) for x in starts.tolist()]).T
    value = np.zeros(s.shape)
    for coefficient in reversed(coefficients):
        value *= h
        value += coefficient[cell]
    spread = np.ldexp(radius, -log_width)
    bound = np.where(spread <= _LEAD, cover(error[cell] + slope[cell] * spread), np.inf)
    return (
        np.where(tabulated, np.clip(value, 0.0, 1.0), np.where(far, 0.0, np.nan)),
        np.where(tabulated, bound, np.where(far, TINY, np.nan)),
    )


def in_arb(nu: float, s: arb) -> arb:
    if s >= negligible_from(nu):
        return arb(-NEGLIGIBLE_EXPONENT).exp().union(arb(0))
    if s > 0 and s.is_finite():
        polynomial, anchor, width, remainder = _ball_cell(nu, *_cell(nu, s.mid()), ctx.prec)
        h = (s - anchor) / width
        if 0 <= h <= _REACH:
            value: arb = polynomial(h)
            return value + remainder
    return arb(0).union(arb(1))


def _log_width(nu: float, exponent: Any) -> Any:
    """At least 16 cells in [2ᵉ⁻¹, 2ᵉ), and more where M, like e^(−s/2) or e^(−z), falls fast."""
    log_decay = np.minimum(exponent, (exponent + math.frexp(nu)[1] + 2) // 2) - 1
    return exponent - 1 - np.maximum(log_decay, 4)


def _cell(nu: float, s: arb) -> tuple[int, int]:
    """i and j such that the cell [i·2ʲ, (i + 1)·2ʲ) holds the exact number s."""
    mantissa, exponent = map(int, s.man_exp())
    log_width = _cached_log_width(nu, mantissa.bit_length() + exponent)
    shift = exponent - log_width
    return mantissa << shift if shift >= 0 else mantissa >> -shift, log_width


@lru_cache(2**12)
def _cached_log_width(nu: float, exponent: int) -> int:
    return int(_log_width(nu, exponent))


def _expansion(nu: float, index: int, log_width: int, bits: int) -> tuple[list[arb], arb, arb, arb]:
    """The coefficients, the anchor, the width, and a ball that holds the remainder up to _REACH."""
    with precision(max(bits, _FLOAT_BITS)):
        width = arb(2) ** log_width
        anchor = (arb(index) - _LEAD) * width
        terms = bits // 4 + 4
        *coefficients, left_out = taylor_coefficients(nu, anchor, width, terms, bits)
        return coefficients, anchor, width, left_out * arb(_REACH) ** terms * arb(0, 1)


@lru_cache(2**12)
def _ball_cell(nu: float, index: int, log_width: int, bits: int) -> tuple[arb_poly, arb, arb, arb]:
    coefficients, anchor, width, remainder = _expansion(nu, index, log_width, bits)
    return arb_poly(coefficients), anchor, width, remainder


@lru_cache(2**16)
def _float_cell(nu: float, start: float) -> FloatArray:
    """A bound on the error of Horner's rule, one on |dM/dh|, and then the coefficients."""
    with precision(_FLOAT_BITS):
        coefficients, _, _, error = _expansion(nu, *_cell(nu, arb(start)), _FLOAT_BITS)
        rounded = [float(coefficient) for coefficient in coefficients]
        error = error.abs_upper()
        for k, (exact, nearest) in enumerate(zip(coefficients, rounded, strict=True)):
            # Horner's rule rounds the k-th term at most 2k + 1 times (Higham, section 5.1).
            deviation = (exact - nearest).abs_upper() + arb(abs(nearest)) * gamma(2 * k + 1)
            error += deviation * arb(_REACH) ** k
        bounds = np.array([float(error.abs_upper()), float(coefficients[1].abs_upper())])
    return np.concatenate([above(bounds), rounded])


def _float_cutoff(nu: float) -> float:
    return math.nextafter(float(negligible_from(nu)), math.inf)
