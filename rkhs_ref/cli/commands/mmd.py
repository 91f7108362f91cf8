"""Enclose the squared maximum mean discrepancy between two samples."""

import argparse

from rkhs_ref.cli.choices import add_choice, chosen
from rkhs_ref.cli.file_options import add_dialect_options, dialect
from rkhs_ref.cli.numeric_features import add_drop_option, numeric_features
from rkhs_ref.cli.outcome import Outcome, ends
from rkhs_ref.core.errors import InputError
from rkhs_ref.core.kernels.catalogue import FAMILIES
from rkhs_ref.formats.tables.header import find_layout, matches
from rkhs_ref.formats.tables.matrices import read_matrix
from rkhs_ref.formats.tables.sheets import read_sheet
from rkhs_ref.formats.tables.tables import Table, is_npy, listed, read_table
from rkhs_ref.formats.tables.totals import without_totals
from rkhs_ref.oracle.mmd import mmd


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "files",
        nargs=2,
        metavar="FILE",
        help="delimited text or .npy, one point a row; columns with names are matched by name",
    )
    parser.add_argument("--unbiased", action="store_true", help="pair no row with itself")
    add_drop_option(parser)
    add_dialect_options(parser)
    add_choice(parser, "kernel", FAMILIES)


def run(arguments: argparse.Namespace) -> Outcome:
    kernel, paths = chosen(arguments, "kernel", FAMILIES, {}), arguments.files
    headers = [
        None if is_npy(path) else find_layout(read_sheet(path, dialect(arguments))).header
        for path in paths
    ]
    if headers[0] and headers[1]:
        tables = [
            without_totals(read_table(path, max(header.cells, key=len), dialect(arguments)))
            for path, header in [(paths[0], headers[0]), (paths[1], headers[1])]
        ]
        features = _shared_features(tables, arguments.drop)
        X, Y = (table.values(features) for table in tables)
        notes = [f"the columns are {listed(features)}", *tables[0].notes, *tables[1].notes]
    elif arguments.drop:
        raise InputError("--drop needs a header in both files")
    else:
        matrices = [read_matrix(path, dialect(arguments)) for path in paths]
        X, Y = (matrix.values for matrix in matrices)
        notes = [*matrices[0].notes, *matrices[1].notes]
    bounds = mmd(kernel, X, Y, arguments.unbiased)
    text = f"{'unbiased' if arguments.unbiased else 'biased'} squared MMD in {bounds}"
    fields = {"mmd": ends(bounds), "unbiased": arguments.unbiased, "rows": [len(X), len(Y)]}
    return Outcome("passed", text, fields).noting(f"the kernel is {kernel!r}", *notes)


def _shared_features(tables: list[Table], dropped: list[str]) -> list[str]:
    """Those of the first table. The second must have the same, in any order."""
    for name in dropped:
        if not matches(name, tables[1].names):
            tables[0].find(name)
    first, second = (
        numeric_features(table, [name for name in dropped if matches(name, table.names)])
        for table in tables
    )
    for name in second:
        tables[0].find(name)
    return first
