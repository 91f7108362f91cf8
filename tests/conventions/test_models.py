"""Fitted models: the converted function is the one they predict with, and solves our problem."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.gaussian_process import kernels as gp
from sklearn.kernel_ridge import KernelRidge
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVC, SVR, NuSVR

import rkhs_ref as rk
from rkhs_ref.conventions import fits_from_sklearn, problem_from_sklearn

rng = np.random.default_rng(0)
X = rng.random((30, 3)) * (rng.random((30, 3)) < 0.8)
y = np.sin(3 * X.sum(1)) + rng.normal(size=30) / 4
WEIGHTS = rng.choice([0, 0.3, 1, 2.5], 30)
TWO = np.where(y > 0.2, "yes", "no")
FOUR = np.digitize(y, [-0.5, 0, 0.5]) * 10
TIGHT = {"tol": 1e-9, "C": 3.0}


def predictions(fit):
    return rk.Function(fit.problem.kernel, fit.problem.X, fit.coef)(fit.problem.X) + fit.intercept


@pytest.mark.parametrize("weights", [None, WEIGHTS], ids=["plain", "weighted"])
@pytest.mark.parametrize("storage", [np.asarray, sparse.csr_array], ids=["dense", "sparse"])
@pytest.mark.parametrize(
    ("model", "target"),
    [
        (SVR(**TIGHT), y),
        (SVR(gamma="auto", epsilon=0, **TIGHT), y),
        (SVR(gamma=0.0, **TIGHT), y),
        (SVR(kernel="poly", degree=2, coef0=0.5, **TIGHT), y),
        (SVR(kernel="linear", epsilon=9), y),
        (SVC(**TIGHT), TWO),
        (SVC(kernel="linear", class_weight="balanced", **TIGHT), TWO),
        (SVC(kernel="poly", class_weight={"yes": 0.3}, **TIGHT), TWO),
        (KernelRidge(), y),
        *[(KernelRidge(0.1, kernel=name), y) for name in ("rbf", "poly", "laplacian", "cosine")],
    ],
    ids=lambda value: "" if isinstance(value, np.ndarray) else repr(value),
)
def test_converged_models_are_proved(model, target, storage, weights):
    data = storage(X)
    model.fit(data, target, sample_weight=weights)
    (fit,) = fits_from_sklearn(model, data, target, weights)
    if len(getattr(model, "support_", X)):
        theirs = getattr(model, "decision_function", model.predict)(data)
        assert np.allclose(predictions(fit), theirs, rtol=0, atol=1e-11)
    verdict = rk.check_sklearn(model, data, target, weights, rtol=1e-5)
    assert verdict, verdict
    assert f"lam={fit.problem.lam!r}" in verdict.claim


@pytest.mark.parametrize(
    ("model", "data"),
    [
        (SVR(kernel="precomputed", **TIGHT), rbf_kernel(X)),
        (SVR(kernel=rbf_kernel, **TIGHT), X),
        (SVR(kernel=rk.Matern(0.7), **TIGHT), X),
        (SVR(kernel=gp.RBF([1, 2, 3]) + gp.WhiteKernel(), **TIGHT), X),
        (SVR(**TIGHT), pd.DataFrame(X.astype(np.float32))),
        (KernelRidge(kernel="precomputed"), rbf_kernel(X.astype(np.float32))),
        (KernelRidge(kernel="chi2", gamma=0.5), X),
        (KernelRidge(kernel=gp.Matern() + gp.WhiteKernel()), X),
        (KernelRidge(kernel=lambda a, b, c: a @ b + c, kernel_params={"c": 2}), X.tolist()),
    ],
)
def test_other_ways_to_give_the_kernel(model, data):
    model.fit(data, y)
    (fit,) = fits_from_sklearn(model, data, y[:, None])
    assert np.allclose(predictions(fit), model.predict(data), rtol=0, atol=1e-4)
    assert rk.check_sklearn(model, data, y, rtol=1e-5)


@pytest.mark.parametrize("weights", [None, WEIGHTS], ids=["plain", "weighted"])
@pytest.mark.parametrize("storage", [np.asarray, sparse.csr_array], ids=["dense", "sparse"])
def test_each_pair_of_classes_is_judged(storage, weights):
    model = SVC(decision_function_shape="ovo", class_weight={10: 2.0}, **TIGHT)
    model.fit(storage(X), FOUR, sample_weight=weights)
    for index, fit in enumerate(fits_from_sklearn(model, storage(X), FOUR, weights)):
        assert np.allclose(predictions(fit), model.decision_function(fit.problem.X)[:, index])
    assert rk.check_sklearn(model, X, FOUR, weights, rtol=1e-5)
    model.intercept_[4] += 0.5
    verdict = rk.check_sklearn(model, X, FOUR, weights, rtol=1e-5)
    assert verdict.status == "refuted"
    assert verdict.reason.startswith("for class 10 against 30")


def test_each_target_is_judged_with_its_own_alpha():
    targets = np.c_[y, y**2]
    model = KernelRidge([0.1, 2.0], kernel="rbf").fit(X, targets, sample_weight=2.0)
    assert [fit.problem.lam for fit in fits_from_sklearn(model, X, targets, 2.0)] == [
        0.1 / 60,
        2 / 60,
    ]
    assert rk.check_sklearn(model, X, targets, 2.0)
    assert rk.check_sklearn(model, X, targets).status == "refuted"


@pytest.mark.parametrize(
    ("model", "data", "target", "weights"),
    [
        (SVR(kernel="linear", epsilon=0, C=10, tol=1e-9), [[1e4], [1e4 + 1]], [0, 1], None),
        (SVR(kernel="precomputed", epsilon=0), np.eye(2), [1e-4, -1e-4], None),
        (SVR(kernel="precomputed", epsilon=0, C=10), np.eye(3), [0, 1, -1], [0, 1, 1]),
    ],
    ids=["float32 cache", "absolute tolerance", "zero weight"],
)
def test_the_verdict_follows_what_the_model_predicts(model, data, target, weights):
    """Each optimum interpolates. scikit-learn 1.9 misses all three; a later release may not."""
    residuals = model.fit(data, target, sample_weight=weights).predict(data) - target
    misses = np.abs(residuals[-2:]).max() > 1e-3 * np.abs(target).max()
    verdict = rk.check_sklearn(model, data, target, weights, rtol=1e-2)
    assert verdict.status == ("refuted" if misses else "proved")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: rk.check_sklearn(SVR(), X, y), "unfitted"),
        (lambda: rk.check_sklearn(NuSVR().fit(X, y), X, y), "is a NuSVR"),
        (lambda: rk.check_sklearn(SVR(kernel="sigmoid").fit(X, y), X, y), "no counterpart"),
        (lambda: rk.check_sklearn(SVR().fit(X, y), X[1:], y[1:]), "training data"),
        (lambda: rk.check_sklearn(SVR().fit(X, y), X + 1, y), "support vectors"),
        (lambda: rk.check_sklearn(SVR().fit(X, y), X, y[1:]), "y has shape"),
        (lambda: rk.check_sklearn(SVR().fit(X, y), X, y, -WEIGHTS), "must not be negative"),
        (lambda: rk.check_sklearn(SVC().fit(X, TWO), X, FOUR), "one of the classes"),
        (lambda: rk.check_sklearn(KernelRidge().fit(X, y), X[::-1], y), "X_fit_"),
        (lambda: rk.check_sklearn(KernelRidge().fit(X, y), X, np.c_[y, y]), "y has shape"),
        (lambda: rk.check_sklearn(KernelRidge(0, kernel="rbf").fit(X, y), X, y), "alpha is 0"),
        (lambda: problem_from_sklearn(SVC().fit(X, FOUR), X, FOUR), "solved 6 problems"),
        (
            lambda: rk.check_sklearn(SVR().fit(X, y), sparse.coo_array((10**5, 10**5)), y),
            "made dense",
        ),
        (
            lambda: rk.check_sklearn(SVR(kernel="precomputed").fit(-X @ X.T, y), -X @ X.T, y),
            "must be PSD",
        ),
    ],
)
def test_refusals(call, message):
    with pytest.raises(rk.InputError, match=message):
        call()
