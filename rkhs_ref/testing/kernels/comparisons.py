"""Rules that ask for the same values in two ways."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import TypeAlias

import numpy as np

from rkhs_ref.core.arithmetic.arrays import FloatArray, blocks
from rkhs_ref.testing.engine.calling import CallError, UnjudgedError
from rkhs_ref.testing.engine.case import Violation
from rkhs_ref.testing.engine.differences import Side, difference
from rkhs_ref.testing.engine.text import literal
from rkhs_ref.testing.kernels.sample import Sample
from rkhs_ref.testing.probing.routes import COPIED, DIAG, GRAM, PLAIN, Route

# A batch is compared with itself cut into this many parts along each side.
_PARTS = 3

# The two values at an index.
Sides: TypeAlias = Callable[..., tuple[Side, Side]]


def same_by_route(
    sample: Sample, route: Route, message: str, usual: Route = PLAIN
) -> Violation | None:
    first, second = sample.call(usual), sample.call(route)
    return compare(
        sample.judging(route.function),
        first,
        second,
        message,
        _sides(sample, usual, first, route, second),
    )


def same_in_layout(sample: Sample, route: Route) -> Violation | None:
    try:
        return same_by_route(sample, route, "a value depends on the memory layout")
    except CallError as error:
        # Refusing a layout is safe; misreading it is not.
        if error.label == route.source and error.check == "exception":
            return None
        raise


def symmetric(sample: Sample) -> Violation | None:
    first, second = sample.call(PLAIN), sample.call(PLAIN, *sample.tables[::-1])
    swapped = Route("fn(Y, X)", PLAIN.run)
    return compare(
        sample,
        first,
        second.T,
        "k(x, y) differs from k(y, x)",
        lambda i, j: (side(sample, PLAIN, first, i, j), side(sample, swapped, second, j, i)),
    )


def same_gram(sample: Sample, route: Route) -> Violation | None:
    message = f"{route.label} differs from the same points given twice"
    return same_by_route(sample, route, message, usual=COPIED)


def same_diagonal(sample: Sample) -> Violation | None:
    route = GRAM if "gram" in sample.region.subject.functions else COPIED
    first, diagonal = sample.call(route), sample.call(DIAG)
    second, (rows, columns) = first.copy(), sample.region.subject.outputs.diagonal_places(diagonal)
    second[rows, columns] = diagonal

    def sides(i: int, j: int) -> tuple[Side, Side]:
        index = np.argwhere((rows == i) & (columns == j))[0]
        return side(sample, route, first, i, j), side(sample, DIAG, diagonal, *index)

    message = "diag differs from the diagonal of the Gram matrix"
    return compare(
        sample.judging(route.function, "diag"), first, second, message, sides, noisy=route is COPIED
    )


def same_in_parts(sample: Sample) -> Violation | None:
    return compare(sample, *in_parts(sample, PLAIN))


def in_parts(sample: Sample, route: Route) -> tuple[FloatArray, FloatArray, str, Sides]:
    """The values from one call and from several, with what `compare` takes beside them."""
    X, Y = sample.tables
    whole, p = sample.call(route), sample.region.subject.outputs.count
    rows, columns = (blocks(len(table), -(-len(table) // _PARTS)) for table in (X, Y))
    parts = [[sample.call(route, X[a], Y[b]) for b in columns] for a in rows]

    def sides(i: int, j: int, *rest: int) -> tuple[Side, Side]:
        (down, row), (across, column) = divmod(i, p * rows[0].stop), divmod(j, p * columns[0].stop)
        a, b = rows[down], columns[across]
        part = replace(
            route, label=f"{route.function}(X[{a.start}:{a.stop}], Y[{b.start}:{b.stop}])"
        )
        return side(sample, route, whole, i, j, *rest), side(
            sample, part, parts[down][across], row, column, *rest
        )

    message = "a value depends on the other points in the call, or on their order"
    return whole, np.vstack([np.hstack(row) for row in parts]), message, sides


def ignores_columns(sample: Sample) -> Violation | None:
    region = sample.region
    ignored = sorted(set(range(region.dimension)) - set(region.subject.active_dims or ()))
    fill = region.domain.place(np.full((1, region.dimension), region.scales.length))[0, ignored]

    def filled(table: FloatArray) -> FloatArray:
        table = table.copy()
        table[:, ignored] = fill
        return table

    if not sample.rebuilt(tuple(map(filled, sample.tables))):
        raise UnjudgedError("the domain ties the ignored columns to the others")
    setup = (
        "A, B = X.copy(), Y.copy()",
        f"A[:, {ignored}] = B[:, {ignored}] = {literal(fill.tolist())}",
    )
    route = Route(
        "with those made equal", lambda fn, X, Y: fn(filled(X), filled(Y)), setup, "fn(A, B)"
    )
    return same_by_route(sample, route, f"k depends on the columns {ignored}, which are not active")


def invariant(sample: Sample, shift: float = 0.0, factor: float = 1.0) -> Violation | None:
    """k(x, y) = k(x′, y′), where x′ = (x − shift)·factor must be exact."""
    as_given = sample.region.subject.as_given
    moved = tuple((as_given(table) - shift) * factor for table in sample.tables)
    if not (sample.rebuilt(moved) and all((as_given(table) == table).all() for table in moved)):
        return None
    first, second = sample.call(PLAIN), sample.call(PLAIN, *moved)
    change = f"- {literal(shift)}" if shift else f"* 2.0**{round(np.log2(factor))}"
    route = Route(f"fn(X {change}, Y {change})", PLAIN.run)
    action = "shifted" if shift else "scaled"
    message = f"k stays the same when ordinary points are {action}, but not for these"
    return compare(sample, first, second, message, _sides(sample, PLAIN, first, route, second))


def leaves_inputs(sample: Sample, route: Route) -> Violation | None:
    subject = sample.region.subject
    earlier = len(subject.mutations)
    with suppress(UnjudgedError):
        subject.call(route, *sample.tables)
    if len(subject.mutations) == earlier:
        return None
    contents = " + ".join(f"{name}.tolist()" for name in sample.points())
    lines = [f"before = {contents}", *route.setup, route.source, f"assert {contents} == before"]
    return Violation(1.0, f"{route.function} changes its arguments", {}, lines)


def compare(
    sample: Sample,
    first: FloatArray,
    second: FloatArray,
    message: str,
    sides: Sides,
    noisy: bool = True,
    declared: FloatArray | float = 0.0,
) -> Violation | None:
    """The entry that differs most, beyond rounding and any `declared` tolerance.

    If `noisy`, declared white noise may be in either matrix.
    """
    X, Y, region = sample.tables[0], sample.tables[-1], sample.region
    error, subject = np.abs(first - second), region.subject
    if (error <= sample.tolerance.flat(region, first, second) + declared).all():
        return None
    if noisy and subject.white_noise:
        A, B = (subject.active(subject.as_given(table)) for table in (X, Y))
        error *= subject.outputs.spread((A[:, None] != B).any(axis=2))
    allowance = sample.tolerance.entries(region, X, Y, first, second) + declared
    ratios = np.nan_to_num(error / allowance)
    i, j = map(int, np.unravel_index(ratios.argmax(), ratios.shape))
    excuse = "the tolerance allows" if np.any(declared) else "rounding explains"
    found = ratios[i, j] > 1 and difference(message, *sides(i, j), allowance[i, j], excuse)
    i, j = i // subject.outputs.count, j // subject.outputs.count
    lead = (X[[i]], Y[[j]]) if len(sample.tables) == 2 else (X[sorted({i, j})],)
    return replace(found, leads=[lead]) if found else None


def side(sample: Sample, route: Route, values: FloatArray, *index: int) -> Side:
    """An entry of what `sample.call` gave, by its place in the implementation's own array."""
    place = list(
        map(int, index if route.axes else sample.region.subject.outputs.index(values, *index))
    )
    label = f"{route.label}, at {place}" if values.size > 1 else route.label
    return Side(label, float(values[index]), f"np.asarray({route.source}){place}", route.setup)


def _sides(
    sample: Sample, usual: Route, first: FloatArray, other: Route, second: FloatArray
) -> Sides:
    return lambda i, j: (side(sample, usual, first, i, j), side(sample, other, second, i, j))
