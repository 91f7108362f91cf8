"""The effective dimension of a Gram matrix: tr(K·A⁻¹) = n − nλ·tr(A⁻¹), with A = K + nλI."""

import numpy as np

from rkhs_ref.core.arithmetic.arrays import ExactArray
from rkhs_ref.core.arithmetic.reals import Enclosure
from rkhs_ref.core.certify.definite import Definite, Factoriser


def enclosed_dimension(
    K: ExactArray, lam: float, reals: type[Enclosure], factorise: Factoriser
) -> Enclosure | None:
    """For the symmetric part of K. None unless A is proved positive definite."""
    n, given = len(K), reals.of(K)
    matrix, shift = (given + given.transpose()) * 0.5, reals.of(lam) * float(n)
    matrix[np.diag_indices(n)] += shift
    # Rounding may have left K slightly indefinite, so not even A ⪰ nλI is taken for granted.
    A = Definite.of(matrix, reals.of(np.zeros(n)), factorise, error_free=False)
    return None if A is None else (1.0 - A.squares(A.solve(reals.of(np.eye(n)))) * shift).sum()
