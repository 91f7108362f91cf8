"""The searches for a problem's minimiser, from the quickest to the most precise."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

import numpy as np

from rkhs_ref.core.arithmetic.arrays import FloatArray, IndexArray
from rkhs_ref.core.arithmetic.interval import Interval
from rkhs_ref.core.arithmetic.ladder import BALL
from rkhs_ref.core.kernels.monomials import monomials
from rkhs_ref.core.problem import Problem
from rkhs_ref.search.minimiser.feature_maps import CholeskyMap, FeatureMap, MonomialMap
from rkhs_ref.search.minimiser.gram import Gram
from rkhs_ref.search.minimiser.in_features import feature_points
from rkhs_ref.search.minimiser.reduction import Candidate, Reduction
from rkhs_ref.search.minimiser.stop import Stop
from rkhs_ref.search.minimiser.working_set import WorkingSets
from rkhs_ref.search.work import pass_work, value_work

# Features pay once there are this many rows, and this many for each.
_MIN_ROWS, _ROWS_A_FEATURE = 64, 3
# Past this many times √n features, their factors cost more than passes over the kernel.
_RANK_A_ROOT = 11
# For each entry: a ball in a matrix, and a float with a copy.
_BYTES_A_BALL, _BYTES_A_FEATURE = 128, 16
# Arb multiplies and adds about this many times for the work of one kernel value.
_PRODUCTS_A_VALUE = 60
_MAX_REFINEMENTS = 12


@dataclass(frozen=True)
class Resources:
    """What a search may use. The functions are called only if they are needed."""

    memory: float
    max_points: int
    # The number of each row's point.
    index: Callable[[], IndexArray]
    gram: Callable[[Reduction], Gram]


class MinimiserSearch(ABC):
    """Proposes candidates, each meant to be better than the last; None when it has no more."""

    @property
    def stop(self) -> Stop:
        """What is in the way, should the candidates so far fall short."""
        return Stop.ROUNDING

    @abstractmethod
    def first(self) -> Candidate | None: ...

    @abstractmethod
    def after(self, last: Candidate, residuals: Interval[FloatArray] | None) -> Candidate | None:
        """`residuals` are the last candidate's, if they could be certified."""


def searches(
    problem: Problem,
    rtol: float,
    atol: float,
    resources: Resources,
    nearby: tuple[float, Candidate] | None,
) -> Iterator[MinimiserSearch]:
    """`nearby` is another λ and its solution."""
    n, dimension = problem.X.shape
    # Linear features take no more memory than X does.
    fitting = max(resources.memory / (_BYTES_A_FEATURE * n), dimension + 1)
    finite = monomials(problem.kernel, dimension, min(fitting, n / _ROWS_A_FEATURE))
    if finite and n >= _MIN_ROWS and finite.rank <= _RANK_A_ROOT * math.sqrt(n):
        yield InFeatures(Reduction(problem, rtol, atol), partial(MonomialMap, finite))
    else:
        yield InKernel(Reduction(problem, rtol, atol, resources.index()), resources, nearby)

    points = int(resources.index().max()) + 1
    rank = min(points, finite.rank) if finite else points
    work = points * rank * (value_work(problem.kernel, dimension) + rank / 2 / _PRODUCTS_A_VALUE)
    memory = rank * (_BYTES_A_BALL * points + _BYTES_A_FEATURE * n)
    if max(work, pass_work(problem)) <= BALL.max_work and memory <= resources.memory:
        yield InFeatures(Reduction(problem, rtol, atol), CholeskyMap)


class InKernel(MinimiserSearch):
    """In floats, on the Gram matrix."""

    @np.errstate(all="ignore")
    def __init__(
        self, reduction: Reduction, resources: Resources, nearby: tuple[float, Candidate] | None
    ) -> None:
        self._reduction, self._nearby = reduction, nearby
        self._sets = WorkingSets(reduction.dual, resources.gram(reduction), resources.max_points)
        self._gaps: list[float] = []

    @property
    def stop(self) -> Stop:
        return Stop.MEMORY if self._sets.out_of_memory else Stop.ROUNDING

    @np.errstate(all="ignore")
    def first(self) -> Candidate:
        problem = self._reduction.problem
        if self._nearby is None:
            point = self._sets.from_scratch()
        else:
            lam, candidate = self._nearby
            start = self._reduction.reduce(candidate, problem.y)
            point = self._sets.from_nearby(start.coef, start.intercept, lam / problem.lam)
        return self._reduction.expand(point.coef, point.intercept)

    @np.errstate(all="ignore")
    def after(self, last: Candidate, residuals: Interval[FloatArray] | None) -> Candidate | None:
        """Certified residuals undo the drift of the search's own, for as long as that pays."""
        if residuals is None or self._sets.out_of_memory or len(self._gaps) == _MAX_REFINEMENTS:
            return None
        start = self._reduction.reduce(
            last, np.nan_to_num(residuals.lower / 2 + residuals.upper / 2)
        )
        self._gaps.append(self._reduction.dual.gap(start))
        if len(self._gaps) > 1 and not 2 * self._gaps[-1] < self._gaps[-2]:
            return None
        point = self._sets.from_close(start)
        return self._reduction.expand(point.coef, point.intercept)


class InFeatures(MinimiserSearch):
    """In features of the kernel, with coefficients that may be sums of floats."""

    def __init__(self, reduction: Reduction, mapping: Callable[[Reduction], FeatureMap]) -> None:
        def candidates() -> Iterator[Candidate]:
            with suppress(np.linalg.LinAlgError):
                for terms, intercept in feature_points(reduction.dual, mapping(reduction)):
                    yield from reduction.expand_sum(terms, intercept)

        self._candidates = candidates()

    @np.errstate(all="ignore")
    def first(self) -> Candidate | None:
        return next(self._candidates, None)

    def after(self, last: Candidate, residuals: Interval[FloatArray] | None) -> Candidate | None:
        return self.first()
