"""Factors and short witnesses for a symmetric float matrix whose diagonal is near 1."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.linalg import eigh, lapack

from rkhs_ref.core.arithmetic.arrays import FloatArray, IndexArray, blocks, submatrix
from rkhs_ref.core.arithmetic.rounding import UNIT
from rkhs_ref.core.certify.psd.claim import STRIPE
from rkhs_ref.core.certify.psd.factor import ScaledMatrix

# Supports up to this size are pruned one index at a time.
_PRUNABLE = 24
# Past this many rows, pivoting is slow and seldom finds a short witness.
_LATE = 100


@dataclass(frozen=True)
class Breakdown:
    """Cholesky's method, working up from the last row, failed at the `rows`-th."""

    rows: int
    # The factor so far, in that order of rows.
    lower: FloatArray

    def direction(self, matrix: FloatArray) -> tuple[IndexArray, FloatArray]:
        """The support and entries of the v whose vᵀAv is the pivot that failed."""
        support = len(matrix) - 1 - np.arange(self.rows)
        done = np.asfortranarray(self.lower[: self.rows - 1, : self.rows - 1])
        head, _ = lapack.dpotrs(done, matrix[support[-1], support[:-1]], lower=1)
        return support, np.append(-head, 1.0)


def shifted_factor(matrix: ScaledMatrix, shift: FloatArray) -> FloatArray | Breakdown:
    """An upper triangular U with UUᵀ ≈ A − diag(shift), if there is one."""
    # LAPACK forms UUᵀ cheaply but factors as LLᵀ. Reversing the order turns one into the other.
    reversed_ = matrix[::-1, ::-1]
    reversed_.ravel()[:: len(matrix) + 1] -= shift[::-1]
    lower, failed = lapack.dpotrf(reversed_.T, lower=1, overwrite_a=1)
    if failed:
        return Breakdown(int(failed), lower)
    # In place, as the first touch of a second matrix costs more than the copy.
    entries = lower.ravel("F")
    for part in blocks(entries.size // 2, STRIPE * len(matrix)):
        front, back = entries[part], entries[::-1][part]
        front[:], back[:] = back, front.copy()
    return np.asarray(lower)


def shifts(matrix: ScaledMatrix) -> Iterator[FloatArray]:
    """Shifts that leave room for the checker's rounding bound: its worst case, then thinner."""
    n, roots = len(matrix), np.sqrt(matrix.diagonal)
    # The bound is γ(n + 2)·|U||U|ᵀ, and the residual itself takes a little more.
    worst = (1.25 * n + 8) * UNIT * roots * roots.sum()
    yield worst
    # The bound is nearer the row sums of |A| when the factor has little cancellation.
    yield np.minimum(worst / 2, 4 * (n + 8) * UNIT * np.abs(matrix[:, :]).sum(axis=1))


@dataclass(frozen=True)
class Elimination:
    """Cholesky's method with diagonal pivoting, up to the rank that floats can resolve."""

    order: IndexArray
    factor: FloatArray
    # Row j, column k: the diagonal entry left at order[j] after k + 1 pivots.
    left: FloatArray

    @classmethod
    def of(cls, matrix: FloatArray) -> "Elimination":
        packed, pivots, rank, _ = lapack.dpstrf(matrix.T, lower=1)
        order, factor = pivots - 1, np.tril(packed[:, :rank])
        left = matrix.diagonal()[order, None] - np.cumsum(np.square(factor), axis=1)
        return cls(order, factor, left)

    def reliable_pivots(self) -> IndexArray:
        """The first pivots, on which the matrix is positive definite well clear of rounding."""
        return self.order[: max(1, int((self.factor.diagonal() > 2.0**-14).sum()))]

    def pivots_then_most_negative(self) -> IndexArray:
        """The pivots, then the other rows from the most negative remainder up."""
        rank = self.factor.shape[1]
        rest = self.order[rank:][np.argsort(self.left[rank:, -1])]
        return np.concatenate([self.order[:rank], rest])

    def first_negative(self) -> tuple[IndexArray, FloatArray] | None:
        """The support and entries of v with vᵀAv < 0, from the first remainder that is negative."""
        negative = np.flatnonzero(self.left.min(axis=0) < -16 * UNIT * len(self.order) ** 0.5)
        if not len(negative):
            return None
        used, row = negative[0] + 1, np.argmin(self.left[:, negative[0]])
        head, _ = lapack.dtrtrs(
            self.factor[:used, :used], self.factor[row, :used], lower=1, trans=1
        )
        return np.append(self.order[:used], self.order[row]), np.append(-head, 1.0)


def worst_pair(matrix: ScaledMatrix) -> tuple[int, int] | None:
    """The i ≠ j at which |Aᵢⱼ|/√(AᵢᵢAⱼⱼ) is largest or overflows, unless it is clearly under 1."""
    inverse_roots = 1 / np.sqrt(np.maximum(matrix.diagonal, UNIT))
    worst, pair = -1.0, (0, 0)
    for rows in blocks(len(matrix), STRIPE):
        ratios = np.abs(matrix[rows, : rows.stop])
        ratios *= inverse_roots[: rows.stop]
        ratios *= inverse_roots[rows, None]
        np.fill_diagonal(ratios[:, rows], -1.0)
        i, j = divmod(int(np.argmax(ratios)), rows.stop)
        if not ratios[i, j] <= worst:
            worst, pair = np.nan_to_num(ratios[i, j], nan=np.inf), (j, rows.start + i)
    # Each ratio has met fewer than 16 roundings.
    return None if worst < 1 - 16 * UNIT else pair


def witnesses(matrix: FloatArray, breakdown: Breakdown) -> Iterator[FloatArray]:
    """Vectors with vᵀAv < 0 in floats: few and small integers first."""
    n = len(matrix)
    if breakdown.rows > _LATE:
        yield from _by_largest_entries(matrix, *breakdown.direction(matrix), counts=[12])
    # Cholesky's method usually fails early, and then a small block already holds a witness.
    for size in sorted({min(n, 2 * breakdown.rows + 16), n}):
        block = matrix[n - size :, n - size :]
        if np.isfinite(block).all() and (found := Elimination.of(block).first_negative()):
            yield from _simplified(matrix, found[0] + n - size, found[1])


def eigenvector_witnesses(matrix: FloatArray) -> Iterator[FloatArray]:
    """The slower search, for when no remainder on the diagonal is negative."""
    if np.isfinite(matrix).all():
        rows, vector = np.arange(len(matrix)), _lowest_mode(matrix)[1]
        yield from _by_largest_entries(matrix, rows, vector, counts=[2, 4, 8, 16, 32])


def _by_largest_entries(
    matrix: FloatArray, support: IndexArray, entries: FloatArray, counts: list[int]
) -> Iterator[FloatArray]:
    """Witnesses on each count of the vector's largest entries, and then on all of them."""
    if np.isfinite(entries).all():
        by_size = np.argsort(-np.abs(entries))
        for chosen in [by_size[:count] for count in counts if count < len(entries)]:
            yield from _simplified(matrix, support[chosen], entries[chosen])
        yield from _simplified(matrix, support, entries)


def _simplified(
    matrix: FloatArray, support: IndexArray, entries: FloatArray
) -> Iterator[FloatArray]:
    block = submatrix(matrix, support, support)
    candidates = [(np.arange(len(support)), entries)]
    if len(support) <= _PRUNABLE:
        candidates.insert(0, _pruned(block))
    for kept, values in candidates:
        unit = values / np.abs(values).max()
        small = block if len(kept) == len(block) else submatrix(block, kept, kept)
        for size in (1, 2, 3, 4, 6, 10, 20, 50, 100, 1e3, 1e4, 1e6, 1e9, 1e15):
            rounded = np.round(unit * size)
            if rounded @ small @ rounded < 0:
                witness = np.zeros(len(matrix))
                witness[support[kept]] = rounded
                yield witness
                break


def _pruned(block: FloatArray) -> tuple[IndexArray, FloatArray]:
    """Drop the rows that matter least, while a fair share of the negative eigenvalue remains."""
    kept = np.arange(len(block))
    first, vector = _lowest_mode(block)
    while len(kept) > 2:
        fewer = np.delete(kept, np.argmin(np.abs(vector)))
        value, shorter = _lowest_mode(submatrix(block, fewer, fewer))
        if not value < min(first / 100, -64 * UNIT):
            break
        kept, vector = fewer, shorter
    return kept, vector


def _lowest_mode(matrix: FloatArray) -> tuple[float, FloatArray]:
    values, vectors = eigh(matrix, subset_by_index=(0, 0), check_finite=False)
    return float(values[0]), vectors[:, 0]
