"""The labels of data frames. Entries are taken by position, so the labels must agree with that."""

from collections.abc import Hashable
from typing import TypeAlias

from rkhs_ref.core.errors import InputError
from rkhs_ref.core.inputs import shown

Labels: TypeAlias = tuple[Hashable, ...] | None


def column_labels(value: object) -> Labels:
    """A frame's column labels, or None for an array or a list."""
    columns = getattr(value, "columns", None)
    return None if columns is None else tuple(columns)


def row_labels(value: object) -> Labels:
    """The index of a frame or a series, or None for an array or a list."""
    # Lists and tuples have a method of this name.
    index = getattr(value, "index", None)
    return None if index is None or callable(index) else tuple(index)


def require_columns(name: str, value: object, expected: Labels) -> None:
    """A frame has the `expected` columns in their order, unless one side has no names."""
    require_column_labels(name, column_labels(value), expected)


def require_column_labels(name: str, found: Labels, expected: Labels) -> None:
    if found is None or expected is None or _texts(found) == _texts(expected):
        return
    # A frame made from an array has the columns 0, 1, …, which name nothing.
    numbered = tuple(range(len(expected)))
    if numbered not in (found, expected) or set(found) == set(expected):
        raise InputError(
            f"{name} has the columns {shown([*found])}, but must have {shown([*expected])}, in "
            "that order; select them, or pass .to_numpy() to go by position"
        )


def require_rows(expected: Labels = None, /, **values: object) -> None:
    """The values that have an index have the same one, which is `expected` if that is given."""
    owner = "the data"
    for name, value in values.items():
        if (found := row_labels(value)) is None:
            continue
        if expected is None:
            owner, expected = name, found
        # A difference in length is left to the check of shapes.
        if found == expected or len(found) != len(expected):
            continue
        for row, (ours, theirs) in enumerate(zip(_texts(found), _texts(expected), strict=True)):
            if ours != theirs:
                raise InputError(
                    f"{name}'s index has {ours} at row {row}, where {owner}'s has {theirs}, but "
                    "they must agree; reindex it, or pass .to_numpy() to go by position"
                )


def require_one_order(name: str, index: Labels, header: Labels) -> None:
    """If a matrix's rows and columns have the same labels, they have them in the same order."""
    rows, columns = _texts(index or ()), _texts(header or ())
    if rows != columns and sorted(rows) == sorted(columns):
        raise InputError(
            f"{name} has the rows {shown(rows)} and the columns {shown(columns)}, but must have "
            "both in one order"
        )


def _texts(labels: tuple[Hashable, ...]) -> list[str]:
    """Labels are compared as text, as a file turns 1 into "1", and NaN differs from itself."""
    return [str(label) for label in labels]
