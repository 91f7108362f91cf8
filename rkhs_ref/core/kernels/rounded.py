"""A kernel's values in plain floats, for calling it. No verdict uses them."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from rkhs_ref.core.arithmetic.arrays import FloatArray, Mask
from rkhs_ref.core.arithmetic.floats import Floats
from rkhs_ref.core.arithmetic.ladder import Basis, climb
from rkhs_ref.core.arithmetic.rounding import TINY, UNIT
from rkhs_ref.core.kernels.pairs import Pairs
from rkhs_ref.core.kernels.tiling import Tiling

Evaluate: TypeAlias = Callable[[Pairs[Any]], Any]


def rounded_matrix(evaluate: Evaluate, X: FloatArray, Y: FloatArray | None) -> FloatArray:
    """k(X, Y), or with no Y an exactly symmetric k(X, X)."""
    tiling, matrix = Tiling(Floats, X, Y), np.empty((len(X), len(X if Y is None else Y)))
    for i, j, pairs in tiling.tiles():
        rows, columns, tile = tiling.rows[i], tiling.columns[j], rounded_values(evaluate, pairs)
        matrix[rows, columns] = np.maximum(tile, tile.T) if Y is None and i == j else tile
        if Y is None and i != j:
            matrix[columns, rows] = tile.T
    return matrix


def rounded_values(evaluate: Evaluate, pairs: Pairs[Floats]) -> FloatArray:
    """Arb supplies the values that left the range of floats on the way."""
    X, Y = pairs.X, pairs.Y
    underflows: list[str] = []
    with np.errstate(all="ignore", under="call", call=lambda kind, _: underflows.append(kind)):
        values: FloatArray = evaluate(pairs).values
    lost = ~np.isfinite(values)
    if underflows and Y is not None:
        lost |= _may_have_underflowed(evaluate, X, Y, values)
    if not lost.any():
        return values
    values = values.copy()
    if Y is None:
        values[lost] = _from_arb(evaluate, X[lost], None)
    else:
        for row in np.flatnonzero(lost.any(axis=1)):
            values[row, lost[row]] = _from_arb(evaluate, X[row, None], Y[lost[row]])[0]
    return values


@np.errstate(all="ignore")
def _may_have_underflowed(
    evaluate: Evaluate, X: FloatArray, Y: FloatArray, values: FloatArray
) -> Mask | bool:
    """A factor that underflowed was enlarged by about the kernel's size, which is its diagonal's.

    Up to a size of 1/UNIT, what was lost is still below the least normal float.
    """
    size = max(float(evaluate(Pairs(Floats, points)).values.max()) for points in (X, Y))
    return size > 1 / UNIT and np.abs(values) < TINY * size


def _from_arb(evaluate: Evaluate, X: FloatArray, Y: FloatArray | None) -> FloatArray:
    def rounded(basis: Basis) -> FloatArray:
        with basis.active() as reals:
            values: FloatArray = evaluate(Pairs(reals, X, Y)).floats()
            return values

    for values in climb(rounded, len(X), "ball"):
        if not np.isnan(values).any():
            break
    return values
