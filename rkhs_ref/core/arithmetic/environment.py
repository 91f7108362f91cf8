"""Probing that the processor computes as `rounding.py` assumes.

Its mode belongs to a thread, and any library can change it at any time. Even the exact basis
depends on it, since floats are compared and converted on their way there.
"""

import os
from functools import cache

import numpy as np
from scipy.linalg import blas

from rkhs_ref.core.arithmetic.rounding import TINY, UNIT
from rkhs_ref.core.errors import FloatEnvironmentError

# A product of this side and depth is large enough for a BLAS to share among its threads.
_SIDE, _DEPTH = 256, 16


def require_ieee_floats() -> None:
    # Halving TINY gives 0 if results are flushed, and doubling that does if operands are.
    if TINY / 2 * 2 != TINY:
        raise FloatEnvironmentError(_FLUSHED.format("this thread"))
    # Each directed mode sends both sums the same way; only rounding to nearest parts them.
    if 1 + UNIT / 2 != 1 or 1 + 1.5 * UNIT == 1:
        raise FloatEnvironmentError(_DIRECTED.format("this thread"))
    _probe_blas(os.getpid())


@cache
def _probe_blas(process: int) -> None:
    """Once a process, as the BLAS's threads keep the mode in which they were started."""
    left, right = np.zeros((_SIDE, _DEPTH)), np.zeros((_DEPTH, _SIDE))
    # The same probes as products, in alternate rows and columns so that each thread meets all.
    left[:, 0], right[0] = np.resize([TINY / 2, 1 + 2 * UNIT], _SIDE), np.resize([1, 1.25], _SIDE)
    right[0, 1::4] = 1.75
    with np.errstate(all="ignore"):
        expected = left[:, :1] * right[:1]
        for product in (left @ right, blas.dgemm(1.0, left, right)):
            if not np.array_equal(product, expected):
                fault = _DIRECTED if product.all() else _FLUSHED
                raise FloatEnvironmentError(fault.format("a thread of the BLAS"))


_FLUSHED = (
    "subnormal numbers are flushed to zero in {}, so no bound can be trusted. The usual cause is a "
    "library built with -ffast-math, or torch.set_flush_denormal(True); use a process without it"
)
_DIRECTED = (
    "floats are not rounded to nearest in {}, so no bound can be trusted. Some library has called "
    "fesetround; restore the mode, or use a process without it"
)
