"""Which rules each named check applies to which inputs."""

from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import NamedTuple, TypeAlias

import numpy as np

from rkhs_ref.testing.engine.case import Rule, Stage, Tables
from rkhs_ref.testing.engine.search import Search
from rkhs_ref.testing.kernels import comparisons, derivatives, limits, spectrum
from rkhs_ref.testing.kernels.cases import Cases
from rkhs_ref.testing.kernels.definiteness import definite, large_lattices
from rkhs_ref.testing.kernels.reference import matches_reference
from rkhs_ref.testing.kernels.sample import Sample
from rkhs_ref.testing.probing import routes
from rkhs_ref.testing.probing.allowance import ORDINARY, Tolerance

_STABLE = Tolerance(expansion=False)
_ACCURATE = Tolerance(tight=True, expansion=False)


class PlanStep(NamedTuple):
    # The standard check whose rule this is. Once that has failed, strict checks leave it out.
    origin: str
    rule: Rule[Sample]
    inputs: Iterable[Tables]
    tolerance: Tolerance = ORDINARY


Plan: TypeAlias = Callable[[Cases], Iterator[PlanStep]]


def stages(
    check: str, dimensions: Iterable[Cases], without: Collection[str] = ()
) -> Iterator[Stage[Sample]]:
    for cases in dimensions:
        for step in () if lacking(check, cases) else (STANDARD | OPTIONAL | STRICT)[check](cases):
            if step.origin not in without:
                far, simpler = check in STRICT, cases.simpler_regions
                yield (
                    step.rule,
                    (
                        Sample(cases.region, tables, step.tolerance, far, simpler)
                        for tables in step.inputs
                    ),
                )


def lacking(check: str, cases: Cases) -> str | None:
    """Why the check does not apply to this subject."""
    subject = cases.region.subject
    given = {
        **subject.functions,
        "reference": subject.reference,
        "active_dims": subject.active_dims,
    }
    if check in NEEDS and given.get(NEEDS[check]) is None:
        return f"no {NEEDS[check]} was given"
    if check == "ignored-columns" and len(set(subject.active_dims or ())) == subject.dimension:
        return "every column is active"
    if check in ("layout", "one-argument", "batch") and subject.pointwise and "gram" not in given:
        return "fn takes single points"
    return None


def _determinism(cases: Cases) -> Iterator[PlanStep]:
    for route, message in [
        (routes.AGAIN, "two equal calls give different values"),
        (routes.REFILLED, "values of an earlier call come back when its arrays are refilled"),
        (routes.KEPT, "a later call overwrites an earlier result"),
    ]:
        rule = partial(comparisons.same_by_route, route=route, message=message)
        yield PlanStep("determinism", rule, cases.central(), Tolerance(tight=True))
        # Randomness inflates the measured allowance, which points that lie apart do not need.
        yield PlanStep("determinism", rule, islice(cases.pairs(), 1), _ACCURATE)


def _layout(cases: Cases) -> Iterator[PlanStep]:
    for route in (routes.BY_COLUMNS, routes.STRIDED):
        yield PlanStep("layout", partial(comparisons.same_in_layout, route=route), cases.central())


def _symmetry(cases: Cases) -> Iterator[PlanStep]:
    yield PlanStep("symmetry", comparisons.symmetric, cases.dense_pairs())


def _psd(cases: Cases) -> Iterator[PlanStep]:
    yield PlanStep("psd", definite, cases.sweep())
    subject = cases.region.subject
    if subject.white_noise:
        # No other check looks at the noise itself.
        route = routes.GRAM if "gram" in subject.functions else routes.ALIASED
        yield PlanStep("psd", partial(definite, route=route), cases.sets())
    yield PlanStep("psd", definite, cases.distant())
    yield PlanStep("psd", definite, large_lattices(cases.region))


def _diagonal(cases: Cases) -> Iterator[PlanStep]:
    yield PlanStep("diagonal", comparisons.same_diagonal, cases.sets())


def _one_argument(cases: Cases) -> Iterator[PlanStep]:
    yield PlanStep(
        "one-argument", partial(comparisons.same_gram, route=routes.ALIASED), cases.sets()
    )
    if "gram" in cases.region.subject.functions:
        rule = partial(comparisons.same_gram, route=routes.GRAM)
        yield PlanStep("one-argument", rule, cases.sets())


def _batch(cases: Cases) -> Iterator[PlanStep]:
    yield PlanStep("batch", comparisons.same_in_parts, cases.batches())


def _reference(cases: Cases) -> Iterator[PlanStep]:
    yield PlanStep("reference", matches_reference, cases.dense_pairs())


def _derivative(route: routes.Route, cases: Cases) -> Iterator[PlanStep]:
    yield PlanStep("", partial(derivatives.integrates, route), derivatives.segments(cases))
    special = list(limits.special_pairs(cases))
    for step in limits.steps(cases.region):
        yield PlanStep("", partial(limits.meets_its_limit, route, step), special)
    yield PlanStep("", partial(derivatives.same_in_parts, route), derivatives.shapes(cases))


