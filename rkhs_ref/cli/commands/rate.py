"""Derive the best tuning of an error bound, its rate, and the proof that none does better."""

import argparse

from rkhs_ref.cli.outcome import Outcome


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("bound", metavar="BOUND", help="such as 'lam^(s/2) + 1/sqrt(n*lam)'")
    parser.add_argument(
        "--over", action="extend", nargs="+", required=True, metavar="NAME", help="what to tune"
    )
    parser.add_argument(
        "--assume",
        action="extend",
        nargs="+",
        default=[],
        metavar="FACT",
        help="what is known of the other symbols, such as '0 < s <= 1'",
    )
    parser.add_argument("--n", default="n", metavar="NAME", help="the sample size; default: n")
    parser.add_argument("--latex", action="store_true", help="print LaTeX")


def run(arguments: argparse.Namespace) -> Outcome:
    from rkhs_ref.rates import tune

    tuning = tune(arguments.bound, arguments.over, arguments.assume, n=arguments.n)
    if arguments.latex:
        return Outcome("proved", tuning.latex(), tuning.as_dict() | {"latex": tuning.latex()})
    return Outcome("proved", str(tuning), tuning.as_dict())
