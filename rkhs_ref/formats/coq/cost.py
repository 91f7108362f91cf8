"""Refusing a certificate that would keep Coq busy for minutes.

Coq's standard library multiplies integers one bit at a time, so work is counted in products of
bit lengths. The factors below are fitted to timings.
"""

import math
from collections.abc import Iterable
from fractions import Fraction

from rkhs_ref.core.arithmetic.exact import Bounds, rationals, to_fraction
from rkhs_ref.core.arithmetic.floats import Floats
from rkhs_ref.core.errors import InputError
from rkhs_ref.core.kernels.base import Kernel
from rkhs_ref.core.kernels.radial import Gaussian
from rkhs_ref.core.problem import Problem
from rkhs_ref.formats.certificate import Certificate

MAX_ROWS = 100
# About a minute and a half.
_MAX_WORK = 5e9
# An exponential costs as much as a product of two numbers of this length.
_EXPONENTIAL_BITS = 350
# Reading a coordinate from its list costs about this much for each one before it.
_LOOKUP_WORK = 2


def check_rows(problem: Problem) -> None:
    if len(problem.y) > MAX_ROWS:
        raise InputError(
            f"the certificate has {len(problem.y)} rows, but a Coq file takes at most {MAX_ROWS}"
        )


def check_formula(stored: Certificate) -> None:
    """For a kernel whose values Coq computes."""
    kernel, X = stored.problem.kernel, stored.problem.X
    dimension, bits = X.shape[1], _length(X.flat)
    value_bits = _value_length(kernel, 2 * bits)
    coordinates = _families(kernel) * dimension * (bits**2 + _LOOKUP_WORK * dimension)
    _check(stored, coordinates + value_bits**2, value_bits)


def check_table(stored: Certificate, table: list[list[Bounds]]) -> None:
    bits = _length(end for row in table for bounds in row for end in bounds)
    _check(stored, 200 * bits, bits)


def _check(stored: Certificate, work_per_value: int, value_bits: int) -> None:
    problem = stored.problem
    n = len(problem.y)
    coef = map(to_fraction, rationals(stored.exact_coef))
    row_bits = value_bits + _length([*problem.y, *coef, stored.intercept, problem.lam])
    row_bits += _length(problem.weights)
    work = n * n * work_per_value + 10 * n * row_bits**2
    if problem.loss.dual_form(Floats, problem.y).curvature is not None:
        # Each weight then stays in the denominator of the sum.
        odd_parts = (weight.as_integer_ratio()[0] for weight in problem.weights if weight)
        work += 6 * n * math.lcm(*odd_parts).bit_length() ** 2
    if work > _MAX_WORK:
        raise InputError(
            f"the certificate would take Coq about {work / _MAX_WORK:.2g} times the most work "
            "allowed; use fewer rows or columns, a lower degree, or numbers with fewer digits"
        )


def _length(values: Iterable[float | Fraction]) -> int:
    """The bits from the highest to the lowest that any of these dyadic numbers uses, and 1."""
    ratios = [value.as_integer_ratio() for value in values]
    below = max((denominator.bit_length() for _, denominator in ratios), default=0)
    above = max((top.bit_length() - bottom.bit_length() for top, bottom in ratios), default=0)
    return below + max(above, 0)


def _value_length(kernel: Kernel, dot_product_bits: int) -> int:
    parameters = kernel.parameter_values().values()
    bits = sum(_value_length(part, dot_product_bits) for part in kernel.parts) or dot_product_bits
    bits += _length(value for value in parameters if isinstance(value, float))
    bits += _EXPONENTIAL_BITS * isinstance(kernel, Gaussian)
    return bits * math.prod(max(value, 1) for value in parameters if isinstance(value, int))


def _families(kernel: Kernel) -> int:
    return sum(map(_families, kernel.parts)) or 1
