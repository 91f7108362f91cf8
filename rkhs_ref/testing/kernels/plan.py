"""Which rules each named check applies to which inputs."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import TypeAlias

import numpy as np

from rkhs_ref.testing.kernels import routes
from rkhs_ref.testing.kernels.allowance import Tolerance
from rkhs_ref.testing.kernels.cases import Cases
from rkhs_ref.testing.kernels.comparisons import Trial
from rkhs_ref.testing.kernels.definiteness import definite, promising_balls
from rkhs_ref.testing.kernels.reference import matches_reference
from rkhs_ref.testing.kernels.subject import Incident, OutOfRangeError
from rkhs_ref.testing.shrink import Finding, Tables

Rule: TypeAlias = Callable[[Trial, Tables], Finding | None]

ORDINARY = Tolerance()
_STABLE = Tolerance(expansion=False)
_ACCURATE = Tolerance(tight=True, expansion=False)


@dataclass(frozen=True)
class Stage:
    # The standard check whose rule this is. Once that has failed, strict checks leave it out.
    origin: str
    rule: Rule
    cases: Iterable[Tables]
    tolerance: Tolerance = ORDINARY


# Each takes the cases of one dimension, and whether that is the one to get the largest batches.
Plan: TypeAlias = Callable[[Cases, bool], Iterator[Stage]]


def _determinism(cases: Cases, largest: bool) -> Iterator[Stage]:
    for route, message in [
        (routes.AGAIN, "two equal calls give different values"),
        (routes.REFILLED, "values of an earlier call come back when its arrays are refilled"),
        (routes.KEPT, "a later call overwrites an earlier result"),
    ]:
        rule = partial(Trial.same_by_route, route=route, message=message)
        yield Stage("determinism", rule, cases.central(), Tolerance(tight=True))


def _layout(cases: Cases, largest: bool) -> Iterator[Stage]:
    for route in (routes.BY_COLUMNS, routes.STRIDED):
        yield Stage("layout", partial(Trial.same_in_layout, route=route), cases.central())


def _symmetry(cases: Cases, largest: bool) -> Iterator[Stage]:
    yield Stage("symmetry", Trial.symmetric, cases.dense_pairs())


def _psd(cases: Cases, largest: bool) -> Iterator[Stage]:
    yield Stage("psd", definite, cases.sweep())
    subject = cases.region.subject
    if subject.white_noise:
        # No other check looks at the noise itself.
        route = routes.GRAM if "gram" in subject.functions else routes.ALIASED
        yield Stage("psd", partial(definite, route=route), cases.sets())
    if cases.region.dimension > 1:
        yield Stage("psd", definite, promising_balls(cases.region))


def _diagonal(cases: Cases, largest: bool) -> Iterator[Stage]:
    yield Stage("diagonal", Trial.same_diagonal, cases.sets(largest))


def _one_argument(cases: Cases, largest: bool) -> Iterator[Stage]:
    yield Stage("one-argument", partial(Trial.same_gram, route=routes.ALIASED), cases.sets())
    if "gram" in cases.region.subject.functions:
        rule = partial(Trial.same_gram, route=routes.GRAM)
        yield Stage("one-argument", rule, cases.sets(largest))


def _batch(cases: Cases, largest: bool) -> Iterator[Stage]:
    yield Stage("batch", Trial.same_in_parts, cases.batches(largest))


def _reference(cases: Cases, largest: bool) -> Iterator[Stage]:
    yield Stage("reference", matches_reference, cases.dense_pairs())


def _every_rule(cases: Cases, inputs: Iterable[Tables], tolerance: Tolerance) -> Iterator[Stage]:
    subject, pairs = cases.region.subject, list(inputs)
    sets = list(cases.merged(iter(pairs)))
    if subject.reference is not None:
        yield Stage("reference", matches_reference, pairs, tolerance)
    yield Stage("batch", Trial.same_in_parts, pairs, tolerance)
    yield Stage("symmetry", Trial.symmetric, pairs, tolerance)
    route = routes.GRAM if "gram" in subject.functions else routes.ALIASED
    yield Stage("one-argument", partial(Trial.same_gram, route=route), sets, tolerance)
    if "diag" in subject.functions:
        yield Stage("diagonal", Trial.same_diagonal, sets, tolerance)
    yield Stage("psd", definite, sets, tolerance)


def _is_invariant(cases: Cases, shift: float = 0.0, factor: float = 1.0) -> bool:
    """Whether the kernel ignores this mild change, to nearly the last bit."""
    trial, inputs = Trial(cases.region, _ACCURATE), list(cases.dyadic())
    moved = list(cases.dyadic(-shift * factor, factor))
    try:
        agree = not any(trial.invariant(tables, shift, factor) for tables in inputs)
    except (Incident, OutOfRangeError):
        return False
    return agree and bool(inputs) and len(moved) == len(inputs)


def _far(cases: Cases) -> list[float]:
    """Distances up to where eps·distance² passes the length scale's square."""
    exponents = (13, 20, 27) if cases.region.subject.eps < 1e-10 else (7, 10, 13)
    return [cases.region.length * 2.0**exponent for exponent in exponents]


def _large_offset(cases: Cases, largest: bool) -> Iterator[Stage]:
    length = cases.region.length
    stationary = all(_is_invariant(cases, shift=-steps * length) for steps in (0.75, 2.5))
    for shift in reversed(_far(cases)):
        if stationary:
            rule = partial(Trial.invariant, shift=shift)
            yield Stage("batch", rule, cases.dyadic(shift), _STABLE)
        yield from _every_rule(cases, cases.dyadic(shift), _STABLE)


def _far_outlier(cases: Cases, largest: bool) -> Iterator[Stage]:
    for distance in reversed(_far(cases)):
        yield from _every_rule(cases, cases.with_outlier(distance), _STABLE)


def _tiny_norms(cases: Cases, largest: bool) -> Iterator[Stage]:
    tolerance = replace(_STABLE, relative=True)
    scale_free = all(_is_invariant(cases, factor=factor) for factor in (0.5, 8.0))
    # The fourth powers of these are still normal numbers.
    for exponent in (30, 60, 100) if cases.region.subject.eps < 1e-10 else (14, 27):
        if scale_free:
            rule = partial(Trial.invariant, factor=2.0**exponent)
            yield Stage("batch", rule, cases.dyadic(factor=2.0**-exponent), tolerance)
        yield from _every_rule(cases, cases.tiny(2.0**-exponent), tolerance)
    zero = np.zeros((1, cases.region.dimension))
    yield from _every_rule(cases, cases.region.cases(zero, zero), tolerance)


def _integer_inputs(cases: Cases, largest: bool) -> Iterator[Stage]:
    for dtype in ("uint8", "int16", "int32", "int64"):
        message = f"points of type {dtype} give other values than the same points as floats"
        rule = partial(Trial.same_by_route, route=routes.as_type(dtype), message=message)
        yield Stage("determinism", rule, cases.integers(dtype))


def _accuracy(cases: Cases, largest: bool) -> Iterator[Stage]:
    yield from _every_rule(cases, cases.central(), _ACCURATE)


STANDARD: dict[str, Plan] = {
    "determinism": _determinism,
    "layout": _layout,
    "symmetry": _symmetry,
    "psd": _psd,
    "diagonal": _diagonal,
    "one-argument": _one_argument,
    "batch": _batch,
    "reference": _reference,
}
STRICT: dict[str, Plan] = {
    "large-offset": _large_offset,
    "far-outlier": _far_outlier,
    "tiny-norms": _tiny_norms,
    "integer-inputs": _integer_inputs,
    "accuracy": _accuracy,
}
