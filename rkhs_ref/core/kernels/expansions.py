"""The values Σⱼ aⱼ·k(xⱼ, z) of a kernel expansion, in memory linear in the number of points."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any, Generic, TypeAlias

import numpy as np

from rkhs_ref.core.arithmetic.arrays import (
    TILE,
    ExactArray,
    FloatArray,
    IndexArray,
    blocks,
    distinct_rows,
)
from rkhs_ref.core.arithmetic.reals import R
from rkhs_ref.core.kernels.base import Kernel
from rkhs_ref.core.kernels.pairs import Pairs

# Enters an arithmetic, as `Basis.active` does. Each job enters it anew, wherever it runs.
Arithmetic: TypeAlias = Callable[[], AbstractContextManager[type[R]]]
# Like `map`: one result for each job, in order. Where and when they run is the caller's affair.
Runner: TypeAlias = Callable[[Callable[[Any], Any], Sequence[Any]], Iterable[Any]]

# Each job carries all the points, so there are not many, and each has at least this many values.
_MAX_JOBS = 64
_JOB_VALUES = 500_000


def expansion_values(
    arithmetic: Arithmetic[R],
    kernel: Kernel,
    X: FloatArray,
    coef: ExactArray,
    Z: FloatArray,
    run: Runner = map,
) -> R:
    """The expansion at each row of Z. Equal points are evaluated once."""
    used = np.flatnonzero(coef != 0)
    if len(used) == 0:
        with arithmetic() as reals:
            return reals.of(np.zeros(len(Z)))
    # At the expansion's own points each tile serves twice, unless most terms can be left out.
    symmetric = Z is X and 2 * len(used) > len(X)
    if not symmetric:
        X, coef = X[used], coef[used]
    kept, group = distinct_rows(X)
    kept_z, group_z = (kept, group) if symmetric else distinct_rows(Z)
    work = _Pass(arithmetic, kernel, X[kept], coef, group, None if symmetric else Z[kept_z])

    stripes = blocks(len(kept_z), TILE)
    count = min(_MAX_JOBS, len(stripes), 1 + len(kept) * len(kept_z) // _JOB_VALUES)
    totals: dict[int, R] = {}
    # Taking every count-th stripe gives the jobs equal shares of a triangle.
    jobs = [stripes[first::count] for first in range(count)]
    for _, parts in zip(jobs, run(work.run, jobs), strict=True):
        with arithmetic():
            for start, part in parts.items():
                _add(totals, start, part)
    with arithmetic() as reals:
        return reals.concatenate([totals[rows.start] for rows in stripes])[group_z]


@dataclass(frozen=True)
class _Pass(Generic[R]):
    arithmetic: Arithmetic[R]
    kernel: Kernel
    X: FloatArray
    # The coefficient of X[g] is the sum of coef[i] over group[i] = g.
    coef: ExactArray
    group: IndexArray
    # None stands for X itself.
    Z: FloatArray | None

    def run(self, stripes: list[slice]) -> dict[int, R]:
        """What these rows of the matrix k(Z, X) add to the values, by each stripe's first row."""
        totals: dict[int, R] = {}
        Z, mirrored = (self.X, True) if self.Z is None else (self.Z, False)
        with np.errstate(all="ignore"), self.arithmetic() as reals:
            merged = reals.of(self.coef).group_sums(self.group)
            for rows in stripes:
                for columns in blocks(len(self.X), TILE)[rows.start // TILE if mirrored else 0 :]:
                    tile = self.kernel.evaluate(Pairs(reals, Z[rows], self.X[columns]))
                    _add(totals, rows.start, tile.matvec(merged[columns]))
                    if mirrored and rows != columns:
                        _add(totals, columns.start, tile.transpose().matvec(merged[rows]))
        return totals


def _add(totals: dict[int, R], start: int, part: R) -> None:
    with np.errstate(all="ignore"):
        totals[start] = totals[start] + part if start in totals else part
