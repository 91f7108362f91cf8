"""Validation: callers' values become exact, private, read-only numbers, or raise `InputError`."""

import reprlib
from decimal import Decimal
from fractions import Fraction
from numbers import Rational
from typing import Any

import numpy as np
from flint import fmpq
from numpy.typing import NDArray

from rkhs_ref.core.arithmetic.arrays import ExactArray, FloatArray, Mask
from rkhs_ref.core.arithmetic.exact import (
    nearest_floats,
    number_text,
    objects,
    to_fmpq,
    to_fraction,
)
from rkhs_ref.core.errors import InputError

# Every integer up to this size is a float64.
_LARGEST_SAFE_INTEGER = 2**53
# A Decimal is short to write, but as a fraction it has as many digits as its exponent says.
_MAX_DECIMAL_EXPONENT = 10_000


class ReadOnlyArrays:
    """Keeps validated arrays read-only in a copy or a pickle, which NumPy alone does not."""

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        for value in state.values():
            if isinstance(value, np.ndarray):
                value.flags.writeable = False


def number_array(name: str, value: object) -> NDArray[Any]:
    """`value` as an array with no entry rounded. It may share memory with the caller's."""
    if hasattr(value, "toarray"):
        raise InputError(f"{name} is a sparse matrix, but must be dense: pass {name}.toarray()")
    try:
        array = np.asarray(_without_nullable_floats(value))
    except ValueError:
        raise InputError(f"{name} is {shown(value)}, but its rows must have one length") from None
    # NumPy drops a mask, whether it is on the whole array or on the rows in a list.
    rows = value if isinstance(value, list | tuple) and array.ndim > 1 else [value]
    if any(map(np.ma.is_masked, rows)):
        raise InputError(f"{name} has masked entries, but every entry must be a number")
    if array.dtype.kind not in "biufO":
        first = array.ravel()[:1].tolist()
        raise InputError(
            f"{name} has entries of type {array.dtype}, as in {shown(first)}, but must hold real "
            "numbers"
        )
    # Long integers are rounded if they share a list with floats. A data frame rounds them even on
    # the way to an array of objects, unless its columns are converted first.
    if not isinstance(value, np.ndarray) and array.dtype == np.float64 and _has_long_entries(array):
        unrounded = value.astype(object) if hasattr(value, "astype") else value
        return np.asarray(unrounded, dtype=object)
    return array


def exact_array(name: str, value: object, *, copy: bool = True) -> ExactArray:
    """`value` in float64 if that holds every entry exactly, else in rationals."""
    array = number_array(name, value)
    if array.dtype.kind == "f":
        require(name, array, np.isfinite(array), "must be finite")
    if array.dtype.kind != "O" and array.itemsize <= 8:
        floats = array.astype(np.float64, order="C", copy=copy)
        if array.dtype.kind == "f" or not _has_long_entries(floats):
            return floats
    entries = [_fraction(name, index, entry) for index, entry in np.ndenumerate(array)]
    exact = objects([to_fmpq(entry) for entry in entries], array.shape)
    floats = nearest_floats(exact)
    return floats if floats.ravel().tolist() == entries else exact


def float_array(name: str, value: object) -> FloatArray:
    """A read-only float64 copy. Claims are about exact inputs, so nothing is rounded silently."""
    array = exact_array(name, value)
    if array.dtype == object:
        given = objects([to_fraction(entry) for entry in array.flat], array.shape)
        rule = "must be exactly a float64; round it yourself, or subtract an offset first"
        require(name, given, np.asarray(given == nearest_floats(array).astype(object)), rule)
    array.flags.writeable = False
    return array


def points(name: str, value: object, dimension: int | None = None) -> FloatArray:
    """A matrix with one point a row. A flat list is that many points on the line."""
    array = float_array(name, value)
    if array.ndim > 2 or array.size == 0:
        raise InputError(
            f"{name} has shape {array.shape}, but must be a matrix with at least one row (a "
            "point) and one column"
        )
    matrix = array if array.ndim == 2 else array.reshape(-1, 1)
    if dimension is not None and matrix.shape[1] != dimension:
        raise InputError(
            f"{name} has shape {array.shape}, but must have shape (m, {dimension}): one point a "
            f"row, in the {dimension} dimensions of the other points"
        )
    return matrix


def vector(name: str, value: object, length: int) -> FloatArray:
    array = float_array(name, value)
    require_length(name, array, length)
    return array


