"""`posterior`: bounds on a Gaussian process's mean, variance, covariance and likelihood."""

import math
import sys
from collections.abc import Callable
from functools import cached_property, partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from rkhs_ref.core import frames, inputs
from rkhs_ref.core.arithmetic.arrays import FloatArray, IndexArray, blocks
from rkhs_ref.core.arithmetic.interval import Interval
from rkhs_ref.core.arithmetic.ladder import Basis
from rkhs_ref.core.arithmetic.reals import Enclosure
from rkhs_ref.core.arithmetic.rounding import TINY, UNIT
from rkhs_ref.core.certify.posterior import Conditioned
from rkhs_ref.core.errors import InputError, TooComplexError
from rkhs_ref.core.kernels.base import Kernel
from rkhs_ref.core.observations import Observations, Trend
from rkhs_ref.oracle.posterior_rungs import FEW_ROWS, Rungs
from rkhs_ref.runtime.progress import with_progress

DEFAULT_RTOL = 1e-6
MIN_RTOL = 1e-15
MAX_COVARIANCE_POINTS = 3_000
# Test points are taken in groups with about this many kernel values.
_GROUP_VALUES = 2**20


class LooseBoundsError(TooComplexError):
    """The bounds that were within reach are wider than `rtol` allows. They hold all the same."""

    def __init__(self, message: str, bounds: Interval[Any]) -> None:
        super().__init__(message)
        self.bounds = bounds

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (str(self), self.bounds)


def posterior(
    kernel: Kernel,
    X: ArrayLike,
    y: ArrayLike,
    noise: ArrayLike,
    trend: Trend = None,
    *,
    rtol: float = DEFAULT_RTOL,
) -> "Posterior":
    """The process f with covariance `kernel` and mean 0, given yᵢ = f(xᵢ) + an error.

    `noise` is the errors' variance, one or one a row, and may be 0. A `trend` of "constant" or
    "linear" adds such a function with free coefficients: ordinary or universal kriging. Each
    enclosure's width is at most `rtol` times its value, or `LooseBoundsError` is raised.
    """
    data = Observations(kernel, X, y, noise, trend)
    if (rtol := inputs.real("rtol", rtol)) < MIN_RTOL:
        raise InputError(f"rtol is {rtol}, but must be at least {MIN_RTOL}, as bounds are floats")
    return Posterior(data, rtol, frames.column_labels(X))


