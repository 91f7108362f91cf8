"""The data of a Gaussian process: yᵢ = f(xᵢ) + trend(xᵢ) + an error whose variance is noiseᵢ."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from rkhs_ref.core import frames, inputs
from rkhs_ref.core.arithmetic.arrays import FloatArray, IndexArray, distinct_rows, read_only
from rkhs_ref.core.errors import InputError
from rkhs_ref.core.kernels.base import Kernel

Trend: TypeAlias = Literal["constant", "linear"] | None


@dataclass(frozen=True, init=False, eq=False, repr=False)
class Observations(inputs.ReadOnlyArrays):
    kernel: Kernel
    X: FloatArray
    y: FloatArray
    # One variance a row.
    noise: FloatArray
    trend: Trend

    def __init__(
        self, kernel: Kernel, X: ArrayLike, y: ArrayLike, noise: ArrayLike, trend: Trend = None
    ) -> None:
        inputs.instance("kernel", kernel, Kernel, "Gaussian(sigma=1.0) or Precomputed(K)")
        frames.require_rows(X=X, y=y, noise=noise)
        points = kernel.points("X", X)
        targets = inputs.vector("y", y, len(points))
        if inputs.number_array("noise", noise).ndim:
            variances = inputs.vector("noise", noise, len(points))
            inputs.require("noise", variances, variances >= 0, "must not be negative")
        else:
            variances = read_only(np.full(len(points), inputs.non_negative("noise", noise)))
        vars(self).update(
            kernel=kernel, X=points, y=targets, noise=variances, trend=checked_trend(trend)
        )

    @cached_property
    def kernel_is_psd(self) -> bool:
        """Whether that is proved. Only a kernel with nothing to qualify counts."""
        return not any(self.kernel.caveats(self.X.shape[1]))

    def features(self, Z: FloatArray) -> FloatArray:
        """The trend's functions at each row of Z: none, or 1, or 1 and the coordinates."""
        count = {None: 0, "constant": 1, "linear": 1 + Z.shape[1]}[self.trend]
        return np.column_stack([np.ones(len(Z)), Z])[:, :count]

    @cached_property
    def origin(self) -> FloatArray:
        """What to subtract from the features, so that the coordinates among them are centred."""
        features = self.features(self.X)
        middle: FloatArray = features.min(axis=0) / 2 + features.max(axis=0) / 2
        middle[:1] = 0.0
        return read_only(middle)

    def exact_rows(self, Z: FloatArray) -> IndexArray:
        """For each z, a row i with xᵢ = z and no noise, or else −1. There the posterior is yᵢ."""
        if not len(exact := np.flatnonzero(self.noise == 0)):
            return np.full(len(Z), -1)
        kept, group = distinct_rows(np.vstack([self.X[exact], Z]))
        rows = np.full(len(kept), -1)
        rows[group[: len(exact)]] = exact
        return rows[group[len(exact) :]]


def checked_trend(trend: Trend) -> Trend:
    if trend is not None and (not isinstance(trend, str) or trend not in ("constant", "linear")):
        raise InputError(
            f"trend is {inputs.shown(trend)}, but must be None, 'constant' or 'linear'"
        )
    return trend
