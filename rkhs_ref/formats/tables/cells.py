"""The cells of a delimited text file, and the numbers written in them."""

import csv
import re
import statistics
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rkhs_ref.core.errors import InputError
from rkhs_ref.core.inputs import shown
from rkhs_ref.formats.files import SAVE_AS_TEXT, FilePath, read_text

DELIMITERS = {"comma": ",", "semicolon": ";", "tab": "\t", "space": " ", "bar": "|"}
_DECIMAL = (
    r"[-+−]?+(?:[0-9]{1,999}+(?:[.,][0-9]{0,999}+)?+|[.,][0-9]{1,999}+)"
    r"(?:[eE][-+−]?+[0-9]{1,3}+)?+"
)
_NUMBER = rf"(?:{_DECIMAL}|[-+−]?[0-9]{{1,999}}/[1-9][0-9]{{0,999}})"
# A whole row is matched at once, joined by the one character that no file may hold.
_JOINT = "\0"
_DECIMALS, _NUMBERS = (re.compile(f"{one}(?:{_JOINT}{one})*") for one in (_DECIMAL, _NUMBER))
_THOUSANDS = re.compile(r"[-+−]?[1-9]\d{0,2}[.,]\d{3}")
_GROUPED = re.compile(r"[-+−]?\d{1,3}([.,'’\s]\d{3})+([.,]\d*)?")
# The dialect comes from the last lines, and never the first half, where a title would mislead.
_SAMPLE_LINES = 30
_SAMPLE_CHARACTERS = 20_000


class TextColumnError(InputError):
    """No cell of a column is a number."""

    column = ""


class Row(NamedTuple):
    line: int
    cells: list[str]
    # How many cells were written, with the empty ones at the end.
    written: int


class Sheet(NamedTuple):
    """A file's rows, without empty rows and without empty cells at the end of a row."""

    path: FilePath
    delimiter: str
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
        return [cells[index] if index < len(cells) else "" for _, cells, _ in self.rows]

    def numbers(self, columns: dict[int, str], *, fractions: bool = False) -> list[list[str]]:
        """These cells as Python writes numbers. `columns` maps a position to its name in errors."""
        pattern, width = _NUMBERS if fractions else _DECIMALS, max(columns) + 1
        first: dict[str, str] = {}
        # Where semicolons are the custom, it is the point that may group thousands.
        doubtful, unclear = "." if self.delimiter == ";" else ",", True
        table = []
        for line, cells, _ in self.rows:
            padded = cells + [""] * (width - len(cells))
            chosen = [padded[index] for index in columns]
            joined = _JOINT.join(chosen)
            if not pattern.fullmatch(joined):
                index = next(index for index in columns if not pattern.fullmatch(padded[index]))
                raise self._not_a_number(line, index, columns[index], padded[index])
            for mark in ",.":
                if mark not in first and mark in joined:
                    index = next(index for index in columns if mark in padded[index])
                    first[mark] = f"row {line}, column {columns[index]} is {padded[index]!r}"
            if unclear and doubtful in joined:
                unclear = all(_THOUSANDS.fullmatch(cell) for cell in chosen if doubtful in cell)
            if "," in joined or "−" in joined:
                chosen = joined.replace(",", ".").replace("−", "-").split(_JOINT)
            table.append(chosen)
        if "," in first and "." in first:
            raise InputError(
                f"{self.path} mixes commas and points in its numbers: {first[',']} and "
                f"{first['.']}. Use one decimal mark and no thousands separator"
            )
        if doubtful in first and unclear:
            name, other = ("comma", "point") if doubtful == "," else ("point", "comma")
            raise InputError(
                f"{self.path}, {first[doubtful]}, where the {name} may mark decimals or thousands. "
                f"Use a decimal {other} and no thousands separator"
            )
        return table

    def _not_a_number(self, line: int, index: int, name: str, cell: str) -> InputError:
        found = f"is {shown(cell)}" if cell else "is empty"
        message = f"{self.path}, row {line}, column {name} {found}, but must be a finite number"
        if _GROUPED.fullmatch(cell):
            return InputError(f"{message} with no thousands separator")
        if any(mark in cell for mark in ";\t|") and any(map(str.isdigit, cell)):
            return InputError(f"{message}; {self.splitting}")
        if any(map(is_number, self.column(index))):
            return InputError(message)
        error = TextColumnError(f"{message}; no cell of that column is one")
        error.column = name
        return error


def is_number(cell: str) -> bool:
    return bool(_NUMBERS.fullmatch(cell))


def counts_up(cells: Sequence[str], start: int) -> bool:
    """Whether the cells are start, start + 1, …, as the labels of a data frame are by default."""
    return all(cell == str(number) for number, cell in enumerate(cells, start))


def heading_notes(path: FilePath, rows: Sequence[Row]) -> list[str]:
    """No row is left out without saying so."""
    lines = [row.line for row in rows]
    return [f"{path}: the text in rows {lines} was read as a heading"] if lines else []


def read_sheet(path: FilePath, delimiter: str | None = None) -> Sheet:
    lines = read_text(path).split("\n")
    if any(_JOINT in line for line in lines):
        raise InputError(f"{path} holds zero bytes, so it is not UTF-8 text; {SAVE_AS_TEXT}")
    delimiter = delimiter or _delimiter(lines)
    if not (rows := list(_rows(path, lines, delimiter))):
        raise InputError(f"{path} is empty")
    return Sheet(path, delimiter, rows)


def _delimiter(lines: list[str]) -> str:
    # Importing CleverCSV takes a fifth of a second, which only readers of text should pay.
    from clevercsv import Detector

    filled = [line.strip()[:_SAMPLE_CHARACTERS] for line in lines if line.strip()] or [" "]
    count = min(_SAMPLE_LINES, max(2, _SAMPLE_CHARACTERS // len(filled[-1])))
    sample = "\n".join(filled[len(filled) // 2 :][-count:])
    dialect = Detector().detect(sample, delimiters=list(DELIMITERS.values()))
    return (dialect and dialect.delimiter) or ","


def _rows(path: FilePath, lines: list[str], delimiter: str) -> Iterator[Row]:
    reader = csv.reader((line + "\n" for line in lines), delimiter=delimiter, skipinitialspace=True)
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
                yield Row(line, cells, written)
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{path}, row {line} cannot be split: {error}") from None
