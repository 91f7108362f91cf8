"""Prove or refute that a formula is a kernel, for every sample size."""

import argparse
from dataclasses import replace

from rkhs_ref.cli.formula_options import domain_option
from rkhs_ref.cli.outcome import Outcome
from rkhs_ref.core.formulas.setting import DOMAINS
from rkhs_ref.oracle.kernel_proof import prove_kernel


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "formula",
        metavar="FORMULA",
        help="in x and y on the line, or in r, dot, norm_x, norm_y and x[0], y[0], …",
    )
    parser.add_argument("--dims", type=int, help="default: every dimension")
    parser.add_argument(
        "--domain",
        type=domain_option,
        default="real",
        help=f"one of {', '.join(DOMAINS)}, or bounds as in --domain=-1,1 (default: real)",
    )
    parser.add_argument(
        "--assume",
        action="extend",
        nargs="+",
        default=[],
        metavar="FACT",
        help="what is known of the other symbols, such as '0 < p <= 2'",
    )
    parser.add_argument("--latex", action="store_true", help="print the derivation as LaTeX")


def run(arguments: argparse.Namespace) -> Outcome:
    verdict = prove_kernel(arguments.formula, arguments.dims, arguments.domain, arguments.assume)
    derivation, witness = verdict.derivation, verdict.witness
    outcome = Outcome.of(
        verdict,
        derivation=derivation and str(derivation).splitlines(),
        latex=derivation and derivation.latex(),
        witness=witness
        and {
            "points": witness.points.tolist(),
            "weights": None if witness.weights is None else witness.weights.tolist(),
            "parameters": {name: str(value) for name, value in witness.parameters.items()},
        },
        narrower=None if verdict.narrower is None else verdict.narrower.claim,
    )
    return replace(outcome, text=derivation.latex()) if derivation and arguments.latex else outcome
