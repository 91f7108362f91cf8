"""Search for faults in a Gaussian process: a Python function, or a program in any language."""

import argparse

from rkhs_ref.cli.kit_options import add_implementation, number_list, running
from rkhs_ref.cli.outcome import Outcome
from rkhs_ref.cli.sampling_options import add_sampling_options, sampling_options
from rkhs_ref.testing import check_posterior
from rkhs_ref.testing.posteriors.problem import CONVENTIONS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_implementation(parser, "fit(problem)")
    parser.add_argument(
        "--conventions",
        type=lambda text: text.split(","),
        metavar="NAME,…",
        help=f"those that it follows, of {', '.join(CONVENTIONS)}",
    )
    parser.add_argument("--jitter", type=float, help="what it adds to the noise (default: 0)")
    parser.add_argument("--trend", choices=("constant", "linear"), help="default: none")
    parser.add_argument("--noises", type=number_list, help="only these variances, as in 0.01,1")
    parser.add_argument("--noise-per-row", action="store_true", help="it takes one variance a row")
    parser.add_argument("--sparse", action="store_true", help="it has inducing points, put at X")
    add_sampling_options(parser)


def run(arguments: argparse.Namespace) -> Outcome:
    own = "conventions", "jitter", "trend", "noises", "noise_per_row", "sparse"
    options = sampling_options(arguments, *own)
    with running(arguments) as implementation:
        fit = implementation.function("fit", arguments.function, "posterior")
        report = check_posterior(fit, **options)
    return implementation.outcome(report)
