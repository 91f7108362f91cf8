"""Proving a matrix positive semi-definite in floats, from any approximate Cholesky factor."""

import numpy as np
from flint import fmpq
from scipy.linalg import lapack

from rkhs_ref.core.arithmetic.arrays import ExactArray, FloatArray, blocks, submatrix
from rkhs_ref.core.arithmetic.bounded import Bounded
from rkhs_ref.core.arithmetic.exact import exact_number, nearest_floats, objects, round_down
from rkhs_ref.core.arithmetic.rounding import cover, gamma
from rkhs_ref.core.certify.psd.claim import STRIPE, PsdClaim

# 2^±this brings every positive float near 1 when applied twice.
_MAX_SCALE_EXPONENT = 540
# Scaling an entry can underflow once, by 2⁻¹⁰⁷⁵, and the second factor then enlarges that. An
# asymmetric entry is the sum of two such, and one more power of two is to spare.
SCALING_ERROR = 2.0 ** (_MAX_SCALE_EXPONENT - 1073)


class ScaledMatrix:
    """A = diag(d)·S·diag(d) on the claim's support, for powers of two d that make Aᵢᵢ near 1.

    Slicing it gives a new array Â. Each finite entry has |Â − A| ≤ UNIT·|Â| + SCALING_ERROR, or is
    on the diagonal and is too small, which can only hinder a proof.
    """

    def __init__(self, claim: PsdClaim) -> None:
        index, self._symmetric = claim.support, claim.symmetric
        self.scale: ExactArray
        if claim.K.dtype == object:
            block = claim.exact_block(index)
            sizes = [entry.p.bit_length() - entry.q.bit_length() + 1 for entry in block.diagonal()]
            self.scale = objects([fmpq(2) ** -(size >> 1) for size in sizes], index.shape)
            self._K = nearest_floats(block * self.scale * self.scale[:, None])
            self._d, self.diagonal, self._symmetric = np.ones(len(index)), self._K.diagonal(), True
            return
        self._K = claim.K if len(index) == len(claim.K) else submatrix(claim.K, index, index)
        _, exponents = np.frexp(np.maximum(self._K.diagonal(), round_down(claim.atol)))
        halves = (exponents >> 1).clip(-_MAX_SCALE_EXPONENT, _MAX_SCALE_EXPONENT)
        self._d = np.ldexp(1.0, -halves)
        self.scale, d = self._d.copy(), Bounded.of(self._d)
        factor, shift = (Bounded.of(exact_number(x)) for x in (1 + claim.rtol, claim.atol))
        diagonal = (Bounded.of(self._K.diagonal()) * d * factor + shift * d) * d
        self.diagonal = diagonal.interval().lower

    def __len__(self) -> int:
        return len(self._d)

    def __getitem__(self, index: tuple[slice, slice]) -> FloatArray:
        rows, columns = index
        part = self._half_or_whole(rows, columns)
        if not self._symmetric:
            part += self._half_or_whole(columns, rows).T
        # The place among `columns` of each of `rows`, or −1.
        place = np.full(len(self), -1)
        place[columns] = np.arange(part.shape[1])
        on_diagonal = np.flatnonzero(place[rows] >= 0)
        part[on_diagonal, place[rows][on_diagonal]] = self.diagonal[rows][on_diagonal]
        return part

    def _half_or_whole(self, rows: slice, columns: slice) -> FloatArray:
        part: FloatArray = np.multiply(self._K[rows, columns], self._d[columns], order="C")
        part *= self._d[rows, None] if self._symmetric else self._d[rows, None] / 2
        return part


def residual_is_dominant(matrix: ScaledMatrix | FloatArray, factor: FloatArray) -> bool:
    """Whether R = A − UUᵀ is diagonally dominant, for the symmetric A that `matrix` rounds.

    Then R is PSD by Gershgorin's theorem, and so is A. U is the upper triangle of `factor`, a
    float64 matrix in Fortran's order, which may hold anything and is overwritten.
    """
    n = len(matrix)
    product_sums, residual_sums, diagonal = np.zeros((3, n))
    for part in blocks(n, STRIPE):
        # Entries below the diagonal, if there are any, only enlarge the bound.
        magnitude = np.abs(factor[: part.stop, part])
        product_sums[: part.stop] += magnitude @ magnitude.sum(axis=0)
    lower_product = lapack.dlauum(factor, overwrite_c=1)[0].T
    for part in blocks(n, STRIPE):
        residual = matrix[part, : part.stop] - lower_product[part, : part.stop]
        diagonal[part] = residual.diagonal(part.start)
        sizes = np.abs(residual, out=residual)
        # Each entry left of the diagonal stands for its mirror image too.
        sizes[:, part] = np.tril(sizes[:, part])
        residual_sums[part] += sizes.sum(axis=1)
        np.fill_diagonal(sizes[:, part], 0.0)
        residual_sums[: part.stop] += sizes.sum(axis=0)
    return bool((2 * diagonal > dominance_bound(residual_sums, product_sums, n)).all())


def dominance_bound(residual_sums: FloatArray, product_sums: FloatArray, n: int) -> FloatArray:
    """What 2R̂ᵢᵢ must exceed, given the computed row sums of |R̂| and of |U||U|ᵀ.

    The computed product errs by at most γ(n)·|U||U|ᵀ, the subtraction by UNIT·|R̂|, and Â by
    UNIT·(|R̂| + |U||U|ᵀ), to first order, plus SCALING_ERROR. So dominance follows from
    2R̂ᵢᵢ > Σⱼ ((1 + γ(3))·|R̂| + γ(n + 2)·|U||U|ᵀ + 2·SCALING_ERROR)ᵢⱼ.
    """
    bound = residual_sums + gamma(n + 2) * product_sums + 2 * n * SCALING_ERROR
    # A term meets n roundings in its column's sum, STRIPE in a stripe's product, n in the sum of
    # the stripes, and 3 in the line above. 3 more stand for the factor 1 + γ(3).
    return cover(bound, n + STRIPE + n + 3 + 3)
