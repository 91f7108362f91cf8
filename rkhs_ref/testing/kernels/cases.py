"""The inputs of each check: the designs at many scales around the kernel's own."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from rkhs_ref.core.arithmetic.arrays import FloatArray
from rkhs_ref.search.indefinite.designs import clusters, scattered, whole
from rkhs_ref.search.indefinite.distant import distant_patches
from rkhs_ref.search.indefinite.sweep import sweep
from rkhs_ref.testing.engine.case import Tables
from rkhs_ref.testing.engine.options import named_rng
from rkhs_ref.testing.probing.allowance import trusted_radius
from rkhs_ref.testing.probing.region import NEARBY, PointRegion

# Multiples of the length scale, the most ordinary first.
_CORE = (1, 1 / 2, 2, 1 / 4, 4, 1 / 8, 16, 1 / 32)
# Each is just past a size at which libraries change their method or start a new block.
_BATCHES = (9, 27, 70, 135, 260, 520, 1030)


@dataclass(frozen=True)
class Cases:
    region: PointRegion
    seed: int
    # Whether this is the one dimension that gets the largest batches.
    largest: bool = False
    simpler_regions: Callable[[PointRegion], Iterable[PointRegion]] = lambda _: ()

    def pairs(self) -> Iterator[Tables]:
        """Two small sets of points, in every relation that code treats apart."""
        rng, d, length = self.start("pairs")
        for n, m in [(3, 4), (1, 1), (1, 3), (3, 1), (2, 2), (d, d), (d, d + 1), (d + 1, d)]:
            if max(n, m) <= 32:
                yield from self.at(length, scattered(rng, n, d), scattered(rng, m, d))
        yield from self.at(length, np.zeros((1, d)), np.zeros((1, d)))
        for scale in self.region.scales.steps(_CORE, 8.0, self._farthest):
            X = whole(rng, 5, d)
            yield from self.at(scale, scattered(rng, 6, d), scattered(rng, 6, d))
            yield from self.at(scale, X, np.vstack([X[:3], whole(rng, 4, d)]))
        yield from self.at(length, X, X)
        yield from self.at(1.0, whole(rng, 6, d), whole(rng, 7, d))
        for X in clusters(rng, d):
            yield from self.at(length, X[:7], X[3:])
        yield from self.at(self.region.scales.units, scattered(rng, 6, d), scattered(rng, 7, d))

    def dense_pairs(self) -> Iterator[Tables]:
        """Also enough distances to meet a branch that few of them take."""
        yield from self.pairs()
        rng, d, length = self.start("dense_pairs")
        for scale in (length / 4, length, 4 * length):
            yield from self.at(scale, scattered(rng, 24, d), scattered(rng, 20, d))
        # Near repeats, whose squared distance is below the rounding of their squared norms.
        for reach in (1 / 64, 1 / 8, 15 / 16):
            X = rng.uniform(-1, 1, (16, d)) * reach * NEARBY
            yield from self.at(length, X, np.vstack([X, X * (1 + 4 * self.region.subject.eps)]))
        # Between a special case for 0 and the general formula, a quotient may be 0/0.
        distances = np.geomspace(1 / 64, self.region.subject.eps**0.5 / 8, 16)
        yield from self.at(length, np.zeros((1, d)), np.outer(distances, np.eye(d)[0]))

    def batches(self) -> Iterator[Tables]:
        yield from self.pairs()
        rng, d, length = self.start("batches")
        for size in _BATCHES:
            X, Y = scattered(rng, size, d), scattered(rng, 3, d)
            Y[0] = X[-1]
            yield from self.at(length, X, Y)
            yield from self.at(length, Y, X)
            if size <= (520 if self.largest else 70):
                yield from self.at(length, X, np.vstack([scattered(rng, size - 1, d), X[:1]]))

    def sets(self) -> Iterator[Tables]:
        """Single sets of points, small and large."""
        yield from self.merged(self.pairs())
        rng, d, length = self.start("sets")
        yield from self.at(length, scattered(rng, 1, d))
        for size in (27, 70, 520) if self.largest else (27, 70):
            yield from self.at(length, scattered(rng, size, d))

    def sweep(self) -> Iterator[Tables]:
        for design in sweep(self.start("sweep")[0], self.region.scales, self._farthest):
            yield from self.region.cases(design)

    def distant(self) -> Iterator[Tables]:
        for design in distant_patches(
            self.region.gram, self.region.scales, trusted_radius(self.region)
        ):
            yield from self.region.cases(design)

    def central(self) -> Iterator[Tables]:
        """Points within a few length scales of 0, where no formula has an excuse."""
        rng, d, length = self.start("central")
        for scale in (length, length / 4):
            X = scattered(rng, 8, d)
            yield from self.at(scale, X, np.vstack([X[:4], scattered(rng, 5, d)]))
            yield from self.at(scale, whole(rng, 5, d, 1), whole(rng, 6, d, 1))
        for X in clusters(rng, d):
            yield from self.at(length, X[:7], X[3:])

    def dyadic(self, shift: float = 0.0, factor: float = 1.0) -> Iterator[Tables]:
        """Distinct points with few bits, so that adding a power of two is exact."""
        rng, d, length = self.start("dyadic")
        for _ in range(2):
            X, Y = whole(rng, 4, d) + 3, whole(rng, 5, d) + 3 + rng.integers(1, 8, (5, d)) / 8
            tables = tuple(table * length / 2 * factor + shift for table in (X, Y))
            if all(self.region.admits(table).all() for table in tables):
                yield tables

    def with_outlier(self, distance: float) -> Iterator[Tables]:
        rng, d, length = self.start("outlier")
        for sign in (1.0, -1.0):
            X = np.vstack([scattered(rng, 4, d) * length, np.full(d, sign * distance)])
            for tables in ((X, X[:3]), (X[:3], X), (X, X)):
                if all(self.region.admits(table).all() for table in tables):
                    yield tables

    def tiny(self, factor: float) -> Iterator[Tables]:
        """Tiny points among themselves, and beside ordinary ones."""
        rng, d, length = self.start("tiny")
        X, Y = scattered(rng, 4, d), scattered(rng, 3, d)
        yield from self.at(length * factor, X, Y)
        yield from self.at(length, X * factor, np.vstack([Y, X[:1] * factor]))

    def integers(self, dtype: str, close: bool) -> Iterator[Tables]:
        """Small whole numbers, and ones whose products overflow; if `close`, differences do not."""
        rng, d, _ = self.start("integers")
        limits = np.iinfo(dtype)
        for most in (3, min(2 * int(limits.max**0.5), 2**20)):
            least = most - 6 if close else max(limits.min, -most)
            X, Y = (rng.integers(least, most, (n, d)).astype(float) for n in (6, 7))
            X, Y = (table[self.region.admits(table)] for table in (X, Y))
            if len(X) and len(Y):
                yield X, Y

    @staticmethod
    def merged(cases: Iterator[Tables]) -> Iterator[Tables]:
        return ((np.vstack(tables),) for tables in cases)

    def start(self, name: str) -> tuple[np.random.Generator, int, float]:
        """Random numbers of this name, the dimension and the length scale."""
        dimension = self.region.dimension
        return named_rng(self.seed, name, dimension), dimension, self.region.scales.length

    def at(self, scale: float | FloatArray, *patterns: FloatArray) -> Iterator[Tables]:
        return self.region.cases(*(pattern * scale for pattern in patterns))

    @property
    def _farthest(self) -> float:
        return min(trusted_radius(self.region), 1e4)
