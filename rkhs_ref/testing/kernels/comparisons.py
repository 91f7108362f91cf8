"""Checks that ask for the same values in two ways."""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import partial

import numpy as np

from rkhs_ref.core.arithmetic.arrays import FloatArray, blocks
from rkhs_ref.testing.kernels.allowance import Tolerance
from rkhs_ref.testing.kernels.region import Region
from rkhs_ref.testing.kernels.routes import COPIED, DIAG, GRAM, PLAIN, Route
from rkhs_ref.testing.kernels.subject import Incident
from rkhs_ref.testing.report import Failure
from rkhs_ref.testing.shrink import Finding, Tables
from rkhs_ref.testing.text import apart, literal, rounded_up

# A batch is compared with itself cut into this many parts along each side.
_PARTS = 3


@dataclass(frozen=True)
class Side:
    """One of two values that should agree: its name, and the Python that computes it."""

    label: str
    value: float
    source: str
    setup: tuple[str, ...] = ()

    @classmethod
    def of(cls, route: Route, values: FloatArray, *index: int) -> "Side":
        source = f"np.asarray({route.source}){list(index)}"
        label = route.label if values.size == 1 else f"{route.label}, at {list(index)}"
        return cls(label, float(values[index]), source, route.setup)


@dataclass(frozen=True)
class Trial:
    """The rules for one region under one tolerance. Each returns its worst violation."""

    region: Region
    tolerance: Tolerance

    def call(self, route: Route, *tables: FloatArray) -> FloatArray:
        return self.region.subject.call(route, *tables)

    def same_by_route(
        self, tables: Tables, route: Route, message: str, usual: Route = PLAIN
    ) -> Finding | None:
        first, second = self.call(usual, *tables), self.call(route, *tables)
        return self.compare(tables, first, second, message, _sides(usual, first, route, second))

    def same_in_layout(self, tables: Tables, route: Route) -> Finding | None:
        try:
            return self.same_by_route(tables, route, "a value depends on the memory layout")
        except Incident as incident:
            # Refusing a layout is safe; misreading it is not.
            if incident.route is route and incident.check == "exception":
                return None
            raise

    def symmetric(self, tables: Tables) -> Finding | None:
        first, second = self.call(PLAIN, *tables), self.call(PLAIN, *tables[::-1])
        swapped = Route("fn(Y, X)", PLAIN.run)
        return self.compare(
            tables,
            first,
            second.T,
            "k(x, y) differs from k(y, x)",
            lambda i, j: (Side.of(PLAIN, first, i, j), Side.of(swapped, second, j, i)),
        )

    def same_gram(self, tables: Tables, route: Route) -> Finding | None:
        message = f"{route.label} differs from the same points given twice"
        return self.same_by_route(tables, route, message, usual=COPIED)

    def same_diagonal(self, tables: Tables) -> Finding | None:
        route = GRAM if "gram" in self.region.subject.functions else COPIED
        first, diagonal = self.call(route, *tables), self.call(DIAG, *tables)
        second = first.copy()
        np.fill_diagonal(second, diagonal)
        return self.compare(
            tables,
            first,
            second,
            "diag differs from the diagonal of the Gram matrix",
            lambda i, _: (Side.of(route, first, i, i), Side.of(DIAG, diagonal, i)),
            noisy=route is COPIED,
        )

    def same_in_parts(self, tables: Tables) -> Finding | None:
        X, Y = tables
        whole = self.call(PLAIN, X, Y)
        rows, columns = (blocks(len(table), -(-len(table) // _PARTS)) for table in tables)
        parts = np.block([[self.call(PLAIN, X[a], Y[b]) for b in columns] for a in rows])

        def sides(i: int, j: int) -> tuple[Side, Side]:
            a, b = rows[i // rows[0].stop], columns[j // columns[0].stop]
            part = Route(f"fn(X[{a.start}:{a.stop}], Y[{b.start}:{b.stop}])", PLAIN.run)
            return Side.of(PLAIN, whole, i, j), Side.of(part, parts[a, b], i - a.start, j - b.start)

        message = "a value depends on the other points in the call, or on their order"
        return self.compare(tables, whole, parts, message, sides)

    def invariant(self, tables: Tables, shift: float = 0.0, factor: float = 1.0) -> Finding | None:
        """k(x, y) = k(x′, y′), where x′ = (x − shift)·factor must be exact."""
        subject = self.region.subject
        moved = [(subject.as_given(table) - shift) * factor for table in tables]
        if not all(
            self.region.admits(table).all() and np.array_equal(subject.as_given(table), table)
            for table in moved
        ):
            return None
        first, second = self.call(PLAIN, *tables), self.call(PLAIN, *moved)
        change = f"- {literal(shift)}" if shift else f"* 2.0**{round(np.log2(factor))}"
        route = Route(f"fn(X {change}, Y {change})", PLAIN.run)
        action = "shifted" if shift else "scaled"
        message = f"k stays the same when ordinary points are {action}, but not for these"
        return self.compare(tables, first, second, message, _sides(PLAIN, first, route, second))

    def compare(
        self,
        tables: Tables,
        first: FloatArray,
        second: FloatArray,
        message: str,
        sides: Callable[[int, int], tuple[Side, Side]],
        noisy: bool = True,
    ) -> Finding | None:
        """The entry that differs most. If `noisy`, declared white noise may be in either matrix."""
        X, Y, region = tables[0], tables[-1], self.region
        difference, flat = np.abs(first - second), self.tolerance.flat(region, first, second)
        if difference.max() <= flat:
            return None
        if noisy and region.subject.white_noise:
            given = [region.subject.as_given(table) for table in (X, Y)]
            difference[(given[0][:, None] == given[1]).all(axis=2)] = 0.0
        allowance = self.tolerance.entries(region, X, Y, first, second)
        ratios = np.nan_to_num(difference / allowance)
        i, j = map(int, np.unravel_index(ratios.argmax(), ratios.shape))
        if ratios[i, j] <= 1:
            return None
        pair, allowed = sides(i, j), rounded_up(float(allowance[i, j]))
        severity = abs(pair[0].value - pair[1].value) / allowed
        lead = (X[[i]], Y[[j]]) if len(tables) == 2 else (X[sorted({i, j})],)
        confirm = partial(self._confirm, tables, message, pair, allowed)
        return Finding(tables, severity, confirm, (lead,)) if severity > 1 else None

    def _confirm(
        self,
        tables: Tables,
        message: str,
        pair: tuple[Side, Side],
        allowed: float,
    ) -> Failure | None:
        first, second = pair
        if (difference := abs(Fraction(first.value) - Fraction(second.value))) <= Fraction(allowed):
            return None
        observed = dict(
            zip((first.label, second.label), apart(first.value, second.value), strict=True)
        )
        observed["difference"] = f"{float(difference):.4g}; rounding explains at most {allowed:g}"
        lines = [
            *first.setup,
            f"first = float({first.source})",
            *second.setup,
            f"second = float({second.source})",
            f"assert abs(first - second) <= {allowed!r}",
        ]
        witness = dict(zip("XY", tables, strict=False))
        source = self.region.subject.snippet(tables, lines)
        return Failure("", message, witness, observed, source)


def _sides(
    usual: Route, first: FloatArray, other: Route, second: FloatArray
) -> Callable[[int, int], tuple[Side, Side]]:
    return lambda i, j: (Side.of(usual, first, i, j), Side.of(other, second, i, j))
