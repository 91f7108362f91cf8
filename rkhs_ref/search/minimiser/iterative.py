"""Linear systems in (K + diag(ridge))[F, F] for a free set F that is too large to factor."""

import numpy as np
from scipy.linalg import blas, cho_factor, cho_solve
from scipy.sparse.linalg import LinearOperator, cg

from rkhs_ref.core.arithmetic.arrays import FloatArray, Mask
from rkhs_ref.search.minimiser.cholesky import Cholesky
from rkhs_ref.search.minimiser.gram import StreamedGram

# Newton's method corrects what is left.
_RTOL = 1e-5
_MAX_PASSES = 50
_MAX_RANK = 4000


class FreeSetTooLargeError(Exception):
    pass


def solve_iteratively(
    gram: StreamedGram, ridge: FloatArray, free: Mask, right: FloatArray
) -> FloatArray:
    """Conjugate gradients, preconditioned by a low-rank (Nyström) model K ≈ BᵀB."""
    rows = np.flatnonzero(free)
    gram, ridge, n = gram.part(rows), ridge[rows], len(rows)
    # B takes no more memory than the largest dense factor.
    rank = max(1, min(_MAX_RANK, gram.max_factor**2 // (2 * n)))
    landmarks = np.random.default_rng(0).choice(n, rank, replace=False)
    basis = Cholesky(gram, landmarks, ridge / 16 + 1e-10 * gram.diagonal, np.float64).forward(
        gram.block(np.arange(n), landmarks).T
    )
    weight = 1 / np.sqrt(ridge + np.maximum(gram.diagonal - np.einsum("ij,ij->j", basis, basis), 0))
    basis *= weight
    core = cho_factor(blas.dsyrk(1.0, basis) + np.eye(rank), check_finite=False)

    def precondition(vector: FloatArray) -> FloatArray:
        # Woodbury's identity.
        scaled = weight * vector
        explained: FloatArray = cho_solve(core, basis @ scaled, check_finite=False) @ basis
        return np.asarray(weight * (scaled - explained))

    def multiply(vector: FloatArray) -> FloatArray:
        return gram.times(vector) + ridge * vector

    matrix, inverse = (
        LinearOperator((n, n), each, dtype=float) for each in (multiply, precondition)
    )
    solution = np.zeros_like(right)
    for column in range(right.shape[1]):
        solution[rows, column], unfinished = cg(
            matrix, right[rows, column], rtol=_RTOL, maxiter=_MAX_PASSES, M=inverse
        )
        if unfinished:
            raise FreeSetTooLargeError(
                f"{n} coefficients lie inside their box, but the memory budget allows a factor of "
                f"{gram.max_factor} rows, and iterating does not converge; raise memory or lam"
            )
    return solution
