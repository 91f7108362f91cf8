"""The default tolerance forgives rounding and little more; `explain` says why Cholesky fails."""

from fractions import Fraction

import mpmath
import numpy as np
import pytest
from sklearn.metrics.pairwise import rbf_kernel

import rkhs_ref as rk

dtypes = pytest.mark.parametrize("dtype", ["f2", "f4", "f8"])


def points(n, d, seed=0):
    return np.random.default_rng(seed).normal(size=(n, d))


def computed_in(dtype, X):
    X = X.astype(dtype)
    return np.exp(-((X[:, None] - X) ** 2).sum(axis=2, dtype=dtype) / 4)


HONEST = {
    "smooth": lambda dtype: rk.Gaussian(2.0)(points(600, 3)),
    "nearly constant": lambda dtype: rk.Gaussian(30.0)(points(600, 2)),
    "repeated rows": lambda dtype: rk.Gaussian(2.0)(np.repeat(points(20, 1), 40, axis=0)),
    "rank one, with tiny rows": lambda dtype: rk.Linear()(points(600, 1) ** 3 / 5),
    "badly scaled": lambda dtype: rk.Polynomial(3)(points(300, 2)),
    "computed in its type": lambda dtype: computed_in(dtype, points(500, 3)),
    "computed, with repeats": lambda dtype: computed_in(dtype, np.repeat(points(25, 1), 24, 0)),
    "a product in its type": lambda dtype: (X := points(200, 40).astype(dtype)) @ X.copy().T,
    "scikit-learn's": lambda dtype: rbf_kernel(points(500, 2) + 5, gamma=0.3),
}


@dtypes
@pytest.mark.parametrize("name", HONEST)
def test_an_honest_gram_matrix_is_proved(name, dtype):
    verdict = rk.check_psd(HONEST[name](dtype).astype(dtype))
    assert verdict, verdict
    assert verdict.rtol < {"f2": 0.3, "f4": 1e-4, "f8": 1e-8}[dtype]


@pytest.mark.parametrize(("dtype", "fault"), [("f2", 0.03), ("f4", 1e-4), ("f8", 1e-8)])
@pytest.mark.parametrize("background", [rk.White(), rk.Gaussian(2.0)], ids=repr)
def test_a_small_fault_in_a_few_rows_does_not_hide_among_many(dtype, fault, background):
    honest = np.pad(background(points(700, 3)), (0, 3))
    faults = {
        "correlation": [[1, 1 + fault, 0], [1 + fault, 1, 0], [0, 0, 1]],
        "triangle": 1.5 * np.eye(3) - 0.5 - fault * (1 - np.eye(3)),
        "asymmetry": [[1, fault, 0], [0, 1, 0], [0, 0, 1]],
    }
    order = np.random.default_rng(1).permutation(703)
    for name, block in faults.items():
        honest[-3:, -3:] = block
        K = honest[np.ix_(order, order)].astype(dtype)
        assert rk.check_psd(K).status == "refuted", name
        with pytest.raises(rk.InputError, match="PSD up to rounding"):
            rk.Precomputed(K)


@dtypes
def test_indefinite_kernels_and_noise_are_refuted(dtype):
    X, noise = points(600, 3), np.random.default_rng(0).uniform(-0.1, 0.1, (600, 600))
    np.fill_diagonal(noise, 1)
    cubed = np.exp(-(np.abs(X[:, :1] - X[:, 0]) ** 3))
    for K in (np.tanh(X @ X.T + 1), cubed, noise, (noise + noise.T) / 2):
        assert rk.check_psd(K.astype(dtype)).status == "refuted"


@dtypes
def test_a_precomputed_matrix_is_shifted_by_little(dtype):
    kernel = rk.Precomputed(rk.Gaussian(2.0)(points(300, 2)).astype(dtype))
    assert 0 < kernel.shift < {"f2": 0.02, "f4": 4e-6, "f8": 1e-10}[dtype]


def test_a_witness_is_reported_per_unit_length():
    verdict = rk.check_psd(rk.Gaussian(2.0)(np.linspace(0, 1, 20)), rtol=0)
    assert -1e-14 < float(verdict.reason.split()[2]) < 0


@pytest.mark.parametrize(
    ("K", "within_rounding", "rank"),
    [
        (rk.Gaussian(2.0)(np.linspace(0, 1, 20)), True, 8),
        (rk.Gaussian(0.5)(np.arange(12.0)), True, 12),
        (np.ones((5, 5), int), True, 1),
        (np.zeros((2, 2)), True, 0),
        ([[1, 2], [2, 1]], False, 2),
        ([[Fraction(1, 3), 1], [0, 1]], False, 2),
        (-1e100 * np.eye(3), False, 3),
    ],
)
def test_the_explanation_holds_the_least_eigenvalue(K, within_rounding, rank):
    facts = rk.check_psd(K, rtol=0, explain=True).explanation
    assert (facts.within_rounding, facts.numerical_rank) == (within_rounding, rank)
    exact = np.frompyfunc(Fraction, 1, 1)(np.asarray(K).astype(object))
    with mpmath.workprec(300):
        rows = [[mpmath.mpf(x.numerator) / x.denominator for x in row] for row in exact + exact.T]
        values = mpmath.eigsy(mpmath.matrix(rows) / 2, eigvals_only=True)
        lower, upper = facts.least_eigenvalue
        assert lower - mpmath.mpf("1e-80") <= min(values) <= upper + mpmath.mpf("1e-80")
    assert upper - lower <= 1e-13 * float(max(map(abs, values))) + 1e-290
    np.linalg.cholesky((exact + exact.T).astype(float) / 2 + facts.jitter * np.eye(len(exact)))
    assert (facts.jitter == 0) == (lower > 1e-9)


@dtypes
def test_the_explanation_of_a_matrix_that_is_proved_but_fails_cholesky(dtype):
    X = points(200, 2)
    X[[7, 150]] = X[3]
    K = rk.Gaussian(2.0)(X[:, :1]).astype(dtype)
    verdict = rk.check_psd(K, explain=True)
    facts = verdict.explanation
    assert verdict
    assert facts.repeated_rows == ((3, 7, 150),)
    assert "3 = 7 = 150" in str(verdict)
    assert facts.jitter < 1e-10 - 3 * facts.least_eigenvalue.lower
    with pytest.raises(np.linalg.LinAlgError):
        np.linalg.cholesky(K.astype(float))
    np.linalg.cholesky(K + facts.jitter * np.eye(200))


def test_an_explanation_promises_nothing_of_an_asymmetric_matrix_itself():
    text = str(rk.check_psd([[1.0, -5.0], [5.0, 1.0]], explain=True).explanation)
    assert "(K + Kᵀ)/2 is positive definite" in text
    assert "succeed on (K + Kᵀ)/2 as it is" in text
