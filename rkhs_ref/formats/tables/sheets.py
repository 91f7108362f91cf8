"""A delimited text file as rows of cells."""

import csv
import statistics
from collections.abc import Iterator
from typing import NamedTuple

from rkhs_ref.core.errors import InputError
from rkhs_ref.formats.files import EncodingError, FilePath, read_text

DELIMITERS = {"comma": ",", "semicolon": ";", "tab": "\t", "space": " ", "bar": "|"}
# The delimiter comes from the last lines, and never the first half, where a title would mislead.
_SAMPLE_LINES = 30
_SAMPLE_CHARACTERS = 20_000
_ENCODING_ADVICE = (
    "Add --encoding windows-1252 for Excel's plain CSV, or --encoding utf-16 for its Unicode text, "
    'or save it as "CSV UTF-8"'
)


class Dialect(NamedTuple):
    """How a file is written. None stands for what the file itself shows."""

    delimiter: str | None = None
    decimal_mark: str | None = None
    encoding: str = "UTF-8"


DEFAULT_DIALECT = Dialect()


class Row(NamedTuple):
    line: int
    cells: list[str]
    # How many cells were written, with the empty ones at the end.
    written: int
    # Whether the first cell is in quotation marks, as R's row names are.
    quoted: bool


class Sheet(NamedTuple):
    """A file's rows, without empty rows and without empty cells at the end of a row."""

    path: FilePath
    delimiter: str
    decimal_mark: str | None
    rows: list[Row]

    @property
    def width(self) -> int:
        """How many cells most rows have."""
        return statistics.mode(len(row.cells) for row in reversed(self.rows))

    @property
    def splitting(self) -> str:
        """For a message that a wrong delimiter could have caused."""
        name = next(name for name, mark in DELIMITERS.items() if mark == self.delimiter)
        return f"rows were split at each {name}, which --delimiter changes"

    def column(self, index: int) -> list[str]:
        return [row.cells[index] if index < len(row.cells) else "" for row in self.rows]


def read_sheet(path: FilePath, dialect: Dialect) -> Sheet:
    try:
        text = read_text(path, dialect.encoding)
    except EncodingError as error:
        raise InputError(f"{error}. {_ENCODING_ADVICE}") from None
    if "\0" in text:
        raise InputError(f"{path} holds zero bytes, which no text does. {_ENCODING_ADVICE}")
    lines = text.split("\n")
    delimiter = dialect.delimiter or _delimiter(lines)
    if not (rows := list(_rows(path, lines, delimiter))):
        raise InputError(f"{path} is empty")
    return Sheet(path, delimiter, dialect.decimal_mark, rows)


def _delimiter(lines: list[str]) -> str:
    # Importing CleverCSV takes a fifth of a second, which only readers of text should pay.
    from clevercsv import Detector

    filled = [line.strip()[:_SAMPLE_CHARACTERS] for line in lines if line.strip()] or [" "]
    count = min(_SAMPLE_LINES, max(2, _SAMPLE_CHARACTERS // len(filled[-1])))
    sample = "\n".join(filled[len(filled) // 2 :][-count:])
    dialect = Detector().detect(sample, delimiters=list(DELIMITERS.values()))
    return (dialect and dialect.delimiter) or ","


def _rows(path: FilePath, lines: list[str], delimiter: str) -> Iterator[Row]:
    # R's write.table puts a backslash before a quotation mark inside a cell.
    escaped = delimiter == " " and any('\\"' in line for line in lines)
    reader = csv.reader(
        (line + "\n" for line in lines),
        delimiter=delimiter,
        skipinitialspace=True,
        escapechar="\\" if escaped else None,
    )
    line = 1
    try:
        for record in reader:
            cells = [cell.strip() for cell in record]
            # A stray quotation mark makes one cell of the rows below it, which would go unseen.
            if reader.line_num > line and any(
                "\n" in cell and cell.count(delimiter) >= len(cells) - 1
                for cell in map(str.rstrip, record)
            ):
                raise InputError(
                    f"{path}, row {line} opens a quotation mark that takes in the rows below it"
                )
            # Between spaces, a space at the end of the line starts no cell.
            written = len(cells) - (delimiter == " " and lines[reader.line_num - 1].endswith(" "))
            while cells and not cells[-1]:
                cells.pop()
            if cells:
                yield Row(line, cells, written, lines[line - 1].startswith('"'))
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{path}, row {line} cannot be split: {error}") from None
