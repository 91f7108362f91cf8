import itertools
import math
from fractions import Fraction

import numpy as np
import pytest
import sympy

import rkhs_ref as rk
from rkhs_ref.rates import empirical_rademacher, guarantee, lecture, sample_size, theorems

n, s = sympy.symbols("n s", positive=True)


def test_formulas_take_numbers_or_symbols():
    assert lecture.rate(10_000, 1) == pytest.approx(0.1)
    assert lecture.rate(n, 1) == n ** sympy.Rational(-1, 4)
    assert lecture.lam_order(n, Fraction(1, 2)) == n ** sympy.Rational(-2, 3)
    assert lecture.lam_order(n=np.int64(8), s=0.5) == pytest.approx(0.25)
    assert lecture.squared_loss_approximation_error(0.1, 1.0, 2) == pytest.approx(0.4)
    assert lecture.printed_radius(0.25, 3) == 6


@pytest.mark.parametrize(
    "arguments",
    [(0, 1), (10, 0), (10, 1.5), ("n", 1), (math.nan, 1), (n, -s), (None, 1), (n, True)],
)
def test_formulas_refuse_bad_arguments(arguments):
    with pytest.raises(rk.InputError):
        lecture.rate(*arguments)


@pytest.mark.parametrize("lam", [1 / 6, 1.0, 7.0])
def test_the_radius_is_attained(lam):
    fit = rk.solve(rk.Problem(rk.White(), [0.0], [3.0], lam=lam), rtol=1e-12)
    assert fit.function.norm() == pytest.approx(lecture.radius(lam, 3, 1), rel=1e-5)


def test_the_printed_tail_is_no_guarantee():
    # k ≡ 1 and Y = f*(X) ~ Bernoulli(0.49), at λ = ½. The excess risk is 0.49 + 0.02·f̂, so
    # the samples with 51% of ones already have more probability than the formula allows.
    size, share = 10**10, 0.51
    fit = rk.solve(rk.Problem(rk.White(), [0, 0], [0, 1], lam=0.5, weights=[1 - share, share]))
    assert 0.49 + 0.02 * fit.predict([0])[0] > 0.4903
    ones = round(share * size)
    ways = math.lgamma(size + 1) - math.lgamma(ones + 1) - math.lgamma(size - ones + 1)
    log_chance = ways + ones * math.log(0.49) + (size - ones) * math.log(0.51)
    printed = lecture.printed_tail(size, 0.4903, 1 + sympy.sqrt(2))
    assert sympy.log(printed).evalf() < -4.7e7 < -9e6 < log_chance


def test_rademacher_complexity_is_exact_for_small_samples():
    K = rk.Gaussian(1.0)(np.random.default_rng(0).normal(size=(7, 2)))
    signs = np.array(list(itertools.product([-1, 1], repeat=7)))
    found = empirical_rademacher(K, r=3)
    assert (found.exact, found.standard_error) == (True, 0)
    assert found.value == pytest.approx(3 * np.mean([np.sqrt(p @ K @ p) for p in signs]) / 7)
    assert found.value < found.upper_bound == pytest.approx(lecture.rademacher_bound(3, 1, 7))
    assert float(empirical_rademacher(1e308 * np.eye(4))) == pytest.approx(0.5e154)
    assert empirical_rademacher([[0]]).value == 0


def test_rademacher_complexity_is_estimated_for_large_ones():
    true = sum(math.comb(60, k) * abs(60 - 2 * k) for k in range(61)) / 2**60 / 60
    found = empirical_rademacher(np.ones((60, 60)))
    assert not found.exact
    assert abs(found.value - true) < 4 * found.standard_error < 0.06 * true


@pytest.mark.parametrize("K", [[[1, 2], [2, 1]], [[1, 2, 3]], [[math.nan]], "K"])
def test_rademacher_complexity_needs_a_gram_matrix(K):
    with pytest.raises(rk.InputError):
        empirical_rademacher(K)


@pytest.mark.parametrize("delta", [None, 0.05])
@pytest.mark.parametrize("size", [1, 50, 10**6])
def test_the_guarantee_is_the_least_of_all_bounds(size, delta):
    def bound(lam):
        approximation = lecture.sharp_approximation_error(lam, 0.7, 2)
        approximation = min(approximation, lecture.approximation_error(lam, 0.7, 2, 3))
        uniform = theorems.uniform_error(lam, size, 1.5, 3, delta)
        return approximation + min(uniform, theorems.stability_error(lam, size, 1.5, delta))

    best = guarantee(size, 0.7, 2, 1.5, 3, delta)
    assert bound(best.lam) <= best.risk * (1 + 1e-12)
    if best.risk < 3:
        assert min(bound(best.lam * 2.0**k) for k in range(-8, 9)) == pytest.approx(best.risk)


def test_a_guarantee_by_hand():
    tau = 2 * (2 + math.sqrt(2 * math.log(20))) ** 2 * 4 / 10_000
    found = guarantee(n=10_000, s=0.5, B=3, K0=2, M=5, delta=0.05)
    assert (found.risk, found.lam) == pytest.approx((3 * tau**0.25, tau**0.75 / 3))
    assert found.theorem == "stability"
    assert guarantee(n, 1, 1, 1, 3, None).risk == sympy.sqrt(2 / n)


@pytest.mark.parametrize("theorem", ["best", "uniform", "lecture"])
@pytest.mark.parametrize("target", [0.2, 1.0, 50.0])
def test_the_sample_size_is_the_smallest(target, theorem):
    rest = (0.8, 2, 1, 3, 0.01, theorem)
    size = sample_size(target, *rest)
    assert guarantee(size, *rest).risk <= target
    assert size == 1 or guarantee(size - 1, *rest).risk > target


@pytest.mark.parametrize(
    "change", [{"delta": 1}, {"M": -1}, {"theorem": "2"}, {"target": 0}, {"s": 1e-6}, {"B": s}]
)
def test_sample_size_refuses_bad_arguments(change):
    with pytest.raises(rk.InputError):
        sample_size(**{"target": 0.1, "s": 1, "B": 1, "K0": 1, "M": 3, "delta": 0.1} | change)
