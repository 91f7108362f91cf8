"""Three ways to prove a symmetric matrix positive semi-definite."""

from typing import cast

import numpy as np
from flint import fmpq_mat, fmpz_mat
from scipy.linalg import blas, lapack

from rkhs_ref.arithmetic.arrays import FloatArray
from rkhs_ref.arithmetic.rounding import cover, gamma
from rkhs_ref.certify.psd_claim import SCALING_ERROR


def residual_is_dominant(matrix: FloatArray, factor: FloatArray) -> bool:
    """Whether R = A − UUᵀ is diagonally dominant, for the A that `matrix` rounds.

    Then R is PSD by Gershgorin's theorem, and so is A. U is the upper triangle of `factor`, and may
    be anything. Only upper triangles are read.

    The computed product errs by at most γ(n)·|U||U|ᵀ, the subtraction by UNIT·|R̂|, and `matrix` by
    UNIT·(|R̂| + |U||U|ᵀ), to first order, plus SCALING_ERROR. So dominance follows from
    2R̂ᵢᵢ > Σⱼ ((1 + γ(3))·|R̂| + γ(n + 2)·|U||U|ᵀ + 2·SCALING_ERROR)ᵢⱼ.
    """
    n, ones = len(matrix), np.ones(len(matrix))
    residual, _ = lapack.dlauum(factor)
    np.subtract(matrix.T, residual, out=residual)
    twice_diagonal = 2 * residual.diagonal()
    row_sums = blas.dsymv(1.0, np.abs(residual, out=residual), ones)
    magnitude = np.abs(factor, out=residual)
    product_sums = blas.dtrmv(magnitude, blas.dtrmv(magnitude, ones, trans=1))
    bound = row_sums + gamma(n + 2) * product_sums + 2 * n * SCALING_ERROR
    return bool((twice_diagonal > cover(bound, 2 * n + 6)).all())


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
