"""Designs at many scales, for the caller to place in its domain and to try."""

from collections.abc import Callable, Iterator

import numpy as np

from rkhs_ref.core.arithmetic.arrays import FloatArray, IndexArray
from rkhs_ref.search.indefinite import designs
from rkhs_ref.search.indefinite.scales import LengthScales

# A design of this radius is centred on the origin, to within a thousandth, once it is placed.
_WHOLE_SPHERE = 1e3
# By dimension, the points along a side, for about 1,000 in all, and the spacings tried an octave.
# With few points a side, only a narrow range of spacings shows a fault.
_SIZES = {1: (400, 2), 2: (28, 3), 3: (10, 6), 4: (6, 12), 5: (4, 12)}


def sweep(
    rng: np.random.Generator, scales: LengthScales, farthest: float = 1e4
) -> Iterator[FloatArray]:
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
    if dimension > 1:
        # On a sphere, or for a kernel of directions, the largest of these are great circles.
        for design in designs.circles(rng, dimension):
            yield from (design * scales.length * radius for radius in (1 / 4, 1, 4))
            yield design * min(farthest, _WHOLE_SPHERE)


def promising_lattices(
    values: Callable[[FloatArray, IndexArray], FloatArray | None],
    scales: LengthScales,
    noise: float,
    conditional: bool = False,
) -> Iterator[FloatArray]:
    """A large lattice, at the spacing where it seems most indefinite, if there is any.

    A compactly supported formula in too many dimensions fails only on hundreds of points. If k is
    unchanged by shifting and mirroring, a corner's row holds every lag, and so gives vᵀKv for each
    product v of standing waves. If it is not, the caller wastes one try.

    values(design, rows) gives those rows of the design's Gram matrix once it is placed in the
    domain, or None. `noise` is the error of a value, as a share of the largest.
    """
    axes = min(len(scales.units), designs.LATTICE_AXES)
    side, per_octave = _SIZES[axes]
    design, places = designs.lattice(side, len(scales.units)), np.arange(1, side + 1)
    waves = np.sin(np.pi * np.outer(places, places) / (side + 1)) * np.sqrt(2 / (side + 1))
    by_lag = np.array([np.correlate(wave, wave, "full")[side - 1 :] for wave in waves])
    by_lag[:, 1:] *= 2
    lowest, chosen = -len(design) * noise, None
    for scale in scales.length * 2 ** np.arange(-3.5, 1, 1 / per_octave):
        if (row := values(design * scale, np.zeros(1, np.intp))) is not None and row.any():
            forms = row.reshape((side,) * axes) / np.abs(row).max()
            for _ in range(axes):
                forms = np.tensordot(forms, by_lag, (0, 1))
            # Every second wave is odd, so its weights sum to 0.
            if (value := (forms[1::2] if conditional else forms).min()) < lowest:
                lowest, chosen = value, scale
    if chosen is not None:
        yield design * chosen
