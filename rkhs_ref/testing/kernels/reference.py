"""Comparing with a reference kernel, and naming the convention that explains a difference."""

import dataclasses
import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any, TypeAlias

import numpy as np

from rkhs_ref.core.arithmetic.arrays import FloatArray, Mask
from rkhs_ref.core.errors import InputError
from rkhs_ref.core.kernels.base import Kernel
from rkhs_ref.testing.engine.calling import CallError, UnjudgedError, attempt, real_array
from rkhs_ref.testing.engine.case import Violation
from rkhs_ref.testing.engine.differences import Side
from rkhs_ref.testing.kernels.comparisons import compare, side
from rkhs_ref.testing.kernels.sample import Sample
from rkhs_ref.testing.probing.routes import PLAIN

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


def matches_reference(sample: Sample) -> Violation | None:
    subject = sample.region.subject
    reference, (X, Y) = subject.reference, map(subject.as_given, sample.tables)
    assert reference is not None
    expected = _reference_values(reference, X, Y)
    if not np.abs(expected).max() < np.finfo(subject.precision).max:
        raise UnjudgedError
    values = sample.call(PLAIN)

    def sides(i: int, j: int) -> tuple[Side, Side]:
        ours, right = side(PLAIN, values, i, j), float(expected[i, j])
        if isinstance(reference, Kernel):
            # The point of the enclosure that is nearest to the value, so the difference is proved.
            lower, upper = reference.enclose(X[[i]], Y[[j]], basis="ball")
            right = float(np.clip(ours.value, lower.item(), upper.item()))
        return ours, Side("reference", right)

    name = f" {reference!r}" if isinstance(reference, Kernel) else ""
    return compare(sample, values, expected, f"k differs from the reference{name}", sides)


def convention(cases: list[Sample]) -> str | None:
    """A change to the reference with which the implementation agrees on all these cases."""
    subject = cases[0].region.subject
    assert subject.reference is not None
    samples = []
    for sample in cases:
        with suppress(UnjudgedError):
            values = sample.call(PLAIN)
            allowance = sample.tolerance.entries(sample.region, *sample.tables, values)
            if np.isfinite(allowance).all():
                samples.append((*map(subject.as_given, sample.tables), values, allowance))

    def misfit(variant: Matrix) -> float:
        """At most 1 if the variant explains every value."""
        try:
            errors = [np.abs(attempt(variant, X, Y) - K) / A for X, Y, K, A in samples]
        except CallError:
            return math.inf
        return float(np.nan_to_num([error.max() for error in errors], nan=math.inf).max())

    reference = subject.reference
    if not samples or misfit(reference) <= 1:
        return None
    X, Y, values, _ = samples[0]
    variants = _variants(reference, X, Y, values, cases[0].region.scales.length)
    return next((f"It matches {name}." for name, other in variants if misfit(other) <= 1), None)


def _reference_values(reference: Matrix, X: FloatArray, Y: FloatArray) -> FloatArray:
    try:
        values = real_array(attempt(reference, X.copy(), Y.copy()))
    except CallError as error:
        raise InputError(f"reference must return kernel values, but: {error.observed}") from None
    if values.shape != (len(X), len(Y)):
        raise InputError(f"reference returned shape {values.shape}, not {(len(X), len(Y))}")
    return values.astype(np.float64)


def _variants(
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


def _parameters(kernel: Any) -> Iterator[tuple[str, float, Callable[[float], Kernel]]]:
    """Each number in a kernel or in its parts, with a way to build the kernel with another."""
    if not (isinstance(kernel, Kernel) and dataclasses.is_dataclass(kernel)):
        return
    for field in dataclasses.fields(kernel):

        def rebuilt(new: Any, name: str = field.name) -> Any:
            return dataclasses.replace(kernel, **{name: new})

        value = getattr(kernel, field.name)
        if isinstance(value, int | float):
            yield field.name, value, rebuilt
        for name, number, inner in _parameters(value):
            yield name, number, lambda new, outer=rebuilt, inner=inner: outer(inner(new))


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
