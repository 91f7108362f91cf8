"""The rule that `grad` and `mixed` integrate to the change in k along short segments."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from rkhs_ref.core.arithmetic.arrays import FloatArray
from rkhs_ref.search.indefinite.designs import scattered
from rkhs_ref.search.indefinite.domains import Box
from rkhs_ref.testing.engine.calling import UnjudgedError
from rkhs_ref.testing.engine.case import Tables, Violation
from rkhs_ref.testing.engine.differences import difference
from rkhs_ref.testing.engine.integrals import NODES, SLOPES, IntegralBalance
from rkhs_ref.testing.engine.text import array_source
from rkhs_ref.testing.kernels.cases import Cases
from rkhs_ref.testing.kernels.comparisons import in_parts
from rkhs_ref.testing.kernels.sample import Sample
from rkhs_ref.testing.probing.region import PointRegion
from rkhs_ref.testing.probing.routes import GRAD, PLAIN, Route


def order_of(route: Route) -> int:
    return 1 if route is GRAD else 2


def segments(cases: Cases) -> Iterator[Tables]:
    """The two ends of a segment, and points at many distances from it."""
    rng, d, length = cases.start("segments")
    scales = cases.region.scales
    for scale in scales.steps((1, 1 / 4, 4, 1 / 32, 16), 8.0, 0.0):
        for share in (1 / 4, 1 / 32):
            start, step = scattered(rng, 2, d) * [[scale], [share * min(scale, length)]]
            near = start + scattered(rng, 16, d) * min(scale, length) * 2 ** rng.uniform(
                -2, 2, (16, 1)
            )
            yield from inside(
                cases,
                np.array([start, start + step]),
                np.vstack([near, scattered(rng, 8, d) * scale]),
            )
    # Each axis alone and in its own units, where one with a long scale is not drowned.
    for axis in rng.permutation(d)[:8]:
        X = scattered(rng, 1, d) + np.outer([0, 1 / 16], np.eye(d)[axis])
        yield from inside(cases, X * scales.units, scattered(rng, 24, d) * scales.units)


def shapes(cases: Cases) -> Iterator[Tables]:
    rng, d, length = cases.start("shapes")
    for n, m in [(3, 4), (2, 2), (d, d), (d + 1, d), (3, 70), (135, 3), (27, 27)]:
        if n * m * d * d <= 1e6:
            yield from inside(cases, scattered(rng, n, d) * length, scattered(rng, m, d) * length)


def inside(cases: Cases, X: FloatArray, Y: FloatArray) -> Iterator[Tables]:
    """The two designs clear of the domain's walls, where a true derivative may be infinite."""
    both, margin = np.vstack([X, Y]), cases.region.scales.shortest / 8
    padding = np.array([both.min(axis=0) - margin, both.max(axis=0) + margin])
    return (tables[:2] for tables in cases.region.cases(X, Y, padding))


def require_interior(region: PointRegion, *tables: FloatArray) -> None:
    box = region.domain
    for X in map(region.subject.as_given, tables):
        walled = isinstance(box, Box) and ((box.low >= X) | (box.high <= X)).any()
        if walled or not (region.has_origin or X.any(axis=1).all()):
            raise UnjudgedError


def integrates(route: Route, sample: Sample) -> Violation | None:
    """x moves from X's first row to its last. For `mixed`, each y moves too, by a like step."""
    (X, Y), d = sample.tables, sample.region.dimension
    found = balance(route, sample)
    if found.holds:
        return None
    setup = [
        "step = X[-1] - X[0]",
        *_path_source(sample, "P", "U", X[:1], X[-1] - X[0], "X[:1]", "step"),
    ]
    if route is GRAD:
        message = "grad does not integrate to the change in k(x, y) as x moves from X[0] to X[-1]"
        values, slopes = "fn(P, Y)", 'np.einsum("tja,ta->tj", grad(P, Y), U)'
    else:
        message = "mixed does not integrate to the change in k(x, y) as x and y move"
        setup += _path_source(
            sample, "Q", "V", Y, _turned(X[-1] - X[0]), "Y", "(step + np.roll(step, 1) / 2)"
        )
        shape = f"({len(NODES)}, {len(NODES)}, -1)"
        values = f"np.reshape(fn(P, Q), {shape})"
        slopes = f'np.einsum("sjab,sa,jb->sj", mixed(P, Q), U, V).reshape{shape}'
    violation = found.violation(message, values, slopes, setup, order_of(route))
    along_axes = [(np.array([X[0], np.where(axis, X[-1], X[0])]), Y) for axis in np.eye(d)[:8]]
    return violation and replace(violation, leads=[(X, Y[list(found.worst)]), *along_axes])


