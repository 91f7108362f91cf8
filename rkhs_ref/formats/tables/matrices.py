"""Matrices and vectors with no column names, from delimited text or .npy."""

import math
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rkhs_ref.core import frames
from rkhs_ref.core.arithmetic.exact import objects
from rkhs_ref.core.errors import InputError
from rkhs_ref.formats.files import FilePath
from rkhs_ref.formats.tables.header import find_layout, heading_notes
from rkhs_ref.formats.tables.numbers import read_numbers
from rkhs_ref.formats.tables.sheets import DEFAULT_DIALECT, Dialect, read_sheet
from rkhs_ref.formats.tables.tables import is_npy, read_npy


@dataclass(frozen=True, eq=False)
class Matrix:
    values: NDArray[Any]
    # What was left out in reading.
    notes: list[str]
    _texts: list[list[str]]

    def print_error(self) -> float:
        """The most that rounding to the printed digits can have moved an eigenvalue.

        A format such as %g drops trailing zeros, so the longest entries show the precision. No
        verdict rests on this: it only suggests a tolerance.
        """
        if not any(_is_decimal("".join(row)) for row in self._texts):
            return 0.0
        printed = self._texts
        if self.values.dtype == object:
            printed = [["0" if "/" in text else text for text in row] for row in printed]
        sizes = np.abs(np.array(printed if self.values.dtype == object else self.values, float))
        if not np.isfinite(sizes).all() or not sizes.any():
            return math.inf
        digits = np.array([_significant_digits(row) for row in printed])
        with np.errstate(divide="ignore"):
            places = np.floor(np.log10(sizes)) + 1
        last_places = np.maximum(places - digits.max(), (places - digits)[sizes > 0].min())
        return float((10.0**last_places / 2).sum(axis=1).max())


def read_matrix(
    path: FilePath, dialect: Dialect = DEFAULT_DIALECT, *, as_written: bool = False
) -> Matrix:
    """Integers and fractions are exact. Decimals become the nearest floats unless `as_written`."""
    if is_npy(path):
        return Matrix(read_npy(path), [], [])
    layout = find_layout(read_sheet(path, dialect))
    body, heading = layout.body, [*layout.title, *filter(None, [layout.header])]
    if not body.rows:
        last = f"row {heading[-1].line} holds {heading[-1].cells[:4]}"
        raise InputError(f"{path} has no row of numbers; {last} ({body.splitting})")
    notes, first = heading_notes(body, heading), 0
    if layout.header and layout.has_row_names:
        frames.require_one_order(str(path), tuple(body.column(0)), tuple(layout.header.cells[1:]))
        notes, first = [*notes, f"{path}: column 1 was read as labels"], 1
    width = max(first + 1, *(len(row.cells) for row in body.rows))
    columns = {index: str(index + 1) for index in range(first, width)}
    texts = read_numbers(body, columns, fractions=True)
    return Matrix(_values(texts, as_written), notes, texts)


def read_vector(path: FilePath, dialect: Dialect = DEFAULT_DIALECT) -> Matrix:
    """One column or one row."""
    matrix = read_matrix(path, dialect)
    if matrix.values.size not in matrix.values.shape:
        raise InputError(
            f"{path} has shape {matrix.values.shape}, but must be one column or one row of "
            "numbers. If its commas are decimal marks, add --delimiter semicolon"
        )
    return replace(matrix, values=matrix.values.ravel(), _texts=[])


def _values(texts: list[list[str]], as_written: bool) -> NDArray[Any]:
    decimals = any(_is_decimal("".join(row)) for row in texts)
    if not (as_written and decimals) and not any("/" in "".join(row) for row in texts):
        floats = np.array(texts, dtype=np.float64)
        # Whole numbers beside floats are floats printed without their point, unless they are long.
        if all(_is_decimal(texts[i][j]) for i, j in np.argwhere(np.abs(floats) >= 2**53).tolist()):
            return floats if decimals else floats.astype(np.int64)
    entries = [_number(text, as_written) for row in texts for text in row]
    return objects(entries, (len(texts), len(texts[0])))


def _significant_digits(texts: list[str]) -> list[int]:
    bare = " ".join(texts).replace(".", "").lower().split(" ")
    return [len(text.partition("e")[0].lstrip("+-0")) for text in bare]


def _is_decimal(text: str) -> bool:
    return "." in text or "e" in text or "E" in text


def _number(text: str, as_written: bool) -> int | float | Fraction:
    if "/" in text:
        return Fraction(text)
    if not _is_decimal(text):
        return int(text)
    return Fraction(text) if as_written else float(text)
