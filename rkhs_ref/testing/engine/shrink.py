"""Making a failing case a few short numbers.

The effort is counted in table sizes and not in seconds, so every run gives the same witness.
"""

import math
from collections.abc import Iterable, Iterator
from itertools import takewhile

import numpy as np

from rkhs_ref.core.arithmetic.arrays import FloatArray
from rkhs_ref.testing.engine.case import C, Finding, Tables
from rkhs_ref.testing.engine.text import literal

# An attempt costs this much, plus one for each pair of rows.
_ATTEMPT_COST = 2000
_SHORT_TABLE = 40
# A violation that is more severe than this is no clearer.
_GLARING = 1e12


def shrink(finding: Finding[C], attempts: int, keep: float) -> Finding[C]:
    """The simplest finding in reach whose severity is at least the first one's to the `keep`."""
    least = min(finding.violation.severity, _GLARING) ** keep
    budget = attempts * _ATTEMPT_COST
    seen: set[tuple[bytes, ...]] = set()

    def accept(case: C | None) -> bool:
        nonlocal finding, budget
        budget -= _ATTEMPT_COST + (size(case.tables) // 4 if case else 0)
        if (found := finding.repeated(case)) and found.violation.severity >= least:
            finding = found
        return finding is found

    def improve(candidates: Iterable[Tables]) -> bool:
        current = _complexity(finding.case.tables)
        for tables in takewhile(lambda _: budget > 0, candidates):
            key = tuple(table.tobytes() for table in tables)
            if key not in seen and all(np.isfinite(table).all() for table in tables):
                seen.add(key)
                if _complexity(tables) < current and accept(finding.case.rebuilt(tables)):
                    return True
        return False

    before = None
    while before is not finding:
        before = finding
        while improve(finding.violation.leads) or improve(_with_equal_rows(finding.case.tables)):
            pass
        for which in range(len(finding.case.tables)):
            count = len(finding.case.tables[which]) // 2
            while count:
                if not improve(_with_fewer_rows(finding.case.tables, which, count)):
                    count //= 2
        while budget > 0 and any(map(accept, finding.case.simpler())):
            seen.clear()
        while any(improve(way(finding.case.tables)) for way in (_all_simpler, _one_simpler)):
            pass
    return finding


def significant(values: FloatArray | float, digits: int) -> FloatArray:
    """The floats that the values' leading decimal digits spell."""
    rounded = [float(f"{value:.{digits}g}") for value in np.ravel(values)]
    return np.asarray(np.reshape(rounded, np.shape(values)) + 0.0)


def size(tables: Tables) -> int:
    return len(tables[0]) * len(tables[-1])


def _complexity(tables: Tables) -> tuple[int, int, float]:
    """Rows, then the characters in the distinct rows, then their size."""
    distinct = [row for table in tables for row in {*map(tuple, table.tolist())}]
    numbers = [value for row in distinct for value in row]
    characters = sum(len(literal(value)) for value in numbers)
    return sum(map(len, tables)), characters, math.fsum(map(abs, numbers))


def _replacing(tables: Tables, which: int, table: FloatArray) -> Tables:
    return (*tables[:which], table, *tables[which + 1 :])


def _with_fewer_rows(tables: Tables, which: int, count: int) -> Iterator[Tables]:
    table = tables[which]
    starts = range(0, len(table), count) if count < len(table) else range(0)
    # A long table gets a sample of the places, which leaves effort for its numbers.
    for start in reversed(starts[:: 1 + len(starts) // _SHORT_TABLE]):
        yield _replacing(tables, which, np.delete(table, slice(start, start + count), axis=0))


def _with_equal_rows(tables: Tables) -> Iterator[Tables]:
    """A fault that needs many rows seldom needs them to differ."""
    for which, table in enumerate(tables):
        if (n := len(table)) > 8:
            for kept in ([], [n - 1], [n // 2], [1, n // 2, n - 1]):
                filled = np.repeat(table[:1], n, axis=0)
                filled[kept] = table[kept]
                yield _replacing(tables, which, filled)


def _all_simpler(tables: Tables) -> Iterator[Tables]:
    """Every number at once: shifted, mirrored, rescaled and rounded, or a column made zero."""
    widths, cuts = [table.shape[1] for table in tables], np.cumsum([*map(len, tables)])[:-1]
    whole = np.vstack(
        [np.pad(table, [(0, 0), (0, max(widths) - table.shape[1])]) for table in tables]
    )
    distinct, rows = np.unique(whole, axis=0, return_inverse=True)

    def split(values: FloatArray) -> Tables:
        parts = np.split(significant(values, 15)[rows.ravel()], cuts)
        return tuple(part[:, :width] for part, width in zip(parts, widths, strict=True))

    for values in (distinct - distinct.min(axis=0), np.abs(distinct), distinct):
        yield split(values)
        if not values.any():
            continue
        largest = np.abs(values).max()
        top = 10.0 ** np.floor(np.log10(largest))
        smallest = np.abs(values[np.abs(values) >= largest / 64]).min()
        for unit in (1.0, *map(float, significant(smallest * np.array([1, 0.7, 1.5]), 1))):
            yield split(np.round(values / smallest) * unit)
        for step in top * np.array([10, 1, 0.5, 0.1, 0.01, 1e-3, 1e-4, 1e-6, 1e-8]):
            yield split(np.round(values / step) * step)
    for digits in (1, 2, 3):
        yield split(significant(distinct, digits))
    for column in range(min(whole.shape[1], _SHORT_TABLE)):
        yield split(distinct * (np.arange(whole.shape[1]) != column))


def _one_simpler(tables: Tables) -> Iterator[Tables]:
    """One number of one row, and of the rows that equal it."""
    for which, table in enumerate(tables):
        distinct = np.unique(table, axis=0)
        for row in distinct if distinct.size <= _SHORT_TABLE else ():
            for column, value in enumerate(row):
                shorter = (float(significant(value, digits)) for digits in (1, 2, 3))
                for simpler in (0.0, 1.0, abs(value), *shorter):
                    changed = table.copy()
                    changed[(table == row).all(axis=1), column] = simpler
                    yield _replacing(tables, which, changed)