class Posterior:
    """Each method returns an `Interval` that holds the exact result for the exact inputs."""

    def __init__(self, data: Observations, rtol: float, columns: frames.Labels = None) -> None:
        self.data, self.rtol, self._columns = data, rtol, columns
        self._rungs = Rungs(data)

    def mean(self, Z: ArrayLike) -> Interval[FloatArray]:
        """At each row of Z. Past 256 rows of data, `rtol` is relative to the largest |y| too."""
        points = self._points(Z)
        scale = float(np.abs(self.data.y).max()) or 1.0
        least = np.full(len(points), scale * (UNIT if len(self.data.y) <= FEW_ROWS else 1.0))
        bounds = self._pointwise(points, self.data.y, least, Conditioned.mean)
        return self._tight("the mean", bounds, _sizes(bounds, least))

    def variance(self, Z: ArrayLike) -> Interval[FloatArray]:
        """Of f at each row of Z, trend included and noise left out."""
        points = self._points(Z)
        least, zeros = self._least_variance(points), np.zeros(len(self.data.y))
        lower, upper = self._pointwise(points, zeros, least, Conditioned.variance)
        bounds = Interval(np.maximum(lower, 0.0) if self.data.kernel_is_psd else lower, upper)
        return self._tight("the variance", bounds, _sizes(bounds, least))

    def covariance(self, Z: ArrayLike) -> Interval[FloatArray]:
        """Between the rows of Z. `rtol` is relative to the product of two standard deviations."""
        points = self._points(Z)
        if len(points) > MAX_COVARIANCE_POINTS:
            raise TooComplexError(
                f"Z has {len(points)} rows, but a covariance takes at most "
                f"{MAX_COVARIANCE_POINTS}; the variance takes any number"
            )
        least, uncertain = self._least_variance(points), self.data.exact_rows(points) < 0
        upper = np.where(np.outer(uncertain, uncertain), np.inf, 0.0)
        lower = 0.0 - upper
        if self.data.kernel_is_psd:
            np.fill_diagonal(lower, 0.0)
        sizes = np.zeros_like(upper)
        for basis, conditioned in self._rungs.climb(lambda: len(points), pairs=len(points) ** 2):
            found = _bounds(basis, partial(conditioned.covariance, points))
            lower = np.maximum(lower, np.maximum(found.lower, found.lower.T))
            upper = np.minimum(upper, np.minimum(found.upper, found.upper.T))
            deviations = np.sqrt(_sizes(Interval(lower.diagonal(), upper.diagonal()), least))
            sizes = np.outer(deviations, deviations)
            if self._is_tight(Interval(lower, upper), sizes).all():
                break
        return self._tight("the covariance", Interval(lower, upper), sizes)

    @cached_property
    def log_likelihood(self) -> Interval[float]:
        """ln p(y); with a trend, the restricted likelihood. `rtol` is relative to n too."""
        least = np.asarray(float(len(self.data.y)))
        for basis, conditioned in self._rungs.climb():
            found = _bounds(basis, conditioned.log_likelihood)
            if self._is_tight(found, _sizes(found, least)):
                break
        bounds = Interval(float(found.lower), float(found.upper))
        return self._tight("the log likelihood", bounds, _sizes(found, least))

    def __repr__(self) -> str:
        trend = f", {self.data.trend} trend" if self.data.trend else ""
        return f"<Posterior: {len(self.data.y)} rows, {self.data.kernel!r}{trend}>"

    def _points(self, Z: ArrayLike) -> FloatArray:
        frames.require_columns("Z", Z, self._columns)
        return self.data.kernel.points("Z", Z, self.data.X.shape[1])

    def _least_variance(self, Z: FloatArray) -> FloatArray:
        """A variance can be exactly 0, so the digits of one below this are not sought."""
        prior = np.abs(np.nan_to_num(self.data.kernel.diag(Z), posinf=0.0))
        return np.where(prior > 0, UNIT**2 * prior, math.sqrt(TINY))

    def _pointwise(
        self,
        Z: FloatArray,
        at_exact_rows: FloatArray,
        least: FloatArray,
        quantity: Callable[[Conditioned, FloatArray], Enclosure],
    ) -> Interval[FloatArray]:
        """Only the points whose bounds are still loose go on to the next rung."""
        rows = self.data.exact_rows(Z)
        lower, upper = (np.where(rows < 0, end, at_exact_rows[rows]) for end in (-np.inf, np.inf))

        def loose() -> IndexArray:
            bounds = Interval(lower, upper)
            return np.flatnonzero(~self._is_tight(bounds, _sizes(bounds, least)))

        def improve(basis: Basis, compute: Callable[[FloatArray], Enclosure]) -> None:
            left = loose()
            groups = blocks(len(left), _GROUP_VALUES // len(self.data.y))
            for part in with_progress(groups, "test points"):
                index = left[part]
                found = _bounds(basis, partial(compute, Z[index]))
                lower[index] = np.maximum(lower[index], found.lower)
                upper[index] = np.minimum(upper[index], found.upper)

        for basis, conditioned in self._rungs.climb(lambda: len(loose())):
            if quantity is Conditioned.mean and len(self.data.y) > FEW_ROWS:
                improve(basis, conditioned.rough_mean)
            improve(basis, partial(quantity, conditioned))
            if not len(loose()):
                break
        return Interval(lower, upper)

    def _is_tight(self, bounds: Interval[Any], sizes: FloatArray) -> Any:
        with np.errstate(all="ignore"):
            return np.asarray(bounds.width) <= self.rtol * sizes + TINY

    def _tight(self, name: str, bounds: Interval[Any], sizes: FloatArray) -> Interval[Any]:
        if self._is_tight(bounds, sizes).all():
            return bounds
        if np.any(np.maximum(bounds.lower, -bounds.upper) >= sys.float_info.max):
            raise LooseBoundsError(f"{name} is past the largest float; rescale the data", bounds)
        with np.errstate(all="ignore"):
            worst = np.nanmax(np.where(bounds.width > 0, bounds.width / sizes, 0.0))
        raise LooseBoundsError(
            f"{name} is enclosed to a relative width of {worst:.1g}, but rtol is {self.rtol:g}, "
            f"and more precision is past the limit on work at {len(self.data.y)} rows. Raise rtol "
            "or the noise, or use fewer points",
            bounds,
        )


def _bounds(basis: Basis, compute: Callable[[], Enclosure]) -> Interval[FloatArray]:
    with basis.active():
        return compute().interval()


def _sizes(bounds: Interval[FloatArray], least: FloatArray) -> FloatArray:
    """At most the absolute value of the exact number, but at least `least`."""
    return np.maximum(np.maximum(bounds.lower, -bounds.upper), least)
