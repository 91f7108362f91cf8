"""The rule that no weights v have vᵀKv < 0."""

import math
from collections.abc import Iterator
from fractions import Fraction
from functools import partial

import numpy as np

from rkhs_ref.core.arithmetic.arrays import FloatArray, IndexArray
from rkhs_ref.core.arithmetic.exact import over_common_denominator
from rkhs_ref.search.indefinite.directions import heaviest_rows, lowest_direction, whole_multiples
from rkhs_ref.search.indefinite.sweep import promising_lattices
from rkhs_ref.testing.engine.calling import UnjudgedError
from rkhs_ref.testing.engine.case import Tables, Violation
from rkhs_ref.testing.engine.text import array_source, counted, rounded_up
from rkhs_ref.testing.kernels.sample import Sample
from rkhs_ref.testing.probing.allowance import ORDINARY
from rkhs_ref.testing.probing.region import Region
from rkhs_ref.testing.probing.routes import COPIED, PLAIN, Route


def definite(sample: Sample, route: Route = COPIED) -> Violation | None:
    """If each entry of K is within A of a PSD matrix's, then vᵀKv ≥ −|v|ᵀA|v|."""
    (X,), region = sample.tables, sample.region
    conditional = region.subject.conditionally_psd
    K = sample.call(route)
    flat = sample.tolerance.flat(region, K)
    lowest = lowest_direction(K, flat, conditional)
    if lowest is None or -lowest @ K @ lowest <= flat * np.abs(lowest).sum() ** 2:
        return None
    allowance = sample.tolerance.entries(region, X, X, K)
    direction = lowest_direction(K, allowance.diagonal(), conditional)
    if direction is None:
        return None

    def severity(v: FloatArray) -> float:
        return float(-v @ K @ v / (np.abs(v) @ allowance @ np.abs(v)))

    if not (best := severity(direction)) > 1:
        return None
    for v in whole_multiples(direction, conditional):
        allowed = rounded_up(float(np.abs(v) @ allowance @ np.abs(v)))
        if severity(v) >= best / 2 and -v @ K @ v > allowed:
            kind = "conditionally positive" if conditional else "positive"
            claim = f"assert v @ np.asarray({route.source}, float) @ v >= {-allowed!r}"
            return Violation(
                severity(v),
                f"k is not {kind} semi-definite in {counted(X.shape[1], 'dimension')}",
                {"v'Kv": f"{v @ K @ v:.4g}; rounding explains at most {allowed:g}"},
                [f"v = {array_source(v)}", claim],
                leads=[(X[rows],) for rows in heaviest_rows(direction)],
                witness={"points": X, "weights": v},
                confirm=partial(_is_below, K, v, -allowed),
            )
    return None


def large_lattices(region: Region) -> Iterator[Tables]:
    def values(design: FloatArray, rows: IndexArray) -> FloatArray | None:
        X = region.place(design)
        try:
            return region.subject.call(PLAIN, X[rows], X) if len(X) == len(design) else None
        except UnjudgedError:
            return None

    noise, conditional = ORDINARY.share(region), region.subject.conditionally_psd
    for design in promising_lattices(values, region.scales, noise, conditional):
        yield from region.cases(design)


def _is_below(K: FloatArray, v: FloatArray, limit: float) -> bool:
    exact, weights = over_common_denominator(K, math.inf), v.astype(np.int64).astype(object)
    return exact is not None and Fraction(weights @ exact[0] @ weights, exact[1]) < limit
