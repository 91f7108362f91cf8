"""The exact question that `check_psd` answers, and the checks of evidence against it."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np
from flint import fmpq
from scipy.linalg import issymmetric

from rkhs_ref.core.arithmetic.arrays import (
    ExactArray,
    FloatArray,
    IndexArray,
    Mask,
    blocks,
    submatrix,
)
from rkhs_ref.core.arithmetic.bounded import Bounded
from rkhs_ref.core.arithmetic.exact import (
    Bounds,
    exact_number,
    nearest_floats,
    objects,
    rationals,
    round_down,
    to_fmpq,
)
from rkhs_ref.core.arithmetic.ladder import EXACT, Basis, ladder
from rkhs_ref.core.arithmetic.rounding import TINY, below

# Witnesses with at most this many entries are evaluated exactly from the start.
_SHORT_WITNESS = 40
# 2^±this brings every positive float near 1 when applied twice.
_MAX_SCALE_EXPONENT = 540
# Scaling an entry can underflow once, by 2⁻¹⁰⁷⁵, and the second factor then enlarges that.
SCALING_ERROR = 2.0 ** (_MAX_SCALE_EXPONENT - 1073)
# Far more than the few roundings in the filter for symmetry.
_FILTER_MARGIN = 1 - 2.0**-40


@dataclass(frozen=True, eq=False)
class PsdClaim:
    """Every |Kᵢⱼ − Kⱼᵢ| ≤ rtol·√(KᵢᵢKⱼⱼ) + atol, and S = (K + Kᵀ)/2 + rtol·diag(K) + atol·I is PSD.

    The root of a negative product counts as 0.
    """

    K: ExactArray
    rtol: Fraction = Fraction(0)
    atol: Fraction = Fraction(0)

    def diagonal(self, index: IndexArray) -> ExactArray:
        """These entries of the diagonal of S, in rationals."""
        factor, shift = to_fmpq(1 + self.rtol), to_fmpq(self.atol)
        entries = [to_fmpq(entry) * factor + shift for entry in self.K[index, index].tolist()]
        return objects(entries, index.shape)

    def diagonal_signs(self) -> IndexArray:
        signs = np.ones(len(self.K), np.intp)
        doubtful = np.flatnonzero(self.K.diagonal() <= 0)
        signs[doubtful] = [(entry > 0) - (entry < 0) for entry in self.diagonal(doubtful)]
        return signs

    @cached_property
    def symmetric(self) -> bool:
        if self.K.dtype == object:
            return bool((self.K == self.K.T).all())
        return bool(issymmetric(self.K))

    @property
    def is_exact_question(self) -> bool:
        """Whether S is K itself."""
        return self.symmetric and not self.rtol and not self.atol

    def asymmetric_pair(self) -> tuple[int, int] | None:
        """Indices that break the first half of the claim."""
        if self.symmetric:
            return None
        rtol, atol = to_fmpq(self.rtol), to_fmpq(self.atol)
        for rows in blocks(len(self.K), 64):
            for row, j in np.argwhere(self._maybe_asymmetric(rows)):
                i = rows.start + int(row)
                (k_ii, k_ij), (k_ji, k_jj) = rationals(self.K[np.ix_([i, j], [i, j])])
                over = abs(k_ij - k_ji) - atol
                if over > 0 and over * over > rtol * rtol * k_ii * k_jj:
                    return i, int(j)
        return None

    def exact_block(self, index: IndexArray) -> ExactArray:
        """S[index, index]."""
        block = submatrix(self.K, index, index)
        if self.is_exact_question:
            return block
        block = rationals(block)
        if not self.symmetric:
            block = (block + block.T) / 2
        np.fill_diagonal(block, self.diagonal(index))
        return block

    def coupled_row(self, i: int) -> int | None:
        """Some j ≠ i with Sᵢⱼ ≠ 0."""
        return next((int(j) for j in np.flatnonzero(self.K[i] != -self.K[:, i]) if j != i), None)

    def scaled(self, index: IndexArray) -> tuple[FloatArray, ExactArray]:
        """Â and powers of two d, where A = diag(d)·S[index, index]·diag(d) has a diagonal near 1.

        Each finite entry has |Â − A| ≤ UNIT·|Â| + SCALING_ERROR, or is on the diagonal and is too
        small, which can only hinder a proof.
        """
        if self.K.dtype == object:
            block = self.exact_block(index)
            sizes = [entry.p.bit_length() - entry.q.bit_length() + 1 for entry in block.diagonal()]
            scale = objects([fmpq(2) ** -(size >> 1) for size in sizes], index.shape)
            return nearest_floats(block * scale * scale[:, None]), scale
        block = self.K if len(index) == len(self.K) else submatrix(self.K, index, index)
        scale = _inverse_roots(np.frexp(np.maximum(block.diagonal(), round_down(self.atol)))[1])
        matrix = block * scale
        matrix *= scale[:, None] if self.symmetric else scale[:, None] / 2
        if not self.symmetric:
            matrix = matrix + matrix.T
        d, (factor, shift) = Bounded.of(scale), map(exact_number, (1 + self.rtol, self.atol))
        diagonal = (
            Bounded.of(block.diagonal()) * d * Bounded.of(factor) + Bounded.of(shift) * d
        ) * d
        np.fill_diagonal(matrix, diagonal.interval().lower)
        return matrix, scale

    def negative_value(self, witness: ExactArray) -> tuple[Bounds, Basis] | None:
        """Bounds on vᵀSv for v = `witness`, if they prove it negative."""
        support = np.flatnonzero(witness != 0)
        block = submatrix(self.K, support, support)
        added = self.diagonal(support) - rationals(block.diagonal())
        for basis in [EXACT] if len(support) <= _SHORT_WITNESS else ladder(block.size):
            with basis.active() as reals:
                v = reals.of(witness[support])
                value = (v * (reals.of(block).matvec(v) + reals.of(added) * v)).sum().bounds()
            if value and (value.upper < 0 or value.lower >= 0):
                return (value, basis) if value.upper < 0 else None
        return None

    def _maybe_asymmetric(self, rows: slice) -> Mask:
        """False only where floats show that a pair, with i in `rows`, is within the tolerance."""
        ours, mirrored = self.K[rows], self.K[:, rows].T
        if self.K.dtype == object:
            return np.asarray(ours != mirrored)
        factor = np.sqrt(round_down(self.rtol)) * _FILTER_MARGIN
        roots = np.maximum(below(np.sqrt(np.maximum(self.K.diagonal(), 0.0)) * factor), 0.0)
        allowed = np.outer(roots[rows], roots) + (round_down(self.atol) * _FILTER_MARGIN - TINY)
        return np.asarray(~(np.abs(ours - mirrored) < allowed) & (ours != mirrored))


def _inverse_roots(exponents: IndexArray) -> FloatArray:
    """Powers of two near 2^(−exponent/2)."""
    halves = (exponents >> 1).clip(-_MAX_SCALE_EXPONENT, _MAX_SCALE_EXPONENT)
    return np.asarray(np.ldexp(1.0, -halves))
