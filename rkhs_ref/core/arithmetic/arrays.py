"""Array types, and ways to group and cut arrays."""

from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

FloatArray: TypeAlias = NDArray[np.float64]
IndexArray: TypeAlias = NDArray[np.intp]
Mask: TypeAlias = NDArray[np.bool_]
# Float64 entries, or objects that are all `fmpq`. Either way each entry is one exact number.
ExactArray: TypeAlias = NDArray[Any]
Scalar = TypeVar("Scalar", bound=np.generic)


def read_only(array: NDArray[Scalar]) -> NDArray[Scalar]:
    """A view through which `array` cannot be changed."""
    view = array.view()
    view.flags.writeable = False
    return view


def distinct_rows(rows: FloatArray) -> tuple[IndexArray, IndexArray]:
    """Return `kept` and `group` such that rows[kept][group] equals `rows`."""
    # One column with no repeat settles it, and is far quicker to sort than whole rows.
    if ((first := np.sort(rows[:, 0]))[:-1] < first[1:]).all():
        return np.arange(len(rows)), np.arange(len(rows))
    # Adding zero turns −0 into +0, so that equal rows have equal bytes.
    packed = np.ascontiguousarray(rows + 0.0)
    as_bytes = packed.view(np.dtype((np.void, packed.itemsize * packed.shape[1]))).ravel()
    _, kept, group = np.unique(as_bytes, return_index=True, return_inverse=True)
    return kept, group


def blocks(length: int, size: int) -> list[slice]:
    """Cut range(length) into consecutive slices of at most `size`."""
    return [slice(start, min(start + size, length)) for start in range(0, length, size)]


def submatrix(
    matrix: NDArray[Any], rows: IndexArray, columns: IndexArray, dtype: type | None = None
) -> NDArray[Any]:
    """matrix[rows][:, columns], taken a few rows at a time, which is faster than `np.ix_`."""
    block = np.empty((len(rows), len(columns)), dtype or matrix.dtype)
    every_column = np.array_equal(columns, np.arange(matrix.shape[1]))
    for part in blocks(len(rows), max(1, 2**15 // matrix.shape[1])):
        stripe = matrix.take(rows[part], 0)
        block[part] = stripe if every_column else stripe.take(columns, 1, mode="clip")
    return block
