"""The implementation under test, and the four rules that every single call must keep."""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from rkhs_ref.core.arithmetic.arrays import FloatArray
from rkhs_ref.core.kernels.base import Kernel
from rkhs_ref.testing.calling import CallError, attempt, real_array
from rkhs_ref.testing.kernels.routes import DIAG, Route
from rkhs_ref.testing.report import Failure
from rkhs_ref.testing.shrink import Tables
from rkhs_ref.testing.text import array_source, snippet

CALL_RULES = {
    "exception": "raises an exception",
    "shape": "does not return one real number for each pair of points",
    "finite": "returns a value that is not finite",
    "inputs-unchanged": "changes its arguments",
}
# Enough to follow exp(x²) to within a small factor of the largest float.
_BISECTIONS = 24


class OutOfRangeError(Exception):
    """The kernel's true values are past the largest float, which is no fault."""


@dataclass
class Incident(Exception):
    """A call that broke one of `CALL_RULES`."""

    check: str
    observed: str
    route: Route
    tables: Tables


@dataclass
class Subject:
    # By the name of the argument that they were given as.
    functions: Mapping[str, Callable[..., Any]]
    dtype: np.dtype[Any]
    reference: Kernel | Callable[..., Any] | None = None
    white_noise: bool = False
    conditionally_psd: bool = False
    # The coarsest float type among the inputs and the results so far.
    precision: np.dtype[Any] = field(init=False)
    # The first call that changed its arguments. Its values can still be judged.
    mutation: Incident | None = None
    # Dimensions with a failure of `finite` on record, where an excuse would change nothing.
    past_excusing: set[int] = field(default_factory=set)
    # By dimension, a norm from which on overflow is known to be honest.
    _overflow_radius: dict[int, float] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.precision = self.dtype

    @property
    def eps(self) -> float:
        return float(np.finfo(self.precision).eps)

    def as_given(self, X: FloatArray) -> FloatArray:
        """The points that the implementation sees."""
        return X.astype(self.dtype).astype(np.float64)

    def call(self, route: Route, *tables: FloatArray) -> FloatArray:
        """Finite values of the right shape, or an `Incident` or an `OutOfRangeError`."""
        try:
            return self._values(route, tables)
        except CallError as error:
            if error.check == "finite" or error.observed.startswith("OverflowError"):
                self._excuse_growth(route, tables)
            raise Incident(error.check, error.observed, route, tables) from None

    def snippet(self, tables: Tables, lines: Iterable[str]) -> str:
        sources = [array_source(table, self.dtype) for table in tables]
        return snippet(dict(zip("XY", sources, strict=False)), lines)

    def failure(self, incident: Incident) -> Failure:
        route, tables = incident.route, incident.tables
        names = "XY"[: len(tables)]
        lines = {
            "exception": [route.source],
            "shape": [
                f"K = np.asarray({route.source})",
                f'assert K.shape == {_shape(route, tables)} and K.dtype.kind in "biuf"',
            ],
            "finite": [f"assert np.isfinite(np.asarray({route.source}, float)).all()"],
            "inputs-unchanged": [
                f"before = {' + '.join(f'{name}.tolist()' for name in names)}",
                route.source,
                f"assert {' + '.join(f'{name}.tolist()' for name in names)} == before",
            ],
        }[incident.check]
        rule = CALL_RULES[incident.check]
        rule = rule.replace("pair of points", "point") if route is DIAG else rule
        return Failure(
            incident.check,
            f"{route.function} {rule}",
            dict(zip(names, tables, strict=True)),
            {route.label: incident.observed},
            self.snippet(tables, [*route.setup, *lines]),
        )

    def _values(self, route: Route, tables: Tables) -> FloatArray:
        given = [table.astype(self.dtype, order="C") for table in tables]
        before = [array.tobytes() for array in given]
        result = attempt(route.run, self.functions[route.function], *given)
        for name, array, old, table in zip("XY", given, before, tables, strict=False):
            if self.mutation is None and (array.tobytes() != old or array.shape != table.shape):
                self.mutation = Incident("inputs-unchanged", f"changes {name}", route, tables)
        values = real_array(result)
        if values.shape != (shape := _shape(route, tables)):
            raise CallError("shape", f"has shape {values.shape}, not {shape}")
        if values.itemsize < self.precision.itemsize and route.expression == "":
            self.precision = values.dtype
        if not (finite := np.isfinite(values)).all():
            index = np.argwhere(~finite)[0].tolist()
            raise CallError("finite", f"entry {index} is {values[tuple(index)]}")
        return values.astype(np.float64)

    def _excuse_growth(self, route: Route, tables: Tables) -> None:
        """Raise `OutOfRangeError` if the values grow huge as the points grow to their full size."""
        dimension = tables[0].shape[1]
        if dimension in self.past_excusing:
            return
        radius = max(float(np.linalg.norm(table, axis=1).max()) for table in tables)
        if radius >= self._overflow_radius.get(dimension, math.inf):
            raise OutOfRangeError
        # Searching over the logarithm of the factor reaches a boundary at any scale.
        low, high = -24.0, 0.0
        sizes: list[float] = []
        for step in range(_BISECTIONS):
            if step and not sizes:
                return
            middle = (low + high) / 2 if step else low
            try:
                values = self._values(route, tuple(table * 2**middle for table in tables))
            except CallError:
                high = middle
            else:
                low = middle
                sizes.append(float(np.abs(values).max()))
        # Not the largest float itself, as a small amplitude may multiply what overflows.
        huge = float(np.finfo(self.precision).max) ** 0.25
        if sizes and sizes[-1] >= max(huge, 2 * sizes[0]):
            self._overflow_radius[dimension] = radius * 2**high
            raise OutOfRangeError


def _shape(route: Route, tables: Tables) -> tuple[int, ...]:
    return (len(tables[0]),) if route is DIAG else (len(tables[0]), len(tables[-1]))
