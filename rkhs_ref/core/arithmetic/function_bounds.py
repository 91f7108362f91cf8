"""Bounds in floats on a function of uncertain arguments."""

from functools import reduce
from itertools import product

import numpy as np
from flint import arb

from rkhs_ref.core.arithmetic.arrays import FloatArray
from rkhs_ref.core.arithmetic.functions import RealFunction
from rkhs_ref.core.arithmetic.precision import precision
from rkhs_ref.core.arithmetic.rounding import ELEMENTARY_ERROR, UNIT, above, below, cover

# Leaves a float's digits after the cancellation in Arb's series. It affects only the widths.
_BITS = 128


def float_bounds(
    function: RealFunction, arguments: list[tuple[FloatArray, FloatArray]]
) -> tuple[FloatArray, FloatArray]:
    """Each argument is a midpoint and a radius. Where nothing is known the bounds are infinite."""
    if not function.elementary:
        return _by_arb(function, arguments)
    if function.shape == "monotone":
        (start, end), *others = ((below(m - r), above(m + r)) for m, r in arguments)
        # An interval that misses the domain keeps an end outside it, whose value is NaN.
        inside = np.maximum(start, function.low), np.minimum(end, function.high)
        corners = [function.in_floats(*corner) for corner in product(inside, *others)]
        least, most = reduce(np.minimum, corners), reduce(np.maximum, corners)
        spread = np.zeros(())
    else:
        ((mid, spread),) = arguments
        least = most = function.in_floats(mid)
    # NumPy's own error, and two more roundings: sinc divides, and the error is taken of a float.
    relative = ELEMENTARY_ERROR + 2 * UNIT
    return (
        below(least - cover(relative * np.abs(least) + spread)),
        above(most + cover(relative * np.abs(most) + spread)),
    )


def _by_arb(
    function: RealFunction, arguments: list[tuple[FloatArray, FloatArray]]
) -> tuple[FloatArray, FloatArray]:
    def ends(*numbers: float) -> tuple[float, float]:
        ball = function.enclosure(*map(arb, numbers[::2], numbers[1::2]))
        return float(ball.lower()), float(ball.upper())

    flat = [part for argument in arguments for part in argument]
    with precision(_BITS):
        lower, upper = np.vectorize(ends, [np.float64, np.float64])(*flat)
    # Arb rounds to the nearest float.
    return below(lower), above(upper)
