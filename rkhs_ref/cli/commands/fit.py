"""Fit a table, with a certified bound on the distance from the optimum."""

import argparse
from functools import partial
from typing import get_args

from rkhs_ref.cli import plot
from rkhs_ref.cli.file_options import dialect
from rkhs_ref.cli.outcome import Outcome, ends
from rkhs_ref.cli.problem_options import (
    DEFAULT_LAM,
    PosedTable,
    add_problem_options,
    describe,
    kernel_of_width,
    pose,
)
from rkhs_ref.cli.sample import read_sample
from rkhs_ref.core.errors import InputError
from rkhs_ref.core.kernels.base import Kernel
from rkhs_ref.formats.files import check_destination
from rkhs_ref.formats.tables.scaling import typical_residual
from rkhs_ref.formats.tables.tables import listed, read_table
from rkhs_ref.formats.tables.totals import without_totals
from rkhs_ref.oracle.certificates import save_certificate
from rkhs_ref.oracle.cross_validation import CrossValidation, cross_validate
from rkhs_ref.oracle.folds import DEFAULT_FOLDS, Repeats
from rkhs_ref.oracle.mixture import equal_mixture, learn_weights
from rkhs_ref.oracle.selection import DEFAULT_MAX_ROWS, MIXED_WIDTHS, Selection, select
from rkhs_ref.oracle.solution import NotConvergedError
from rkhs_ref.oracle.solver import solve
from rkhs_ref.oracle.verdict import Verdict

_CV_OPTIONS = ("lams", "folds", "seed", "repeats", "max_rows")
# These need points that are not negative, or have a parameter in the features' own units.
_KERNELS_ON_RAW_FEATURES = ("precomputed", "brownian", "chi-squared", "periodic")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_problem_options(parser, rtol=1e-8, switches="on")
    parser.add_argument(
        "--lam",
        type=_lam,
        help="λ; or cv, the default, to choose it and the kernel's width by cross-validation",
    )
    parser.add_argument(
        "--mixture",
        action="store_true",
        help="learn a mixture of the kernel at five widths, in place of choosing one",
    )
    parser.add_argument("--out", metavar="CERTIFICATE", help="save the fit and its bounds as JSON")
    parser.add_argument(
        "--plot",
        nargs="?",
        const="fit.png",
        metavar="IMAGE",
        help="draw the cross-validation curve and the fit as PNG, SVG or PDF (default: %(const)s)",
    )
    group = parser.add_argument_group("cross-validation")
    group.add_argument(
        "--lams", type=float, nargs="+", help="the λ to try (default: a grid at the data's scale)"
    )
    group.add_argument("--folds", type=int, help=f"default: {DEFAULT_FOLDS}")
    group.add_argument("--seed", type=int, help="for dealing the rows into folds (default: 0)")
    group.add_argument(
        "--repeats",
        choices=get_args(Repeats),
        help="whether rows with equal features share a fold (default: auto, which keeps them "
        "together if their targets agree)",
    )
    group.add_argument(
        "--max-rows",
        type=int,
        help=f"choose on a sample of this many distinct rows (default: {DEFAULT_MAX_ROWS})",
    )


def run(arguments: argparse.Namespace) -> Outcome:
    _check_request(arguments)
    posed = _posed(arguments)
    notes = posed.notes
    try:
        problem, scores = _selection(arguments, posed)
    except NotConvergedError as error:
        cause = error.solution.stop.cause
        reason = f"no λ was chosen, as a fold's fit failed even at the largest: {cause}"
        return Outcome("undecided", f"undecided: {reason}", {"reason": reason}).noting(*notes)
    if scores:
        notes = [*notes, *scores[0].notes]
    try:
        fit = learn_weights if arguments.mixture else solve
        solution = fit(problem, arguments.rtol, arguments.atol, memory=posed.memory)
    except NotConvergedError as error:
        solution = error.solution
        advice = f"{solution.stop.cause}; {solution.stop.remedy('--')}"
        notes = [*notes, f"the tolerance was not reached, but these bounds hold: {advice}"]

    problem = solution.problem
    status = Verdict(solution.decision, solution.claim, "").status
    lines = [f"{status} ({solution.basis} basis)", f"  problem {problem}"]
    if columns := posed.columns:
        lines.append(f"  columns {columns.target!r} from {listed(columns.features)}")
    lines.append(f"  claim   {solution.claim}")
    if problem.intercept:
        lines.append(f"  offset  intercept = {solution.intercept!r}")
    lines += _score_lines(scores)
    if arguments.out is not None:
        save_certificate(solution, arguments.out, columns)
        lines.append(f"  saved   {arguments.out}")
    if arguments.plot is not None:
        plot.save(arguments.plot, solution, scores, columns)
        lines.append(f"  drawn   {arguments.plot}")
    fields = {
        "claim": solution.claim,
        "basis": solution.basis,
        "objective": ends(solution.objective),
        "gap": solution.gap,
        "intercept": solution.intercept,
        **describe(problem),
        "cross_validation": _score_fields(scores),
        "certificate": arguments.out,
    }
    return Outcome(status, "\n".join(lines), fields).noting(*notes)


