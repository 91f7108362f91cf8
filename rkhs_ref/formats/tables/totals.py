"""Rows of totals, recognised by their sums and not by any word."""

import re

import numpy as np

from rkhs_ref.core.arithmetic.arrays import FloatArray, Mask
from rkhs_ref.core.arithmetic.rounding import UNIT
from rkhs_ref.formats.tables.numbers import lenient_numbers
from rkhs_ref.formats.tables.sheets import Sheet
from rkhs_ref.formats.tables.tables import Table

# A sum of two terms is often chance, as in the rows 1, 2, 3.
_TELLING_TERMS = 3
# Each column with such a sum is a sign of a total, and so is a label.
_ENOUGH_SIGNS = 2
# Two sums of so many, or one in the last row, are no chance, even beside means or ratios.
_CONVINCING_TERMS = 8
# The last subtotal may be followed by a grand total, and that by a mean.
_FOOTER_ROWS = 3
_DECIMALS = re.compile(r"\.([0-9]+)")


def without_totals(table: Table) -> Table:
    """Leave out a total of all other rows, wherever it is, and subtotals that run to the end."""
    if not isinstance(table.body, Sheet):
        return table
    values, rounding = _numeric_columns(table.body, range(table.has_row_names, len(table.names)))
    with np.errstate(over="ignore", invalid="ignore"):
        totals = _subtotals(values, rounding)
        # What is summed must not hold the subtotals.
        rest = np.where(totals[:, None], 0.0, np.nan_to_num(values))
        sums, terms = rest.sum(axis=0) - rest, np.count_nonzero(rest, axis=0) - (rest != 0)
        # In a table with a column of words, the last row may have its label there.
        labelled = (np.arange(len(rest)) == len(rest) - 1) & (len(rounding) < len(table.names))
        totals |= _are_sums(values, sums, terms, rounding, labelled)
    return table.without(totals, "holds the totals of others")


def _subtotals(values: FloatArray, rounding: FloatArray) -> Mask:
    """Rows that sum those since the last such row, if they do so down to the table's foot."""
    found, start = np.zeros(len(values), bool), 0
    while True:
        run = np.nan_to_num(values[start:])
        sums, terms = run.cumsum(axis=0) - run, (run != 0).cumsum(axis=0) - (run != 0)
        # One total vouches for the next, however short its group is.
        hits = _are_sums(values[start:], sums, terms, rounding, _ENOUGH_SIGNS if start else 0)
        if not hits.any():
            break
        start += int(hits.argmax()) + 1
        found[start - 1] = True
    return found & (start > len(values) - _FOOTER_ROWS)


def _are_sums(
    values: FloatArray,
    sums: FloatArray,
    terms: FloatArray,
    rounding: FloatArray,
    other_signs: Mask | int,
) -> Mask:
    """For each row, whether it holds `sums`, each of `terms` non-zero numbers. NaN is no number."""
    # Printed entries were rounded, and those errors add up like a random walk.
    slack = 2 * rounding * np.sqrt(terms) + 4 * UNIT * terms * np.abs(sums)
    agrees = (np.abs(values - sums) <= slack) & (terms > 0)
    # Agreement says little of a sum that rounding could account for a tenth of.
    telling = agrees & (10 * slack < np.abs(sums))
    labelled = np.isnan(values).any(axis=1)
    signs = (telling & (terms >= _TELLING_TERMS)).sum(axis=1) + labelled
    differing = (~agrees & ~np.isnan(values) & ((terms > 0) | (values != 0))).sum(axis=1)
    convincing = (telling & (terms >= _CONVINCING_TERMS) & _stands_out(values, sums)).sum(axis=1)
    whole_row = (differing == 0) & telling.any(axis=1) & (signs + other_signs >= _ENOUGH_SIGNS)
    is_last = np.arange(len(values)) == len(values) - 1
    return np.asarray(whole_row | (convincing + is_last >= _ENOUGH_SIGNS))


def _stands_out(values: FloatArray, sums: FloatArray) -> Mask:
    """Whether each sum is past twice every other entry of its column, as no chance sum is."""
    sizes = np.abs(np.nan_to_num(values))
    second_largest = np.sort(sizes, axis=0)[-2:][:1]
    return np.asarray(np.abs(sums) > 2 * second_largest)


def _numeric_columns(sheet: Sheet, indexes: range) -> tuple[FloatArray, FloatArray]:
    """The columns that are mostly numbers, and half a unit in the last printed place of each."""
    columns, rounding = [], []
    for index in indexes:
        texts = lenient_numbers(sheet.column(index), sheet)
        if 2 * texts.count("nan") < len(texts):
            columns.append(np.array(texts, dtype=np.float64))
            places = max(map(len, _DECIMALS.findall(" ".join(texts))), default=0)
            rounding.append(10.0**-places / 2 if places else 0.0)
    return np.array(columns).reshape(-1, len(sheet.rows)).T, np.array(rounding)
