"""`check_kernel`: the caller's options in, a report out."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import DTypeLike

from rkhs_ref.core import inputs
from rkhs_ref.core.errors import InputError
from rkhs_ref.core.kernels.base import Kernel
from rkhs_ref.search.indefinite.domains import DomainLike
from rkhs_ref.testing.engine.case import Finding, Stage, Violation
from rkhs_ref.testing.engine.options import checked_seed, float_type, require_function
from rkhs_ref.testing.engine.report import Report
from rkhs_ref.testing.engine.search import CALL_RULES, Search, lists_checks
from rkhs_ref.testing.kernels.cases import Cases
from rkhs_ref.testing.kernels.comparisons import leaves_inputs
from rkhs_ref.testing.kernels.hints import hints
from rkhs_ref.testing.kernels.plan import STANDARD, STRICT, stages
from rkhs_ref.testing.kernels.sample import Sample
from rkhs_ref.testing.probing.region import survey
from rkhs_ref.testing.probing.routes import PLAIN
from rkhs_ref.testing.probing.subject import Subject

Profile: TypeAlias = Literal["standard", "strict"]


def kernel_checks(profile: str = "standard") -> list[str]:
    if profile not in ("standard", "strict"):
        raise InputError(f"profile is {inputs.shown(profile)}, but must be 'standard' or 'strict'")
    return [*CALL_RULES, "inputs-unchanged", *STANDARD, *(STRICT if profile == "strict" else ())]


@lists_checks(lambda options: kernel_checks(options.get("profile", "standard")))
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
    seed, (regions, notes) = checked_seed(seed), survey(subject, dims, domain)
    # The largest batches go to one dimension, and not to 1, where rows and columns look alike.
    dimensions = [Cases(region, seed, region is regions[:2][-1]) for region in regions]
    search = Search[Sample](results={"inputs-unchanged": None})
    for check in STANDARD:
        needed = {"diagonal": "diag", "reference": "reference"}.get(check, "fn")
        search.run(
            check, stages(check, dimensions) if needed in given else f"no {needed} was given"
        )
    search.results["inputs-unchanged"] = search.first(_mutations(dimensions))
    failed = [
        *search.broken,
        *(key for key, one in search.results.items() if isinstance(one, Finding)),
    ]
    for check in filter(STRICT.__contains__, checks):
        search.results[check] = _strict(check, dimensions, failed)
    if subject.precision != subject.dtype:
        notes.append(f"{subject.dtype} points gave {subject.precision} values, judged as such")
    return search.report(*notes, hints=partial(hints, dimensions))


def _mutations(dimensions: list[Cases]) -> Iterator[Stage[Sample]]:
    """The first call in each dimension that was seen to change its arguments."""
    for region in (cases.region for cases in dimensions):
        seen = (
            call for call in region.subject.mutations if call[1][0].shape[1] == region.dimension
        )
        for route, tables in islice(seen, 1):
            yield partial(leaves_inputs, route=route), [Sample(region, tables)]


def _strict(check: str, dimensions: list[Cases], failed: list[str]) -> Finding[Sample] | str | None:
    """A call that breaks a rule only on this check's inputs is this check's failure."""
    if check == "tiny-norms":
        dimensions = [
            replace(one, region=replace(one.region, has_origin=True)) for one in dimensions
        ]
    search, region = Search[Sample](), dimensions[0].region
    search.run(check, stages(check, dimensions, failed))
    found = [
        search.results[check],
        *(search.broken[key] for key in search.broken if key not in failed),
    ]
    if region.subject.mutations and "inputs-unchanged" not in failed:
        found.append(search.first(_mutations(dimensions)))
        region.subject.mutations.clear()
    if check == "accuracy" and region.subject.precision != region.subject.dtype:
        message = f"{region.subject.dtype} points give {region.subject.precision} values"
        lost = Violation(1.0, message, {}, [f"assert np.asarray({PLAIN.source}).dtype == X.dtype"])
        found.append(Finding(lambda _: lost, Sample(region, next(dimensions[0].pairs())), lost))
    return next((one for one in found if isinstance(one, Finding)), found[0])
