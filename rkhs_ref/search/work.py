"""Estimates of the work of a pass in Arb, which decide how far up the ladder a check may climb."""

from rkhs_ref.core.arithmetic.arrays import FloatArray, distinct_rows
from rkhs_ref.core.kernels.base import Kernel
from rkhs_ref.core.kernels.coordinatewise import ChiSquared, Periodic
from rkhs_ref.core.kernels.monomials import cheaper_in_monomials
from rkhs_ref.core.kernels.radial import Laplacian, Matern
from rkhs_ref.core.kernels.transforms import Rescaled
from rkhs_ref.core.problem import Problem

# The duality gap's own arithmetic, which only counts beside a pass that is linear in the rows.
_WORK_A_ROW = 20


def value_work(kernel: Kernel, dimension: int) -> int:
    """How many of the Gaussian's values Arb computes in the time of one of these, as measured."""
    match kernel:
        case Periodic():
            return 1 + 3 * dimension // 2
        case ChiSquared():
            return 1 + 2 * dimension // 3
        case Laplacian():
            return 1 + dimension // 6
        case Matern():
            return 2 if kernel.is_elementary else 7
        case Rescaled():
            return value_work(kernel.kernel, dimension) * (1 + len(set(kernel.scales)) // 3)
    return max(1, sum(value_work(part, dimension) for part in kernel.parts))


def pass_work(problem: Problem) -> int:
    """The work of one pass over a triangle of the Gram matrix, or over the kernel's monomials."""
    if finite := cheaper_in_monomials(problem.kernel, problem.X.shape, len(problem.y)):
        return len(problem.y) * (finite.factors.size + _WORK_A_ROW)
    points = len(distinct_rows(problem.X)[0])
    return points**2 // 2 * value_work(problem.kernel, problem.X.shape[1])


def posterior_work(kernel: Kernel, X: FloatArray, points: int, pairs: int) -> int:
    """The work of factoring k(X), solving for test `points`, and a covariance of some `pairs`.

    As measured: each entry takes about ten passes, and a hundred terms of products make one value.
    """
    n, d = len(X), len(X.T)
    return (n * (n + points) + pairs) * (value_work(kernel, d) + 10 + n // 100)
