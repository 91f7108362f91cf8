"""`posterior` and `mmd` against their definitions, in mpmath and in fractions."""

import math
import pickle
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from flint import arb, arb_mat, ctx
from hypothesis import assume, given
from hypothesis import strategies as st
from kernels import formulas
from posterior.exact_posterior import holds, in_fractions, in_mpmath, mmd_in_mpmath
from scipy.interpolate import CubicSpline

import rkhs_ref as rk
from rkhs_ref.core.errors import TooComplexError
from rkhs_ref.testing import strategies

# Far above the error of the mpmath reference, and far below any width that is tested.
SLACK = 1e-36
RATIONAL = [
    (rk.Linear(), formulas.dot),
    (rk.Polynomial(3, 0.5), lambda x, y: (formulas.dot(x, y) + Fraction(1, 2)) ** 3),
    (rk.White() + rk.Constant(2.0), lambda x, y: Fraction(2 + (x == y))),
]


class Cubic(rk.Kernel):
    """Only conditionally PSD."""

    def formula(self, pairs):
        return pairs.difference(0).abs() ** 3


@st.composite
def data(draw, noises):
    X = draw(strategies.points(max_size=6))
    y = draw(strategies.vectors(len(X))) * draw(st.sampled_from([1, 1e-9, 1e9]))
    levels = st.sampled_from(noises)
    noise = draw(levels | st.lists(levels, min_size=len(X), max_size=len(X)))
    trend = draw(st.sampled_from([None, "constant", "linear"]))
    assume(trend != "linear" or np.linalg.matrix_rank(X - X[0]) == X.shape[1])
    Z = np.vstack([X[:1], X[-1:] + 1e-7, draw(strategies.points(X.shape[1], max_size=2))])
    return X, y, noise, trend, Z