def require_length(name: str, array: NDArray[Any], length: int) -> None:
    if array.shape != (length,):
        raise InputError(
            f"{name} has shape {array.shape}, but must have shape ({length},): one entry a row"
        )


def weights(value: object, length: int) -> FloatArray:
    """Sample weights; None means that all are 1."""
    array = vector("weights", np.ones(length) if value is None else value, length)
    require("weights", array, array >= 0, "must not be negative")
    if not array.any():
        raise InputError("weights are all 0, but at least one must be positive")
    return array


def real(name: str, value: object) -> float:
    _require_single_number(name, value)
    return float(float_array(name, value))


def positive(name: str, value: object) -> float:
    number = real(name, value)
    if number <= 0:
        raise InputError(f"{name} is {number!r}, but must be positive")
    return number


def non_negative(name: str, value: object) -> float:
    number = real(name, value)
    if number < 0:
        raise InputError(f"{name} is {number!r}, but must not be negative")
    return number


def natural(name: str, value: object, most: int) -> int:
    number = real(name, value)
    if not number.is_integer() or not 0 <= number <= most:
        raise InputError(f"{name} is {value}, but must be a whole number from 0 to {most}")
    return int(number)


def rational(name: str, value: object) -> Fraction:
    """One number, exactly, whether or not a float can hold it."""
    _require_single_number(name, value)
    return to_fraction(to_fmpq(exact_array(name, value).item()))


def flag(name: str, value: object) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise InputError(f"{name} is {shown(value)}, but must be True or False")
    return bool(value)


def instance(name: str, value: object, kind: type, example: str) -> None:
    if not isinstance(value, kind):
        raise InputError(
            f"{name} is {shown(value)}, but must be a {kind.__name__}, as in {example}"
        )


def require(name: str, array: NDArray[Any], holds: Mask, rule: str) -> None:
    """Name the first entry of `array` at which `holds` is false."""
    if not holds.all():
        index = np.unravel_index(np.argmin(holds), holds.shape)
        raise InputError(f"{_entry_name(name, index)} is {_number(array[index])}, but {rule}")


def shown(value: object) -> str:
    """A repr that stays short."""
    return reprlib.repr(value)


def _without_nullable_floats(value: Any) -> Any:
    """A frame of pandas' nullable floats in NumPy's type, which else would be lost in objects."""
    dtypes = getattr(value, "dtypes", ()) if getattr(value, "ndim", 0) == 2 else ()
    kinds = {getattr(dtype, "numpy_dtype", None) for dtype in dtypes}
    if len(kinds) == 1 and (kind := kinds.pop()) is not None and kind.kind == "f":
        return value.to_numpy(kind, na_value=np.nan)
    return value


def _number(value: object) -> str:
    if isinstance(value, Fraction) and max(abs(value.numerator), value.denominator) > 10**40:
        return f"about {number_text(value)}"
    return str(value)


def _has_long_entries(floats: FloatArray) -> bool:
    return bool((np.abs(floats) >= _LARGEST_SAFE_INTEGER).any())


def _require_single_number(name: str, value: object) -> None:
    if isinstance(value, bool | np.bool_ | str) or number_array(name, value).ndim:
        raise InputError(f"{name} is {shown(value)}, but must be a single number")


def _entry_name(name: str, index: tuple[Any, ...]) -> str:
    return f"{name}[{', '.join(map(str, index))}]" if index else name


def _fraction(name: str, index: tuple[int, ...], entry: Any) -> Fraction:
    if isinstance(entry, np.bool_):
        return Fraction(int(entry))
    if isinstance(entry, Rational | fmpq):
        return Fraction(int(entry.numerator), int(entry.denominator))
    if not isinstance(entry, float | np.floating | Decimal):
        raise InputError(f"{_entry_name(name, index)} is {shown(entry)}, but must be a real number")
    if isinstance(entry, Decimal) and entry and abs(entry.adjusted()) > _MAX_DECIMAL_EXPONENT:
        raise InputError(
            f"{_entry_name(name, index)} is {shown(entry)}, but its exponent must lie within "
            f"±{_MAX_DECIMAL_EXPONENT}"
        )
    try:
        return Fraction(*entry.as_integer_ratio())
    except (ValueError, OverflowError):
        raise InputError(f"{_entry_name(name, index)} is {entry}, but must be finite") from None
