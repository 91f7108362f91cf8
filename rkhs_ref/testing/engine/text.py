"""Numbers and arrays as people read them, and as Python that rebuilds them exactly."""

import re
import sys
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from rkhs_ref.core.arithmetic.interval import text_above

_SHOWN_ENTRIES = 24
_SHOWN_CHARACTERS = 300


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"


def literal(value: Any) -> str:
    """A number or a nested list, as short as it can be while it reads back exactly."""
    if isinstance(value, list):
        return f"[{', '.join(map(literal, value))}]"
    return repr(value + 0).removesuffix(".0")


def value_text(value: Any) -> str:
    if not isinstance(value, np.ndarray):
        return literal(value) if isinstance(value, float) else str(value)
    rows = max(1, _SHOWN_ENTRIES // value[0].size)
    if len(value) <= rows:
        return literal(value.tolist())
    return f"{literal(value[:rows].tolist())[:-1]}, …] ({len(value)} in all)"


def array_source(values: NDArray[Any], dtype: DTypeLike = np.float64) -> str:
    """An expression for the array, with long runs of equal rows written once."""
    kind = "float" if dtype == np.float64 else f"np.{np.dtype(dtype)}"
    changes = (values[1:] != values[:-1]).any(axis=tuple(range(1, values.ndim)))
    starts = np.flatnonzero([True, *changes])
    if len(values) <= 2 * len(starts) + 4:
        return f"np.array({literal(values.tolist())}, {kind})"
    lengths = np.diff(starts, append=len(values)).tolist()
    return f"np.array({literal(values[starts].tolist())}, {kind}).repeat({lengths}, axis=0)"


def source(value: object) -> str:
    """Python for a parameter's value, or for a dictionary of them."""
    if isinstance(value, Mapping):
        return f"{{{', '.join(f'{key!r}: {source(item)}' for key, item in value.items())}}}"
    if isinstance(value, np.ndarray):
        return (
            array_source(value, value.dtype)
            if value.dtype.kind == "f"
            else f"np.array({value.tolist()!r})"
        )
    return repr(value)


def snippet(lines: Sequence[str]) -> str:
    """The lines, after the imports that they need."""
    text = "\n".join(lines)
    called = set(re.findall(r"(?<![\w.])(\w+)\(", text))
    imports = ["from math import inf"] if re.search(r"[= \[]-?inf\b", text) else []
    imports.append("import numpy as np")
    if ours := sorted(called.intersection(sys.modules["rkhs_ref"].__all__)):
        imports.append(f"from rkhs_ref import {', '.join(ours)}")
    return "\n".join([*imports, text])


def rounded_up(allowance: float) -> float:
    """The allowance as it is printed. Failures are confirmed against this number."""
    return float(text_above(allowance, 2))


def error_text(error: BaseException) -> str:
    text = " ".join(f"{type(error).__name__}: {error}".removesuffix(": ").split())
    return text if len(text) <= _SHOWN_CHARACTERS else f"{text[:_SHOWN_CHARACTERS]}…"
