"""Enclosures of uᵀA⁻¹v and ln det A, from factors and solutions that may be anything at all.

All rest on a floor: a diagonal D > 0 with A ⪰ D, so that rᵀA⁻¹r ≤ Σ rᵢ²/Dᵢ for every r.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Protocol, Self, TypeAlias

import numpy as np
from flint import arb

from rkhs_ref.core.arithmetic.arrays import ExactArray, blocks, read_only
from rkhs_ref.core.arithmetic.flint_arrays import Balls
from rkhs_ref.core.arithmetic.reals import Enclosure

# Up to this many columns, a product takes the time of reading its matrix, however it is made.
_FEW_COLUMNS = 16


class Factors(Protocol):
    """What the search offers for one matrix A. None of it is believed."""

    @property
    def lower(self) -> ExactArray:
        """L with LLᵀ ≈ A."""

    def solve(self, right: ExactArray) -> ExactArray:
        """W with AW ≈ `right`."""

    def floor(self, known: ExactArray) -> tuple[ExactArray, ExactArray] | None:
        """A diagonal D and L with LLᵀ ≈ A − 2D, if that D would be well above the `known` one."""


Factoriser: TypeAlias = Callable[[ExactArray], Factors | None]


@dataclass(frozen=True)
class Solved:
    """right = A·solution + residual, and each column r of the residual has rᵀA⁻¹r ≤ slack²."""

    right: Enclosure
    solution: Enclosure
    residual: Enclosure
    slack: Enclosure


@dataclass(frozen=True)
class Definite:
    """A symmetric A with A ⪰ diag(floor) and floor ≥ 0. A floor with a 0 in it bounds nothing."""

    matrix: Enclosure
    floor: Enclosure
    factors: Factors
    # Whether large products are split so that their leading parts are exact, at six times the work.
    error_free: bool

    @classmethod
    def of(
        cls, matrix: Enclosure, floor: Enclosure, factorise: Factoriser, error_free: bool
    ) -> Self | None:
        """Given that A ⪰ diag(floor). None unless A is then proved positive definite."""
        if (factors := factorise(matrix.midpoints())) is None:
            return None
        found = cls(matrix, floor, factors, error_free)
        if not found._is_proved:
            found = found.with_higher_floor()
        return found if found._is_proved else None

    def with_higher_floor(self) -> Self:
        """With the search's floor D, if ‖D^−½·(A − 2D − LLᵀ)·D^−½‖ ≤ 1. Then A ⪰ LLᵀ + D."""
        if (proposal := self.factors.floor(self.floor.midpoints())) is None:
            return self
        higher = replace(self, floor=self._evidence(proposal[0], self.floor.shape))
        margin = 1.0 - higher._factor_error(proposal[1], shift=2.0)
        return higher if higher._is_proved and margin.is_non_negative() else self

    def solve(self, right: Enclosure) -> Solved:
        solution = self._evidence(self.factors.solve(right.midpoints()), right.shape)
        residual = right - self._product(self.matrix, solution)
        return Solved(right, solution, residual, residual.square_sums(1.0 / self.floor).sqrt())

    def form(self, first: Solved, second: Solved) -> Enclosure:
        """uᵀA⁻¹v = uᵀw′ + wᵀρ′ + ρᵀA⁻¹ρ′ for all the columns u = Aw + ρ and v = Aw′ + ρ′.

        Cauchy–Schwarz bounds the last term.
        """
        value = self._product(first.right.transpose(), second.solution)
        value += first.solution.transpose().matmul(second.residual)
        return value.give_or_take(first.slack[:, None] * second.slack[None, :])

    def squares(self, solved: Solved) -> Enclosure:
        """The diagonal of form(solved, solved)."""
        terms = solved.solution * (solved.right + solved.residual)
        return _column_sums(terms).give_or_take(solved.slack * solved.slack)

    def log_determinant(self) -> Enclosure:
        """ln det A, in balls. It is within √n·e/(1 − e) of 2Σ ln|Lᵢᵢ| if the factor's error e < 1.

        H = A^−½·(LLᵀ − A)·A^−½ has a Frobenius norm of at most e, so its eigenvalues have
        Σ|λ| ≤ √n·e and |ln(1 + λ)| ≤ |λ|/(1 − e). And det LLᵀ = det A·det(I + H).
        """
        lower = np.array(self.factors.lower)
        error = Balls.around(self._factor_error(lower, shift=0.0))
        # A margin that may be negative becomes one that may be 0, and the quotient is unbounded.
        bound = Balls.of(float(len(lower))).sqrt() * error / (1.0 - error).maximum(0.0)
        product = math.prod(Balls.of(lower.diagonal()).entries, start=arb(1))
        return Balls(abs(product).log() * 2).give_or_take(bound)

    @property
    def _is_proved(self) -> bool:
        return bool((self.floor.is_non_negative() & (1.0 / self.floor).known()).all())

    def _factor_error(self, lower: ExactArray, shift: float) -> Enclosure:
        """At least ‖D^−½·(A − shift·D − LLᵀ)·D^−½‖ in Frobenius norm. L is the lower triangle."""
        reals, (n,) = type(self.matrix), self.floor.shape
        factor, weights = self._evidence(np.tril(lower), (n, n)), 1.0 / self.floor
        total = reals.of(0.0)
        for part in blocks(n, reals.tile):
            # The columns `part`, from the diagonal down. Those below the block count twice.
            size, below = part.stop - part.start, slice(part.start, n)
            product = self._product(
                factor[below, : part.stop], factor[part, : part.stop].transpose()
            )
            error, diagonal = self.matrix[below, part] - product, np.diag_indices(size)
            error[diagonal] -= self.floor[part] * shift
            counts = reals.of(np.where(np.arange(n - part.start) < size, 1.0, 2.0))
            total += (error.square_sums(weights[below] * counts) * weights[part]).sum()
        return total.sqrt()

    def _product(self, left: Enclosure, right: Enclosure) -> Enclosure:
        if not self.error_free and right.shape[1] > _FEW_COLUMNS:
            return left.matmul(right)
        # Splitting makes several copies of its matrix, so it takes a stripe at a time.
        product = left.of(np.zeros((left.shape[0], right.shape[1])))
        for rows in blocks(left.shape[0], left.tile):
            product[rows] = left[rows].matvec(right)
        return product

    def _evidence(self, values: ExactArray, shape: tuple[int, ...]) -> Enclosure:
        """A copy, so that the search cannot change it once it has been checked."""
        if values.shape != shape:
            raise ValueError(f"the search proposed an array of shape {values.shape}, not {shape}")
        return type(self.matrix).of(read_only(values.copy("K")))


def _column_sums(terms: Enclosure) -> Enclosure:
    """Added in halves, so that a term is rounded about log₂ n times and not n times."""
    half, odd = divmod(terms.shape[0], 2)
    if not half:
        return terms[0]
    total = _column_sums(terms[:half] + terms[half : 2 * half])
    return total + terms[-1] if odd else total
