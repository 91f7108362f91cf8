"""What a failure suggests: a trait to declare, or a convention that differs."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import numpy as np

from rkhs_ref.testing.kernels.cases import Cases
from rkhs_ref.testing.kernels.comparisons import Trial
from rkhs_ref.testing.kernels.domains import DOMAINS
from rkhs_ref.testing.kernels.hunt import Hunt
from rkhs_ref.testing.kernels.plan import ORDINARY, STANDARD
from rkhs_ref.testing.kernels.reference import convention
from rkhs_ref.testing.kernels.region import Region
from rkhs_ref.testing.kernels.routes import PLAIN
from rkhs_ref.testing.kernels.subject import Incident, OutOfRangeError
from rkhs_ref.testing.report import Failure
from rkhs_ref.testing.text import counted


def hints(failure: Failure, dimensions: list[Cases]) -> Iterator[str]:
    """What the caller may have meant to declare."""
    points = [table for table in failure.witness.values() if table.ndim == 2]
    lower = [cases for cases in dimensions if cases.region.dimension < points[0].shape[1]]
    cases = dimensions[len(lower)]
    region, subject = cases.region, cases.region.subject

    def passes(other: Region) -> bool:
        hunt = Hunt()
        plan = STANDARD.get(failure.check, STANDARD["psd"])
        found = hunt.run(failure.check, plan, [replace(cases, region=other)], shrinking=False)
        return not (found or hunt.incidents) and hunt.judged > 0

    if failure.check in ("psd", "exception", "shape", "finite") and lower:
        dims = tuple(each.region.dimension for each in lower)
        found = counted(dims[0], "dimension") if len(dims) == 1 else f"the dimensions {list(dims)}"
        yield f"No violation was found in {found}. If k is meant only for that, pass dims={dims}."
    negative = any((table < 0).any() for table in points) and region.domain == DOMAINS["real"]
    if failure.check in ("psd", "exception", "finite") and negative:
        for name in ("non-negative", "positive"):
            if passes(Region.of(subject, DOMAINS[name], region.dimension)):
                yield f'If k is meant only for {name} points, pass domain="{name}".'
                break
    weights = failure.witness.get("weights", np.zeros(1))
    one_sided = 2 * abs(weights.sum()) > np.abs(weights).sum()
    if one_sided and passes(replace(region, subject=replace(subject, conditionally_psd=True))):
        yield "If k is meant only for weights that sum to 0, pass conditionally_psd=True."
    noisy = replace(region, subject=replace(subject, white_noise=True))
    if failure.check in ("one-argument", "diagonal") and passes(noisy):
        yield "Only values for equal points differ. If that is by design, pass white_noise=True."
    if failure.check in STANDARD and subject.precision == np.float64:
        coarse = replace(subject)
        coarse.precision = np.dtype(np.float32)
        if _has_short_values(cases) and passes(replace(region, subject=coarse)):
            yield "The values are float32 numbers. If that is by design, pass dtype=np.float32."
    if failure.check == "reference":
        samples = [*islice(cases.central(), 4), (points[0], points[1])]
        yield from filter(None, [convention(Trial(region, ORDINARY), samples)])


def _has_short_values(cases: Cases) -> bool:
    try:
        values = cases.region.subject.call(PLAIN, *next(cases.pairs()))
    except (Incident, OutOfRangeError):
        return False
    fits = [np.array_equal(values, values.astype(kind)) for kind in (np.float16, np.float32)]
    return fits == [False, True]
