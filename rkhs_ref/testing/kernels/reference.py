"""Comparing with a reference kernel, and naming the convention that explains a difference."""

import math
from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from rkhs_ref.core.arithmetic.arrays import FloatArray
from rkhs_ref.core.errors import InputError
from rkhs_ref.core.kernels.base import Kernel
from rkhs_ref.testing.engine.calling import CallError, UnjudgedError, attempt, real_array
from rkhs_ref.testing.engine.case import Violation
from rkhs_ref.testing.engine.differences import Side
from rkhs_ref.testing.kernels.comparisons import compare, side
from rkhs_ref.testing.kernels.sample import Sample
from rkhs_ref.testing.kernels.variants import Matrix, variants
from rkhs_ref.testing.probing.outputs import Outputs
from rkhs_ref.testing.probing.routes import PLAIN
from rkhs_ref.testing.probing.subject import Subject


def matches_reference(sample: Sample) -> Violation | None:
    subject = sample.region.subject
    reference, (X, Y) = subject.reference, _reference_points(sample)
    expected = _reference_values(subject, X, Y)
    if not np.abs(expected).max() < np.finfo(subject.precision()).max:
        raise UnjudgedError
    values = sample.call(PLAIN)

    def sides(i: int, j: int) -> tuple[Side, Side]:
        ours, right = side(sample, PLAIN, values, i, j), float(expected[i, j])
        if isinstance(reference, Kernel):
            # The point of the enclosure that is nearest to the value, so the difference is proved.
            lower, upper = reference.enclose(X[[i]], Y[[j]], basis="ball")
            right = float(np.clip(ours.value, lower.item(), upper.item()))
        return ours, Side("reference", right)

    name = f" {reference!r}" if isinstance(reference, Kernel) else ""
    message = f"k differs from the reference{name}"
    return compare(sample, values, expected, message, sides, declared=_declared(subject, X, Y))


def convention(cases: list[Sample]) -> str | None:
    """A change to the reference with which the implementation agrees on all these cases."""
    subject = cases[0].region.subject
    samples = []
    for sample in cases:
        with suppress(UnjudgedError):
            values, (X, Y) = sample.call(PLAIN), _reference_points(sample)
            allowance = sample.tolerance.entries(sample.region, *sample.tables, values)
            if np.isfinite(allowance).all():
                samples.append((X, Y, values, allowance + _declared(subject, X, Y)))

    def misfit(variant: Matrix) -> float:
        """At most 1 if the variant explains every value."""
        try:
            errors = [np.abs(attempt(variant, X, Y) - K) / A for X, Y, K, A in samples]
        except CallError:
            return math.inf
        return float(np.nan_to_num([error.max() for error in errors], nan=math.inf).max())

    reference = subject.reference
    if reference is None or subject.outputs != Outputs() or not samples or misfit(reference) <= 1:
        return None
    X, Y, values, _ = samples[0]
    others = variants(reference, X, Y, values, cases[0].region.scales.length)
    return next((f"It matches {name}." for name, other in others if misfit(other) <= 1), None)


def _reference_points(sample: Sample) -> Iterator[FloatArray]:
    subject = sample.region.subject
    return (subject.active(subject.as_given(table)) for table in sample.tables)


def _declared(subject: Subject, X: FloatArray, Y: FloatArray) -> FloatArray | float:
    """How far an approximation may be off: its share of √(k(x, x)·k(y, y))."""
    if not subject.tolerance:
        return 0.0
    left, right = (np.abs(_reference_values(subject, Z, Z).diagonal()) ** 0.5 for Z in (X, Y))
    return np.asarray(subject.tolerance * np.outer(left, right))


def _reference_values(subject: Subject, X: FloatArray, Y: FloatArray) -> FloatArray:
    assert subject.reference is not None
    try:
        values = real_array(attempt(subject.reference, X.copy(), Y.copy()))
    except CallError as error:
        raise InputError(f"reference must return kernel values, but: {error.observed}") from None
    if values.shape != (shape := subject.outputs.shape(len(X), len(Y))):
        raise InputError(f"reference returned shape {values.shape}, not {shape}")
    return subject.outputs.matrix(values.astype(np.float64), len(X), len(Y))
