"""`check_kernel`: the caller's options in, a report out."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import DTypeLike

from rkhs_ref.core import inputs
from rkhs_ref.core.errors import InputError
from rkhs_ref.core.kernels.base import Kernel
from rkhs_ref.testing.calling import checked_seed, require_function, whole_numbers
from rkhs_ref.testing.kernels.cases import Cases
from rkhs_ref.testing.kernels.domains import DOMAINS, DomainLike, as_domain
from rkhs_ref.testing.kernels.hints import hints
from rkhs_ref.testing.kernels.hunt import Hunt
from rkhs_ref.testing.kernels.plan import STANDARD, STRICT
from rkhs_ref.testing.kernels.region import Region, takes
from rkhs_ref.testing.kernels.routes import PLAIN
from rkhs_ref.testing.kernels.subject import CALL_RULES, Subject
from rkhs_ref.testing.report import Failure, Report

Profile: TypeAlias = Literal["standard", "strict"]

MAX_DIMENSION = 1000
_NO_VALUES = "no call gave values to judge"


def check_kernel(
    fn: Callable[..., Any],
    dims: Sequence[int] = (1, 2, 3, 5),
    reference: Kernel | Callable[..., Any] | None = None,
    dtype: DTypeLike = np.float64,
    profile: Profile = "standard",
    *,
    gram: Callable[..., Any] | None = None,
    diag: Callable[..., Any] | None = None,
    domain: DomainLike = "real",
    white_noise: bool = False,
    conditionally_psd: bool = False,
    seed: int = 0,
) -> Report:
    """Search for inputs on which fn(X, Y), the matrix of k(x, y), is not a kernel's.

    `gram(X)` and `diag(X)` are the implementation's shortcuts, if it has any. `domain` is "real",
    "non-negative", "positive", "sphere", "simplex", a pair (low, high), or a function that
    projects points on the domain. With `white_noise`, values for equal points may depend on how
    they are asked for. With `conditionally_psd`, only weights that sum to 0 are tried.
    """
    checks = kernel_checks(profile)
    functions = {"fn": fn, "gram": gram, "diag": diag, "reference": reference}
    given = {name: item for name, item in functions.items() if item is not None or name == "fn"}
    for name, function in given.items():
        require_function(name, function, f"{name}({'X' if name in ('gram', 'diag') else 'X, Y'})")
    subject = Subject(
        given,  # type: ignore[arg-type]
        float_type(dtype),
        reference,
        inputs.flag("white_noise", white_noise),
        inputs.flag("conditionally_psd", conditionally_psd),
    )
    with np.errstate(all="ignore"):
        dimensions, notes = survey(subject, dims, domain, seed)
        results = _standard(subject, dimensions)
        if profile == "strict":
            results |= _strict(subject, dimensions, results)
    if subject.precision != subject.dtype:
        notes.append(f"{subject.dtype} points gave {subject.precision} values, judged as such")
    return Report.of({check: results[check] for check in checks}, *notes)


def kernel_checks(profile: str = "standard") -> list[str]:
    if profile not in ("standard", "strict"):
        raise InputError(f"profile is {inputs.shown(profile)}, but must be 'standard' or 'strict'")
    return [*CALL_RULES, *STANDARD, *(STRICT if profile == "strict" else ())]


def float_type(dtype: DTypeLike) -> np.dtype[Any]:
    try:
        if (kind := np.dtype(dtype)) in (np.float32, np.float64):
            return kind
    except (TypeError, ValueError):
        pass
    raise InputError(f"dtype is {inputs.shown(dtype)}, but must be np.float64 or np.float32")


def survey(
    subject: Subject, dims: Sequence[int], domain: DomainLike, seed: int
) -> tuple[list[Cases], list[str]]:
    """The cases of each dimension, and notes on whatever they leave out."""
    wanted, space = whole_numbers("dims", dims, MAX_DIMENSION), as_domain(domain)
    seed, reference, notes = checked_seed(seed), subject.reference, []
    if isinstance(reference, Kernel):
        usable = [d for d in wanted if takes(reference, np.ones((1, d)))]
        if not usable:
            raise InputError(f"dims is {inputs.shown(dims)}, but {reference!r} takes none of them")
        if usable != wanted:
            notes.append(f"the reference takes only the dimensions {usable}")
        if space == DOMAINS["real"] and not takes(reference, -np.ones((1, usable[0]))):
            space = DOMAINS["non-negative"]
            notes.append("the reference takes only non-negative points")
        wanted = usable
    regions = [Region.of(subject, space, dimension) for dimension in wanted]
    if not all(region.has_origin for region in regions):
        notes.append("k is not defined at the zero vector, which only the strict profile tries")
    return [Cases(region, seed) for region in regions], notes


def _standard(subject: Subject, dimensions: list[Cases]) -> dict[str, Failure | str | None]:
    missing = {"diagonal": "diag", "reference": "reference"}
    results: dict[str, Failure | str | None] = {}
    hunt = Hunt()
    for check, plan in STANDARD.items():
        if check in missing and missing[check] not in subject.functions:
            results[check] = f"no {missing[check]} was given"
        else:
            hunt.judged = 0
            results[check] = hunt.run(check, plan, dimensions) or (
                None if hunt.judged else _NO_VALUES
            )
    for check in CALL_RULES:
        results[check] = hunt.incident_failure(check) if check in hunt.incidents else None
    return {
        check: result.hinting(*hints(result, dimensions)) if isinstance(result, Failure) else result
        for check, result in results.items()
    }


def _strict(
    subject: Subject, dimensions: list[Cases], standard: dict[str, Failure | str | None]
) -> dict[str, Failure | str | None]:
    failed = [check for check, result in standard.items() if isinstance(result, Failure)]
    results: dict[str, Failure | str | None] = {}
    for check, plan in STRICT.items():
        hunt, with_origin = Hunt(far=True), check == "tiny-norms"
        regions = [
            replace(cases, region=replace(cases.region, has_origin=True)) if with_origin else cases
            for cases in dimensions
        ]
        result = hunt.run(check, plan, regions, without=failed)
        if result is None and (new := [rule for rule in hunt.incidents if rule not in failed]):
            result = replace(hunt.incident_failure(new[0]), check=check)
        results[check] = result or (None if hunt.judged else _NO_VALUES)
    if subject.precision != subject.dtype and not isinstance(results["accuracy"], Failure):
        results["accuracy"] = _lost_precision(subject, dimensions[0])
    return results


def _lost_precision(subject: Subject, cases: Cases) -> Failure:
    X = Y = cases.region.place(np.ones((2, cases.region.dimension)) * [[1], [2]])
    return Failure(
        "accuracy",
        f"{subject.dtype} points give {subject.precision} values",
        {"X": X, "Y": Y},
        {},
        subject.snippet((X, Y), [f"assert np.asarray({PLAIN.source}).dtype == X.dtype"]),
    )
