"""Faults that libraries' users have reported, each as a model-labelled stand-in with a sound twin.

Each was written from the public thread that names it, and shares no code with the library.
"""

from dataclasses import replace

import numpy as np
import pytest
from kit import solver_zoo
from posterior import process_zoo
from scipy.interpolate import RBFInterpolator
from scipy.linalg import lapack
from scipy.spatial.distance import cdist

import rkhs_ref as rk

REPORTS = {}
SCALES = {"scale": (0.1, 10)}
RIDGE = {"loss": rk.Squared(), "sizes": (2, 5), "kernels": [rk.Gaussian()]}
PROCESS = {"sizes": (3, 12), "dims": (1,)}


def reported(*threads):
    def register(function):
        REPORTS[", ".join(threads)] = function
        return function

    return register


def gaussian(X, Y, scale=1.0):
    return np.exp(-cdist(X, Y, "sqeuclidean") / (2 * scale**2))


def gaussian_density(W, scale, d):
    return (scale**2 / (2 * np.pi)) ** (d / 2) * np.exp(-(scale**2) * (W * W).sum(1) / 2)


@reported("gpytorch 1815")
def mixture_summed_before_the_product(bad):
    def k(X, Y):
        t = (X[:, None] - Y)[..., None]
        waves = np.exp(-(t**2) / (2 * np.array([1, 4]))) * np.cos(t * [0, 2])
        return waves.sum(3).prod(2) / 2 if bad else waves.prod(2).sum(2)

    reference = rk.Formula("exp(-r^2/2) + exp(-r^2/8)*cos(2*(x[0] - y[0]))*cos(2*(x[1] - y[1]))")
    return rk.check_kernel(k, (2,), reference)


@reported("tinygp 87")
def celerite_term_slightly_off(bad):
    """The thread gives the parameters and a small error, for which this takes the sine's sign."""
    a, b, c, d = 7.2, 1.8e-4, 5e-5, 0.167

    def term(X, Y, sign=1):
        t = cdist(X, Y)
        return np.exp(-c * t) * (a * np.cos(d * t) + sign * b * np.sin(d * t))

    return rk.check_kernel(lambda X, Y: term(X, Y, -1 if bad else 1), (1,), term)


@reported("tinygp 277")
def state_space_transposed(bad):
    """It is still a kernel, so it takes the direct formula as a reference, as the thread does."""
    drift, stationary = np.array([[-1.0, 0], [1, -2]]), np.array([[6.0, 2], [2, 1]])
    rates, modes = map(np.real, np.linalg.eig(drift))

    def k(X, Y, bad=False):
        t = (X - Y.T)[..., None, None]
        F = modes * np.exp(rates * np.abs(t)) @ np.linalg.inv(modes)
        later = stationary @ F if bad else F @ stationary
        return np.where(t >= 0, later, later.swapaxes(2, 3))

    return rk.check_kernel(lambda X, Y: k(X, Y, bad), (1,), k, outputs=2)


@reported("pyGPGO 17")
def one_distance_is_not_scaled(bad):
    def make(scale):
        def k(X, Y):
            r = 5**0.5 * cdist(X, Y)
            return (1 + r / scale + (r / (1 if bad else scale)) ** 2 / 3) * np.exp(-r / scale)

        return k

    return rk.check_family(make, SCALES, dims=(2,))


@reported("GPflow 685", "tinygp 115")
def chain_rule_through_a_zero_distance(bad):
    def grad(X, Y):
        t, r = X[:, None] - Y, cdist(X, Y)[..., None]
        return -r * np.exp(-r) * (t / r) if bad else -t * np.exp(-r)

    return rk.check_kernel(lambda X, Y: (1 + cdist(X, Y)) * np.exp(-cdist(X, Y)), (2,), grad=grad)


@reported("gpytorch 2563")
def both_gradient_blocks_negated(bad):
    """It is still a kernel, of f and −f′, so only its blocks as `grad` show the fault."""

    def grad(X, Y):
        return (1 if bad else -1) * (X[:, None] - Y) * gaussian(X, Y)[..., None]

    return rk.check_kernel(gaussian, (1,), grad=grad)


@reported("keops 366")
def only_the_first_member_is_computed(bad):
    def batch(X, Y, scale):
        values = np.stack([gaussian(X, Y, one) for one in scale])
        values[1 if bad else len(scale) :] = 0
        return values

    make = lambda scale: lambda X, Y: gaussian(X, Y, scale)  # noqa: E731
    return rk.check_family(make, SCALES, batch=batch, dims=(1,))


@reported("gpytorch 241")
def batch_diagonal_has_the_batch_last(bad):
    def batch_diag(X, scale):
        values = np.outer(scale, (X * X).sum(1))
        return values.T.reshape(values.shape) if bad else values

    make = lambda scale: lambda X, Y: scale * X @ Y.T  # noqa: E731
    return rk.check_family(make, SCALES, batch_diag=batch_diag, dims=(2,))


