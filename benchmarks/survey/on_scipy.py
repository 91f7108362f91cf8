"""SciPy's radial basis functions, as solvers."""

from functools import partial
from typing import Any

from scipy.interpolate import Rbf, RBFInterpolator
from shared import Entries

import rkhs_ref as rk


def legacy(problem: rk.Problem) -> Any:
    smooth = problem.lam * len(problem.y)
    model = Rbf(*problem.X.T, problem.y, function="gaussian", epsilon=1.0, smooth=smooth)
    return lambda Z: model(*Z.T)


def interpolator(kernel: str, degree: int, problem: Any) -> Any:
    if not problem.weights.all():
        raise NotImplementedError("a weight of 0 would be an infinite smoothing")
    smoothing = problem.lam * problem.weights.sum() / problem.weights
    return RBFInterpolator(problem.X, problem.y, None, smoothing, kernel, 1.0, degree)


def entries() -> Entries:
    check = partial(partial, rk.check_solver, loss=rk.Squared(), kernels=[rk.Gaussian()])
    yield "Rbf(smooth=…)", check(legacy)
    for kernel, degree in [("gaussian", 0), ("gaussian", 2), ("thin_plate_spline", 1)]:
        options = {"weights": True, "multi_target": True, "reference": kernel == "gaussian"}
        fit = partial(interpolator, kernel, degree)
        yield f"RBFInterpolator({kernel}, {degree})", check(fit, tail_degree=degree, **options)
