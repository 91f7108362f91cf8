"""`posterior`: bounds on a Gaussian process's mean, variance, covariance and likelihood."""

import math
import sys
from collections.abc import Callable, Iterator
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from rkhs_ref.core import frames, inputs
from rkhs_ref.core.arithmetic.arrays import FloatArray, IndexArray, blocks, distinct_rows
from rkhs_ref.core.arithmetic.interval import Interval
from rkhs_ref.core.arithmetic.ladder import FLOAT, Basis, ladder
from rkhs_ref.core.arithmetic.reals import Enclosure
from rkhs_ref.core.arithmetic.rounding import TINY, UNIT
from rkhs_ref.core.certify.posterior import Conditioned, Prior
from rkhs_ref.core.errors import InputError, TooComplexError
from rkhs_ref.core.kernels.base import Kernel
from rkhs_ref.core.observations import Observations, Trend
from rkhs_ref.oracle.precomputed import Precomputed
from rkhs_ref.runtime.progress import with_progress
from rkhs_ref.search.factors import factorise, lifts
from rkhs_ref.search.work import posterior_work

DEFAULT_RTOL = 1e-6
MIN_RTOL = 1e-15
# Up to five matrices of this side are held at once, which is 4 GB.
MAX_ROWS = 10_000
MAX_COVARIANCE_POINTS = 3_000
# Up to this many rows, error-free products take milliseconds and Arb a fraction of a second.
_FEW_ROWS = 256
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


class _Rung(NamedTuple):
    basis: Basis
    error_free: bool


