"""A posterior's factorisations on the ladder of precisions, each made when it is first needed."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from rkhs_ref.core.arithmetic.arrays import FloatArray, distinct_rows
from rkhs_ref.core.arithmetic.ladder import FLOAT, Basis, ladder
from rkhs_ref.core.certify.posterior import Conditioned, Prior
from rkhs_ref.core.errors import InputError, TooComplexError
from rkhs_ref.core.observations import Observations
from rkhs_ref.oracle.precomputed import Precomputed
from rkhs_ref.search.factors import factorise, lifts
from rkhs_ref.search.work import posterior_work

# About six matrices of this side are held at once, which is 5 GB.
MAX_ROWS = 10_000
# Up to this many rows, error-free products take milliseconds and Arb a fraction of a second.
FEW_ROWS = 256


class _Rung(NamedTuple):
    basis: Basis
    error_free: bool


class Rungs:
    """Raises `InputError` unless some rung within reach proves that the posterior exists."""

    def __init__(self, data: Observations) -> None:
        _require_well_posed(data)
        self.data = data
        self._built: dict[_Rung, Conditioned | None] = {}
        if next(self.climb(), None) is None:
            raise self._not_definite()

    def climb(
        self, points: Callable[[], int] = lambda: 0, pairs: int = 0
    ) -> Iterator[tuple[Basis, Conditioned]]:
        """Each rung on which it is proved to exist. `points` counts the test points now left."""
        quick = [_Rung(FLOAT, False)] if len(self.data.y) > FEW_ROWS else []
        for rung in [*quick, *(_Rung(basis, True) for basis in self._bases(0, 0))]:
            if rung.basis not in self._bases(points(), pairs):
                return
            if rung not in self._built:
                with rung.basis.active():
                    self._built[rung] = self._conditioned(rung)
            if conditioned := self._built[rung]:
                yield rung.basis, conditioned

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_built": {}}

    def _bases(self, points: int, pairs: int) -> list[Basis]:
        """Those that the work allows. Rationals have no roots or logarithms."""
        work = posterior_work(self.data.kernel, self.data.X, points, pairs)
        return [basis for basis in ladder(work) if basis.name != "exact"]

    def _conditioned(self, rung: _Rung) -> Conditioned | None:
        if earlier := self._built.get(_Rung(rung.basis, False)):
            return earlier.sharpened(factorise)
        for lift in lifts(self.data):
            prior = Prior(self.data, rung.basis.reals, lift)
            if conditioned := Conditioned.of(prior, factorise, rung.error_free):
                return conditioned
        return None

    def _not_definite(self) -> InputError:
        bits, n = self._bases(0, 0)[-1].bits, len(self.data.y)
        fault = "singular" if self.data.kernel_is_psd else "not positive definite"
        if bits:
            return InputError(
                f"K + diag(noise) is {fault}, or within {bits} bits of it, but must be positive "
                "definite; add noise, or leave out the rows that the others determine"
            )
        return TooComplexError(
            f"K + diag(noise) is {fault} as far as float64 can tell, and {n} rows are too many for "
            "more precision; add noise, or use fewer rows"
        )


def _require_well_posed(data: Observations) -> None:
    """Refuse at once what no precision would mend."""
    if len(data.y) > MAX_ROWS:
        raise TooComplexError(f"X has {len(data.y)} rows, but a posterior takes at most {MAX_ROWS}")
    if not data.kernel_is_psd:
        lower, upper = data.kernel.enclose(data.X[:FEW_ROWS])
        for i, j in np.argwhere(lower > upper.T)[:1]:
            raise InputError(f"k(X[{i}], X[{j}]) is not k(X[{j}], X[{i}]), but k must be symmetric")
    exact = np.flatnonzero(data.noise == 0)
    if len(exact) > 1:
        kept, group = distinct_rows(data.X[exact])
        for row in np.flatnonzero(kept[group] != np.arange(len(exact)))[:1]:
            raise InputError(
                f"X[{exact[kept[group[row]]]}] and X[{exact[row]}] are one point, so with no noise "
                "K is singular; merge them, or add noise"
            )
    if data.trend == "linear":
        if isinstance(data.kernel, Precomputed):
            raise InputError(
                "trend is 'linear', but a precomputed matrix's rows have no coordinates"
            )
        if not _spans_its_space(data.X):
            raise InputError(
                "The rows of X lie in one hyperplane, but a linear trend needs points that span "
                "their space; drop the columns that are constant or that others determine"
            )


def _spans_its_space(X: FloatArray) -> bool:
    differences = X / 2 - X[0] / 2
    spreads = np.abs(differences).max(axis=0)
    return bool(spreads.all() and np.linalg.matrix_rank(differences / spreads) == X.shape[1])
