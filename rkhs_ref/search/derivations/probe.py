"""A few points on which most hopeless goals fail, so that the search need not try them."""

from fractions import Fraction

import numpy as np
from scipy.linalg import lapack

from rkhs_ref.core.arithmetic.bounded import Bounded
from rkhs_ref.core.arithmetic.rounding import TINY
from rkhs_ref.core.errors import InputError
from rkhs_ref.core.formulas.evaluation import evaluator_at
from rkhs_ref.core.formulas.setting import Setting
from rkhs_ref.core.formulas.terms import Term
from rkhs_ref.core.kernels.pairs import Pairs
from rkhs_ref.search.derivations.samples import placed, with_values
from rkhs_ref.search.indefinite.designs import scattered

# The sizes of the groups of points, each of which has _GROUP of them.
_SPREADS = (0.07, 0.4, 1.3)
_GROUP = 6
# Far above the rounding of a Cholesky factor of this order, as a share of the diagonal.
_SLACK = 1e-11


class Probe:
    def __init__(self, setting: Setting, dimension: int, values: dict[str, Fraction]) -> None:
        rng, self._values = np.random.default_rng(0), values
        design = np.vstack([scattered(rng, _GROUP, dimension) * size for size in _SPREADS])
        with np.errstate(all="ignore"):
            X = placed(setting.domain, design + rng.random(design.shape) / 64)
        # No point lies on the edge, where a goal may be 0/0.
        X = X if setting.domain.surface else X + (X.mean(axis=0) - X) / 32
        self._pairs = Pairs(Bounded, X, X)
        self._evaluator = evaluator_at(self._pairs)
        self._answers: dict[tuple[Term, bool], bool] = {}

    def matrix(self, term: Term) -> Bounded | None:
        try:
            with np.errstate(all="ignore"):
                K = self._evaluator(with_values(term, self._values)).broadcast(self._pairs.shape)
        except (InputError, IndexError):
            return None
        return K if np.isfinite(K.radius).all() else None

    def may_be_zero(self, term: Term) -> bool:
        K = self.matrix(term)
        return K is None or bool((np.abs(K.mid) <= K.radius + _SLACK).all())

    def may_be_multiple(self, term: Term, other: Term) -> bool:
        K, L = self.matrix(term), self.matrix(other)
        if K is None or L is None:
            return True
        where = np.unravel_index(np.abs(L.mid).argmax(), L.mid.shape)
        with np.errstate(all="ignore"):
            gap = K * L[where] - L * K[where]
        return bool((np.abs(gap.mid) <= gap.radius).all())

    def sign(self, term: Term) -> int:
        """−1 if the term is negative on the diagonal, on the whole, and else 1."""
        K = self.matrix(term)
        return -1 if K is not None and np.sign(K.mid.diagonal()).sum() < 0 else 1

    def may_be_kernel(self, term: Term, centred: bool = False) -> bool:
        """With `centred`, for weights that sum to 0."""
        if (term, centred) not in self._answers:
            self._answers[term, centred] = self._is_plausible(self.matrix(term), centred)
        return self._answers[term, centred]

    @staticmethod
    def _is_plausible(K: Bounded | None, centred: bool) -> bool:
        if K is None:
            return True
        S, noise = K.mid, K.radius + K.radius.T + _SLACK * np.abs(K.mid)
        if (np.abs(S - S.T) > noise).any():
            return False
        if centred:
            S, noise = S - S[0] - S[:, :1] + S[0, 0], noise + noise[0] + noise[:, :1] + noise[0, 0]
        return bool(lapack.dpotrf(S + np.diag(noise.sum(axis=1) + TINY))[1] == 0)