def _spectrum(cases: Cases) -> Iterator[PlanStep]:
    return (PlanStep("", rule, inputs) for rule, inputs in spectrum.stages(cases))


def _ignored_columns(cases: Cases) -> Iterator[PlanStep]:
    yield PlanStep("", comparisons.ignores_columns, cases.pairs())


def _every_rule(cases: Cases, inputs: Iterable[Tables], tolerance: Tolerance) -> Iterator[PlanStep]:
    subject, pairs = cases.region.subject, list(inputs)
    sets = list(cases.merged(iter(pairs)))
    if subject.reference is not None:
        yield PlanStep("reference", matches_reference, pairs, tolerance)
    yield PlanStep("batch", comparisons.same_in_parts, pairs, tolerance)
    yield PlanStep("symmetry", comparisons.symmetric, pairs, tolerance)
    route = routes.GRAM if "gram" in subject.functions else routes.ALIASED
    yield PlanStep("one-argument", partial(comparisons.same_gram, route=route), sets, tolerance)
    if "diag" in subject.functions:
        yield PlanStep("diagonal", comparisons.same_diagonal, sets, tolerance)
    yield PlanStep("psd", definite, sets, tolerance)


def _is_invariant(cases: Cases, shift: float = 0.0, factor: float = 1.0) -> bool:
    """Whether the kernel ignores this mild change, to nearly the last bit."""
    samples = [Sample(cases.region, tables, _ACCURATE) for tables in cases.dyadic()]
    search = Search[Sample]()
    found = search.first([(partial(comparisons.invariant, shift=shift, factor=factor), samples)])
    return not found and 0 < search.judged == len(samples) == len(
        [*cases.dyadic(-shift * factor, factor)]
    )


def _far(cases: Cases) -> list[float]:
    """Distances up to where eps·distance² passes the length scale's square."""
    exponents = (13, 20, 27) if cases.region.subject.eps < 1e-10 else (7, 10, 13)
    return [cases.region.scales.length * 2.0**exponent for exponent in exponents]


def _large_offset(cases: Cases) -> Iterator[PlanStep]:
    length = cases.region.scales.length
    stationary = all(_is_invariant(cases, shift=-steps * length) for steps in (0.75, 2.5))
    for shift in reversed(_far(cases)):
        if stationary:
            rule = partial(comparisons.invariant, shift=shift)
            yield PlanStep("batch", rule, cases.dyadic(shift), _STABLE)
        yield from _every_rule(cases, cases.dyadic(shift), _STABLE)


def _far_outlier(cases: Cases) -> Iterator[PlanStep]:
    for distance in reversed(_far(cases)):
        yield from _every_rule(cases, cases.with_outlier(distance), _STABLE)


def _tiny_norms(cases: Cases) -> Iterator[PlanStep]:
    tolerance = replace(_STABLE, relative=True)
    scale_free = all(_is_invariant(cases, factor=factor) for factor in (0.5, 8.0))
    # The fourth powers of these are still normal numbers.
    for exponent in (30, 60, 100) if cases.region.subject.eps < 1e-10 else (14, 27):
        if scale_free:
            rule = partial(comparisons.invariant, factor=2.0**exponent)
            yield PlanStep("batch", rule, cases.dyadic(factor=2.0**-exponent), tolerance)
        yield from _every_rule(cases, cases.tiny(2.0**-exponent), tolerance)
    zero = np.zeros((1, cases.region.dimension))
    yield from _every_rule(cases, cases.region.cases(zero, zero), tolerance)


def _integer_inputs(cases: Cases) -> Iterator[PlanStep]:
    """Only types and points at which NumPy's own differences and squared distances are right."""
    for dtype in ("int32", "int64"):
        yield PlanStep("determinism", same_as_type(dtype), cases.integers(dtype, close=True))


def same_as_type(dtype: str) -> Rule[Sample]:
    message = f"points of type {dtype} give other values than the same points as floats"
    return partial(comparisons.same_by_route, route=routes.as_type(dtype), message=message)


def _accuracy(cases: Cases) -> Iterator[PlanStep]:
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
# These are listed only for a subject that has what they need.
OPTIONAL: dict[str, Plan] = {
    "gradient": partial(_derivative, routes.GRAD),
    "mixed-derivative": partial(_derivative, routes.MIXED),
    "spectral-density": _spectrum,
    "ignored-columns": _ignored_columns,
}
NEEDS = {
    "diagonal": "diag",
    "reference": "reference",
    "gradient": "grad",
    "mixed-derivative": "mixed",
    "spectral-density": "spectral_density",
    "ignored-columns": "active_dims",
}
STRICT: dict[str, Plan] = {
    "large-offset": _large_offset,
    "far-outlier": _far_outlier,
    "tiny-norms": _tiny_norms,
    "accuracy": _accuracy,
    "integer-inputs": _integer_inputs,
}
