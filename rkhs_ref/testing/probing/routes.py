"""The ways to ask an implementation for kernel values, each with the Python that does the same."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Points: TypeAlias = NDArray[Any]


@dataclass(frozen=True)
class Route:
    # How a report names the result.
    label: str
    # Takes the implementation's function, and X, or X and Y.
    run: Callable[..., Any]
    # Statements that come before `expression`, if it needs any.
    setup: tuple[str, ...] = ()
    expression: str = ""
    # The argument of check_kernel that is called.
    function: str = "fn"
    # The axes of the result, if it is not the kernel's matrix: n and m count points, d features.
    axes: tuple[str | int, ...] | None = None
    # Whether the result's float type is the function's own.
    sets_precision: bool = True

    @property
    def source(self) -> str:
        return self.expression or self.label


def _refilled(fn: Callable[..., Any], X: Points, Y: Points) -> Any:
    A, B = X[::-1].copy(), Y[::-1].copy()
    fn(A, B)
    A[:], B[:] = X, Y
    return fn(A, B)


def _kept(fn: Callable[..., Any], X: Points, Y: Points) -> Any:
    earlier = fn(X, Y)
    fn(X[::-1].copy(), Y[::-1].copy())
    return earlier


PLAIN = Route("fn(X, Y)", lambda fn, X, Y: fn(X, Y))
COPIED = Route("fn(X, X.copy())", lambda fn, X: fn(X, X.copy()))
ALIASED = Route("fn(X, X)", lambda fn, X: fn(X, X))
GRAM = Route("gram(X)", lambda gram, X: gram(X), function="gram")
DIAG = Route("diag(X)", lambda diag, X: diag(X), function="diag", axes=("n",))
GRAD = Route("grad(X, Y)", PLAIN.run, function="grad", axes=("n", "m", "d"))
MIXED = Route("mixed(X, Y)", PLAIN.run, function="mixed", axes=("n", "m", "d", "d"))
DENSITY = Route("spectral_density(X)", GRAM.run, function="spectral_density", axes=("n",))
AGAIN = Route("the same again", PLAIN.run, expression=PLAIN.label)
REFILLED = Route(
    "in reused arrays",
    _refilled,
    ("A, B = X[::-1].copy(), Y[::-1].copy()", "fn(A, B)", "A[:], B[:] = X, Y"),
    "fn(A, B)",
)
KEPT = Route(
    "after a later call",
    _kept,
    ("earlier = fn(X, Y)", "fn(X[::-1].copy(), Y[::-1].copy())"),
    "earlier",
)
BY_COLUMNS = Route(
    "in Fortran order",
    lambda fn, X, Y: fn(np.asfortranarray(X), np.asfortranarray(Y)),
    expression="fn(np.asfortranarray(X), np.asfortranarray(Y))",
)
STRIDED = Route(
    "as strided views",
    lambda fn, X, Y: fn(X.repeat(2, 0)[::2], Y.repeat(2, 0)[::2]),
    expression="fn(X.repeat(2, 0)[::2], Y.repeat(2, 0)[::2])",
)


def as_type(name: str) -> Route:
    return Route(
        f"as {name}",
        lambda fn, X, Y: fn(X.astype(name), Y.astype(name)),
        expression=f"fn(X.astype(np.{name}), Y.astype(np.{name}))",
        sets_precision=False,
    )
