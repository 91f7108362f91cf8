"""Why a matrix is not positive definite: its least eigenvalue, its rank, and a jitter for it."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
from scipy.linalg import eigh

from rkhs_ref.core.arithmetic.arrays import ExactArray, FloatArray, distinct_rows
from rkhs_ref.core.arithmetic.exact import nearest_floats, rationals, round_down, round_up
from rkhs_ref.core.arithmetic.interval import Interval, text_above
from rkhs_ref.core.arithmetic.rounding import TINY, UNIT, gamma
from rkhs_ref.core.certify.psd.claim import PsdClaim
from rkhs_ref.core.certify.psd.rules import PsdDecision, PsdProof, Witness, about
from rkhs_ref.core.errors import InputError
from rkhs_ref.search.psd.decide import decide

# Up to this size the exact tier is quick enough to try on every matrix.
EXACT_ROWS = 60
_SHOWN_GROUPS = 3


@dataclass(frozen=True)
class Explanation:
    """Facts about the symmetric part (K + Kᵀ)/2. The enclosure and the jitter are proved."""

    least_eigenvalue: Interval[float]
    # Whether K passes at the default tolerance of its type.
    within_rounding: bool
    # Each group holds equal rows.
    repeated_rows: tuple[tuple[int, ...], ...]
    # How many eigenvalues are larger in size than n·eps times the largest. It is an estimate.
    numerical_rank: int
    rows: int
    # With this added to the diagonal, Cholesky's method in float64 cannot fail.
    jitter: float
    # Whether K is its own symmetric part.
    symmetric: bool

    def __str__(self) -> str:
        lower, upper = self.least_eigenvalue
        name = "K" if self.symmetric else "(K + Kᵀ)/2"
        if lower > 0:
            cause = f"{name} is positive definite"
        elif not self.within_rounding:
            cause = "rounding does not account for this; look at the formula, or at the data"
        elif upper < 0:
            cause = f"{name} is indefinite, and rounding its entries accounts for that"
        else:
            cause = f"{name} is singular to within rounding"
        lines = [f"the least eigenvalue lies in {self.least_eigenvalue:.3}: {cause}"]
        lines.append(f"the numerical rank is {self.numerical_rank} of {self.rows}")
        if groups := self.repeated_rows:
            shown = "; ".join(" = ".join(map(str, group[:5])) for group in groups[:_SHOWN_GROUPS])
            count = sum(map(len, groups)) - len(groups)
            lines.append(f"{count} of the rows repeat an earlier one, as in rows {shown}")
        cure = f"{name} + {self.jitter:g}·I" if self.jitter else f"{name} as it is"
        lines.append(f"Cholesky's method in float64 is sure to succeed on {cure}")
        return "\n".join(f"  note    {line}" for line in lines)


def explanation(K: ExactArray, eps: float, within_rounding: bool) -> Explanation:
    floats = nearest_floats(K)
    if not np.abs(floats).max() < math.sqrt(1 / TINY):
        raise InputError("K has entries past 1e153, which is too large to explain; rescale it")
    values, vectors = eigh(floats / 2 + floats.T / 2)
    size = max(float(np.abs(values).max()), TINY / UNIT)
    least = _least_eigenvalue(K, vectors[:, 0], size)
    rank = int((np.abs(values) > len(K) * eps * size).sum())
    jitter = _jitter(K, least.lower, max(float(floats.diagonal().max()), TINY / UNIT))
    repeated, symmetric = _repeated_rows(K, floats), PsdClaim(K).symmetric
    return Explanation(least, within_rounding, repeated, rank, len(K), jitter, symmetric)


def _least_eigenvalue(K: ExactArray, vector: FloatArray, size: float) -> Interval[float]:
    """At most any Rayleigh quotient, and at least any t for which K − t·I is proved PSD."""
    upper = PsdClaim(K).rayleigh_quotient(rationals(vector))
    assert upper is not None, "entries under 1e153 cannot overflow"
    # A proof in floats cannot resolve less than n roundings of the largest eigenvalue.
    first = size * UNIT * (1 / 16 if len(K) <= EXACT_ROWS else len(K))
    tries = (round_down(upper - Fraction(margin)) for margin in _growing(first, 4))
    lower = next(t for t in tries if _is_psd(K, Fraction(0), -Fraction(t)))
    if lower < 0 <= upper:
        # The sign is what the caller most wants to know.
        match _decided(K, Fraction(0), Fraction(0)):
            case PsdProof():
                lower = 0.0
            case Witness(vector=witness):
                upper = PsdClaim(K).rayleigh_quotient(witness) or upper
    return Interval(lower, round_up(upper))


def _jitter(K: ExactArray, least: float, diagonal: float) -> float:
    """Cholesky's method succeeds on A if A − δ·diag(A) is positive definite, with δ = nγ/(1 − γ)
    and γ = γ(n + 1) (Higham, Theorem 10.7).

    Doubling δ covers its divisor, the rounding of the sums, and a BLAS that inverts each pivot.
    """
    delta = 2 * len(K) * gamma(len(K) + 1)
    if least > 0 and _is_psd(K, -Fraction(delta), Fraction(0)):
        return 0.0
    tries = (float(text_above(t, 1)) for t in _growing(delta * diagonal - min(least, 0), 2))
    return next(
        t for t in tries if _is_psd(K, -Fraction(delta), Fraction(t) * (1 - Fraction(delta)))
    )


def _repeated_rows(K: ExactArray, floats: FloatArray) -> tuple[tuple[int, ...], ...]:
    kept, group = distinct_rows(floats)
    groups: dict[int, list[int]] = {}
    for row, first in enumerate(kept[group].tolist()):
        if row != first and (K[row] == K[first]).all():
            groups.setdefault(first, [first]).append(row)
    return tuple(map(tuple, groups.values()))


def _is_psd(K: ExactArray, rtol: Fraction, atol: Fraction) -> bool:
    return isinstance(_decided(K, rtol, atol), PsdProof)


def _decided(K: ExactArray, rtol: Fraction, atol: Fraction) -> PsdDecision | None:
    claim = PsdClaim(K, rtol, atol, asks_symmetry=False)
    return about(claim, decide(claim, exact_tier=len(K) <= EXACT_ROWS))


def _growing(first: float, factor: float) -> Iterator[float]:
    while True:
        yield first
        first *= factor
