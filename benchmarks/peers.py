"""Other solvers for the absolute loss with the kernel exp(−‖x − y‖²/d), each from raw data."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple, TypeAlias

import cvxpy as cp
import numpy as np
import piqp
from samples import Sample
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVR

from rkhs_ref.core.arithmetic.arrays import FloatArray

# Coefficients, and the intercept if the peer fits one.
Fit: TypeAlias = tuple[FloatArray, float | None]


class Peer(NamedTuple):
    fit: Callable[[Sample, float], Fit]
    # Whether it counts for the ratio when it reaches the tolerance.
    competes: bool


def solvers(sample: Sample, lam: float) -> list[Peer | None]:
    """PIQP, a tight SVR, the default SVR and cvxpy; None where one would take minutes."""
    return [
        Peer(with_piqp, True),
        Peer(partial(with_svr, tol=1e-8), True) if lam > 2e-6 else None,
        Peer(partial(with_svr, tol=1e-3), False),
        Peer(with_cvxpy, False) if len(sample.y) < 1700 else None,
    ]


def with_piqp(sample: Sample, lam: float) -> Fit:
    reach = np.full(len(sample.y), _box(sample, lam))
    solver = piqp.DenseSolver()
    solver.setup(rbf_kernel(sample.X).T, -sample.y, x_l=-reach, x_u=reach)
    solver.solve()
    return np.array(solver.result.x), None


def with_svr(sample: Sample, lam: float, tol: float) -> Fit:
    model = SVR(C=_box(sample, lam), gamma="auto", epsilon=0, tol=tol, cache_size=1000)
    model.fit(sample.X, sample.y)
    coef = np.zeros(len(sample.y))
    coef[model.support_] = model.dual_coef_[0]
    return coef, float(model.intercept_[0])


def with_cvxpy(sample: Sample, lam: float) -> Fit:
    a, reach = cp.Variable(len(sample.y)), _box(sample, lam)
    dual = cp.quad_form(a, rbf_kernel(sample.X), assume_PSD=True) / 2 - sample.y @ a
    cp.Problem(cp.Minimize(dual), [a >= -reach, a <= reach]).solve(cp.CLARABEL)
    return np.array(a.value), None


def _box(sample: Sample, lam: float) -> float:
    return 1 / (2 * len(sample.y) * lam)
