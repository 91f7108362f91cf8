"""Cases for an inner product, and the rule that tries a law on one."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from rkhs_ref.core.arithmetic.arrays import FloatArray
from rkhs_ref.search.indefinite import designs
from rkhs_ref.search.indefinite.directions import lowest_direction
from rkhs_ref.testing.engine.calling import Call, CallError, UnjudgedError
from rkhs_ref.testing.engine.case import Case, Tables, Violation, assignments
from rkhs_ref.testing.engine.differences import Side, difference
from rkhs_ref.testing.engine.options import named_rng
from rkhs_ref.testing.probing.allowance import ORDINARY
from rkhs_ref.testing.probing.region import PointRegion
from rkhs_ref.testing.probing.routes import COPIED, PLAIN
from rkhs_ref.testing.spaces.laws import LAWS, Law, Space, Terms

# Each side of a law is at most 1.5 inner products.
_INNER_PRODUCTS = 3
_NAMES = (("f", "X", "a"), ("g", "Y", "b"), ("h", "Z", "c"))
_SECTIONS = "[np.ravel(evaluate(make(x[None], a[:1] ** 0), Y[-1:])) for x in X]"


@dataclass(frozen=True)
class Functions(Case):
    """A table holds one function: a term a row, with the coefficient in the last column."""

    space: Space
    region: PointRegion
    tables: Tables

    def rebuilt(self, tables: Tables) -> Self | None:
        admitted = all(self.region.admits(table[:, :-1]).all() for table in tables)
        return replace(self, tables=tables) if admitted else None

    def witness(self) -> dict[str, FloatArray]:
        named = zip(_NAMES, self.tables, strict=False)
        return {
            key: part for (_, X, a), T in named for key, part in [(X, T[:, :-1]), (a, T[:, -1])]
        }

    def setup(self) -> list[str]:
        made = [f"{f} = make({X}.copy(), {a}.copy())" for f, X, a in _NAMES[: len(self.tables)]]
        return [*assignments(self.witness(), self.region.subject.dtype), *self.space.setup, *made]


def obeys(law: Law, case: Functions) -> Violation | None:
    """A `CallError` is raised only near the kernel's length scale."""
    region = case.region
    given = [table.astype(region.subject.dtype) for table in case.tables]
    terms = [Terms(table[:, :-1].copy(), table[:, -1].copy()) for table in given]
    (X, a), (Y, b) = (
        (points.astype(np.float64), np.abs(coef, dtype=np.float64))
        for points, coef in law.pairing(*terms)
    )
    limits = np.finfo(region.subject.precision())
    try:
        K = _kernel_values(region, X, Y, law)
        if K is not None and not a @ np.abs(K) @ b < float(limits.max) / 1e6:
            raise UnjudgedError
        first, second = _sides(law, case.space, terms)
    except CallError:
        if region.nearby((X, Y)):
            raise
        K = None
    if K is None:
        raise UnjudgedError
    if abs(first.value - second.value) <= a @ ORDINARY.flat(region, K) @ b:
        return None
    bound = _INNER_PRODUCTS * float(a @ ORDINARY.entries(region, X, Y, K) @ b)
    return difference(law.message, first, second, bound + float(limits.tiny))


def _sides(law: Law, space: Space, terms: list[Terms]) -> Iterator[Side]:
    both = ", ".join(filter(None, law.sources))
    results = Call("an operation", both).result(law.sides, space, *terms)
    for label, source, result in zip(("first", "second"), law.sources, results, strict=True):
        value = Call("an operation", source).numbers((), lambda number: number, result)
        yield Side(label, float(value), source and f"np.ravel({source})[0]")


def _kernel_values(
    region: PointRegion, X: FloatArray, Y: FloatArray, law: Law
) -> FloatArray | None:
    """k from evaluating one-term functions. A fault in that belongs to the law that evaluates."""
    try:
        return region.subject.call(PLAIN, X, Y)
    except CallError as error:
        if law is not LAWS["reproducing"]:
            return None
        claim = f"assert np.isfinite(K := np.array({_SECTIONS})).all() and K.size == len(X)"
        raise Call("an operation", "k(X, y)").blamed(error, claim) from None


def examples(region: PointRegion, seed: int, functions: int) -> Iterator[Tables]:
    d, length = region.dimension, region.scales.length
    rng = named_rng(seed, "functions", d)
    sizes = [
        (3, 4, 2),
        (1, 1, 1),
        (1, 3, 2),
        (3, 1, 1),
        (4, 4, 4),
        (d, d, d),
        (70, 3, 30),
        (2, 70, 2),
    ]
    for turn, counts in enumerate(sizes * 3):
        spread, size = [(1.0, 1.0), (0.25, 1e-10), (2.0, 1e6)][turn // len(sizes)]
        sets = [designs.scattered(rng, count, d) * spread * length for count in counts]
        for placed in region.cases(*sets[:functions]):
            yield tuple(_with_coef(X, designs.scattered(rng, len(X), 1) * size) for X in placed)
    # Functions on the same points, and functions whose terms nearly cancel.
    for (X,) in region.cases(designs.scattered(rng, 4, d) * length):
        yield tuple(_with_coef(X, designs.scattered(rng, len(X), 1)) for _ in range(functions))
    if functions == 1:
        for design in (*designs.small_designs(rng, d), next(designs.medium_designs(rng, d))):
            for factor in 2.0 ** np.arange(-5, 2, 0.75):
                for (X,) in region.cases(design * factor * length):
                    with suppress(UnjudgedError):
                        K = region.subject.call(COPIED, X)
                        if (v := lowest_direction(K)) is not None:
                            yield (_with_coef(X, v),)


def _with_coef(X: FloatArray, coef: FloatArray) -> FloatArray:
    return np.column_stack([X, coef])
