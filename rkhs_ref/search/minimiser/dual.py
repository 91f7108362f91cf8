"""The dual quadratic program, on merged rows and at a scale where floats are comfortable."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rkhs_ref.core.arithmetic.arrays import FloatArray, distinct_rows
from rkhs_ref.core.arithmetic.floats import Floats
from rkhs_ref.core.arithmetic.rounding import TINY, UNIT
from rkhs_ref.core.losses import DualForm
from rkhs_ref.core.problem import Problem

# Scaled numbers are capped here, so that a product of three stays finite.
HUGE = 2.0**300
# Numbers within 2 to this power of 1 are left as they are.
_COMFORTABLE_EXPONENT = 32
# Computing an end of the box takes at most seven roundings, so this keeps it inside the exact box.
_INSIDE = 1 - 8 * UNIT


class Point(NamedTuple):
    coef: FloatArray
    intercept: float
    # y − K·coef − intercept.
    residuals: FloatArray


@dataclass(frozen=True)
class Dual:
    """Minimise ½aᵀKa − yᵀa + Σ (ε|aᵢ| + ½Qᵢaᵢ²) over lower ≤ a ≤ upper.

    With an intercept, also Σ aᵢ = 0. The optimal value is −J*/(2λ).
    """

    y: FloatArray
    lower: FloatArray
    upper: FloatArray
    epsilon: float
    curvature: FloatArray
    intercept: bool

    def clip(self, coef: FloatArray) -> FloatArray:
        return np.minimum(np.maximum(coef, self.lower), self.upper)

    def gap(self, point: Point) -> float:
        """About the duality gap that the checker will find, for a point in the box."""
        gap = self._form().shortfall(Floats(point.coef), Floats(point.residuals)).values.sum()
        if self.intercept:
            # The checker restores Σ a = 0 by scaling one sign down, at about this cost.
            sizes = np.abs(point.coef)
            gap += (
                2 * abs(point.coef.sum()) / (sizes.sum() + TINY) * sizes @ np.abs(point.residuals)
            )
        return float(gap)

    def value(self, point: Point) -> float:
        """The dual value, which is the primal objective less the gap."""
        fitted = self.y - point.intercept - point.residuals
        minorant = self._form().minorant(Floats(point.coef), Floats(point.residuals))
        return float(minorant.values.sum() + point.coef @ fitted / 2)

    def _form(self) -> DualForm[Floats]:
        box = (Floats(self.lower), Floats(self.upper))
        if self.curvature.any():
            return DualForm(box, curvature=Floats(self.curvature))
        return DualForm(box, epsilon=Floats.of(self.epsilon) if self.epsilon else None)


class Reduction:
    """A problem's dual, and the way back from it.

    Rows of weight 0 are dropped, and rows equal in both x and y are merged. The kernel and the
    targets are divided by powers of two, and with an intercept the targets are centred.
    """

    @np.errstate(all="ignore")
    def __init__(self, problem: Problem) -> None:
        self._problem = problem
        weights = np.ldexp(problem.weights, -math.frexp(problem.weights.max())[1])
        self._counted = np.flatnonzero(weights)
        kept, self._group = distinct_rows(np.column_stack([problem.X, problem.y])[self._counted])
        self.rows = self._counted[kept]
        self._shares = weights[self._counted] / math.fsum(weights.tolist())
        merged_shares = self._merged(self._shares)
        self._split = self._shares / merged_shares[self._group]

        y = problem.y[self.rows]
        self._centre = float(np.sort(y)[len(y) // 2]) if problem.intercept else 0.0
        centred = y / 2 - self._centre / 2
        kernel_exponent = _exponent(problem.diagonal[self.rows].max())
        self._y_exponent = _exponent(np.abs(centred).max())
        self._coef_exponent = self._y_exponent - kernel_exponent
        self.kernel_scale = 2.0**-kernel_exponent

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
        )

    def expand(self, point: Point) -> tuple[FloatArray, float]:
        """Coefficients for each row of the problem, inside the exact box, and the intercept."""
        coef = np.zeros(len(self._problem.y))
        split = np.ldexp(point.coef[self._group] * self._split, self._coef_exponent)
        lower, upper = self._box(self._problem.y[self._counted], self._shares, 0)
        coef[self._counted] = np.clip(split, lower, upper)
        intercept = self._centre + np.ldexp(point.intercept, self._y_exponent)
        return np.nan_to_num(coef) + 0.0, float(np.nan_to_num(intercept))

    def reduce(self, coef: FloatArray, intercept: float, residuals: FloatArray) -> Point:
        """The reverse of `expand`."""
        merged = self._merged(np.ldexp(coef[self._counted], -self._coef_exponent))
        shift = float(np.ldexp(intercept - self._centre, -self._y_exponent))
        return Point(merged, shift, np.ldexp(residuals[self.rows], -self._y_exponent))

    def scaled_objective(self, objective: float) -> float:
        """A value of J in the dual's units."""
        lam, lam_exponent = math.frexp(self._problem.lam)
        exponent = lam_exponent + self._y_exponent + self._coef_exponent
        return float(np.ldexp(objective / (2 * lam), -exponent))

    def _merged(self, values: FloatArray) -> FloatArray:
        return np.asarray(np.bincount(self._group, values), dtype=np.float64)

    def _box(self, y: FloatArray, shares: FloatArray, exponent: int) -> list[FloatArray]:
        """The ends of the box for a = p·u/(2λ), times 2^exponent."""
        box = self._problem.loss.dual_form(Floats, y).box
        if box is None:
            return [np.full(len(y), -np.inf), np.full(len(y), np.inf)]
        lam, lam_exponent = math.frexp(self._problem.lam)
        factor = shares * (_INSIDE / (2 * lam))
        ends = [np.frexp(end.values) for end in box]
        return [np.ldexp(factor * end, power + exponent - lam_exponent) for end, power in ends]


def _exponent(size: float) -> int:
    exponent = math.frexp(size)[1]
    return max(exponent, -1000) if abs(exponent) > _COMFORTABLE_EXPONENT else 0
