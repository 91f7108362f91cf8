"""A kernel on the command line that is a formula, or the name of one."""

import argparse
import re
from collections.abc import Mapping

from rkhs_ref.conventions.formulas import FORMULAS, named_formula
from rkhs_ref.core.errors import InputError
from rkhs_ref.core.kernels.formula import Formula


def add_formula_options(group: argparse._ArgumentGroup) -> None:
    group.add_argument(
        "--set",
        action="extend",
        nargs="+",
        default=[],
        metavar="NAME=VALUE",
        help="a formula's parameters, as in l=2, and its domain, as in domain=0,1",
    )


def is_formula(choice: str) -> bool:
    """Any other single word is taken for the misspelt name of a kernel."""
    return choice in FORMULAS or choice == "dot" or not re.fullmatch(r"[\w-]*", choice)


def formula_kernel(choice: str, settings: list[str], given: Mapping[str, float]) -> Formula:
    values: dict[str, object] = dict(given)
    for name, equals, value in (setting.partition("=") for setting in settings):
        if not equals or name in values or name == "text":
            raise InputError(f"--set has {name!r}, but takes NAME=VALUE, once for each name")
        values[name] = domain_option(value) if name == "domain" else _number(value)
    if choice in FORMULAS:
        return named_formula(choice, **values)
    return Formula.from_parameters({"text": choice, **values})


def domain_option(text: str) -> str | tuple[float | str, ...]:
    """A domain's name, or its two ends."""
    return tuple(map(_number, text.split(","))) if "," in text else text


def _number(text: str) -> float | str:
    """Other text is left for whatever takes the value to judge."""
    try:
        return float(text)
    except ValueError:
        return text
