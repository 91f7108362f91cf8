"""Tables with named columns, from delimited text or .npy."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rkhs_ref import inputs
from rkhs_ref.arithmetic.arrays import FloatArray
from rkhs_ref.errors import InputError
from rkhs_ref.interop.cells import Row, Sheet, is_number, read_sheet
from rkhs_ref.interop.files import FilePath, naming_failures


@dataclass(frozen=True, eq=False)
class Table:
    """The columns of a .npy file are named 0, 1, 2 and so on."""

    path: FilePath
    names: list[str]
    # The line numbers of the title above the header.
    title: list[int]
    _body: Sheet | NDArray[Any]

    def find(self, name: str) -> str:
        """The column that `name` means, in any letter case."""
        matches = _matches(name, self.names)
        if len(matches) != 1:
            fault = "several columns called" if matches else "no column"
            raise InputError(f"{self.path} has {fault} {name!r}; its columns are {self.names}")
        return matches[0]

    def values(self, names: list[str]) -> FloatArray:
        """These columns, each cell as its nearest float. Other columns may hold anything."""
        columns = {self.names.index(self.find(name)): repr(name) for name in names}
        if not isinstance(self._body, Sheet):
            return inputs.float_array(str(self.path), self._body[:, list(columns)])
        if len(columns) < len(names):
            raise InputError(f"the columns {names} of {self.path} must all differ")
        texts = self._body.numbers(self._body.rows, columns)
        values = np.array([[float(text) for text in row] for row in texts])
        for row, column in np.argwhere(np.isinf(values))[:1]:
            raise InputError(
                f"{self.path}, row {self._body.rows[row].line}, column {names[column]!r} is "
                f"{texts[row][column]}, but must be within the range of float64"
            )
        return values


def read_table(path: FilePath, known_column: str) -> Table:
    """The header is the row that names `known_column`. Rows above it are a title."""
    if is_npy(path):
        array = read_npy(path)
        if array.ndim != 2 or not array.size:
            raise InputError(f"{path} has shape {array.shape}, but must be a table with rows")
        return Table(path, [str(index) for index in range(array.shape[1])], [], array)
    sheet = read_sheet(path)
    start = _header_position(sheet, known_column)
    header, body = sheet.rows[start], sheet.rows[start + 1 :]
    names = header.cells
    if "" in names:
        raise InputError(
            f"{path}, row {header.line}, column {names.index('') + 1} has no name. If it is a row "
            "index, save the table without it"
        )
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise InputError(f"{path}, row {header.line} names the column {repeated[0]!r} twice")
    if not body:
        raise InputError(f"{path} has no rows below its header in row {header.line}")
    for line, cells in body:
        if len(cells) > len(names):
            raise InputError(
                f"{path}, row {line} has {len(cells)} cells, but the header in row {header.line} "
                f"has {len(names)}"
            )
    return Table(path, names, [row.line for row in sheet.rows[:start]], sheet._replace(rows=body))


def is_npy(path: FilePath) -> bool:
    return Path(path).suffix.lower() == ".npy"


def read_npy(path: FilePath) -> NDArray[Any]:
    with naming_failures("read", path):
        try:
            # Mapping checks the header against the file's length, and refuses pickled objects.
            return np.array(np.lib.format.open_memmap(Path(path), mode="r"))
        except (ValueError, EOFError, SyntaxError, OverflowError) as error:
            raise InputError(f"{path} is not a .npy file of plain numbers: {error}") from None


def _header_position(sheet: Sheet, known_column: str) -> int:
    """Of the rows above the numbers that name the column, the one nearest the table's width."""
    width = sheet.width

    def is_data(row: Row) -> bool:
        return 2 * len(row.cells) > width and all(map(is_number, row.cells))

    end = next((at for at, row in enumerate(sheet.rows) if is_data(row)), len(sheet.rows))
    top = sheet.rows[:end]
    naming = [at for at, row in enumerate(top) if _matches(known_column, row.cells)]
    if naming:
        return min(naming, key=lambda at: (abs(len(top[at].cells) - width), -at))
    # A data frame without column names is saved with the header 0, 1, 2, ….
    if end < len(sheet.rows) and sheet.rows[end].cells == [str(index) for index in range(width)]:
        return end
    if not top:
        raise InputError(f"{sheet.path} has no header, but needs one that names {known_column!r}")
    likely = min(top, key=lambda row: abs(len(row.cells) - width))
    raise InputError(
        f"{sheet.path} has no column {known_column!r}; row {likely.line} names {likely.cells}"
    )


def _matches(name: str, names: list[str]) -> list[str]:
    if name in names:
        return [name]
    return [other for other in names if other.casefold() == name.strip().casefold()]
