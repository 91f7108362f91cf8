"""Tables with named columns, from delimited text or .npy."""

import unicodedata
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rkhs_ref.core import inputs
from rkhs_ref.core.arithmetic.arrays import FloatArray
from rkhs_ref.core.errors import InputError
from rkhs_ref.formats.files import FilePath, naming_failures
from rkhs_ref.formats.tables.cells import (
    Row,
    Sheet,
    counts_up,
    heading_notes,
    is_number,
    read_sheet,
)

_SHOWN_NAMES = 20


@dataclass(frozen=True, eq=False)
class Table:
    """The columns of a .npy file are named 0, 1, 2 and so on."""

    path: FilePath
    names: list[str]
    # The columns that the header leaves blank. The third column, say, is then called #3.
    unnamed: list[str]
    # What was left out in reading.
    notes: list[str]
    _body: Sheet | NDArray[Any]

    @cached_property
    def lines(self) -> list[int]:
        """Where each row stands in the file, counting from 1."""
        if isinstance(self._body, Sheet):
            return [row.line for row in self._body.rows]
        return list(range(1, len(self._body) + 1))

    def find(self, name: str) -> str:
        """The column that `name` means, in any letter case."""
        matches = [name] if name in self._positions else _matches(name, self.names)
        if len(matches) != 1:
            fault = "several columns called" if matches else "no column"
            raise InputError(
                f"{self.path} has {fault} {name!r}; its columns are {listed(self.names)}"
            )
        return matches[0]

    def cells(self, name: str) -> list[str]:
        """One column, as it is written."""
        index = self._positions[self.find(name)]
        if isinstance(self._body, Sheet):
            return self._body.column(index)
        return [str(entry) for entry in self._body[:, index]]

    def values(self, names: list[str]) -> FloatArray:
        """These columns, each cell as its nearest float. Other columns may hold anything."""
        found = [self.find(name) for name in names]
        if repeated := _repeated(found):
            raise InputError(f"the column {repeated!r} of {self.path} cannot serve twice")
        columns = {self._positions[name]: repr(name) for name in found}
        if not isinstance(self._body, Sheet):
            # Blanking the other columns keeps the file's own positions in any message.
            chosen = np.zeros_like(self._body)
            chosen[:, list(columns)] = self._body[:, list(columns)]
            return inputs.float_array(str(self.path), chosen)[:, list(columns)]
        texts = self._body.numbers(columns)
        values = np.array(texts, dtype=np.float64)
        for row, column in np.argwhere(np.isinf(values))[:1]:
            raise InputError(
                f"{self.path}, row {self.lines[row]}, column {found[column]!r} is "
                f"{texts[row][column]}, but must be within the range of float64"
            )
        return values

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {name: index for index, name in enumerate(self.names)}


def read_table(path: FilePath, known_column: str, delimiter: str | None = None) -> Table:
    """The header is the row that names `known_column`. Rows above it are a title."""
    if is_npy(path):
        array = read_npy(path)
        if array.ndim != 2 or not array.size:
            raise InputError(f"{path} has shape {array.shape}, but must be a table with rows")
        return Table(path, [str(index) for index in range(array.shape[1])], [], [], array)
    sheet = read_sheet(path, delimiter)
    start = _header_position(sheet, known_column)
    header, body = sheet.rows[start], sheet._replace(rows=sheet.rows[start + 1 :])
    if not body.rows:
        raise InputError(f"{path} has no rows below its header in row {header.line}")
    written = header.cells
    # numpy.savetxt puts "# " before the header, which between spaces makes a cell of its own.
    if written[0] == "#" and sheet.delimiter == " " and len(written) == body.width + 1:
        written = written[1:]
    names = [name or f"#{position}" for position, name in enumerate(written, 1)]
    if repeated := _repeated(names):
        raise InputError(f"{path}, row {header.line} names the column {repeated!r} twice")
    for row in body.rows:
        if not len(row.cells) <= len(names) <= row.written:
            raise _wrong_length(sheet, row, header.line, names)
    unnamed = [name for name, cell in zip(names, written, strict=True) if not cell]
    notes = heading_notes(path, sheet.rows[:start])
    # In a single column, an empty row may be a missing value.
    if len(names) == 1 and (empty := body.rows[-1].line - header.line - len(body.rows)):
        notes.append(f"{path}: {empty} empty rows were passed over")
    return Table(path, names, unnamed, notes, body)


def is_npy(path: FilePath) -> bool:
    return Path(path).suffix.lower() == ".npy"


def read_npy(path: FilePath) -> NDArray[Any]:
    with naming_failures("read", path):
        try:
            # Mapping checks the header against the file's length, and refuses pickled objects.
            return np.array(np.lib.format.open_memmap(Path(path), mode="r"))
        except (ValueError, EOFError, SyntaxError, OverflowError) as error:
            raise InputError(f"{path} is not a .npy file of plain numbers: {error}") from None


def listed(names: list[str]) -> str:
    more = len(names) - _SHOWN_NAMES
    return f"{names[:_SHOWN_NAMES]}" + f" and {more} more" * (more > 0)


def _wrong_length(sheet: Sheet, row: Row, header_line: int, names: list[str]) -> InputError:
    if row.written < len(names):
        count, cause = row.written, f"column {names[row.written]!r} or one before it is missing"
    else:
        count = len(row.cells)
        cause = f"a column has no name, or a cell was cut in two ({sheet.splitting})"
    return InputError(
        f"{sheet.path}, row {row.line} has {count} cells, but the header in row {header_line} has "
        f"{len(names)}: {cause}"
    )


def _header_position(sheet: Sheet, known_column: str) -> int:
    """Of the rows above the numbers that name the column, the one nearest the table's width."""
    width = sheet.width

    def misfit(row: Row) -> int:
        return abs(len(row.cells) - width)

    top: list[Row] = []
    naming: list[int] = []
    for at, row in enumerate(sheet.rows):
        numbers = sum(map(is_number, row.cells))
        if numbers == len(row.cells) > width / 2:
            break
        # Rows with text in some columns are data too, once a full header has been seen.
        if numbers and any(len(top[each].cells) >= width for each in naming) and not misfit(row):
            break
        top.append(row)
        if _matches(known_column, row.cells):
            naming.append(at)
    if naming:
        return min(naming, key=lambda at: (misfit(top[at]), -at))
    # A data frame without column names is saved with the header 0, 1, 2, ….
    for cells in [row.cells for row in sheet.rows[len(top) : len(top) + 1]]:
        if len(cells) == width and counts_up(cells, 0):
            return len(top)
    if not top:
        raise InputError(f"{sheet.path} has no header, but needs one that names {known_column!r}")
    likely = min(top, key=lambda row: (len(row.cells) < width, misfit(row)))
    raise InputError(
        f"{sheet.path} has no column {known_column!r}; row {likely.line} names "
        f"{listed(likely.cells)} ({sheet.splitting})"
    )


def _matches(name: str, names: list[str]) -> list[str]:
    wanted = _plain(name)
    return [other for other in names if _plain(other) == wanted]


def _plain(name: str) -> str:
    """A name without what the eye passes over: case, runs of spaces, and savetxt's "# "."""
    return " ".join(unicodedata.normalize("NFC", name).casefold().split()).removeprefix("# ")


def _repeated(names: list[str]) -> str | None:
    return next((name for name, count in Counter(names).items() if count > 1), None)
