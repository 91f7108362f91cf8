"""The exact question that `check_psd` answers."""

from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property

import numpy as np
from scipy.linalg import issymmetric

from rkhs_ref.core.arithmetic.arrays import (
    ExactArray,
    IndexArray,
    Mask,
    blocks,
    read_only,
    submatrix,
)
from rkhs_ref.core.arithmetic.environment import require_ieee_floats
from rkhs_ref.core.arithmetic.exact import (
    Bounds,
    objects,
    rationals,
    round_down,
    to_fmpq,
    to_fraction,
)
from rkhs_ref.core.arithmetic.ladder import EXACT, Basis, BasisName, climb
from rkhs_ref.core.arithmetic.rounding import TINY, below

# A matrix is read this many rows at a time, which stay in the processor's cache.
STRIPE = 64
# Vectors with at most this many entries are evaluated exactly from the start.
_SHORT_VECTOR = 40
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
    # If not, the claim is its second half alone, and the tolerances may be negative.
    asks_symmetry: bool = True

    def __post_init__(self) -> None:
        require_ieee_floats()
        vars(self).update(K=read_only(self.K))

    def loosened(self, rtol: Fraction) -> "PsdClaim":
        """At a larger rtol, keeping what is known of K's symmetry."""
        looser = replace(self, rtol=rtol)
        if rtol >= self.rtol and not self.asymmetric_pair:
            vars(looser).update(symmetric=self.symmetric, asymmetric_pair=None)
        return looser

    def diagonal(self, index: IndexArray) -> ExactArray:
        """These entries of the diagonal of S, in rationals."""
        factor, shift = to_fmpq(1 + self.rtol), to_fmpq(self.atol)
        entries = [to_fmpq(entry) * factor + shift for entry in self.K[index, index].tolist()]
        return objects(entries, index.shape)

    @cached_property
    def diagonal_signs(self) -> IndexArray:
        signs = np.ones(len(self.K), np.intp)
        may_fall = self.atol < 0 or self.rtol <= -1
        doubtful = np.flatnonzero((self.K.diagonal() <= 0) | may_fall)
        signs[doubtful] = [(entry > 0) - (entry < 0) for entry in self.diagonal(doubtful)]
        return read_only(signs)

    @cached_property
    def support(self) -> IndexArray:
        """The rows whose diagonal entry in S is positive."""
        return read_only(np.flatnonzero(self.diagonal_signs > 0))

    @cached_property
    def symmetric(self) -> bool:
        if self.K.dtype == object:
            return bool((self.K == self.K.T).all())
        return bool(issymmetric(self.K))

    @property
    def is_exact_question(self) -> bool:
        """Whether S is K itself."""
        return self.symmetric and not self.rtol and not self.atol

    @cached_property
    def is_whole(self) -> bool:
        """Whether S is K itself, and is held as integers."""
        return (
            self.K.dtype == object and self.is_exact_question and all(x.q == 1 for x in self.K.flat)
        )

    @cached_property
    def asymmetric_pair(self) -> tuple[int, int] | None:
        """Indices that break the first half of the claim."""
        if self.symmetric or not self.asks_symmetry:
            return None
        rtol, atol = to_fmpq(self.rtol), to_fmpq(self.atol)
        for rows in blocks(len(self.K), STRIPE):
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

    def quadratic_form(self, vector: ExactArray) -> tuple[Bounds, BasisName] | None:
        """Bounds on vᵀSv, from the first basis that shows its sign or else the last in reach."""
        rows = np.flatnonzero(vector != 0)
        block = submatrix(self.K, rows, rows)
        added = self.diagonal(rows) - rationals(block.diagonal())

        def value(basis: Basis) -> tuple[Bounds, BasisName] | None:
            with basis.active() as reals:
                v = reals.of(vector[rows])
                bounds = (v * (reals.of(block).matvec(v) + reals.of(added) * v)).sum().bounds()
            return (bounds, basis.name) if bounds else None

        found = None
        for found in [value(EXACT)] if len(rows) <= _SHORT_VECTOR else climb(value, block.size):
            if found and not found[0].lower < 0 <= found[0].upper:
                break
        return found

    def rayleigh_quotient(self, vector: ExactArray) -> Fraction | None:
        """At least vᵀSv/vᵀv for a vector of rationals, and so at least S's least eigenvalue."""
        found = self.quadratic_form(vector)
        return found[0].upper / to_fraction((vector * vector).sum()) if found else None

    @np.errstate(all="ignore")
    def _maybe_asymmetric(self, rows: slice) -> Mask:
        """False only where floats show that a pair, with i in `rows`, is within the tolerance."""
        ours, mirrored = self.K[rows], self.K[:, rows].T
        if self.K.dtype == object:
            return np.asarray(ours != mirrored)
        factor = np.sqrt(round_down(self.rtol)) * _FILTER_MARGIN
        roots = np.maximum(below(np.sqrt(np.maximum(self.K.diagonal(), 0.0)) * factor), 0.0)
        allowed = np.outer(roots[rows], roots) + (round_down(self.atol) * _FILTER_MARGIN - TINY)
        return np.asarray(~(np.abs(ours - mirrored) < allowed) & (ours != mirrored))
