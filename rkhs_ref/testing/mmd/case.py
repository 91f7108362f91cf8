"""A case for an MMD estimator: two samples, the rule on its answer, and the usual slips."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from rkhs_ref.core.arithmetic.arrays import FloatArray
from rkhs_ref.core.errors import InputError
from rkhs_ref.core.kernels.base import Kernel
from rkhs_ref.oracle.mmd import mmd
from rkhs_ref.testing.engine.calling import Call, UnjudgedError
from rkhs_ref.testing.engine.case import Case, Tables, Violation
from rkhs_ref.testing.engine.differences import Side, difference
from rkhs_ref.testing.engine.samples import is_worth_a_call

# How many eps a kernel's value may be off, as a share of √(k(x, x)·k(y, y)).
_ROUNDINGS = 32
_SOURCE = "fn(kernel, X, Y)"


@dataclass
class Samples(Case):
    fn: Callable[[Kernel, FloatArray, FloatArray], Any]
    unbiased: bool
    tolerance: float
    dtype: np.dtype[Any]
    kernel: Kernel
    tables: Tables
    # Whether the estimator takes only samples of one size.
    equal_sizes: bool = False

    def __post_init__(self) -> None:
        self.tables = tuple(table.astype(self.dtype).astype(np.float64) for table in self.tables)

    def rebuilt(self, tables: Tables) -> Self | None:
        if self.equal_sizes:
            tables = tuple(table[: min(map(len, tables))] for table in tables)
        if min(map(len, tables)) > self.unbiased and is_worth_a_call(tables, self.tables):
            with suppress(InputError):
                self.kernel.check_domain("X", np.vstack(tables))
                return replace(self, tables=tables)
        return None

    def witness(self) -> dict[str, object]:
        return {"kernel": self.kernel, "X": self.tables[0], "Y": self.tables[1]}

    def setup(self) -> list[str]:
        return [*super().setup(), f"kernel = {self.kernel!r}"]

    @cached_property
    def answer(self) -> FloatArray:
        return Call("fn", _SOURCE).numbers((), self.fn, self.kernel, *map(np.copy, self.tables))

    @cached_property
    def allowance(self) -> float:
        """`scale` bounds the sum of the three means of |k|, each a sum of sums of n or m terms."""
        scale = sum(math.sqrt(self.kernel.diag(table).mean()) for table in self.tables) ** 2
        eps, largest = (float(x) for x in (np.finfo(self.dtype).eps, np.finfo(self.dtype).max))
        if not scale * sum(map(len, self.tables)) ** 2 < largest:
            raise UnjudgedError("the sums overflow")
        return scale * (eps * (_ROUNDINGS + sum(map(len, self.tables))) + self.tolerance)


def right_value(where: str, case: Samples) -> Violation | None:
    allowance, answer = case.allowance, float(case.answer)
    lower, upper = mmd(case.kernel, case.tables[0], case.tables[1], case.unbiased)
    return difference(
        f"the {'unbiased' if case.unbiased else 'biased'} squared MMD is wrong{where}",
        Side("fn", answer, _SOURCE),
        Side("right", min(max(answer, lower), upper)),
        allowance,
        "rounding and the tolerance explain" if case.tolerance else "rounding explains",
    )


def diagnose(cases: Sequence[Samples]) -> Iterator[str]:
    """The first slip that gives the answers to all the cases."""
    left = _slips(cases[0])
    for case in cases:
        with suppress(UnjudgedError):
            values, answer = _slips(case), float(case.answer)
            left = {slip: 0.0 for slip in left if abs(values[slip] - answer) <= case.allowance}
    yield from (f"The answers are right if {slip}." for slip in [*left][:1])


def _slips(case: Samples) -> dict[str, float]:
    (X, Y), k = case.tables, case.kernel
    within, cross, size = [k(X), k(Y)], k(X, Y), min(len(X), len(Y))

    def estimate(unbiased: bool, within: Sequence[FloatArray], cross: FloatArray) -> float:
        off = [K[~np.eye(len(K), dtype=bool)] if unbiased else K for K in within]
        return float(sum(K.sum() / np.float64(K.size) for K in off) - 2 * cross.mean())

    def with_within(mean: Callable[[FloatArray, np.float64], float]) -> float:
        return float(sum(mean(K, np.float64(len(K))) for K in within) - 2 * cross.mean())

    right, other = (estimate(each, within, cross) for each in (case.unbiased, not case.unbiased))
    paired = (cross.sum() - cross.trace()) / np.float64(cross.size - size)
    return {
        f"the estimate is the other one, for which pass unbiased={not case.unbiased}": other,
        "the root is returned, not the square": math.sqrt(max(right, 0.0)),
        "a negative estimate is raised to 0": max(right, 0.0),
        "each k(x, x) is taken to be 1": with_within(lambda K, n: (K.sum() - n) / (n * (n - 1))),
        "the diagonals are left out, but the sums divided by n²": with_within(
            lambda K, n: (K.sum() - K.trace()) / n**2
        ),
        "the diagonals are kept, but the sums divided by n(n − 1)": with_within(
            lambda K, n: K.sum() / (n * (n - 1))
        ),
        "each k(xᵢ, yᵢ) is left out too": float(right + 2 * (cross.mean() - paired)),
        "the cross term lacks its factor 2": float(right + cross.mean()),
        "the longer sample is cut to the shorter one's size": estimate(
            case.unbiased, [K[:size, :size] for K in within], cross[:size, :size]
        ),
    }
