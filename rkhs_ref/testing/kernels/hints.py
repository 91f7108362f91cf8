"""What a failure suggests: a trait to declare, or a convention that differs."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import numpy as np

from rkhs_ref.search.indefinite.domains import DOMAINS
from rkhs_ref.testing.engine.calling import UnjudgedError
from rkhs_ref.testing.engine.case import Finding
from rkhs_ref.testing.engine.search import Search
from rkhs_ref.testing.engine.text import counted
from rkhs_ref.testing.kernels.cases import Cases
from rkhs_ref.testing.kernels.plan import STANDARD, STRICT, stages
from rkhs_ref.testing.kernels.reference import convention
from rkhs_ref.testing.kernels.sample import Sample
from rkhs_ref.testing.probing.region import Region
from rkhs_ref.testing.probing.routes import PLAIN


def hints(dimensions: list[Cases], check: str, finding: Finding[Sample]) -> Iterator[str]:
    """What the caller may have meant to declare."""
    if check in STRICT:
        return
    points, region = finding.case.tables, finding.case.region
    lower = [cases for cases in dimensions if cases.region.dimension < region.dimension]
    cases, subject = dimensions[len(lower)], region.subject

    def passes(other: Region) -> bool:
        search = Search[Sample](look_ahead=0)
        found = search.first(
            stages(check if check in STANDARD else "psd", [replace(cases, region=other)])
        )
        return not (found or search.broken) and search.judged > 0

    if check in ("psd", "exception", "shape", "finite") and lower:
        dims = tuple(each.region.dimension for each in lower)
        found = counted(dims[0], "dimension") if len(dims) == 1 else f"the dimensions {list(dims)}"
        yield f"No violation was found in {found}. If k is meant only for that, pass dims={dims}."
    negative = any((table < 0).any() for table in points) and region.domain == DOMAINS["real"]
    if check in ("psd", "exception", "finite") and negative:
        for name in ("non-negative", "positive"):
            if passes(Region.of(subject, DOMAINS[name], region.dimension)):
                yield f'If k is meant only for {name} points, pass domain="{name}".'
                break
    weights = np.asarray((finding.violation.witness or {}).get("weights", 0))
    one_sided = 2 * abs(weights.sum()) > np.abs(weights).sum()
    if one_sided and passes(replace(region, subject=replace(subject, conditionally_psd=True))):
        yield "If k is meant only for weights that sum to 0, pass conditionally_psd=True."
    noisy = replace(region, subject=replace(subject, white_noise=True))
    if check in ("one-argument", "diagonal") and passes(noisy):
        yield "Only values for equal points differ. If that is by design, pass white_noise=True."
    if check in STANDARD and subject.precision == np.float64:
        coarse = replace(subject)
        coarse.precision = np.dtype(np.float32)
        if _has_short_values(cases) and passes(replace(region, subject=coarse)):
            yield "The values are float32 numbers. If that is by design, pass dtype=np.float32."
    if check == "reference":
        samples = [Sample(region, tables) for tables in (*islice(cases.central(), 4), points)]
        yield from filter(None, [convention(samples)])


def _has_short_values(cases: Cases) -> bool:
    try:
        values = cases.region.subject.call(PLAIN, *next(cases.pairs()))
    except UnjudgedError:
        return False
    fits = [np.array_equal(values, values.astype(kind)) for kind in (np.float16, np.float32)]
    return fits == [False, True]
