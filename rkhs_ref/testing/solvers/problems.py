"""Problems on which solvers go wrong, and that float64 is enough for."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

import numpy as np

from rkhs_ref.core.arithmetic.arrays import FloatArray
from rkhs_ref.core.errors import InputError
from rkhs_ref.core.kernels.base import Kernel
from rkhs_ref.core.losses import EpsilonInsensitive, Hinge, Huber, Loss, Squared
from rkhs_ref.core.problem import Problem
from rkhs_ref.testing.engine.options import named_rng
from rkhs_ref.testing.engine.shrink import significant

Number = TypeVar("Number", int, float)

# Problems past this many rows belong to the check of large problems.
_SMALL = 30


class Data(NamedTuple):
    X: FloatArray
    y: FloatArray
    weights: FloatArray


@dataclass(frozen=True)
class Family:
    """One kind of problem: a change to ordinary data, tried at some of the sizes and λ."""

    # Completes "the answer is not optimal …".
    where: str
    change: Callable[["Scope", np.random.Generator, Data, int], Data]
    count: int = 9
    lams: tuple[float, float] = (1e-3, 1.0)
    sizes: tuple[float, float] = (3, 13)
    needs: str = ""


@dataclass(frozen=True)
class Scope:
    """What the solver supports."""

    kernels: Sequence[Kernel]
    loss: Loss
    intercept: bool
    weights: bool
    sizes: Sequence[int]
    lams: Sequence[float]
    dims: Sequence[int]
    seed: int

    def lacks(self, family: Family) -> str | None:
        if family.needs == "weights" and not self.weights:
            return "weights=True was not given"
        if family.needs == "real targets" and isinstance(self.loss, Hinge):
            return "the hinge loss takes only the targets 1 and -1"
        return None

    def problems(self, check: str) -> Iterator[Problem]:
        family, rng = FAMILIES[check], named_rng(self.seed, check)
        sizes, lams = _within(self.sizes, family.sizes), _within(self.lams, family.lams)
        count = max(family.count, len(self.kernels))
        # Shuffled lists meet in many combinations, and still use each entry. The largest is first.
        size_turns, lam_turns = [0, *rng.permutation(range(1, count))], rng.permutation(count)
        for turn in range(count):
            kernel = self.kernels[turn % len(self.kernels)]
            size = sizes[-1 - size_turns[turn] % len(sizes)]
            lam = lams[lam_turns[turn] % len(lams)]
            data = family.change(self, rng, self._ordinary(rng, size), turn)
            for X in (data.X, np.abs(data.X), np.abs(data.X[:, :1])):
                if problem := self.problem(kernel, lam, data._replace(X=X)):
                    yield problem
                    break

    def problem(self, kernel: Kernel, lam: float, data: Data) -> Problem | None:
        """None unless it is a valid problem that any solver in this scope should take."""
        X, y, weights = data
        if len(y) < self.sizes[0] or (not self.weights and (weights != 1).any()):
            return None
        # Classifiers may refuse a single class.
        if isinstance(self.loss, Hinge) and len(set(y[weights > 0])) < 2:
            return None
        try:
            problem = Problem(kernel, X, y, lam, self.loss, self.intercept, weights)
        except InputError:
            return None
        return problem if X.shape[1] in self.dims and kernel.diag(X).any() else None

    def targets(self, values: FloatArray) -> FloatArray:
        if not isinstance(self.loss, Hinge):
            return values
        labels = np.where(values > np.median(values), 1.0, -1.0)
        labels[-1] = -labels[0] if len(set(labels)) < 2 else labels[-1]
        return labels

    def _ordinary(self, rng: np.random.Generator, size: int) -> Data:
        dimension = int(rng.choice(self.dims))
        X = np.round(rng.normal(size=(size, dimension)) / np.sqrt(dimension), 2)
        # Points repeat only where a family makes them.
        steps = 100 if size <= 130 else 10_000
        X[:, 0] = (rng.choice(3 * steps, size, replace=False) - 3 * steps // 2) / steps
        trend = np.sin(2 * X[:, 0]) + X[:, -1] + rng.choice([-1, 0.5, 2])
        y = np.round((trend + rng.normal(size=size) / 2) * _target_unit(self.loss), 2)
        return Data(X, self.targets(y), np.ones(size))


def _target_unit(loss: Loss) -> float:
    """Targets must reach past the loss's own width, or its shape goes untested."""
    if isinstance(loss, Huber):
        return max(1.0, 2 * loss.delta)
    return max(1.0, 2 * loss.epsilon) if isinstance(loss, EpsilonInsensitive) else 1.0


def _within(values: Sequence[Number], span: tuple[float, float]) -> list[Number]:
    """The values in the span, or else the nearest one."""
    low, high = span
    nearest = min(values, key=lambda value: max(low / value, value / high))
    return [value for value in values if low <= value <= high] or [nearest]


def _unchanged(scope: Scope, rng: np.random.Generator, data: Data, turn: int) -> Data:
    return data


