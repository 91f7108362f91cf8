"""`solve_mixture`: learning the weights of a sum of kernels, with a gap that covers all weights."""

from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from rkhs_ref.core.arithmetic.arrays import FloatArray, read_only
from rkhs_ref.core.arithmetic.interval import Interval
from rkhs_ref.core.arithmetic.ladder import climb
from rkhs_ref.core.certify.far_targets import far_targets
from rkhs_ref.core.certify.mixture import mixture_gap
from rkhs_ref.core.kernels.base import Kernel
from rkhs_ref.core.kernels.mixture import kernels_check
from rkhs_ref.core.losses import Absolute, Loss
from rkhs_ref.core.problem import Problem
from rkhs_ref.formats.certificate import Certificate
from rkhs_ref.formats.tables.columns import Columns
from rkhs_ref.oracle.function import Function
from rkhs_ref.oracle.solution import NotConvergedError, Solution
from rkhs_ref.oracle.solver import DEFAULT_RTOL, SEARCH_SHARE, limited_by_rounding, refinements
from rkhs_ref.oracle.workspace import DEFAULT_MEMORY, Workspace
from rkhs_ref.runtime.cores import cores_from_blas
from rkhs_ref.runtime.progress import with_progress
from rkhs_ref.search.minimiser.reduction import Candidate
from rkhs_ref.search.mixture import Iterate, iterates, mixture


class MixtureSolution(Solution):
    """Its `objective` and `gap` are about the minimum over all kernel weights.

    Its `band` is for the exact minimiser at the weights that were learned.
    """

    @property
    def kernel_weights(self) -> FloatArray:
        """One for each kernel, in order. None is negative, and they add up to exactly 1."""
        return read_only(np.array(self.problem.kernel.parameter_values()["weights"]))

    @property
    def claim(self) -> str:
        return f"with J* taken over all kernel weights, {super().claim}"

    def certificate(self, columns: Columns | None = None) -> Certificate:
        return replace(super().certificate(columns), learned_weights=True)


def solve_mixture(
    kernels: Sequence[Kernel],
    X: ArrayLike,
    y: ArrayLike,
    lam: float = 1e-3,
    loss: Loss = Absolute(),  # noqa: B008 - losses are immutable
    intercept: bool = False,
    weights: ArrayLike | None = None,
    *,
    rtol: float = DEFAULT_RTOL,
    atol: float | None = None,
    memory: float = DEFAULT_MEMORY,
    executor: Executor | None = None,
) -> MixtureSolution:
    """Minimise J over the function and over the kernel Σ θₘ·kernels[m], with θ ≥ 0 and Σθ = 1.

    A kernel with larger values is favoured, so give them all one scale, as `Normalized` does. The
    other arguments, and the error if the tolerance is missed, are those of `Problem` and `solve`.
    """
    problem = Problem(equal_mixture(kernels), X, y, lam, loss, intercept, weights)
    return learn_weights(problem, rtol, atol, memory=memory, executor=executor)


def equal_mixture(kernels: Sequence[Kernel]) -> Kernel:
    parts = kernels_check("kernels", kernels)
    return mixture(parts, np.ones(len(parts)))


@cores_from_blas()
def learn_weights(
    problem: Problem,
    rtol: float = DEFAULT_RTOL,
    atol: float | None = None,
    *,
    memory: float = DEFAULT_MEMORY,
    executor: Executor | None = None,
) -> MixtureSolution:
    """`solve_mixture`, for a problem whose kernel is an `equal_mixture`."""
    tolerance = problem.tolerance(rtol, atol)
    workspace = partial(Workspace, memory=memory, executor=executor)

    def searched(posed: Problem) -> Iterate:
        found = iterates(posed, lambda each: workspace(each).resources)
        for last in with_progress(found, "kernel weights"):
            if last.gap <= SEARCH_SHARE * (tolerance[0] * last.minimum + tolerance[1]):
                break
        return last

    # The weights are learned with far targets moved in, as near as leaves the fit short of them.
    for far in far_targets(problem):
        last = searched(far.moved)
        if far.is_well_short(Interval(last.residuals, last.residuals)):
            nearest = far
            break
    else:
        last, nearest = searched(problem), None
    learned = problem.with_kernel(last.problem.kernel)
    room = workspace(learned)

    def candidates() -> Iterator[Candidate]:
        yield last.candidate
        # Its coefficients may be sums of floats, and it is never worse than a constant.
        *_, finest = refinements(learned, tolerance[0] ** 2, 0.0, room)
        yield Candidate(finest.exact_coef, finest.intercept)

    solutions = []
    for candidate in candidates():
        function = Function(
            learned.kernel, learned.X, candidate.coef, column_labels=learned.column_labels
        )
        certify = partial(mixture_gap, learned, *candidate, run=room.run)
        for found in climb(certify, room.work, "quick"):
            gap = nearest.for_tolerance(found) if nearest else found
            solutions.append(
                MixtureSolution(learned, function, candidate.intercept, *tolerance, gap)
            )
            if solutions[-1].converged:
                return solutions[-1]
            if not limited_by_rounding(solutions[-1]):
                break
    raise NotConvergedError(min(solutions, key=lambda each: each.certified.primal.upper))
