"""Every entrywise operation holds the exact result for operands at the ends of their radii."""

import itertools
import operator
from fractions import Fraction

import mpmath
import numpy as np
import pytest
from arithmetic.operands import (
    CORNERS,
    assert_holds,
    build,
    ends,
    known_bounds,
    numbers,
    ordinary,
    to_mp,
    uncertain,
)
from hypothesis import given
from hypothesis import strategies as st

from rkhs_ref.core.arithmetic.bounded import Bounded
from rkhs_ref.core.arithmetic.flint_arrays import Balls, Rationals
from rkhs_ref.core.arithmetic.ladder import BALL, FLOAT, Basis
from rkhs_ref.core.arithmetic.reals import NotRationalError

# At 20 bits every operation of Arb rounds.
COARSE = Basis("ball", Balls, 0, bits=20)
bases = pytest.mark.parametrize("basis", [FLOAT, BALL, COARSE], ids=["float", "ball", "coarse"])

BINARY = {
    "add": (operator.add, operator.add),
    "subtract": (operator.sub, operator.sub),
    "multiply": (operator.mul, operator.mul),
    "divide": (operator.truediv, lambda x, y: x / y if y else None),
    "maximum": (lambda x, y: x.maximum(y), max),
    "minimum": (lambda x, y: x.minimum(y), min),
}
# Past this the exponential is far outside the floats, and slow to compute.
EXP_RANGE = 10_000
UNARY = {
    "negate": (operator.neg, operator.neg),
    "abs": (lambda x: x.abs(), abs),
    "square": (lambda x: x**2, lambda x: x**2),
    "seventh": (lambda x: x**7, lambda x: x**7),
    "reciprocal": (lambda x: 3.0 / x, lambda x: 3 / x if x else None),
    "reflected": (lambda x: 0.5 - 3.0 * (1.0 + x), lambda x: Fraction(1, 2) - 3 * (1 + x)),
    "sqrt": (lambda x: x.sqrt(), lambda x: mpmath.sqrt(to_mp(max(x, 0)))),
    "exp": (lambda x: x.exp(), lambda x: mpmath.exp(to_mp(x)) if abs(x) < EXP_RANGE else None),
    "log1p": (lambda x: x.log1p(), lambda x: mpmath.log(to_mp(1 + x)) if x > -1 else None),
    "sin_pi": (lambda x: x.sin_pi(), lambda x: mpmath.sinpi(to_mp(x))),
}
OPERATIONS = BINARY | UNARY


def check(basis, name, *operands):
    ours, exact = OPERATIONS[name]
    with basis.active() as reals:
        result = ours(*(build(reals, [operand]) for operand in operands))[0]
    # The tiniest radius is 2⁻²¹⁰⁰ of the largest midpoint.
    with mpmath.workprec(2400):
        for point in itertools.product(*[{*ends(each), Fraction(each[0])} for each in operands]):
            if (value := exact(*point)) is not None:
                assert_holds(result, value)
    return result


@bases
@given(x=uncertain(), y=uncertain())
def test_operations_hold_the_exact_result(basis, x, y):
    for name in BINARY:
        check(basis, name, x, y)
        check(basis, name, x, (-x[0], y[1]))
    for name in UNARY:
        check(basis, name, x)


@pytest.mark.parametrize("name", OPERATIONS)
def test_float_operations_at_the_corners_and_where_all_round(name):
    corners = [(sign * x, x * share) for x in CORNERS for sign in (1, -1) for share in (0, 0.5)]
    if name in BINARY:
        cases = [*zip(ordinary(1, 300), ordinary(2, 300), strict=True)]
        cases += itertools.product(corners[::3], corners[::5])
    else:
        cases = [(x,) for x in ordinary(3, 200) + corners]
    for operands in cases:
        check(FLOAT, name, *operands)


@pytest.mark.parametrize(("basis", "most"), [(FLOAT, 2.0**-47), (BALL, 2.0**-120)])
@pytest.mark.parametrize("name", OPERATIONS)
def test_exact_operands_give_a_tight_result(basis, most, name):
    operands = [(0.3, 0.0), (1.7, 0.0)][: 1 + (name in BINARY)]
    lower, upper = known_bounds(check(basis, name, *operands))
    assert upper - lower <= most * abs(upper)


@bases
def test_a_divisor_or_a_logarithm_that_may_be_singular_gives_no_bound(basis):
    for divisor in [(0.0, 0.0), (1.0, 1.0), (-1.0, 2.0)]:
        assert known_bounds(check(basis, "divide", (1.0, 0.0), divisor)) is None
    assert known_bounds(check(basis, "log1p", (-0.5, 0.5))) is None


@bases
@pytest.mark.parametrize("name", OPERATIONS)
def test_an_unknown_operand_still_stands_for_any_number(basis, name):
    ours, exact = OPERATIONS[name]
    with basis.active() as reals:
        unknowns = [reals.of(1.0) / 0.0, reals.of(-1.0) / 0.0, reals.of(0.0) / 0.0]
        two = (reals.of(2.0),) * (name in BINARY)
        results = [ours(unknown, *two) for unknown in unknowns]
    for result, x in itertools.product(results, map(Fraction, (-999.5, -0.5, 0.5, 999.5))):
        if (value := exact(x, *[Fraction(2)] * len(two))) is not None:
            assert_holds(result, value)


@given(x=numbers, y=numbers)
def test_rationals_are_exact(x, y):
    for name in [*BINARY, "negate", "abs", "square", "seventh", "reciprocal", "reflected"]:
        ours, exact = OPERATIONS[name]
        operands = (x, y)[: 1 + (name in BINARY)]
        if (value := exact(*map(Fraction, operands))) is None:
            with pytest.raises(NotRationalError):
                ours(*map(Rationals.of, operands))
        else:
            assert ours(*map(Rationals.of, operands)).bounds() == (value, value)


@pytest.mark.parametrize("name", ["sqrt", "exp", "log1p", "sin_pi"])
def test_rationals_refuse_other_functions(name):
    with pytest.raises(NotRationalError):
        getattr(Rationals.of(2.0), name)()


@bases
@given(x=uncertain())
def test_intervals_and_bounds_round_outwards(basis, x):
    with basis.active() as reals:
        enclosure = build(reals, [x])[0]
        (lower, upper), bounds = enclosure.interval(), enclosure.bounds()
    for end in ends(x):
        assert float(lower) <= end <= float(upper)
        assert bounds is None or bounds.lower <= end <= bounds.upper


@given(st.lists(numbers, min_size=2, max_size=2).map(sorted))
def test_between_holds_both_ends(pair):
    with np.errstate(all="ignore"):
        enclosure = Bounded.between(*map(np.asarray, pair))
    for end in pair:
        assert_holds(enclosure, Fraction(end))


@pytest.mark.parametrize("exponent", [-1, 0.5])
def test_only_natural_powers_exist(exponent):
    with pytest.raises(ValueError, match="natural number"):
        Bounded.of(2.0) ** exponent


def test_a_tiny_divisor_enlarges_what_underflowed():
    check(FLOAT, "divide", (5e-324, 0.0), (1e-300, 1e-301))
