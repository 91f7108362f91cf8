"""Weights v that make vᵀKv least."""

from collections.abc import Iterator

import numpy as np
from scipy.linalg import eigh, lapack

from rkhs_ref.core.arithmetic.arrays import FloatArray, IndexArray


def lowest_direction(
    K: FloatArray, slack: FloatArray | float = 0.0, conditional: bool = False
) -> FloatArray | None:
    """The lowest eigenvector of K + diag(slack), with Σv = 0 if `conditional`; None if it is PD."""
    S = K / 2 + K.T / 2
    S[np.diag_indices(len(S))] += slack
    S /= np.abs(S).max()
    if not np.isfinite(S).all():
        return None
    if conditional:
        # Centring gives the constant vector the eigenvalue 0, and adding 1 lifts it.
        S = S - S.mean(axis=0) - S.mean(axis=1)[:, None] + S.mean() + 1 / len(S)
    if lapack.dpotrf(S)[1] == 0:
        return None
    v = eigh(S, subset_by_index=(0, 0))[1][:, 0]
    return np.asarray(v / v[np.abs(v).argmax()], dtype=np.float64)


def whole_multiples(direction: FloatArray, conditional: bool = False) -> Iterator[FloatArray]:
    """Vectors of whole numbers, ever closer to the direction."""
    for largest in (1, 2, 3, 4, 6, 10, 20, 100, 1e3, 1e4, 1e6, 1e9):
        v = np.round(direction * largest) + 0.0
        if conditional:
            v[np.abs(v).argmax()] -= v.sum()
        if v.any():
            yield v


def heaviest_rows(direction: FloatArray) -> list[IndexArray]:
    """Ever larger sets of the rows that weigh most, on which K may be indefinite too."""
    order = np.argsort(-np.abs(direction), kind="stable")
    counts = {2, 3, 4, 6, *(len(order) * eighths // 8 for eighths in (2, 4, 6, 7))} - {0}
    return [np.sort(order[:count]) for count in sorted(counts)]
