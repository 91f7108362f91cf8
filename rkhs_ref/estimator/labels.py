"""Ordered labels, and their positions 0, …, M."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.utils.validation import column_or_1d

from rkhs_ref.core.arithmetic.arrays import FloatArray
from rkhs_ref.core.errors import InputError
from rkhs_ref.core.inputs import shown

_REMEDY = "use whole numbers or an ordered categorical, or list them in order as levels=[...]"


@dataclass(frozen=True, eq=False)
class Scale:
    """The levels from lowest to highest."""

    levels: NDArray[Any]
    # Whether the order was stated. If not, the levels are the whole numbers that were seen.
    stated: bool

    @classmethod
    def of(cls, y: ArrayLike, levels: ArrayLike | None) -> Self:
        if levels is not None:
            return cls(_stated(levels), True)
        # A data frame has one dtype for each column.
        dtype = getattr(y, "dtypes", getattr(y, "dtype", None))
        if hasattr(y, "columns") and dtype is not None:
            dtype = next(iter(dtype))
        if (categories := getattr(dtype, "categories", None)) is None:
            return cls(np.unique(_whole_numbers(y)), False)
        if not getattr(dtype, "ordered", False):
            raise InputError(
                f"y has the categories {shown(list(categories))} in no order, but must be "
                f"ordered: {_REMEDY}"
            )
        return cls(np.asarray(categories), True)

    def positions(self, y: ArrayLike) -> FloatArray:
        known = {level: position for position, level in enumerate(self.levels.tolist())}
        labels = _labels(y).tolist() if self.stated else _whole_numbers(y).tolist()
        for row, label in enumerate(labels):
            if label not in known:
                raise InputError(
                    f"y[{row}] is {shown(label)}, but must be one of the levels {shown([*known])}"
                )
        return np.array([known[label] for label in labels], dtype=np.float64)

    def numbers(self, y: ArrayLike) -> FloatArray:
        """What errors are measured in: positions for stated levels, else the labels themselves."""
        return self.positions(y) if self.stated else _whole_numbers(y).astype(np.float64)


def _labels(y: ArrayLike) -> NDArray[Any]:
    # NumPy would turn a list that mixes numbers and words into words.
    array = np.asarray(y, dtype=object) if isinstance(y, list | tuple) else np.asarray(y)
    return np.asarray(column_or_1d(array, warn=True)) if array.ndim != 1 else array


def _stated(levels: ArrayLike) -> NDArray[Any]:
    array = np.asarray(levels, dtype=object)
    if array.ndim != 1 or not len(array) or len(set(array)) < len(array):
        raise InputError(f"levels is {shown(levels)}, but must list each label once, in order")
    return array if any(isinstance(level, str) for level in array) else np.array(array.tolist())


def _whole_numbers(y: ArrayLike) -> NDArray[Any]:
    labels = _labels(y)
    if labels.dtype.kind in "biu":
        return labels
    for row, label in enumerate(entries := labels.tolist()):
        number = isinstance(label, int | float | np.integer | np.floating | np.bool_)
        if not number or not float(label).is_integer():
            raise InputError(
                f"y[{row}] is {shown(label)}, but labels must be present and ordered: {_REMEDY}"
            )
    return np.array(entries)
