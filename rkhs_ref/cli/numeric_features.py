"""Points from a table's columns exactly as they stand, for commands that scale and code nothing."""

import argparse
from collections.abc import Sequence

from rkhs_ref.core.errors import InputError
from rkhs_ref.formats.tables.roles import role
from rkhs_ref.formats.tables.tables import Table


def add_drop_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--drop", action="append", default=[], metavar="COLUMN", help="not a feature; repeatable"
    )


def numeric_features(table: Table, others: Sequence[str]) -> list[str]:
    """Every column but `others`, and those that are empty or only identify the rows."""
    unused = {*map(table.find, others), *table.names[: table.has_row_names]}
    names = [name for name in table.names if name not in unused]
    if not (features := [n for n in names if role(table, n) not in ("identifier", "empty")]):
        raise InputError(f"{table.path} has no column left to serve as a feature")
    return features
