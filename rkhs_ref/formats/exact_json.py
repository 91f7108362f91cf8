"""Exact numbers, kernels, losses and problems as JSON values, and back. Nothing is evaluated."""

import json
import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar

import numpy as np

from rkhs_ref.core.errors import InputError
from rkhs_ref.core.inputs import shown
from rkhs_ref.core.kernels.base import Kernel
from rkhs_ref.core.kernels.formula import Formula
from rkhs_ref.core.parameters import Parametrised
from rkhs_ref.core.problem import Problem

T = TypeVar("T")

# What float.hex writes, with or without its trailing zeros. Each such text is exactly one float.
_HEX_FLOAT = re.compile(r"-?(0x[01](\.[0-9a-f]{0,13})?p[+-]\d{1,4}|inf)", re.ASCII)
_PROBLEM_KEYS = ("kernel", "X", "y", "lam", "loss", "intercept", "weights")
# A file holds no code, so it only names a user's own kernel, and its reader supplies the kernel.
_OWN = "Own"
_ASSUMED = "this kernel is positive semi-definite"


def encode(value: Any) -> Any:
    """Floats become hexadecimal text, and a kernel, a loss or a problem becomes an object."""
    if isinstance(value, float):
        return re.sub(r"\.?0*p", "p", value.hex())
    if isinstance(value, np.ndarray):
        return encode(value.tolist())
    if isinstance(value, list | tuple):
        return [encode(item) for item in value]
    if value is None or isinstance(value, int | str):
        return value
    if isinstance(value, Problem):
        return {key: encode(getattr(value, key)) for key in _PROBLEM_KEYS}
    if isinstance(value, Parametrised) and value.saved_name:
        parameters = {name: encode(each) for name, each in value.parameter_values().items()}
        return {"type": value.saved_name, **parameters}
    if isinstance(value, Kernel):
        return {"type": _OWN, "kernel": repr(value), "assumed": _ASSUMED}
    raise InputError(
        f"{type(value).__name__} is not part of rkhs_ref, so a file cannot describe it without code"
    )


def decode(name: str, value: Any, kernels: Sequence[Kernel] = ()) -> Any:
    """The reverse of `encode`, for anything but a problem. `name` says where the value stands.

    `kernels` are the user's own kernels that the value may name.
    """
    if isinstance(value, str) and _HEX_FLOAT.fullmatch(value):
        try:
            return float.fromhex(value)
        except OverflowError:
            pass
    if isinstance(value, list):
        return [decode(f"{name}[{index}]", item, kernels) for index, item in enumerate(value)]
    if isinstance(value, dict):
        kind = value.get("type")
        if kind == _OWN:
            return _own_kernel(name, value, kernels)
        if not isinstance(kind, str) or kind not in Parametrised.named:
            kinds = ", ".join(Parametrised.named)
            raise InputError(f"{name}.type is {shown(kind)}, but must be one of {kinds}")
        given = {key: value[key] for key in value if key != "type"}
        if Parametrised.named[kind] is Formula:
            return _formula(name, given)
        keys = [each.name for each in Parametrised.named[kind].declared_parameters()]
        return Parametrised.named[kind].from_parameters(_decoded(name, given, keys, kernels))
    if value is None or isinstance(value, int):
        return value
    raise InputError(f"{name} is {shown(value)}, but must be a hexadecimal float, as in '0x1.8p+1'")


def decode_problem(name: str, value: Any, kernels: Sequence[Kernel] = ()) -> Problem:
    return Problem(**_decoded(name, value, _PROBLEM_KEYS, kernels))


def members(name: str, value: Any, keys: Iterable[str]) -> list[Any]:
    """The values of a JSON object that must have exactly these keys."""
    expected = list(keys)
    if not isinstance(value, dict):
        raise InputError(
            f"{name} is {shown(value)}, but must be an object with the keys {expected}"
        )
    if missing := [key for key in expected if key not in value]:
        raise InputError(f"{name} lacks the key {missing[0]!r}")
    if unknown := [key for key in value if key not in expected]:
        raise InputError(f"{name} has the unknown key {shown(unknown[0])}")
    return [value[key] for key in expected]


def parse(text: str, read: Callable[[Any], T]) -> T:
    """`read` applied to the JSON value in `text`."""
    try:
        return read(json.loads(text, object_pairs_hook=_without_repeats))
    except InputError:
        raise
    except ValueError as error:
        raise InputError(f"it is not valid JSON: {error}") from None
    except RecursionError:
        raise InputError("it is nested too deeply") from None


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    # Two readers could otherwise take different values from one file.
    unique: dict[str, Any] = {}
    for key, value in pairs:
        if key in unique:
            raise InputError(f"the key {shown(key)} appears twice in one object")
        unique[key] = value
    return unique


def _formula(name: str, given: dict[str, Any]) -> Formula:
    """Its text, and a domain's name, are the only text in a kernel."""
    members(name, given, {"text", "dims", "domain", *given})
    texts = {key: given[key] for key in ("text", "domain") if isinstance(given[key], str)}
    numbers = {
        key: decode(f"{name}.{key}", item) for key, item in given.items() if key not in texts
    }
    return Formula.from_parameters(texts | numbers)


def _own_kernel(name: str, value: Any, kernels: Sequence[Kernel]) -> Kernel:
    _, text, _ = members(name, value, ("type", "kernel", "assumed"))
    if not isinstance(kernels, list | tuple) or not all(isinstance(k, Kernel) for k in kernels):
        raise InputError(f"kernels is {shown(kernels)}, but must be a list of kernels")
    matches: list[Kernel] = [kernel for kernel in kernels if repr(kernel) == text]
    if not matches or any(other != matches[0] for other in matches):
        raise InputError(
            f"{name} is {text!r:.200}, which is not part of rkhs_ref. A file holds no code, so "
            "pass the one kernel that prints like that, in Python: verify(path, kernels=[kernel])"
        )
    return matches[0]


def _decoded(
    name: str, value: Any, keys: Sequence[str], kernels: Sequence[Kernel]
) -> dict[str, Any]:
    items = zip(keys, members(name, value, keys), strict=True)
    return {key: decode(f"{name}.{key}", item, kernels) for key, item in items}
