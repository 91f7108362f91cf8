"""Judging a derivative by the function's own values: f(1) − f(0) = ∫₀¹ f′(t) dt.

Both f and f′ are sampled at `NODES`, and the integral is that of the interpolating polynomial, so
there is no step size to tune. Where either is not smooth, the polynomial's high coefficients are
large, and they go into the allowance. So a kink, a jump or noise can hide a fault but not make one.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple, Self

import numpy as np
from numpy.polynomial import chebyshev

from rkhs_ref.core.arithmetic.arrays import FloatArray
from rkhs_ref.testing.engine.case import Violation
from rkhs_ref.testing.engine.differences import Side, difference
from rkhs_ref.testing.engine.text import array_source

_DEGREE = 8
# Chebyshev points of [0, 1], ends included.
NODES: FloatArray = (1 - np.cos(np.pi * np.arange(_DEGREE + 1) / _DEGREE)) / 2
_TO_COEFFICIENTS = np.linalg.inv(chebyshev.chebvander(2 * NODES - 1, _DEGREE))
# WEIGHTS @ f(NODES) is the polynomial's integral, and SLOPES @ f(NODES) its derivative at NODES.
WEIGHTS = np.asarray(chebyshev.chebval(1.0, chebyshev.chebint(_TO_COEFFICIENTS, lbnd=-1, scl=0.5)))
SLOPES = chebyshev.chebval(2 * NODES - 1, chebyshev.chebder(_TO_COEFFICIENTS, scl=2)).T
# The four highest coefficients of a unit jump between any two nodes sum to at least 1/4.
_HIGH, _ROUGHNESS_FACTOR = slice(-4, None), 8
# A derivative may be off by this share of its size, as a careful difference quotient is.
_SLOPE_SHARE = 2.0**-18


class IntegralBalance(NamedTuple):
    """The two sides of the identity, entry by entry, and how far they may differ."""

    change: FloatArray
    integral: FloatArray
    allowance: FloatArray

    @classmethod
    def of(
        cls,
        values: FloatArray,
        slopes: FloatArray,
        value_error: FloatArray | float,
        slope_share: float = 0.0,
        order: int = 1,
    ) -> Self:
        """From f and df/dt at `NODES`, along the first axis; further axes are separate functions.

        Each value may be off by `value_error`, and each slope by this share of the largest. With
        order 2 the first two axes are s and t, and the slopes are ∂²f/∂s∂t.
        """
        axes = tuple(range(order))
        allowance = 2**order * np.broadcast_to(value_error, values.shape).max(axis=axes)
        allowance += max(slope_share, _SLOPE_SHARE) * np.abs(slopes).max(axis=axes)
        for axis in axes:
            # A kink in f puts a spike in ∂²f/∂s∂t, which shows only as a jump in ∂f/∂s.
            turning = np.moveaxis(np.tensordot(SLOPES, values, (1, axis)), 0, axis)
            for samples in (values if order == 1 else turning, slopes):
                high = np.abs(np.tensordot(_TO_COEFFICIENTS[_HIGH], samples, (1, axis)))
                allowance += _ROUGHNESS_FACTOR * high.sum(axis=0, keepdims=True).max(axis=axes)
        for _ in axes:
            values, slopes = values[-1] - values[0], np.tensordot(WEIGHTS, slopes, 1)
        return cls(np.asarray(values), slopes, np.asarray(allowance))

    @property
    def holds(self) -> bool:
        return not (np.abs(self.change - self.integral) > self.allowance).any()

    @property
    def worst(self) -> tuple[int, ...]:
        ratios = np.nan_to_num(np.abs(self.change - self.integral) / self.allowance)
        return tuple(map(int, np.unravel_index(ratios.argmax(), ratios.shape)))

    def violation(
        self, message: str, values: str, slopes: str, setup: Sequence[str] = (), order: int = 1
    ) -> Violation | None:
        """`values` and `slopes` are Python for the arrays given to `of`, with the nodes as t."""
        if self.holds:
            return None
        index = self.worst
        entry = f"[..., {', '.join(map(str, index))}]" if index else ""
        lines = [f"t, w = {array_source(NODES)}, {array_source(WEIGHTS)}", *setup]
        lines += [
            f"f = np.asarray({values}, float){entry}",
            f"df = np.asarray({slopes}, float){entry}",
        ]
        change, integral = ("f[-1] - f[0]", "w @ df")
        if order == 2:
            change, integral = ("f[-1, -1] - f[-1, 0] - f[0, -1] + f[0, 0]", "w @ df @ w")
        first = Side("the values change by", float(self.change[index]), change, lines)
        second = Side("the derivative gives", float(self.integral[index]), integral)
        return difference(message, first, second, float(self.allowance[index]))


def common_factor(balances: Iterable[IntegralBalance]) -> float | None:
    """The one number that the derivative is too large by, if there is one."""
    change, integral, allowance = (
        np.hstack([*map(np.ravel, part)]) for part in zip(*balances, strict=True)
    )
    clearest = np.nan_to_num(np.abs(change) / allowance).argmax()
    factor = float(integral[clearest] / change[clearest])
    # The clearest entry fixes the factor only to within its own allowance.
    slack = allowance + np.abs(change) * allowance[clearest] / abs(change[clearest])
    fits = np.abs(integral - factor * change) <= max(1.0, abs(factor)) * slack
    return factor if fits.all() and abs(change[clearest]) > 16 * allowance[clearest] else None


def reparametrisations(name: str) -> Iterator[tuple[str, Callable[[FloatArray], FloatArray]]]:
    """Other variables u that a derivative is often taken in, each with du/dp at the parameter p."""
    yield f"log({name})", np.reciprocal
    yield f"{name}²", lambda p: 2 * p
    yield f"√{name}", lambda p: 0.5 / np.sqrt(p)
    yield f"1/{name}", lambda p: -1 / p**2
    yield f"log({name}²)", lambda p: 2 / p
    yield f"log10({name})", lambda p: 1 / (p * np.log(10))
    yield f"the number whose softplus is {name}", lambda p: -1 / np.expm1(-p)
