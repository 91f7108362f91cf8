"""The posterior by a plain Cholesky factor, and how far rounding can move such a result.

Evaluating the kernel, factoring and solving give the exact result for a matrix whose entry (i, j)
is off by a few roundings of √(Aᵢᵢ·Aⱼⱼ). To first order that moves uᵀA⁻¹v by as many roundings of
size(A⁻¹u)·size(A⁻¹v), where size(w) = Σ √Aᵢᵢ·|wᵢ|. Nothing here is proved: it picks the answers
that the oracle must look at, and says by how much they must miss.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy.linalg import cho_solve, lapack, solve_triangular

from rkhs_ref.core.arithmetic.arrays import FloatArray
from rkhs_ref.core.observations import Observations
from rkhs_ref.testing.engine.calling import UnjudgedError
from rkhs_ref.testing.posteriors.problem import PosteriorProblem


class Estimate(NamedTuple):
    value: FloatArray
    # How far it moves when each entry of A, and each target, is off by its own size times 1.
    sensitivity: FloatArray


class HonestCholesky:
    def __init__(self, problem: PosteriorProblem, target_size: float, sparse: bool) -> None:
        """`target_size` is what the targets' errors are relative to.

        A `sparse` model also factors K with no noise, and goes through its inverse.
        """
        self.data = data = Observations(*vars(problem).values())
        K = data.kernel(data.X)
        A = K + np.diag(data.noise)
        self._lower, inverse, self.condition = _factored(A)
        self._roots, self._target_size = np.sqrt(A.diagonal()), target_size
        self._inverse_size = self._roots @ np.abs(inverse) @ self._roots
        self._noiseless = None
        if sparse:
            _, self._noiseless, condition = _factored(K)
            # Woodbury's identity divides by the noise.
            self.condition = max(self.condition, condition, (K.diagonal() / data.noise).max())
            traces = (K.diagonal() + condition * np.square(data.y)) / data.noise
            self._inverse_size += traces.sum()
        self._F = data.features(data.X)
        self._trend_weights = self._solve(self._F)
        self._trend_lower, self._trend_inverse, condition = _factored(
            self._F.T @ self._trend_weights
        )
        self.condition *= condition
        free = self._solve(data.y)
        self._beta = self._trend_inverse @ (self._F.T @ free)
        self._alpha = free - self._trend_weights @ self._beta
        self._alpha_bound = np.abs(free) + self._trend_bound(np.abs(self._F.T) @ np.abs(free))

    def mean(self, Z: FloatArray) -> Estimate:
        cross, _, weights, sizes = self._at(Z)
        value = cross.T @ self._alpha + self.data.features(Z) @ self._beta
        errors = sizes * (self._roots @ self._alpha_bound) + weights.sum(0) * self._target_size
        return Estimate(value, errors + np.abs(self.data.features(Z)) @ np.abs(self._beta))

    def variance(self, Z: FloatArray) -> Estimate:
        cross, left, _, sizes = self._at(Z)
        explained = np.square(solve_triangular(self._lower, cross, lower=True)).sum(axis=0)
        of_trend = (left * (self._trend_inverse @ left)).sum(axis=0)
        return Estimate(self.data.kernel.diag(Z) - explained + of_trend, np.square(sizes))

    def covariance(self, Z: FloatArray) -> Estimate:
        cross, left, _, sizes = self._at(Z)
        half = solve_triangular(self._lower, cross, lower=True)
        value = self.data.kernel(Z) - half.T @ half + left.T @ self._trend_inverse @ left
        return Estimate(value, np.outer(sizes, sizes))

    def log_likelihood(self, _: FloatArray) -> Estimate:
        (n, p), logarithms = self._F.shape, self.half_logarithms
        value = (
            self.data.y @ self._alpha / 2 + logarithms.sum() + (n - p) / 2 * math.log(2 * math.pi)
        )
        errors = (self._roots @ self._alpha_bound) ** 2 + self._inverse_size
        errors += self._roots @ self._trend_bound(np.abs(self._trend_weights.T) @ self._roots)
        errors += self._alpha_bound.sum() * self._target_size + np.abs(logarithms).sum() + n
        return Estimate(np.asarray(-value), np.asarray(errors))

    @property
    def half_logarithms(self) -> FloatArray:
        """Their sum is half the logarithm of the determinants."""
        return np.log(np.append(self._lower.diagonal(), self._trend_lower.diagonal()))

    def _at(self, Z: FloatArray) -> tuple[FloatArray, FloatArray, FloatArray, FloatArray]:
        """k(X, Z), what its weights leave of the trend, bounds on the weights, and their sizes."""
        cross, features = self.data.kernel(self.data.X, Z), self.data.features(Z).T
        if not np.isfinite(cross).all():
            raise UnjudgedError("the kernel overflows")
        free = self._solve(cross)
        weights = np.abs(free) + self._trend_bound(
            np.abs(features) + np.abs(self._F.T) @ np.abs(free)
        )
        if self._noiseless is not None:
            weights += np.abs(self._noiseless @ cross)
        sizes = self._roots @ weights + np.sqrt(self.data.kernel.diag(Z))
        return cross, features - self._F.T @ free, weights, sizes

    def _trend_bound(self, sizes: FloatArray) -> FloatArray:
        """At least |A⁻¹F·G⁻¹·u| for every |u| ≤ sizes."""
        return np.abs(self._trend_weights @ self._trend_inverse) @ sizes

    def _solve(self, right: FloatArray) -> FloatArray:
        return cho_solve((self._lower, True), right, check_finite=False) if right.size else right


def _factored(matrix: FloatArray) -> tuple[FloatArray, FloatArray, float]:
    """The factor, the inverse, and the condition number once the diagonal is scaled to 1."""
    if not matrix.size:
        return matrix, matrix, 1.0
    lower, failed = lapack.dpotrf(matrix, lower=1)
    if failed or not np.isfinite(matrix).all():
        raise UnjudgedError("the matrix cannot be factored in float64")
    inverse = lapack.dpotri(lower, lower=1)[0]
    inverse += np.tril(inverse, -1).T
    roots = np.sqrt(matrix.diagonal())
    norm = (np.abs(matrix) @ (1 / roots) / roots).max()
    return lower, inverse, float(norm * (np.abs(inverse) @ roots * roots).max())
