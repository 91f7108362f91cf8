"""The best fit with f = 0, which a failed solve must not lose to."""

from bisect import bisect_left

import numpy as np

from rkhs_ref.core.arithmetic.floats import Floats
from rkhs_ref.core.problem import Problem

# Enough to bring a bracket between neighbouring targets down to the spacing of floats.
_BISECTIONS = 64


@np.errstate(all="ignore")
def best_intercept(problem: Problem) -> float:
    """About the b that minimises Σ wᵢ·loss(yᵢ − b); 0 if the problem has no intercept."""
    if not problem.intercept:
        return 0.0
    form = problem.loss.dual_form(Floats, problem.y)
    shares = problem.weights / problem.weights.max()
    tube = float(form.epsilon.values) if form.epsilon else 0.0

    def falls_at(intercept: float) -> bool:
        residuals = problem.y - intercept
        if form.curvature is None:
            slopes = np.sign(residuals) * np.where(np.abs(residuals) > tube, np.finfo(float).max, 0)
        else:
            slopes = residuals / form.curvature.values
        return bool(shares @ form.clip(Floats(slopes)).values > 0)

    kinks = np.sort(np.nan_to_num(np.r_[problem.y - tube, problem.y + tube]))
    above = bisect_left(kinks, True, hi=len(kinks) - 1, key=lambda each: not falls_at(each))
    low, high = float(kinks[max(above - 1, 0)]), float(kinks[above])
    if form.curvature is None:
        return low if not falls_at(low / 2 + high / 2) else high
    for _ in range(_BISECTIONS):
        middle = low / 2 + high / 2
        low, high = (middle, high) if falls_at(middle) else (low, middle)
    return high
