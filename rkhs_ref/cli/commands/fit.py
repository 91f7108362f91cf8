"""Fit a table, with a certified bound on the distance from the optimum."""

import argparse
from pathlib import Path

from rkhs_ref.cli.outcome import Outcome, ends
from rkhs_ref.cli.problem_options import add_problem_options, describe, pose
from rkhs_ref.errors import InputError
from rkhs_ref.interop.certificate import save_certificate
from rkhs_ref.interop.files import check_destination
from rkhs_ref.solution import NotConvergedError
from rkhs_ref.solver import solve


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_problem_options(parser, rtol=1e-8)
    parser.add_argument("--out", metavar="CERTIFICATE", help="save the fit and its bounds as JSON")


def run(arguments: argparse.Namespace) -> Outcome:
    if arguments.out and check_destination(arguments.out) == Path(arguments.file).resolve():
        raise InputError(f"--out is {arguments.out}, but must not be the data file itself")
    problem, columns, notes = pose(arguments)
    try:
        solution = solve(problem, arguments.rtol, arguments.atol)
    except NotConvergedError as error:
        solution = error.solution
        notes.append("the tolerance was not reached, but these bounds hold; raise --rtol or --lam")
    if arguments.out:
        save_certificate(solution, arguments.out, columns)

    status = "proved" if solution.converged else "undecided"
    lines = [
        f"{status} ({solution.basis} basis)",
        f"  problem {problem}",
        f"  claim   {solution.claim}",
        *[f"  offset  intercept = {solution.intercept!r}"] * problem.intercept,
        *[f"  saved   {arguments.out}"] * bool(arguments.out),
    ]
    fields = {
        "claim": solution.claim,
        "basis": solution.basis,
        "objective": ends(solution.objective),
        "gap": solution.gap,
        "intercept": solution.intercept,
        **describe(problem),
        "certificate": arguments.out,
    }
    return Outcome(status, "\n".join(lines), fields).noting(*notes)
