"""Proposing a mixture's weights, by Newton's method on the convex function J*(θ) over the simplex.

With a the minimiser's coefficients at θ and vₘ = Kₘa, the gradient is −λ·aᵀvₘ. Only the free rows F
respond to a change of θ, so the Hessian is 2λ·V_Fᵀ(K_FF + curvature)⁻¹V_F.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from rkhs_ref.core.arithmetic.arrays import FloatArray, distinct_rows
from rkhs_ref.core.arithmetic.exact import nearest_floats
from rkhs_ref.core.arithmetic.floats import Floats
from rkhs_ref.core.arithmetic.rounding import TINY, UNIT
from rkhs_ref.core.kernels.base import Kernel
from rkhs_ref.core.kernels.mixture import Mixture
from rkhs_ref.core.problem import Problem
from rkhs_ref.runtime.values import float_values
from rkhs_ref.search.minimiser.reduction import Candidate
from rkhs_ref.search.minimiser.searches import Resources, searches

# Every constant here is tuning, and affects speed alone.
_MAX_SOLVES = 60
# A kernel was missed if, with its weight cut, it alone makes the gap this many times as large. Its
# weight may then fall only to this share in one step.
_MISSED, _KEPT = 3.0, 0.3
# As shares of the gap: what is added to the Hessian's diagonal; and of its square, a solve's goal.
_DAMPING, _AHEAD = 1e-3, 1e-2
# The relative gap of the first solve, and the least that is asked of any.
_FIRST_RTOL, _LEAST_RTOL = 1e-4, 1e-13
# A row is free if its dual variable is this far inside its piece, as a share of the box.
_INSIDE = 1e-9
# Added to K_FF's diagonal, as a share of it, so that a singular one can be factored.
_RIDGE = 1e-11


class Iterate(NamedTuple):
    problem: Problem
    candidate: Candidate
    weights: FloatArray
    residuals: FloatArray
    # Column m is Kₘa.
    values: FloatArray
    # The gradient less its mean under the weights; it is negative where a kernel deserves more.
    excess: FloatArray
    # The dual value at these weights, and how far J is above the dual bound for all weights.
    minimum: float
    gap: float


def mixture(kernels: tuple[Kernel, ...], weights: FloatArray) -> Mixture:
    """With the weights on a grid on which they add up to exactly 1."""
    steps = np.floor(weights / weights.sum() / UNIT).astype(np.int64)
    steps[steps.argmax()] += round(1 / UNIT) - steps.sum()
    return Mixture(kernels, tuple(steps * UNIT))


def iterates(problem: Problem, resources: Callable[[Problem], Resources]) -> Iterator[Iterate]:
    """Each has a smaller gap than the last. The problem's kernel is a mixture of the kernels."""
    kernels = problem.kernel.parts
    is_smooth = problem.loss.dual_form(Floats, problem.y).curvature is not None

    def at(weights: FloatArray, gap_share: float, start: Candidate | None) -> Iterate:
        # Newton's step squares the gap. An error in a shows in it to first order, but in a smooth
        # loss's own gap only to second.
        goal = gap_share**2 * _AHEAD
        rtol = min(_FIRST_RTOL, goal**2 if is_smooth else max(goal, _LEAST_RTOL))
        posed = problem.with_kernel(mixture(kernels, weights))
        tries = searches(posed, rtol, 0.0, resources(posed), start and (problem.lam, start))
        found = next(filter(None, (search.first() for search in tries)), None)
        return _evaluated(posed, found or Candidate(np.zeros(len(problem.y)), 0.0))

    current = best = trial = at(np.ones(len(kernels)), 1.0, None)
    yield best
    max_points, length = resources(problem).max_points, 1.0
    # The share of each weight that the next step must leave.
    kept, hessian = np.zeros(len(kernels)), _hessian(current, max_points)
    for _ in range(_MAX_SOLVES):
        step = length * _newton_step(current, hessian, current.weights * (1 - kept))
        # With no step left to take, one more solve can still sharpen the coefficients.
        if trial is not best and not np.abs(step).max() > UNIT:
            return
        weights = np.maximum(current.weights + step, 0.0)
        trial = at(weights, best.gap / (abs(best.minimum) + best.gap + TINY), current.candidate)
        if trial.gap < best.gap:
            yield (best := trial)
        # J* rises like 1/θ as a needed kernel's weight nears 0, which a quadratic does not foresee.
        missed = (weights < _KEPT * current.weights) & (trial.excess < -_MISSED * current.gap)
        if (missed & (kept < _KEPT)).any():
            kept[missed] = _KEPT
        elif trial is best or trial.minimum < current.minimum:
            current, length, hessian = trial, 1.0, _hessian(trial, max_points)
            kept *= kept
        else:
            length /= 3


