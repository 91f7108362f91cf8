"""`check_psd`: the caller's matrix and tolerance in, a verdict out."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rkhs_ref.core import frames, inputs
from rkhs_ref.core.arithmetic.arrays import ExactArray
from rkhs_ref.core.arithmetic.exact import number_text, to_fmpq, to_fraction
from rkhs_ref.core.certify.psd_claim import PsdClaim
from rkhs_ref.core.decision import Decision
from rkhs_ref.core.errors import InputError
from rkhs_ref.oracle.verdict import Verdict, tolerance_text
from rkhs_ref.search.psd.decide import Proof, Refutation, decide

_SHOWN_ENTRIES = 12


@dataclass(frozen=True, eq=False, repr=False)
class PsdVerdict(Verdict):
    """`witness` is a pair (i, j) that is too asymmetric, or a vector v with vᵀSv < 0.

    The vector's entries are whole numbers: floats up to 2⁵³, else Python integers.
    """

    witness: tuple[int, int] | NDArray[Any] | None
    rtol: Fraction
    atol: Fraction


def check_psd(
    K: ArrayLike, rtol: float | Fraction | None = None, atol: float | Fraction = 0.0
) -> PsdVerdict:
    """Decide whether K is symmetric and positive semi-definite, within a tolerance.

    The claim is that every |Kᵢⱼ − Kⱼᵢ| ≤ rtol·√(KᵢᵢKⱼⱼ) + atol, and that
    S = (K + Kᵀ)/2 + rtol·diag(K) + atol·I is PSD. `rtol` defaults to `default_rtol(K)`, and
    `rtol=0` asks the exact question.
    """
    relative = default_rtol(K) if rtol is None else _tolerance("rtol", rtol)
    claim = PsdClaim(square_matrix("K", K), relative, _tolerance("atol", atol))
    text, evidence = _claim_text(claim), (claim.rtol, claim.atol)
    with np.errstate(all="ignore"):
        pair = claim.asymmetric_pair()
        outcome = None if pair else decide(claim)
    if pair:
        return PsdVerdict(
            Decision(False, "exact"), text, _asymmetry_text(claim.K, *pair), pair, *evidence
        )
    if isinstance(outcome, Proof):
        return PsdVerdict(Decision(True, outcome.basis), text, outcome.reason, None, *evidence)
    if isinstance(outcome, Refutation):
        integers = [int(entry.p) for entry in outcome.witness]
        witness = np.array(integers, float if max(map(abs, integers)) <= 2**53 else object)
        return PsdVerdict(
            Decision(False, outcome.basis), text, _witness_text(outcome), witness, *evidence
        )
    reason = (
        "S is singular to within rounding, and too large for exact arithmetic; a larger rtol can "
        "be decided"
    )
    return PsdVerdict(None, text, reason, None, *evidence)


def default_rtol(K: ArrayLike) -> Fraction:
    """16·n·eps(dtype) + 4·n²·eps(float64) for floats, and 0 for integers and fractions.

    The first term forgives the rounding of the entries; the second leaves room for a float proof.
    """
    array = inputs.number_array("K", K)
    kinds = {type(entry) for entry in array.flat} if array.dtype == object else {array.dtype.type}
    floats = [kind for kind in kinds if issubclass(kind, float | np.floating)]
    if not floats or not array.ndim:
        return Fraction(0)
    eps = max(Fraction(float(np.finfo(kind).eps)) for kind in floats)
    return 16 * len(array) * eps + 4 * len(array) ** 2 * Fraction(np.finfo(np.float64).eps)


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
    rtol, atol = tolerance_text(claim.rtol), tolerance_text(claim.atol)
    pair_bound = [f"{rtol}·√(KᵢᵢKⱼⱼ)"] * bool(claim.rtol) + [atol] * bool(claim.atol)
    added = [f"{rtol}·diag(K)"] * bool(claim.rtol) + [f"{atol}·I"] * bool(claim.atol)
    return (
        f"every |Kᵢⱼ − Kⱼᵢ| ≤ {' + '.join(pair_bound)}, and S = (K + Kᵀ)/2 + {' + '.join(added)} "
        "is positive semi-definite"
    )


def _asymmetry_text(K: ExactArray, i: int, j: int) -> str:
    ours, mirrored = to_fraction(to_fmpq(K[i, j])), to_fraction(to_fmpq(K[j, i]))
    return (
        f"K[{i}, {j}] = {number_text(ours)} and K[{j}, {i}] = {number_text(mirrored)} differ by "
        f"{number_text(abs(ours - mirrored), 3)}"
    )


def _witness_text(refutation: Refutation) -> str:
    rows = np.flatnonzero(refutation.witness != 0)
    lower, upper = (number_text(end, 4) for end in refutation.value)
    value = f"vᵀSv = {upper} < 0" if lower == upper else f"vᵀSv lies in about [{lower}, {upper}]"
    entries = [int(entry.p) for entry in refutation.witness[rows]]
    if len(rows) > _SHOWN_ENTRIES or max(map(abs, entries)) > 10**17:
        return f"{value} for the witness v, which has {len(rows)} non-zero entries"
    return f"{value} for v = [{', '.join(map(str, entries))}] on rows {rows.tolist()}"
