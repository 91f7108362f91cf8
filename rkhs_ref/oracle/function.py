"""`Function`: an element of the pre-RKHS, with its algebra, its values and their enclosures."""

import math
from collections.abc import Callable
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import cached_property, partial
from numbers import Number
from typing import Self

import numpy as np
from flint import fmpq
from numpy.typing import ArrayLike

from rkhs_ref.core import frames, inputs
from rkhs_ref.core.arithmetic.arrays import ExactArray, FloatArray, distinct_rows, read_only
from rkhs_ref.core.arithmetic.exact import nearest_floats, rationals, to_fmpq
from rkhs_ref.core.arithmetic.interval import Interval
from rkhs_ref.core.arithmetic.ladder import Basis, FirstBasis, climb, enclose
from rkhs_ref.core.arithmetic.reals import Enclosure
from rkhs_ref.core.arithmetic.rounding import TINY, UNIT
from rkhs_ref.core.errors import InputError
from rkhs_ref.core.function import Expansion
from rkhs_ref.core.kernels.base import Kernel
from rkhs_ref.runtime.jobs import runner
from rkhs_ref.runtime.values import float_values
from rkhs_ref.search.work import value_work

# The exact projection solves a dense system in Arb, at up to thousands of bits.
MAX_PROJECTION_POINTS = 200
# Floats serve while their error is below this share of the values. Coefficients that are no floats
# were given for the sake of accuracy, and get more.
_FLOAT_COEF_ERROR, _EXACT_COEF_ERROR = 1e-6, 1e-11
_SAMPLE = 32


