"""The options that turn a table into a problem, shared by `fit` and `check-solution`."""

import argparse
import math
from typing import NamedTuple

import numpy as np

from rkhs_ref import inputs
from rkhs_ref.cli.choices import add_choice, chosen, given_parameters
from rkhs_ref.cli.outcome import title_notes
from rkhs_ref.errors import InputError
from rkhs_ref.interop.columns import Columns
from rkhs_ref.interop.tables import read_table
from rkhs_ref.kernels.catalogue import FAMILIES
from rkhs_ref.losses import LOSSES
from rkhs_ref.precomputed import Precomputed
from rkhs_ref.problem import Problem


class Posed(NamedTuple):
    problem: Problem
    columns: Columns | None
    notes: list[str]


def add_problem_options(parser: argparse.ArgumentParser, rtol: float) -> None:
    parser.add_argument("file", metavar="FILE", help="delimited text with a header, or .npy")
    parser.add_argument("--target", required=True, metavar="COLUMN", help="the column to predict")
    parser.add_argument("--weights", metavar="COLUMN", help="a column of sample weights")
    parser.add_argument(
        "--drop", action="append", default=[], metavar="COLUMN", help="not a feature; repeatable"
    )
    parser.add_argument(
        "--standardize", action="store_true", help="give each feature mean 0 and variance 1"
    )
    parser.add_argument("--lam", type=float, default=1e-3, help="λ (default: %(default)s)")
    parser.add_argument("--intercept", action="store_true", help="add an unpenalised constant")
    parser.add_argument("--rtol", type=float, default=rtol, help="default: %(default)s")
    parser.add_argument("--atol", type=float, help="default: the problem's rounding floor")
    add_choice(parser, "kernel", FAMILIES, "precomputed")
    add_choice(parser, "loss", LOSSES)


def pose(arguments: argparse.Namespace) -> Posed:
    table = read_table(arguments.file, arguments.target)
    target = table.find(arguments.target)
    weighting = [] if arguments.weights is None else [table.find(arguments.weights)]
    unused = [target, *weighting, *map(table.find, arguments.drop)]
    features = [name for name in table.names if name not in unused]
    if not features:
        raise InputError(f"{arguments.file} has no column left to predict {target!r} from")
    try:
        values = table.values([*features, target, *weighting])
    except InputError as error:
        raise InputError(f"{error}. To leave a whole column out, use --drop") from None
    X, y = values[:, : len(features)], values[:, len(features)]
    weights = inputs.weights(values[:, -1] if weighting else None, len(y))

    columns: Columns | None = None
    if arguments.kernel == "precomputed":
        given_parameters(arguments, "kernel", FAMILIES)
        if arguments.standardize:
            raise InputError("--standardize is for features, not for --kernel precomputed")
        kernel = Precomputed(X)
        X = kernel.rows
    else:
        standardizing = Columns.standardizing(target, features, X, weights)
        columns = standardizing if arguments.standardize else Columns.unchanged(target, features)
        # The root of the total variance is a typical distance, whatever the data's units.
        varying = np.ptp(X[weights > 0] / 2, axis=0) > 0
        spread = math.hypot(*(standardizing.scale / columns.scale)[varying]) or 1.0
        lengths = {"sigma": spread, "length_scale": spread, "radius": 3 * spread}
        kernel = chosen(arguments, "kernel", FAMILIES, lengths)
        X = columns.apply(X)
    loss = chosen(arguments, "loss", LOSSES, {})
    problem = Problem(kernel, X, y, arguments.lam, loss, arguments.intercept, weights)
    return Posed(problem, columns, title_notes(arguments.file, table.title))


def describe(problem: Problem) -> dict[str, object]:
    return {
        "rows": len(problem.y),
        "features": problem.X.shape[1],
        "kernel": repr(problem.kernel),
        "loss": repr(problem.loss),
        "lam": problem.lam,
    }
