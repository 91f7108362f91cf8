"""Matrices and vectors with no column names, from delimited text or .npy."""

from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from itertools import takewhile
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rkhs_ref.arithmetic.exact import objects
from rkhs_ref.errors import InputError
from rkhs_ref.interop.cells import Row, is_number, read_sheet
from rkhs_ref.interop.files import FilePath
from rkhs_ref.interop.tables import is_npy, read_npy


@dataclass(frozen=True, eq=False)
class Matrix:
    values: NDArray[Any]
    # The line numbers of the text above the numbers.
    title: list[int]
    _texts: list[list[str]]

    def print_error(self) -> float:
        """The most that rounding to the printed digits can have moved an eigenvalue.

        A format such as %g drops trailing zeros, so the longest entries show the precision.
        """
        if not any(_is_decimal(text) for row in self._texts for text in row):
            return 0.0
        entries = [[Decimal(text) for text in row if "/" not in text] for row in self._texts]
        forms = [entry.as_tuple() for row in entries for entry in row]
        digits = max(len(form.digits) for form in forms)
        finest = min(int(form.exponent) for form in forms)

        def half_unit(entry: Decimal) -> Decimal:
            return Decimal(5).scaleb(
                max(finest, entry.adjusted() + 1 - digits if entry else finest) - 1
            )

        return float(max(sum(map(half_unit, row)) for row in entries))


def read_matrix(path: FilePath, *, as_written: bool = False) -> Matrix:
    """Integers and fractions are exact. Decimals become the nearest floats unless `as_written`."""
    if is_npy(path):
        return Matrix(read_npy(path), [], [])
    sheet = read_sheet(path)
    title = list(takewhile(lambda row: _is_heading(row, sheet.width), sheet.rows))
    body = sheet.rows[len(title) :]
    if not body:
        shown = f"; row {title[-1].line} holds {title[-1].cells[:4]}" if title else ""
        raise InputError(f"{path} has no row of numbers{shown}")
    width = max(len(row.cells) for row in body)
    texts = sheet.numbers(body, {index: str(index + 1) for index in range(width)}, fractions=True)
    entries = [_number(text, as_written) for row in texts for text in row]
    values = objects(entries, (len(texts), width))
    # Whole numbers beside floats are floats printed without their point.
    kinds = set(map(type, entries))
    short = all(abs(entry) < 2**53 for entry in entries if type(entry) is int)
    if Fraction not in kinds and short:
        values = values.astype(np.float64 if float in kinds else np.int64)
    return Matrix(values, [row.line for row in title], texts)


def read_vector(path: FilePath) -> Matrix:
    """One column or one row."""
    matrix = read_matrix(path)
    if matrix.values.size not in matrix.values.shape:
        raise InputError(
            f"{path} has shape {matrix.values.shape}, but must be one column or one row of "
            "numbers, with points as decimal marks"
        )
    return Matrix(matrix.values.ravel(), matrix.title, [])


def _is_heading(row: Row, width: int) -> bool:
    mostly_text = 2 * sum(map(is_number, row.cells)) < len(row.cells)
    return not is_number(row.cells[0]) and (mostly_text or len(row.cells) != width)


def _is_decimal(text: str) -> bool:
    return "." in text or "e" in text or "E" in text


def _number(text: str, as_written: bool) -> int | float | Fraction:
    if "/" in text:
        return Fraction(text)
    if not _is_decimal(text):
        return int(text)
    return Fraction(text) if as_written else float(text)