@np.errstate(all="ignore")
def _evaluated(problem: Problem, candidate: Candidate) -> Iterate:
    kernel, X, a = problem.kernel, problem.X, nearest_floats(candidate.coef)
    weights, form = (
        np.array(kernel.parameter_values()["weights"]),
        problem.loss.dual_form(Floats, problem.y),
    )
    values = np.column_stack([float_values(part, X, a, X) for part in kernel.parts])
    gradient, shares = -problem.lam * (a @ values), problem.weights / problem.weights.sum()
    residuals = Floats(problem.y - candidate.intercept - values @ weights)
    u = form.clip(Floats(np.nan_to_num(2 * problem.lam * a / shares)))
    minimum = shares @ form.minorant(u, residuals).values - gradient @ weights
    gap = shares @ form.shortfall(u, residuals).values + gradient @ weights - gradient.min()
    excess = gradient - gradient @ weights
    return Iterate(
        problem, candidate, weights, residuals.values, values, excess, minimum, max(gap, 0.0)
    )


@np.errstate(all="ignore")
def _newton_step(at: Iterate, hessian: FloatArray, room: FloatArray) -> FloatArray:
    if not (np.isfinite([*hessian.flat, *at.excess]).all() and 0 < at.gap < np.inf):
        return np.zeros(len(room))
    scaled = hessian / at.gap
    damping = np.diag(_RIDGE * scaled.diagonal() + _DAMPING)
    return np.nan_to_num(_least_on_simplex(scaled + damping, at.excess / at.gap, room))


@np.errstate(all="ignore")
def _hessian(at: Iterate, max_points: int) -> FloatArray:
    problem = at.problem
    form = problem.loss.dual_form(Floats, problem.y)
    shares = problem.weights / problem.weights.sum()
    u = 2 * problem.lam * nearest_floats(at.candidate.coef) / shares
    free = shares > 0
    if form.box:
        lowest, highest = (end.values for end in form.box)
        margin = _INSIDE * (highest - lowest)
        free &= (lowest + margin < u) & (u < highest - margin)
        if form.epsilon and form.epsilon.values.any():
            free &= np.abs(u) > margin
    rows = np.flatnonzero(free)
    flat = np.zeros((len(at.weights),) * 2)
    if not len(rows):
        return flat
    kept, group = distinct_rows(problem.X[rows])
    # Past the budget, fewer rows understate the curvature, which the line search makes up for.
    points, masses = rows[kept][:max_points], np.bincount(group, shares[rows])[:max_points]
    gram, values = problem.kernel(problem.X[points]), at.values[points]
    curvature = 2 * problem.lam * form.curvature.values.max() / masses if form.curvature else 0.0
    gram[np.diag_indices_from(gram)] += curvature + _RIDGE * gram.diagonal() + TINY
    try:
        factor = cho_factor(gram.T, lower=True, overwrite_a=True, check_finite=False)
    except np.linalg.LinAlgError:
        return flat
    if problem.intercept:
        # The intercept absorbs whatever part of a change is constant on the free rows.
        ones = cho_solve(factor, np.ones(len(points)), check_finite=False)
        values = values - ones @ values / ones.sum()
    return np.asarray(2 * problem.lam * values.T @ cho_solve(factor, values, check_finite=False))


def _least_on_simplex(hessian: FloatArray, gradient: FloatArray, room: FloatArray) -> FloatArray:
    """The Δ that minimises gᵀΔ + ΔᵀHΔ/2 with ΣΔ = 0 and Δ ≥ −room, by an active set."""
    step, used = np.zeros(len(room)), room > 0
    for _ in range(4 * len(room)):
        right = np.column_stack([-gradient - hessian @ step, np.ones(len(room))])
        toward, ones = np.linalg.solve(hessian[np.ix_(used, used)], right[used]).T
        move = np.zeros(len(room))
        move[used] = toward - ones * (toward.sum() / ones.sum())
        lengths = np.where(move < 0, (room + step) / -move, np.inf)
        if lengths[blocked := lengths.argmin()] < 1 and used.sum() > 1:
            step += lengths[blocked] * move
            step[blocked], used[blocked] = -room[blocked], False
            continue
        step += move
        if used[freed := (gradient + hessian @ step).argmin()]:
            break
        used[freed] = True
    return step
