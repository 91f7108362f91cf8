"""The kinds of problem on which solvers go wrong."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from rkhs_ref.core.losses import Huber, Squared
from rkhs_ref.core.problem import Problem
from rkhs_ref.testing.engine.options import named_rng
from rkhs_ref.testing.engine.shrink import significant
from rkhs_ref.testing.solvers.scope import Data, Scope

Number = TypeVar("Number", int, float)

# Problems past this many rows belong to the check of large problems.
_SMALL = 30


@dataclass(frozen=True)
class Family:
    """One kind of problem: a change to ordinary data, tried at some of the sizes and λ."""

    # Completes "the answer is not optimal …".
    where: str
    change: Callable[[Scope, np.random.Generator, Data, int], Data]
    count: int = 9
    lams: tuple[float, float] = (1e-3, 1.0)
    sizes: tuple[float, float] = (3, 13)
    # Of the keys in `Scope.lacks`.
    needs: Sequence[str] = ()
    # Whether an iterative method may fall short here and nowhere else.
    is_slow: bool = False

    def problems(self, scope: Scope, check: str) -> Iterator[list[Problem]]:
        """Each list has a problem for each target."""
        rng = named_rng(scope.seed, check)
        sizes, lams = _within(scope.sizes, self.sizes), _within(scope.lams, self.lams)
        count = max(self.count, len(scope.kernels))
        # Shuffled lists meet in many combinations, and still use each entry. The largest is first.
        size_turns, lam_turns = [0, *rng.permutation(range(1, count))], rng.permutation(count)
        for turn in range(count):
            kernel = scope.kernels[turn % len(scope.kernels)]
            size = sizes[-1 - size_turns[turn] % len(sizes)]
            lam = lams[lam_turns[turn] % len(lams)]
            data = self.change(scope, rng, scope.ordinary(rng, size), turn)
            for X in (data.X, np.abs(data.X), np.abs(data.X[:, :1])):
                if problems := scope.problems(kernel, lam, data._replace(X=X)):
                    yield problems
                    break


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
    return data._replace(y=significant(data.y / scope.target_unit * factor, 3))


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


def _several(scope: Scope, rng: np.random.Generator, data: Data, turn: int) -> Data:
    """As many targets as rows or features hide a transposition, and more take another route."""
    n, d = data.X.shape
    count = (2, n + 1, n, 1, d + 1, 2 * n + 1)[turn % 6]
    y = np.column_stack([scope.noisy_targets(rng, data.X) for _ in range(count)])
    return (_weighted(scope, rng, data, 0) if scope.weights and turn > 5 else data)._replace(y=y)


_REAL, _WEIGHTS = ["real targets"], ["weights"]
FAMILIES = {
    "optimality": Family("on an ordinary problem", _unchanged, 18, sizes=(3, _SMALL), is_slow=True),
    "few-rows": Family("with very few rows", _unchanged, sizes=(1, 2)),
    "many-rows": Family(
        "with many rows", _roomy, 3, (1e-2, 1e-1), (_SMALL + 1, np.inf), is_slow=True
    ),
    "small-lam": Family("at a small λ", _crowded, 36, (1e-300, 9e-4), (2, 8), is_slow=True),
    "large-lam": Family("at a large λ", _unchanged, lams=(1.1, np.inf)),
    "repeated-points": Family("with repeated points", _repeated),
    "singular-gram": Family("with a singular Gram matrix", _singular, 12, is_slow=True),
    "ties": Family("with tied targets", _tied, 12),
    "tiny-targets": Family("with tiny targets", _tiny, needs=_REAL, is_slow=True),
    "huge-targets": Family("with huge targets", _huge, 8, needs=_REAL, is_slow=True),
    "spread-points": Family("with points far apart", _spread, lams=(1e-2, 1.0), is_slow=True),
    "large-offset": Family(
        "with points far from 0", _offset, 18, (1e-2, 1e-1), (2, 3), is_slow=True
    ),
    "weights": Family("with unequal weights", _weighted, 12, needs=_WEIGHTS),
    "zero-weights": Family("with a weight of 0", _zero_weighted, needs=_WEIGHTS),
    "several-targets": Family(
        "for one of several targets", _several, 12, (1e-2, 1.0), (2, 8), ["targets"]
    ),
}
