"""The fastest other solvers, each from raw data, and how far each ends above the minimum."""

import warnings
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from rehline import plqERM_Ridge
from sklearn.kernel_ridge import KernelRidge
from sklearnex.svm import SVC, SVR
from timing import timed

import rkhs_ref as rk
from rkhs_ref.core.arithmetic.arrays import FloatArray

GAP = 1e-8


class Result(NamedTuple):
    name: str
    seconds: float
    # At least (J − J*)/J*.
    excess: float


def race(problem: rk.Problem, cores: int) -> Result:
    """The peer for this problem, at the first of its tolerances that reaches `GAP`, or the last."""
    name, fit, tolerances = _peer(problem)
    for tolerance in tolerances:
        seconds, (coef, intercept) = timed(lambda tol=tolerance: fit(problem, tol, cores))
        if (excess := _excess(problem, coef, intercept)) <= GAP:
            break
    return Result(name, seconds, excess)


def _peer(
    problem: rk.Problem,
) -> tuple[str, Callable[[rk.Problem, float, int], tuple[FloatArray, float]], tuple[float, ...]]:
    if isinstance(problem.kernel, rk.Linear):
        return "ReHLine", _rehline, (1e-8, 1e-9)
    if isinstance(problem.loss, rk.Squared):
        return "`KernelRidge`", _kernel_ridge, (0.0,)
    return "oneDAL", _onedal, (1e-7, 1e-8, 1e-9)


def _excess(problem: rk.Problem, coef: FloatArray, intercept: float) -> float:
    if isinstance(problem.kernel, rk.Linear):
        # ReHLine returns the weight of each feature, whose objective is a plain sum.
        value = problem.loss(problem.y, problem.X @ coef).mean() + problem.lam * coef @ coef
        return float(value / rk.solve(problem, GAP / 100).objective.lower - 1)
    verdict = rk.check_solution(problem, coef, intercept, rtol=GAP)
    return verdict.excess.upper / verdict.minimum.lower


def _onedal(problem: rk.Problem, tol: float, cores: int) -> tuple[FloatArray, float]:
    model = SVC() if isinstance(problem.loss, rk.Hinge) else SVR(epsilon=0)
    # The cache, in megabytes, is our own memory budget.
    model.set_params(C=_box(problem), gamma="auto", tol=tol, cache_size=3000, n_jobs=cores)
    model.fit(problem.X, problem.y)
    coef = np.zeros(len(problem.y))
    coef[model.support_] = model.dual_coef_[0]
    return coef, float(model.intercept_[0])


def _kernel_ridge(problem: rk.Problem, tol: float, cores: int) -> tuple[FloatArray, float]:
    model = KernelRidge(alpha=len(problem.y) * problem.lam, kernel="rbf")
    return model.fit(problem.X, problem.y).dual_coef_, 0.0


def _rehline(problem: rk.Problem, tol: float, cores: int) -> tuple[FloatArray, float]:
    loss = {"name": "hinge" if isinstance(problem.loss, rk.Hinge) else "MAE"}
    model = plqERM_Ridge(loss, C=_box(problem), tol=tol, max_iter=100_000)
    with warnings.catch_warnings(action="ignore"):
        return model.fit(problem.X, problem.y).coef_, 0.0


def _box(problem: rk.Problem) -> float:
    return 1 / (2 * len(problem.y) * problem.lam)
