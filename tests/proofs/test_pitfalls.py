"""A counterexample to each statement in docs/pitfalls.md, beside the corrected statement."""

import itertools
import math
from fractions import Fraction

import mpmath
import numpy as np
import pytest

import rkhs_ref as rk
from rkhs_ref.ordinal import FiniteDistribution
from rkhs_ref.rates import empirical_rademacher, lecture

ONE = rk.Constant(1.0)


def test_excess_risk_is_not_the_risk():
    coin = FiniteDistribution([[1, 1]])
    assert coin.risk(coin.bayes_rule()) == Fraction(1, 2)
    assert coin.excess_risk(coin.bayes_rule()) == 0


@pytest.mark.parametrize(
    ("offset", "degree", "points", "eigenvalue"),
    [(-1.0, 2, [0, 1], -0.618), (1.0, 0.5, [0, 1, 2], -0.0128)],
)
def test_not_every_polynomial_is_a_kernel(offset, degree, points, eigenvalue):
    K = (np.outer(points, points) + offset) ** degree
    assert np.linalg.eigvalsh(K)[0] == pytest.approx(eigenvalue, rel=4e-3)
    # Far more room than the rounding of the square roots needs.
    assert rk.check_psd(K, atol=1e-3).status == "refuted"
    with pytest.raises(rk.InputError):
        rk.Polynomial(degree, offset)


def test_without_a_strict_penalty_a_minimiser_can_leave_the_span():
    x, y, elsewhere = [[1, 0]], [1], [[0, 1]]
    f = rk.Function(rk.Linear(), [[1, 1]], [1])
    assert rk.Absolute()(y, f(x)) == 0
    # Every multiple of k(x, ·) is 0 there, and f is not.
    assert rk.Linear()(x, elsewhere) == 0
    assert f(elsewhere) == 1
    projected = f.project(x)
    assert rk.Absolute()(y, projected(x)) == 0
    assert projected.norm() < f.norm()


@pytest.mark.parametrize("M", [1, 2, 8])
def test_the_printed_radius_is_loose_and_the_corrected_one_is_attained(M):
    lam = 1 / (2 * M)
    # With k ≡ 1, the norm of a function is the size of its one value.
    (lower,), (upper,) = rk.solve(rk.Problem(ONE, [0], [M], lam)).band([0])
    assert lower <= lecture.radius(lam, M, 1) == M <= upper < lower + 1e-3
    assert lecture.printed_radius(lam, M) == pytest.approx(M * math.sqrt(2 * M))


def test_the_estimator_can_leave_the_range_of_the_outcomes():
    (lower,), (upper,) = rk.solve(rk.Problem(rk.Linear(), [1, 1, 1, 2], [1] * 4, 0.01)).band([2])
    assert 1.99 < lower <= 2 <= upper


def test_contraction_fails_with_the_absolute_value_inside():
    y = np.array([0, 1])

    def complexity(loss, outer):
        # The ball holds the constants in [−1, 1]. Each sum is piecewise linear, with kinks at y.
        return np.mean(
            [
                max(outer(np.mean(signs * loss(c))) for c in (-1, 0, 1))
                for signs in itertools.product([-1, 1], repeat=2)
            ]
        )

    of_the_ball = empirical_rademacher(ONE(y), r=1).value
    assert of_the_ball == 0.5
    assert complexity(lambda c: abs(y - c), abs) == 1
    assert complexity(lambda c: abs(y - c) - abs(y), abs) <= 2 * of_the_ball
    assert complexity(lambda c: abs(y - c), float) <= of_the_ball


@pytest.mark.parametrize("s", [0.25, 1.0])
@pytest.mark.parametrize("lam", [2.0**-10, 0.25])
def test_the_printed_constant_of_the_approximation_error_can_be_zero(s, lam):
    """With k ≡ 1 and Y ≡ 1, L fixes the constants. So L^(−s/2)f* = f* = 1, and B = M = 1."""
    assert FiniteDistribution([[0, 1]]).excess_risk([1]) == 0

    # The Bayes risk is 0, so the approximation error is the minimum of J.
    squared = rk.solve(rk.Problem(ONE, [0], [1], lam, rk.Squared())).objective
    assert Fraction(lam) / (1 + Fraction(lam)) in squared
    assert 0 < squared.lower <= squared.upper <= lecture.squared_loss_approximation_error(lam, s, 1)

    absolute = rk.solve(rk.Problem(ONE, [0], [1], lam)).objective
    assert lam in absolute
    assert 0 < absolute.lower <= absolute.upper <= lecture.approximation_error(lam, s, 1, 1)


def test_the_printed_tail_is_too_small():
    n, lam, epsilon, ones = 10**10, 0.5, 0.4903, 5_076_000_000
    # X says which outcome comes, but k ≡ 1 cannot see X.
    law = FiniteDistribution([[51, 0], [0, 49]])
    radius = lecture.printed_radius(lam, 1)
    U = 1 + radius

    approximation = rk.solve(rk.Problem(ONE, [0, 1], [0, 1], lam, weights=[51, 49])).objective.upper
    # The loss is at most U on the ones and `radius` on the zeros, and E|Σ of m signs| ≤ √m.
    rademacher = (U * math.sqrt(0.49) + radius * math.sqrt(0.51)) / math.sqrt(n)
    assert epsilon >= approximation + 8 * rademacher

    # One sample whose estimator is that bad, and the chance of exactly that many ones.
    fit = rk.solve(rk.Problem(ONE, [0, 1], [0, 1], lam, weights=[n - ones, ones]), rtol=1e-12)
    assert all(law.excess_risk(end) >= epsilon for end in fit.band([0, 1]))
    with mpmath.workprec(100):
        p = mpmath.mpf(49) / 100
        log_chance = mpmath.log(mpmath.binomial(n, ones) * p**ones * (1 - p) ** (n - ones))

    # The tail underflows, and its logarithm is proportional to n.
    log_claimed = n * math.log(lecture.printed_tail(1, epsilon, U))
    assert log_chance > -6.2e6
    assert log_claimed < -4.7e7