def _check_request(arguments: argparse.Namespace) -> None:
    """Refuse what can be refused before any long work."""
    outputs = [path for path in (arguments.out, arguments.plot) if path is not None]
    if len({check_destination(path, arguments.file) for path in outputs}) < len(outputs):
        raise InputError(f"--out and --plot are both {arguments.out}, but must differ")
    if arguments.plot is not None:
        plot.check_request(arguments.plot)
    for name in _CV_OPTIONS:
        if arguments.lam is not None and vars(arguments)[name] is not None:
            raise InputError(f"--{name.replace('_', '-')} is for cross-validation; add --lam cv")


def _posed(arguments: argparse.Namespace) -> PosedTable:
    if arguments.intercept is None:
        arguments.intercept = True
    if arguments.standardize is None:
        arguments.standardize = arguments.kernel not in _KERNELS_ON_RAW_FEATURES
    table = read_table(arguments.file, arguments.target, dialect(arguments))
    has_features = arguments.kernel != "precomputed"
    if has_features:
        table = without_totals(table)
    sample = read_sample(table, arguments, infer_roles=has_features)
    # The losses' own defaults, ε = 0.1 and δ = 1, suit a target whose residuals are about 1.
    unit = float(f"{typical_residual(sample.y, sample.weights, centred=True):.2g}")
    lam = DEFAULT_LAM if arguments.lam is None else arguments.lam
    posed = pose(sample, arguments, lam, {"epsilon": unit / 10, "delta": unit})
    # A bad tolerance must not wait for the folds.
    posed.problem.tolerance(arguments.rtol, arguments.atol)
    return posed


def _selection(arguments: argparse.Namespace, posed: PosedTable) -> Selection:
    problem, columns = posed.problem, posed.columns

    def widened(factor: float) -> Kernel:
        return kernel_of_width(arguments, factor * posed.spread)

    has_free_width = columns is not None and widened(2) != problem.kernel
    if arguments.mixture:
        if not has_free_width:
            raise InputError("--mixture needs a kernel that has a width, and that width left free")
        problem = problem.with_kernel(equal_mixture(list(map(widened, MIXED_WIDTHS))))
    if arguments.lam is not None:
        return Selection(problem, [])
    given = {name: value for name in _CV_OPTIONS if (value := vars(arguments)[name]) is not None}
    given.setdefault("max_rows", DEFAULT_MAX_ROWS)
    score = partial(
        cross_validate,
        standardize=columns.numeric if columns and arguments.standardize else False,
        memory=posed.memory,
        **given,
    )
    return select(problem, score, widened if has_free_width and not arguments.mixture else None)


def _lam(text: str) -> float | None:
    try:
        return None if text.lower() == "cv" else float(text)
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} must be a number, or cv") from None


def _score_lines(scores: list[CrossValidation]) -> list[str]:
    if not scores:
        return []
    choice = scores[0]
    lines = [
        f"  lam     mean loss on held-out rows ± standard error, {choice.folds} folds "
        "(estimated, not proved)"
    ]
    for lam, loss, error in zip(choice.lams, choice.losses, choice.standard_errors, strict=True):
        mark = "  chosen" if lam == choice.lam else ""
        lines.append(f"          {lam:<8g}{loss:#11.5g} ± {error:#.2g}{mark}")
    for other in scores[1:]:
        lines.append(f"  tried   {other.kernel!r}: {other.loss:#.5g} at lam={other.lam:g}")
    return lines


def _score_fields(scores: list[CrossValidation]) -> dict[str, object] | None:
    if not scores:
        return None
    choice = scores[0]
    return {
        "folds": choice.folds,
        "lams": choice.lams.tolist(),
        "losses": choice.losses.tolist(),
        "standard_errors": choice.standard_errors.tolist(),
        "kernels": [
            {"kernel": repr(each.kernel), "lam": each.lam, "loss": each.loss} for each in scores
        ],
    }
