"""The options that turn a table into a problem, shared by `fit` and `check-solution`."""

import argparse
import math
import re
from itertools import compress
from typing import NamedTuple

import numpy as np

from rkhs_ref.cli.choices import add_choice, chosen, given_parameters
from rkhs_ref.core.arithmetic.arrays import FloatArray, Mask, distinct_rows
from rkhs_ref.core.errors import InputError
from rkhs_ref.core.kernels.base import Kernel
from rkhs_ref.core.kernels.catalogue import FAMILIES
from rkhs_ref.core.losses import LOSSES, Hinge
from rkhs_ref.core.problem import Problem
from rkhs_ref.formats.tables.cells import DELIMITERS, TextColumnError, counts_up
from rkhs_ref.formats.tables.columns import Columns, spread, varying
from rkhs_ref.formats.tables.tables import Table, listed, read_table
from rkhs_ref.oracle.precomputed import Precomputed
from rkhs_ref.oracle.workspace import DEFAULT_MEMORY

DEFAULT_LAM = 1e-3
_SIZE = re.compile(r"(\d{1,20}(?:\.\d+)?(?:e\+?\d\d?)?) ?([kmgt]?)b?", re.IGNORECASE)
_LEAST_MEMORY = 1e6
# A fit of this size takes a quarter of an hour or more.
_MAX_ROWS = 200_000


class Posed(NamedTuple):
    problem: Problem
    columns: Columns | None
    memory: float
    notes: list[str]


def add_delimiter_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--delimiter",
        type=lambda text: DELIMITERS.get(text.lower(), text),
        choices=DELIMITERS.values(),
        metavar="NAME",
        help=f"between cells: {', '.join(DELIMITERS)} (default: found from the file)",
    )


def add_problem_options(parser: argparse.ArgumentParser, rtol: float) -> None:
    parser.add_argument("file", metavar="FILE", help="delimited text with a header, or .npy")
    add_delimiter_option(parser)
    parser.add_argument("--target", required=True, metavar="COLUMN", help="the column to predict")
    parser.add_argument("--weights", metavar="COLUMN", help="a column of sample weights")
    parser.add_argument(
        "--drop", action="append", default=[], metavar="COLUMN", help="not a feature; repeatable"
    )
    parser.add_argument(
        "--standardize", action="store_true", help="give each feature mean 0 and variance 1"
    )
    parser.add_argument("--intercept", action="store_true", help="add an unpenalised constant")
    parser.add_argument("--rtol", type=float, default=rtol, help="default: %(default)s")
    parser.add_argument("--atol", type=float, help="default: the problem's rounding floor")
    parser.add_argument(
        "--memory",
        type=_bytes,
        metavar="SIZE",
        help=f"for the Gram matrix, as in 8GB; past it, kernel values are computed again as needed "
        f"(default: {DEFAULT_MEMORY / 1e9:g}GB)",
    )
    add_choice(parser, "kernel", FAMILIES, "precomputed")
    add_choice(parser, "loss", LOSSES)


def pose(arguments: argparse.Namespace, lam: float) -> Posed:
    table = read_table(arguments.file, arguments.target, arguments.delimiter)
    notes = list(table.notes)
    target = table.find(arguments.target)
    weighting = [] if arguments.weights is None else [table.find(arguments.weights)]
    features = _features(table, [target, *weighting, *map(table.find, arguments.drop)], notes)
    try:
        values = table.values([*features, target, *weighting])
    except TextColumnError as error:
        hint = f". To leave it out, add --drop {error.column}"
        raise InputError(f"{error}{hint * (error.column in map(repr, features))}") from None
    X, y = values[:, : len(features)], values[:, len(features)]
    weights = values[:, -1] if weighting else np.ones(len(y))
    for name in weighting:
        _require(table, name, weights >= 0, "a weight must not be negative")
        _require(table, name, np.asarray(weights.any()), "at least one weight must be positive")
    loss = chosen(arguments, "loss", LOSSES, {})
    if isinstance(loss, Hinge):
        _require(table, target, np.abs(y) == 1, "must be 1 or -1 for the hinge loss")
    if arguments.memory is None:
        _refuse_if_large(table, values[:, : len(features) + 1])

    columns: Columns | None = None
    kernel: Kernel
    if arguments.kernel == "precomputed":
        given_parameters(arguments, "kernel", FAMILIES)
        if arguments.standardize:
            raise InputError("--standardize is for features, not for --kernel precomputed")
        kernel = Precomputed(X)
        X = kernel.rows
    else:
        varies = varying(X, weights)
        if arguments.standardize:
            columns = Columns.standardizing(target, features, X, weights)
            width = math.sqrt(varies.sum()) or 1.0
            if constant := list(compress(features, ~varies)):
                notes.append(f"the columns {listed(constant)} are constant, and are only centred")
        else:
            columns, width = Columns.unchanged(target, features), spread(X, weights)
        lengths = {"sigma": width, "length_scale": width, "radius": 3 * width}
        kernel = chosen(arguments, "kernel", FAMILIES, lengths)
        X = columns.apply(X)
    problem = Problem(kernel, X, y, lam, loss, arguments.intercept, weights)
    return Posed(problem, columns, arguments.memory or DEFAULT_MEMORY, notes)


def describe(problem: Problem) -> dict[str, object]:
    return {
        "rows": len(problem.y),
        "features": problem.X.shape[1],
        "kernel": repr(problem.kernel),
        "loss": repr(problem.loss),
        "lam": problem.lam,
    }


def _features(table: Table, unused: list[str], notes: list[str]) -> list[str]:
    features = [name for name in table.names if name not in unused]
    for name in [name for name in table.unnamed if name in features]:
        cells = table.cells(name)
        if any(cells) and not (counts_up(cells, 0) or counts_up(cells, 1)):
            raise InputError(
                f"{table.path}, column {name[1:]} has no name. Give it one, or if it only labels "
                f"the rows, add --drop {name!r}"
            )
        features.remove(name)
        kind = "only numbers the rows" if any(cells) else "is empty"
        notes.append(f"{table.path}: column {name[1:]} has no name and {kind}, so it was left out")
    if not features:
        raise InputError(f"{table.path} has no column left to predict {unused[0]!r} from")
    return features


def _require(table: Table, name: str, holds: Mask, rule: str) -> None:
    if not holds.all():
        at = int(np.argmin(holds))
        raise InputError(
            f"{table.path}, row {table.lines[at]}, column {name!r} is {table.cells(name)[at]}, "
            f"but {rule}"
        )


def _refuse_if_large(table: Table, rows: FloatArray) -> None:
    if len(rows) > _MAX_ROWS and (distinct := len(distinct_rows(rows)[0])) > _MAX_ROWS:
        raise InputError(
            f"{table.path} has {distinct} distinct rows, but the default allows {_MAX_ROWS}, as "
            "time grows with their square. Use fewer rows, or give --memory to go ahead"
        )


def _bytes(text: str) -> float:
    match = _SIZE.fullmatch(text.strip())
    size = float(match[1]) * 1000.0 ** " kmgt".index(match[2].lower() or " ") if match else 0.0
    if size < _LEAST_MEMORY:
        raise argparse.ArgumentTypeError(f"{text!r} must be a size of at least 1MB, as in 8GB")
    return size
