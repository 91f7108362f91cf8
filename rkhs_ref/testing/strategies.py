"""Hypothesis strategies for points, kernels, functions, PSD matrices, losses and problems.

Values are of moderate size, so that honest float64 code can handle every draw. Ties, repeated
points and singular matrices are common on purpose.
"""

import numpy as np
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from rkhs_ref.core.arithmetic.arrays import FloatArray
from rkhs_ref.core.kernels.base import Kernel
from rkhs_ref.core.kernels.dot_product import Linear, Polynomial
from rkhs_ref.core.kernels.radial import Gaussian
from rkhs_ref.core.losses import Absolute, EpsilonInsensitive, Hinge, Huber, Loss, Pinball, Squared
from rkhs_ref.core.problem import Problem
from rkhs_ref.oracle.function import Function


def numbers(limit: int = 3) -> st.SearchStrategy[float]:
    """Whole numbers, which tie, and thousandths, which round, in [−limit, limit]."""
    thousandths = st.integers(-1000 * limit, 1000 * limit).map(lambda count: count / 1000)
    return st.integers(-limit, limit).map(float) | thousandths


def vectors(length: int) -> st.SearchStrategy[FloatArray]:
    return arrays(np.float64, length, elements=numbers(), fill=st.nothing())


@st.composite
def points(
    draw: st.DrawFn, dimension: int | None = None, min_size: int = 1, max_size: int = 8
) -> FloatArray:
    """A matrix with one point a row, in 1 to 3 dimensions unless `dimension` is given."""
    d = draw(st.integers(1, 3)) if dimension is None else dimension
    n = draw(st.integers(min_size, max_size))
    X = draw(vectors(n * d)).reshape(n, d)
    if draw(st.booleans()):
        X[draw(st.integers(0, n - 1))] = X[0]
    return X


def kernels() -> st.SearchStrategy[Kernel]:
    """Kernels defined on every point of every dimension, with sums, products and multiples."""
    lengths = st.sampled_from([1.0, 0.3, 2.5, 10.0])
    families: st.SearchStrategy[Kernel] = st.one_of(
        st.builds(Gaussian, lengths),
        st.builds(Linear),
        st.builds(Polynomial, st.integers(0, 3), st.sampled_from([1.0, 0.0, 0.1])),
    )
    return st.one_of(
        families,
        st.builds(Kernel.__add__, families, families),
        st.builds(Kernel.__mul__, families, families | lengths),
    )


@st.composite
def functions(
    draw: st.DrawFn, kernel: Kernel | None = None, dimension: int | None = None, max_size: int = 6
) -> Function:
    """Pass the same `kernel` and `dimension` to draw several functions from one space."""
    X = draw(points(dimension, max_size=max_size))
    return Function(draw(kernels()) if kernel is None else kernel, X, draw(vectors(len(X))))


@st.composite
def psd_matrices(draw: st.DrawFn, max_size: int = 8) -> FloatArray:
    """Matrices of any rank that are exactly PSD: FFᵀ for whole numbers F, scaled by powers of 2."""
    n = draw(st.integers(1, max_size))
    rank = draw(st.integers(0, n))
    factor = draw(arrays(np.int64, (n, rank), elements=st.integers(-9, 9), fill=st.nothing()))
    scale = 2.0 ** draw(arrays(np.int64, n, elements=st.integers(-20, 20)))
    matrix: FloatArray = (factor @ factor.T) * np.outer(scale, scale)
    return matrix


def losses() -> st.SearchStrategy[Loss]:
    return st.one_of(
        st.builds(Absolute),
        st.builds(Pinball, st.sampled_from([0.5, 0.1, 0.75])),
        st.builds(EpsilonInsensitive, st.sampled_from([0.1, 0.0, 1.0])),
        st.builds(Huber, st.sampled_from([1.0, 0.1, 5.0])),
        st.builds(Squared),
        st.builds(Hinge),
    )


@st.composite
def problems(
    draw: st.DrawFn,
    kernel: Kernel | None = None,
    loss: Loss | None = None,
    intercept: bool | None = None,
    weights: bool | None = None,
    max_size: int = 8,
) -> Problem:
    """An argument left at None is drawn. λ is 1e-4 to 10 times the largest k(x, x)."""
    X = draw(points(max_size=max_size))
    kernel = draw(kernels()) if kernel is None else kernel
    loss = draw(losses()) if loss is None else loss
    y = draw(vectors(len(X)))
    if isinstance(loss, Hinge):
        y = np.where(y < 0, -1.0, 1.0)
    sample_weights = None
    if draw(st.booleans()) if weights is None else weights:
        choices = st.sampled_from([1.0, 0.0, 2.0, 0.3, 7.0])
        sample_weights = draw(arrays(np.float64, len(X), elements=choices).filter(np.any))
    lam = draw(st.sampled_from([0.1, 1e-2, 1.0, 1e-3, 10.0, 1e-4])) * (kernel.diag(X).max() or 1.0)
    with_intercept = draw(st.booleans()) if intercept is None else intercept
    return Problem(kernel, X, y, lam, loss, with_intercept, sample_weights)