@dataclass(frozen=True, init=False, eq=False, repr=False)
class Function(inputs.ReadOnlyArrays):
    """f = Σ coef[i]·k(X[i], ·). Each `enclose…` method bounds what its namesake computes in floats.

    The coefficients are kept exactly in `exact_coef`, as are those of sums and multiples; `coef`
    shows the nearest floats.
    """

    kernel: Kernel
    X: FloatArray
    coef: FloatArray
    exact_coef: ExactArray
    _column_labels: frames.Labels

    # Makes `numpy_scalar * function` call __rmul__.
    __array_ufunc__ = None

    def __init__(
        self, kernel: Kernel, X: ArrayLike, coef: ArrayLike, *, column_labels: frames.Labels = None
    ) -> None:
        """Data frames of points must have `column_labels`, or else X's if it is one."""
        frames.require_rows(X=X, coef=coef)
        inputs.instance("kernel", kernel, Kernel, "Gaussian(sigma=1.0)")
        points = kernel.points("X", X)
        exact = read_only(inputs.exact_array("coef", coef))
        floats = inputs.vector("coef", nearest_floats(exact), len(points))
        vars(self).update(kernel=kernel, X=points, coef=floats, exact_coef=exact)
        vars(self).update(_column_labels=column_labels or frames.column_labels(X))

    @classmethod
    def representer(cls, kernel: Kernel, x: ArrayLike) -> Self:
        """k(x, ·) for one point x: the function with ⟨f, k(x, ·)⟩ = f(x) for every f."""
        point = np.atleast_2d(inputs.float_array("x", x))
        if len(point) != 1:
            raise InputError(f"x has shape {point.shape}, but must be one point")
        return cls(kernel, point, [1.0], column_labels=frames.column_labels(x))

    def __call__(self, Z: ArrayLike, *, executor: Executor | None = None) -> FloatArray:
        """f(z) for each row of Z. Where floats would cancel, it is rounded from an enclosure."""
        points = self._points(Z)
        values = float_values(self.kernel, self.X, self.coef, points, executor)
        if self._is_noise(values) and self._cancels:
            return _rounded(lambda basis: self._exact.values(basis, points, runner(executor)))
        return values

    def inner(self, other: "Function") -> float:
        """⟨f, g⟩."""
        self._require_same_space(other)
        if self._cancels or other._cancels:
            return float(_rounded(lambda basis: self._exact.inner(basis, other._exact)))
        return float(self.coef @ other(self.X))

    def norm(self) -> float:
        """‖f‖."""
        if self._cancels:
            return float(_rounded(self._exact.norm))
        # Scaling by a power of two keeps ‖f‖² in range whenever the kernel's values are.
        exponent = math.frexp(np.abs(self.coef).max())[1]
        unit = Function(self.kernel, self.X, np.ldexp(self.coef, -exponent))
        return float(np.ldexp(math.sqrt(max(unit.inner(unit), 0.0)), exponent))

    def pointwise_bound(self, Z: ArrayLike) -> FloatArray:
        """√k(z, z)·‖f‖ for each row of Z, which is at least |f(z)|."""
        return np.sqrt(self.kernel.diag(self._points(Z))) * self.norm()

    def project(self, Z: ArrayLike) -> "Function":
        """The projection on span{k(z, ·)}, which keeps each f(z) and does not raise ‖f‖.

        Directions in which the Gram matrix of Z is singular to rounding are left out.
        """
        sample = self._points(Z)
        gram = self.kernel(sample)
        inputs.require("k(Z)", gram, np.isfinite(gram), "must be finite; rescale the points")
        # A unit diagonal keeps points with a small k(z, z) from being taken for rounding noise.
        lengths = np.sqrt(np.where(gram.diagonal() > 0, gram.diagonal(), 1.0))
        scaled = np.linalg.lstsq(gram / lengths / lengths[:, None], self(sample) / lengths)[0]
        return Function(self.kernel, sample, scaled / lengths, column_labels=self._column_labels)

    def enclose(
        self, Z: ArrayLike, *, basis: FirstBasis = "float", executor: Executor | None = None
    ) -> Interval[FloatArray]:
        points, run = self._points(Z), runner(executor)
        return enclose(
            lambda each: self._exact.values(each, points, run), self._work(points), basis
        )

    def enclose_inner(self, other: "Function", *, basis: FirstBasis = "float") -> Interval[float]:
        self._require_same_space(other)
        work, run = self._work(other.X), runner(None)
        return _single(
            enclose(lambda each: self._exact.inner(each, other._exact, run), work, basis)
        )

    def enclose_norm(self, *, basis: FirstBasis = "float") -> Interval[float]:
        return _single(_non_negative(enclose(self._exact.norm, self._work(self.X), basis)))

    def enclose_pointwise_bound(
        self, Z: ArrayLike, *, basis: FirstBasis = "float"
    ) -> Interval[FloatArray]:
        bound = partial(self._exact.pointwise_bound, Z=self._points(Z))
        return _non_negative(enclose(bound, self._work(self.X), basis))

    def enclose_projection(self, Z: ArrayLike, at: ArrayLike) -> Interval[FloatArray]:
        """Bounds on the exact projection on span{k(z, ·)}, evaluated at each row of `at`."""
        points = self._points(at, "at")
        values = partial(self._exact.projection_values, at=points)
        return self._enclose_projected(Z, values, self.enclose_pointwise_bound(points).upper)

    def enclose_projection_norm(self, Z: ArrayLike) -> Interval[float]:
        """Bounds on the norm of the exact projection on span{k(z, ·)}."""
        norm, limit = self._exact.projection_norm, np.asarray(self.enclose_norm().upper)
        return _single(_non_negative(self._enclose_projected(Z, norm, limit)))

    def __add__(self, other: "Function") -> "Function":
        if not isinstance(other, Function):
            return NotImplemented
        self._require_same_space(other)
        coef = np.concatenate([self.exact_coef, other.exact_coef])
        exact = rationals(coef) if coef.dtype == object else coef
        return self._with_terms(np.vstack([self.X, other.X]), exact)

    def __neg__(self) -> "Function":
        return self._with_terms(self.X, -self.exact_coef)

    def __sub__(self, other: "Function") -> "Function":
        return self + -other if isinstance(other, Function) else NotImplemented

    def __mul__(self, factor: float) -> "Function":
        if not isinstance(factor, Number):
            return NotImplemented
        return self._times(to_fmpq(inputs.rational("A function's factor", factor)))

    def __rmul__(self, factor: float) -> "Function":
        return self * factor

    def __truediv__(self, divisor: float) -> "Function":
        exact = inputs.rational("A function's divisor", divisor)
        if not exact:
            raise InputError(f"A function's divisor is {divisor}, but must not be 0")
        return self._times(to_fmpq(1 / exact))

    def __repr__(self) -> str:
        return f"<Function: {len(self.X)} terms of {self.kernel!r}>"

    def _times(self, factor: fmpq) -> "Function":
        return self._with_terms(self.X, rationals(self.exact_coef) * np.asarray(factor))

    def _with_terms(self, X: FloatArray, exact_coef: ExactArray) -> "Function":
        return Function(self.kernel, X, exact_coef, column_labels=self._column_labels)

    def _points(self, Z: ArrayLike, name: str = "Z") -> FloatArray:
        frames.require_columns(name, Z, self._column_labels)
        return self.kernel.points(name, Z, self.X.shape[1])

    @property
    def _exact(self) -> Expansion:
        return Expansion(self.kernel, self.X, self.exact_coef)

    @cached_property
    def _cancels(self) -> bool:
        """Whether rounding shows in the values at the function's own points."""
        sample = self.X[:: 1 + len(self.X) // _SAMPLE]
        return self._is_noise(float_values(self.kernel, self.X, self.coef, sample))

    @cached_property
    @np.errstate(all="ignore")
    def _rounding(self) -> float:
        """The typical error of a value in floats, at a point like those of X."""
        lengths = np.sqrt(self.kernel.diag(self.X))
        return float(UNIT * np.hypot.reduce(self.coef * lengths, initial=0.0) * lengths.max())

    def _is_noise(self, values: FloatArray) -> bool:
        allowed = _EXACT_COEF_ERROR if self.exact_coef.dtype == object else _FLOAT_COEF_ERROR
        return bool(np.inf > self._rounding > allowed * np.abs(values).max())

    def _work(self, Z: FloatArray) -> int:
        return len(Z) * len(self.X) * value_work(self.kernel, self.X.shape[1])

    def _require_same_space(self, other: "Function") -> None:
        inputs.instance("The other function", other, Function, "Function(kernel, X, coef)")
        frames.require_column_labels(
            "The other function", other._column_labels, self._column_labels
        )
        if other.kernel != self.kernel or other.X.shape[1] != self.X.shape[1]:
            raise InputError(
                f"One function has {self.kernel!r} in {self.X.shape[1]} dimensions and the other "
                f"{other.kernel!r} in {other.X.shape[1]}, but both must lie in one space"
            )

    def _enclose_projected(
        self, Z: ArrayLike, quantity: Callable[[Basis, FloatArray], Enclosure], limit: FloatArray
    ) -> Interval[FloatArray]:
        """A quantity of the projection, which is known beforehand to be at most `limit` in size."""
        points = self._points(Z)
        sample = points[distinct_rows(points)[0]]
        if len(sample) > MAX_PROJECTION_POINTS:
            raise InputError(
                f"Z has {len(sample)} distinct points, but an exact projection takes at most "
                f"{MAX_PROJECTION_POINTS}"
            )
        lower, upper = -limit, limit
        for found in climb(lambda basis: quantity(basis, sample).interval(), 0, "ball"):
            lower, upper = np.maximum(lower, found.lower), np.minimum(upper, found.upper)
            with np.errstate(all="ignore"):
                # Rounding each end outwards costs an ulp or two.
                if (upper - lower <= 4 * np.spacing(limit)).all():
                    break
        return Interval(lower, upper)


@np.errstate(all="ignore")
def _rounded(compute: Callable[[Basis], Enclosure]) -> FloatArray:
    """The middle of the first narrow enclosure, whatever the work."""
    for found in climb(compute, work=0):
        lower, upper = found.interval()
        middle = lower / 2 + upper / 2
        if (upper - lower).max() <= _EXACT_COEF_ERROR * np.abs(middle).max() + 4 * TINY < np.inf:
            break
    return middle


def _single(interval: Interval[FloatArray]) -> Interval[float]:
    return Interval(float(interval.lower), float(interval.upper))


def _non_negative(interval: Interval[FloatArray]) -> Interval[FloatArray]:
    return Interval(np.maximum(interval.lower, 0.0), interval.upper)
