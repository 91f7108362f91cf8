"""`mmd`: two samples in, bounds on their squared maximum mean discrepancy out."""

from concurrent.futures import Executor
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from rkhs_ref.core import frames, inputs
from rkhs_ref.core.arithmetic.interval import Interval
from rkhs_ref.core.arithmetic.ladder import enclose
from rkhs_ref.core.certify.mmd import squared_mmd
from rkhs_ref.core.errors import InputError
from rkhs_ref.core.kernels.base import Kernel
from rkhs_ref.runtime.jobs import runner
from rkhs_ref.search.work import value_work

# With fewer digits than this from floats, Arb is asked too, if it takes no more than seconds.
_RTOL = 1e-9
_QUICK_WORK = 2e6


def mmd(
    kernel: Kernel,
    X: ArrayLike,
    Y: ArrayLike,
    unbiased: bool = False,
    *,
    executor: Executor | None = None,
) -> Interval[float]:
    """Bounds on ‖mean k(xᵢ, ·) − mean k(yⱼ, ·)‖², in memory linear in the sizes of the samples.

    The unbiased estimate leaves out each k(xᵢ, xᵢ) and k(yⱼ, yⱼ), and can be negative.
    """
    inputs.instance("kernel", kernel, Kernel, "Gaussian(sigma=1.0) or Precomputed(K)")
    frames.require_columns("Y", Y, frames.column_labels(X))
    first = kernel.points("X", X)
    second = kernel.points("Y", Y, first.shape[1])
    if inputs.flag("unbiased", unbiased) and min(len(first), len(second)) < 2:
        name = "X" if len(first) < 2 else "Y"
        raise InputError(f"{name} has 1 row, but the unbiased estimate needs at least 2")
    compute = partial(
        squared_mmd, kernel=kernel, X=first, Y=second, unbiased=unbiased, run=runner(executor)
    )
    work = (len(first) + len(second)) ** 2 // 2 * value_work(kernel, first.shape[1])
    lower, upper = map(float, enclose(compute, work))
    if upper - lower > _RTOL * abs(upper) and work <= _QUICK_WORK:
        finer = enclose(compute, work, "ball")
        lower, upper = max(lower, float(finer.lower)), min(upper, float(finer.upper))
    is_squared_norm = not unbiased and not any(kernel.caveats())
    return Interval(float(np.maximum(lower, 0.0)) if is_squared_norm else lower, upper)
