"""The order in which proofs and witnesses for S are tried, from the cheapest up."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from flint import fmpq, fmpz_mat
from numpy.typing import NDArray

from rkhs_ref.core.arithmetic.arrays import (
    ExactArray,
    FloatArray,
    IndexArray,
    distinct_rows,
    submatrix,
)
from rkhs_ref.core.arithmetic.exact import (
    Bounds,
    nearest_floats,
    objects,
    over_common_denominator,
    rationals,
)
from rkhs_ref.core.arithmetic.ladder import BasisName, weakest
from rkhs_ref.core.certify.psd_claim import PsdClaim
from rkhs_ref.core.certify.psd_proofs import (
    coefficients_alternate,
    residual_is_dominant,
    schur_complement,
)
from rkhs_ref.search.psd import floats as search

# Work is counted as n⁴·bits for the characteristic polynomial, where 10¹¹ is about two seconds.
_QUICK_WORK = 5e8
_MAX_WORK = 1e12
# Rows beyond the numerical rank in the principal block that is tried before the whole matrix.
_EXTRA_ROWS = 8


@dataclass(frozen=True)
class Proof:
    reason: str
    basis: BasisName


@dataclass(frozen=True)
class Refutation:
    witness: ExactArray
    # vᵀSv.
    value: Bounds
    basis: BasisName


def decide(claim: PsdClaim, *, exact_tier: bool = True) -> Proof | Refutation | None:
    """Whether S is PSD. None means that floats cannot tell and the exact tier is out of reach."""
    signs = claim.diagonal_signs()
    if (signs < 0).any():
        return _refutation(claim, np.flatnonzero(signs < 0)[:1], [np.ones(1)])
    for i in np.flatnonzero(signs == 0).tolist():
        if (j := claim.coupled_row(i)) is not None:
            return _refute_by_pair(claim, i, j)
    # What is left of the rows with a zero diagonal is zero, and changes nothing.
    index = np.flatnonzero(signs)
    if len(index) <= 1:
        return Proof("S is diagonal, and no entry is negative", "exact")
    matrix, scale = claim.scaled(index)

    for shift in search.shifts(matrix):
        factor = search.shifted_factor(matrix, shift)
        if isinstance(factor, search.Breakdown):
            found = search.witnesses(matrix, factor)
            if refutation := _refutation(claim, index, _unscaled(found, scale)):
                return refutation
        elif residual_is_dominant(matrix, factor):
            return Proof("S − LLᵀ is diagonally dominant for a Cholesky factor L", "float")
    if refutation := _refute_by_pair(claim, *index[list(search.worst_pair(matrix))]):
        return refutation
    if claim.K.dtype != object and claim.is_exact_question:
        # A repeated row and column adds an eigenvalue 0 and changes no other sign.
        kept = np.sort(distinct_rows(claim.K)[0])
        if len(kept) < len(claim.K):
            outcome = decide(PsdClaim(submatrix(claim.K, kept, kept)), exact_tier=exact_tier)
            if isinstance(outcome, Refutation):
                return _refutation(claim, kept, [outcome.witness])
            return outcome and Proof(f"without its repeated rows, {outcome.reason}", outcome.basis)
    return _decide_near_singular(claim, index, matrix, scale) if exact_tier else None


def _decide_near_singular(
    claim: PsdClaim, index: IndexArray, matrix: FloatArray, scale: ExactArray
) -> Proof | Refutation | None:
    def by_eigenvector() -> Refutation | None:
        found = search.eigenvector_witnesses(matrix)
        return _refutation(claim, index, _unscaled(found, scale))

    # A matrix that is not even in the range of floats gets its pivots one at a time.
    usable = np.isfinite(matrix).all() and matrix.diagonal().min() > 0
    elimination = search.Elimination.of(matrix if usable else np.eye(1))
    pivots = len(elimination.reliable_pivots())
    order = index[elimination.by_suspicion()] if usable else index
    assert np.array_equal(np.sort(order), index), "a proof must cover every row"
    some = order[: elimination.factor.shape[1] + _EXTRA_ROWS]
    if 2 * len(some) < len(order):
        outcome = _decide_exactly(claim, some, pivots)
        if isinstance(outcome, Refutation):
            return outcome
    if len(order) <= 100:
        return _decide_exactly(claim, order, pivots) or by_eigenvector()
    return by_eigenvector() or _decide_exactly(claim, order, pivots)


def _decide_exactly(claim: PsdClaim, index: IndexArray, pivots: int) -> Proof | Refutation | None:
    """Whether S[index, index] is PSD, given that it looks definite on its first `pivots` rows."""
    n = len(index)
    pivots = min(pivots, n - 1)
    rest = n - pivots
    work_per_bit = 4 * pivots**3 * rest + 40 * pivots**2 * rest * (pivots + rest) + 2e3 * n * n
    if work_per_bit > _MAX_WORK / 8:
        return None
    cleared = over_common_denominator(claim.exact_block(index), _MAX_WORK / work_per_bit)
    if cleared is None:
        return None
    integers = cleared[0]
    bits = int(np.abs(integers).max()).bit_length()
    if n**4 * bits <= _QUICK_WORK and coefficients_alternate(_matrix(integers)):
        return Proof("the coefficients of S's characteristic polynomial alternate", "exact")
    if work_per_bit * bits > _MAX_WORK:
        return None

    while True:
        head = decide(_claim_about(integers[:pivots, :pivots]))
        if not isinstance(head, Proof):
            return head and _refutation(claim, index[:pivots], [head.witness])
        parts = integers[:pivots, :pivots], integers[:pivots, pivots:], integers[pivots:, pivots:]
        try:
            complement, multipliers, denominator = schur_complement(*map(_matrix, parts))
            break
        except ZeroDivisionError:
            # The block is singular after all. One pivot always serves, as the diagonal is positive.
            pivots //= 2
    tail = head if complement.is_zero() else decide(_claim_about(_entries(complement)))
    if isinstance(tail, Refutation):
        lifted = -(_entries(multipliers) @ rationals(tail.witness))
        witness = np.append(lifted, rationals(tail.witness) * denominator)
        return _refutation(claim, index, _roundings(witness))
    reason = f"a block of {pivots} rows is positive definite, and its exact Schur complement is PSD"
    return tail and Proof(reason, weakest(head.basis, tail.basis))


def _refute_by_pair(claim: PsdClaim, i: int, j: int) -> Refutation | None:
    pair = np.array([i, j])
    (a, b), (_, c) = rationals(claim.exact_block(pair))
    sign = 1 if b > 0 else -1
    # The second is a witness whenever b² > ac: it gives a(ac − b²), or −4b² if a = 0.
    tries = [(1, -sign), (-b, a) if a else (-c - 1, 2 * b)]
    return _refutation(claim, pair, (objects(list(map(fmpq, v)), (2,)) for v in tries))


def _refutation(
    claim: PsdClaim, index: IndexArray, candidates: Iterable[ExactArray]
) -> Refutation | None:
    """The first candidate, given on the rows `index`, that is proved to be a witness."""
    for entries in candidates:
        used = np.flatnonzero(entries != 0)
        if len(used):
            witness = objects([fmpq(0)] * len(claim.K), (len(claim.K),))
            witness[index[used]] = _lowest_terms(entries[used])
            if negative := claim.negative_value(witness):
                return Refutation(witness, negative[0], negative[1].name)
    return None


def _unscaled(vectors: Iterable[FloatArray], scale: ExactArray) -> Iterator[ExactArray]:
    return ((rationals(v) if scale.dtype == object else v) * scale for v in vectors)


def _roundings(vector: ExactArray) -> Iterator[ExactArray]:
    """Shorter vectors in nearly the same direction, then `vector` itself."""
    direction = nearest_floats(vector / np.abs(vector).max(keepdims=True))
    for size in (1e3, 1e6, 1e9, 1e12, 1e15):
        yield np.round(direction * size)
    yield vector


def _lowest_terms(vector: ExactArray) -> ExactArray:
    """A positive multiple of `vector` whose entries are integers with no common factor."""
    cleared = over_common_denominator(vector, math.inf)
    assert cleared is not None
    return _without_common_factor(cleared[0])


def _without_common_factor(integers: NDArray[Any]) -> ExactArray:
    entries = integers.ravel().tolist()
    common = math.gcd(*map(int, entries))
    return objects([fmpq(entry // common) for entry in entries], integers.shape)


def _claim_about(integers: NDArray[Any]) -> PsdClaim:
    return PsdClaim(_without_common_factor(integers))


def _matrix(integers: NDArray[Any]) -> fmpz_mat:
    return fmpz_mat(integers.tolist())


def _entries(matrix: fmpz_mat) -> NDArray[Any]:
    return objects(matrix.entries(), (matrix.nrows(), matrix.ncols()))
