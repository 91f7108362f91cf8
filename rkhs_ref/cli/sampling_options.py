"""The options that `check-posterior` and `check-mmd` share."""

import argparse
from typing import Any

from rkhs_ref.cli.choices import add_choice, chosen, given_parameters
from rkhs_ref.cli.kit_options import number_list
from rkhs_ref.core.kernels.catalogue import FAMILIES


def add_sampling_options(parser: argparse.ArgumentParser) -> None:
    for name, meaning in [("sizes", "numbers of rows"), ("dims", "dimensions")]:
        parser.add_argument(f"--{name}", type=number_list, help=f"only these {meaning}, as in 1,2")
    parser.add_argument("--tolerance", type=float, help="for an approximation (default: 0)")
    parser.add_argument(
        "--dtype", choices=("float64", "float32"), help="default: that of the answers"
    )
    add_choice(parser, "kernel", FAMILIES)
    parser.set_defaults(kernel=None)


def sampling_options(arguments: argparse.Namespace, *others: str) -> dict[str, Any]:
    """Those that were given, and `others` that were, by the check's own names."""
    given_parameters(arguments, "kernel", FAMILIES)
    names = ("sizes", "dims", "tolerance", "dtype", "seed", *others)
    options = {name: getattr(arguments, name) for name in names}
    options["kernels"] = arguments.kernel and [chosen(arguments, "kernel", FAMILIES, {})]
    return {name: value for name, value in options.items() if value is not None}
