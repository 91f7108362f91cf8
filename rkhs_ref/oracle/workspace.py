"""What solves on one kernel and one X share: the memory budget, the executor, the Gram matrix."""

import math
from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from functools import cached_property, partial
from typing import TypeAlias

import numpy as np

from rkhs_ref.core import inputs
from rkhs_ref.core.arithmetic.arrays import ExactArray, IndexArray, distinct_rows
from rkhs_ref.core.arithmetic.ladder import QUICK, ladder
from rkhs_ref.core.certify.gap import CertifiedGap, certify_gap, gap_from_values
from rkhs_ref.core.certify.held_gram import HeldGram
from rkhs_ref.core.problem import Problem
from rkhs_ref.runtime.jobs import runner
from rkhs_ref.search.minimiser.gram import DenseGram, Gram, StreamedGram
from rkhs_ref.search.minimiser.reduction import Reduction
from rkhs_ref.search.minimiser.searches import Resources
from rkhs_ref.search.work import pass_work, value_work

Checker: TypeAlias = Callable[[ExactArray, float], CertifiedGap | None]

DEFAULT_MEMORY = 3e9
# Bytes for each entry of a Gram matrix: 8 for it, 8 for a factor, and 4 for the factor's border.
_BYTES_AN_ENTRY = 20
# A matrix whose entries are less sure than this share of its size would mislead the search.
_USABLE_ERROR = 1e-12
# With fewer points than this for each coordinate, storing the values costs less than a second pass.
_POINTS_A_COORDINATE = 50


class Workspace:
    def __init__(
        self, problem: Problem, memory: float, executor: Executor | None, *, is_reused: bool = False
    ) -> None:
        """If it `is_reused` for many solves, the Gram matrix is held whenever it fits."""
        inputs.instance("problem", problem, Problem, "Problem(kernel, X, y, lam=1e-3)")
        self._problem, self._executor, self._is_reused = problem, executor, is_reused
        self.run = runner(executor)
        diagonal = problem.diagonal
        inputs.require("k(x, x) at X", diagonal, np.isfinite(diagonal), "must be finite; rescale X")
        memory = inputs.positive("memory", memory)
        max_points = max(1, math.isqrt(int(memory) // _BYTES_AN_ENTRY))
        self.resources = Resources(memory, max_points, lambda: self._index, self._gram)
        self._held: HeldGram | None = None

    @cached_property
    def work(self) -> int:
        return pass_work(self._problem)

    def checkers(self, problem: Problem) -> Iterator[Checker]:
        """From the quickest to the finest."""
        yield partial(self._check_quickly, problem)
        for basis in ladder(self.work):
            yield partial(certify_gap, problem, basis=basis, run=self.run)

    def _check_quickly(
        self, problem: Problem, coef: ExactArray, intercept: float
    ) -> CertifiedGap | None:
        if coef.dtype == object:
            return None
        if self._held is None:
            return certify_gap(problem, coef, intercept, QUICK, self.run)
        with QUICK.active():
            return gap_from_values(problem, coef, intercept, self._held.times(coef), QUICK)

    @cached_property
    def _index(self) -> IndexArray:
        return distinct_rows(self._problem.X)[1]

    def _gram(self, reduction: Reduction) -> Gram:
        """For the search: the Gram matrix of the reduction's rows, at its scale."""
        rows = reduction.rows
        _, first, index = np.unique(self._index[rows], return_index=True, return_inverse=True)
        points, shared = self._problem.X[rows[first]], partial(self._shared_gram, reduction)
        gram = StreamedGram(
            index, reduction.diagonal, reduction.kernel, points, self._executor, shared
        )
        dimension = points.shape[1]
        is_dear = len(points) <= _POINTS_A_COORDINATE * dimension * value_work(
            reduction.kernel, dimension
        )
        return (shared() if self._is_reused or self._held or is_dear else None) or gram

    def _shared_gram(self, reduction: Reduction) -> DenseGram | None:
        """The same, from a matrix that the checker has computed and so can use."""
        problem = self._problem
        if reduction.kernel_scale != 1 or self._index.max() >= self.resources.max_points:
            return None
        held = self._held or HeldGram(problem.kernel, problem.X, runner(None))
        if not held.error <= _USABLE_ERROR * problem.diagonal.max():
            return None
        self._held = held
        return DenseGram(held.index[reduction.rows], reduction.diagonal, held.matrix)
