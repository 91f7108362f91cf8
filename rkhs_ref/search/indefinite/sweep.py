"""Designs at many scales, for the caller to place in its domain and to try."""

from collections.abc import Callable, Iterator

import numpy as np

from rkhs_ref.core.arithmetic.arrays import FloatArray, IndexArray
from rkhs_ref.search.indefinite import designs
from rkhs_ref.search.indefinite.scales import Scales


def sweep(rng: np.random.Generator, scales: Scales, farthest: float = 1e4) -> Iterator[FloatArray]:
    """Small designs come first, so that witnesses are small. `farthest` limits their spacing."""
    dimension = len(scales.units)

    def swept(design: FloatArray, low: int, high: int, ratio: float) -> Iterator[FloatArray]:
        """From 2^low to 2^high length scales in steps of √2."""
        multiples = 2 ** ((np.arange(2 * low, 2 * high) + rng.random()) / 2)
        return (design * scale for scale in scales.steps(tuple(multiples), ratio, farthest))

    for design in designs.small_designs(rng, dimension):
        yield from swept(design, -4, 3, ratio=4.0)
    for design in designs.clusters(rng, dimension):
        yield design * scales.length
    for index, design in enumerate(designs.medium_designs(rng, dimension)):
        yield from swept(design, -4, 2, ratio=0.0 if index else 2.3)
        if index == 0 and scales.units.max() > scales.length:
            yield from (design * scales.units * 2 ** (step / 2) for step in range(-7, 3))


def promising_lattices(
    values: Callable[[FloatArray, IndexArray], FloatArray | None],
    scales: Scales,
    noise: float,
    conditional: bool = False,
) -> Iterator[FloatArray]:
    """A large lattice ball, at the one scale where it seems most indefinite, if there is any.

    A compactly supported formula in too many dimensions shows its fault only on hundreds of points.
    This takes k to be unchanged by swapping and mirroring axes, so that one row of K for each class
    of like points is enough; a wrong guess only wastes the caller's one try. values(design, rows)
    gives those rows of the design's Gram matrix, or None. `noise` is a share of its largest entry.
    """
    if len(scales.units) == 1:
        return
    ball = designs.ball(len(scales.units))
    _, leaders, classes, sizes = np.unique(
        np.sort(np.abs(ball)), True, return_inverse=True, return_counts=True, axis=0
    )
    basis = np.eye(len(sizes))[classes.ravel()] / np.sqrt(sizes)
    lowest, chosen = -len(ball) * noise, None
    for scale in scales.length * 2 ** (np.arange(-10, 2) / 3):
        if (rows := values(ball * scale, leaders)) is not None and rows.any():
            reduced = np.sqrt(sizes)[:, None] * (rows / np.abs(rows).max()) @ basis
            if np.allclose(reduced, reduced.T, atol=1e-3):
                value = np.linalg.eigvalsh(reduced)[int(conditional)]
                lowest, chosen = (value, scale) if value < lowest else (lowest, chosen)
    if chosen is not None:
        yield ball * chosen
