"""Features Φ, and the linear systems of a fit Φw + b with the penalty ‖w‖²/2."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import lapack

from rkhs_ref.core.arithmetic.arrays import FloatArray, IndexArray, blocks

# Rows are gathered about this many entries at a time, to keep memory small and in the cache.
_BUFFER = 2**18
# A factor whose pivots keep this share of the diagonal needs no trial.
_SAFE_PIVOT = 1e-10


@dataclass(frozen=True, eq=False)
class Features:
    """Φ as panels side by side, so that columns are added without a copy. They may be float32."""

    panels: tuple[FloatArray, ...]

    @property
    def rank(self) -> int:
        return sum(panel.shape[1] for panel in self.panels)

    @property
    def dtype(self) -> np.dtype[np.float64]:
        return self.panels[0].dtype

    @cached_property
    def lengths(self) -> FloatArray:
        """Each column's."""
        squares = [np.einsum("ij,ij->j", panel, panel) for panel in self.panels]
        return np.sqrt(np.concatenate(squares, dtype=np.float64))

    def times(self, weights: FloatArray) -> FloatArray:
        """Φ·weights, for a vector or a matrix."""
        weights, start = weights.astype(self.dtype, copy=False), 0
        total = np.zeros((len(self.panels[0]), *weights.shape[1:]), self.dtype)
        for panel in self.panels:
            total += panel @ weights[start : start + panel.shape[1]]
            start += panel.shape[1]
        return total

    def moments(self, coef: FloatArray) -> FloatArray:
        """Φᵀ·coef."""
        coef = coef.astype(self.dtype, copy=False)
        return np.concatenate([coef @ panel for panel in self.panels], dtype=np.float64)

    def rows(self, rows: IndexArray) -> FloatArray:
        """A new array."""
        taken = [panel.take(rows, 0) for panel in self.panels]
        return taken[0] if len(taken) == 1 else np.hstack(taken)

    def part(self, rows: IndexArray) -> "Features":
        return Features((self.rows(rows),))


class NormalEquations:
    """The Hessian of ‖w‖²/2 + Σ θᵢ(φᵢᵀw + b)²/2, factored. With no intercept b stays 0."""

    def __init__(self, features: Features, theta: FloatArray, intercept: bool) -> None:
        rank, rows = features.rank, np.flatnonzero(theta)
        self._features, self._theta = features, theta
        self._total = float(theta.sum()) if intercept else 0.0
        # Centring eliminates b before anything is squared, so a large mean costs no accuracy.
        self._mean = features.moments(theta / self._total) if self._total else np.zeros(rank)
        mean, roots = (each.astype(features.dtype) for each in (self._mean, np.sqrt(theta)))
        hessian = np.eye(rank)
        for part in blocks(len(rows), max(rank, _BUFFER // rank)):
            block = features.rows(rows[part])
            if self._total:
                block -= mean
            block *= roots[rows[part], None]
            hessian += block.T @ block
        # Rounding may have made it indefinite; a little damping only slows Newton's method.
        for damping in np.finfo(features.dtype).eps * 16.0 ** np.arange(1, 7):
            self._factor, failed = lapack.dpotrf(hessian.T, lower=1, clean=0)
            if not failed:
                self._least_pivot = (self._factor.diagonal() ** 2 / hessian.diagonal()).min()
                return
            hessian.ravel()[:: rank + 1] *= 1 + damping
        raise np.linalg.LinAlgError("the normal equations are singular in floats")

    def solve(self, for_weights: FloatArray, for_intercept: float) -> tuple[FloatArray, float]:
        weights = lapack.dpotrs(self._factor, for_weights - self._mean * for_intercept, lower=1)[0]
        if not self._total:
            return weights, 0.0
        return weights, for_intercept / self._total - float(self._mean @ weights)

    def is_accurate(self) -> bool:
        """Whether a solution, turned into coefficients, gives back two digits of a trial's Φᵀa.

        It may not if θ spans more digits than a float has.
        """
        if self._least_pivot > _SAFE_PIVOT:
            return True
        features, trial = self._features, np.random.default_rng(0).normal(size=len(self._theta))
        weights, intercept = self.solve(wanted := features.moments(trial), float(trial.sum()))
        error = (
            features.moments(self._theta * (features.times(weights) + intercept)) + weights - wanted
        )
        return bool((np.abs(error) <= features.lengths / 100).all())
