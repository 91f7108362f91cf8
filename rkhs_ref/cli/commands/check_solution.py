"""Decide whether given coefficients are within a tolerance of the true minimum."""

import argparse

from rkhs_ref.cli.file_options import dialect
from rkhs_ref.cli.outcome import Outcome, ends
from rkhs_ref.cli.problem_options import DEFAULT_LAM, add_problem_options, describe, pose
from rkhs_ref.cli.sample import read_sample
from rkhs_ref.core.errors import InputError
from rkhs_ref.formats.tables.matrices import read_vector
from rkhs_ref.formats.tables.tables import read_table
from rkhs_ref.formats.tables.totals import without_totals
from rkhs_ref.oracle.judge import check_solution


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_problem_options(parser, rtol=1e-6, switches="off")
    parser.add_argument("--lam", type=float, default=DEFAULT_LAM, help="λ (default: %(default)s)")
    parser.add_argument(
        "coefficients",
        metavar="COEFFICIENTS",
        help="one number for each row of FILE, and with --intercept one more, the intercept",
    )


def run(arguments: argparse.Namespace) -> Outcome:
    table = read_table(arguments.file, arguments.target, dialect(arguments))
    vector = read_vector(arguments.coefficients, dialect(arguments))
    # The coefficients show whether a row of totals was part of the problem.
    if len(vector.values) < len(table.lines) + bool(arguments.intercept):
        table = without_totals(table)
    sample = read_sample(table, arguments, infer_roles=False)
    problem, _, _, memory, notes = pose(sample, arguments, arguments.lam, {})
    rows, headings = len(problem.y), vector.notes
    if len(vector.values) != rows + problem.intercept:
        raise InputError(
            f"{arguments.coefficients} has {len(vector.values)} numbers, but must have one for "
            f"each of the {rows} rows{', and then the intercept' if problem.intercept else ''}"
            + "".join(f"; {note}" for note in headings)
        )
    intercept = vector.values[-1] if problem.intercept else 0.0
    verdict = check_solution(
        problem, vector.values[:rows], intercept, arguments.rtol, arguments.atol, memory=memory
    )
    bounds = {name: ends(getattr(verdict, name)) for name in ("objective", "minimum", "excess")}
    return Outcome.of(verdict, **bounds, **describe(problem)).noting(
        f"the problem is {problem}", *notes, *headings
    )
