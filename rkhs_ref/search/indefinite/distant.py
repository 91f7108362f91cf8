"""Places far from the origin at which a function behaves as it does nowhere nearer."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from rkhs_ref.core.arithmetic.arrays import FloatArray
from rkhs_ref.search.indefinite import designs
from rkhs_ref.search.indefinite.scales import Gram, LengthScales, three_points

# Two places are alike if no correlation among the probes differs by more than this.
_ALIKE = 1e-3
_PLACES_A_RAY = 4
# The steps outwards double, so they meet any range from a to 2a.
_OCTAVES = np.arange(2, 22)


def distant_patches(
    gram: Gram, scales: LengthScales, farthest: float = np.inf
) -> Iterator[FloatArray]:
    """Lattices around each such place, and across each abrupt change on the way to one."""
    dimension = len(scales.units)
    probes = np.vstack([three_points(dimension) * scales.length * size for size in (1 / 4, 1, 4)])
    patch = designs.lattice({1: 24, 2: 5, 3: 3}.get(dimension, 2), dimension) * scales.length

    def correlations(centre: FloatArray) -> FloatArray:
        if (K := gram(probes + centre)) is None:
            return np.full((1, 1), np.nan)
        roots = np.sqrt(np.abs(K.diagonal()))
        return K / np.outer(roots, roots) if roots.all() else K / (np.abs(K).max() or 1.0)

    def new_places(ray: FloatArray) -> Iterator[FloatArray]:
        inner = 0 * ray
        for outer in (ray * 2.0**octave for octave in _OCTAVES):
            if np.linalg.norm(outer) > farthest:
                return
            here = correlations(outer)
            if np.isfinite(here).all() and not any(_distance(here, one) <= _ALIKE for one in seen):
                seen.append(here)
                yield outer
                yield from abrupt_change(inner, outer)
            inner = outer

    def abrupt_change(inner: FloatArray, outer: FloatArray) -> Iterator[FloatArray]:
        """Bisects to where most of the change happens within a few length scales."""
        near, far = correlations(inner), correlations(outer)
        least = _distance(near, far) / 4
        while _distance(near, far) > least and np.abs(outer - inner).max() > scales.length / 4:
            middle = correlations(centre := (inner + outer) / 2)
            if _distance(near, middle) > _distance(middle, far):
                outer, far = centre, middle
            else:
                inner, near = centre, middle
        if np.abs(outer - inner).max() <= 4 * scales.length:
            yield (inner + outer) / 2

    seen = [correlations(np.zeros(dimension))]
    for signs in [np.ones(dimension), (-1.0) ** np.arange(dimension)][:dimension]:
        for ray in (signs * scales.length, -signs * scales.length):
            for centre in islice(new_places(ray), 2 * _PLACES_A_RAY):
                yield from (centre + patch * 2.0**octave for octave in np.arange(-4, 2, 0.75))


def _distance(first: FloatArray, second: FloatArray) -> float:
    return float(np.abs(first - second).max())
