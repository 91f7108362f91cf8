"""Running someone else's code, and reading what it returns."""

import warnings
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rkhs_ref.core import inputs
from rkhs_ref.core.errors import InputError
from rkhs_ref.testing.text import error_text


class ProgramError(InputError):
    """An outside program hung, died or broke the protocol, so no check can go on."""


class CallError(Exception):
    """A call gave nothing to judge. `check` is the ID of the rule that it broke."""

    def __init__(self, check: str, observed: str) -> None:
        super().__init__(check, observed)
        self.check, self.observed = check, observed


def attempt(function: Callable[..., Any], *arguments: Any) -> Any:
    """The function's result. Its warnings are dropped, so no warning filter changes a report."""
    try:
        with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
            return function(*arguments)
    except ProgramError:
        raise
    except (Exception, SystemExit) as error:
        raise CallError("exception", error_text(error)) from None


def real_array(result: object) -> NDArray[Any]:
    """A private copy of any array-like of real numbers, in its own type if that is a float."""
    try:
        array = np.asarray(result)
        if result is not None and array.dtype.kind in "biufO":
            return array.astype(array.dtype if array.dtype.kind == "f" else np.float64)
        reason = f"its type is {array.dtype}"
    except Exception as error:
        reason = error_text(error)
    raise CallError("shape", f"{inputs.shown(result)}, not an array of real numbers ({reason})")


def require_function(name: str, value: object, usage: str) -> None:
    if not callable(value):
        raise InputError(f"{name} is {inputs.shown(value)}, but must be callable as {usage}")


def listed(name: str, values: object, example: str) -> list[Any]:
    """An option that takes several values, and at least one."""
    items = list(values) if isinstance(values, Iterable) and not isinstance(values, str) else []
    if not items:
        raise InputError(
            f"{name} is {inputs.shown(values)}, but must list at least one value, as in {example}"
        )
    return items


def whole_numbers(name: str, values: object, most: int) -> list[int]:
    """Distinct numbers from 1 to `most`, in rising order."""
    numbers = [inputs.real(f"An entry of {name}", item) for item in listed(name, values, "(1, 2)")]
    if not all(number.is_integer() and 1 <= number <= most for number in numbers):
        raise InputError(
            f"{name} is {inputs.shown(values)}, but must hold whole numbers from 1 to {most}"
        )
    return sorted(set(map(int, numbers)))


def checked_seed(seed: object) -> int:
    return inputs.natural("seed", seed, 2**32)
