"""Search for faults in a kernel: a Python function, or a program in any language."""

import argparse
from dataclasses import replace

from rkhs_ref.cli import plot
from rkhs_ref.cli.choices import add_choice, chosen, given_parameters
from rkhs_ref.cli.kernel_options import SHARED_FUNCTIONS, add_kernel_options, kernel_options
from rkhs_ref.cli.kit_options import add_implementation, running
from rkhs_ref.cli.outcome import Outcome
from rkhs_ref.core.errors import InputError
from rkhs_ref.core.kernels.catalogue import FAMILIES
from rkhs_ref.testing import check_kernel, plot_refutation

_FUNCTIONS = {"grad": ("grad(X, Y), the derivative in x", "grad"), **SHARED_FUNCTIONS}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_implementation(parser, "fn(X, Y)")
    add_kernel_options(parser, _FUNCTIONS)
    add_choice(parser, "reference", FAMILIES)
    parser.add_argument("--plot", metavar="FILE", help="draw a refutation in 1 or 2 dimensions")
    parser.set_defaults(reference=None)


def run(arguments: argparse.Namespace) -> Outcome:
    given_parameters(arguments, "reference", FAMILIES)
    reference = arguments.reference and chosen(arguments, "reference", FAMILIES, {})
    if arguments.plot:
        plot.check_request(arguments.plot)
    with running(arguments) as implementation:
        fn = implementation.function("fn", arguments.function, "kernel")
        options = kernel_options(arguments, implementation, _FUNCTIONS)
        report = check_kernel(fn, reference=reference, **options)
        if arguments.plot:
            takes_sets = not (arguments.per_dimension or arguments.pointwise)
            try:
                figure = plot_refutation(report, fn if takes_sets else None)
                plot.write_figure(arguments.plot, figure)
            except (InputError, OSError) as error:
                report = replace(report, notes=(*report.notes, f"no plot: {error}"))
    return implementation.outcome(report)
