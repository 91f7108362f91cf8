"""Apply a saved fit to the rows of a table. This does not verify the certificate."""

import argparse
import csv
import io
from collections.abc import Sequence

import numpy as np

from rkhs_ref.cli.file_options import (
    add_dialect_options,
    add_drop_missing_option,
    dialect,
    suggesting_drop_missing,
)
from rkhs_ref.cli.outcome import Outcome
from rkhs_ref.cli.saved_fit import SavedFit
from rkhs_ref.core.arithmetic.arrays import FloatArray
from rkhs_ref.core.errors import InputError
from rkhs_ref.formats.certificate import load_certificate
from rkhs_ref.formats.files import check_destination, write_atomically
from rkhs_ref.formats.tables.columns import Columns
from rkhs_ref.formats.tables.numbers import is_number
from rkhs_ref.formats.tables.tables import Table, listed, read_table
from rkhs_ref.formats.tables.totals import without_totals
from rkhs_ref.oracle.precomputed import Precomputed
from rkhs_ref.ordinal import mean_absolute_error

# A spreadsheet runs a cell that starts with one of these, in its plain or its full-width form.
_FORMULA_STARTS = tuple("=+-@＝＋－＠")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("certificate", metavar="CERTIFICATE", help="a file from fit --out")
    parser.add_argument("file", metavar="FILE", help="delimited text with a header, or .npy")
    add_dialect_options(parser)
    add_drop_missing_option(parser)
    parser.add_argument("--out", metavar="CSV", help="write here, and not to standard output")
    parser.add_argument(
        "--keep",
        action="append",
        default=[],
        metavar="COLUMN",
        help="copy this column, such as an identifier, to the output; repeatable",
    )
    parser.add_argument(
        "--band",
        action="store_true",
        help="add proved bounds on the exact minimiser's prediction (not a confidence interval)",
    )


def run(arguments: argparse.Namespace) -> Outcome:
    if arguments.out is not None:
        check_destination(arguments.out, arguments.certificate, arguments.file)
    certificate = load_certificate(arguments.certificate)
    fit, problem = SavedFit(certificate), certificate.problem
    if isinstance(problem.kernel, Precomputed):
        raise InputError(
            f"{arguments.certificate} has a precomputed kernel, which has no values at new rows"
        )
    numbered = [str(index) for index in range(problem.X.shape[1])]
    columns = certificate.columns or Columns.unscaled("", numbered, {}, {})
    table = read_table(arguments.file, columns.features[0], dialect(arguments))
    if certificate.columns is None and table.names != numbered:
        raise InputError(
            f"{arguments.certificate} names no columns, so those of {table.path} must be "
            f"{listed(numbered)}, but they are {listed(table.names)}"
        )
    table = without_totals(table)
    if arguments.drop_missing:
        table = table.without_incomplete_rows(columns.features)
    with suggesting_drop_missing():
        Z = columns.apply(columns.read(table)[0])
    for row, column in np.argwhere(~np.isfinite(Z))[:1]:
        raise InputError(f"{table.place(row, columns.sources[column])} is too large to standardise")
    kept = {table.find(name): table.cells(name) for name in arguments.keep}

    results = {"prediction": fit.predict(Z)}
    if (
        levels := fit.nearest_levels(results["prediction"], [*columns.levels.values()])
    ) is not None:
        results["level"] = levels
    if arguments.band:
        results["lower"], results["upper"] = fit.band(Z)
    output: dict[str, Sequence[object]] = {"row": table.lines}
    output |= {name: values.tolist() for name, values in results.items()}
    if columns.levels:
        words = {value: word for word, value in columns.levels.items()}
        output["level"] = [words[value] for value in results["level"].tolist()]
    if clash := [name for name in kept if name in output]:
        raise InputError(f"--keep is {clash[0]!r}, but the output has its own column of that name")
    output = {"row": table.lines} | kept | output

    errors = _errors(table, columns, results) if certificate.columns else {}
    used = {*map(table.find, columns.features), *kept}
    used |= {table.find(columns.target)} if errors else set()
    notes = list(table.notes)
    if ignored := [name for name in table.names if name not in used]:
        notes.append(f"{table.path}: the columns {listed(ignored)} were ignored")
    if errors:
        figures = " and ".join(f"{error:.4g} for the {name}s" for name, error in errors.items())
        notes.append(f"the mean absolute error against {columns.target!r} is {figures}")
    notes.append("the certificate's claim was not checked; rkhs-ref verify does that")

    fields = {"rows": len(Z), "columns": output, "mean_absolute_error": errors or None}
    if arguments.out is not None:
        write_atomically(arguments.out, _csv(output))
        return Outcome("passed", f"wrote {len(Z)} rows to {arguments.out}", fields).noting(*notes)
    # Standard output holds the table alone, so that it can be piped.
    aside = "\n".join(f"rkhs-ref: note: {note}" for note in notes)
    return Outcome("passed", _csv(output).removesuffix("\n"), fields | {"notes": notes}, aside)


def _errors(table: Table, columns: Columns, results: dict[str, FloatArray]) -> dict[str, float]:
    """Against the target, if the table has it in every row."""
    try:
        y = columns.read(table, columns.target)[1][0]
        scored = [name for name in ("prediction", "level") if name in results]
        return {name: mean_absolute_error(y, results[name]) for name in scored}
    except InputError:
        return {}


def _csv(columns: dict[str, Sequence[object]]) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    for row in [tuple(columns), *zip(*columns.values(), strict=True)]:
        writer.writerow(map(_as_text, row))
    return text.getvalue()


def _as_text(cell: object) -> object:
    """An apostrophe tells a spreadsheet that what follows is no formula."""
    live = isinstance(cell, str) and cell.startswith(_FORMULA_STARTS) and not is_number(cell)
    return f"'{cell}" if live else cell
