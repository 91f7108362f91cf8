"""Decide whether given coefficients are within a tolerance of the true minimum."""

import argparse

from rkhs_ref.cli.outcome import Outcome, ends
from rkhs_ref.cli.problem_options import DEFAULT_LAM, add_problem_options, describe, pose
from rkhs_ref.core.errors import InputError
from rkhs_ref.formats.tables.matrices import read_vector
from rkhs_ref.oracle.judge import check_solution


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_problem_options(parser, rtol=1e-6)
    parser.add_argument("--lam", type=float, default=DEFAULT_LAM, help="λ (default: %(default)s)")
    parser.add_argument(
        "coefficients",
        metavar="COEFFICIENTS",
        help="one number for each row of FILE, and with --intercept one more, the intercept",
    )


def run(arguments: argparse.Namespace) -> Outcome:
    problem, _, memory, notes = pose(arguments, arguments.lam)
    vector, rows = read_vector(arguments.coefficients, arguments.delimiter), len(problem.y)
    headings = vector.notes
    if len(vector.values) != rows + problem.intercept:
        raise InputError(
            f"{arguments.coefficients} has {len(vector.values)} numbers, but must have one for "
            f"each of the {rows} rows{', and then the intercept' * problem.intercept}"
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
