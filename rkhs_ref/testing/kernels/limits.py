"""Derivatives at single points, to which an integral is blind: x = y, ties, a support's edge."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np

from rkhs_ref.core.arithmetic.arrays import FloatArray
from rkhs_ref.search.indefinite.designs import scattered, whole
from rkhs_ref.search.indefinite.domains import Box
from rkhs_ref.testing.engine.calling import UnjudgedError
from rkhs_ref.testing.engine.case import Tables, Violation
from rkhs_ref.testing.engine.differences import Side, difference
from rkhs_ref.testing.engine.shrink import significant
from rkhs_ref.testing.kernels.cases import Cases
from rkhs_ref.testing.kernels.comparisons import side
from rkhs_ref.testing.kernels.derivatives import inside, order_of, require_interior, rounding_of
from rkhs_ref.testing.kernels.sample import Sample
from rkhs_ref.testing.probing.region import PointRegion
from rkhs_ref.testing.probing.routes import PLAIN, Route

# Each ring of neighbours is this many times nearer than the one before.
_RATIO = 8.0
_DIRECTIONS = 3
# From ring to ring, k(x + h) − 2k(x) + k(x − h) falls by 1 at a jump, by 8 at a kink, and by 64
# where k is twice differentiable. These are the least falls at which a derivative is judged.
_LEAST_FALL = {1: 10, 2: 40}


def steps(region: PointRegion) -> list[float]:
    """The outermost ring's radius: a wide one, and one as narrow as the precision allows."""
    shares = (2.0**-4, 2.0**-12) if region.subject.eps < 1e-10 else (2.0**-4,)
    return [region.scales.shortest * share for share in shares]


def special_pairs(cases: Cases) -> Iterator[Tables]:
    rng, d, length = cases.start("special pairs")
    X = scattered(rng, 3, d) * length
    yield from inside(cases, X, X)
    yield from inside(cases, X[[0, 1, 0]], np.vstack([X[[2, 0]], X[:2] / 2]))
    for unit in {length / 2, 1.0}:
        X = np.vstack([np.zeros(d), np.eye(d)[0], whole(rng, 1, d)]) * unit
        yield from inside(cases, X, np.vstack([X, whole(rng, 1, d) * unit]))
    with suppress(UnjudgedError):
        yield from _support_edges(cases)


def meets_its_limit(route: Route, step: float, sample: Sample) -> Violation | None:
    """Where k is smooth and the derivative converges from every side, it equals that limit."""
    (X, Y), region = sample.tables, sample.region
    require_interior(region, X, Y)
    given = sample.call(route)
    if not isinstance(region.domain, Box):
        # The part that points out of a curved domain is a matter of convention.
        return None
    rings = _on_rings(route, sample, step, 3)
    outer, inner = (np.ptp(rings[ring : ring + 2], axis=(0, 1, 2)) for ring in (0, 1))
    rounding = rounding_of(route, sample, rings)
    # If the spread at least halves from ring to ring, what is left is at most the last spread.
    converges = (inner <= np.maximum(outer / 2, rounding)).reshape(len(X), len(Y), -1).all(axis=2)
    limit, allowance = rings[-1].mean(axis=(0, 1)), 4 * inner + rounding
    allowance[~converges] = np.inf
    if (np.abs(given - limit) > allowance).any():
        allowance = (allowance.T + _possible_kinks(sample, order_of(route)).T).T
    ratios = np.nan_to_num(np.abs(given - limit) / allowance)
    index = np.unravel_index(ratios.argmax(), ratios.shape)
    message = f"{route.function} differs from its limit at a point where k is smooth"
    nearby = Side("the limit", float(limit[index]))
    found = ratios[index] > 1 and difference(
        message,
        side(sample, route, given, *index),
        nearby,
        float(allowance[index]),
        "the limit is uncertain by",
    )
    return replace(found, leads=[(X[[index[0]]], Y[[index[1]]])]) if found else None


def _on_rings(route: Route, sample: Sample, step: float, count: int) -> FloatArray:
    """The values with X moved, by ring, sign and direction."""
    X, Y = map(sample.region.subject.as_given, sample.tables)
    directions = scattered(np.random.default_rng(0), _DIRECTIONS, X.shape[1])
    directions /= np.linalg.norm(directions, axis=1, keepdims=True)
    radii = np.outer(step / _RATIO ** np.arange(count), [1, -1])
    moved = (X + np.multiply.outer(radii, directions)[..., None, :]).reshape(-1, X.shape[1])
    require_interior(sample.region, moved)
    values = sample.call(route, moved, Y)
    return values.reshape(count, 2, _DIRECTIONS, len(X), *values.shape[1:])


def _possible_kinks(sample: Sample, order: int) -> FloatArray:
    """For each pair, what a kink could add to the derivative: anything, if the values show one."""
    step, scale = steps(sample.region)[0], sample.region.scales.shortest
    K, rings = sample.call(PLAIN), _on_rings(PLAIN, sample, step, 4)
    bends = np.abs(rings.sum(axis=1) - 2 * K).max(axis=1)
    rounding = 4 * sample.tolerance.entries(sample.region, *sample.tables, K)
    smooth = (bends[1:] <= bends[:-1] / _LEAST_FALL[order] + rounding).all(axis=0)
    # A fainter kink hides in the rounding on the second ring. `grad` would show it by itself.
    return np.where(smooth, 0.0 if order == 1 else 4 * rounding * _RATIO / step / scale, np.inf)


def _support_edges(cases: Cases) -> Iterator[Tables]:
    """The floats around the place on the first axis where k(x, y) becomes 0."""
    region, length = cases.region, cases.region.scales.length
    axis = np.eye(region.dimension)[:1]
    for y, _ in inside(cases, 0 * axis, 0 * axis):
        low, high = 0.0, 8 * length
        # Each round narrows the bracket 16 times, so these reach adjacent floats.
        for _round in range(15):
            distances = np.linspace(low, high, 17)
            X = y + distances[:, None] * axis
            if not region.admits(X).all():
                return
            vanishes = region.subject.call(PLAIN, X, y)[:, 0] == 0
            if vanishes[0] or not vanishes[-1]:
                return
            low, high = distances[vanishes.argmax() - 1 :][:2]
        edges = np.array([low, high, significant(high, 3), significant(high, 6)])
        yield y + edges[:, None] * axis, y
