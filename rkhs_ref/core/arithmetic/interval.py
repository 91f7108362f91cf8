"""The closed intervals that users receive."""

from collections.abc import Iterator
from dataclasses import dataclass
from decimal import ROUND_CEILING, ROUND_FLOOR, Context
from typing import Any, Generic, TypeVar

import numpy as np

from rkhs_ref.core.arithmetic.arrays import FloatArray
from rkhs_ref.core.arithmetic.exact import Bounds, round_down, round_up

End = TypeVar("End", float, FloatArray)


@dataclass(frozen=True, eq=False)
class Interval(Generic[End]):
    """lower ≤ x ≤ upper, for one number or entry by entry. An end may be infinite."""

    lower: End
    upper: End

    @property
    def width(self) -> End:
        return self.upper - self.lower

    def __contains__(self, value: Any) -> bool:
        return bool(np.all((self.lower <= value) & (value <= self.upper)))

    def __iter__(self) -> Iterator[End]:
        return iter((self.lower, self.upper))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Interval) and all(map(np.array_equal, self, other))

    def __format__(self, spec: str) -> str:
        """f"{interval:.6}" keeps 6 digits and rounds outwards, so the text still encloses."""
        if not isinstance(self.lower, float):
            return repr(self)
        digits = int(spec.strip(".g") or 12)
        return f"[{text_below(self.lower, digits)}, {text_above(self.upper, digits)}]"

    def __str__(self) -> str:
        return format(self)


def outward(bounds: Bounds) -> Interval[float]:
    return Interval(round_down(bounds.lower), round_up(bounds.upper))


def text_below(value: float, digits: int) -> str:
    return _directed_text(value, Context(digits, ROUND_FLOOR))


def text_above(value: float, digits: int) -> str:
    return _directed_text(value, Context(digits, ROUND_CEILING))


def _directed_text(value: float, context: Context) -> str:
    return f"{context.create_decimal_from_float(value):g}".replace("Infinity", "inf")
