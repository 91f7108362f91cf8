"""Validating the options that all checks share."""

import zlib
from collections.abc import Collection, Iterable
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from rkhs_ref.core import inputs
from rkhs_ref.core.errors import InputError

MAX_DIMENSION = 1000


def require_function(name: str, value: object, usage: str) -> None:
    if not callable(value):
        raise InputError(f"{name} is {inputs.shown(value)}, but must be callable as {usage}")


def several(name: str, values: object, example: str) -> list[Any]:
    """An option that takes several values, and at least one."""
    items = list(values) if isinstance(values, Iterable) and not isinstance(values, str) else []
    if not items:
        raise InputError(
            f"{name} is {inputs.shown(values)}, but must list at least one value, as in {example}"
        )
    return items


def whole_numbers(name: str, values: object, most: int) -> list[int]:
    """Distinct numbers from 1 to `most`, in rising order."""
    numbers = [inputs.real(f"An entry of {name}", item) for item in several(name, values, "(1, 2)")]
    if not all(number.is_integer() and 1 <= number <= most for number in numbers):
        raise InputError(
            f"{name} is {inputs.shown(values)}, but must hold whole numbers from 1 to {most}"
        )
    return sorted(set(map(int, numbers)))


def one_of(name: str, value: object, choices: Collection[str | None]) -> None:
    if not isinstance(value, str | None) or value not in choices:
        names = ", ".join(map(repr, choices))
        raise InputError(f"{name} is {inputs.shown(value)}, but must be one of {names}")


def checked_seed(seed: object) -> int:
    return inputs.natural("seed", seed, 2**32)


def named_rng(seed: int, *names: object) -> np.random.Generator:
    """Random numbers that depend on these names, and not on what other cases there are."""
    return np.random.default_rng([seed, *(zlib.crc32(str(name).encode()) for name in names)])


def float_type(dtype: DTypeLike) -> np.dtype[Any]:
    try:
        if (kind := np.dtype(dtype)) in (np.float32, np.float64):
            return kind
    except (TypeError, ValueError):
        pass
    raise InputError(f"dtype is {inputs.shown(dtype)}, but must be np.float64 or np.float32")
