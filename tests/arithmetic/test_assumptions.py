"""What the trusted core assumes of this machine, of NumPy, of SciPy and of python-flint."""

import math
import sys
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import numpy as np
import pytest
from arithmetic.operands import numbers
from flint import arb, ctx
from hypothesis import given
from scipy.spatial.distance import cdist

import rkhs_ref as rk
from rkhs_ref.core.arithmetic.precision import precision
from rkhs_ref.core.arithmetic.rounding import ELEMENTARY_ULPS, UNIT, cover, gamma

rng = np.random.default_rng(0)
SMALL = 10.0 ** rng.uniform(-320, 0, 2000) * rng.choice([-1, 1], 2000)
ARGUMENTS = {
    "exp": [rng.uniform(-746, 709.7, 4000), rng.normal(size=4000), SMALL],
    "log1p": [10.0 ** rng.uniform(-3, 308, 4000), rng.uniform(-1, 3, 4000), SMALL],
    "sin": [rng.uniform(-np.pi / 2, np.pi / 2, 4000), SMALL],
}


@pytest.mark.parametrize("name", ARGUMENTS)
@pytest.mark.parametrize("stride", [1, -3], ids=["contiguous", "strided"])
@pytest.mark.parametrize("library", [np, math], ids=["numpy", "math"])
def test_elementary_functions_are_within_the_stated_ulps(name, stride, library):
    x = np.concatenate(ARGUMENTS[name])[::stride]
    function = getattr(library, name)
    found = function(x) if library is np else np.array(list(map(function, x)))
    with precision(128):
        for argument, value, ulp in zip(x, found, np.abs(np.spacing(found)), strict=True):
            exact = getattr(arb(argument), name)()
            assert abs(exact - value) <= ELEMENTARY_ULPS * ulp
            assert value >= 0 or exact < 0


def test_floats_round_to_nearest_and_underflow_gradually():
    one, tiny = np.ones(64), np.full(64, 5e-324)
    assert (one + UNIT * 1.01 > 1).all()
    assert (one + UNIT * 0.99 == 1).all()
    assert (tiny * 3.0).view(np.int64).tolist() == [3] * 64
    assert (np.tile(tiny, (64, 1)) @ np.ones((64, 64))).view(np.int64).min() == 64


@pytest.mark.parametrize("metric", ["sqeuclidean", "cityblock"])
@pytest.mark.parametrize("weights", [{}, {"w": np.ones(30)}], ids=["plain", "weighted"])
@pytest.mark.parametrize("rows", [2, 600])
def test_cdist_subtracts_first(metric, weights, rows):
    X = np.random.default_rng(0).integers(-9, 9, (rows, 30)).astype(float)
    near, far = (cdist(X + offset, X + offset, metric, **weights) for offset in (0, 2.0**52))
    assert np.array_equal(near, far)


@given(numbers, numbers.filter(bool))
def test_fmod_is_exact(x, y):
    x, y = abs(x), abs(y)
    assert Fraction(np.fmod(np.full(9, x), y)[0]) == Fraction(x) % Fraction(y)


@pytest.mark.parametrize("k", [1, 16, 10**6, 2**40 - 1])
def test_gamma_and_cover_allow_for_k_roundings(k):
    ku = k * Fraction(UNIT)
    assert gamma(k) >= ku / (1 - ku)
    for bound in np.random.default_rng(k).random(50):
        assert Fraction(cover(bound, k)) * (1 - ku) >= bound


def test_threads_neither_see_nor_leave_each_others_precision():
    def work(bits):
        for _ in range(20):
            with precision(bits):
                rk.Matern(0.7).enclose([0.0, 0.5], basis="ball")
                assert ctx.prec == bits
                assert bits - 3 <= (arb(1) / 3).rel_accuracy_bits() <= bits

    before, interval = ctx.prec, sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    try:
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(work, [30, 64, 200, 900]))
    finally:
        sys.setswitchinterval(interval)
    assert ctx.prec == before


def test_an_error_restores_the_precision():
    before = ctx.prec
    with pytest.raises(ZeroDivisionError), precision(999):
        raise ZeroDivisionError
    assert ctx.prec == before


def test_the_callers_own_precision_does_not_change_a_result():
    with precision(2):
        coarse = rk.Matern(0.625)([0.0], [0.3, 50.0])
    assert coarse[0] == pytest.approx(rk.Matern(0.625 + 1e-15)([0.0], [0.3, 50.0])[0], 1e-12, 0)
