"""scikit-learn's nested names, such as left__sigma, for immutable kernels and losses."""

from typing import Any

from rkhs_ref.core.errors import InputError
from rkhs_ref.core.parameters import Parametrised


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
    return value.from_parameters(fields) if isinstance(value, Parametrised) else value


def split(changes: dict[str, Any]) -> tuple[dict[str, Any], dict[str, dict[str, Any]]]:
    """The plain names, and the nested ones under their first part."""
    whole: dict[str, Any] = {}
    nested: dict[str, dict[str, Any]] = {}
    for key, value in changes.items():
        name, _, inner = key.partition("__")
        (nested.setdefault(name, {}) if inner else whole)[inner or name] = value
    return whole, nested


def _fields(value: object) -> dict[str, Any]:
    return value.parameter_values() if isinstance(value, Parametrised) else {}
