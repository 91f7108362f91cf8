"""Conversions between floats, rationals and integers, with the rounding direction stated."""

import math
import sys
from decimal import MAX_EMAX, MIN_EMIN, ROUND_HALF_EVEN, Context
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
from flint import fmpq
from numpy.typing import NDArray

from rkhs_ref.core.arithmetic.arrays import ExactArray, FloatArray
from rkhs_ref.core.arithmetic.rounding import SAFELY_NORMAL


class Bounds(NamedTuple):
    """lower ≤ x ≤ upper for one real number x. Unlike floats, these never overflow."""

    lower: Fraction
    upper: Fraction

    @property
    def width(self) -> Fraction:
        return self.upper - self.lower


def to_fmpq(value: float | Fraction | fmpq) -> fmpq:
    return value if isinstance(value, fmpq) else fmpq(*value.as_integer_ratio())


def to_fraction(value: fmpq) -> Fraction:
    return Fraction(int(value.p), int(value.q))


def nearest_float(value: Fraction | fmpq) -> float:
    """The nearest float, or an infinity past the largest. Python's int / int rounds correctly."""
    try:
        return int(value.numerator) / int(value.denominator)
    except OverflowError:
        return math.inf if value > 0 else -math.inf


def round_down(value: Fraction) -> float:
    """The largest float that is at most `value`."""
    nearest = min(nearest_float(value), sys.float_info.max)
    return nearest if nearest <= value else math.nextafter(nearest, -math.inf)


def round_up(value: Fraction) -> float:
    """The smallest float that is at least `value`."""
    return 0.0 - round_down(-value)


def number_text(value: Fraction, digits: int = 6, rounding: str = ROUND_HALF_EVEN) -> str:
    """A short decimal near `value`, however large or small that is."""
    context = Context(digits, rounding, Emin=MIN_EMIN, Emax=MAX_EMAX)
    rounded = context.divide(value.numerator, value.denominator).normalize(context)
    return f"{rounded:f}" if -4 <= rounded.adjusted() < digits else f"{rounded:e}"


def nearest_floats(values: ExactArray) -> FloatArray:
    if values.dtype != object:
        return values
    return np.array([nearest_float(value) for value in values.flat]).reshape(values.shape)


def objects(items: list[Any], shape: tuple[int, ...]) -> NDArray[Any]:
    """An object array, built without NumPy looking inside the items."""
    return np.fromiter(items, object, len(items)).reshape(shape)


def rationals(values: ExactArray) -> ExactArray:
    """The same numbers as `fmpq` objects."""
    return objects([to_fmpq(value) for value in values.ravel().tolist()], values.shape)


def exact_number(value: Fraction) -> ExactArray:
    """One number as an array: a float if one holds it."""
    nearest = nearest_float(value)
    return np.asarray(nearest) if nearest == value else objects([to_fmpq(value)], ())


def centred_remainders(values: FloatArray, length: Fraction) -> tuple[ExactArray, float]:
    """r and a float u with |r/u| ≤ ½, such that values/length − r/u is exactly a whole number."""
    unit = nearest_float(length)
    if unit == length and unit >= SAFELY_NORMAL:
        # fmod is exact, and so is a difference of floats within a factor 2 (Sterbenz).
        rest = np.fmod(values, unit)
        return np.where(np.abs(rest) > unit / 2, rest - np.copysign(unit, rest), rest), unit
    turns = (Fraction(value) / length for value in values.ravel().tolist())
    return objects([to_fmpq(turn - round(turn)) for turn in turns], values.shape), 1.0


def over_common_denominator(values: ExactArray, max_bits: float) -> tuple[NDArray[Any], int] | None:
    """Python integers N and d > 0 with values = N / d; None if d is longer than `max_bits`."""
    if values.dtype == object:
        denominator = 1
        for factor in {int(value.q) for value in values.flat}:
            denominator = math.lcm(denominator, factor)
            if denominator.bit_length() > max_bits:
                return None
        numerators = [int(value.p) * (denominator // int(value.q)) for value in values.flat]
        return objects(numerators, values.shape), denominator
    fraction, exponent = np.frexp(values)
    mantissa = np.ldexp(fraction, 53).astype(np.int64)
    trailing_zeros = np.maximum(np.frexp(mantissa & -mantissa)[1] - 1, 0)
    power = np.where(mantissa == 0, 0, exponent - 53 + trailing_zeros)
    shift = -int(power.min(initial=0))
    if shift > max_bits:
        return None
    odd_part = (mantissa >> trailing_zeros).astype(object)
    return odd_part << (power + shift).astype(object), 1 << shift
