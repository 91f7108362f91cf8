"""The model of float64 that every bound on the float basis comes from.

Assumed: IEEE 754 with rounding to nearest and gradual underflow; BLAS and NumPy add the terms of a
sum in some order, with or without fused multiply-add; elementary functions are within
ELEMENTARY_ULPS, and not negative unless the exact value is; fmod is exact; SciPy's cdist subtracts
before it squares. Lemma numbers are from Higham, Accuracy and Stability of Numerical Algorithms.

proofs/coq/floats proves the bounds. After changing one, run `python -m proofs.tracing`.
"""

import math
from typing import TypeVar

import numpy as np

from rkhs_ref.core.arithmetic.arrays import FloatArray

Bound = TypeVar("Bound", float, FloatArray)

# One operation errs by at most UNIT·|its rounded result|, plus 2⁻¹⁰⁷⁵ if it underflows.
UNIT = 2.0**-53
# The smallest normal float. It covers 2⁵³ underflows, more than any array here has entries.
TINY = 2.0**-1022
# From here up, what underflowed on the way to a number is far below its last digit.
SAFELY_NORMAL = 2.0**-950
# NumPy promises no bound. The tests measure its functions against Arb and find under 1 ulp.
ELEMENTARY_ULPS = 4
# An ulp of a normal float x is at most 2·UNIT·|x|; one more UNIT covers measuring it at the
# rounded value in place of the exact one.
ELEMENTARY_ERROR = (2 * ELEMENTARY_ULPS + 1) * UNIT


def gamma(roundings: int) -> float:
    """At least ku/(1 − ku), the relative error of k roundings in a row (Lemma 3.1), for k < 2⁴⁰."""
    return roundings * UNIT * (1 + 2.0**-12)


def cover(bound: Bound, roundings: int = 16) -> Bound:
    """At least the exact value of a bound that was summed, in floats, from non-negative terms.

    Each term passed through at most `roundings` roundings, and none was enlarged after it could
    have underflowed. Four more roundings pay for this line's own.
    """
    return bound * (1 + gamma(roundings + 4)) + TINY


def below(values: FloatArray) -> FloatArray:
    """At most the exact number that was rounded to `values`; NaN becomes −∞."""
    return np.fmax(np.nextafter(values, -np.inf), -np.inf)


def above(values: FloatArray) -> FloatArray:
    """At least the exact number that was rounded to `values`; NaN becomes +∞."""
    return np.fmin(np.nextafter(values, np.inf), np.inf)


def split(values: FloatArray, bits: int) -> tuple[FloatArray, FloatArray]:
    """values = high + low exactly, where high is 2ᵉ times integers of size at most 2^bits.

    The floats next to `pivot` are 2ᵉ apart, so adding it rounds to that grid, and both
    subtractions are exact. If the pivot overflows, both parts are NaN. So is the low part of an
    entry that is not finite, which has no say in the grid of the others.
    """
    largest = max(values.max(), -values.min())
    if not math.isfinite(largest):
        largest = np.abs(values).max(where=np.isfinite(values), initial=0.0)
    _, top = math.frexp(largest)
    pivot = np.ldexp(1.5, top - bits + 52)
    high = values + pivot
    high -= pivot
    return high, values - high
