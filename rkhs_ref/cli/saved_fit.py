"""Predictions from a certificate's coefficients. Its stored bounds play no part."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from rkhs_ref.core.arithmetic.arrays import FloatArray, blocks
from rkhs_ref.core.arithmetic.interval import Interval
from rkhs_ref.core.arithmetic.ladder import ladder
from rkhs_ref.core.certify.stored_bounds import tightest_gap
from rkhs_ref.formats.certificate import Certificate
from rkhs_ref.oracle.function import Function
from rkhs_ref.oracle.solution import Solution
from rkhs_ref.runtime.jobs import runner
from rkhs_ref.runtime.progress import with_progress
from rkhs_ref.search.work import pass_work

# Targets are ratings if they are whole or half numbers, and no more than 0 … 100 would give.
_MAX_LEVELS = 101
# Past this, the midpoint of two levels may be no float.
_LARGEST_LEVEL = 2**51
# The band is found for this many rows at a time, which keeps Arb in reach if floats overflow.
_STEP = 5000


class SavedFit:
    def __init__(self, certificate: Certificate) -> None:
        self._problem, self._intercept = certificate.problem, certificate.intercept
        self._function = Function(self._problem.kernel, self._problem.X, certificate.exact_coef)

    def predict(self, Z: FloatArray) -> FloatArray:
        return self._function(self._problem.kernel.points("the features", Z)) + self._intercept

    def nearest_levels(self, prediction: FloatArray, stated: list[float]) -> NDArray[Any] | None:
        """The nearest stated level, or else fitted target if those are ratings. Ties go up."""
        levels = np.unique(stated or self._problem.y[self._problem.weights > 0])
        many = not stated and len(levels) > _MAX_LEVELS
        if many or np.abs(levels).max() > _LARGEST_LEVEL or (levels % 0.5).any():
            return None
        nearest = levels[np.searchsorted((levels[:-1] + levels[1:]) / 2, prediction, "right")]
        return nearest if (levels % 1).any() else nearest.astype(np.int64)

    def band(self, Z: FloatArray) -> Interval[FloatArray]:
        """`Solution.band`, from a gap that is proved afresh."""
        problem, function = self._problem, self._function
        for basis in ladder(pass_work(problem)):
            if gap := tightest_gap(
                problem, function.exact_coef, self._intercept, basis, runner(None)
            ):
                solution = Solution(problem, function, self._intercept, 0.0, 0.0, gap)
                parts = with_progress(blocks(len(Z), _STEP), "bounding")
                lower, upper = np.hstack([[*solution.band(Z[part])] for part in parts])
                return Interval(lower, upper)
        return Interval(np.full(len(Z), -np.inf), np.full(len(Z), np.inf))
