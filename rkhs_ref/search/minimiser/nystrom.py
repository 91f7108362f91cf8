"""A model K ≈ ΦΦᵀ + diag(rest), by Cholesky's method with random pivots (Nyström's)."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.linalg import lapack

from rkhs_ref.core.arithmetic.arrays import FloatArray, IndexArray
from rkhs_ref.search.minimiser.dual import Dual
from rkhs_ref.search.minimiser.features import Features
from rkhs_ref.search.minimiser.gram import Gram

# Below this many roundings of k(x, x), what is left of a pivot is noise.
_NOISE = 64
# float32 serves while the ridge is this share of k(x, x).
_SINGLE_RIDGE = 1e-3
# The model's error is at most the ridge, or this share of it if each iteration must compute K anew.
_STREAMED_ERROR = 0.1
_PANEL, _PANEL_ENTRIES = 96, 2**24
# The rank is at most this many times √n, at which a factor costs about a pass over K. It may be
# higher for a smooth loss, which needs few factors, if that leaves less than this share of k(x, x).
_RANK, _SMOOTH_RANK, _WELL_EXPLAINED = 4, 10, 1 / 3


@dataclass(frozen=True, eq=False)
class Nystrom:
    features: Features
    rest: FloatArray
    # The share of K's trace that is left.
    unexplained: float = 0.0

    @property
    def ridge(self) -> FloatArray:
        """`rest`, raised at the pivots, where it is 0 and would leave the loss unsmoothed."""
        return np.maximum(self.rest, np.median(self.rest))

    def is_faithful(self, dual: Dual) -> bool:
        """Whether the rows that the ridge frees are free under K too.

        They are if the loss is smooth, or if K is mostly diagonal, as in many dimensions.
        """
        return bool(dual.curvature.any()) or self.unexplained > 1 / 2

    def part(self, rows: IndexArray) -> "Nystrom":
        return Nystrom(self.features.part(rows), self.rest[rows], self.unexplained)

    def extended(self, gram: Gram, count: int) -> "Nystrom":
        """With up to `count` more features, from rows drawn in proportion to what is left."""
        features, n = self.features, len(self.rest)
        noise = _NOISE * float(np.finfo(features.dtype).eps) * gram.diagonal
        odds = np.where(self.rest > noise, self.rest, 0.0)
        if not 0 < odds.sum() < np.inf:
            return self
        pivots = np.unique(
            np.random.default_rng(features.rank).choice(n, count, p=odds / odds.sum())
        )
        columns = gram.block(np.arange(n), pivots, features.dtype.type)
        columns -= features.times(features.rows(pivots).T)
        corner = columns[pivots].astype(np.float64)
        factor, order, rank, _ = lapack.dpstrf(corner, noise[pivots].max(), lower=1)
        if rank == 0:
            return self
        inverse = np.zeros((len(pivots), rank), features.dtype)
        inverse[order[:rank] - 1] = lapack.dtrtri(np.tril(factor[:rank, :rank]), lower=1)[0].T
        panel = columns @ inverse
        rest = np.maximum(self.rest - np.einsum("ij,ij->i", panel, panel), noise)
        return Nystrom(Features((*features.panels, panel)), rest, rest.sum() / gram.diagonal.sum())


def grown_for(
    dual: Dual, gram: Gram, max_entries: int
) -> tuple[Nystrom, Callable[[Nystrom, FloatArray], Nystrom]]:
    """The model ΦΦᵀ = 0, and a function that extends one until its error is below a ridge."""
    n = len(dual.y)
    is_coarse = np.mean(dual.crossing_ridge + dual.curvature) > _SINGLE_RIDGE * gram.diagonal.mean()
    features = Features((np.zeros((n, 1), np.float32 if is_coarse else np.float64),))

    error = _STREAMED_ERROR if dual.curvature.any() and gram.points**2 > 2 * max_entries else 1.0

    def max_rank(model: Nystrom) -> int:
        is_higher = model.unexplained < _WELL_EXPLAINED and dual.curvature.any()
        factor = _SMOOTH_RANK if is_higher else _RANK
        return max(2, min(int(factor * math.sqrt(n)), max_entries // n))

    def grown(model: Nystrom, ridge: FloatArray) -> Nystrom:
        while (rank := model.features.rank) < max_rank(model):
            # What is left of K acts on a vector as about n/rank independent terms a row.
            if rank > 1 and np.mean(model.rest / ridge) * math.sqrt(n / rank) <= error:
                break
            count = min(max(_PANEL, rank // 3), max_rank(model) - rank, 1 + _PANEL_ENTRIES // n)
            model = model.extended(gram, count)
            if model.features.rank == rank:
                break
        return model

    return Nystrom(features, gram.diagonal, 1.0), grown
