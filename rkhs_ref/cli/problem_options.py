"""The options that turn a table into a problem, shared by `fit` and `check-solution`."""

import argparse
import csv
import math
import re
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from rkhs_ref.cli.choices import add_choice, chosen, given_parameters
from rkhs_ref.cli.file_options import add_dialect_options, add_drop_missing_option
from rkhs_ref.cli.sample import TableSample
from rkhs_ref.core.arithmetic.arrays import distinct_rows
from rkhs_ref.core.errors import InputError
from rkhs_ref.core.kernels.base import Kernel
from rkhs_ref.core.kernels.catalogue import FAMILIES
from rkhs_ref.core.losses import LOSSES
from rkhs_ref.core.problem import Problem
from rkhs_ref.formats.tables.columns import Columns
from rkhs_ref.formats.tables.scaling import spread, varying
from rkhs_ref.formats.tables.tables import first_repeated, listed
from rkhs_ref.oracle.precomputed import Precomputed
from rkhs_ref.oracle.workspace import DEFAULT_MEMORY

DEFAULT_LAM = 1e-3
# Each kernel's width, as a multiple of the data's spread. Wendland's is where it reaches 0.
_WIDTHS = {"sigma": 1, "length_scale": 1, "radius": 3}
_SIZE = re.compile(r"(\d{1,20}(?:\.\d+)?(?:e\+?\d\d?)?) ?([kmgt]?)b?", re.IGNORECASE)
_LEAST_MEMORY = 1e6
# A fit of this size takes some twenty minutes on two cores, unless its kernel is linear.
_MAX_ROWS = 1_000_000


class PosedTable(NamedTuple):
    problem: Problem
    # None for a precomputed kernel.
    columns: Columns | None
    # A typical distance between the problem's points, and the kernel's default width.
    spread: float
    memory: float
    notes: list[str]


def add_problem_options(parser: argparse.ArgumentParser, rtol: float, switches: str) -> None:
    """`switches` says whether --standardize and --intercept are "on" or "off" by default."""
    parser.add_argument("file", metavar="FILE", help="delimited text with a header, or .npy")
    parser.add_argument("--target", required=True, metavar="COLUMN", help="the column to predict")
    parser.add_argument(
        "--levels", type=_words, metavar="LOW,…,HIGH", help="the target's words, in order"
    )
    parser.add_argument("--weights", metavar="COLUMN", help="a column of sample weights")
    for option, meaning in (("--drop", "not a feature"), ("--factor", "a column of categories")):
        parser.add_argument(
            option, action="append", default=[], metavar="COLUMN", help=f"{meaning}; repeatable"
        )
    add_drop_missing_option(parser)
    for option, meaning in (
        ("--standardize", "give each numeric feature mean 0 and variance 1"),
        ("--intercept", "add an unpenalised constant"),
    ):
        parser.add_argument(
            option, action=argparse.BooleanOptionalAction, help=f"{meaning} (default: {switches})"
        )
    parser.add_argument("--rtol", type=float, default=rtol, help="default: %(default)s")
    parser.add_argument("--atol", type=float, help="default: the problem's rounding floor")
    parser.add_argument(
        "--memory",
        type=_bytes,
        metavar="SIZE",
        help=f"for the Gram matrix, as in 8GB; past it, kernel values are computed again as needed "
        f"(default: {DEFAULT_MEMORY / 1e9:g}GB)",
    )
    add_dialect_options(parser)
    add_choice(parser, "kernel", FAMILIES, "precomputed")
    add_choice(parser, "loss", LOSSES)


def pose(
    sample: TableSample,
    arguments: argparse.Namespace,
    lam: float,
    loss_defaults: Mapping[str, float],
) -> PosedTable:
    X, y, weights, columns, notes = sample
    if arguments.memory is None and arguments.kernel != "linear":
        _refuse_if_large(arguments.file, sample)
    width, precomputed = 1.0, arguments.kernel == "precomputed"
    if precomputed:
        given_parameters(arguments, "kernel", FAMILIES)
        if arguments.standardize:
            raise InputError("--standardize is for features, not for --kernel precomputed")
        gram = Precomputed(X)
        kernel: Kernel = gram
        X = gram.rows
    else:
        if arguments.standardize:
            varies, numeric = varying(X, weights), columns.numeric
            if constant := np.array(columns.sources)[numeric & ~varies].tolist():
                notes = [
                    *notes,
                    f"the columns {listed(constant)} are constant, and are only centred",
                ]
            columns = columns.standardizing(X, weights)
            # Each numeric feature's variance is now 1 but for rounding, which must not show in σ.
            width = math.sqrt((numeric & varies).sum())
            if (~numeric & varies).any():
                width = math.hypot(width, spread(X[:, ~numeric], weights))
        else:
            width = spread(X, weights)
        width = width or 1.0
        kernel, X = kernel_of_width(arguments, width), columns.apply(X)
    loss = chosen(arguments, "loss", LOSSES, loss_defaults)
    problem = Problem(kernel, X, y, lam, loss, bool(arguments.intercept), weights)
    memory = arguments.memory or DEFAULT_MEMORY
    return PosedTable(problem, None if precomputed else columns, width, memory, notes)


def kernel_of_width(arguments: argparse.Namespace, width: float) -> Kernel:
    """The chosen kernel, at this width unless it has none or the command line gives one."""
    lengths = {name: multiple * width for name, multiple in _WIDTHS.items()}
    return chosen(arguments, "kernel", FAMILIES, lengths)


def describe(problem: Problem) -> dict[str, object]:
    return {
        "rows": len(problem.y),
        "features": problem.X.shape[1],
        "kernel": repr(problem.kernel),
        "loss": repr(problem.loss),
        "lam": problem.lam,
    }


def _refuse_if_large(path: str, sample: TableSample) -> None:
    if len(sample.y) <= _MAX_ROWS:
        return
    if (distinct := len(distinct_rows(np.c_[sample.X, sample.y])[0])) > _MAX_ROWS:
        raise InputError(
            f"{path} has {distinct} distinct rows, but the default allows {_MAX_ROWS}, as "
            "time grows with their square. Use fewer rows, or give --memory to go ahead"
        )


def _words(text: str) -> list[str]:
    (cells,) = csv.reader([" ".join(text.splitlines())], skipinitialspace=True)
    words = [cell.strip() for cell in cells]
    if len(words) < 2 or not all(words) or first_repeated(words):
        raise argparse.ArgumentTypeError(
            f"{text!r} must list two or more levels, each once, as in Low,Medium,High"
        )
    return words


def _bytes(text: str) -> float:
    match = _SIZE.fullmatch(text.strip())
    size = float(match[1]) * 1000.0 ** " kmgt".index(match[2].lower() or " ") if match else 0.0
    if size < _LEAST_MEMORY:
        raise argparse.ArgumentTypeError(f"{text!r} must be a size of at least 1MB, as in 8GB")
    return size
