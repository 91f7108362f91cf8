"""What a subject is asked, and the conventions by which it may read and answer the question."""

import math
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from rkhs_ref.core.arithmetic.arrays import FloatArray
from rkhs_ref.core.kernels.base import Kernel
from rkhs_ref.core.observations import Trend
from rkhs_ref.testing.engine.calling import UnjudgedError

# What `check_posterior` can be told of a subject, and what it tries when an answer is wrong.
CONVENTIONS = {
    "noise-included": "the noise is added to the predictive variances",
    "deviation": "the variance is returned as a standard deviation",
    "noise-squared": "the noise, which is a variance, is taken for a deviation and squared",
    "noise-root": "the noise's square root is used as the variance",
    "centred": "the targets' mean is subtracted first, and added to the predictions",
    "standardised": "the targets are standardised first, and the predictions scaled back",
    "standardised-unbiased": "the targets are standardised first, with n − 1 in their variance",
    "no-constant": "the likelihood lacks the constant −(n/2)·ln 2π",
    "per-row": "the likelihood is a mean over the rows, not a sum",
    "negated": "the likelihood's sign is reversed",
}
# Targets that agree to this share of their size have no standard deviation worth dividing by.
_FLAT = 2.0**-16


@dataclass(frozen=True, eq=False)
class PosteriorProblem:
    """What `check_posterior` passes to `fit`. `noise` is a variance: a float, or one a row."""

    kernel: Kernel
    X: FloatArray
    y: FloatArray
    noise: float | FloatArray
    trend: Trend = None

    def copy(self) -> Self:
        """With arrays of its own, which a subject may overwrite."""
        noise = self.noise.copy() if isinstance(self.noise, np.ndarray) else self.noise
        return replace(self, X=self.X.copy(), y=self.y.copy(), noise=noise)


@dataclass(frozen=True)
class Conventions:
    names: frozenset[str] = frozenset()
    # Added to the noise. It may be on the diagonal of the predictive covariance too.
    jitter: float = 0.0

    def solved(self, problem: PosteriorProblem) -> PosteriorProblem:
        """The problem that a subject with these conventions solves when it is given this one."""
        power = 2 if "noise-squared" in self.names else 0.5 if "noise-root" in self.names else 1
        offset, scale = self.units(problem.y)
        return replace(
            problem, y=(problem.y - offset) / scale, noise=problem.noise**power + self.jitter
        )

    def reported(self, problem: PosteriorProblem, key: str, values: FloatArray) -> FloatArray:
        """What that subject returns for these results. The map is monotone in each entry."""
        (offset, scale), n = self.units(problem.y), len(problem.y)
        if key == "mean":
            return values * scale + offset
        if key == "log_likelihood":
            if "no-constant" in self.names:
                free = {None: 0, "constant": 1, "linear": 1 + problem.X.shape[1]}[problem.trend]
                values = values + (n - free) / 2 * math.log(2 * math.pi)
            values = values / n if "per-row" in self.names else values
            return -values if "negated" in self.names else values
        if "noise-included" in self.names:
            if np.ndim(problem.noise):
                raise UnjudgedError("noise for each row says nothing of the noise at a test point")
            noise = self.solved(problem).noise - self.jitter
            values = values + noise * (np.eye(len(values)) if key == "covariance" else 1.0)
        values = values * scale**2
        is_root = key == "variance" and "deviation" in self.names
        return np.sqrt(np.maximum(values, 0.0)) if is_root else values

    def units(self, y: FloatArray) -> tuple[float, float]:
        """The offset and the scale of the targets. As in scikit-learn, one target has scale 1."""
        if not self.names & {"standardised", "standardised-unbiased"}:
            return float(y.mean()) if "centred" in self.names else 0.0, 1.0
        if len(y) == 1:
            return float(y[0]), 1.0
        scale = float(y.std(ddof=int("standardised-unbiased" in self.names)))
        if scale <= _FLAT * np.abs(y).max():
            raise UnjudgedError("the targets are too nearly equal to be standardised")
        return float(y.mean()), scale
