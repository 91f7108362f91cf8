"""What the helpers of both frameworks share."""

from collections.abc import Callable, Mapping
from functools import partial
from importlib import import_module
from types import ModuleType
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from rkhs_ref.core import inputs
from rkhs_ref.core.errors import InputError
from rkhs_ref.testing.engine.options import require_function

Array: TypeAlias = NDArray[Any]
Function: TypeAlias = Callable[..., Any]
Functions: TypeAlias = dict[str, Function]

# These take arrays of parameters, and their first axis is the batch.
BATCHES: tuple[str, ...] = ("batch", "batch_diag")


def framework(name: str) -> ModuleType:
    try:
        return import_module(name)
    except ImportError as error:
        raise InputError(f"from_{name} needs the package {name}: {error}") from None


def chosen(fn: object, derivatives: object, others: Mapping[str, object]) -> list[str]:
    """The names of the derivatives to supply. One that the caller gives is theirs."""
    for name, function in {"fn": fn, **others}.items():
        require_function(name, function, "a function of arrays")
    names = ["grad", "mixed"][: inputs.natural("derivatives", derivatives, 2)]
    return [name for name in names if name not in others]


def as_family(functions: Functions, parameter_grad: Function) -> Functions:
    """The arguments of `check_family`, from functions that take the values as keywords."""
    batches = {name: functions.pop(name) for name in BATCHES if name in functions}

    def make(**values: Any) -> Functions:
        return {name: partial(function, **values) for name, function in functions.items()}

    return {"make": make, "grad": parameter_grad, **batches}


def by_pairs(function: Callable[[Array, Array], Array], size: int, X: Array, Y: Array) -> Array:
    """An entry for each pair of points, from a function of at most `size` pairs, a pair a row."""
    rows, columns = np.divmod(np.arange(len(X) * len(Y)), len(Y))
    parts = (slice(start, start + size) for start in range(0, len(rows), size))
    values = np.concatenate([function(X[rows[part]], Y[columns[part]]) for part in parts])
    return values.reshape(len(X), len(Y), *values.shape[1:])


def is_continuous(value: object) -> bool:
    return isinstance(value, float | np.ndarray) and np.asarray(value).dtype.kind == "f"
