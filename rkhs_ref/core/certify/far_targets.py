"""Targets that the minimiser does not reach, such as fill values, under a loss of bounded slope.

Such a target inflates J, and with it every relative tolerance, but has no say in the minimiser.
Let J′ be J with those targets moved in. Where each moved row's residual still lies on the loss's
outer linear piece, J = J′ + C for a constant C. If that holds around every minimiser of J′, they
are local minimisers of the convex J, so the two have the same minimisers and J* = J′* + C.
"""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from rkhs_ref.core.arithmetic.arrays import FloatArray
from rkhs_ref.core.arithmetic.exact import Bounds
from rkhs_ref.core.arithmetic.interval import Interval
from rkhs_ref.core.arithmetic.ladder import FLOAT, Basis, climb
from rkhs_ref.core.certify import band
from rkhs_ref.core.certify.gap import CertifiedGap
from rkhs_ref.core.problem import FAR, Problem


class FarTargets:
    def __init__(self, problem: Problem, moved_y: FloatArray) -> None:
        self.moved = problem.with_targets(moved_y)
        self._rows = np.flatnonzero(problem.y != moved_y)
        self._above = (problem.y > moved_y)[self._rows]
        self._room = np.asarray(problem.ordinary_range[1] / 2)
        weights, counts = np.unique(problem.weights, return_counts=True)

        def constant(basis: Basis) -> Bounds | None:
            with basis.active() as reals:
                if not (box := problem.loss.dual_form(reals, problem.y).box):
                    return None
                slope = box[1] * reals.of(1.0 * self._above) + box[0] * reals.of(1.0 * ~self._above)
                distance = reals.of(problem.y[self._rows]) - reals.of(moved_y[self._rows])
                total = (reals.of(problem.weights[self._rows]) * slope * distance).sum()
                return (total / (reals.of(weights) * reals.of(1.0 * counts)).sum()).bounds()

        # C can be 10³⁰⁰ times what is left, so it is found exactly if the loss is rational.
        *_, self._constant = climb(constant, 0, "ball")

    def on_linear_pieces(self, residuals: Interval[FloatArray]) -> bool:
        """Whether each moved row's residual under J′ is strictly past the last bend of the loss."""
        with FLOAT.active() as reals:
            bend = self.moved.loss.dual_form(reals, self.moved.y).last_bend().interval().upper
        outward = np.where(self._above, residuals.lower[self._rows], -residuals.upper[self._rows])
        return bool((outward > bend).all())

    def is_well_short(self, residuals: Interval[FloatArray]) -> bool:
        """With half the ordinary reach to spare. This guides a search, and proves nothing."""
        return self.on_linear_pieces(band.widened(residuals, self._room, self._room))

    def for_tolerance(self, certified: CertifiedGap) -> CertifiedGap:
        """With this move's C, for bounds whose proof needed the targets farther out.

        A verdict holds for whichever C it states, and a smaller one would loosen it.
        """
        if certified.primal.lower < self._constant.lower:
            return certified
        return replace(certified, constant=self._constant.lower)

    def plus_constant(self, bounds: Bounds) -> Bounds:
        return Bounds(bounds.lower + self._constant.lower, bounds.upper + self._constant.upper)

    def restored(self, certified: CertifiedGap) -> CertifiedGap | None:
        """Bounds on J from those on J′; None unless every minimiser stays short of the targets."""
        margin = band.margin(self.moved, certified, self.moved.X)
        return self.shifted(certified) if self.out_of_reach(certified.residuals, margin) else None

    def out_of_reach(self, residuals: Interval[FloatArray], margin: FloatArray) -> bool:
        """Whether every minimiser of J′ is on the linear pieces, if f̂ is within `margin` of an f
        that has these residuals.
        """
        optimal = band.widened(residuals, margin, margin)
        if self.moved.intercept:
            down, up = np.asarray(band.intercept_slack(self.moved, optimal))
            optimal = band.widened(optimal, np.maximum(up, 0.0), np.maximum(down, 0.0))
        return self.on_linear_pieces(optimal)

    def shifted(self, certified: CertifiedGap) -> CertifiedGap:
        """With C added, which is right if the fit and every minimiser are on the linear pieces."""
        primal, dual = self.plus_constant(certified.primal), self.plus_constant(certified.dual)
        return replace(certified, primal=primal, dual=dual, constant=self._constant.lower)


def far_targets(problem: Problem) -> Iterator[FarTargets]:
    """The targets moved in to the ordinary range, then to ever wider ones, while any is outside."""
    (centre, reach), counted = problem.ordinary_range, problem.weights > 0
    while reach < math.inf:
        moved_y = np.where(counted, problem.y.clip(centre - reach, centre + reach), problem.y)
        if np.array_equal(moved_y, problem.y):
            return
        yield FarTargets(problem, moved_y)
        reach *= FAR
