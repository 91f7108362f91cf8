"""Finding a failing input, and making it a few short numbers.

An input is a tuple of tables with one point a row. The effort is counted in table sizes and not in
seconds, so every run gives the same witness.
"""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import TypeAlias

import numpy as np

from rkhs_ref.core.arithmetic.arrays import FloatArray
from rkhs_ref.testing.report import Failure
from rkhs_ref.testing.text import literal

Tables: TypeAlias = tuple[FloatArray, ...]

# An attempt costs this much, plus one for each pair of rows.
_ATTEMPT_COST = 2000
_SHORT_TABLE = 40


@dataclass(frozen=True)
class Finding:
    """A violation as floats see it."""

    tables: Tables
    # The violation divided by what rounding explains.
    severity: float
    # Repeats the comparison in exact arithmetic, on the values already returned.
    confirm: Callable[[], Failure | None]
    # Smaller inputs that are likely to fail too.
    leads: tuple[Tables, ...] = ()


Test: TypeAlias = Callable[[Tables], Finding | None]


def first_clear_finding(cases: Iterable[Tables], test: Test, look_ahead: int) -> Finding | None:
    """A sweep meets a fault at its faint edge, so the next few cases are tried as well."""
    findings = map(test, cases)
    first = next(filter(None, findings), None)
    if first is None:
        return None
    later = filter(None, islice(findings, look_ahead))
    return max([first, *later], key=lambda found: found.severity / _pairs(found.tables))


def shrink(finding: Finding, test: Test, attempts: int = 1500, keep: float = 0.6) -> Finding:
    """The simplest finding in reach whose severity is at least the first one's to the `keep`."""
    least, budget = min(finding.severity, 1e12) ** keep, attempts * _ATTEMPT_COST
    seen: set[tuple[bytes, ...]] = set()

    def improve(candidates: Iterable[Tables]) -> bool:
        nonlocal finding, budget
        current = _complexity(finding.tables)
        for tables in candidates:
            if budget <= 0:
                break
            key = tuple(table.tobytes() for table in tables)
            if key in seen or not all(np.isfinite(table).all() for table in tables):
                continue
            seen.add(key)
            if _complexity(tables) < current:
                budget -= _ATTEMPT_COST + _pairs(tables) // 4
                if (found := test(tables)) and found.severity >= least:
                    finding = found
                    return True
        return False

    def remove_rows(which: int) -> None:
        size = len(finding.tables[which]) // 2
        while size:
            if not improve(_with_fewer_rows(finding.tables, which, size)):
                size //= 2

    before = None
    while before is not finding:
        before = finding
        while improve(finding.leads) or improve(_with_equal_rows(finding.tables)):
            pass
        for which in range(len(finding.tables)):
            remove_rows(which)
        while improve(_all_simpler(finding.tables)) or improve(_one_simpler(finding.tables)):
            pass
    return finding


def significant(values: FloatArray | float, digits: int) -> FloatArray:
    """The floats that the values' leading decimal digits spell."""
    rounded = [float(f"{value:.{digits}g}") for value in np.ravel(values)]
    return np.asarray(np.reshape(rounded, np.shape(values)) + 0.0)


def _pairs(tables: Tables) -> int:
    return len(tables[0]) * len(tables[-1])


def _complexity(tables: Tables) -> tuple[int, int, float]:
    """Rows, then the characters in the distinct rows, then their size."""
    distinct = [row for table in tables for row in {*map(tuple, table.tolist())}]
    numbers = [value for row in distinct for value in row]
    characters = sum(len(literal(value)) for value in numbers)
    return sum(map(len, tables)), characters, math.fsum(map(abs, numbers))


def _replacing(tables: Tables, which: int, table: FloatArray) -> Tables:
    return (*tables[:which], table, *tables[which + 1 :])


def _with_fewer_rows(tables: Tables, which: int, size: int) -> Iterator[Tables]:
    table = tables[which]
    starts = range(0, len(table), size) if size < len(table) else range(0)
    # A long table gets a sample of the places, which leaves effort for its numbers.
    for start in reversed(starts[:: 1 + len(starts) // _SHORT_TABLE]):
        yield _replacing(tables, which, np.delete(table, slice(start, start + size), axis=0))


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
    whole, cuts = np.vstack(tables), np.cumsum([len(table) for table in tables])[:-1]
    distinct, rows = np.unique(whole, axis=0, return_inverse=True)

    def split(values: FloatArray) -> Tables:
        return tuple(np.split(significant(values, 15)[rows.ravel()], cuts))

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
