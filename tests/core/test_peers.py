"""Independent solvers, on data that scikit-learn bundles, land inside our enclosures."""

import cvxpy as cp
import numpy as np
import pytest
from sklearn.datasets import load_breast_cancer, load_diabetes
from sklearn.kernel_ridge import KernelRidge
from sklearn.preprocessing import scale
from sklearn.svm import SVC, SVR

import rkhs_ref as rk

KERNEL, GAMMA, LAM = rk.Gaussian(4.0), 1 / 16, 1e-3
CVXPY_LOSSES = {
    rk.Absolute(): lambda r, y: cp.abs(r),
    rk.Pinball(0.8): lambda r, y: cp.maximum(0.8 * r, -0.2 * r),
    rk.EpsilonInsensitive(0.2): lambda r, y: cp.pos(cp.abs(r) - 0.2),
    rk.Huber(0.5): lambda r, y: cp.huber(r, 0.5) / 2,
    rk.Squared(): lambda r, y: cp.square(r),
    rk.Hinge(): lambda r, y: cp.pos(1 - cp.multiply(y, y - r)),
}


def data(loss, n=None):
    hinge = isinstance(loss, rk.Hinge)
    X, y = (load_breast_cancer if hinge else load_diabetes)(return_X_y=True)
    return scale(X)[:n], (2.0 * y - 1 if hinge else scale(y))[:n]


@pytest.mark.parametrize("loss", CVXPY_LOSSES)
@pytest.mark.parametrize("intercept", [False, True])
def test_cvxpy_on_the_primal(loss, intercept):
    X, y = data(loss, 70)
    weights = np.arange(70) % 4
    root = np.linalg.cholesky(KERNEL(X))
    w, b = cp.Variable(70), cp.Variable() if intercept else 0
    risk = weights @ CVXPY_LOSSES[loss](y - root @ w - b, y) / weights.sum()
    theirs = cp.Problem(cp.Minimize(risk + LAM * cp.sum_squares(w))).solve(cp.CLARABEL)
    solution = rk.solve(rk.Problem(KERNEL, X, y, LAM, loss, intercept, weights))
    assert solution.objective.upper == pytest.approx(theirs, rel=1e-6)


def test_kernel_ridge():
    X, y = data(rk.Squared())
    model = KernelRidge(alpha=len(y) * LAM, kernel="rbf", gamma=GAMMA).fit(X, y)
    problem = rk.Problem(KERNEL, X, y, LAM, rk.Squared())
    assert rk.check_solution(problem, model.dual_coef_, rtol=1e-12)
    assert model.predict(X + 0.5) in rk.solve(problem).band(X + 0.5)


@pytest.mark.parametrize(
    ("model", "loss"), [(SVR(epsilon=0.2), rk.EpsilonInsensitive(0.2)), (SVC(), rk.Hinge())]
)
def test_libsvm_is_proved_when_tight_and_refuted_when_loose(model, loss):
    X, y = data(loss)
    problem = rk.Problem(KERNEL, X, y, LAM, loss, intercept=True)
    for tol, status in [(1e-8, "proved"), (1e-2, "refuted")]:
        model.set_params(C=1 / (2 * len(y) * LAM), gamma=GAMMA, tol=tol).fit(X, y)
        coef = np.zeros(len(y))
        coef[model.support_] = model.dual_coef_[0]
        assert rk.check_solution(problem, coef, model.intercept_[0]).status == status
