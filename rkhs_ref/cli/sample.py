"""From a table and the options that name its columns to X, y and the weights."""

import argparse
from typing import NamedTuple

import numpy as np

from rkhs_ref.cli.file_options import suggesting_drop_missing
from rkhs_ref.core.arithmetic.arrays import FloatArray, Mask
from rkhs_ref.core.errors import InputError
from rkhs_ref.formats.tables.columns import Columns
from rkhs_ref.formats.tables.numbers import is_number
from rkhs_ref.formats.tables.roles import distinct_values, factor_levels, role
from rkhs_ref.formats.tables.tables import Table, first_repeated, listed

_LEFT_OUT = {"identifier": "only identifies the rows", "empty": "is empty"}


class TableSample(NamedTuple):
    # Not yet standardised.
    X: FloatArray
    y: FloatArray
    weights: FloatArray
    columns: Columns
    notes: list[str]


def read_sample(table: Table, arguments: argparse.Namespace, *, infer_roles: bool) -> TableSample:
    """Unless `infer_roles`, every named column that no option names must be a numeric feature."""
    target = table.find(arguments.target)
    weighting = [] if arguments.weights is None else [table.find(arguments.weights)]
    stated_factors = [*map(table.find, arguments.factor)]
    if repeated := first_repeated([target, *weighting, *dict.fromkeys(stated_factors)]):
        raise InputError(f"the column {repeated!r} of {table.path} cannot serve twice")
    unused = {target, *weighting, *map(table.find, arguments.drop)}
    features, worded, notes = [], [], []
    for name in [name for name in table.names if name not in unused]:
        kind = "factor" if name in stated_factors else _role(table, name, infer_roles)
        if kind in _LEFT_OUT:
            notes.append(f"{table.path}: column {name!r} {_LEFT_OUT[kind]}, so it was left out")
            continue
        features.append(name)
        if kind == "factor":
            worded.append(name)
    if not features:
        fault = f"{table.path} has no column left to predict {target!r} from"
        raise InputError("; ".join([fault, *notes]))
    if arguments.drop_missing:
        table = table.without_incomplete_rows([*features, target, *weighting])
    factors = {name: factor_levels(table, name) for name in worded}
    notes += [
        f"{name!r} is a factor, with a column for each of {listed(levels)}"
        for name, levels in factors.items()
    ]
    columns = Columns.unscaled(target, features, factors, _levels(table, target, arguments))
    with suggesting_drop_missing():
        X, others = columns.read(table, target, *weighting)
    y, weights = others[0], others[1] if weighting else np.ones(len(X))
    for name in weighting:
        _require(table, name, weights >= 0, "a weight must not be negative")
        _require(table, name, np.asarray(weights.any()), "at least one weight must be positive")
    if arguments.loss == "hinge":
        _require(table, target, np.abs(y) == 1, "must be 1 or -1 for the hinge loss")
    return TableSample(X, y, weights, columns, [*table.notes, *notes])


def _role(table: Table, name: str, infer: bool) -> str:
    if table.has_row_names and name == table.names[0]:
        return "identifier"
    if name in table.unnamed:
        if any(table.cells(name)):
            raise InputError(
                f"{table.path}, column {name[1:]} has no name. Give it one, or add --drop {name!r}"
            )
        return "empty"
    return role(table, name) if infer else "number"


def _levels(table: Table, target: str, arguments: argparse.Namespace) -> dict[str, float]:
    """The words of --levels as 0, 1, 2, …, or for the hinge loss as −1 and 1."""
    words: list[str] | None = arguments.levels
    if words is None:
        values = distinct_values(table.cells(target))
        if values and not any(map(is_number, values)):
            raise InputError(
                f"{table.path}, column {target!r} holds the words {listed(values)}, but a target "
                "must be numbers. If they are ordered, list them from lowest to highest, as in "
                "--levels Low,Medium,High"
            )
        return {}
    if arguments.loss != "hinge":
        return {word: float(position) for position, word in enumerate(words)}
    if len(words) != 2:
        raise InputError(f"--levels has {len(words)} levels, but must have 2 for the hinge loss")
    return dict(zip(words, (-1.0, 1.0), strict=True))


def _require(table: Table, name: str, holds: Mask, rule: str) -> None:
    if not holds.all():
        row = int(np.argmin(holds))
        raise InputError(f"{table.place(row, name)} is {table.cells(name)[row]}, but {rule}")
