"""The order in which proofs and witnesses are proposed to the core, from the cheapest up."""

from collections.abc import Iterable, Iterator

import numpy as np
from flint import fmpq

from rkhs_ref.core.arithmetic.arrays import ExactArray, FloatArray, IndexArray
from rkhs_ref.core.arithmetic.exact import nearest_floats, objects, rationals
from rkhs_ref.core.certify.psd import rules
from rkhs_ref.core.certify.psd.claim import PsdClaim
from rkhs_ref.core.certify.psd.factor import ScaledMatrix
from rkhs_ref.core.certify.psd.rules import PsdDecision, PsdProof, Witness
from rkhs_ref.search.psd import floats as search

# Work is counted as n⁴·bits for the characteristic polynomial, where 10¹¹ is about two seconds.
_QUICK_WORK = 5e8
_MAX_WORK = 1e12
# Rows beyond the numerical rank in the principal block that is tried before the whole matrix.
_EXTRA_ROWS = 8
# Up to this many rows, exact arithmetic is quicker than looking for a witness in an eigenvector.
_EXACT_FIRST_ROWS = 100


@np.errstate(all="ignore")
def decide(claim: PsdClaim, *, exact_tier: bool = True) -> PsdDecision | None:
    """None means that floats cannot tell and the exact tier is out of reach."""
    if found := rules.by_asymmetry(claim) or _refute_by_diagonal(claim) or rules.by_diagonal(claim):
        return found
    index, scaled = claim.support, ScaledMatrix(claim)
    for shift in search.shifts(scaled):
        factor = search.shifted_factor(scaled, shift)
        if isinstance(factor, search.Breakdown):
            vectors = search.witnesses(scaled[:, :], factor)
            if witness := _first_witness(claim, index, _unscaled(vectors, scaled.scale)):
                return witness
        elif proof := rules.by_factor(claim, factor):
            return proof
    if witness := refute_by_worst_pair(claim):
        return witness
    if block := rules.Block.without_repeats(claim):
        outcome = decide(block.smaller, exact_tier=exact_tier)
        return block.lifted(outcome, "without its repeated rows, ")
    return _decide_near_singular(claim, scaled) if exact_tier else None


@np.errstate(all="ignore")
def refute_by_worst_pair(claim: PsdClaim) -> Witness | None:
    """By the two rows whose correlation is largest."""
    pair = search.worst_pair(ScaledMatrix(claim)) if len(claim.support) > 1 else None
    return _refute_by_pair(claim, *claim.support[list(pair)]) if pair else None


def _refute_by_diagonal(claim: PsdClaim) -> Witness | None:
    if len(negative := np.flatnonzero(claim.diagonal_signs < 0)):
        return rules.by_witness(claim, negative[:1], np.ones(1))
    for i in np.flatnonzero(claim.diagonal_signs == 0).tolist():
        if (j := claim.coupled_row(i)) is not None:
            return _refute_by_pair(claim, i, j)
    return None


def _refute_by_pair(claim: PsdClaim, i: int, j: int) -> Witness | None:
    pair = np.array([i, j])
    (a, b), (_, c) = rationals(claim.exact_block(pair))
    sign = 1 if b > 0 else -1
    # The second is a witness whenever b² > ac: it gives a(ac − b²), or −4b² if a = 0.
    tries = [(1, -sign), (-b, a) if a else (-c - 1, 2 * b)]
    return _first_witness(claim, pair, (objects(list(map(fmpq, v)), (2,)) for v in tries))


def _decide_near_singular(claim: PsdClaim, scaled: ScaledMatrix) -> PsdDecision | None:
    index, matrix = claim.support, scaled[:, :]

    def by_eigenvector() -> Witness | None:
        vectors = search.eigenvector_witnesses(matrix)
        return _first_witness(claim, index, _unscaled(vectors, scaled.scale))

    # A matrix that is not even in the range of floats gets its pivots one at a time.
    usable = np.isfinite(matrix).all() and matrix.diagonal().min() > 0
    elimination = search.Elimination.of(matrix if usable else np.eye(1))
    pivots = len(elimination.reliable_pivots())
    order = index[elimination.pivots_then_most_negative()] if usable else index
    some = order[: elimination.factor.shape[1] + _EXTRA_ROWS]
    if 2 * len(some) < len(order) and (witness := _decide_exactly(claim, some, pivots)):
        return witness
    if len(order) <= _EXACT_FIRST_ROWS:
        return _decide_exactly(claim, order, pivots) or by_eigenvector()
    return by_eigenvector() or _decide_exactly(claim, order, pivots)


def _decide_exactly(claim: PsdClaim, rows: IndexArray, pivots: int) -> PsdDecision | None:
    """By S[rows, rows], given that it looks definite on its first `pivots` rows."""
    n = len(rows)
    pivots = min(pivots, n - 1)
    rest = n - pivots
    # Fitted to timings: FLINT's solve, its products, and Python's conversion of each entry.
    work_per_bit = 4 * pivots**3 * rest + 40 * pivots**2 * rest * (pivots + rest) + 2e3 * n * n
    # No matrix of fewer than 8 bits an entry is worth converting to find that out.
    if n < 2 or work_per_bit > _MAX_WORK / 8:
        return None
    if not (block := rules.Block.in_whole_numbers(claim, rows, _MAX_WORK / work_per_bit)):
        return None
    # No entry of a matrix that is nearly PSD is much longer than those on its diagonal.
    bits = max(entry.p.bit_length() for entry in block.smaller.K.diagonal())
    if n**4 * bits <= _QUICK_WORK and (proof := rules.by_polynomial(block.smaller)):
        return block.lifted(proof)
    if work_per_bit * bits > _MAX_WORK:
        return None
    return block.lifted(_by_schur_complement(block.smaller, pivots))


def _by_schur_complement(claim: PsdClaim, pivots: int) -> PsdDecision | None:
    try:
        schur = rules.Schur(claim, pivots)
    except ZeroDivisionError:
        # The block is singular after all. One pivot always serves, as the diagonal is positive.
        return _by_schur_complement(claim, pivots // 2)
    head, rows = decide(schur.head), np.arange(len(claim.K))
    if isinstance(head, Witness):
        return rules.by_witness(claim, rows[:pivots], head.vector)
    tail = decide(schur.tail) if isinstance(head, PsdProof) else None
    if isinstance(tail, Witness):
        vector = np.append(-(schur.multipliers @ tail.vector), tail.vector * schur.denominator)
        return _first_witness(claim, rows, _roundings(vector))
    return schur.lifted(head, tail)


def _first_witness(
    claim: PsdClaim, rows: IndexArray, candidates: Iterable[ExactArray]
) -> Witness | None:
    return next(filter(None, (rules.by_witness(claim, rows, each) for each in candidates)), None)


def _unscaled(vectors: Iterable[FloatArray], scale: ExactArray) -> Iterator[ExactArray]:
    return ((rationals(v) if scale.dtype == object else v) * scale for v in vectors)


def _roundings(vector: ExactArray) -> Iterator[ExactArray]:
    """Shorter vectors in nearly the same direction, then `vector` itself."""
    direction = nearest_floats(vector / np.abs(vector).max(keepdims=True))
    for size in (1e3, 1e6, 1e9, 1e12, 1e15):
        yield np.round(direction * size)
    yield vector