class Posterior:
    """Each method returns an `Interval` that holds the exact result for the exact inputs."""

    def __init__(self, data: Observations, rtol: float, columns: frames.Labels = None) -> None:
        _require_well_posed(data)
        self.data, self.rtol, self._columns = data, rtol, columns
        self._built: dict[_Rung, Conditioned | None] = {}
        if next(self._climb(0), None) is None:
            raise self._not_definite()

    def mean(self, Z: ArrayLike) -> Interval[FloatArray]:
        """At each row of Z. Past 256 rows of data, `rtol` is relative to the largest |y| too."""
        points = self._points(Z)
        scale = float(np.abs(self.data.y).max()) or 1.0
        least = np.full(len(points), scale * (UNIT if len(self.data.y) <= _FEW_ROWS else 1.0))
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
        for basis, conditioned in self._climb(len(points), pairs=len(points) ** 2):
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
        for basis, conditioned in self._climb(0):
            found = _bounds(basis, conditioned.log_likelihood)
            if self._is_tight(found, _sizes(found, least)):
                break
        bounds = Interval(float(found.lower), float(found.upper))
        return self._tight("the log likelihood", bounds, _sizes(found, least))

    def __repr__(self) -> str:
        trend = f", {self.data.trend} trend" if self.data.trend else ""
        return f"<Posterior: {len(self.data.y)} rows, {self.data.kernel!r}{trend}>"

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_built": {}}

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
            for part in with_progress(
                blocks(len(left), _GROUP_VALUES // len(at_exact_rows)), "groups"
            ):
                index = left[part]
                found = _bounds(basis, partial(compute, Z[index]))
                lower[index] = np.maximum(lower[index], found.lower)
                upper[index] = np.minimum(upper[index], found.upper)

        for basis, conditioned in self._climb(0):
            if basis not in self._bases(len(loose())):
                break
            if quantity is Conditioned.mean and len(at_exact_rows) > _FEW_ROWS:
                improve(basis, conditioned.rough_mean)
            improve(basis, partial(quantity, conditioned))
            if not len(loose()):
                break
        return Interval(lower, upper)

    def _bases(self, points: int, pairs: int = 0) -> list[Basis]:
        """Those that the work allows. Rationals have no roots or logarithms."""
        work = posterior_work(self.data.kernel, self.data.X, points, pairs)
        return [basis for basis in ladder(work) if basis.name != "exact"]

    def _climb(self, points: int, pairs: int = 0) -> Iterator[tuple[Basis, Conditioned]]:
        """The posterior on each rung that proves it to exist. Floats serve twice."""
        quick = [_Rung(FLOAT, False)] if len(self.data.y) > _FEW_ROWS else []
        for rung in [*quick, *(_Rung(basis, True) for basis in self._bases(points, pairs))]:
            if rung not in self._built:
                with rung.basis.active():
                    self._built[rung] = self._conditioned(rung)
            if conditioned := self._built[rung]:
                yield rung.basis, conditioned

    def _conditioned(self, rung: _Rung) -> Conditioned | None:
        if earlier := self._built.get(_Rung(rung.basis, False)):
            return earlier.sharpened(factorise)
        for lift in lifts(self.data):
            prior = Prior(self.data, rung.basis.reals, lift)
            if conditioned := Conditioned.of(prior, factorise, rung.error_free):
                return conditioned
        return None

    def _is_tight(self, bounds: Interval[Any], sizes: FloatArray) -> Any:
        with np.errstate(all="ignore"):
            return np.asarray(bounds.width) <= self.rtol * sizes + TINY

    def _tight(self, name: str, bounds: Interval[Any], sizes: FloatArray) -> Interval[Any]:
        if self._is_tight(bounds, sizes).all():
            return bounds
        if (sizes >= sys.float_info.max).any():
            raise LooseBoundsError(f"{name} is past the largest float; rescale the data", bounds)
        with np.errstate(all="ignore"):
            worst = np.nanmax(np.where(bounds.width > 0, bounds.width / sizes, 0.0))
        raise LooseBoundsError(
            f"{name} is enclosed to a relative width of {worst:.1g}, but rtol is {self.rtol:g}, "
            f"and more precision is past the limit on work at {len(self.data.y)} rows. Raise rtol "
            "or the noise, or use fewer points",
            bounds,
        )

    def _not_definite(self) -> InputError:
        bits, n = self._bases(0)[-1].bits, len(self.data.y)
        fault = "singular" if self.data.kernel_is_psd else "not positive definite"
        if bits:
            return InputError(
                f"K + diag(noise) is {fault}, or within {bits} bits of it, but must be positive "
                "definite; add noise, or leave out the rows that the others determine"
            )
        return TooComplexError(
            f"K + diag(noise) is {fault} as far as float64 can tell, and {n} rows are too many for "
            "more precision; add noise, or use fewer rows"
        )


def _bounds(basis: Basis, compute: Callable[[], Enclosure]) -> Interval[FloatArray]:
    with basis.active():
        return compute().interval()


def _sizes(bounds: Interval[FloatArray], least: FloatArray) -> FloatArray:
    """At most the absolute value of the exact number, but at least `least`."""
    return np.maximum(np.maximum(bounds.lower, -bounds.upper), least)


def _require_well_posed(data: Observations) -> None:
    """Refuse at once what no precision would mend."""
    if len(data.y) > MAX_ROWS:
        raise TooComplexError(f"X has {len(data.y)} rows, but a posterior takes at most {MAX_ROWS}")
    if not data.kernel_is_psd:
        lower, upper = data.kernel.enclose(data.X[:_FEW_ROWS])
        for i, j in np.argwhere(lower > upper.T)[:1]:
            raise InputError(f"k(X[{i}], X[{j}]) is not k(X[{j}], X[{i}]), but k must be symmetric")
    exact = np.flatnonzero(data.noise == 0)
    if len(exact) > 1:
        kept, group = distinct_rows(data.X[exact])
        for row in np.flatnonzero(kept[group] != np.arange(len(exact)))[:1]:
            raise InputError(
                f"X[{exact[kept[group[row]]]}] and X[{exact[row]}] are one point, so with no noise "
                "K is singular; merge them, or add noise"
            )
    if data.trend == "linear":
        if isinstance(data.kernel, Precomputed):
            raise InputError(
                "trend is 'linear', but a precomputed matrix's rows have no coordinates"
            )
        if not _spans_its_space(data.X):
            raise InputError(
                "The rows of X lie in one hyperplane, but a linear trend needs points that span "
                "their space; drop the columns that are constant or that others determine"
            )


def _spans_its_space(X: FloatArray) -> bool:
    differences = X / 2 - X[0] / 2
    spreads = np.abs(differences).max(axis=0)
    return bool(spreads.all() and np.linalg.matrix_rank(differences / spreads) == X.shape[1])
