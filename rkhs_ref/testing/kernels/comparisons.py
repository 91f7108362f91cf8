"""Rules that ask for the same values in two ways."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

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


def same_by_route(
    sample: Sample, route: Route, message: str, usual: Route = PLAIN
) -> Violation | None:
    first, second = sample.call(usual), sample.call(route)
    return compare(sample, first, second, message, _sides(usual, first, route, second))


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
        lambda i, j: (side(PLAIN, first, i, j), side(swapped, second, j, i)),
    )


def same_gram(sample: Sample, route: Route) -> Violation | None:
    message = f"{route.label} differs from the same points given twice"
    return same_by_route(sample, route, message, usual=COPIED)


def same_diagonal(sample: Sample) -> Violation | None:
    route = GRAM if "gram" in sample.region.subject.functions else COPIED
    first, diagonal = sample.call(route), sample.call(DIAG)
    second = first.copy()
    np.fill_diagonal(second, diagonal)
    return compare(
        sample,
        first,
        second,
        "diag differs from the diagonal of the Gram matrix",
        lambda i, _: (side(route, first, i, i), side(DIAG, diagonal, i)),
        noisy=route is COPIED,
    )


def same_in_parts(sample: Sample) -> Violation | None:
    X, Y = sample.tables
    whole = sample.call(PLAIN)
    rows, columns = (blocks(len(table), -(-len(table) // _PARTS)) for table in (X, Y))
    parts = np.block([[sample.call(PLAIN, X[a], Y[b]) for b in columns] for a in rows])

    def sides(i: int, j: int) -> tuple[Side, Side]:
        a, b = rows[i // rows[0].stop], columns[j // columns[0].stop]
        part = Route(f"fn(X[{a.start}:{a.stop}], Y[{b.start}:{b.stop}])", PLAIN.run)
        return side(PLAIN, whole, i, j), side(part, parts[a, b], i - a.start, j - b.start)

    message = "a value depends on the other points in the call, or on their order"
    return compare(sample, whole, parts, message, sides)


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
    return compare(sample, first, second, message, _sides(PLAIN, first, route, second))


def leaves_inputs(sample: Sample, route: Route) -> Violation | None:
    subject = sample.region.subject
    earlier = len(subject.mutations)
    with suppress(UnjudgedError):
        subject.call(route, *sample.tables)
    if len(subject.mutations) == earlier:
        return None
    contents = " + ".join(f"{name}.tolist()" for name in sample.witness())
    lines = [f"before = {contents}", *route.setup, route.source, f"assert {contents} == before"]
    return Violation(1.0, f"{route.function} changes its arguments", {}, lines)


def compare(
    sample: Sample,
    first: FloatArray,
    second: FloatArray,
    message: str,
    sides: Callable[[int, int], tuple[Side, Side]],
    noisy: bool = True,
) -> Violation | None:
    """The entry that differs most. If `noisy`, declared white noise may be in either matrix."""
    X, Y, region = sample.tables[0], sample.tables[-1], sample.region
    error = np.abs(first - second)
    if error.max() <= sample.tolerance.flat(region, first, second):
        return None
    if noisy and region.subject.white_noise:
        error[(region.subject.as_given(X)[:, None] == region.subject.as_given(Y)).all(axis=2)] = 0.0
    allowance = sample.tolerance.entries(region, X, Y, first, second)
    ratios = np.nan_to_num(error / allowance)
    i, j = map(int, np.unravel_index(ratios.argmax(), ratios.shape))
    found = ratios[i, j] > 1 and difference(message, *sides(i, j), allowance[i, j])
    lead = (X[[i]], Y[[j]]) if len(sample.tables) == 2 else (X[sorted({i, j})],)
    return replace(found, leads=[lead]) if found else None


def side(route: Route, values: FloatArray, *index: int) -> Side:
    return Side.at(route.source, values, index, route.label, route.setup)


def _sides(
    usual: Route, first: FloatArray, other: Route, second: FloatArray
) -> Callable[[int, int], tuple[Side, Side]]:
    return lambda i, j: (side(usual, first, i, j), side(other, second, i, j))
