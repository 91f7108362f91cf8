"""The rule that a spectral density is the Fourier transform of the kernel."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from rkhs_ref.core.arithmetic.arrays import FloatArray
from rkhs_ref.search.indefinite.designs import scattered
from rkhs_ref.search.indefinite.domains import DOMAINS
from rkhs_ref.testing.engine.calling import UnjudgedError
from rkhs_ref.testing.engine.case import Rule, Tables, Violation
from rkhs_ref.testing.engine.differences import Side, difference
from rkhs_ref.testing.engine.text import array_source
from rkhs_ref.testing.kernels import fourier
from rkhs_ref.testing.kernels.cases import Cases
from rkhs_ref.testing.kernels.comparisons import side
from rkhs_ref.testing.kernels.fourier import Transform
from rkhs_ref.testing.kernels.sample import Sample
from rkhs_ref.testing.probing.region import PointRegion
from rkhs_ref.testing.probing.routes import DENSITY, PLAIN

MAX_DIMENSION = 20
# Eight radii an octave. The last is as far as float32 resolves k's shape.
_RADII = 2.0 ** np.arange(-12, 12, 1 / 8)
# k counts as round if it differs between rays by at most this share of k(0).
_ROUND = 0.01
# A share of k(0) that covers the mass which the rules leave out at their ends.
_LEAST_ERROR = 2.0**-12
# A narrower smoothing sees higher frequencies, where the rays of many dimensions could miss a peak.
_BROAD_WIDTHS = {2: (1, 1 / 4), 3: (1, 1 / 4)}


def stages(cases: Cases) -> Iterator[tuple[Rule[Sample], list[Tables]]]:
    rng, d, _ = cases.start("spectrum")
    W = scattered(rng, 12, d) / cases.region.scales.units * 2.0 ** np.arange(-6, 6)[:, None]
    yield _is_a_density, [(W,), (W[6:7],), (W[4 : 4 + d],)]
    origin, lags = np.zeros((1, d)), scattered(rng, 2, d) * cases.region.scales.units * [[1], [3]]
    pair = Pair(cases.region)
    for dense in (True, False) if d > 1 else (True,):
        for width in (1 / 2, 2, 1 / 16, 1 / 64) if dense else _BROAD_WIDTHS.get(d, (1,)):
            # Only many rays can follow cos(ωᵀx), unless there is just one direction.
            shifted = [(lag[None],) for lag in lags] if d == 1 or width == 1 else []
            yield partial(pair.agrees, dense, width), [(origin,), *shifted]


def _is_a_density(sample: Sample) -> Violation | None:
    """That of a real kernel is even and not negative."""
    sample = replace(sample, far=True)
    subject, (W,) = sample.region.subject, sample.tables
    if subject.spectral_convention == "one-sided":
        return None
    S, mirrored = sample.call(DENSITY), sample.call(DENSITY, -W)
    share = sample.judging(DENSITY.function).tolerance.eps(sample.region) ** 0.5
    # The density of a kernel of this size and these scales has about this height.
    usual = sample.region.amplitude * float(np.prod(sample.region.scales.units))
    allowance = (8 * share + subject.tolerance) * max(usual, np.abs(S).max())
    low, odd = int(S.argmin()), int(np.abs(S - mirrored).argmax())
    other = side(sample, replace(DENSITY, label="spectral_density(-X)"), mirrored, odd)
    return difference(
        "spectral_density is negative",
        side(sample, DENSITY, S, low),
        Side("at least", max(S[low], 0.0)),
        allowance,
    ) or difference("spectral_density is not even", side(sample, DENSITY, S, odd), other, allowance)


@dataclass
class Pair:
    """A kernel and its density, with what the lags and the widths share."""

    region: PointRegion

    def agrees(self, dense: bool, width: float, sample: Sample) -> Violation | None:
        if sample.region is not self.region:
            return Pair(sample.region).agrees(dense, width, sample)
        subject, lag = self.region.subject, self.region.subject.as_given(sample.tables[0])[0]
        if subject.domain != DOMAINS["real"] or subject.dimension > MAX_DIMENSION:
            raise UnjudgedError(f'it needs domain="real" and at most {MAX_DIMENSION} dimensions')
        transform, (top, unresolved) = self._transforms[dense], self._unresolved(dense)
        (first, own), (second, other) = (
            transform.from_kernel(lag, width),
            transform.from_density(lag, width),
        )
        rounding = 8 * sample.judging(DENSITY.function).tolerance.eps(self.region) ** 0.5
        allowance = own + other + unresolved + (_LEAST_ERROR + rounding + subject.tolerance) * top
        frame, dtype = array_source(transform.frame), subject.dtype.name
        setup = [
            f"from {fourier.__name__} import Transform",
            f"frame = {frame}",
            f"options = {dense}, {transform.convention!r}, {dtype!r}",
            "both = Transform(fn, spectral_density, frame, *options)",
        ]
        found = difference(
            "spectral_density is not the Fourier transform of k, at the lag X",
            Side("k, smoothed", first, f"both.from_kernel(X[0], {width})[0]", setup),
            Side("the density gives", second, f"both.from_density(X[0], {width})[0]"),
            allowance,
            "the quadrature explains",
        )
        return found and replace(
            found, observed={**found.observed, "ratio": f"{second / (first or np.nan):.4g}"}
        )

    def _unresolved(self, dense: bool) -> tuple[float, float]:
        """k(0), and a bound on the mass of any peaks in the density too narrow for the rules.

        A peak of width 1/R makes k reach to R. If k is round and falls steadily the peak is at 0,
        where the radii are close enough.
        """
        K = self._along_rays(self._transforms[dense].frame)
        top, uneven = float(np.abs(K).max()), float(np.ptp(K, axis=0).max())
        is_round = uneven <= max(_ROUND, self.region.subject.tolerance) * top
        if dense and not is_round:
            raise UnjudgedError
        steady = is_round and np.diff(K, axis=1).max() <= _LEAST_ERROR * top / 16
        reach = _RADII[-1] if steady else 16 if dense else 4
        tail = float(np.abs(K[:, reach <= _RADII]).max())
        return top, tail + (uneven if dense else 0.0)

    @cached_property
    def _transforms(self) -> dict[bool, Transform]:
        """In coordinates in which |k| is last at half its height near the unit sphere."""
        frame, rays = np.diag(self.region.scales.units), self._rays
        for _ in range(3):
            K = self._along_rays(frame)
            K = np.abs(K / K[:, :1].mean()) - 0.5
            if not ((K[:, _RADII[-1] / 4 < _RADII] < 0).all(axis=1) & (K[:, 0] > 0)).all():
                raise UnjudgedError("k does not fall off in every direction, so it has no density")
            rows, after = np.arange(len(K)), len(_RADII) - (K >= 0)[:, ::-1].argmax(axis=1)
            share = K[rows, after] / (K[rows, after - 1] - K[rows, after])
            halved = _RADII[after] * (_RADII[1] / _RADII[0]) ** share
            products = (rays[:, :, None] * rays[:, None]).reshape(len(rays), -1)
            form = np.linalg.lstsq(products * halved[:, None] ** 2, np.ones(len(rays)))[0]
            values, vectors = np.linalg.eigh(form.reshape(len(frame), -1))
            frame = frame @ (vectors / np.sqrt(values.clip(values[-1] / 1e4)))
        return {dense: self._transform(frame, dense) for dense in (True, False)}

    @cached_property
    def _rays(self) -> FloatArray:
        """The axes, and enough other directions to fit an ellipsoid."""
        d = self.region.dimension
        rays = np.vstack([np.eye(d), np.random.default_rng(0).normal(size=(d * d - 1, d))])
        return np.asarray(rays / np.linalg.norm(rays, axis=1, keepdims=True))

    def _along_rays(self, frame: FloatArray) -> FloatArray:
        return self._transform(frame, True).kernel(self._rays[:, None] * _RADII[:, None] @ frame.T)

    def _transform(self, frame: FloatArray, dense: bool) -> Transform:
        near, subject = Sample(self.region, ()), self.region.subject
        functions = partial(near.call, PLAIN), partial(replace(near, far=True).call, DENSITY)
        return Transform(*functions, frame, dense, subject.spectral_convention)
