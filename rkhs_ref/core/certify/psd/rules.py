"""The rules that decide a `PsdClaim`. Each checks all of its evidence, and else returns None.

A decision names its claim, so one about a block or a copy cannot pass for one about the whole.
"""

import math
from dataclasses import dataclass
from typing import Any, cast

import numpy as np
from flint import fmpq, fmpq_mat, fmpz_mat
from numpy.typing import NDArray

from rkhs_ref.core.arithmetic.arrays import (
    ExactArray,
    FloatArray,
    IndexArray,
    distinct_rows,
    read_only,
    submatrix,
)
from rkhs_ref.core.arithmetic.exact import Bounds, objects, over_common_denominator
from rkhs_ref.core.arithmetic.ladder import FLOAT, BasisName, weakest
from rkhs_ref.core.certify.psd.claim import PsdClaim
from rkhs_ref.core.certify.psd.factor import ScaledMatrix, residual_is_dominant
from rkhs_ref.core.decision import Decision


@dataclass(frozen=True, eq=False)
class PsdProof(Decision):
    claim: PsdClaim
    reason: str


@dataclass(frozen=True, eq=False)
class Asymmetry(Decision):
    claim: PsdClaim
    pair: tuple[int, int]


@dataclass(frozen=True, eq=False)
class Witness(Decision):
    claim: PsdClaim
    # Whole numbers v with no common factor, and bounds on vᵀSv < 0.
    vector: ExactArray
    value: Bounds


PsdDecision = PsdProof | Asymmetry | Witness


def about(claim: PsdClaim, decision: PsdDecision | None) -> PsdDecision | None:
    """What a search brought back, if it is a decision on this very claim."""
    return decision if isinstance(decision, PsdDecision) and decision.claim is claim else None


def by_asymmetry(claim: PsdClaim) -> Asymmetry | None:
    return Asymmetry(False, "exact", claim, pair) if (pair := claim.asymmetric_pair) else None


def by_witness(claim: PsdClaim, rows: IndexArray, entries: ExactArray) -> Witness | None:
    """v has these entries on these rows, and is 0 elsewhere."""
    used = np.flatnonzero(entries != 0)
    if not len(used) or (entries.dtype != object and not np.isfinite(entries).all()):
        return None
    vector = objects([fmpq(0)] * len(claim.K), (len(claim.K),))
    vector[rows[used]] = _whole_numbers(entries[used], math.inf)
    if (found := claim.quadratic_form(vector)) and found[0].upper < 0:
        return Witness(False, found[1], claim, read_only(vector), found[0])
    return None


def by_diagonal(claim: PsdClaim) -> PsdProof | None:
    if len(claim.support) > 1:
        return None
    return _proof(claim, "exact", "S is diagonal, and no entry is negative")


def by_factor(claim: PsdClaim, factor: FloatArray) -> PsdProof | None:
    """`factor` is for `ScaledMatrix(claim)`, which is computed afresh. It may be overwritten."""
    if factor.shape != (len(claim.support),) * 2 or np.may_share_memory(factor, claim.K):
        return None
    with FLOAT.active():
        if residual_is_dominant(ScaledMatrix(claim), np.require(factor, np.float64, ["F", "W"])):
            return _proof(claim, "float", "S − LLᵀ is diagonally dominant for a Cholesky factor L")
    return None


def by_polynomial(claim: PsdClaim) -> PsdProof | None:
    if claim.is_whole and coefficients_alternate(_matrix(claim.K)):
        return _proof(claim, "exact", "the coefficients of S's characteristic polynomial alternate")
    return None


def coefficients_alternate(matrix: fmpz_mat) -> bool:
    """Whether det(xI + A) has no negative coefficient. For symmetric A, that is to be PSD.

    Its roots are the negated eigenvalues, which are real, and such a polynomial has no positive
    root. Conversely, a product of factors x + λ with λ ≥ 0 has no negative coefficient.
    """
    return all(coefficient >= 0 for coefficient in (-matrix).charpoly().coeffs())


