"""Derive the best tuning of an error bound, its rate, and the proof that none does better."""

import argparse

from rkhs_ref.cli.outcome import Outcome


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "bound", metavar="BOUND", help="text or LaTeX, such as 'lam^(s/2) + 1/sqrt(n*lam)'"
    )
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
    parser.add_argument(
        "--keep",
        action="extend",
        nargs="+",
        default=[],
        metavar="NAME",
        help="quantities whose part in the rate is to show, such as K or d",
    )
    parser.add_argument(
        "--eigenvalues",
        metavar="DECAY",
        help="gives N(lam) in the bound its order: 'j^(-b)', 'exp(-c*j^p)' or 'rank r'",
    )
    form = parser.add_mutually_exclusive_group()
    form.add_argument("--latex", action="store_true", help="print the steps in LaTeX")
    form.add_argument("--proof", action="store_true", help="print a LaTeX proof for an appendix")


def run(arguments: argparse.Namespace) -> Outcome:
    from rkhs_ref.rates import tune

    tuning = tune(
        arguments.bound,
        arguments.over,
        arguments.assume,
        n=arguments.n,
        keep=arguments.keep,
        eigenvalues=arguments.eigenvalues,
    )
    if arguments.latex or arguments.proof:
        latex = tuning.proof() if arguments.proof else tuning.latex()
        return Outcome("proved", latex, tuning.as_dict() | {"latex": latex})
    return Outcome("proved", str(tuning), tuning.as_dict())
