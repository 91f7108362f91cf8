"""A first guess from a model of low rank, whose smoothing falls and whose rank grows in step.

Every constant here is tuning, and affects speed alone.
"""

from collections.abc import Callable

import numpy as np

from rkhs_ref.core.arithmetic.arrays import FloatArray
from rkhs_ref.runtime.cores import cores_from_blas
from rkhs_ref.search.minimiser.dual import Dual
from rkhs_ref.search.minimiser.nystrom import Nystrom
from rkhs_ref.search.minimiser.smoothing import Smoothed, SmoothedFit

# The smoothing, in crossing ridges, starts here and falls by this factor at each level.
_FIRST, _EASING, _LEVELS = 2.0, 4.0, 12
# A level ends with a Newton step of which the line search takes this share.
_STEPS_A_LEVEL, _NEARLY_WHOLE = 3, 0.7
# The last level goes on until at most this share of the free rows change.
_LAST_STEPS, _SETTLED = 8, 0.02
# So few free rows are no work for an exact method.
_FEW = 200
# A working set is quicker to grow than to shrink, so a ridge that would free too many is cut.
_UNDERSTATED = 0.15


# NumPy and SciPy each bring a BLAS, whose threads fight for the cores when short calls alternate.
@cores_from_blas()
def smoothed_fit(
    dual: Dual, model: Nystrom, grown: Callable[[Nystrom, FloatArray], Nystrom] | None = None
) -> tuple[Nystrom, SmoothedFit]:
    """`grown` gives a model that is fine enough for a ridge."""
    zeros = np.zeros(len(dual.y))
    weights, intercept, values = np.zeros(0), 0.0, zeros
    for level in range(_LEVELS):
        smoothing = _FIRST / _EASING**level * dual.crossing_ridge
        model = grown(model, smoothing + dual.curvature) if grown else model
        rank = model.features.rank
        rest = model.ridge if model.is_faithful(dual) else model.ridge * _UNDERSTATED
        system = Smoothed(dual, model.features, smoothing + dual.curvature + rest)
        pull = dual.y - system.pieces.shift
        fit = system.fit(pull, np.pad(weights, (0, rank - len(weights))), intercept, values)
        for _ in range(_STEPS_A_LEVEL):
            fit, length = system.newton_step(pull, zeros, fit)
            if length > _NEARLY_WHOLE:
                break
        weights, intercept, values, face = fit
        free = np.count_nonzero(face.free)
        if free <= max(rank, _FEW) or np.mean(smoothing / system.ridge) < 1 / 2:
            break
    for _ in range(_LAST_STEPS):
        before = fit.face.free
        fit, length = system.newton_step(pull, zeros, fit)
        if length > _NEARLY_WHOLE and np.count_nonzero(before != fit.face.free) <= _SETTLED * free:
            break
    return model, fit
