"""Sets of points with a spacing of about 1. Random points alone miss most indefinite formulas."""

from collections.abc import Iterator
from itertools import product

import numpy as np

from rkhs_ref.core.arithmetic.arrays import FloatArray

# Lattices span at most this many axes, and stars this many.
_LATTICE_AXES = 5
_STAR_AXES = 24


def scattered(rng: np.random.Generator, count: int, dimension: int) -> FloatArray:
    """Random points with a norm near 1, none of them tiny."""
    X = rng.normal(size=(count, dimension))
    return np.asarray((X + np.sign(X) / 4) / np.sqrt(dimension))


def whole(rng: np.random.Generator, count: int, dimension: int, most: int = 2) -> FloatArray:
    """Small whole numbers, which bring zeros, ties and equal points."""
    return rng.integers(-most, most + 1, size=(count, dimension)).astype(np.float64)


def lattice(side: int, dimension: int) -> FloatArray:
    axes = min(dimension, _LATTICE_AXES)
    points = np.array(list(product(range(side), repeat=axes))) - (side - 1) // 2
    return np.pad(points.astype(np.float64), [(0, 0), (0, dimension - axes)])


def line(count: int, direction: FloatArray) -> FloatArray:
    return np.outer(
        np.arange(count, dtype=float) - count // 2, direction / np.linalg.norm(direction)
    )


def small_designs(rng: np.random.Generator, dimension: int) -> Iterator[FloatArray]:
    axes = np.eye(dimension)[:_STAR_AXES]
    yield np.vstack([np.zeros(dimension), axes, -axes])
    yield lattice(2, dimension) if dimension > 1 else np.arange(1.0, 6.0)[:, None]
    yield scattered(rng, 12, dimension)


def medium_designs(rng: np.random.Generator, dimension: int) -> Iterator[FloatArray]:
    """The first is the one that most often shows a fault."""
    yield lattice({1: 48, 2: 8, 3: 4, 4: 3}.get(dimension, 2), dimension)
    yield scattered(rng, 40, dimension) * 40 ** (1 / dimension) / 3
    yield line(32 if dimension > 1 else 160, rng.choice([-1.0, 1.0], dimension))


def ball(dimension: int) -> FloatArray:
    """The lattice points nearest to 0, in whole shells: 600 to 1,000 of them."""
    side, squared_radius = {2: (29, 200), 3: (13, 36), 4: (7, 13)}.get(dimension, (5, 7))
    points = lattice(side, dimension)
    return np.asarray(points[(points**2).sum(axis=1) <= squared_radius])


def clusters(rng: np.random.Generator, dimension: int) -> Iterator[FloatArray]:
    """Three groups of ever closer points, with one exact repeat in each."""
    for width in (2.0**-5, 2.0**-10, 2.0**-15):
        offsets = scattered(rng, 12, dimension) * width
        offsets[:6] = 0
        yield np.tile(scattered(rng, 3, dimension), (4, 1)) + offsets
