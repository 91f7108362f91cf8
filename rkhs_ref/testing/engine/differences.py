"""The commonest violation: two numbers that should agree, and do not."""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple, Self

from rkhs_ref.core.arithmetic.arrays import FloatArray
from rkhs_ref.testing.engine.case import Violation
from rkhs_ref.testing.engine.text import rounded_up


class Side(NamedTuple):
    """A number, its name in a report, and the Python that computes it, unless it is a constant."""

    label: str
    value: float
    source: str = ""
    setup: Sequence[str] = ()

    @classmethod
    def at(
        cls,
        source: str,
        values: FloatArray,
        index: Sequence[int],
        label: str = "",
        setup: Sequence[str] = (),
    ) -> Self:
        """One entry of the array that `source` computes."""
        place = list(map(int, index))
        label = (label or source) + (f", at {place}" if values.size > 1 else "")
        return cls(label, float(values[*place]), f"np.asarray({source}){place}", setup)


def difference(
    message: str, first: Side, second: Side, allowance: float, excuse: str = "rounding explains"
) -> Violation | None:
    """A violation if, in exact arithmetic, the two differ by more than the allowance as printed."""
    error = abs(Fraction(first.value) - Fraction(second.value))
    if not allowance < math.inf or error <= (allowed := rounded_up(float(allowance))):
        return None
    # Enough digits to show how they differ.
    same = (n for n in range(4, 16) if f"{first.value:.{n}g}" != f"{second.value:.{n}g}")
    digits, size = next(same, 15) + 2, abs(first.value - second.value)
    observed, lines = {}, []
    for name, side in [("first", first), ("second", second)]:
        observed[side.label] = f"{side.value:.{digits}g}"
        lines += [*side.setup, f"{name} = float({side.source or repr(side.value)})"]
    observed["difference"] = f"{size:.4g}; {excuse} at most {allowed:g}"
    lines.append(f"assert abs(first - second) <= {allowed!r}")
    return Violation(size / allowed if allowed else math.inf, message, observed, lines)
