"""Search for problems that a solver gets wrong: a Python function, or a program in any language."""

import argparse

from rkhs_ref.cli.choices import add_choice, chosen, given_parameters
from rkhs_ref.cli.kit_options import add_implementation, number_list, running
from rkhs_ref.cli.outcome import Outcome
from rkhs_ref.core.kernels.catalogue import FAMILIES
from rkhs_ref.core.losses import LOSSES
from rkhs_ref.testing import check_solver


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_implementation(parser, "fit(problem)")
    parser.add_argument("--intercept", action="store_true", help="the solver fits an intercept")
    parser.add_argument("--weights", action="store_true", help="the solver takes sample weights")
    parser.add_argument("--multi-target", action="store_true", help="the solver takes a matrix y")
    parser.add_argument("--tail-degree", type=int, help="of the solver's free polynomial tail")
    parser.add_argument(
        "--no-reference",
        dest="reference",
        action="store_false",
        help="the solver chooses its own kernel or λ: run only the checks that need no optimum",
    )
    parser.add_argument("--dtype", choices=("float64", "float32"), default="float64")
    parser.add_argument("--rtol", type=float, help="default: 1e-6, or 1e-3 in float32")
    parser.add_argument("--atol", type=float, help="default: min(rtol·max(1, J(0)), J(0))/100")
    for name, meaning in [("sizes", "numbers of rows"), ("lams", "λ"), ("dims", "dimensions")]:
        parser.add_argument(f"--{name}", type=number_list, help=f"only these {meaning}, as in 1,2")
    add_choice(parser, "loss", LOSSES)
    add_choice(parser, "kernel", FAMILIES)
    parser.set_defaults(kernel=None)


def run(arguments: argparse.Namespace) -> Outcome:
    given_parameters(arguments, "kernel", FAMILIES)
    limits = {name: getattr(arguments, name) for name in ("sizes", "lams", "dims")}
    limits["kernels"] = arguments.kernel and [chosen(arguments, "kernel", FAMILIES, {})]
    loss = chosen(arguments, "loss", LOSSES, {})
    with running(arguments) as implementation:
        report = check_solver(
            implementation.function("fit", arguments.function, "fit"),
            loss,
            arguments.intercept,
            arguments.weights,
            arguments.rtol,
            atol=arguments.atol,
            multi_target=arguments.multi_target,
            tail_degree=arguments.tail_degree,
            reference=arguments.reference,
            dtype=arguments.dtype,
            # A program keeps its own time.
            timeout=None if implementation.program else arguments.timeout,
            seed=arguments.seed,
            **{name: values for name, values in limits.items() if values},
        )
    return implementation.outcome(report)
