"""The inputs of each check: the designs at many scales around the kernel's own."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from rkhs_ref.core.arithmetic.arrays import FloatArray
from rkhs_ref.testing.kernels import designs
from rkhs_ref.testing.kernels.allowance import trusted_radius
from rkhs_ref.testing.kernels.designs import scattered, whole
from rkhs_ref.testing.kernels.region import Region
from rkhs_ref.testing.shrink import Tables

# Multiples of the length scale, the most ordinary first.
_CORE = (1, 1 / 2, 2, 1 / 4, 4, 1 / 8, 16, 1 / 32)
# Each is just past a size at which libraries change their method or start a new block.
_BATCHES = (9, 27, 70, 135, 260, 520, 1030)


@dataclass(frozen=True)
class Cases:
    region: Region
    seed: int

    def pairs(self) -> Iterator[Tables]:
        """Two small sets of points, in every relation that code treats apart."""
        rng, d, length = self._start(1)
        for n, m in [(3, 4), (1, 1), (1, 3), (3, 1), (2, 2), (d, d), (d, d + 1), (d + 1, d)]:
            if max(n, m) <= 32:
                yield from self._at(length, scattered(rng, n, d), scattered(rng, m, d))
        yield from self._at(length, np.zeros((1, d)), np.zeros((1, d)))
        for scale in self._scales(_CORE, ratio=8.0):
            X = whole(rng, 5, d)
            yield from self._at(scale, scattered(rng, 6, d), scattered(rng, 6, d))
            yield from self._at(scale, X, np.vstack([X[:3], whole(rng, 4, d)]))
        yield from self._at(length, X, X)
        yield from self._at(1.0, whole(rng, 6, d), whole(rng, 7, d))
        for X in self._clusters(rng):
            yield from self._at(length, X[:7], X[3:])
        yield from self._at(self.region.units, scattered(rng, 6, d), scattered(rng, 7, d))

    def dense_pairs(self) -> Iterator[Tables]:
        """Also enough distances to meet a branch that few of them take."""
        yield from self.pairs()
        rng, d, length = self._start(2)
        for scale in (length / 4, length, 4 * length):
            yield from self._at(scale, scattered(rng, 24, d), scattered(rng, 20, d))

    def batches(self, largest: bool) -> Iterator[Tables]:
        yield from self.pairs()
        rng, d, length = self._start(3)
        for size in _BATCHES:
            X, Y = scattered(rng, size, d), scattered(rng, 3, d)
            Y[0] = X[-1]
            yield from self._at(length, X, Y)
            yield from self._at(length, Y, X)
            if size <= (520 if largest else 70):
                yield from self._at(length, X, np.vstack([scattered(rng, size - 1, d), X[:1]]))

    def sets(self, largest: bool = False) -> Iterator[Tables]:
        """Single sets of points, small and large."""
        yield from self.merged(self.pairs())
        rng, d, length = self._start(4)
        yield from self._at(length, scattered(rng, 1, d))
        for size in (27, 70, 520)[: 2 + largest]:
            yield from self._at(length, scattered(rng, size, d))

    def sweep(self) -> Iterator[Tables]:
        """The search for indefiniteness: small designs first, so that witnesses are small."""
        rng, d, length = self._start(5)

        def swept(design: FloatArray, low: int, high: int, ratio: float = 0.0) -> Iterator[Tables]:
            steps = np.arange(2 * low, 2 * high) + rng.random()
            for scale in self._scales(tuple(2 ** (steps / 2)), ratio):
                yield from self._at(scale, design)

        for design in designs.small_designs(rng, d):
            yield from swept(design, -4, 3, ratio=4.0)
        for X in self._clusters(rng):
            yield from self._at(length, X)
        for index, design in enumerate(designs.medium_designs(rng, d)):
            yield from swept(design, -4, 2, ratio=0.0 if index else 2.3)
            if index == 0 and self.region.units.max() > length:
                for factor in 2 ** (np.arange(-7, 3) / 2):
                    yield from self._at(self.region.units * factor, design)

    def central(self) -> Iterator[Tables]:
        """Points within a few length scales of 0, where no formula has an excuse."""
        rng, d, length = self._start(6)
        for scale in (length, length / 4):
            X = scattered(rng, 8, d)
            yield from self._at(scale, X, np.vstack([X[:4], scattered(rng, 5, d)]))
            yield from self._at(scale, whole(rng, 5, d, 1), whole(rng, 6, d, 1))
        for X in self._clusters(rng):
            yield from self._at(length, X[:7], X[3:])

    def dyadic(self, shift: float = 0.0, factor: float = 1.0) -> Iterator[Tables]:
        """Distinct points with few bits, so that adding a power of two is exact."""
        rng, d, length = self._start(7)
        for _ in range(2):
            X, Y = whole(rng, 4, d) + 3, whole(rng, 5, d) + 3 + rng.integers(1, 8, (5, d)) / 8
            tables = tuple(table * length / 2 * factor + shift for table in (X, Y))
            if all(self.region.admits(table).all() for table in tables):
                yield tables

    def with_outlier(self, distance: float) -> Iterator[Tables]:
        rng, d, length = self._start(8)
        for sign in (1.0, -1.0):
            X = np.vstack([scattered(rng, 4, d) * length, np.full(d, sign * distance)])
            for tables in ((X, X[:3]), (X[:3], X), (X, X)):
                if all(self.region.admits(table).all() for table in tables):
                    yield tables

    def tiny(self, factor: float) -> Iterator[Tables]:
        """Tiny points among themselves, and beside ordinary ones."""
        rng, d, length = self._start(9)
        X, Y = scattered(rng, 4, d), scattered(rng, 3, d)
        yield from self._at(length * factor, X, Y)
        yield from self._at(length, X * factor, np.vstack([Y, X[:1] * factor]))

    def integers(self, dtype: str) -> Iterator[Tables]:
        """Small whole numbers, and ones whose products are too large for their type."""
        rng, d, _ = self._start(10)
        limits = np.iinfo(dtype)
        for most in (3, min(2 * int(limits.max**0.5), 2**20)):
            X, Y = (
                rng.integers(max(limits.min, -most), most, (n, d)).astype(float) for n in (6, 7)
            )
            X, Y = (table[self.region.admits(table)] for table in (X, Y))
            if len(X) and len(Y):
                yield X, Y

    @staticmethod
    def merged(cases: Iterator[Tables]) -> Iterator[Tables]:
        return ((np.vstack(tables),) for tables in cases)

    def _start(self, stream: int) -> tuple[np.random.Generator, int, float]:
        dimension = self.region.dimension
        return np.random.default_rng([self.seed, dimension, stream]), dimension, self.region.length

    def _at(self, scale: float | FloatArray, *patterns: FloatArray) -> Iterator[Tables]:
        return self.region.cases(*(pattern * scale for pattern in patterns))

    def _scales(self, core: tuple[float, ...], ratio: float) -> list[float]:
        """The core multiples of the length scale, then steps of `ratio` to any other scales."""
        region = self.region
        scales = [region.length * factor for factor in core]
        low, high = min(scales), max(scales)
        while ratio and (low := low / ratio) >= region.shortest / 16:
            scales.append(low)
        while ratio and (high := high * ratio) <= min(trusted_radius(region), 1e4):
            scales.append(high)
        return scales

    def _clusters(self, rng: np.random.Generator) -> Iterator[FloatArray]:
        for width in (2.0**-5, 2.0**-10, 2.0**-15):
            yield designs.clusters(rng, self.region.dimension, width)
