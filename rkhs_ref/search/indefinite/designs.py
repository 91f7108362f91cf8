"""Sets of points with a spacing of about 1. Random points alone miss most indefinite formulas."""

from collections.abc import Iterator

import numpy as np

from rkhs_ref.core.arithmetic.arrays import FloatArray

# Lattices span at most this many axes, and stars this many.
LATTICE_AXES = 5
_STAR_AXES = 24


def scattered(rng: np.random.Generator, count: int, dimension: int) -> FloatArray:
    """Random points with a norm near 1, none of them tiny."""
    X = rng.normal(size=(count, dimension))
    return np.asarray((X + np.sign(X) / 4) / np.sqrt(dimension))


def whole(rng: np.random.Generator, count: int, dimension: int, most: int = 2) -> FloatArray:
    """Small whole numbers, which bring zeros, ties and equal points."""
    return rng.integers(-most, most + 1, size=(count, dimension)).astype(np.float64)


def lattice(side: int, dimension: int) -> FloatArray:
    axes = min(dimension, LATTICE_AXES)
    points = np.indices((side,) * axes).reshape(axes, -1).T - (side - 1) // 2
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


def circles(rng: np.random.Generator, dimension: int) -> Iterator[FloatArray]:
    """Points at equal angles on circles of radius 1, and then all over the sphere."""
    plane = np.linalg.qr(rng.normal(size=(dimension, 2)))[0].T
    for count, axes in [(8, np.eye(2, dimension)), (32, np.eye(2, dimension)), (96, plane)]:
        angles = 2 * np.pi * np.arange(count) / count
        yield np.column_stack([np.cos(angles), np.sin(angles)]).round(12) @ axes
    if dimension > 2:
        X = rng.normal(size=(40, dimension))
        yield np.vstack([X, -X]) / np.tile(np.linalg.norm(X, axis=1), 2)[:, None]


def clusters(rng: np.random.Generator, dimension: int) -> Iterator[FloatArray]:
    """Three groups of ever closer points, with one exact repeat in each."""
    for width in (2.0**-5, 2.0**-10, 2.0**-15):
        offsets = scattered(rng, 12, dimension) * width
        offsets[:6] = 0
        yield np.tile(scattered(rng, 3, dimension), (4, 1)) + offsets
