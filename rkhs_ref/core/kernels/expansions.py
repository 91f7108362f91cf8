"""The values Σⱼ aⱼ·k(xⱼ, z) of a kernel expansion, in memory linear in the number of points."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any, Generic, TypeAlias

import numpy as np

from rkhs_ref.core.arithmetic.arrays import ExactArray, FloatArray, IndexArray
from rkhs_ref.core.arithmetic.exact_products import merged
from rkhs_ref.core.arithmetic.reals import R
from rkhs_ref.core.kernels.base import Kernel
from rkhs_ref.core.kernels.monomials import cheaper_in_monomials
from rkhs_ref.core.kernels.tiling import Tiling, distinct_outwards

# Enters an arithmetic, as `Basis.active` does. Each job enters it anew, wherever it runs.
Arithmetic: TypeAlias = Callable[[], AbstractContextManager[type[R]]]
# Like `map`: one result for each job, in order. Where and when they run is the caller's affair.
Runner: TypeAlias = Callable[[Callable[[Any], Any], Sequence[Any]], Iterable[Any]]

# Each job carries all the points, so there are not many, and each has at least this many values.
# The jobs fix the order of every sum, so they never depend on how many cores there are.
_MAX_JOBS, _JOB_VALUES = 64, 500_000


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
    with arithmetic() as reals:
        if len(used) == 0:
            return reals.of(np.zeros(len(Z)))
        if finite := cheaper_in_monomials(kernel, X.shape, len(Z)):
            return finite.expansion(reals, X, coef, Z)
    # At the expansion's own points each tile serves twice, unless most terms can be left out.
    symmetric = Z is X and 2 * len(used) > len(X)
    if not symmetric:
        X, coef = X[used], coef[used]
    terms, group = distinct_outwards(X)
    points, group_z = (terms, group) if symmetric else distinct_outwards(Z)
    tiling = Tiling(reals, points, None if symmetric else terms)

    stripes = range(len(tiling.rows))
    count = min(_MAX_JOBS, len(stripes), 1 + tiling.size // _JOB_VALUES)
    # Taking every count-th stripe gives the jobs equal shares of a triangle.
    jobs = [stripes[first::count] for first in range(count)]
    totals: dict[int, R] = {}
    for _, parts in zip(
        jobs, run(Pass(arithmetic, kernel, tiling, coef, group), jobs), strict=True
    ):
        with arithmetic():
            for stripe, part in parts.items():
                _add(totals, stripe, part)
    with arithmetic():
        return reals.concatenate([totals[stripe] for stripe in stripes])[group_z]


@dataclass(frozen=True)
class Pass(Generic[R]):
    arithmetic: Arithmetic[R]
    kernel: Kernel
    tiling: Tiling[R]
    # The coefficient of column g is the sum of coef[i] over group[i] = g.
    coef: ExactArray
    group: IndexArray

    def __call__(self, stripes: range) -> dict[int, R]:
        """What these stripes of rows add to the values, by stripe."""
        totals: dict[int, R] = {}
        with np.errstate(all="ignore"), self.arithmetic() as reals:
            coef = merged(reals, self.coef, self.group)
            weights = [coef[columns] for columns in self.tiling.columns]
            for i, j, pairs in self.tiling.tiles(stripes):
                tile = self.kernel.evaluate(pairs)
                _add(totals, i, tile.matvec(weights[j]))
                if self.tiling.is_symmetric and i != j:
                    _add(totals, j, tile.transpose().matvec(weights[i]))
        return totals


def _add(totals: dict[int, R], stripe: int, part: R) -> None:
    totals[stripe] = totals[stripe] + part if stripe in totals else part
