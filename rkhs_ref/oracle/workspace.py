"""What solves on one kernel and one X share: the memory budget, the executor, the Gram matrix."""

import math
from collections.abc import Callable
from concurrent.futures import Executor
from functools import partial
from typing import TypeAlias

import numpy as np

from rkhs_ref.core import inputs
from rkhs_ref.core.arithmetic.arrays import FloatArray, distinct_rows
from rkhs_ref.core.arithmetic.ladder import QUICK, ladder
from rkhs_ref.core.certify.gap import CertifiedGap, certify_gap, gap_from_values
from rkhs_ref.core.certify.held_gram import HeldGram
from rkhs_ref.core.problem import Problem
from rkhs_ref.runtime.jobs import runner
from rkhs_ref.search.minimiser.dual import Reduction
from rkhs_ref.search.minimiser.gram import DenseGram, Gram, StreamedGram
from rkhs_ref.search.work import pass_work

Checker: TypeAlias = Callable[[FloatArray, float], CertifiedGap | None]

DEFAULT_MEMORY = 3e9
# Bytes for each entry of the Gram matrix: 8 for it, 8 for a factor, and 4 for the factor's border.
_BYTES_AN_ENTRY = 20
# A matrix whose entries are less sure than this share of its size would mislead the search.
_USABLE_ERROR = 1e-12


class Workspace:
    def __init__(self, problem: Problem, memory: float, executor: Executor | None) -> None:
        inputs.instance("problem", problem, Problem, "Problem(kernel, X, y, lam=1e-3)")
        self.executor, self.run = executor, runner(executor)
        diagonal = problem.diagonal
        inputs.require("k(x, x) at X", diagonal, np.isfinite(diagonal), "must be finite; rescale X")
        self.work = pass_work(problem)
        self._size = float(diagonal.max())
        self._max_rows = max(
            1, math.isqrt(int(inputs.positive("memory", memory)) // _BYTES_AN_ENTRY)
        )
        # Counting the rows left after merging takes a sort, which small problems are spared.
        self._fits = len(problem.y) <= self._max_rows or (
            max(len(distinct_rows(problem.X)[0]), len(Reduction(problem).rows)) <= self._max_rows
        )
        self._held = HeldGram(problem.kernel, problem.X, runner(None)) if self._fits else None

    def gram(self, problem: Problem, reduction: Reduction) -> Gram:
        """For the search: the Gram matrix of the reduction's rows, at its scale."""
        scale, rows = reduction.kernel_scale, reduction.rows
        if self._held and scale == 1 and self._held.error <= _USABLE_ERROR * self._size:
            return DenseGram(self._max_rows, self._held.matrix, self._held.index[rows])
        self._held = None
        kernel = problem.kernel if scale == 1 else scale * problem.kernel
        if self._fits:
            return DenseGram(self._max_rows, kernel(problem.X[rows]), np.arange(len(rows)))
        return StreamedGram(self._max_rows, kernel, problem.X[rows], self.executor)

    def checkers(self, problem: Problem) -> list[Checker]:
        """From the quickest to the finest."""
        passes: list[Checker] = [
            partial(certify_gap, problem, basis=basis, run=self.run)
            for basis in ladder(self.work, "float" if self._held else "quick")
        ]
        if (held := self._held) is None:
            return passes

        def from_held(coef: FloatArray, intercept: float) -> CertifiedGap | None:
            with QUICK.active():
                return gap_from_values(problem, coef, intercept, held.times(coef), QUICK)

        return [from_held, *passes]
