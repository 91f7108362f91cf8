"""Search for faults in a kernel: a Python function, or a program in any language."""

import argparse

from rkhs_ref.cli.choices import add_choice, chosen, given_parameters
from rkhs_ref.cli.kit_options import add_implementation, number_list, running
from rkhs_ref.cli.outcome import Outcome
from rkhs_ref.core.errors import InputError
from rkhs_ref.core.kernels.catalogue import FAMILIES
from rkhs_ref.search.indefinite.domains import DOMAINS
from rkhs_ref.testing import check_kernel


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_implementation(parser, "fn(X, Y)")
    parser.add_argument("--dims", type=number_list, default="1,2,3,5", help="default: %(default)s")
    parser.add_argument("--dtype", choices=("float64", "float32"), default="float64")
    parser.add_argument("--profile", choices=("standard", "strict"), default="standard")
    parser.add_argument(
        "--domain",
        type=lambda text: tuple(number_list(text)) if "," in text else text,
        default="real",
        help=f"one of {', '.join(DOMAINS)}, or bounds as in --domain=-1,1 (default: real)",
    )
    for name in ("gram", "diag"):
        parser.add_argument(
            f"--{name}",
            nargs="?",
            const="",
            metavar="MODULE:FUNCTION",
            help=f"also check {name}(X); with --command it takes no value",
        )
    parser.add_argument(
        "--white-noise", action="store_true", help="values for equal points may differ by call"
    )
    parser.add_argument(
        "--conditionally-psd", action="store_true", help="try only weights that sum to 0"
    )
    add_choice(parser, "reference", FAMILIES)
    parser.set_defaults(reference=None)


def run(arguments: argparse.Namespace) -> Outcome:
    given_parameters(arguments, "reference", FAMILIES)
    reference = arguments.reference and chosen(arguments, "reference", FAMILIES, {})
    sources = {name: getattr(arguments, name) for name in ("gram", "diag")}
    if arguments.program is not None and any(sources.values()):
        raise InputError("--gram and --diag take no value with --command, which answers for them")
    with running(arguments) as implementation:
        fn = implementation.function("fn", arguments.function, "kernel")
        gram, diag = (
            None if source is None else implementation.function(name, source, name)
            for name, source in sources.items()
        )
        report = check_kernel(
            fn,
            arguments.dims,
            reference,
            arguments.dtype,
            arguments.profile,
            gram=gram,
            diag=diag,
            domain=arguments.domain,
            white_noise=arguments.white_noise,
            conditionally_psd=arguments.conditionally_psd,
            seed=arguments.seed,
        )
    return implementation.outcome(report)
