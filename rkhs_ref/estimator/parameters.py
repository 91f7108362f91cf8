"""scikit-learn's nested names, such as left__sigma, for immutable kernels and losses."""

import dataclasses
import inspect
from typing import Any

from rkhs_ref.core.errors import InputError


def nested_parameters(value: object) -> dict[str, Any]:
    found = {}
    for name, part in _fields(value).items():
        found[name] = part
        found |= {f"{name}__{inner}": each for inner, each in nested_parameters(part).items()}
    return found


def with_parameters(value: object, changes: dict[str, Any]) -> Any:
    """A changed copy. A part that is replaced whole is replaced before its own parameters are."""
    fields = _fields(value)
    whole, nested = split(changes)
    for name in [*whole, *nested]:
        if name not in fields:
            raise InputError(
                f"{value!r} has no parameter {name!r}; it has {list(nested_parameters(value))}"
            )
    fields |= whole
    fields |= {name: with_parameters(fields[name], inner) for name, inner in nested.items()}
    return type(value)(**fields)


def split(changes: dict[str, Any]) -> tuple[dict[str, Any], dict[str, dict[str, Any]]]:
    """The plain names, and the nested ones under their first part."""
    whole: dict[str, Any] = {}
    nested: dict[str, dict[str, Any]] = {}
    for key, value in changes.items():
        name, _, inner = key.partition("__")
        (nested.setdefault(name, {}) if inner else whole)[inner or name] = value
    return whole, nested


def _fields(value: object) -> dict[str, Any]:
    """The fields of a dataclass that can be built again from them; of anything else, none."""
    if not dataclasses.is_dataclass(value) or isinstance(value, type):
        return {}
    names = [field.name for field in dataclasses.fields(value)]
    if set(names) != set(inspect.signature(type(value)).parameters):
        return {}
    return {name: getattr(value, name) for name in names}
