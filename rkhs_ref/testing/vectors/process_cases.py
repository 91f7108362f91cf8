"""The inputs of the vectors on posteriors and MMD. As in `cases`, an ID keeps its inputs."""

from typing import Any

import numpy as np

from rkhs_ref.core.kernels.base import Kernel
from rkhs_ref.core.kernels.dot_product import Linear, Polynomial
from rkhs_ref.core.kernels.elementary import Brownian
from rkhs_ref.core.kernels.radial import Gaussian, Matern
from rkhs_ref.core.observations import Observations
from rkhs_ref.testing.vectors.cases import LINE, PLANE, TARGETS

_K = Gaussian(1.5)
_ON_LINE = [0.25, 0.875, 5]
_ON_PLANE = [[1, 0], [0.5, 0.5], [3, -1]]

# ID: (note, data, test points).
POSTERIORS: dict[str, tuple[str, Observations, Any]] = {
    "plain": (
        "the noise is squared, or added to the variance; the likelihood lacks a term",
        Observations(_K, PLANE, TARGETS, 0.25),
        _ON_PLANE,
    ),
    "one-row": ("an axis is squeezed away", Observations(_K, [0], [2], 0.25), [0.5]),
    "at-the-data": ("test points are taken for rows", Observations(_K, LINE, TARGETS, 0.25), LINE),
    "diagonal": (
        "k(z, z) is taken to be 1",
        Observations(Polynomial(2), PLANE, TARGETS, 0.25),
        _ON_PLANE,
    ),
    "repeats": (
        "noise goes by point, not by row",
        Observations(_K, [0, 0, 0, 1, 1], TARGETS, 0.25),
        [0, 0, 1],
    ),
    "noise-per-row": (
        "one noise is used for all",
        Observations(_K, LINE, TARGETS, [0.25, 0, 4, 0.5, 1]),
        _ON_LINE,
    ),
    "tiny-noise": (
        "a hidden jitter, or a floor on the noise",
        Observations(Matern(1.5), LINE, TARGETS, 2**-30),
        _ON_LINE,
    ),
    "no-noise": (
        "a variance of 0 comes out negative",
        Observations(Matern(1.5), LINE, TARGETS, 0),
        _ON_LINE,
    ),
    "large-noise": ("the noise is capped", Observations(_K, LINE, TARGETS, 2**20), _ON_LINE),
    "target-units": (
        "the targets are centred or standardised",
        Observations(_K, LINE, np.multiply(TARGETS, 1e3) + 1e6, 0.25),
        _ON_LINE,
    ),
    "ordinary-kriging": (
        "the constant is the targets' mean, or its uncertainty is left out",
        Observations(_K, PLANE, TARGETS, 0.25, "constant"),
        _ON_PLANE,
    ),
    "universal-kriging": (
        "the trend is fitted first, by ordinary least squares",
        Observations(_K, PLANE, TARGETS, 0.25, "linear"),
        _ON_PLANE,
    ),
    "linear-spline": (
        "K is inverted, though only the bordered matrix can be",
        Observations(Brownian(), LINE, TARGETS, 0, "constant"),
        _ON_LINE,
    ),
}

# ID: (note, kernel, X, Y).
MMD: dict[str, tuple[str, Kernel, Any, Any]] = {
    "plain": ("a root is taken, or k(xᵢ, yᵢ) is left out", _K, PLANE[:3], _ON_PLANE),
    "unequal-sizes": ("one size serves for both samples", _K, PLANE, _ON_PLANE[:2]),
    "diagonal": ("k(x, x) is taken to be 1", Polynomial(2), PLANE, _ON_PLANE),
    "same-sample": ("a negative estimate is raised to 0", _K, LINE, LINE),
    "repeats": ("equal points are left out with the diagonal", _K, [0, 0, 1], [1, 1, 1, 2]),
    "cancellation": (
        "sums in single precision",
        Linear(),
        np.add(LINE, 1e4),
        np.add(_ON_LINE, 1e4),
    ),
    "chunks": ("the last chunk is lost", _K, np.arange(131) / 64, np.arange(67) / 16),
}
