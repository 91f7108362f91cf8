"""What a solver supports, and the ordinary data that every kind of problem starts from."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rkhs_ref.core.arithmetic.arrays import FloatArray
from rkhs_ref.core.errors import InputError
from rkhs_ref.core.kernels.base import Kernel
from rkhs_ref.core.losses import EpsilonInsensitive, Hinge, Huber, Loss, Squared
from rkhs_ref.core.problem import Problem
from rkhs_ref.testing.solvers.certified import CertifiedOracle
from rkhs_ref.testing.solvers.oracle import Oracle
from rkhs_ref.testing.solvers.tail import TailOracle, determines
from rkhs_ref.testing.solvers.tolerance import Tolerance


class Data(NamedTuple):
    X: FloatArray
    # A vector, or a column for each target.
    y: FloatArray
    weights: FloatArray


@dataclass(frozen=True)
class Scope:
    kernels: Sequence[Kernel]
    loss: Loss
    intercept: bool
    weights: bool
    sizes: Sequence[int]
    lams: Sequence[float]
    dims: Sequence[int]
    seed: int
    tolerance: Tolerance
    multi_target: bool = False
    # Of the polynomial tail, where 0 stands for at most an intercept.
    degree: int = 0
    # Whether the solver claims to minimise J for the problem's own kernel and λ.
    reference: bool = True

    def lacks(self, needs: Sequence[str]) -> str | None:
        """Why a check that needs these does not apply."""
        reasons = {
            "reference": (self.reference, "reference=False was given"),
            "weights": (self.weights, "weights=True was not given"),
            "targets": (self.multi_target, "multi_target=True was not given"),
            "tail": (self.intercept, "neither intercept=True nor tail_degree was given"),
            "real targets": (
                not isinstance(self.loss, Hinge),
                "the hinge loss takes only the targets 1 and -1",
            ),
            "unique fit": (
                not self.degree or isinstance(self.loss, Squared),
                "with this loss, the best tail need not be unique",
            ),
            "no tube": (
                not isinstance(self.loss, EpsilonInsensitive),
                "with an ε, exact targets need not be reproduced",
            ),
        }
        return next((why for has, why in map(reasons.__getitem__, needs) if not has), None)

    def oracle(self, problem: Problem) -> Oracle:
        if self.degree:
            return TailOracle(problem, self.tolerance, self.degree)
        return CertifiedOracle(problem, self.tolerance)

    def problems(self, kernel: Kernel, lam: float, data: Data) -> list[Problem]:
        """One for each target; none unless any solver in this scope should take them."""
        X, y, weights = data
        if len(X) < self.sizes[0] or X.shape[1] not in self.dims:
            return []
        if not self.weights and (weights != 1).any():
            return []
        targets = y.reshape(len(y), -1).T
        # Classifiers may refuse a single class.
        if isinstance(self.loss, Hinge) and any(len({*one[weights > 0]}) < 2 for one in targets):
            return []
        if self.degree and not determines(X[weights > 0] - X.mean(axis=0), self.degree):
            return []
        try:
            made = [
                Problem(kernel, X, one, lam, self.loss, self.intercept, weights) for one in targets
            ]
        except InputError:
            return []
        return made if made[0].diagonal.any() else []

    def targets(self, values: FloatArray) -> FloatArray:
        if not isinstance(self.loss, Hinge):
            return values
        labels = np.where(values > np.median(values), 1.0, -1.0)
        labels[-1] = -labels[0] if len(set(labels)) < 2 else labels[-1]
        return labels

    def ordinary(self, rng: np.random.Generator, size: int) -> Data:
        dimension = int(rng.choice(self.dims))
        X = np.round(rng.normal(size=(size, dimension)) / np.sqrt(dimension), 2)
        # Points repeat only where a family makes them.
        steps = 100 if size <= 130 else 10_000
        X[:, 0] = (rng.choice(3 * steps, size, replace=False) - 3 * steps // 2) / steps
        return Data(X, self.noisy_targets(rng, X), np.ones(size))

    def noisy_targets(self, rng: np.random.Generator, X: FloatArray) -> FloatArray:
        trend = np.sin(2 * X[:, 0]) + X[:, -1] + rng.choice([-1, 0.5, 2])
        return self.targets(np.round((trend + rng.normal(size=len(X)) / 2) * self.target_unit, 2))

    @property
    def target_unit(self) -> float:
        """Targets must reach past the loss's own width, or its shape goes untested."""
        if isinstance(self.loss, Huber):
            return max(1.0, 2 * self.loss.delta)
        return max(1.0, 2 * self.loss.epsilon) if isinstance(self.loss, EpsilonInsensitive) else 1.0
