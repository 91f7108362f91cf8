"""Options that pick a kernel or a loss by name, with one option for each of its parameters."""

import argparse
import re
from collections.abc import Mapping, Sequence
from typing import TypeVar, cast

from rkhs_ref.cli.formula_options import add_formula_options, formula_kernel, is_formula
from rkhs_ref.core.errors import InputError
from rkhs_ref.core.kernels.base import Kernel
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
    takes_formula = issubclass(kinds[0], Kernel)
    allowed = ", ".join(names) + (", a formula or the name of one" if takes_formula else "")

    def choice(text: str) -> str:
        if (name := text.lower().replace("_", "-")) in names:
            return name
        if takes_formula and is_formula(text):
            return text
        raise argparse.ArgumentTypeError(f"invalid choice: {text!r} (choose from {allowed})")

    group.add_argument(
        f"--{option}", type=choice, default=names[0], help=f"{allowed} (default: %(default)s)"
    )
    if takes_formula:
        add_formula_options(group)
    for parameter, users in _parameters(kinds).items():
        group.add_argument(_flag(parameter), type=float, help=f"for {', '.join(users)}")


def given_parameters(
    arguments: argparse.Namespace, option: str, kinds: Sequence[type[Parametrised]]
) -> dict[str, float]:
    """The parameters on the command line, each of which must belong to the chosen kind."""
    name, given = getattr(arguments, option), {}
    free = is_formula(name or "")
    if issubclass(kinds[0], Kernel) and arguments.set and not free:
        raise InputError(f"--set is for a --{option} that is a formula, not {name}")
    for parameter, users in _parameters(kinds).items():
        if (value := getattr(arguments, parameter)) is not None:
            if name not in users and not free:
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
    if is_formula(name := getattr(arguments, option)):
        given = given_parameters(arguments, option, kinds)
        return cast(Kind, formula_kernel(name, arguments.set, given))
    (kind,) = (kind for kind in kinds if option_name(kind) == name)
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
