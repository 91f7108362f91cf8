"""The ways in which libraries' conventions for one kernel differ."""

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import Any, TypeAlias

import numpy as np

from rkhs_ref.core.arithmetic.arrays import FloatArray, Mask
from rkhs_ref.core.kernels.base import Kernel
from rkhs_ref.testing.engine.calling import CallError, attempt

Matrix: TypeAlias = Callable[[FloatArray, FloatArray], Any]

_SYMBOLS = {"sigma": "σ", "length_scale": "ℓ", "gamma": "γ", "alpha": "α", "nu": "ν"}
# How libraries' parameters differ, given the parameter p and the dimension d.
_CHANGES: dict[str, Callable[[float, int], float]] = {
    "{}² doubled": lambda p, d: p * math.sqrt(2),
    "{}² halved": lambda p, d: p / math.sqrt(2),
    "{} doubled": lambda p, d: 2 * p,
    "{} halved": lambda p, d: p / 2,
    "{0}² in place of {0}": lambda p, d: p * p,
    "{0} in place of {0}²": lambda p, d: math.sqrt(p),
    "1/{0} in place of {0}": lambda p, d: 1 / p,
    "1/{0} in place of {0}², as if it were γ": lambda p, d: 1 / math.sqrt(p),
    "2{0} in place of {0}²": lambda p, d: math.sqrt(2 * p),
    "{}² times the dimension": lambda p, d: p * math.sqrt(d),
    "{} times the dimension": lambda p, d: p * d,
    "{} divided by the dimension": lambda p, d: p / d,
    "{} times π": lambda p, d: p * math.pi,
    "{} times 2π": lambda p, d: p * math.tau,
    "{} = 0": lambda p, d: 0.0,
    "{} + 1": lambda p, d: p + 1,
    "{} − 1": lambda p, d: p - 1,
}


def variants(
    reference: Matrix, X: FloatArray, Y: FloatArray, values: FloatArray, length: float
) -> Iterator[tuple[str, Matrix]]:
    """Named conventions first, then a few numbers fitted to the values at X and Y."""
    for name, value, rebuilt in _parameters(reference):
        for text, change in _CHANGES.items():
            with suppress(ValueError, ZeroDivisionError, OverflowError):
                other = rebuilt(change(value, X.shape[1]))
                yield f"with {text.format(_SYMBOLS.get(name, name))}: {other!r}", other

    def k(A: FloatArray, B: FloatArray) -> FloatArray:
        return np.asarray(reference(A, B), dtype=np.float64)

    def by_axis(A: FloatArray, B: FloatArray) -> FloatArray:
        return np.array([k(A[:, [axis]], B[:, [axis]]) for axis in range(A.shape[1])])

    def by_norm(order: float, power: int = 1) -> Matrix:
        def variant(A: FloatArray, B: FloatArray) -> FloatArray:
            distances = np.linalg.norm(A[:, None] - B, order, axis=2) ** power
            on_first_axis = np.outer(distances, np.eye(A.shape[1])[0])
            return k(on_first_axis, np.zeros((1, A.shape[1]))).reshape(len(A), len(B))

        return variant

    def equal(A: FloatArray, B: FloatArray) -> Mask:
        return np.asarray((A[:, None] == B).all(axis=2))

    yield "with the L1 distance", by_norm(1)
    yield "with the Euclidean distance", by_norm(2)
    yield "with the maximum distance", by_norm(math.inf)
    yield "with the squared distance in place of the distance", by_norm(2, 2)
    yield "the reference summed over the axes", lambda A, B: by_axis(A, B).sum(axis=0)
    yield "the reference multiplied over the axes", lambda A, B: by_axis(A, B).prod(axis=0)
    yield "the reference on the first axis alone", lambda A, B: by_axis(A, B)[0]

    expected = k(X, Y)
    factor = float((values * expected).sum() / (expected * expected).sum())
    shift = float(np.median(values - expected))
    yield f"the reference times {factor:.9g}", lambda A, B: factor * k(A, B)
    yield f"the reference plus {shift:.9g}", lambda A, B: k(A, B) + shift
    yield (
        "the reference except where x = y",
        lambda A, B: k(A, B) + equal(A, B) * (values - expected)[equal(X, Y)].mean(),
    )
    for name, value, rebuilt in _parameters(reference):
        with suppress(ValueError, CallError):
            start = value if 0 < value < math.inf else length
            best = _fitted(rebuilt, start, X, Y, values)
            yield f"with {name}={best:.7g}", rebuilt(best)

    def stretched(scale: float) -> Matrix:
        return lambda A, B: k(A * scale, B * scale)

    with suppress(ValueError, CallError):
        scale = _fitted(stretched, 1.0, X, Y, values)
        yield f"the reference at the points times {scale:.7g}", stretched(scale)


def _parameters(kernel: object) -> Iterator[tuple[str, float, Callable[[float], Kernel]]]:
    """Each number in a kernel or in its parts, with a way to build the kernel with another."""
    if not isinstance(kernel, Kernel):
        return
    for own, value in kernel.parameter_values().items():

        def rebuilt(new: object, name: str = own) -> Kernel:
            return kernel.with_parameters({name: new})

        if isinstance(value, int | float):
            yield own, value, rebuilt
        for name, number, inner in _parameters(value):
            yield name, number, partial(_chained, inner, rebuilt)


def _chained(
    inner: Callable[[float], Kernel], outer: Callable[[Kernel], Kernel], new: float
) -> Kernel:
    return outer(inner(new))


def _fitted(
    model: Callable[[float], Matrix], start: float, X: FloatArray, Y: FloatArray, values: FloatArray
) -> float:
    """The positive number that brings the model closest to the values."""

    def distance(exponent: float) -> float:
        misfit = np.abs(attempt(model(start * 2**exponent), X, Y) - values).sum()
        return float(np.nan_to_num(misfit, nan=np.inf))

    best = float(min(np.arange(-12, 12, 0.5), key=distance))
    for halvings in range(2, 32):
        best = min((best, best - 0.5**halvings, best + 0.5**halvings), key=distance)
    return float(start * 2**best)
