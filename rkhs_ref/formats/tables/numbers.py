"""Numbers as people write them: with either decimal mark, and with thousands separators."""

import re

from rkhs_ref.core.errors import InputError
from rkhs_ref.core.inputs import shown
from rkhs_ref.formats.tables.sheets import Sheet

DECIMAL_MARKS = {"point": ".", "comma": ","}
_SEPARATORS = "'’ \N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}\N{THIN SPACE}"
# What programs write for a value that they lack.
_MISSING = re.compile(r"|\.|nan|#?n/?a|<na>|null|#\S+[!?]", re.IGNORECASE)
# A whole row is matched at once, joined by the one character that no file may hold.
_JOINT = "\0"
# The limits on digits keep the conversion to exact numbers quick.
_FRACTION = r"[-+−]?[0-9]{1,999}/[1-9][0-9]{0,999}"


class MissingCellError(InputError):
    """A cell that must hold a value is empty, or says that it has none."""


def _pattern(mark: str, *, fractions: bool) -> re.Pattern[str]:
    separator = f"[{'.,'.replace(mark, '')}{_SEPARATORS}]"
    plain = rf"[0-9]{{1,999}}+(?:[{mark}][0-9]{{0,999}}+)?+|[{mark}][0-9]{{1,999}}+"
    grouped = rf"[1-9][0-9]{{0,2}}(?:{separator}[0-9]{{3}}){{1,99}}+(?:[{mark}][0-9]{{0,999}}+)?+"
    number = rf"[-+−]?+(?:(?:{plain})(?:[eE][-+−]?+[0-9]{{1,3}}+)?+|{grouped})"
    forms = f"{number}|{_FRACTION}" if fractions else number
    cell = rf"(?>(?:{forms})(?={_JOINT}|\Z))"
    return re.compile(f"{cell}(?:{_JOINT}{cell})*")


_DECIMALS = {mark: _pattern(mark, fractions=False) for mark in ".,"}
_NUMBERS = {mark: _pattern(mark, fractions=True) for mark in ".,"}
_AS_PYTHON = {
    mark: str.maketrans(dict.fromkeys(".," + _SEPARATORS, "") | {mark: ".", "−": "-"})
    for mark in ".,"
}


def is_number(cell: str) -> bool:
    return bool(_NUMBERS["."].fullmatch(cell) or _NUMBERS[","].fullmatch(cell))


def is_missing(cell: str) -> bool:
    return bool(_MISSING.fullmatch(cell))


def read_numbers(
    sheet: Sheet, columns: dict[int, str], *, fractions: bool = False
) -> list[list[str]]:
    """These cells as Python writes numbers. `columns` maps a position to its name in errors.

    One decimal mark must serve them all, and the other mark may then group thousands.
    """
    patterns = _NUMBERS if fractions else _DECIMALS
    width = max(columns) + 1
    padded = [
        row.cells if len(row.cells) >= width else row.cells + [""] * width for row in sheet.rows
    ]
    rows = [_JOINT.join([cells[index] for index in columns]) for cells in padded]

    def first(pattern: re.Pattern[str], *, matching: bool) -> str | None:
        """The first cell that the pattern matches, or that it does not, in words."""
        for row, cells, joined in zip(sheet.rows, padded, rows, strict=True):
            if bool(pattern.fullmatch(joined)) == matching:
                at = next(at for at in columns if bool(pattern.fullmatch(cells[at])) == matching)
                found = shown(cells[at]) if cells[at] else "empty"
                return f"row {row.line}, column {columns[at]} is {found}"
        return None

    marks = _decimal_marks(sheet)
    other = marks[-1]
    mark = next((mark for mark in marks if all(map(patterns[mark].fullmatch, rows))), None)
    if mark is None:
        for row, cells in zip(sheet.rows, padded, strict=True):
            for at in columns:
                if not any(patterns[mark].fullmatch(cells[at]) for mark in marks):
                    raise _not_a_number(sheet, row.line, columns[at], cells[at])
        places = " and ".join(str(first(patterns[mark], matching=False)) for mark in marks)
        raise InputError(f"{sheet.path} mixes decimal commas and decimal points: {places}")
    both_fit = mark != other and all(map(patterns[other].fullmatch, rows))
    if both_fit and (place := first(re.compile(f".*[{other}].*"), matching=True)):
        raise InputError(
            f"{sheet.path}, {place}, where the {'comma' if other == ',' else 'point'} may mark "
            "decimals or thousands. Name the decimal mark: --decimal point, or --decimal comma"
        )
    return [joined.translate(_AS_PYTHON[mark]).split(_JOINT) for joined in rows]


def lenient_numbers(cells: list[str], sheet: Sheet) -> list[str]:
    """A column by the mark that reads the most of it, with "nan" for the rest."""
    joined, readings = _JOINT.join(cells), []
    for mark in _decimal_marks(sheet):
        pattern, as_python = _DECIMALS[mark], _AS_PYTHON[mark]
        if pattern.fullmatch(joined):
            return joined.translate(as_python).split(_JOINT)
        readings.append([c.translate(as_python) if pattern.fullmatch(c) else "nan" for c in cells])
    return min(readings, key=lambda texts: texts.count("nan"))


def _decimal_marks(sheet: Sheet) -> str:
    """Those that the file may have, the likelier first. Semicolons go with decimal commas."""
    return sheet.decimal_mark or (",." if sheet.delimiter == ";" else ".,")


def _not_a_number(sheet: Sheet, line: int, name: str, cell: str) -> InputError:
    found = shown(cell) if cell else "empty"
    message = f"{sheet.path}, row {line}, column {name} is {found}, but must be a finite number"
    if is_missing(cell):
        return MissingCellError(message)
    if sheet.decimal_mark and is_number(cell):
        return InputError(f"{message}, with {sheet.decimal_mark!r} as its decimal mark")
    if any(mark in cell for mark in ";\t|") and any(map(str.isdigit, cell)):
        return InputError(f"{message}; {sheet.splitting}")
    return InputError(message)
