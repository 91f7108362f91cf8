"""Samples of ordinary points, some of them long, for kernels that the caller chose."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

import numpy as np

from rkhs_ref.core import inputs
from rkhs_ref.core.arithmetic.arrays import FloatArray
from rkhs_ref.core.errors import InputError
from rkhs_ref.core.kernels.base import Kernel
from rkhs_ref.core.kernels.transforms import Rescaled
from rkhs_ref.oracle.precomputed import Precomputed
from rkhs_ref.testing.engine.case import Tables
from rkhs_ref.testing.engine.options import several

# The diagonal of the cube that the points lie in, in length scales.
_WIDTH = 4.0
_LONG_TABLE = 300


def kernels_on_points(kernels: object) -> list[Kernel]:
    listed: list[Kernel] = several("kernels", kernels, "[Gaussian(sigma=1.0)]")
    for kernel in listed:
        inputs.instance("An entry of kernels", kernel, Kernel, "Gaussian(sigma=1.0)")
        if isinstance(kernel, Precomputed):
            raise InputError(
                "kernels holds a Precomputed, but must hold kernels on points; code that takes a "
                "Gram matrix can call the kernel for one"
            )
    return listed


def admitted_dimensions(kernel: Kernel, dims: Sequence[int]) -> list[int]:
    admitted = []
    for d in dims:
        with suppress(InputError):
            kernel.check_domain("X", sample_points(np.random.default_rng(0), kernel, 8, d))
            admitted.append(d)
    if not admitted:
        raise InputError(f"{kernel!r} takes no positive points in any of the dimensions {[*dims]}")
    return admitted


def sample_points(
    rng: np.random.Generator, kernel: Kernel, n: int, d: int, *, spread_out: bool = False
) -> FloatArray:
    """Short positive numbers. Spread out, neighbours are about a length scale apart."""
    side = max(_WIDTH / np.sqrt(d), 2 * n ** (1 / d) if spread_out else 0.0)
    unit = 2.0 ** np.round(np.log2(min(_lengths(kernel), default=1.0)))
    return np.asarray(np.round(rng.uniform(0.01, side, (n, d)), 2) * unit)


def is_worth_a_call(tables: Tables, current: Tables) -> bool:
    """While a table is long, shrinking must drop a quarter of a table's rows or distinct rows."""

    def counts(some: Tables) -> FloatArray:
        return np.array([(len(table), len(np.unique(table, axis=0))) for table in some], float)

    if max(map(len, tables)) <= _LONG_TABLE:
        return True
    return bool((counts(current) - counts(tables) >= np.maximum(counts(current) // 4, 1)).any())


def _lengths(kernel: Kernel) -> Iterator[float]:
    for each in kernel.declared_parameters():
        if each.is_length and not isinstance(kernel, Rescaled):
            yield getattr(kernel, each.attribute)
    for part in kernel.parts:
        if isinstance(kernel, Rescaled):
            yield min(kernel.scales) * min(_lengths(part), default=1.0)
        else:
            yield from _lengths(part)
