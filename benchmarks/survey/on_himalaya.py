"""himalaya's kernels and solvers."""

import math
from functools import partial

from himalaya import kernel_ridge as module
from shared import Entries, by_dimension, kernel_ridge, strictly

import rkhs_ref as rk


def entries() -> Entries:
    for name, reference in {
        "linear": rk.Linear(),
        "polynomial": None,
        "rbf": by_dimension(lambda d: rk.Gaussian(math.sqrt(d))),
        "sigmoid": None,
        "cosine": rk.Cosine(),
    }.items():
        fn = module.PAIRWISE_KERNEL_FUNCTIONS[name]
        yield name, strictly(fn, reference=reference, gram=fn)
    for solver in ("eigenvalues", "conjugate_gradient"):
        for intercept in (False, True):
            fit = kernel_ridge(partial(module.KernelRidge, solver=solver, fit_intercept=intercept))
            yield (
                f"KernelRidge(solver={solver!r}, fit_intercept={intercept})",
                partial(rk.check_solver, fit, rk.Squared(), intercept, True, multi_target=True),
            )
