"""The values Σⱼ aⱼ·k(xⱼ, z) of a kernel expansion, in memory linear in the number of points."""

import numpy as np

from rkhs_ref.arithmetic.arrays import ExactArray, FloatArray, blocks, distinct_rows
from rkhs_ref.arithmetic.reals import E
from rkhs_ref.kernels.base import TILE, Kernel, tiles
from rkhs_ref.kernels.pairs import Pairs


def float_values(kernel: Kernel, X: FloatArray, coef: FloatArray, Z: FloatArray) -> FloatArray:
    """The expansion at each row of Z, in plain floats."""
    return np.concatenate([kernel(Z[rows], X) @ coef for rows in blocks(len(Z), TILE)])


def enclosed_values(
    reals: type[E], kernel: Kernel, X: FloatArray, coef: ExactArray, Z: FloatArray
) -> E:
    """An enclosure of the expansion at each row of Z. Equal points are evaluated once."""
    used = np.flatnonzero(coef != 0)
    if len(used) == 0:
        return reals.of(np.zeros(len(Z)))
    # At the expansion's own points each tile serves twice, unless most terms can be left out.
    symmetric = Z is X and 2 * len(used) > len(X)
    if not symmetric:
        X, coef = X[used], coef[used]
    kept, group = distinct_rows(X)
    kept_z, group_z = (kept, group) if symmetric else distinct_rows(Z)
    X, Z, merged = X[kept], Z[kept_z], reals.of(coef).group_sums(group)

    totals: dict[int, E] = {}

    def add(rows: slice, part: E) -> None:
        totals[rows.start] = totals[rows.start] + part if rows.start in totals else part

    for rows, columns in tiles(len(Z), len(X), upper_only=symmetric):
        tile = kernel.enclosure(Pairs(reals, Z[rows], X[columns]))
        add(rows, tile.matvec(merged[columns]))
        if symmetric and rows != columns:
            add(columns, tile.transpose().matvec(merged[rows]))
    return reals.concatenate([totals[start] for start in sorted(totals)])[group_z]
