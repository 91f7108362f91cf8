"""Operands that reach the corners of float64, and the exact reading of an enclosure."""

import math
import sys
from fractions import Fraction

import mpmath
import numpy as np
from flint import arb
from hypothesis import strategies as st

from rkhs_ref.core.arithmetic.bounded import Bounded
from rkhs_ref.core.arithmetic.flint_arrays import Balls

CORNERS = [0.0, 5e-324, 3e-320, 2.0**-1022, 1e-300, 1e-160, 1e-17, 0.1, 1 - 2.0**-53, 1.0]
CORNERS += [1 + 2.0**-52, 3.0, 709.5, 745.0, 2.0**53, 1e154, 1e300, sys.float_info.max]
numbers = st.one_of(
    st.sampled_from(CORNERS + [-corner for corner in CORNERS]),
    st.floats(allow_nan=False, allow_infinity=False),
    st.floats(-4, 4),
)
RELATIVE_RADII = [0.0, 0.0, 2.0**-53, 1e-9, 2.0**-11, 0.3, 1.0]


@st.composite
def uncertain(draw):
    """A midpoint and a radius."""
    mid = draw(numbers)
    relative = st.sampled_from(RELATIVE_RADII).map(lambda share: share * abs(mid))
    return mid, draw(relative | numbers.map(abs))


def ordinary(seed, count):
    """Full mantissas of modest size, on which nearly every operation rounds."""
    rng = np.random.default_rng(seed)
    mids = rng.normal(size=count) * 2.0 ** rng.integers(-6, 6, count)
    radii = np.abs(mids) * rng.choice(RELATIVE_RADII, count) * rng.random(count)
    return list(zip(mids.tolist(), radii.tolist(), strict=True))


def build(reals, operands):
    mids, radii = np.moveaxis(np.array(operands), -1, 0)
    if reals is Bounded:
        return Bounded(mids, radii)
    assert reals is Balls
    return Balls(np.frompyfunc(arb, 2, 1)(mids, radii))


def ends(operand):
    mid, radius = map(Fraction, operand)
    return mid - radius, mid + radius


def known_bounds(enclosure):
    """The exact ends of a single number, or None. For floats this does not use `bounds`."""
    if not isinstance(enclosure, Bounded):
        return enclosure.bounds()
    mid, radius = float(enclosure.mid), float(enclosure.radius)
    if not math.isfinite(radius):
        return None
    assert math.isfinite(mid), "a midpoint overflowed but kept a finite radius"
    return ends((mid, radius))


def to_mp(value):
    """Exact for the dyadic numbers that floats and balls give."""
    value = Fraction(value)
    with mpmath.workprec(max(mpmath.mp.prec, value.numerator.bit_length())):
        return mpmath.mpf(value.numerator) / value.denominator


def assert_holds(enclosure, exact):
    bounds = known_bounds(enclosure)
    if bounds is not None:
        lower, upper = bounds if isinstance(exact, Fraction) else map(to_mp, bounds)
        assert lower <= exact <= upper
