"""Error terms that this machine's NumPy never needs, but that the stated model of floats does."""

import math
import pickle
from fractions import Fraction

import mpmath
import numpy as np
import pytest
from arithmetic.operands import assert_holds, ends, to_mp
from flint import arb

from rkhs_ref.core.arithmetic import bounded
from rkhs_ref.core.arithmetic.bounded import Bounded
from rkhs_ref.core.arithmetic.exact import Bounds, round_down, round_up
from rkhs_ref.core.arithmetic.flint_arrays import Balls
from rkhs_ref.core.arithmetic.ladder import BALL, EXACT
from rkhs_ref.core.arithmetic.rounding import ELEMENTARY_ULPS, UNIT, split

fractions = np.frompyfunc(Fraction, 1, 1)
U = Fraction(UNIT)


def worst_allowed(function, direction):
    """`function` as a library might compute it: just within ELEMENTARY_ULPS, always to one side."""

    def value(x):
        sign, mantissa, exponent, _ = function(x)._mpf_
        exact = (-1) ** sign * int(mantissa) * Fraction(2) ** exponent
        start = round_down(exact) if direction > 0 else round_up(exact)
        for _ in range(ELEMENTARY_ULPS):
            start = math.nextafter(start, direction * math.inf)
        return start

    return np.vectorize(value)


@pytest.mark.parametrize("direction", [1, -1])
@pytest.mark.parametrize(("radius", "beside"), [(0.0, 0.0), (0.0, 0.5), (0.01, 0.0), (3.0, 0.0)])
def test_elementary_functions_may_be_as_wrong_as_assumed(monkeypatch, direction, radius, beside):
    # Just above a power of two, an ulp is the largest share of a number.
    results = (1 + np.random.default_rng(0).random(12) / 100) * 2.0 ** np.repeat([-9, -1, 4], 4)
    cases = {
        "exp": (np.append(np.log(results) - radius, np.log(results) + radius), mpmath.exp),
        "log1p": (np.expm1(results) + radius, mpmath.log1p),
        "sin_pi": (np.arcsin(results[:8]) / np.pi, mpmath.sinpi),
    }
    for name in ("exp", "log1p", "sin"):
        monkeypatch.setattr(np, name, worst_allowed(getattr(mpmath, name), direction))
    with mpmath.workprec(200):
        for name, (mids, exact) in cases.items():
            # One wide entry beside them changes the method for all.
            radii = np.append(np.full(len(mids), radius), beside)
            found = getattr(Bounded(np.append(mids, 0.25), radii), name)()
            for i, mid in enumerate(mids):
                for end in ends((mid, radius)):
                    assert_holds(found[i], exact(to_mp(end)))


def test_a_small_sine_also_carries_the_two_roundings_of_its_angle():
    found = Bounded.of(1e-9).sin_pi()
    assert found.radius >= (2 * ELEMENTARY_ULPS + 1.5) * UNIT * found.mid


def test_one_wide_entry_among_narrow_ones():
    assert_holds(Bounded(np.zeros(2), np.array([0.0, 1.0])).exp()[1], Fraction(2.718))


def test_a_logarithm_whose_lower_end_rounds_away_from_the_pole():
    operand = (UNIT - 1, 0.49 * UNIT)
    with np.errstate(all="ignore"):
        found = Bounded(*map(np.asarray, operand)).log1p()
    assert_holds(found, mpmath.log(to_mp(1 + ends(operand)[0])))


@pytest.mark.parametrize("lower", [1.0, 1 + 2 * UNIT])
def test_between_neighbouring_floats(lower):
    pair = lower, lower + 2 * UNIT
    for end in pair:
        assert_holds(Bounded.between(*map(np.asarray, pair)), Fraction(end))


@pytest.mark.parametrize("scale", [2.0**60, -(2.0**60), 2.0**-60])
def test_the_error_of_a_sum_scales_with_its_terms(scale):
    terms = np.array([1.0, *[0.99 * UNIT] * 400]) * scale
    assert_holds(Bounded.of(np.column_stack([terms, terms])).sum(0)[0], fractions(terms).sum())
    # fsum rounds twice on some processors.
    assert Bounded.of(terms).sum().radius >= 2 * UNIT * abs(scale)


@pytest.mark.parametrize("scale", [1.0, 2.0**-1030])
@pytest.mark.parametrize("n", [2, 31, 63, 192])
def test_a_product_with_a_vector_allows_for_any_order_of_adding(monkeypatch, n, scale):
    parts = []

    def recorded(values, bits):
        assert n * 4**bits <= 2**53, "the product of the high parts must be exact"
        parts.append(split(values, bits))
        return parts[-1]

    monkeypatch.setattr(bounded, "split", recorded)
    random = np.random.default_rng(n)
    matrix, vector = random.normal(size=(2, n)) * 2.0**900, random.normal(size=n) * scale
    found = Bounded.of(matrix).matvec(Bounded.of(vector))
    (_, matrix_low), (high, low) = (map(fractions, np.abs(pair)) for pair in parts)
    rounded_terms = matrix_low @ high + fractions(np.abs(matrix)) @ low
    needed = (n + 1) * U * rounded_terms + U * fractions(np.abs(found.mid))
    assert (fractions(found.radius) >= needed).all()
    # The sum of the inherited errors rounds too.
    assert Bounded(np.zeros((1, n)), np.ones((1, n))).matvec(Bounded.of(np.ones(n))).radius >= n * (
        1 + n * UNIT
    )


def test_rational_bounds():
    assert (Bounded.of(1.0) / -4.0).bounds().width < 1e-15
    assert Bounded(np.asarray(3.0), np.asarray(1.0)).bounds() == (2, 4)
    assert Bounded(np.asarray(3.0), np.asarray(np.inf)).bounds() is None
    assert Bounds(Fraction(2), Fraction(7)).width == 5


def test_balls_at_the_edge_of_what_a_fraction_may_hold():
    for mantissa, exponent in [(1, -30000), (-1, -30000), (7, -20001), (-7, -20001)]:
        value = mantissa * Fraction(2) ** exponent
        assert_holds(Balls(arb((mantissa, exponent))), value)
        assert_holds(Balls(arb(1, (abs(mantissa), exponent))), 1 + value)
    assert Balls(arb((1, 30000))).bounds() is None


def test_balls_known_and_unknown_survive_a_pickle_and_become_intervals():
    with BALL.active():
        balls = Balls.of(1.0) / Balls.of(np.array([3.0, 0.0]))
    twin = pickle.loads(pickle.dumps(balls))
    assert twin[0].bounds().width < 1e-35
    assert_holds(twin[0], Fraction(1, 3))
    lower, upper = twin.interval()
    assert lower.tolist() == [1 / 3, -math.inf]
    assert upper.tolist() == [math.nextafter(1 / 3, 1), math.inf]


def test_each_column_keeps_its_own_scale():
    scales = tuple(map(Fraction, (1, 2, 1)))
    with EXACT.active() as reals:
        found = reals.distances(np.array([[1.0, 2, 3]]), np.zeros((1, 3)), scales, 2)
    assert found[0, 0].bounds() == (11, 11)