def balance(route: Route, sample: Sample) -> IntegralBalance:
    region, order = sample.region, order_of(route)
    X, Y = map(region.subject.as_given, sample.tables)
    P, U = _paths(region, X[:1], X[-1] - X[0])
    Q, V = (Y, Y) if route is GRAD else _paths(region, Y, _turned(X[-1] - X[0]))
    require_interior(region, P, Q)
    values, given = sample.call(PLAIN, P, Q), sample.call(route, P, Q)
    terms = given * U[:, None] if route is GRAD else given * U[:, None, :, None] * V[:, None]
    terms, shape = terms.reshape(*values.shape, -1), (*[len(NODES)] * order, len(Y))
    rounding = sample.judging(route.function).tolerance.share(region) * np.abs(terms).sum(axis=2)

    def within(error: FloatArray) -> IntegralBalance:
        K, slopes, rounded = (
            one.reshape(shape) for one in (values, terms.sum(axis=2), error + rounding)
        )
        return IntegralBalance.of(K, slopes, rounded, order=order)

    quick = within(sample.tolerance.flat(region, values))
    return quick if quick.holds else within(sample.tolerance.entries(region, P, Q, values))


def same_in_parts(route: Route, sample: Sample) -> Violation | None:
    X, Y = sample.tables
    require_interior(sample.region, X, Y)
    whole, parts, message, sides = in_parts(sample, route)
    error = np.abs(whole - parts)
    # At a kink, rounding alone may choose the side.
    error[np.abs(X[:, None] - Y).max(axis=2) < sample.region.scales.shortest / 16] = 0.0
    index = np.unravel_index(error.argmax(), error.shape)
    allowance = rounding_of(route, sample, whole)
    return difference(message, *sides(*index), allowance) if error[index] > allowance else None


def rounding_of(route: Route, sample: Sample, values: FloatArray) -> float:
    """A derivative of a root divides a rounding error by a distance, and so keeps half its digits.

    The expansion of a squared distance loses more as the points lie farther from its origin.
    """
    region, scale = sample.region, sample.region.scales.shortest
    size = max(float(np.abs(values).max()), region.amplitude / scale ** order_of(route))
    radius = max(float(np.abs(table).max()) for table in sample.tables) + region.noise.origin
    return float(
        8
        * sample.judging(route.function).tolerance.eps(region) ** 0.5
        * max(1.0, radius / scale)
        * size
    )


def _turned(step: FloatArray) -> FloatArray:
    """Not parallel to the step, so that a transposed `mixed` shows."""
    return step + np.roll(step, 1) / 2


def _paths(
    region: PointRegion, starts: FloatArray, step: FloatArray
) -> tuple[FloatArray, FloatArray]:
    """The points at each node, a start after a start, and their velocities within the domain."""
    d = len(step)
    points = region.domain.project((starts + NODES[:, None, None] * step).reshape(-1, d))
    by_node = points.reshape(len(NODES), -1)
    return points, (SLOPES @ (by_node - by_node[0])).reshape(-1, d)


def _path_source(
    sample: Sample,
    points: str,
    velocities: str,
    starts: FloatArray,
    step: FloatArray,
    *sources: str,
) -> list[str]:
    P, U = _paths(sample.region, starts, step)
    if not np.allclose(U, step, rtol=1e-9, atol=0):
        return [
            f"{points} = {array_source(P, sample.region.subject.dtype)}",
            f"{velocities} = {array_source(U)}",
        ]
    return [
        f"{points} = np.vstack([{sources[0]} + node * {sources[1]} for node in t]).astype(X.dtype)",
        f"{velocities} = np.tile({sources[1]}, (len({points}), 1))",
    ]
