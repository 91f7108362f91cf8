"""Matrix products with no rounding at all, at nearly the speed of floats, and sums of floats."""

import math
from collections.abc import Iterator, Sequence

import numpy as np
from flint import fmpq

from rkhs_ref.core.arithmetic.arrays import ExactArray, FloatArray, IndexArray, blocks
from rkhs_ref.core.arithmetic.exact import nearest_floats, objects, rationals
from rkhs_ref.core.arithmetic.reals import R
from rkhs_ref.core.arithmetic.rounding import split

# Every float is a whole multiple of 2 to this power.
_LEAST_EXPONENT = -1074
# 2¹¹ products of a 28-bit and a 14-bit integer total less than 2⁵³, so no order of adding rounds.
_ROWS, _MATRIX_BITS, _VECTOR_BITS = 2**11, 28, 14


def exact_sum(terms: Sequence[FloatArray]) -> ExactArray:
    """The sum of these vectors: in floats if only the first is not 0, else in rationals."""
    if not any(term.any() for term in terms[1:]):
        return terms[0]
    total = rationals(terms[0])
    for term in terms[1:]:
        total[term != 0] += rationals(term[term != 0])
    return total


def float_terms(values: ExactArray) -> list[FloatArray] | None:
    """Vectors that add up to `values`, the nearest floats first; None if no floats add up to it."""
    if values.dtype != object:
        return [values]
    terms: list[FloatArray] = []
    rows, rest = np.arange(len(values)), values
    while len(rows):
        nearest = nearest_floats(rest)
        if not np.isfinite(nearest).all() or (terms and not nearest.all()):
            return None
        terms.append(np.zeros(len(values)))
        terms[-1][rows] = nearest
        rest = rest - rationals(nearest)
        rows, rest = rows[left := rest != 0], rest[left]
    return terms


def merged(reals: type[R], coef: ExactArray, group: IndexArray) -> R:
    """The sum of the coefficients in each group. Those of replicates may cancel heavily."""
    if coef.dtype != object and group.max() + 1 < len(group):
        # The high parts are integers on one grid, and total less than 2⁵³, so they add exactly.
        high, low = split(coef, 52 - len(coef).bit_length())
        if np.isfinite(sums := np.bincount(group, high)).all():
            return reals.of(sums.astype(np.float64)) + reals.of(low).group_sums(group)
    return reals.of(coef).group_sums(group)


def exact_combination(terms: Sequence[FloatArray], X: FloatArray) -> ExactArray:
    """aᵀX in rationals, where a is the sum of the `terms`. Every entry must be finite."""
    # These integers count units of the least product of two floats.
    total = np.zeros(X.shape[1], dtype=object)
    for rows in blocks(len(X), _ROWS):
        digits = [each for term in terms for each in _digits(term[rows], _VECTOR_BITS)]
        if not digits:
            continue
        left = np.array([whole for whole, _ in digits])
        units = objects([1 << shift for _, shift in digits], (len(digits),))
        for right, shift in _digits(X[rows], _MATRIX_BITS):
            total += (units @ (left @ right).astype(np.int64).astype(object)) << shift
    return objects([fmpq(each, 1 << -2 * _LEAST_EXPONENT) for each in total], total.shape)


def _digits(values: FloatArray, bits: int) -> Iterator[tuple[FloatArray, int]]:
    """Integers below 2^bits, and shifts, with values = Σ integers·2^(shift − 1074) exactly."""
    while largest := max(values.max(), -values.min()):
        exponent = max(math.frexp(largest)[1] - bits, _LEAST_EXPONENT)
        # An entry that scaling rounds has underflowed, and is cut to 0 either way.
        whole = np.trunc(np.ldexp(values, -exponent))
        yield whole, exponent - _LEAST_EXPONENT
        # This removes leading bits, so it is exact.
        values = values - np.ldexp(whole, exponent)
