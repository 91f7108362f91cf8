"""`mmd`: two samples in, bounds on their squared maximum mean discrepancy out."""

import math
from concurrent.futures import Executor

from numpy.typing import ArrayLike

from rkhs_ref.core import frames, inputs
from rkhs_ref.core.arithmetic.interval import Interval
from rkhs_ref.core.arithmetic.ladder import ladder
from rkhs_ref.core.certify.mmd import squared_mmd
from rkhs_ref.core.errors import InputError
from rkhs_ref.core.kernels.base import Kernel
from rkhs_ref.runtime.jobs import runner
from rkhs_ref.search.work import value_work

# The ladder is climbed for this relative width, but to Arb only if that takes seconds at most.
_RTOL = 1e-8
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
    work = (len(first) + len(second)) ** 2 // 2 * value_work(kernel, first.shape[1])
    run, lower, upper = runner(executor), -math.inf, math.inf
    for basis in ladder(work, "quick"):
        if basis.name == "exact" or (basis.bits and work > _QUICK_WORK and upper < math.inf):
            break
        found = squared_mmd(basis, kernel, first, second, unbiased, run)
        with basis.active():
            ends = found.interval()
        lower, upper = max(lower, float(ends.lower)), min(upper, float(ends.upper))
        # The value may be exactly 0, so one precision of Arb's is the last that is tried.
        if upper - lower <= _RTOL * max(lower, -upper) or (basis.bits and found.known()):
            break
    is_squared_norm = not unbiased and not any(kernel.caveats(first.shape[1]))
    return Interval(max(lower, 0.0) if is_squared_norm else lower, upper)
