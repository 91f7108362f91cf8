"""`check_psd`: the caller's matrix and tolerance in, a verdict out."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rkhs_ref.core import frames, inputs
from rkhs_ref.core.arithmetic.arrays import ExactArray, read_only
from rkhs_ref.core.arithmetic.exact import number_text, to_fmpq, to_fraction
from rkhs_ref.core.certify.psd.claim import PsdClaim
from rkhs_ref.core.certify.psd.rules import Asymmetry, PsdDecision, PsdProof, Witness, about
from rkhs_ref.core.errors import InputError
from rkhs_ref.oracle.psd.explanation import Explanation, explanation
from rkhs_ref.oracle.psd.tolerance import coarsest_float, decide_up_to_rounding
from rkhs_ref.oracle.verdict import Verdict, tolerance_text
from rkhs_ref.search.psd.decide import decide

# A witness is printed only if it has at most this many entries, none longer than a float's digits.
_SHOWN_ENTRIES, _SHOWN_SIZE = 12, 10**17
_UNDECIDED = (
    "S is singular to within rounding, and too large for exact arithmetic; a larger rtol can be "
    "decided"
)


@dataclass(frozen=True, eq=False, repr=False)
class PsdVerdict(Verdict):
    """`witness` is a pair (i, j) that is too asymmetric, or a vector v with vᵀSv < 0.

    The vector's entries are whole numbers: floats up to 2⁵³, else Python integers.
    """

    witness: tuple[int, int] | NDArray[Any] | None
    rtol: Fraction
    atol: Fraction
    explanation: Explanation | None

    def __str__(self) -> str:
        return super().__str__() + (f"\n{self.explanation}" if self.explanation else "")


def check_psd(
    K: ArrayLike,
    rtol: float | Fraction | None = None,
    atol: float | Fraction = 0.0,
    *,
    explain: bool = False,
) -> PsdVerdict:
    """Decide whether K is symmetric and positive semi-definite, within a tolerance.

    The claim is that every |Kᵢⱼ − Kⱼᵢ| ≤ rtol·√(KᵢᵢKⱼⱼ) + atol, and that
    S = (K + Kᵀ)/2 + rtol·diag(K) + atol·I is PSD. By default `rtol` forgives the rounding of
    floats, and `rtol=0` asks the exact question. `explain` adds the least eigenvalue, the rank, the
    repeated rows and a jitter that makes Cholesky's method succeed, at the cost of several checks.
    """
    relative = None if rtol is None else _tolerance("rtol", rtol)
    matrix, kind, absolute = square_matrix("K", K), coarsest_float(K), _tolerance("atol", atol)
    if relative is None and kind:
        claim, found = decide_up_to_rounding(matrix, kind, absolute)
    else:
        claim = PsdClaim(matrix, relative or Fraction(0), absolute)
        found = decide(claim)
    found, explained = about(claim, found), None
    if inputs.flag("explain", explain):
        by_default = check_psd(K) if rtol is not None or atol else found and found.holds
        eps = float((kind or np.finfo(np.float64)).eps)
        explained = explanation(matrix, eps, bool(by_default))
    reason, witness = _evidence(found)
    # The core's decision holds the matrix, which a verdict should not keep alive.
    decision = found and found.bare()
    return PsdVerdict(
        decision, _claim_text(claim), reason, witness, claim.rtol, claim.atol, explained
    )


def square_matrix(name: str, value: ArrayLike) -> ExactArray:
    frames.require_one_order(name, frames.row_labels(value), frames.column_labels(value))
    matrix = inputs.exact_array(name, value, copy=False)
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1] or not matrix.size:
        raise InputError(
            f"{name} has shape {matrix.shape}, but must be a square matrix with at least one row"
        )
    return matrix


def _tolerance(name: str, value: float | Fraction) -> Fraction:
    tolerance = inputs.rational(name, value)
    if tolerance < 0:
        raise InputError(f"{name} is {value}, but must not be negative")
    return tolerance


def _claim_text(claim: PsdClaim) -> str:
    if not claim.rtol and not claim.atol:
        return "S = K is exactly symmetric and positive semi-definite"
    pair_bound, added = [], []
    if claim.rtol:
        pair_bound.append(f"{tolerance_text(claim.rtol)}·√(KᵢᵢKⱼⱼ)")
        added.append(f"{tolerance_text(claim.rtol)}·diag(K)")
    if claim.atol:
        pair_bound.append(tolerance_text(claim.atol))
        added.append(f"{tolerance_text(claim.atol)}·I")
    return (
        f"every |Kᵢⱼ − Kⱼᵢ| ≤ {' + '.join(pair_bound)}, and S = (K + Kᵀ)/2 + {' + '.join(added)} "
        "is positive semi-definite"
    )


def _evidence(found: PsdDecision | None) -> tuple[str, tuple[int, int] | NDArray[Any] | None]:
    match found:
        case PsdProof():
            return found.reason, None
        case Asymmetry():
            return _asymmetry_text(found.claim.K, *found.pair), found.pair
        case Witness():
            integers = [int(entry.p) for entry in found.vector]
            witness = np.array(integers, float if max(map(abs, integers)) <= 2**53 else object)
            return _witness_text(found, integers), read_only(witness)
    return _UNDECIDED, None


def _asymmetry_text(K: ExactArray, i: int, j: int) -> str:
    ours, mirrored = to_fraction(to_fmpq(K[i, j])), to_fraction(to_fmpq(K[j, i]))
    return (
        f"K[{i}, {j}] = {number_text(ours)} and K[{j}, {i}] = {number_text(mirrored)} differ by "
        f"{number_text(abs(ours - mirrored), 3)}"
    )


def _witness_text(witness: Witness, integers: list[int]) -> str:
    """Per unit length, so that the number is about an eigenvalue."""
    entries = {row: entry for row, entry in enumerate(integers) if entry}
    squared_length = sum(entry * entry for entry in entries.values())
    lower, upper = (number_text(end / squared_length, 4) for end in witness.value)
    value = "vᵀSv/vᵀv " + (
        f"= {upper} < 0" if lower == upper else f"lies in about [{lower}, {upper}]"
    )
    if len(entries) > _SHOWN_ENTRIES or max(map(abs, integers)) > _SHOWN_SIZE:
        return f"{value} for the witness v, which has {len(entries)} non-zero entries"
    return f"{value} for v = {list(entries.values())} on rows {list(entries)}"
