"""Telling a table's numeric features from its factors and its identifiers."""

import re
from collections.abc import Sequence
from typing import Literal, TypeAlias

from rkhs_ref.core.errors import InputError
from rkhs_ref.core.inputs import shown
from rkhs_ref.formats.tables.header import plain
from rkhs_ref.formats.tables.numbers import is_missing, is_number
from rkhs_ref.formats.tables.tables import Table

Role: TypeAlias = Literal["number", "factor", "identifier", "empty"]

# Each level adds a column to X.
MAX_LEVELS = 500
# Up to this many values are a factor's levels, however few rows each has.
_FEW_LEVELS = 12
# Such as id, "Patient ID" and userId, and what pandas and R call row names that they read back.
_IDENTIFIER_NAME = re.compile(
    r"(?i:(.*[^a-z])?id|id[^a-z].*|row ?(names?|number)|unnamed: \d+)|.*[a-z]I[dD]|\.\.\.\d+"
)
# A number with a currency or a percent sign, or in an accountant's brackets.
_AMOUNT = re.compile(r"[-+−(]?\s*([$€£¥₹]\s*[-−(]?\d[\d.,'\s]*|\d[\d.,'\s]*[$€£¥₹%)])\)?")
# A number with a unit, such as "3 kg".
_QUANTITY = re.compile(r"[-+−]?\d[\d.,]*\s*[^\W\d]{1,5}[²³]?(/\w{1,3})?|[-+−]?\d[\d.,]*\s*°[CF]?")


def role(table: Table, name: str) -> Role:
    """Refuses a column that is numbers in the main, so that a stray word makes no factor."""
    cells = table.cells(name)
    values = {cell for cell in set(cells) if not is_missing(cell)}
    if not values:
        return "empty"
    present = [cell for cell in cells if cell in values]
    all_distinct = len(values) == len(present) > 1
    words = {value for value in values if not is_number(value)}
    if not words:
        numbered = all_distinct and all(map(str.isdigit, values))
        return "identifier" if numbered and _IDENTIFIER_NAME.fullmatch(name) else "number"
    many = len(values) > _FEW_LEVELS
    identifies = all_distinct or (many and 2 * len(values) > len(present))
    if identifies and _IDENTIFIER_NAME.fullmatch(name):
        return "identifier"
    measured = all(map(_AMOUNT.fullmatch, words)) or (
        (many or all_distinct) and all(map(_QUANTITY.fullmatch, words))
    )
    if not measured and identifies and 2 * len(words) > len(values):
        return "identifier"
    if measured or words != values:
        row = next(row for row, cell in enumerate(cells) if cell in words)
        raise InputError(
            f"{table.place(row, name)} is {shown(cells[row])}, but must be a finite number, with "
            f"no unit or word. If the column holds categories, add --factor {name!r}"
        )
    spellings: dict[str, str] = {}
    for word in sorted(words):
        # "Yes" and "yes" are one level, but the genotypes "AA" and "aa" are two.
        if (other := spellings.setdefault(plain(word).rstrip("."), word)) != word:
            raise InputError(
                f"{table.place(cells.index(word), name)} is {shown(word)}, and row "
                f"{table.lines[cells.index(other)]} has {shown(other)}. Spell them alike, or add "
                f"--factor {name!r} to keep them as two levels"
            )
    return "factor"


def factor_levels(table: Table, name: str) -> list[str]:
    levels = distinct_values(table.cells(name))
    if len(levels) > MAX_LEVELS:
        raise InputError(
            f"{table.path}, column {name!r} has {len(levels)} levels, but a factor may have at "
            f"most {MAX_LEVELS}. To leave it out, add --drop {name!r}"
        )
    return levels


def distinct_values(cells: Sequence[str]) -> list[str]:
    return sorted(cell for cell in set(cells) if not is_missing(cell))
