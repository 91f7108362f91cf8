"""scikit-learn's kernels and solvers."""

import math
from functools import partial
from typing import Any

from shared import HALF_GAUSSIAN, Entries, by_dimension, kernel_ridge, strictly
from sklearn.gaussian_process import kernels as gp
from sklearn.kernel_ridge import KernelRidge
from sklearn.metrics import pairwise
from sklearn.svm import SVC, SVR

import rkhs_ref as rk


def entries() -> Entries:
    for kernel, reference in [
        (gp.RBF(), HALF_GAUSSIAN),
        *((gp.Matern(nu=nu), rk.Matern(nu)) for nu in (0.1, 0.5, 1.5, 2.5, 3.5, 20)),
        (gp.RationalQuadratic(), rk.RationalQuadratic()),
        (gp.ExpSineSquared(), rk.Periodic()),
        (gp.DotProduct(), rk.Polynomial(1)),
    ]:
        yield repr(kernel), strictly(kernel, reference=reference, gram=kernel, diag=kernel.diag)
    for name, options in {
        "rbf_kernel": {"reference": by_dimension(lambda d: rk.Gaussian(math.sqrt(d)))},
        "laplacian_kernel": {"reference": by_dimension(rk.Laplacian)},
        "linear_kernel": {"reference": rk.Linear()},
        "polynomial_kernel": {},
        "sigmoid_kernel": {},
        "cosine_similarity": {"reference": rk.Cosine()},
        "chi2_kernel": {"reference": rk.ChiSquared()},
        "additive_chi2_kernel": {"domain": "non-negative", "conditionally_psd": True},
    }.items():
        yield name, strictly(getattr(pairwise, name), gram=getattr(pairwise, name), **options)
    for tol in (1e-3, 1e-9):
        yield f"SVR(tol={tol})", partial(rk.check_solver, partial(svr, tol), intercept=True)
    weighted = partial(partial, rk.check_solver, intercept=True, weights=True)
    yield "SVR with weights", weighted(partial(svr, 1e-9), rtol=1e-3, lams=(0.01, 0.1, 1))
    yield 'SVR(gamma="scale")', weighted(scaled_svr, kernels=[rk.Gaussian()], reference=False)
    yield (
        'SVC(kernel="poly")',
        partial(rk.check_solver, polynomial_svc, rk.Hinge(), True, kernels=[rk.Polynomial(2)]),
    )
    fit = kernel_ridge(KernelRidge)
    yield (
        "KernelRidge",
        partial(rk.check_solver, fit, rk.Squared(), weights=True, multi_target=True),
    )


def cost(problem: rk.Problem) -> float:
    return 1 / (2 * problem.lam * problem.weights.sum())


def svr(tol: float, problem: rk.Problem) -> Any:
    model = SVR(kernel="precomputed", epsilon=0, C=cost(problem), tol=tol, max_iter=10**5)
    model.fit(problem.kernel(problem.X), problem.y, problem.weights)
    return lambda Z: model.predict(problem.kernel(Z, problem.X))


def scaled_svr(problem: rk.Problem) -> Any:
    model = SVR(gamma="scale", epsilon=0, C=cost(problem))
    return model.fit(problem.X, problem.y, problem.weights).predict


def polynomial_svc(problem: rk.Problem) -> Any:
    model = SVC(kernel="poly", degree=2, gamma=1, coef0=1, C=cost(problem))
    return model.fit(problem.X, problem.y).decision_function
