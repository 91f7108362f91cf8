"""Fit a table, with a certified bound on the distance from the optimum."""

import argparse
from typing import Any, get_args

from rkhs_ref.cli.outcome import Outcome, ends
from rkhs_ref.cli.problem_options import DEFAULT_LAM, add_problem_options, describe, pose
from rkhs_ref.core.errors import InputError
from rkhs_ref.formats.files import check_destination
from rkhs_ref.formats.tables.tables import listed
from rkhs_ref.oracle.certificates import save_certificate
from rkhs_ref.oracle.cross_validation import CrossValidation, Repeats, cross_validate
from rkhs_ref.oracle.solution import NotConvergedError
from rkhs_ref.oracle.solver import solve

_CV_OPTIONS = ("lams", "folds", "seed", "repeats")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_problem_options(parser, rtol=1e-8)
    parser.add_argument(
        "--lam",
        type=_lam,
        default=DEFAULT_LAM,
        help="λ, or cv to choose it by cross-validation (default: %(default)s)",
    )
    parser.add_argument("--out", metavar="CERTIFICATE", help="save the fit and its bounds as JSON")
    group = parser.add_argument_group("cross-validation, with --lam cv")
    group.add_argument(
        "--lams", type=float, nargs="+", help="the λ to try (default: a grid at the data's scale)"
    )
    group.add_argument("--folds", type=int, help="default: 5")
    group.add_argument("--seed", type=int, help="for dealing the rows into folds (default: 0)")
    group.add_argument(
        "--repeats",
        choices=get_args(Repeats),
        help="whether rows with equal features share a fold (default: auto, which keeps them "
        "together if their targets agree)",
    )


def run(arguments: argparse.Namespace) -> Outcome:
    if arguments.out is not None:
        check_destination(arguments.out, arguments.file)
    options = {name: value for name in _CV_OPTIONS if (value := vars(arguments)[name]) is not None}
    choosing = arguments.lam == "cv"
    if options and not choosing:
        raise InputError(f"--{next(iter(options))} is for cross-validation; add --lam cv")
    problem, columns, memory, notes = pose(arguments, DEFAULT_LAM if choosing else arguments.lam)
    problem.tolerance(arguments.rtol, arguments.atol)  # A bad one must not wait for the folds.
    choice = None
    if choosing:
        try:
            choice = cross_validate(
                problem, standardize=arguments.standardize, memory=memory, **options
            )
        except NotConvergedError as error:
            cause = error.solution.obstacle or "rounding is in the way"
            reason = f"no λ was chosen, as a fold's fit failed even at the largest: {cause}"
            return Outcome("undecided", f"undecided: {reason}", {"reason": reason}).noting(*notes)
        problem = problem.with_lam(choice.lam)
        notes += choice.notes
    try:
        solution = solve(problem, arguments.rtol, arguments.atol, memory=memory)
    except NotConvergedError as error:
        solution = error.solution
        advice = solution.obstacle or "raise --rtol or --lam"
        notes.append(f"the tolerance was not reached, but these bounds hold; {advice}")
    if arguments.out is not None:
        save_certificate(solution, arguments.out, columns)

    status = "proved" if solution.converged else "undecided"
    lines = [
        f"{status} ({solution.basis} basis)",
        f"  problem {problem}",
        *([f"  columns {columns.target!r} from {listed(columns.features)}"] if columns else []),
        f"  claim   {solution.claim}",
        *[f"  offset  intercept = {solution.intercept!r}"] * problem.intercept,
        *(_choice_lines(choice) if choice else []),
        *[f"  saved   {arguments.out}"] * bool(arguments.out),
    ]
    fields = {
        "claim": solution.claim,
        "basis": solution.basis,
        "objective": ends(solution.objective),
        "gap": solution.gap,
        "intercept": solution.intercept,
        **describe(problem),
        "cross_validation": choice and _choice_fields(choice),
        "certificate": arguments.out,
    }
    return Outcome(status, "\n".join(lines), fields).noting(*notes)


def _lam(text: str) -> float | str:
    try:
        return "cv" if text.lower() == "cv" else float(text)
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} must be a number, or cv") from None


def _choice_lines(choice: CrossValidation) -> list[str]:
    scores = zip(choice.lams, choice.losses, choice.standard_errors, strict=True)
    return [
        f"  lam     mean loss on held-out rows ± standard error, {choice.fold.max() + 1} folds "
        "(estimated, not proved)",
        *(
            f"          {lam:<8g}{loss:#11.5g} ± {error:#.2g}{'  chosen' * (at == choice.best)}"
            for at, (lam, loss, error) in enumerate(scores)
        ),
    ]


def _choice_fields(choice: CrossValidation) -> dict[str, Any]:
    arrays = {name: getattr(choice, name) for name in ("lams", "losses", "standard_errors")}
    return {"folds": int(choice.fold.max()) + 1} | {k: v.tolist() for k, v in arrays.items()}
