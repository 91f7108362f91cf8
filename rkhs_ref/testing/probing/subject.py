"""The implementation under test."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from rkhs_ref.core.arithmetic.arrays import FloatArray
from rkhs_ref.core.kernels.base import Kernel
from rkhs_ref.search.indefinite.domains import Domain, takes
from rkhs_ref.testing.engine.calling import Call, CallError, UnjudgedError, real_array
from rkhs_ref.testing.engine.case import Tables
from rkhs_ref.testing.probing.outputs import Outputs
from rkhs_ref.testing.probing.routes import DIAG, Route

# Enough to follow exp(x²) to within a small factor of the largest float.
_BISECTIONS = 24


@dataclass
class Subject:
    """One kernel in one dimension, with what its caller declares of it."""

    # By the name of the argument that they were given as.
    functions: Mapping[str, Callable[..., Any]]
    dimension: int
    dtype: np.dtype[Any]
    domain: Domain
    reference: Kernel | Callable[..., Any] | None = None
    white_noise: bool = False
    # Weights must annul the polynomials of lower degree than this.
    order: int = 0
    outputs: Outputs = field(default_factory=Outputs)
    tolerance: float = 0.0
    active_dims: list[int] | None = None
    spectral_convention: str = "angular"
    pointwise: bool = False
    # A family's values, and Python that makes `functions` from the caller's.
    parameters: Mapping[str, Any] = field(default_factory=dict)
    setup: Sequence[str] = ()

    def __post_init__(self) -> None:
        # The functions that have returned a coarser float type than the points'.
        self.coarser: dict[str, np.dtype[Any]] = {}
        # The calls that changed their arguments. Their values can still be judged.
        self.mutations: list[tuple[Route, Tables]] = []
        # With a failure of `finite` on record, no more overflow need be excused.
        self.failed_finite = False
        # A norm from which on overflow is known to be honest.
        self._overflow_radius = math.inf

    def precision(self, *others: str) -> np.dtype[Any]:
        """The coarsest float type of the points, of fn's results and of these functions'."""
        kinds = (self.coarser.get(name, self.dtype) for name in ("fn", *others))
        return min(kinds, key=lambda kind: kind.itemsize)

    @property
    def eps(self) -> float:
        return float(np.finfo(self.precision()).eps)

    @property
    def has_reference_values(self) -> bool:
        """False if the reference is not defined in this dimension."""
        ones = self.active(np.ones((1, self.dimension)))
        return not isinstance(self.reference, Kernel) or takes(self.reference, ones)

    def active(self, X: FloatArray) -> FloatArray:
        """The columns that the kernel says it uses."""
        return X if self.active_dims is None else X[:, self.active_dims]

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
        call = Call(route.function, route.source, route.setup)
        try:
            result = call.result(route.run, self.functions[route.function], *given)
        finally:
            if before != [(array.tobytes(), array.shape) for array in given]:
                self.mutations.append((route, tables))
        n, m = len(tables[0]), len(tables[-1])
        if route.axes is None:
            shape = self.outputs.shape(n, m)
        elif route is DIAG:
            shape = self.outputs.diagonal_shape(n, _axis_count(result))
        else:
            sizes: dict[str | int, int] = {"n": n, "m": m, "d": self.dimension}
            shape = tuple(sizes.get(axis) or int(axis) for axis in route.axes)
        values = call.read(shape, result)
        if (
            route.sets_precision
            and values.itemsize < self.coarser.get(route.function, self.dtype).itemsize
        ):
            self.coarser[route.function] = values.dtype
        values = values.astype(np.float64)
        return values if route.axes else self.outputs.matrix(values, n, m)

    def _excuse_growth(self, route: Route, tables: Tables) -> None:
        """Raise `UnjudgedError` if the values grow huge as the points grow to their full size."""
        if self.failed_finite:
            return
        radius = max(float(np.linalg.norm(table, axis=1).max()) for table in tables)
        if radius >= self._overflow_radius:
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
        huge = float(np.finfo(self.precision()).max) ** 0.25
        if sizes and sizes[-1] >= max(huge, 2 * sizes[0]):
            self._overflow_radius = radius * 2**high
            raise UnjudgedError


def _axis_count(result: Any) -> int:
    try:
        return real_array(result).ndim
    except CallError:
        return 1
