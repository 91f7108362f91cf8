"""The dual quadratic program, and the part of it that is left when some rows are held fixed."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from rkhs_ref.core.arithmetic.arrays import FloatArray, IndexArray, Mask
from rkhs_ref.core.arithmetic.floats import Floats
from rkhs_ref.core.arithmetic.rounding import TINY, UNIT
from rkhs_ref.core.losses import DualForm

# Scaled numbers are capped here, so that a product of three stays finite.
HUGE = 2.0**300
# Puts back on the box a coefficient that rounding left just inside it.
ONTO_THE_BOX = 1 + 64 * UNIT


class Point(NamedTuple):
    coef: FloatArray
    intercept: float
    # y − K·coef − intercept.
    residuals: FloatArray


@dataclass(frozen=True, eq=False)
class Dual:
    """Maximise constant + yᵀa − ½aᵀKa − Σ (ε|aᵢ| + ½Qᵢaᵢ²) over lower ≤ a ≤ upper.

    With an intercept, also Σ aᵢ = total. The optimal value is J*/(2λ), and the search is done once
    the gap is at most rtol·value + atol.
    """

    y: FloatArray
    lower: FloatArray
    upper: FloatArray
    epsilon: float
    curvature: FloatArray
    intercept: bool
    rtol: float
    atol: float
    total: float = 0.0
    constant: float = 0.0

    @cached_property
    def spread(self) -> float:
        """The size of a typical residual of a constant fit."""
        centre = np.partition(self.y, len(self.y) // 2)[len(self.y) // 2]
        return float(np.abs(self.y - centre).mean() or abs(centre) or 1.0)

    @cached_property
    def crossing_ridge(self) -> FloatArray:
        """The ridge at which a typical residual carries a coefficient across its box."""
        return self.spread / np.maximum(self.upper - self.lower, self.spread * TINY)

    @property
    def is_bounded(self) -> bool:
        """Whether the box counts, as it does for every loss but the squared one."""
        return bool(self.upper.min() < HUGE or self.lower.max() > -HUGE or not self.curvature.any())

    def clip(self, coef: FloatArray) -> FloatArray:
        return np.minimum(np.maximum(coef, self.lower), self.upper)

    def free(self, coef: FloatArray) -> Mask:
        """The rows that are at no end of their box, nor inside the tube."""
        inside = (self.lower < coef) & (coef < self.upper)
        return inside & (coef != 0) if self.epsilon else inside

    def imbalance(self, coef: FloatArray) -> float:
        return float(coef.sum()) - self.total if self.intercept else 0.0

    def gap(self, point: Point) -> float:
        """About the duality gap that the checker will find, for a point in the box."""
        gap = self._form().shortfall(Floats(point.coef), Floats(point.residuals)).values.sum()
        if self.intercept:
            # The checker restores the balance by scaling one sign down, at about this cost.
            sizes = np.abs(point.coef)
            share = 2 * abs(self.imbalance(point.coef)) / (sizes.sum() + TINY)
            gap += share * sizes @ np.abs(point.residuals)
        return float(gap)

    def value(self, point: Point) -> float:
        """The dual value, which is the primal objective less the gap."""
        fitted = self.y - point.intercept - point.residuals
        minorant = self._form().minorant(Floats(point.coef), Floats(point.residuals)).values.sum()
        constant = self.constant + point.intercept * self.total
        return float(minorant + point.coef @ fitted / 2 + constant)

    def losses(self, residuals: FloatArray) -> float:
        """The primal objective, less its penalty."""
        return float(self._form().value(Floats(residuals)).values.sum())

    def allowance(self, point: Point) -> float:
        return self.rtol * max(self.value(point), 0.0) + self.atol

    def is_solved(self, point: Point) -> bool:
        return self.gap(point) <= self.allowance(point)

    def part(self, rows: IndexArray, point: Point, own_values: FloatArray) -> "Dual":
        """The program in `rows` alone. `own_values` is K[rows, rows]·coef[rows] at the point."""
        here = Point(point.coef[rows], point.intercept, point.residuals[rows])
        part = replace(
            self.rows(rows),
            y=here.residuals + point.intercept + own_values,
            total=float(here.coef.sum()) - self.imbalance(point.coef),
            constant=0.0,
            # The rest is for the rows left out.
            rtol=self.rtol / 2,
            atol=self.atol / 2,
        )
        return replace(part, constant=self.value(point) - part.value(here))

    def rows(self, rows: IndexArray) -> "Dual":
        y, lower, upper = self.y[rows], self.lower[rows], self.upper[rows]
        return replace(self, y=y, lower=lower, upper=upper, curvature=self.curvature[rows])

    def _form(self) -> DualForm[Floats]:
        box = (Floats(self.lower), Floats(self.upper))
        if self.curvature.any():
            return DualForm(box, curvature=Floats(self.curvature))
        return DualForm(box, epsilon=Floats.of(self.epsilon) if self.epsilon else None)
