"""Weights v that make vᵀKv least."""

from collections.abc import Iterator
from itertools import combinations_with_replacement
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import eigh, lapack

from rkhs_ref.core.arithmetic.arrays import FloatArray, IndexArray

# A share that rounding in the decomposition of a small matrix could cause.
_NEGLIGIBLE = 1e-12


def polynomial_basis(X: FloatArray, order: int) -> FloatArray:
    """Orthonormal columns that span the values at X of the polynomials of degree below `order`."""
    centred = (X - X.mean(axis=0))[:, np.ptp(X, axis=0) > 0]
    U, sizes, _ = np.linalg.svd(
        monomials(centred / np.abs(centred).max(axis=0), order), full_matrices=False
    )
    return np.asarray(U[:, sizes > _NEGLIGIBLE * sizes[0]])


def monomials(X: NDArray[Any], order: int) -> NDArray[Any]:
    """A column for each monomial of degree below `order`, in the arithmetic of X."""
    axes = range(X.shape[1])
    terms = (
        list(term)
        for degree in range(order)
        for term in combinations_with_replacement(axes, degree)
    )
    return np.column_stack([X[:, term].prod(axis=1) for term in terms])


def lowest_direction(
    K: FloatArray, slack: FloatArray | float = 0.0, annulled: FloatArray | None = None
) -> FloatArray | None:
    """The lowest eigenvector of K + diag(slack), or None if that is positive definite.

    It is sought among the vectors orthogonal to `annulled`, whose columns are orthonormal.
    """
    S = K / 2 + K.T / 2
    S[np.diag_indices(len(S))] += slack
    S /= np.abs(S).max()
    if not np.isfinite(S).all():
        return None
    if annulled is not None:
        # Projecting gives the annulled vectors the eigenvalue 0, and adding 1 lifts them.
        S -= annulled @ (annulled.T @ S)
        S -= (S @ annulled - annulled) @ annulled.T
    if lapack.dpotrf(S)[1] == 0:
        return None
    v = eigh(S, subset_by_index=(0, 0))[1][:, 0]
    return np.asarray(v / v[np.abs(v).argmax()], dtype=np.float64)


def whole_multiples(
    direction: FloatArray, annulled: FloatArray | None = None
) -> Iterator[FloatArray]:
    """Vectors of whole numbers, ever closer to the direction, and orthogonal to `annulled`."""
    for largest in (1, 2, 3, 4, 6, 10, 20, 100, 1e3, 1e4, 1e6, 1e9, 1e15):
        v = np.round(direction * largest) + 0.0
        if annulled is not None and annulled.shape[1] == 1:
            v[np.abs(v).argmax()] -= v.sum()
        if v.any() and (annulled is None or np.abs(v @ annulled).max() <= _NEGLIGIBLE * largest):
            yield v


def heaviest_rows(direction: FloatArray) -> list[IndexArray]:
    """Ever larger sets of the rows that weigh most, on which K may be indefinite too."""
    order = np.argsort(-np.abs(direction), kind="stable")
    counts = {2, 3, 4, 6, *(len(order) * eighths // 8 for eighths in (2, 4, 6, 7))} - {0}
    return [np.sort(order[:count]) for count in sorted(counts)]
