"""Prove or refute that a matrix is symmetric and positive semi-definite."""

import argparse
import math

from rkhs_ref.cli.file_options import add_dialect_options, dialect
from rkhs_ref.cli.outcome import Outcome, ends
from rkhs_ref.core.arithmetic.exact import nearest_float
from rkhs_ref.core.arithmetic.interval import text_above
from rkhs_ref.core.errors import InputError
from rkhs_ref.formats.tables.matrices import read_matrix
from rkhs_ref.oracle.psd.check import check_psd


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a square matrix as delimited text or .npy")
    add_dialect_options(parser)
    parser.add_argument(
        "--rtol",
        type=float,
        help="default: room for the rounding of floats, and 0 for integers and fractions; "
        "0 asks about the numbers exactly as written",
    )
    parser.add_argument("--atol", type=float, default=0.0, help="default: 0")
    parser.add_argument(
        "--explain",
        action="store_true",
        help="also give the least eigenvalue, the rank, repeated rows and a jitter that suffices",
    )


def run(arguments: argparse.Namespace) -> Outcome:
    matrix = read_matrix(arguments.file, dialect(arguments), as_written=arguments.rtol == 0)
    notes = matrix.notes
    if len(shape := matrix.values.shape) != 2 or shape[0] != shape[1]:
        fault = f"{arguments.file} has shape {shape}, but must be a square matrix"
        raise InputError("; ".join([fault, *notes]))
    verdict = check_psd(matrix.values, arguments.rtol, arguments.atol, explain=arguments.explain)
    if verdict.status == "refuted" and 0 < (error := matrix.print_error()) < math.inf:
        # Twice the error also covers the difference between two mirrored entries.
        wider = text_above(arguments.atol + 2 * error, 1)
        if math.isfinite(float(wider)) and check_psd(matrix.values, verdict.rtol, float(wider)):
            notes.append(
                "rounding to the digits printed in the file could explain this alone: with "
                f"--atol {wider} the claim is proved. Print 17 digits, or save as .npy"
            )
    evidence: dict[str, list[int]] | None = None
    if verdict.witness is not None:
        kind = "pair" if isinstance(verdict.witness, tuple) else "vector"
        evidence = {kind: [int(entry) for entry in verdict.witness]}
    tolerance = {"rtol": nearest_float(verdict.rtol), "atol": nearest_float(verdict.atol)}
    facts = verdict.explanation
    explained = facts and vars(facts) | {"least_eigenvalue": ends(facts.least_eigenvalue)}
    return Outcome.of(verdict, witness=evidence, explanation=explained, **tolerance).noting(*notes)
