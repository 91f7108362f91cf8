"""From a problem to its dual, on merged rows and at a scale where floats are comfortable."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from rkhs_ref.core.arithmetic.arrays import ExactArray, FloatArray, IndexArray, distinct_rows
from rkhs_ref.core.arithmetic.exact import nearest_floats
from rkhs_ref.core.arithmetic.exact_products import exact_sum
from rkhs_ref.core.arithmetic.floats import Floats
from rkhs_ref.core.arithmetic.rounding import UNIT
from rkhs_ref.core.problem import Problem
from rkhs_ref.search.minimiser.dual import HUGE, Dual, Point

# Numbers within 2 to this power of 1 are left as they are.
_COMFORTABLE_EXPONENT = 32
# Computing an end of the box takes at most seven roundings, so this keeps it inside the exact box.
_INSIDE = 1 - 8 * UNIT


class Candidate(NamedTuple):
    coef: ExactArray
    intercept: float


class Reduction:
    """A problem's dual, and the way back from it.

    Rows of weight 0 are dropped. Given the `index` of each row's point, rows equal in both x and y
    are merged. The kernel and the targets are divided by powers of two, and with an intercept the
    targets are centred.
    """

    @np.errstate(all="ignore")
    def __init__(
        self, problem: Problem, rtol: float, atol: float, index: IndexArray | None = None
    ) -> None:
        self.problem = problem
        weights = np.ldexp(problem.weights, -math.frexp(problem.weights.max())[1])
        self._counted = np.flatnonzero(weights)
        kept = self._group = np.arange(len(self._counted))
        if index is not None and index.max() + 1 < len(index):
            kept, self._group = distinct_rows(np.column_stack([index, problem.y])[self._counted])
        self.rows = self._counted[kept]
        self._shares = weights[self._counted] / math.fsum(weights.tolist())
        merged_shares = self._merged(self._shares)
        self._split = self._shares / merged_shares[self._group]

        y = problem.y[self.rows]
        self._centre = (
            float(np.partition(y, len(y) // 2)[len(y) // 2]) if problem.intercept else 0.0
        )
        centred = y / 2 - self._centre / 2
        kernel_exponent = _exponent(problem.diagonal[self.rows].max())
        self._y_exponent = _exponent(np.abs(centred).max())
        self._coef_exponent = self._y_exponent - kernel_exponent
        self.scaled_centre = float(np.ldexp(self._centre, -self._y_exponent))
        self.kernel_scale = 2.0**-kernel_exponent
        self.kernel = self.kernel_scale * problem.kernel if kernel_exponent else problem.kernel
        self.diagonal = problem.diagonal[self.rows] * self.kernel_scale

        form = problem.loss.dual_form(Floats, y)
        lower, upper = np.clip(self._box(y, merged_shares, -self._coef_exponent), -HUGE, HUGE)
        curvature = np.zeros(len(y))
        if form.curvature is not None:
            unscaled = 2 * form.curvature.values / merged_shares
            lam, lam_exponent = math.frexp(problem.lam)
            curvature = np.ldexp(lam * unscaled, lam_exponent - kernel_exponent).clip(
                1 / HUGE, HUGE
            )
        epsilon = np.ldexp(form.epsilon.values, -self._y_exponent) if form.epsilon else 0.0
        self.dual = Dual(
            np.ldexp(centred, 1 - self._y_exponent),
            lower,
            upper,
            min(float(epsilon), HUGE),
            curvature,
            problem.intercept,
            rtol,
            self._scaled_objective(atol),
        )

    @property
    def X(self) -> FloatArray:
        X = self.problem.X
        return X if np.array_equal(self.rows, np.arange(len(X))) else X[self.rows]

    def expand(self, reduced: FloatArray, intercept: float) -> Candidate:
        """Coefficients for each row of the problem, inside the exact box, and the intercept."""
        coef = np.zeros(len(self.problem.y))
        split = np.ldexp(reduced[self._group] * self._split, self._coef_exponent)
        lower, upper = self._box(self.problem.y[self._counted], self._shares, 0)
        coef[self._counted] = np.clip(split, lower, upper)
        intercept = self._centre + np.ldexp(intercept, self._y_exponent)
        return Candidate(np.nan_to_num(coef) + 0.0, float(np.nan_to_num(intercept)))

    def expand_sum(self, terms: list[FloatArray], intercept: float) -> Iterator[Candidate]:
        """The sum rounded to floats, and then exactly. No rows may have been merged.

        This intercept includes `scaled_centre`, so that it is not rounded again.
        """
        whole = float(np.nan_to_num(np.ldexp(intercept, self._y_exponent)))
        first = Candidate(self.expand(terms[0], 0.0).coef, whole)
        spread = np.zeros((len(terms), len(first.coef)))
        spread[:, self.rows] = np.ldexp(terms, self._coef_exponent)
        if len(terms) == 1 or not np.isfinite(spread).all():
            yield first
            return
        yield Candidate(self.expand(np.sum(terms[::-1], axis=0), 0.0).coef, whole)
        yield Candidate(exact_sum(list(spread)), whole)

    def reduce(self, candidate: Candidate, residuals: FloatArray) -> Point:
        """The reverse of `expand`."""
        coef, intercept = nearest_floats(candidate.coef), candidate.intercept
        merged = self._merged(np.ldexp(coef[self._counted], -self._coef_exponent))
        shift = (
            float(np.ldexp(intercept - self._centre, -self._y_exponent)) * self.problem.intercept
        )
        return Point(merged, shift, np.ldexp(residuals[self.rows], -self._y_exponent))

    def _scaled_objective(self, objective: float) -> float:
        """A value of J in the dual's units."""
        lam, lam_exponent = math.frexp(self.problem.lam)
        exponent = lam_exponent + self._y_exponent + self._coef_exponent
        return float(np.ldexp(objective / (2 * lam), -exponent))

    def _merged(self, values: FloatArray) -> FloatArray:
        return np.asarray(np.bincount(self._group, values), dtype=np.float64)

    def _box(self, y: FloatArray, shares: FloatArray, exponent: int) -> list[FloatArray]:
        """The ends of the box for a = p·u/(2λ), times 2^exponent."""
        box = self.problem.loss.dual_form(Floats, y).box
        if box is None:
            return [np.full(len(y), -np.inf), np.full(len(y), np.inf)]
        lam, lam_exponent = math.frexp(self.problem.lam)
        factor = shares * (_INSIDE / (2 * lam))
        ends = [np.frexp(end.values) for end in box]
        return [np.ldexp(factor * end, power + exponent - lam_exponent) for end, power in ends]


def _exponent(size: float) -> int:
    exponent = math.frexp(size)[1]
    return max(exponent, -1000) if abs(exponent) > _COMFORTABLE_EXPONENT else 0
