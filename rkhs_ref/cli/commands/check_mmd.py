"""Search for faults in an MMD estimator: a Python function, or a program in any language."""

import argparse

from rkhs_ref.cli.kit_options import add_implementation, running
from rkhs_ref.cli.outcome import Outcome
from rkhs_ref.cli.sampling_options import add_sampling_options, sampling_options
from rkhs_ref.testing import check_mmd


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_implementation(parser, "fn(kernel, X, Y)")
    parser.add_argument("--unbiased", action="store_true", help="it pairs no row with itself")
    parser.add_argument("--equal-sizes", action="store_true", help="it takes no others")
    add_sampling_options(parser)


def run(arguments: argparse.Namespace) -> Outcome:
    options = sampling_options(arguments, "unbiased", "equal_sizes")
    with running(arguments) as implementation:
        method = "unbiased_mmd" if arguments.unbiased else "mmd"
        report = check_mmd(implementation.function("fn", arguments.function, method), **options)
    return implementation.outcome(report)
