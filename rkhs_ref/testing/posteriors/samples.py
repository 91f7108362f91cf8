"""Samples, against the enclosed mean and covariance.

Along a fixed direction v, N independent draws of vᵀf have a normal mean, and a scatter that is
their variance times a χ² with N − 1 degrees of freedom. Both laws are exact, and so are the tails.
"""

import itertools
from collections.abc import Iterator

import numpy as np
from scipy.special import gammainccinv, gammaincinv, ndtri

from rkhs_ref.testing.engine.calling import Call, UnjudgedError
from rkhs_ref.testing.engine.case import Violation
from rkhs_ref.testing.engine.differences import Side, difference
from rkhs_ref.testing.engine.text import array_source
from rkhs_ref.testing.posteriors.case import PosedProcess

DRAWS = 10_000
POINTS = 3
CASES = 8
FALSE_ALARM_RATE = 1e-9
# Each case has POINTS² directions, and each of those two tails for each of two statistics.
_TAIL = FALSE_ALARM_RATE / (CASES * POINTS**2 * 4)
# A sampler needs a jitter to factor the covariance. It may be this share of the prior's variance.
_JITTER = 2.0**-12
_SOURCE = f"fit(problem)['samples'](Z, {DRAWS})"


def right_moments(case: PosedProcess) -> Violation | None:
    violations = [*filter(None, _departures(case))]
    return max(violations, key=lambda violation: violation.severity, default=None)


def _departures(case: PosedProcess) -> Iterator[Violation | None]:
    if "samples" not in (fitted := case.fitted()):
        raise UnjudgedError("fit gave no samples")
    Z, call = case.Z, Call("fit's samples", _SOURCE)
    draws = call.numbers((DRAWS, len(Z)), fitted["samples"], Z.copy(), DRAWS).astype(np.float64)
    mean, covariance = (case.expected.proved(key, Z) for key in ("mean", "covariance"))
    scale = case.standard.conventions.units(case.problem.y)[1]
    jitter = _JITTER * case.problem.kernel.diag(Z).max() * scale**2
    shape, excuse = (DRAWS - 1) / 2, "chance explains"
    least, most = gammaincinv(shape, _TAIL) / shape, gammainccinv(shape, _TAIL) / shape
    for v in _directions(len(Z)):
        values, given = draws @ v, f"(np.asarray({_SOURCE}, float) @ {array_source(v)})"
        centre, variance = v @ mean.lower, max(v @ covariance.lower @ v, 0.0)
        centre_error = np.abs(v) @ (mean.upper - mean.lower + mean.allowance)
        error = np.abs(v) @ (covariance.upper - covariance.lower + covariance.allowance) @ np.abs(v)
        error += jitter * (v @ v) + centre_error**2
        along = f"along {v.astype(int).tolist()}"
        yield difference(
            "the samples' mean is wrong",
            Side(f"mean {along}", values.mean(), f"{given}.mean()"),
            Side("right", float(centre)),
            centre_error - ndtri(_TAIL) * np.sqrt((variance + error) / DRAWS),
            excuse,
        )
        found = values.var(ddof=1)
        ends = (variance - error) * least, (variance + error) * most
        yield difference(
            "the samples' covariance is wrong",
            Side(f"variance {along}", found, f"{given}.var(ddof=1)"),
            Side("right", float(variance)),
            variance - ends[0] if found < variance else ends[1] - variance,
            excuse,
        )


def _directions(m: int) -> Iterator[np.ndarray]:
    """Each point, and the sum and the difference of each two."""
    yield from np.eye(m)
    for first, second in itertools.combinations(np.eye(m), 2):
        yield from (first + second, first - second)
