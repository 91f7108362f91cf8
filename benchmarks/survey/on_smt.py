"""SMT's kernels, with their hand-written gradients in the parameters and in x."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from shared import Entries, as_family
from smt import kernels

THETAS = (0.05, 20)


def differences(X: Any, Y: Any) -> Any:
    return (X[:, None] - Y).reshape(-1, X.shape[1])


def functions(build: Callable[..., Any], has_grad: bool, **values: Any) -> Any:
    kernel = build(*values.values())

    def grad(X: Any, Y: Any) -> Any:
        dx = differences(X, Y)
        return kernel(np.abs(dx), derivative_params={"dx": dx})[1].reshape(len(X), len(Y), -1)

    made = {"fn": lambda X, Y: kernel(np.abs(differences(X, Y))).reshape(len(X), len(Y))}
    return made | {"grad": grad} if has_grad else made


def gradients(build: Callable[..., Any], X: Any, Y: Any, **values: Any) -> Any:
    """The kernel numbers its parameters in one row, a feature after a feature."""
    kernel, distances = build(*values.values()), np.abs(differences(X, Y))
    slopes = [kernel(distances, grad_ind=index) for index in range(len(kernel.theta))]
    parts = np.split(np.hstack(slopes).reshape(len(X), len(Y), -1), len(values), axis=2)
    return dict(zip(values, parts, strict=True))


def entries() -> Entries:
    first, second = kernels.Matern32, kernels.Matern52
    for name, build, names, has_grad in [
        ("PowExp", kernels.PowExp, ["theta"], False),
        ("Matern32", first, ["theta"], True),
        ("Matern52", second, ["theta"], True),
        ("Product", lambda a, b: first(a) * second(b), ["a", "b"], False),
        ("Sum", lambda a, b: first(a) + second(b), ["a", "b"], False),
    ]:
        make, parameters = partial(functions, build, has_grad), dict.fromkeys(names, THETAS)
        options = {"per_feature": names, "grad": partial(gradients, build), "dims": (1, 2)}
        yield name, as_family(make, parameters, **options)
