"""`check_family`: the checks of a kernel across its parameters, their gradients, and batches."""

import inspect
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Any

import numpy as np

from rkhs_ref.core.errors import InputError
from rkhs_ref.testing.engine.case import Finding, Stage, Tables
from rkhs_ref.testing.engine.options import named_rng, require_function
from rkhs_ref.testing.engine.report import Report
from rkhs_ref.testing.engine.search import lists_checks
from rkhs_ref.testing.families.batches import Batch, shapes
from rkhs_ref.testing.families.family import Family
from rkhs_ref.testing.families.gradients import SHARES, Sweep
from rkhs_ref.testing.families.parameters import ParameterRange, read_parameters, settings
from rkhs_ref.testing.kernels.cases import Cases
from rkhs_ref.testing.kernels.check import check_kernel, kernel_checks
from rkhs_ref.testing.kernels.examine import examine
from rkhs_ref.testing.kernels.hints import hints
from rkhs_ref.testing.kernels.options import Options, accepts
from rkhs_ref.testing.kernels.plan import STRICT
from rkhs_ref.testing.kernels.sample import Sample

# Each check, with the argument that it needs.
_OWN = {
    "parameter-gradient": "grad",
    "parameter-batch": "batch",
    "parameter-batch-diagonal": "batch_diag",
}
# These faults do not come and go with a parameter's value, so a few members are enough.
_STRUCTURAL = ("determinism", "layout", "batch", *STRICT)
# Past this many settings, the dimensions take turns.
_IN_EVERY_DIMENSION = 8


def family_checks(**options: Any) -> list[str]:
    return [*kernel_checks(options.get("profile", "standard"), per_dimension=True), *_OWN]


@lists_checks(lambda options: family_checks(**options))
def check_family(
    make: Callable[..., Any],
    parameters: Mapping[str, Any],
    *,
    per_feature: Sequence[str] = (),
    reference: Callable[..., Any] | None = None,
    grad: Callable[..., Any] | None = None,
    batch: Callable[..., Any] | None = None,
    batch_diag: Callable[..., Any] | None = None,
    **options: Any,
) -> Report:
    """Search for parameters and inputs at which make(**values) is not a kernel's fn(X, Y).

    Each parameter has a range (low, high), ends included, or a list of choices. A range named in
    `per_feature` has one value a feature. `make` may return a dictionary of "fn" and other options
    of `check_kernel`, to which any further options here go too.

    reference(**values) is the kernel to match. grad(X, Y, **values) is a dictionary of ∂k/∂name.
    batch(X, Y, **arrays) has shape (B, n, m) and batch_diag(X, **arrays) has (B, n), for arrays of
    B values.
    """
    require_function("make", make, "make(**values)")
    given = {"reference": reference, "grad": grad, "batch": batch, "batch_diag": batch_diag}
    for name, function in given.items():
        if function is not None:
            require_function(name, function, f"{name}(…, **values)")
    functions = {"parameter_grad": grad, "batch": batch, "batch_diag": batch_diag}
    family = Family(
        _kernel_options(make, options),
        read_parameters(parameters, per_feature),
        reference,
        {name: function for name, function in functions.items() if function is not None},
    )
    if not accepts(make, *([1] if family.shared.per_dimension else []), **parameters):
        first = "the dimension, then " if family.shared.per_dimension else ""
        raise InputError(f"make must take {first}the parameters {list(parameters)} by name")
    members = _members(family)
    if family.functions and any(cases.region.subject.outputs.count > 1 for cases in members):
        raise InputError("with outputs, there can be no grad, batch or batch_diag")
    usual, others = members[: len(family.shared.dims)], members[len(family.shared.dims) :]
    few = usual + others[:: -max(1, len(others) // 3)]
    own = {
        "grad": _gradient_stages(family, members),
        "batch": _batch_stages(family, "batch", few),
        "batch_diag": _batch_stages(family, "batch_diag", few),
    }
    search = examine(
        family_checks(**options),
        lambda check: few if check in _STRUCTURAL else members,
        family.notes,
        [
            (check, own[name] if given[name] else f"no {name} was given")
            for check, name in _OWN.items()
        ],
    )
    return search.report(*dict.fromkeys(family.notes), hints=partial(_hints, family, members))


def _kernel_options(make: Callable[..., Any], options: Mapping[str, Any]) -> Options:
    try:
        bound = inspect.signature(check_kernel).bind(make, **options)
    except TypeError as error:
        raise InputError(f"check_family {error}") from None
    bound.apply_defaults()
    return Options(**bound.arguments)


def _members(family: Family) -> list[Cases]:
    """By setting, the ordinary one first, and then by dimension."""
    dims, seed = family.shared.dims, family.shared.seed
    members: list[Cases] = []
    by_dimension = (settings(family.parameters, d, named_rng(seed, "settings", d)) for d in dims)
    for turn, row in enumerate(zip(*by_dimension, strict=True)):
        pairs = list(zip(row, dims, strict=True))
        # Indefiniteness shows first in the highest dimension.
        for values, d in (
            pairs if turn < _IN_EVERY_DIMENSION else (pairs[turn % len(dims)], pairs[-1])
        ):
            region = family.region(values, d)
            if region and all(region is not cases.region for cases in members):
                largest = turn == 0 and d == dims[:2][-1] and region.subject.outputs.count == 1
                members.append(Cases(region, seed, largest, family.simpler_regions))
    if not members:
        raise InputError(
            f"dims is {tuple(dims)}, but the reference or active_dims take none of them"
        )
    return members


def _gradient_stages(family: Family, members: list[Cases]) -> Iterator[Stage[Sample]]:
    ranges = {
        name: one for name, one in family.parameters.items() if isinstance(one, ParameterRange)
    }
    for cases in members:
        for name, span in ranges.items():
            for share in SHARES:
                yield Sweep(family, name, span, share), _samples(cases, _gradient_points(cases))


def _gradient_points(cases: Cases) -> Iterator[Tables]:
    """Sets with repeats, at the length scale and within it."""
    return islice(cases.central(), 0, 4, 2)


def _batch_stages(family: Family, function: str, members: list[Cases]) -> Iterator[Stage[Sample]]:
    for cases in members:
        for size in sorted({1, 2, 3, min(cases.region.dimension, 32)}):
            yield (
                Batch(family, function, size),
                _samples(cases, shapes(cases, size, 2 if function == "batch" else 1)),
            )


def _samples(cases: Cases, inputs: Iterator[Tables]) -> Iterator[Sample]:
    return (
        Sample(cases.region, tables, simpler_regions=cases.simpler_regions) for tables in inputs
    )


def _hints(
    family: Family, members: list[Cases], check: str, finding: Finding[Sample]
) -> Iterator[str]:
    region, rule = finding.case.region, finding.rule
    if isinstance(rule, Sweep):
        alike = [cases for cases in members if cases.region.dimension == region.dimension]
        yield from rule.hints(
            [one for cases in alike for one in _samples(cases, _gradient_points(cases))]
        )
    elif isinstance(rule, Batch):
        yield from rule.hints(finding.case)
    elif finding.violation.message.split()[0] not in family.functions:
        values = region.subject.parameters
        usual = {name: one.ordinary(region.dimension) for name, one in family.parameters.items()}
        ordinary = family.region(usual, region.dimension) is region
        # What holds at other values only is no trait of the whole family.
        if ordinary or check not in ("psd", "exception", "finite"):
            options = family.options(values, region.dimension)
            if check in ("exception", "shape") and not any(
                isinstance(one, np.ndarray) for one in values.values()
            ):
                options = replace(options, dims=family.shared.dims)
            yield from hints(options, check, finding)