class Block:
    """`smaller` asks about a positive multiple of S[rows, rows], whose witnesses serve for S."""

    def __init__(self, claim: PsdClaim, rows: IndexArray, smaller: PsdClaim, covers: bool) -> None:
        self._claim, self.rows, self.smaller, self._covers = claim, rows, smaller, covers

    @classmethod
    def without_repeats(cls, claim: PsdClaim) -> "Block | None":
        """A repeated row and column adds an eigenvalue 0 and changes no other sign."""
        if claim.K.dtype == object or not claim.is_exact_question:
            return None
        kept = np.sort(distinct_rows(claim.K)[0])
        if len(kept) == len(claim.K):
            return None
        return cls(claim, kept, PsdClaim(submatrix(claim.K, kept, kept)), True)

    @classmethod
    def in_whole_numbers(cls, claim: PsdClaim, rows: IndexArray, max_bits: float) -> "Block | None":
        """None if the common denominator is longer than `max_bits`."""
        if len(np.unique(rows)) < len(rows) or rows.min() < 0:
            return None
        if (integers := _whole_numbers(claim.exact_block(rows), max_bits)) is None:
            return None
        smaller = PsdClaim(integers)
        # These hold by construction, and testing each entry again is slow.
        vars(smaller).update(symmetric=True, is_whole=True)
        return cls(claim, rows.copy(), smaller, bool(np.isin(claim.support, rows).all()))

    def lifted(self, decision: PsdDecision | None, how: str = "") -> PsdDecision | None:
        """A proof carries over only if the block covers every row that matters."""
        match about(self.smaller, decision):
            case Witness(vector=vector):
                return by_witness(self._claim, self.rows, vector)
            case PsdProof(basis=basis, reason=reason) if self._covers:
                return _proof(self._claim, basis, how + reason)
        return None


class Schur:
    """M = [[A, B], [Bᵀ, C]] is PSD if `head`, about A, and `tail`, about C − BᵀA⁻¹B, both hold.

    Raises ZeroDivisionError unless A is invertible.
    """

    def __init__(self, claim: PsdClaim, pivots: int) -> None:
        if not (claim.is_whole and 0 < pivots < len(claim.K)):
            raise ValueError("a Schur complement needs whole numbers, and rows on both sides")
        self._claim, self._pivots, M = claim, pivots, claim.K
        A, B, C = map(_matrix, (M[:pivots, :pivots], M[:pivots, pivots:], M[pivots:, pivots:]))
        multipliers, denominator = cast(fmpq_mat, A.solve(B)).numer_denom()
        # X = d·A⁻¹B with d > 0. For v = (−Xw, d·w), vᵀMv = d·wᵀ(d·C − BᵀX)w.
        self.multipliers, self.denominator = _entries(multipliers), int(denominator)
        self.head = PsdClaim(M[:pivots, :pivots])
        complement = _entries(C * denominator - B.transpose() * multipliers)
        self.tail = PsdClaim(_without_common_factor(complement))

    def lifted(self, head: PsdDecision | None, tail: PsdDecision | None) -> PsdProof | None:
        head, tail = about(self.head, head), about(self.tail, tail)
        if not (isinstance(head, PsdProof) and isinstance(tail, PsdProof)):
            return None
        reason = f"a block of {self._pivots} rows is positive definite, and its exact Schur "
        return _proof(self._claim, weakest(head.basis, tail.basis), reason + "complement is PSD")


def _proof(claim: PsdClaim, basis: BasisName, reason: str) -> PsdProof | None:
    """Given that S is PSD on its support, what is left of the claim."""
    others = np.flatnonzero(claim.diagonal_signs <= 0)
    if claim.asymmetric_pair or claim.diagonal_signs[others].any():
        return None
    if any(claim.coupled_row(i) is not None for i in others.tolist()):
        return None
    return PsdProof(True, basis, claim, reason)


def _whole_numbers(values: ExactArray, max_bits: float) -> ExactArray | None:
    """The least positive multiple that has only integers."""
    cleared = over_common_denominator(values, max_bits)
    return _without_common_factor(cleared[0]) if cleared else None


def _without_common_factor(integers: NDArray[Any]) -> ExactArray:
    entries = list(map(int, integers.ravel().tolist()))
    common = math.gcd(*entries) or 1
    return objects([fmpq(entry // common) for entry in entries], integers.shape)


def _matrix(whole: ExactArray) -> fmpz_mat:
    return fmpz_mat(len(whole), len(whole.T), [entry.p for entry in whole.flat])


def _entries(matrix: fmpz_mat) -> NDArray[Any]:
    return objects(matrix.entries(), (matrix.nrows(), matrix.ncols()))
