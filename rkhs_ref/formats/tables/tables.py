"""Tables with named columns, from delimited text or .npy."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from rkhs_ref.core import inputs
from rkhs_ref.core.arithmetic.arrays import FloatArray, Mask
from rkhs_ref.core.errors import InputError
from rkhs_ref.formats.files import FilePath, naming_failures
from rkhs_ref.formats.tables.header import Layout, find_layout, heading_notes, matches
from rkhs_ref.formats.tables.numbers import is_missing, is_number, read_numbers
from rkhs_ref.formats.tables.sheets import DEFAULT_DIALECT, Dialect, Row, Sheet, read_sheet

_SHOWN_ITEMS = 20


@dataclass(frozen=True, eq=False)
class Table:
    """A column with no name is called #3 if it is the third. Those of a .npy file are 0, 1, …."""

    path: FilePath
    names: list[str]
    unnamed: list[str]
    # Where each row stands in the file, counting from 1.
    lines: list[int]
    # Whether the first column only labels the rows.
    has_row_names: bool
    # What was left out in reading.
    notes: list[str]
    body: Sheet | NDArray[Any]

    def find(self, name: str) -> str:
        """The column that `name` means, in any letter case."""
        found = [name] if name in self._positions else matches(name, self.names)
        if len(found) != 1:
            fault = "several columns called" if found else "no column"
            raise InputError(
                f"{self.path} has {fault} {name!r}; its columns are {listed(self.names)}"
            )
        return found[0]

    def place(self, row: int, name: str) -> str:
        return f"{self.path}, row {self.lines[row]}, column {name!r}"

    def cells(self, name: str) -> list[str]:
        """One column, as it is written."""
        index = self._positions[self.find(name)]
        if isinstance(self.body, Sheet):
            return self.body.column(index)
        return [str(entry) for entry in self.body[:, index]]

    def values(self, names: Sequence[str]) -> FloatArray:
        """These columns, each cell as its nearest float. Other columns may hold anything."""
        found = [self.find(name) for name in names]
        if repeated := first_repeated(found):
            raise InputError(f"the column {repeated!r} of {self.path} cannot serve twice")
        columns = {self._positions[name]: repr(name) for name in found}
        if not columns:
            return np.empty((len(self.lines), 0))
        if not isinstance(self.body, Sheet):
            # Blanking the other columns keeps the file's own positions in any message.
            chosen = np.zeros_like(self.body)
            chosen[:, list(columns)] = self.body[:, list(columns)]
            return inputs.float_array(str(self.path), chosen)[:, list(columns)]
        texts = read_numbers(self.body, columns)
        values = np.array(texts, dtype=np.float64)
        for row, column in np.argwhere(np.isinf(values))[:1]:
            raise InputError(
                f"{self.place(row, found[column])} is {texts[row][column]}, but must be within "
                "the range of float64"
            )
        return values

    def without(self, rows: Mask, reason: str) -> Self:
        """The other rows, and a note that counts these."""
        if rows.all():
            raise InputError(f"{self.path} has no row left, as every row {reason}")
        if not rows.any():
            return self
        kept = (~rows).tolist()
        body: Sheet | NDArray[Any] = (
            self.body._replace(rows=list(compress(self.body.rows, kept)))
            if isinstance(self.body, Sheet)
            else self.body[~rows]
        )
        gone = list(compress(self.lines, rows))
        note = (
            f"{self.path}: left out {len(gone)} of {len(rows)} rows, since each {reason}: "
            f"{listed(gone)}"
        )
        lines = list(compress(self.lines, kept))
        return replace(self, lines=lines, notes=[*self.notes, note], body=body)

    def without_incomplete_rows(self, names: Sequence[str]) -> Self:
        missing = [list(map(is_missing, self.cells(name))) for name in names]
        return self.without(np.any(missing, axis=0), "has a missing value")

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {name: index for index, name in enumerate(self.names)}


def read_table(path: FilePath, known_column: str, dialect: Dialect = DEFAULT_DIALECT) -> Table:
    """The header is the row that names `known_column`. Rows above it are a title."""
    if is_npy(path):
        array = read_npy(path)
        if array.ndim != 2 or not array.size:
            raise InputError(f"{path} has shape {array.shape}, but must be a table with rows")
        numbers = [str(index) for index in range(array.shape[1])]
        return Table(path, numbers, [], list(range(1, len(array) + 1)), False, [], array)
    layout = find_layout(read_sheet(path, dialect), known_column)
    header, body = layout.header, layout.body
    if header is None:
        raise _no_header(layout, known_column)
    if not body.rows:
        raise InputError(f"{path} has no rows below its header in row {header.line}")
    names = [name or f"#{position}" for position, name in enumerate(header.cells, 1)]
    if repeated := first_repeated(names):
        raise InputError(f"{path}, row {header.line} names the column {repeated!r} twice")
    for row in body.rows:
        if not len(row.cells) <= len(names) <= row.written:
            raise _wrong_length(body, row, header.line, names)
    notes, lines = heading_notes(body, layout.title), [row.line for row in body.rows]
    # In a single column, an empty row may be a missing value.
    if len(names) == 1 and (empty := lines[-1] - header.line - len(lines)):
        notes.append(f"{path}: {empty} empty rows were passed over")
    unnamed = [name for name, cell in zip(names, header.cells, strict=True) if not cell]
    return Table(path, names, unnamed, lines, layout.has_row_names, notes, body)


def is_npy(path: FilePath) -> bool:
    return Path(path).suffix.lower() == ".npy"


def read_npy(path: FilePath) -> NDArray[Any]:
    with naming_failures("read", path):
        try:
            # Mapping checks the header against the file's length, and refuses pickled objects.
            return np.array(np.lib.format.open_memmap(Path(path), mode="r"))
        except (ValueError, EOFError, SyntaxError, OverflowError) as error:
            raise InputError(f"{path} is not a .npy file of plain numbers: {error}") from None


def listed(items: Sequence[object]) -> str:
    more = len(items) - _SHOWN_ITEMS
    return f"{list(items[:_SHOWN_ITEMS])}" + (f" and {more} more" if more > 0 else "")


def first_repeated(names: Sequence[str]) -> str | None:
    return next((name for name, count in Counter(names).items() if count > 1), None)


def _no_header(layout: Layout, known_column: str) -> InputError:
    sheet = layout.body._replace(rows=layout.title + layout.body.rows)
    if not layout.title:
        return InputError(f"{sheet.path} has no header, but needs one that names {known_column!r}")
    # A header has no numbers, and may be one cell short.
    worded = [row for row in layout.title if not any(map(is_number, row.cells))] or layout.title
    width = sheet.width
    likely = min(worded, key=lambda row: abs(len(row.cells) - width))
    return InputError(
        f"{sheet.path} has no column {known_column!r}; row {likely.line} names "
        f"{listed(likely.cells)} ({sheet.splitting})"
    )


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
