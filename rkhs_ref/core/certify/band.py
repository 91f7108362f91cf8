"""From a certified gap to bounds on the exact minimiser f̂ and on every optimal intercept."""

import math
from dataclasses import replace

import numpy as np

from rkhs_ref.core.arithmetic.arrays import FloatArray
from rkhs_ref.core.arithmetic.bounded import Bounded
from rkhs_ref.core.arithmetic.exact import objects, to_fmpq
from rkhs_ref.core.arithmetic.interval import Interval
from rkhs_ref.core.arithmetic.ladder import FLOAT, Basis, enclose
from rkhs_ref.core.arithmetic.reals import Enclosure
from rkhs_ref.core.arithmetic.rounding import TINY, above, below
from rkhs_ref.core.certify.gap import CertifiedGap
from rkhs_ref.core.kernels.pairs import Pairs
from rkhs_ref.core.losses import DualForm
from rkhs_ref.core.problem import Problem

# Enough halvings to bring any bracket down to the spacing of the floats at its ends.
_BISECTIONS = 56


def margin(problem: Problem, certified: CertifiedGap, Z: FloatArray) -> FloatArray:
    """At least |f(z) − f̂(z)| for each row of Z: √(k(z, z)·gap/λ), as λ‖f − f̂‖² ≤ J(f, b) − J*."""
    squared_distance = objects([to_fmpq(certified.gap.upper) / to_fmpq(problem.lam)], ())

    def bound(basis: Basis) -> Enclosure:
        with basis.active() as reals:
            return (problem.kernel.evaluate(Pairs(reals, Z)) * reals.of(squared_distance)).sqrt()

    return enclose(bound, len(Z)).upper


def optimal_intercepts(problem: Problem, certified: CertifiedGap, b: float) -> Interval[float]:
    """Holds every optimal intercept, given the certified one."""
    if not problem.intercept:
        return Interval(0.0, 0.0)
    distance = margin(problem, certified, problem.X)
    residuals = widened(certified.residuals, distance, distance)
    down, up = np.asarray(intercept_slack(problem, residuals))
    return Interval(*map(float, widened(Interval(np.asarray(b), np.asarray(b)), down, up)))


def prediction_band(
    values: Interval[FloatArray], margins: FloatArray, intercepts: Interval[float]
) -> Interval[FloatArray]:
    """Holds f̂(z) + b, given bounds on f(z), the `margin` at z, and bounds on b."""
    ours = widened(values, margins, margins)
    return widened(ours, np.asarray(-intercepts.lower), np.asarray(intercepts.upper))


def widened(
    interval: Interval[FloatArray], down: FloatArray, up: FloatArray
) -> Interval[FloatArray]:
    with np.errstate(all="ignore"):
        return Interval(below(interval.lower - down), above(interval.upper + up))


def intercept_slack(problem: Problem, residuals: Interval[FloatArray]) -> tuple[float, float]:
    """Every optimal intercept lies in [b − down, b + up], given bounds on y − f̂ − b."""
    counted = problem.weights > 0
    lowest, highest = (end[counted] for end in residuals)
    with FLOAT.active():
        form = problem.loss.dual_form(Bounded, problem.y[counted])
        mirrored = replace(form, box=form.box and (-form.box[1], -form.box[0]))
        weights = Bounded.of(problem.weights[counted]) / float(problem.weights.max())
        return _largest_shift(mirrored, weights, -lowest), _largest_shift(form, weights, highest)


def _largest_shift(form: DualForm[Bounded], weights: Bounded, residuals: FloatArray) -> float:
    """A number above each minimiser t of Σ wᵢ·loss(rᵢ − t), for all r ≤ `residuals`.

    The sum is convex in t, and rises at t if Σ wᵢ·slope(rᵢ − t) < 0. Slopes do not fall as r grows.
    """

    def rises_at(shift: float) -> bool:
        total = (weights * _largest_slope(form, above(residuals - shift))).sum()
        return bool(total.interval().upper < 0)

    tube = float(form.epsilon.mid.max()) if form.epsilon else 0.0
    # Any start will do that passes the test below. The root of TINY keeps its square from being 0.
    high = 2 * (float(np.abs(residuals).max()) + tube) + math.sqrt(TINY)
    if not (math.isfinite(high) and rises_at(high)):
        return math.inf
    low = -high
    for _ in range(_BISECTIONS):
        middle = low / 2 + high / 2
        low, high = (low, middle) if rises_at(middle) else (middle, high)
    return high


def _largest_slope(form: DualForm[Bounded], r: FloatArray) -> Bounded:
    """At least the loss's derivative from the right: the largest u that attains its maximum."""
    if form.curvature is not None:
        return form.clip(Bounded.of(r) / form.curvature)
    lowest, highest = form.parts[:2]
    least, most = form.epsilon.interval() if form.epsilon else (0.0, 0.0)
    return highest * Bounded.of(1.0 * (r >= least)) + lowest * Bounded.of(1.0 * (r < -most))
