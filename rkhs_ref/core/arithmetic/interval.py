"""The closed intervals that users receive."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal, localcontext
from typing import Generic, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from rkhs_ref.core.arithmetic.arrays import FloatArray, read_only
from rkhs_ref.core.arithmetic.exact import Bounds, round_down, round_up

End = TypeVar("End", float, FloatArray)


@dataclass(frozen=True, eq=False)
class Interval(Generic[End]):
    """lower ≤ x ≤ upper, for one number or entry by entry. An end may be infinite."""

    lower: End
    upper: End

    def __post_init__(self) -> None:
        if isinstance(self.lower, np.ndarray):
            vars(self).update(lower=read_only(self.lower), upper=read_only(np.asarray(self.upper)))

    @property
    def width(self) -> End:
        return self.upper - self.lower

    def __contains__(self, value: ArrayLike) -> bool:
        # NumPy would round a plain float to a float32 value's type, or a long integer to a float.
        lower, upper, exact = np.asarray(self.lower), np.asarray(self.upper), np.asarray(value)
        if exact.dtype.kind in "iu":
            exact = exact.astype(object)
        return bool(np.all((lower <= exact) & (exact <= upper)))

    def __iter__(self) -> Iterator[End]:
        return iter((self.lower, self.upper))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Interval) and all(map(np.array_equal, self, other))

    def __format__(self, spec: str) -> str:
        """Takes a float's format, or .6 for 6 digits. Rounds outwards, so the text encloses."""
        if not isinstance(self.lower, float):
            return repr(self)
        if digits := re.fullmatch(r"(?:\.(\d+))?g?", spec):
            count = max(int(digits[1] or 12), 1)
            return f"[{text_below(self.lower, count)}, {text_above(self.upper, count)}]"
        lower = _formatted(self.lower, spec, ROUND_FLOOR)
        return f"[{lower}, {_formatted(self.upper, spec, ROUND_CEILING)}]"

    def __str__(self) -> str:
        return format(self)


def outward(bounds: Bounds) -> Interval[float]:
    if bounds.lower > bounds.upper:
        raise ArithmeticError("bounds came out inside out, so a hypothesis behind them is false")
    return Interval(round_down(bounds.lower), round_up(bounds.upper))


def text_below(value: float, digits: int) -> str:
    return _directed_text(value, Context(digits, ROUND_FLOOR))


def text_above(value: float, digits: int) -> str:
    return _directed_text(value, Context(digits, ROUND_CEILING))


def _formatted(value: float, spec: str, rounding: str) -> str:
    with localcontext(rounding=rounding):
        return format(Decimal.from_float(value), spec).replace("Infinity", "inf")


def _directed_text(value: float, context: Context) -> str:
    return f"{context.create_decimal_from_float(value):g}".replace("Infinity", "inf")
