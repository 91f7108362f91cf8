"""The rule that no weights v have vᵀKv < 0."""

import math
from collections.abc import Iterator
from fractions import Fraction
from functools import partial

import numpy as np
from flint import fmpq_mat

from rkhs_ref.core.arithmetic.arrays import FloatArray, IndexArray
from rkhs_ref.core.arithmetic.exact import over_common_denominator, rationals
from rkhs_ref.search.indefinite.directions import (
    heaviest_rows,
    lowest_direction,
    monomials,
    polynomial_basis,
    whole_multiples,
)
from rkhs_ref.search.indefinite.sweep import promising_lattices
from rkhs_ref.testing.engine.calling import UnjudgedError
from rkhs_ref.testing.engine.case import Tables, Violation
from rkhs_ref.testing.engine.text import array_source, counted, rounded_up
from rkhs_ref.testing.kernels.sample import Sample
from rkhs_ref.testing.probing.allowance import ORDINARY
from rkhs_ref.testing.probing.region import PointRegion
from rkhs_ref.testing.probing.routes import COPIED, PLAIN, Route
from rkhs_ref.testing.probing.subject import Subject

# Far more than any design has points, so that no weights would be left.
_MOST_MONOMIALS = 5000


def definite(sample: Sample, route: Route = COPIED) -> Violation | None:
    """If each entry of K is within A of a PSD matrix's, then vᵀKv ≥ −|v|ᵀA|v|."""
    (X,), region, subject = sample.tables, sample.region, sample.region.subject
    K, tolerance = sample.call(route), sample.judging(route.function).tolerance
    annulled, flat = _annulled(subject, X), tolerance.flat(region, K)
    # Each output is brought to the same size, so that a small one's fault is not drowned.
    units = np.resize(
        1.0 if region.output_sizes is None or subject.order else region.output_sizes, len(K)
    )

    def lowest(allowance: FloatArray) -> FloatArray | None:
        v = lowest_direction(K / units / units[:, None], allowance.diagonal() / units**2, annulled)
        return None if v is None else v / units / np.abs(v / units).max()

    if (v := lowest(flat)) is None or -v @ K @ v <= np.abs(v) @ flat @ np.abs(v):
        return None
    allowance = tolerance.entries(region, X, X, K)
    if (direction := lowest(allowance)) is None:
        return None

    def severity(v: FloatArray) -> float:
        return float(-v @ K @ v / (np.abs(v) @ allowance @ np.abs(v)))

    if not (best := severity(direction)) > 1:
        return None
    for v in whole_multiples(direction, annulled):
        allowed = rounded_up(float(np.abs(v) @ allowance @ np.abs(v)))
        if severity(v) >= best / 2 and -v @ K @ v > allowed:
            kind = "conditionally positive" if subject.order else "positive"
            order = f" of order {subject.order}" if subject.order > 1 else ""
            matrix = subject.outputs.source(f"np.asarray({route.source}, float)", len(X))
            by_point = v.reshape(len(X), -1)
            return Violation(
                severity(v),
                f"k is not {kind} semi-definite{order} in {counted(X.shape[1], 'dimension')}",
                {"v'Kv": f"{v @ K @ v:.4g}; rounding explains at most {allowed:g}"},
                [f"v = {array_source(v)}", f"assert v @ {matrix} @ v >= {-allowed!r}"],
                leads=[
                    (X[rows],)
                    for rows in heaviest_rows(np.abs(direction).reshape(len(X), -1).max(axis=1))
                ],
                witness={
                    **subject.parameters,
                    "points": X,
                    "weights": v if len(v) == len(X) else by_point,
                },
                confirm=partial(_is_below, subject, X, K, by_point, -allowed),
            )
    return None


def large_lattices(region: PointRegion) -> Iterator[Tables]:
    def values(design: FloatArray, rows: IndexArray) -> FloatArray | None:
        X = region.place(design)
        try:
            return region.subject.call(PLAIN, X[rows], X) if len(X) == len(design) else None
        except UnjudgedError:
            return None

    subject = region.subject
    if subject.outputs.count == 1 and subject.order <= 1:
        for design in promising_lattices(
            values, region.scales, ORDINARY.share(region), subject.order == 1
        ):
            yield from region.cases(design)


def _annulled(subject: Subject, X: FloatArray) -> FloatArray | None:
    if not subject.order:
        return None
    X = subject.active(subject.as_given(X))
    if (
        math.comb(np.count_nonzero(np.ptp(X, axis=0)) + subject.order - 1, subject.order - 1)
        > _MOST_MONOMIALS
    ):
        raise UnjudgedError("there are too many polynomials of that order")
    return np.asarray(np.kron(polynomial_basis(X, subject.order), np.eye(subject.outputs.count)))


def _is_below(subject: Subject, X: FloatArray, K: FloatArray, v: FloatArray, limit: float) -> bool:
    """Whether vᵀKv < limit exactly, once v is projected so as to annul the polynomials exactly."""
    weights = fmpq_mat(rationals(v).tolist())
    if subject.order:
        X = subject.active(subject.as_given(X))
        terms = monomials(rationals(X[:, np.ptp(X, axis=0) > 0]), subject.order)
        echelon, rank = fmpq_mat(terms.T.tolist()).rref()
        P = fmpq_mat(echelon.tolist()[:rank])
        weights -= P.transpose() * (P * P.transpose()).solve(P * weights)
    numerators, denominator = weights.numer_denom()
    exact, w = (
        over_common_denominator(K, math.inf),
        np.array([*map(int, numerators.entries())], object),
    )
    return (
        exact is not None and Fraction(w @ exact[0] @ w, exact[1] * int(denominator) ** 2) < limit
    )
