"""Finding the title, the header and the row names of a table or a matrix."""

import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

from rkhs_ref.formats.tables.numbers import is_missing, is_number
from rkhs_ref.formats.tables.sheets import Row, Sheet

# These fill the place of a number, and must not pass for a heading.
_NOT_FINITE = re.compile(r"[-+]?(nan|inf|infinity)|none", re.IGNORECASE)


class Layout(NamedTuple):
    title: list[Row]
    # It has an empty cell above any row names, even where the file leaves that out.
    header: Row | None
    body: Sheet

    @property
    def has_row_names(self) -> bool:
        """Whether the first column has no name and labels the rows, as in a saved data frame."""
        if self.header is None or self.header.cells[0]:
            return False
        labels = self.body.column(0)
        measured = any(is_number(label) and not label.isdigit() for label in labels)
        return all(labels) and (not measured or all(row.quoted for row in self.body.rows))


def find_layout(sheet: Sheet, known_column: str | None = None) -> Layout:
    """Of the rows above the data that could be the header, take the one nearest the data's width.

    With `known_column`, those are the rows that name it, and the data may hold text.
    """
    width = sheet.width
    top: list[Row] = []
    candidates: list[Row] = []
    for row in sheet.rows:
        names_it = known_column is not None and bool(matches(known_column, row.cells))
        if known_column is None:
            is_data = _starts_a_matrix(row, width)
        else:
            below_header = not names_it and any(len(each.cells) >= width for each in candidates)
            is_data = (below_header and len(row.cells) >= width) or (
                len(row.cells) > width / 2 and all(map(is_number, row.cells))
            )
        if is_data:
            break
        top.append(row)
        if names_it or (known_column is None and len(row.cells) >= width - 1):
            candidates.append(row)
    rest = sheet.rows[len(top) :]
    if rest and not (known_column and candidates) and _numbers_the_columns(rest, known_column):
        top, candidates = [*top, rest[0]], [rest[0]]
    if not candidates:
        return Layout(top, None, sheet._replace(rows=rest))
    header = min(candidates, key=lambda row: (abs(len(row.cells) - width), -row.line))
    at = top.index(header) if known_column else len(top) - 1
    body = sheet._replace(rows=sheet.rows[at + 1 :])
    return Layout(top[:at], _aligned(top[at], body), body)


def heading_notes(sheet: Sheet, rows: Sequence[Row]) -> list[str]:
    """No row is left out without saying so."""
    lines = [row.line for row in rows]
    return [f"{sheet.path}: the text in rows {lines} was read as a heading"] if lines else []


def matches(name: str, names: Sequence[str]) -> list[str]:
    """`name` if it is among `names`, or else those that differ from it only in case or spacing."""
    wanted = plain(name)
    return [name] if name in names else [other for other in names if plain(other) == wanted]


def _starts_a_matrix(row: Row, width: int) -> bool:
    first, numbers = row.cells[0], sum(map(is_number, row.cells))
    if not first:
        return numbers > 0 and len(row.cells) == width
    if is_number(first) or is_missing(first) or _NOT_FINITE.fullmatch(first):
        return True
    return len(row.cells) == width and 2 * numbers >= width


def _numbers_the_columns(rows: list[Row], known_column: str | None) -> bool:
    """Whether the first row is a data frame's default header, and could hardly be entries."""
    first, labels = rows[0], [row.cells[0] for row in rows[1:]]
    names = first.cells if first.cells[0] else first.cells[1:]
    if known_column is not None:
        return _counts_up(names)
    if len(labels) < 2:
        return False
    if first.quoted and names == labels:
        return len(rows[1].cells) == len(names) + 1
    if first.cells[0]:
        return _counts_up(names) and len(labels) == len(names)
    return _counts_up(names) and _counts_up(labels)


def _aligned(header: Row, body: Sheet) -> Row:
    """The header with one cell for each column."""
    names = header.cells
    if not body.rows:
        return header
    # numpy.savetxt puts "# " before the header, which between spaces makes a cell of its own.
    if names[0] == "#" and body.delimiter == " " and len(names) == body.width + 1:
        return header._replace(cells=names[1:])
    # R's write.table puts nothing above the row names.
    one_short = max(len(row.cells) for row in body.rows) == len(names) + 1 and all(
        row.written > len(names) for row in body.rows
    )
    if one_short and _could_be_row_names(body):
        return header._replace(cells=["", *names])
    return header


def _could_be_row_names(body: Sheet) -> bool:
    """Rather than a column whose name was forgotten, or numbers cut at their decimal commas."""
    labels = body.column(0)
    if len(set(labels)) < len(labels):
        return False
    if all(row.quoted for row in body.rows) or not any(map(is_number, labels)):
        return True
    return all(map(str.isdigit, labels)) and body.delimiter != ","


def _counts_up(cells: Sequence[str]) -> bool:
    return all(cell == str(number) for number, cell in enumerate(cells))


def plain(name: str) -> str:
    """A name without what the eye passes over: case, runs of spaces, and savetxt's "# "."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split()).removeprefix("# ")
