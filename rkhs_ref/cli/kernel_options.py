"""The options that `check-kernel` and `check-family` share."""

import argparse
import re
from collections.abc import Callable, Mapping
from typing import Any

from rkhs_ref.cli.kit_options import Implementation, number_list
from rkhs_ref.core.errors import InputError
from rkhs_ref.search.indefinite.domains import DOMAINS
from rkhs_ref.testing.kernels.fourier import CONVENTIONS
from rkhs_ref.testing.probing.outputs import LAYOUTS

# How each optional function is called, and the method of `Program` that stands for it.
Functions = Mapping[str, tuple[str, str]]

SHARED_FUNCTIONS: Functions = {
    "gram": ("gram(X)", "gram"),
    "diag": ("diag(X)", "diag"),
    "mixed": ("mixed(X, Y), the derivative in x and y", "mixed"),
    "spectral_density": ("spectral_density(W)", "spectral_density"),
}
_FLAGS = {
    "white_noise": "values for equal points may differ by call",
    "per_dimension": "the function builds the kernel, and takes the dimension first",
    "pointwise": "the functions take single points",
}
_PLAIN = (
    "dims",
    "dtype",
    "profile",
    "domain",
    "conditionally_psd",
    "outputs",
    "blocks",
    "active_dims",
    "tolerance",
    "spectral_convention",
    "seed",
)


def add_kernel_options(parser: argparse.ArgumentParser, functions: Functions) -> None:
    add = parser.add_argument
    add("--dims", type=number_list, default="1,2,3,5", help="default: %(default)s")
    add("--dtype", choices=("float64", "float32"), default="float64")
    add("--profile", choices=("standard", "strict"), default="standard")
    add(
        "--domain",
        type=lambda text: tuple(number_list(text)) if "," in text else text,
        default="real",
        help=f"one of {', '.join(DOMAINS)}, or bounds as in --domain=-1,1 (default: real)",
    )
    for name, (usage, _) in functions.items():
        add(
            _flag(name),
            nargs="?",
            const="",
            metavar="MODULE:FUNCTION",
            help=f"also check {usage}; with --command it takes no value",
        )
    for name, meaning in _FLAGS.items():
        add(_flag(name), action="store_true", help=meaning)
    add(
        "--conditionally-psd",
        action="store_const",
        const=1,
        default=0,
        help="try only weights that sum to 0",
    )
    add(
        "--conditional-order",
        dest="conditionally_psd",
        type=int,
        default=0,
        metavar="M",
        help="try only weights that annul the polynomials of degree below M",
    )
    add("--outputs", type=_outputs, help="their number, as in 2, d or 2d+1")
    add("--blocks", choices=list(filter(None, LAYOUTS)), help="the layout of several outputs")
    add("--active-dims", type=number_list, help="the columns that k uses, from 0, as in 0,2")
    add(
        "--tolerance",
        type=float,
        default=0.0,
        help="an approximation's error, beside √(k(x,x)·k(y,y))",
    )
    add("--spectral-convention", choices=list(CONVENTIONS), default="angular")


def kernel_options(
    arguments: argparse.Namespace, implementation: Implementation, functions: Functions
) -> dict[str, Any]:
    options = {name: getattr(arguments, name) for name in (*_PLAIN, *_FLAGS)}
    if program := implementation.program:
        if needless := [name for name in functions if getattr(arguments, name)]:
            raise InputError(f"options such as {_flag(needless[0])} take no value with --command")
        if arguments.per_dimension or arguments.pointwise:
            raise InputError(
                "--per-dimension and --pointwise are for Python functions, not --command"
            )
        program.outputs = arguments.outputs(int(max(arguments.dims))) if arguments.outputs else 1
    for name, (_, method) in functions.items():
        if (source := getattr(arguments, name)) is not None:
            options[name] = implementation.function(name, source, method)
    return options


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def _outputs(text: str) -> Callable[[int], int]:
    if not text or not (match := re.fullmatch(r"(?:([0-9]*)d(?:\+|$))?([0-9]*)", text)):
        raise argparse.ArgumentTypeError(f"{text!r} is not a number of outputs, as in 2, d or 2d+1")
    slope = int(match[1] or 1) if "d" in text else 0
    return lambda dimension: slope * dimension + int(match[2] or 0)
