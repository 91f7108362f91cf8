"""The implementation under test."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from rkhs_ref.core.arithmetic.arrays import FloatArray
from rkhs_ref.core.kernels.base import Kernel
from rkhs_ref.testing.engine.calling import Call, CallError, UnjudgedError
from rkhs_ref.testing.engine.case import Tables
from rkhs_ref.testing.probing.routes import DIAG, Route

# Enough to follow exp(x²) to within a small factor of the largest float.
_BISECTIONS = 24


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
    # The calls that changed their arguments. Their values can still be judged.
    mutations: list[tuple[Route, Tables]] = field(default_factory=list)
    # Dimensions with a failure of `finite` on record, where no more overflow need be excused.
    failed_finite: set[int] = field(default_factory=set)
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
        """Finite values of the right shape, or an `UnjudgedError`."""
        try:
            return self._values(route, tables)
        except CallError as error:
            if error.check == "finite" or isinstance(error.__cause__, OverflowError):
                self._excuse_growth(route, tables)
            raise

    def _values(self, route: Route, tables: Tables) -> FloatArray:
        given = [table.astype(self.dtype, order="C") for table in tables]
        before = [(array.tobytes(), array.shape) for array in given]
        shape = (len(tables[0]),) if route is DIAG else (len(tables[0]), len(tables[-1]))
        call = Call(route.function, route.source, route.setup)
        try:
            values = call.numbers(shape, route.run, self.functions[route.function], *given)
        finally:
            if before != [(array.tobytes(), array.shape) for array in given]:
                self.mutations.append((route, tables))
        if values.itemsize < self.precision.itemsize and route.expression == "":
            self.precision = values.dtype
        return values.astype(np.float64)

    def _excuse_growth(self, route: Route, tables: Tables) -> None:
        """Raise `UnjudgedError` if the values grow huge as the points grow to their full size."""
        dimension = tables[0].shape[1]
        if dimension in self.failed_finite:
            return
        radius = max(float(np.linalg.norm(table, axis=1).max()) for table in tables)
        if radius >= self._overflow_radius.get(dimension, math.inf):
            raise UnjudgedError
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
            raise UnjudgedError
