"""A Gram matrix as a kernel on its own row numbers."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from rkhs_ref.core import inputs
from rkhs_ref.core.arithmetic.arrays import FloatArray
from rkhs_ref.core.arithmetic.exact import round_up
from rkhs_ref.core.arithmetic.reals import R
from rkhs_ref.core.arithmetic.rounding import UNIT
from rkhs_ref.core.certify.psd.claim import PsdClaim
from rkhs_ref.core.certify.psd.rules import PsdProof, about
from rkhs_ref.core.errors import InputError
from rkhs_ref.core.kernels.base import Kernel
from rkhs_ref.core.kernels.pairs import Pairs
from rkhs_ref.core.parameters import parameter
from rkhs_ref.oracle.psd.check import check_psd, square_matrix
from rkhs_ref.oracle.psd.explanation import EXACT_ROWS
from rkhs_ref.search.psd.decide import decide


@dataclass(frozen=True, init=False, eq=False, repr=False)
class Precomputed(Kernel, inputs.ReadOnlyArrays, name="Precomputed", psd="proved"):
    """k(i, j) = S[i, j] for row numbers i and j, where S = (K + Kᵀ)/2 + shift·diag(K).

    A rounded Gram matrix is usually indefinite, and then J has no minimum. So every claim is about
    S, which is proved PSD here. `shift` defaults to 0 if that can be proved, and else to about the
    least value that can. A K that fails `check_psd` is refused.
    """

    matrix: FloatArray = parameter("matrix", None)
    shift: float = parameter("shift", None)

    def __init__(self, K: ArrayLike, shift: float | None = None) -> None:
        matrix = inputs.float_array("K", square_matrix("K", K))
        if shift is None:
            shift = _least_shift(matrix, K)
        elif not (verdict := check_psd(matrix, inputs.non_negative("shift", shift))):
            raise InputError(f"K must be PSD at shift {shift}, but that is {verdict}")
        vars(self).update(matrix=matrix, shift=float(shift))

    @classmethod
    def from_parameters(cls, values: Mapping[str, Any]) -> Self:
        return cls(values["matrix"], values.get("shift"))

    @property
    def rows(self) -> FloatArray:
        """All the points, 0 … n − 1: the X of a problem that uses the whole matrix."""
        return np.arange(len(self.matrix), dtype=np.float64)[:, None]

    def formula(self, pairs: Pairs[R]) -> R:
        i, j = (column.astype(np.intp) for column in pairs.columns(0))
        entries, mirrored = self.matrix[i, j], self.matrix[j, i]
        values = pairs.reals.of(entries)
        if not np.array_equal(entries, mirrored):
            values = values * 0.5 + pairs.reals.of(mirrored) * 0.5
        if self.shift and (i == j).any():
            values = values + pairs.reals.of(entries * (i == j)) * self.shift
        return values

    def check_domain(self, name: str, X: FloatArray) -> None:
        if X.shape[1] != 1:
            raise InputError(
                f"{name} has shape {X.shape}, but must list row numbers of the precomputed matrix, "
                "as in kernel.rows"
            )
        valid = (np.floor(X) == X) & (X >= 0) & (len(self.matrix) > X)
        inputs.require(name, X, valid, f"must be a row number from 0 to {len(self.matrix) - 1}")

    def caveats(self, dimension: int | None = None) -> Iterator[str]:
        yield from super().caveats(dimension)
        if self.shift:
            yield f"the Gram matrix is (K + Kᵀ)/2 + {self.shift!r}·diag(K), which is proved PSD"

    def __eq__(self, other: object) -> bool:
        return self is other or (
            isinstance(other, Precomputed)
            and self.shift == other.shift
            and np.array_equal(self.matrix, other.matrix)
        )

    def __hash__(self) -> int:
        return hash((len(self.matrix), self.shift))

    def __repr__(self) -> str:
        return f"Precomputed(<{len(self.matrix)} rows>, shift={self.shift!r})"


def _least_shift(matrix: FloatArray, given: ArrayLike) -> float:
    """The first of 0 and a few growing powers of two at which `check_psd` would say proved."""

    def suffices(shift: float) -> bool:
        claim = PsdClaim(matrix, Fraction(shift))
        return isinstance(
            about(claim, decide(claim, exact_tier=len(matrix) <= EXACT_ROWS)), PsdProof
        )

    if suffices(0.0):
        return 0.0
    verdict = check_psd(given)
    if verdict and verdict.atol:
        # A shift is relative, so it cannot stand in for the tolerance of subnormal entries.
        verdict = check_psd(matrix, verdict.rtol)
    if not verdict:
        raise InputError(f"K must be PSD up to rounding, but that is {verdict}")
    # A proof in floats needs room for some n roundings at the least.
    powers = (2.0**power for power in range(int(np.log2(4 * len(matrix) * UNIT)), 0, 3))
    return next((x for x in powers if x < verdict.rtol and suffices(x)), round_up(verdict.rtol))
