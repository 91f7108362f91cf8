"""Three ways to prove a symmetric matrix positive semi-definite."""

from typing import cast

import numpy as np
from flint import fmpq_mat, fmpz_mat
from scipy.linalg import blas, lapack

from rkhs_ref.core.arithmetic.arrays import FloatArray, blocks
from rkhs_ref.core.arithmetic.rounding import cover, gamma
from rkhs_ref.core.certify.psd_claim import SCALING_ERROR


def residual_is_dominant(matrix: FloatArray, factor: FloatArray) -> bool:
    """Whether R = A − UUᵀ is diagonally dominant, for the A that `matrix` rounds.

    Then R is PSD by Gershgorin's theorem, and so is A. U is the upper triangle of `factor`, which
    may hold anything and is overwritten.

    The computed product errs by at most γ(n)·|U||U|ᵀ, the subtraction by UNIT·|R̂|, and `matrix` by
    UNIT·(|R̂| + |U||U|ᵀ), to first order, plus SCALING_ERROR. So dominance follows from
    2R̂ᵢᵢ > Σⱼ ((1 + γ(3))·|R̂| + γ(n + 2)·|U||U|ᵀ + 2·SCALING_ERROR)ᵢⱼ.
    """
    n, product_sums = len(matrix), np.zeros(len(matrix))
    for columns in blocks(n, 64):
        # Entries below the diagonal, if there are any, only enlarge the bound.
        magnitude = np.abs(factor[: columns.stop, columns])
        product_sums[: columns.stop] += magnitude @ magnitude.sum(axis=0)
    residual, _ = lapack.dlauum(factor, overwrite_c=1)
    np.subtract(matrix.T, residual, out=residual)
    twice_diagonal = 2 * residual.diagonal()
    row_sums = blas.dsymv(1.0, np.abs(residual, out=residual), np.ones(n))
    bound = row_sums + gamma(n + 2) * product_sums + 2 * n * SCALING_ERROR
    # A term of the bound passes through a column sum, a block's product, and the sum of the blocks.
    return bool((twice_diagonal > cover(bound, 2 * n + 70)).all())


def coefficients_alternate(matrix: fmpz_mat) -> bool:
    """Whether det(xI + A) has no negative coefficient. For symmetric A, that is to be PSD.

    Its roots are the negated eigenvalues, which are real, and such a polynomial has no positive
    root. Conversely, a product of factors x + λ with λ ≥ 0 has no negative coefficient.
    """
    return all(coefficient >= 0 for coefficient in (-matrix).charpoly().coeffs())


def schur_complement(
    block: fmpz_mat, side: fmpz_mat, corner: fmpz_mat
) -> tuple[fmpz_mat, fmpz_mat, int]:
    """T = d·(C − BᵀA⁻¹B), X = d·A⁻¹B and d > 0, for M = [[A, B], [Bᵀ, C]] with A invertible.

    If A is PSD, then M is PSD exactly when T is. For v = (−Xw, d·w), vᵀMv = d·wᵀTw.
    """
    multipliers, denominator = cast(fmpq_mat, block.solve(side)).numer_denom()
    return corner * denominator - side.transpose() * multipliers, multipliers, int(denominator)
