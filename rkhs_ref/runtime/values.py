"""A kernel expansion's values in plain floats, for predictions and for the search."""

from concurrent.futures import Executor
from contextlib import AbstractContextManager, nullcontext

import numpy as np

from rkhs_ref.core.arithmetic.arrays import FloatArray
from rkhs_ref.core.arithmetic.floats import Floats
from rkhs_ref.core.arithmetic.rounding import TINY, UNIT
from rkhs_ref.core.kernels.base import Kernel
from rkhs_ref.core.kernels.expansions import expansion_values
from rkhs_ref.runtime.jobs import runner


def float_values(
    kernel: Kernel, X: FloatArray, coef: FloatArray, Z: FloatArray, executor: Executor | None = None
) -> FloatArray:
    """Σⱼ coef[j]·k(X[j], z) for each row z of Z."""
    values = expansion_values(_plain_floats, kernel, X, coef, Z, runner(executor)).values
    # Calling the kernel recovers the values at which floats left their range on the way.
    used, lost = coef != 0, ~np.isfinite(values)
    if (size := kernel.diag(X[used.argmax(), None])[0]) > 1 / UNIT:
        lost |= np.abs(values) < TINY * size * np.abs(coef).max()
    for row in np.flatnonzero(lost):
        with np.errstate(all="ignore"):
            values[row] = kernel(Z[row, None], X[used])[0] @ coef[used]
    return values


def _plain_floats() -> AbstractContextManager[type[Floats]]:
    return nullcontext(Floats)
