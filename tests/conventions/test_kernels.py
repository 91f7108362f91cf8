"""Converted parameters and kernels against scikit-learn's own values."""

import mpmath
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.gaussian_process import kernels as gp
from sklearn.metrics import pairwise

import rkhs_ref as rk
from rkhs_ref import conventions
from rkhs_ref.conventions import kernel_from_sklearn

X, Y = np.random.default_rng(0).random((2, 7, 3)) * 2


@given(st.floats(1e-150, 1e150), st.integers(1, 10**6))
def test_parameters_are_rounded_once(x, n):
    with mpmath.workprec(400):
        exact = mpmath.mpf(x)
        assert conventions.sigma_from_gamma(x) == float(1 / mpmath.sqrt(exact))
        assert conventions.gamma_from_sigma(x) == float(exact**-2)
        assert conventions.sigma_from_length_scale(x) == float(exact * mpmath.sqrt(2))
        assert conventions.length_scale_from_sigma(x) == float(exact / mpmath.sqrt(2))
        assert conventions.lam_from_C(x, n) == float(1 / (2 * n * exact))
        assert conventions.C_from_lam(x, n) == float(1 / (2 * n * exact))
        assert conventions.lam_from_alpha(x, n) == x / n
        assert conventions.alpha_from_lam(x, n) == x * n


@pytest.mark.parametrize(
    "kernel",
    [
        gp.RBF(0.7),
        gp.RBF([0.7]),
        gp.RBF([0.3, 1.0, 4.0]),
        *[gp.Matern(0.8, nu=nu) for nu in (0.3, 0.5, 1.5, 2, 2.5, np.inf)],
        gp.Matern([0.3, 1.0, 4.0], nu=1.2),
        gp.RationalQuadratic(length_scale=0.6, alpha=2.5),
        gp.DotProduct(0.3) ** 3,
        2.5 * gp.RBF() * gp.DotProduct(0.0) + 0.4 + gp.WhiteKernel(0.2),
        (gp.Matern() + gp.WhiteKernel(0.1)) ** 2.0,
        gp.PairwiseKernel(0.3, metric="laplacian"),
        gp.PairwiseKernel(0.3, metric="poly", pairwise_kernels_kwargs={"degree": 2, "coef0": 3}),
    ],
    ids=repr,
)
def test_gaussian_process_kernels(kernel):
    assert np.allclose(kernel_from_sklearn(kernel)(X, Y), kernel(X, Y), rtol=1e-12, atol=0)
    assert np.allclose(kernel_from_sklearn(kernel)(X), kernel(X), rtol=1e-12, atol=0)


def test_white_noise_is_absent_from_two_arguments():
    kernel = gp.RBF() + gp.WhiteKernel()
    assert np.allclose(kernel_from_sklearn(kernel, white_noise=False)(X), kernel(X, X))


def test_the_periodic_kernel_on_the_line():
    kernel = gp.ExpSineSquared(length_scale=0.7, periodicity=1.3)
    assert np.allclose(kernel_from_sklearn(kernel, 1)(X[:, 0]), kernel(X[:, :1]), rtol=1e-13)


@pytest.mark.parametrize("name", ["rbf", "laplacian", "linear", "poly", "chi2", "cosine"])
@pytest.mark.parametrize(
    "options", [{}, {"gamma": 0.3, "degree": 2, "coef0": 0.5}, {"gamma": 1, "coef0": 0}]
)
def test_pairwise_names_and_functions(name, options):
    left = np.vstack([X, np.zeros(3)])
    theirs = pairwise.pairwise_kernels(left, Y, name, filter_params=True, **options)
    for given_as in (name, pairwise.kernel_metrics()[name]):
        ours = kernel_from_sklearn(given_as, 3, **options)
        assert np.allclose(ours(left, Y), theirs, rtol=1e-13, atol=0)


class Altered(gp.RBF):
    pass


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: kernel_from_sklearn("sigmoid", 2), "not positive semi-definite"),
        (lambda: kernel_from_sklearn(pairwise.additive_chi2_kernel), "only conditionally"),
        (lambda: kernel_from_sklearn("poly", 2, coef0=-1), "not positive semi-definite"),
        (lambda: kernel_from_sklearn("poly", 2, degree=2.5), "fractional"),
        (lambda: kernel_from_sklearn(gp.DotProduct() ** 0.5), "fractional"),
        (lambda: kernel_from_sklearn(2 * gp.ExpSineSquared(), 2), "must be 1"),
        (lambda: kernel_from_sklearn(gp.ExpSineSquared()), "must be 1"),
        (lambda: kernel_from_sklearn(gp.ConstantKernel(-1.0)), "must not be negative"),
        (lambda: kernel_from_sklearn(gp.RBF([1, 2]))(X), "2 columns"),
        (lambda: kernel_from_sklearn(gp.RBF(), gamma=2), "for pairwise kernels"),
        (lambda: kernel_from_sklearn(Altered()), "known formula"),
        (lambda: kernel_from_sklearn(gp.RBF), "known formula"),
        (lambda: kernel_from_sklearn(gp.CompoundKernel([gp.RBF()])), "known formula"),
        (lambda: kernel_from_sklearn("gaussian"), "must be one of"),
        (lambda: kernel_from_sklearn("rbf"), "needs gamma"),
        (lambda: kernel_from_sklearn("rbf", 0), "number of features"),
        (lambda: kernel_from_sklearn("rbf", gamma="scale"), "single number"),
        (lambda: conventions.lam_from_C(0, 5), "C is 0"),
        (lambda: conventions.gamma_from_sigma(1e-200), "must fit in a float64"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(rk.InputError, match=message):
        call()