def sample(n, d=2, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.uniform(0, 3, (n, d))
    return X, np.sin(X.sum(axis=1)) + 0.1 * rng.normal(size=n), rng.uniform(0, 3, (4, d))


@given(strategies.kernels(), data([1e-14, 1e-6, 0.1, 1e4]))
def test_against_mpmath(kernel, drawn):
    *given_data, Z = drawn
    found = rk.posterior(kernel, *given_data)
    mean, covariance, likelihood = in_mpmath(kernel, *drawn)
    assert holds(found.mean(Z), mean, SLACK)
    assert holds(found.variance(Z), covariance.diagonal(), SLACK)
    assert holds(found.covariance(Z), covariance, SLACK)
    assert holds(found.log_likelihood, likelihood, SLACK)
    assert (found.variance(Z).width <= 1e-6 * covariance.diagonal() + SLACK).all()


@given(st.sampled_from(RATIONAL), data([0.0, 0.0, 1e-30, 0.25]))
def test_against_fractions_with_no_noise(pair, drawn):
    *given_data, Z = drawn
    if (exact := in_fractions(pair[1], *drawn)) is None:
        with pytest.raises(rk.InputError, match="singular"):
            rk.posterior(pair[0], *given_data)
        return
    found = rk.posterior(pair[0], *given_data)
    assert holds(found.mean(Z), exact[0])
    assert holds(found.variance(Z), exact[1].diagonal())
    assert holds(found.covariance(Z), exact[1])


@pytest.mark.parametrize(("n", "noise"), [(200, 1e-14), (300, 1e-2), (300, 1e-5), (300, 1e-9)])
def test_six_digits_on_each_rung(n, noise):
    X, y, Z = sample(n, d=1)
    found = rk.posterior(rk.Gaussian(), X, y, noise)
    with ctx.workprec(256):
        K, cross = (
            arb_mat([[(-((arb(a) - arb(b)) ** 2)).exp() for b in B[:, 0]] for a in X[:, 0]])
            for B in (X, Z)
        )
        A, targets = K + arb_mat((noise * np.eye(n)).tolist()), arb_mat(y[:, None].tolist())
        weights = A.solve(cross).transpose()
        twice = (targets.transpose() * A.solve(targets))[0, 0] + (
            A.det() * (2 * arb.pi()) ** n
        ).log()
        variance = [1 - (weights * cross)[i, i] for i in range(len(Z))]
        pairs = [
            (found.mean(Z), (weights * targets).entries(), np.abs(y).max()),
            (found.variance(Z), variance, 0),
            (found.log_likelihood, [-twice / 2], 0),
        ]
    for bounds, balls, scale in pairs:
        true = np.array([float(ball) for ball in balls])
        assert true in bounds
        assert (bounds.width <= 1e-6 * np.maximum(np.abs(true), scale)).all()


@pytest.mark.parametrize("noise", [0.0, 1e-14])
def test_a_proved_floor_serves_past_the_reach_of_arb(noise):
    """Brownian motion's posterior is the straight line, and the bridge's variance."""
    x = np.arange(1.0, 1601)
    found = rk.posterior(rk.Brownian(), x, x % 2, noise)
    assert np.allclose([*found.mean([7.25, 9.0])], [0.75, 1])
    assert np.allclose([*found.variance([7.25])], 0.25 * 0.75)
    assert np.allclose([*found.log_likelihood], -800 * (1 + math.log(2 * math.pi)))


def test_splines():
    x, z = np.array([0, 0.5, 2, 2.25, 4, 7]), np.array([0.1, 2, 3, 6.5])
    y = np.sin(x)
    assert np.allclose(
        [*rk.posterior(rk.Brownian(), x, y, 0, "constant").mean(z)], np.interp(z, x, y)
    )
    cubic = rk.posterior(Cubic(), x, y, 0, "linear")
    assert np.allclose([*cubic.mean(z)], CubicSpline(x, y, bc_type="natural")(z))
    exact = in_fractions(lambda a, b: abs(a[0] - b[0]) ** 3, x[:, None], y, 0, "linear", z[:, None])
    assert holds(cubic.covariance(z), exact[1])


def test_a_kernel_of_ones_own_is_not_taken_for_psd():
    with pytest.raises(rk.InputError, match="not positive definite"):
        rk.posterior(Cubic(), [0, 1, 2], [0, 1, 0], 0.1)


def test_precomputed_matrix():
    kernel = rk.Precomputed([[2, 1, 1], [1, 2, 0], [1, 0, 2]])
    found = rk.posterior(kernel, [0, 1], [3, 0], 0)
    assert [2.0] in found.mean([2])
    assert holds(found.variance([2]), Fraction(4, 3))
    with pytest.raises(rk.InputError, match="no coordinates"):
        rk.posterior(kernel, [0, 1], [3, 0], 0, "linear")


@pytest.mark.parametrize("scale", [1e-250, 1e250])
def test_extreme_units(scale):
    X, y, Z = sample(5)
    drawn = scale * rk.Gaussian(), X, y * math.sqrt(scale), scale / 8, "linear"
    found, unit = rk.posterior(*drawn), rk.posterior(rk.Gaussian(), X, y, 1 / 8, "linear")
    assert np.allclose(found.variance(Z).lower / scale, unit.variance(Z).lower)
    assert np.allclose(found.mean(Z).lower / math.sqrt(scale), unit.mean(Z).lower)


def test_exact_zeros_are_not_chased():
    X = sample(1600, d=1)[0]
    found = rk.posterior(rk.Linear(), X, np.zeros(len(X)), 1.0)
    assert found.mean([0, 1]).width.max() < 1e-100
    assert found.covariance([0, 1]).width[0].max() < 1e-100


def test_limits():
    X, y, Z = sample(1600, d=1)
    with pytest.raises(TooComplexError, match="1600 rows are too many"):
        rk.posterior(rk.Gaussian(), X, y, 1e-17)
    with pytest.raises(rk.LooseBoundsError, match="rtol is 1e-15") as caught:
        rk.posterior(rk.Gaussian(), X, y, 0.01, rtol=1e-15).variance(Z)
    assert pickle.loads(pickle.dumps(caught.value)).bounds.width.max() < 1e-9
    with pytest.raises(rk.LooseBoundsError, match="past the largest float"):
        rk.posterior(rk.Polynomial(50), [1], [0], 1).covariance([1e10])
    with pytest.raises(TooComplexError, match="at most 10000"):
        rk.posterior(rk.Gaussian(), np.arange(10_001), np.zeros(10_001), 1)
    with pytest.raises(TooComplexError, match="at most 3000"):
        rk.posterior(rk.Gaussian(), [0], [0], 1).covariance(np.arange(3001))


def test_a_posterior_from_arb_pickles():
    X, y, Z = sample(20, d=1)
    found = rk.posterior(rk.Gaussian(), X, y, 0)
    assert pickle.loads(pickle.dumps(found)).mean(Z) == found.mean(Z)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"noise": -1}, "noise is -1.0, but must not be negative"),
        ({"noise": [1, -1, 1]}, r"noise\[1\] is -1.0"),
        ({"noise": [1, 1]}, r"noise has shape \(2,\)"),
        ({"noise": math.nan}, "must be finite"),
        ({"y": [1, 2]}, r"y has shape \(2,\)"),
        ({"X": [0, 1, 0], "noise": 0}, r"X\[0\] and X\[2\] are one point"),
        ({"kernel": rk.Linear(), "noise": 0}, "singular"),
        ({"kernel": rk.Formula("exp(-r) + x/100")}, "must be symmetric"),
        ({"kernel": np.eye(3)}, "Precomputed"),
        ({"trend": "cubic"}, "trend is 'cubic'"),
        ({"trend": "linear", "X": [[0, 0], [1, 1], [2, 2]]}, "hyperplane"),
        ({"rtol": 0}, "rtol is 0"),
        ({"X": pd.Series([0, 1, 2]), "y": pd.Series([0, 1, 2], [2, 1, 0])}, "index"),
    ],
)
def test_bad_input(changes, message):
    good = {"kernel": rk.Gaussian(), "X": [1, 2, 3], "y": [0, 1, 0], "noise": 0.1}
    with pytest.raises(rk.InputError, match=message):
        rk.posterior(**good | changes)


@given(strategies.kernels(), st.integers(1, 3), st.booleans(), st.data())
def test_mmd_against_mpmath(kernel, d, unbiased, source):
    X, Y = (source.draw(strategies.points(d, min_size=1 + unbiased, max_size=5)) for _ in "XY")
    true = mmd_in_mpmath(kernel, X, Y, unbiased)
    found = rk.mmd(kernel, X, Y, unbiased)
    assert holds(found, true, SLACK)
    assert found.width <= 2e-8 * abs(true) + 1e-25


def test_mmd_of_large_samples_in_linear_memory():
    """With the linear kernel it is the squared distance between the means."""
    X, Y = np.arange(4000.0), np.arange(2500.0)
    tracemalloc.start()
    with ThreadPoolExecutor(2) as executor:
        assert 750.0**2 in rk.mmd(rk.Linear(), X, Y, executor=executor)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * len(X) * len(Y) / 2


def test_mmd_bad_input():
    with pytest.raises(rk.InputError, match="Y has 1 row"):
        rk.mmd(rk.Gaussian(), [0, 1], [0], unbiased=True)
    with pytest.raises(rk.InputError, match="Y has shape"):
        rk.mmd(rk.Gaussian(), [[0, 1]], [[0]])
    with pytest.raises(rk.InputError, match="columns"):
        rk.mmd(rk.Gaussian(), *(pd.DataFrame([[0, 1]], columns=[*names]) for names in ("ab", "ba")))
