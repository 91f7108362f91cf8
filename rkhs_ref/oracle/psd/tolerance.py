"""The default tolerance of `check_psd`: what rounding the entries can explain, and little more.

An honest entry may be wrong in the last quarter of its digits. Such errors add up like √n in an
eigenvalue, but repeated rows repeat their errors too, and then they add up like n. So the tolerance
starts at that of one entry, and doubles only while rounding could explain each witness found.
Whichever tolerance it ends at, the verdict states it and is true of it.
"""

import math
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from rkhs_ref.core import inputs
from rkhs_ref.core.arithmetic.arrays import ExactArray, submatrix
from rkhs_ref.core.arithmetic.exact import nearest_floats
from rkhs_ref.core.certify.psd import rules
from rkhs_ref.core.certify.psd.claim import PsdClaim
from rkhs_ref.core.certify.psd.rules import PsdDecision, Witness
from rkhs_ref.search.psd.decide import decide, refute_by_worst_pair

_FLOAT64_EPS = Fraction(2) ** -52
# No entry of a matrix of n rows is forgiven more than n times this many eps, nor is the whole.
_MOST_EPS_A_ROW = 16
# The share of an entry's tolerance that may repeat from row to row. In float16 it is half an ulp.
_REPEATING_SHARE = 1 / 8


def coarsest_float(K: ArrayLike) -> "np.finfo[Any] | None":
    """The least precise type among the entries; None for integers, fractions and decimals."""
    array = inputs.number_array("K", K)
    kinds = {type(entry) for entry in array.flat} if array.dtype == object else {array.dtype.type}
    floats = [np.finfo(kind) for kind in kinds if issubclass(kind, float | np.floating)]
    return min(floats, key=lambda info: info.nmant, default=None)


def decide_up_to_rounding(
    K: ExactArray, kind: "np.finfo[Any]", atol: Fraction
) -> tuple[PsdClaim, PsdDecision | None]:
    n, eps = len(K), Fraction(2) ** -int(kind.nmant)
    entry = eps * min(_MOST_EPS_A_ROW * n, 2 ** (int(kind.nmant) // 4))
    claim = PsdClaim(K, entry, atol + _underflow(K, kind))
    if refuted := rules.by_asymmetry(claim) or refute_by_worst_pair(claim):
        return claim, refuted
    # A proof in float64 needs this room, which is twice its worst error bound.
    room = 4 * n * n * _FLOAT64_EPS
    rtol, most = entry + room, _MOST_EPS_A_ROW * n * eps + room
    while rtol < most:
        claim = claim.loosened(rtol)
        decision = decide(claim, exact_tier=False)
        if decision and not (isinstance(decision, Witness) and _is_rounding(decision, entry)):
            return claim, decision
        rtol *= 2
    claim = claim.loosened(most)
    return claim, decide(claim)


def _underflow(K: ExactArray, kind: "np.finfo[Any]") -> Fraction:
    """A subnormal entry's error is absolute. That matters in narrow types, by a tiny diagonal."""
    diagonal = K.diagonal()
    if kind.bits >= 64 or K.dtype == object or (diagonal < 0).any() or not diagonal.any():
        return Fraction(0)
    rows = int((diagonal < float(kind.smallest_normal)).sum())
    return rows * Fraction(float(kind.smallest_subnormal))


@np.errstate(all="ignore")
def _is_rounding(witness: Witness, entry: Fraction) -> bool:
    """Whether errors of this relative size in the entries could make vᵀKv as negative as it is."""
    rows = np.flatnonzero(witness.vector != 0)
    v = nearest_floats(witness.vector[rows] / np.abs(witness.vector[rows]).max(keepdims=True))
    terms = nearest_floats(submatrix(witness.claim.K, rows, rows)) * v * v[:, None]
    sizes = np.abs(terms)
    # Random errors of deviation σ move an eigenvalue by 2σ√m, and σ is under a quarter of `entry`.
    explained = max(1, math.sqrt(len(rows)) / 2) * sizes.trace() + _REPEATING_SHARE * sizes.sum()
    return bool(-terms.sum() < float(entry) * explained)
