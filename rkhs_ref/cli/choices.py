"""Options that pick a kernel or a loss by name, with one option for each of its parameters."""

import argparse
import dataclasses
import re
from collections.abc import Mapping, Sequence
from typing import Any

from rkhs_ref.core.errors import InputError


def option_name(kind: type) -> str:
    """EpsilonInsensitive becomes epsilon-insensitive."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])", "-", kind.__name__).lower()


def add_choice(
    parser: argparse.ArgumentParser, option: str, kinds: Sequence[type], *others: str
) -> None:
    """The first kind is the default."""
    group = parser.add_argument_group(option)
    names = [*map(option_name, kinds), *others]
    group.add_argument(
        f"--{option}",
        type=lambda text: text.lower().replace("_", "-"),
        choices=names,
        default=names[0],
        help="default: %(default)s",
    )
    for parameter, users in _parameters(kinds).items():
        group.add_argument(_flag(parameter), type=float, help=f"for {', '.join(users)}")


def given_parameters(
    arguments: argparse.Namespace, option: str, kinds: Sequence[type]
) -> dict[str, float]:
    """The parameters on the command line, each of which must belong to the chosen kind."""
    name, given = getattr(arguments, option), {}
    for parameter, users in _parameters(kinds).items():
        if (value := getattr(arguments, parameter)) is not None:
            if name not in users:
                raise InputError(
                    f"{_flag(parameter)} is for --{option} {' or '.join(users)}, not {name}"
                )
            given[parameter] = value
    return given


def chosen(
    arguments: argparse.Namespace, option: str, kinds: Sequence[Any], defaults: Mapping[str, float]
) -> Any:
    """The chosen object. `defaults` replace the class's own, for parameters that have units."""
    (kind,) = (kind for kind in kinds if option_name(kind) == getattr(arguments, option))
    fields = [field.name for field in dataclasses.fields(kind) if "unitless" not in field.metadata]
    usable = {name: value for name, value in defaults.items() if name in fields}
    return kind(**(usable | given_parameters(arguments, option, kinds)))


def _parameters(kinds: Sequence[Any]) -> dict[str, list[str]]:
    users: dict[str, list[str]] = {}
    for kind in kinds:
        for field in dataclasses.fields(kind):
            users.setdefault(field.name, []).append(option_name(kind))
    return users


def _flag(parameter: str) -> str:
    return "--" + parameter.replace("_", "-")