def _roomy(scope: Scope, rng: np.random.Generator, data: Data, turn: int) -> Data:
    """The largest problem gets well separated points, so that size is its only difficulty."""
    X = data.X / 2
    if turn == 0:
        X = np.column_stack([data.X[:, 0].argsort().argsort() - len(X) // 2, X[:, 1:]])
    return data._replace(X=X)


def _crowded(scope: Scope, rng: np.random.Generator, data: Data, turn: int) -> Data:
    """A small λ matters where the Gram matrix has eigenvalues of its size."""
    return data._replace(X=np.round(data.X / (1, 10, 100)[turn // 3 % 3], 4))


def _repeated(scope: Scope, rng: np.random.Generator, data: Data, turn: int) -> Data:
    """Equal points with equal targets, with other targets, and nothing but one point."""
    rows = rng.integers(1 if turn == 5 else (len(data.y) + 1) // 2, size=len(data.y))
    return data._replace(X=data.X[rows], y=data.y if turn % 2 else scope.targets(data.y[rows]))


def _singular(scope: Scope, rng: np.random.Generator, data: Data, turn: int) -> Data:
    """Points crowded together, on one line, or with one at 0, where k(x, x) can vanish."""
    X = data.X.copy()
    if turn // 3 == 0:
        X = np.round(X[0] + X / 100, 4)
    elif turn // 3 == 1:
        X = np.outer(X[:, 0], np.ones(X.shape[1]))
    else:
        X[0] = 0
    return data._replace(X=X)


def _tied(scope: Scope, rng: np.random.Generator, data: Data, turn: int) -> Data:
    """Whole numbers, so that residuals of 0 abound; also one target for all, and mostly zeros."""
    y = [np.round(data.y), np.ones(len(data.y)), 1.0 * (data.y == data.y.max())][turn // 3 % 3]
    return data._replace(X=np.round(2 * data.X) / 2, y=scope.targets(y))


def _tiny(scope: Scope, rng: np.random.Generator, data: Data, turn: int) -> Data:
    # A general solver sees J itself, which Huber's loss makes the square of the targets' size.
    factor = 1e-3 if isinstance(scope.loss, Huber) else (1e-4, 1e-6)[turn % 2]
    return data._replace(y=significant(data.y / _target_unit(scope.loss) * factor, 3))


def _huge(scope: Scope, rng: np.random.Generator, data: Data, turn: int) -> Data:
    y = data.y.copy()
    # General solvers take a program with inequalities for infeasible at much larger targets.
    factor = 1e6 if turn % 2 and isinstance(scope.loss, Squared) else 1e3
    y[slice(1) if turn % 4 == 2 else slice(None)] *= factor
    return data._replace(y=significant(y, 3))


def _offset(scope: Scope, rng: np.random.Generator, data: Data, turn: int) -> Data:
    """Points far from 0, where a dot product needs most of float64's digits."""
    return data._replace(X=np.round(data.X + (10, 30, 50)[turn // 3 % 3], 2))


def _spread(scope: Scope, rng: np.random.Generator, data: Data, turn: int) -> Data:
    """A Gram matrix near the identity, or with rows of very different sizes."""
    return data._replace(X=np.round(data.X * (4, 20)[turn % 2], 2))


def _weighted(scope: Scope, rng: np.random.Generator, data: Data, turn: int) -> Data:
    choices = [(1, 2, 3), (0.1, 0.25, 0.5), (0.01, 1, 100)][turn // 3 % 3]
    weights = rng.permutation(np.resize(choices, len(data.y)))
    return (_repeated(scope, rng, data, 0) if turn % 4 == 3 else data)._replace(weights=weights)


def _zero_weighted(scope: Scope, rng: np.random.Generator, data: Data, turn: int) -> Data:
    weights = np.ones(len(data.y))
    weights[:-1][turn % 2 :: 3] = 0
    return data._replace(weights=weights)


FAMILIES = {
    "optimality": Family("on an ordinary problem", _unchanged, count=18, sizes=(3, _SMALL)),
    "few-rows": Family("with very few rows", _unchanged, sizes=(1, 2)),
    "many-rows": Family("with many rows", _roomy, 3, (1e-2, 1e-1), (_SMALL + 1, np.inf)),
    "small-lam": Family("at a small λ", _crowded, 36, (1e-300, 9e-4), (2, 8)),
    "large-lam": Family("at a large λ", _unchanged, lams=(1.1, np.inf)),
    "repeated-points": Family("with repeated points", _repeated),
    "singular-gram": Family("with a singular Gram matrix", _singular, count=12),
    "ties": Family("with tied targets", _tied, count=12),
    "tiny-targets": Family("with tiny targets", _tiny, needs="real targets"),
    "huge-targets": Family("with huge targets", _huge, 8, needs="real targets"),
    "spread-points": Family("with points far apart", _spread, lams=(1e-2, 1.0)),
    "large-offset": Family("with points far from 0", _offset, 18, (1e-2, 1e-1), (2, 3)),
    "weights": Family("with unequal weights", _weighted, count=12, needs="weights"),
    "zero-weights": Family("with a weight of 0", _zero_weighted, needs="weights"),
}
