import math
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
from arithmetic.operands import assert_holds, numbers
from flint import arb
from hypothesis import given
from hypothesis import strategies as st

from rkhs_ref.core.arithmetic import exact
from rkhs_ref.core.arithmetic.arrays import distinct_rows, submatrix
from rkhs_ref.core.arithmetic.flint_arrays import Balls
from rkhs_ref.core.arithmetic.interval import Interval, outward
from rkhs_ref.core.arithmetic.ladder import BALL, EXACT, FLOAT

factors = st.sampled_from([1, Fraction(1, 3), Fraction(7, 3), 1 + Fraction(1, 2**200)])
rationals = st.builds(lambda x, factor: Fraction(x) * factor, numbers, factors)


@given(rationals)
def test_directed_rounding_gives_the_neighbouring_floats(value):
    lower, upper = outward(exact.Bounds(value, value))
    assert lower <= value < math.nextafter(lower, math.inf)
    assert math.nextafter(upper, -math.inf) < value <= upper
    assert exact.nearest_float(value) in (lower, upper)


@pytest.mark.parametrize("basis", [FLOAT, BALL, EXACT], ids=lambda basis: basis.name)
@given(rationals, st.integers(-(2**70), 2**70))
def test_rationals_and_long_integers_enter_each_arithmetic(basis, value, whole):
    with basis.active() as reals:
        assert_holds(reals.of(exact.exact_number(value)), value)
        assert_holds(reals.of(whole), Fraction(whole))


@given(st.lists(numbers, min_size=1, max_size=4), st.booleans())
def test_common_denominator(values, as_rationals):
    array = exact.rationals(np.array(values)) if as_rationals else np.array(values)
    numerators, denominator = exact.over_common_denominator(array, math.inf)
    assert [Fraction(top, denominator) for top in numerators] == values
    assert exact.over_common_denominator(array, denominator.bit_length() - 2) is None


@given(numbers, rationals.map(abs).filter(bool))
def test_centred_remainders_remove_whole_turns_exactly(x, length):
    (rest,), unit = exact.centred_remainders(np.array([x]), length)
    turn = exact.to_fraction(exact.to_fmpq(rest)) / Fraction(unit)
    assert abs(turn) <= Fraction(1, 2)
    assert (Fraction(x) / length - turn).denominator == 1


@given(numbers, st.integers(1, 17))
def test_printed_intervals_still_enclose(x, digits):
    lower, upper = map(Decimal, format(Interval(x, x), f".{digits}").strip("[]").split(", "))
    assert lower <= Decimal(x) <= upper


def test_balls_far_outside_the_floats():
    with BALL.active():
        tiny, huge = Balls.of(-1e300).exp(), Balls.of(1e6).exp()
        assert tiny.bounds().lower <= 0 < tiny.bounds().upper
        assert huge.bounds() is None
        assert [float(x.floats()) for x in (tiny, huge, -huge)] == [0.0, math.inf, -math.inf]
        assert math.isnan(Balls(arb(1, 1e-10)).floats())


def test_distinct_rows_ignores_the_sign_of_zero():
    rows = np.array([[0.0, 1], [-0.0, 1], [1, 0], [5e-324, 1]])
    kept, group = distinct_rows(rows)
    assert len(kept) == 3
    assert np.array_equal(rows[kept][group], rows)


def test_submatrix():
    matrix, rows, columns = np.arange(90000.0).reshape(300, 300), np.arange(299, 0, -1), [7, 0, 7]
    assert np.array_equal(submatrix(matrix, rows, np.array(columns)), matrix[rows][:, columns])
