"""The options that say how a text file is written, and which of its rows to leave out."""

import argparse
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from rkhs_ref.core.errors import InputError
from rkhs_ref.formats.tables.numbers import DECIMAL_MARKS, MissingCellError
from rkhs_ref.formats.tables.sheets import DEFAULT_DIALECT, DELIMITERS, Dialect


def add_dialect_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("text files")

    def add_mark(option: str, marks: Mapping[str, str], meaning: str) -> None:
        group.add_argument(
            option,
            type=lambda text: marks.get(text.lower(), text),
            choices=marks.values(),
            metavar="NAME",
            help=f"{meaning}: {', '.join(marks)} (default: found from the file)",
        )

    add_mark("--delimiter", DELIMITERS, "between cells")
    add_mark("--decimal", DECIMAL_MARKS, "the decimal mark")
    group.add_argument(
        "--encoding",
        default=DEFAULT_DIALECT.encoding,
        metavar="NAME",
        help="such as windows-1252 or utf-16 (default: %(default)s)",
    )


def dialect(arguments: argparse.Namespace) -> Dialect:
    return Dialect(arguments.delimiter, arguments.decimal, arguments.encoding)


def add_drop_missing_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--drop-missing", action="store_true", help="leave out rows that lack a value that is used"
    )


@contextmanager
def suggesting_drop_missing() -> Iterator[None]:
    try:
        yield
    except MissingCellError as error:
        raise InputError(f"{error}. To leave out incomplete rows, add --drop-missing") from None
