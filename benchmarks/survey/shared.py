"""What the surveys of all libraries share."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, TypeAlias

import rkhs_ref as rk

Entries: TypeAlias = Iterator[tuple[str, Callable[[], rk.Report]]]

# exp(−r²/2), which most libraries mean by a length scale of 1.
HALF_GAUSSIAN = rk.Matern(math.inf)
strictly = partial(partial, rk.check_kernel, profile="strict")
as_kernel, as_family = partial(partial, rk.check_kernel), partial(partial, rk.check_family)
LENGTHS = (0.05, 20)


def by_dimension(build: Callable[[int], Any]) -> Callable[..., Any]:
    """For a reference whose parameters depend on the dimension."""
    return lambda X, Y: build(X.shape[1])(X, Y)


def kernel_ridge(model: Any) -> Callable[[rk.Problem], Any]:
    def fit(problem: rk.Problem) -> Any:
        ridge = model(alpha=problem.lam * problem.weights.sum(), kernel="precomputed")
        K, y, weights = problem.kernel(problem.X), problem.y.copy(), problem.weights.copy()
        ridge.fit(K, y, sample_weight=weights)
        return lambda Z: ridge.predict(problem.kernel(Z, problem.X))

    return fit
