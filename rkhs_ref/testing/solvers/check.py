"""`check_solver`: the caller's options in, a report out."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from rkhs_ref.core import inputs
from rkhs_ref.core.errors import InputError
from rkhs_ref.core.kernels.base import Kernel
from rkhs_ref.core.kernels.dot_product import Linear, Polynomial
from rkhs_ref.core.kernels.radial import Gaussian
from rkhs_ref.core.losses import Absolute, Loss, Squared
from rkhs_ref.testing.engine.options import (
    MAX_DIMENSION,
    checked_seed,
    float_type,
    require_function,
    several,
    whole_numbers,
)
from rkhs_ref.testing.engine.samples import kernels_on_points
from rkhs_ref.testing.engine.search import lists_checks
from rkhs_ref.testing.solvers.examine import CHECKS, examine
from rkhs_ref.testing.solvers.hard import TINY_LAMS
from rkhs_ref.testing.solvers.report import SolverReport
from rkhs_ref.testing.solvers.scope import Scope
from rkhs_ref.testing.solvers.solver import Solver
from rkhs_ref.testing.solvers.tolerance import PRECISIONS, Tolerance

KERNELS = (Gaussian(), Linear(), Polynomial(2))
SIZES = (1, 2, 3, 5, 8, 13, 30, 60, 130, 260)
LAMS = (1e-5, 1e-4, 1e-3, 1e-2, 1e-1, 1.0, 10.0, 1e3)
MAX_SIZE, MAX_DEGREE, MAX_TIMEOUT = 5000, 3, 86_400


@lists_checks(lambda _: list(CHECKS))
def check_solver(
    fit: Callable[[Any], Any],
    loss: Loss = Absolute(),  # noqa: B008 - losses are immutable
    intercept: bool = False,
    weights: bool = False,
    rtol: float | None = None,
    *,
    atol: float | None = None,
    kernels: Sequence[Kernel] = KERNELS,
    sizes: Sequence[int] = SIZES,
    lams: Sequence[float] | None = None,
    dims: Sequence[int] = (1, 2, 3),
    multi_target: bool = False,
    tail_degree: int | None = None,
    reference: bool = True,
    dtype: DTypeLike = np.float64,
    timeout: float | None = None,
    seed: int = 0,
) -> SolverReport:
    """Search for a problem on which fit(problem) has J − J* > rtol·J* + atol.

    `fit` returns coef, (coef, intercept), or a function predict(Z); it declines a problem by
    raising `NotImplementedError`. `kernels`, `sizes`, `lams` and `dims` list what it supports.
    `rtol` defaults to 1e-6, or 1e-3 in float32, and `atol` to min(rtol·max(1, J(0)), J(0))/100.

    With `multi_target`, some problems have a matrix y. `tail_degree` adds a free polynomial to f.
    With `reference=False` the solver may choose its own kernel and λ, and only the checks that
    need no optimum are run. `timeout` is in seconds for each fit; without it, only hard problems
    have a limit, of 10 s.
    """
    require_function("fit", fit, "fit(problem)")
    inputs.instance("loss", loss, Loss, "Absolute()")
    precision = PRECISIONS[float_type(dtype).name]
    tolerance = Tolerance(
        precision.default_rtol if rtol is None else inputs.positive("rtol", rtol),
        None if atol is None else inputs.non_negative("atol", atol),
        precision,
    )
    listed = several("lams", LAMS if lams is None else lams, "[0.1]")
    scope = Scope(
        kernels_on_points(kernels),
        loss,
        inputs.flag("intercept", intercept) or tail_degree is not None,
        inputs.flag("weights", weights),
        whole_numbers("sizes", sizes, MAX_SIZE),
        sorted(inputs.positive("An entry of lams", lam) for lam in listed),
        whole_numbers("dims", dims, MAX_DIMENSION),
        checked_seed(seed),
        tolerance,
        inputs.flag("multi_target", multi_target),
        0 if tail_degree is None else inputs.natural("tail_degree", tail_degree, MAX_DEGREE),
        inputs.flag("reference", reference),
    )
    if scope.degree and scope.reference and not isinstance(loss, Squared):
        raise InputError(
            f"loss is {loss!r}, but tail_degree={scope.degree} needs Squared(), or reference=False"
        )
    if timeout is not None and inputs.positive("timeout", timeout) > MAX_TIMEOUT:
        raise InputError(f"timeout is {timeout!r}, but must be at most {MAX_TIMEOUT} seconds")
    hard_lams = [*TINY_LAMS, *LAMS] if lams is None else scope.lams
    return examine(Solver(fit, timeout and float(timeout)), scope, hard_lams)
