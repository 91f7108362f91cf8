"""The search for weights v with vᵀKv < 0."""

import math
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from functools import partial

import numpy as np
from scipy.linalg import eigh, lapack

from rkhs_ref.core.arithmetic.arrays import FloatArray
from rkhs_ref.core.arithmetic.exact import number_text, over_common_denominator
from rkhs_ref.testing.kernels import designs
from rkhs_ref.testing.kernels.allowance import Tolerance
from rkhs_ref.testing.kernels.comparisons import Trial
from rkhs_ref.testing.kernels.region import Region
from rkhs_ref.testing.kernels.routes import COPIED, PLAIN, Route
from rkhs_ref.testing.kernels.subject import Incident, OutOfRangeError
from rkhs_ref.testing.report import Failure
from rkhs_ref.testing.shrink import Finding, Tables
from rkhs_ref.testing.text import array_source, counted, rounded_up


def definite(trial: Trial, tables: Tables, route: Route = COPIED) -> Finding | None:
    """If each entry of K is within A of a PSD matrix's, then vᵀKv ≥ −|v|ᵀA|v|."""
    (X,), region = tables, trial.region
    conditional = region.subject.conditionally_psd
    K = trial.call(route, X)
    flat = trial.tolerance.flat(region, K)
    lowest = lowest_direction(K, np.full(len(K), flat), conditional)
    if lowest is None or -lowest @ K @ lowest <= flat * np.abs(lowest).sum() ** 2:
        return None
    allowance = trial.tolerance.entries(region, X, X, K)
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
            heaviest = np.argsort(-np.abs(direction), kind="stable")
            counts = sorted(
                {2, 3, 4, 6, *(len(X) * eighths // 8 for eighths in (2, 4, 6, 7))} - {0}
            )
            leads = tuple((X[np.sort(heaviest[:count])],) for count in counts)
            return Finding(
                tables, severity(v), partial(_confirm, trial, route, X, K, v, allowed), leads
            )
    return None


def promising_balls(region: Region) -> Iterator[Tables]:
    """A large lattice ball, at the one scale where it seems most indefinite, if there is any.

    A compactly supported formula in too many dimensions shows its fault only on hundreds of points.
    The scout takes k to be unchanged by swapping and mirroring axes, so that one row of K for each
    class of like points is enough. A wrong guess costs one call, as the ball is then tried in full.
    """
    ball = designs.ball(region.dimension)
    _, leaders, classes, sizes = np.unique(
        np.sort(np.abs(ball)), True, return_inverse=True, return_counts=True, axis=0
    )
    basis = np.eye(len(sizes))[classes.ravel()] / np.sqrt(sizes)
    lowest, chosen = -len(ball) * Tolerance().share(region), None
    for scale in region.length * 2 ** (np.arange(-10, 2) / 3):
        if len(X := region.place(ball * scale)) == len(ball):
            with suppress(Incident, OutOfRangeError, np.linalg.LinAlgError):
                rows = region.subject.call(PLAIN, X[leaders], X)
                reduced = np.sqrt(sizes)[:, None] * (rows / np.abs(rows).max()) @ basis
                if np.allclose(reduced, reduced.T, atol=1e-3):
                    value = np.linalg.eigvalsh(reduced)[int(region.subject.conditionally_psd)]
                    lowest, chosen = (value, X) if value < lowest else (lowest, chosen)
    if chosen is not None:
        yield (chosen,)


def lowest_direction(K: FloatArray, slack: FloatArray, conditional: bool) -> FloatArray | None:
    """The lowest eigenvector of K + diag(slack), with Σv = 0 if `conditional`; None if it is PD."""
    S = K / 2 + K.T / 2 + np.diag(slack)
    S /= np.abs(S).max()
    if not np.isfinite(S).all():
        return None
    if conditional:
        # Centring gives the constant vector the eigenvalue 0, and adding 1 lifts it.
        S = S - S.mean(axis=0) - S.mean(axis=1)[:, None] + S.mean() + 1 / len(S)
    if lapack.dpotrf(S)[1] == 0:
        return None
    v = eigh(S, subset_by_index=(0, 0))[1][:, 0]
    return np.asarray(v / v[np.abs(v).argmax()], dtype=np.float64)


def whole_multiples(direction: FloatArray, conditional: bool) -> Iterator[FloatArray]:
    """Vectors of whole numbers, ever closer to the direction."""
    for largest in (1, 2, 3, 4, 6, 10, 20, 100, 1e3, 1e4, 1e6, 1e9):
        v = np.round(direction * largest) + 0.0
        if conditional:
            v[np.abs(v).argmax()] -= v.sum()
        if v.any():
            yield v


def _confirm(
    trial: Trial, route: Route, X: FloatArray, K: FloatArray, v: FloatArray, allowed: float
) -> Failure | None:
    subject = trial.region.subject
    exact, weights = over_common_denominator(K, math.inf), v.astype(np.int64).astype(object)
    assert exact is not None
    value = Fraction(weights @ exact[0] @ weights, exact[1])
    if value >= -Fraction(allowed):
        return None
    kind = "conditionally positive" if subject.conditionally_psd else "positive"
    lines = [
        f"v = {array_source(v)}",
        f"assert v @ np.asarray({route.source}, float) @ v >= {-allowed!r}",
    ]
    return Failure(
        "",
        f"k is not {kind} semi-definite in {counted(X.shape[1], 'dimension')}",
        {"points": X, "weights": v},
        {"v'Kv": f"{number_text(value, 4)}; rounding explains at most {allowed:g}"},
        subject.snippet((X,), lines),
    )