@reported("gpytorch 523", "gpytorch 526")
def active_columns_ignored(bad):
    columns = slice(None) if bad else [1]
    return rk.check_kernel(lambda X, Y: X[:, columns] @ Y[:, columns].T, (3,), active_dims=[1])


@reported("GPflow 500")
def a_sum_miscounts_the_columns_of_a_slice(bad):
    """The sum passes on too few columns, so its second part sees only some of its own."""

    def k(X, Y):
        X, Y = (points[:, : 2 if bad else 3] for points in (X, Y))
        return gaussian(X[:, :1], Y[:, :1]) + X[:, 1:3] @ Y[:, 1:3].T

    reference = rk.OnColumns(rk.Matern(np.inf), [0]) + rk.OnColumns(rk.Linear(), [1, 2])
    return rk.check_kernel(k, (3,), reference)


@reported("numpyro 1808")
def density_given_the_wrong_dimension(bad):
    def density(W):
        return gaussian_density(W, 1.0, 1 if bad else W.shape[1])

    return rk.check_kernel(gaussian, (1, 2), spectral_density=density)


@reported("GPJax 702")
def density_ignores_the_length_scale(bad):
    def make(scale):
        return {
            "fn": lambda X, Y: gaussian(X, Y, scale),
            "spectral_density": lambda W: gaussian_density(W, 1.0 if bad else scale, 1),
        }

    return rk.check_family(make, SCALES, dims=(1,))


@reported("scikit-learn 15782")
def deviation_not_scaled_back(bad):
    def fit(problem):
        found, unit = process_zoo.standardising(problem), problem.y.var() or 1.0
        return {"variance": lambda Z: found["variance"](Z) / (unit if bad else 1)}

    return rk.check_posterior(fit, conventions=["standardised"], **PROCESS)


@reported("GPflow 1461")
def noise_on_every_entry(bad):
    def noisy(C, problem, Z):
        return C + problem.noise * (1 if bad else np.eye(len(Z)))

    def fit(problem):
        return {"covariance": process_zoo.answering("covariance", noisy)(problem)["covariance"]}

    return rk.check_posterior(fit, conventions=["noise-included"], **PROCESS)


@reported("GPy 351")
def variance_through_an_explicit_inverse(bad):
    return rk.check_posterior(process_zoo.explicit_inverse if bad else process_zoo.cholesky)


@reported("pyro 1643")
def variance_used_as_a_deviation(bad):
    def fit(problem):
        return process_zoo.cholesky(replace(problem, noise=problem.noise ** (2 if bad else 1)))

    return rk.check_posterior(fit, **PROCESS)


@reported("shogun 5133")
def unbiased_mmd_depends_on_the_diagonal(bad):
    def mmd(k, X, Y):
        def within(A):
            return (k(A).sum() - (len(A) if bad else k(A).trace())) / (len(A) * (len(A) - 1))

        return within(X) + within(Y) - 2 * k(X, Y).mean()

    return rk.check_mmd(mmd, unbiased=True, sizes=(2, 5))


@reported("himalaya 22")
def another_route_for_more_targets_than_rows(bad):
    def fit(problem):
        values, vectors = np.linalg.eigh(problem.kernel(problem.X))
        scaled = vectors / (values + problem.lam * len(values))
        is_wide = problem.y[0].size > len(values)
        return (scaled.T @ vectors if bad and is_wide else scaled @ vectors.T) @ problem.y

    return rk.check_solver(fit, multi_target=True, **RIDGE)


@reported("cuml 5064")
def failed_factorisation_gives_nan(bad):
    def fit(problem):
        A = problem.kernel(problem.X) + problem.lam * len(problem.y) * np.eye(len(problem.y))
        _, coef, failed = lapack.dposv(A, problem.y)
        if failed:
            return coef * np.nan if bad else np.linalg.lstsq(A, problem.y)[0]
        return coef

    return rk.check_solver(fit, rk.Squared(), sizes=(2, 5))


@reported("Surrogates.jl 586")
def tail_never_fitted(bad):
    def fit(problem):
        return RBFInterpolator(problem.X, problem.y, kernel="cubic", degree=-1 if bad else 1)

    return rk.check_solver(fit, tail_degree=1, reference=False, **RIDGE)


@reported("thundersvm 147")
def primal_weights_shifted_by_one(bad):
    def fit(problem):
        coef, intercept = solver_zoo.oracle(problem)
        w = problem.X.T @ coef
        return lambda Z: Z @ (np.append(w[1:], 0) if bad else w) + intercept

    return rk.check_solver(fit, rk.Hinge(), True, kernels=[rk.Linear()], sizes=(3,), lams=(0.1,))


@pytest.mark.parametrize("threads", REPORTS)
def test_the_fault_is_caught_and_its_twin_passes(threads):
    REPORTS[threads](False).assert_ok()
    assert not REPORTS[threads](True).ok
