"""Options that pick a kernel or a loss by name, with one option for each of its parameters."""

import argparse
import re
from collections.abc import Mapping, Sequence
from typing import TypeVar

from rkhs_ref.core.errors import InputError
from rkhs_ref.core.losses import Loss
from rkhs_ref.core.parameters import Parametrised

Kind = TypeVar("Kind", bound=Parametrised)


def option_name(kind: type[Parametrised]) -> str:
    """EpsilonInsensitive becomes epsilon-insensitive."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])", "-", str(kind.saved_name)).lower()


def add_choice(
    parser: argparse.ArgumentParser, option: str, kinds: Sequence[type[Parametrised]], *others: str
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
    arguments: argparse.Namespace, option: str, kinds: Sequence[type[Parametrised]]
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
    arguments: argparse.Namespace,
    option: str,
    kinds: Sequence[type[Kind]],
    defaults: Mapping[str, float],
) -> Kind:
    """The chosen object. `defaults` replace the class's own, for parameters that have units."""
    (kind,) = (kind for kind in kinds if option_name(kind) == getattr(arguments, option))
    # A kernel's parameter may share the name of a length, and yet have no unit.
    with_units = [
        each.name for each in kind.declared_parameters() if each.is_length or issubclass(kind, Loss)
    ]
    usable = {name: value for name, value in defaults.items() if name in with_units}
    return kind.from_parameters(usable | given_parameters(arguments, option, kinds))


def _parameters(kinds: Sequence[type[Parametrised]]) -> dict[str, list[str]]:
    users: dict[str, list[str]] = {}
    for kind in kinds:
        for parameter in kind.declared_parameters():
            users.setdefault(parameter.name, []).append(option_name(kind))
    return users


def _flag(parameter: str) -> str:
    return "--" + parameter.replace("_", "-")
