"""Kernels that are functions of the distance between their arguments."""

import math
from dataclasses import dataclass
from functools import partial

import numpy as np

from rkhs_ref.core import inputs
from rkhs_ref.core.arithmetic.reals import R
from rkhs_ref.core.kernels.base import Kernel
from rkhs_ref.core.kernels.pairs import Pairs
from rkhs_ref.core.parameters import parameter


@dataclass(frozen=True)
class Gaussian(Kernel, name="Gaussian", psd="proved"):
    """exp(−‖x − y‖²/σ²), with no factor 2.

    Its functions are analytic, and its eigenvalues fall exponentially. It nears `White` as σ → 0
    and `Constant` as σ → ∞. It is `Matern(nu=inf, length_scale=σ/√2)`; gamma elsewhere is 1/σ².
    """

    sigma: float = parameter("sigma", inputs.positive, 1.0, is_length=True)

    def formula(self, pairs: Pairs[R]) -> R:
        return (-pairs.squared_distance(self.sigma)).exp()


@dataclass(frozen=True)
class Laplacian(Kernel, name="Laplacian", psd="proved"):
    """exp(−‖x − y‖₁/ℓ).

    Its functions are continuous, with kinks along the axes. It is the product of one
    `Matern(nu=0.5)` a coordinate; that kernel itself has the Euclidean distance.
    """

    length_scale: float = parameter("length_scale", inputs.positive, 1.0, is_length=True)

    def formula(self, pairs: Pairs[R]) -> R:
        return (-pairs.manhattan_distance(self.length_scale)).exp()


def _smoothness_check(name: str, value: object) -> float:
    infinite = isinstance(value, float | np.floating) and value == math.inf
    return math.inf if infinite else inputs.positive(name, value)


@dataclass(frozen=True)
class Matern(Kernel, name="Matern", psd="proved"):
    """2·(z/2)^ν·K_ν(z)/Γ(ν) with z = √(2ν)·‖x − y‖/ℓ; for ν = ∞, exp(−‖x − y‖²/(2ℓ²)).

    A Gaussian process with it is ⌈ν⌉ − 1 times differentiable, and its RKHS is the Sobolev space of
    order ν + d/2. ν = ½ gives exp(−‖x − y‖/ℓ), and ν → ∞ gives `Gaussian(√2·ℓ)`.
    """

    nu: float = parameter("nu", _smoothness_check, 1.5)
    length_scale: float = parameter("length_scale", inputs.positive, 1.0, is_length=True)

    @property
    def is_elementary(self) -> bool:
        """Whether the formula needs no Bessel function."""
        return self.nu in (0.5, 1.5, 2.5, math.inf)

    def formula(self, pairs: Pairs[R]) -> R:
        if not self.is_elementary:
            return pairs.matern(self.nu, self.length_scale)
        s = pairs.squared_distance(self.length_scale)
        if self.nu == math.inf:
            return (s * -0.5).exp()
        z = (s * (2 * self.nu)).sqrt()
        decay = (-z).exp()
        if self.nu == 0.5:
            return decay
        return decay * (1.0 + z if self.nu == 1.5 else 1.0 + z + z * z / 3.0)


@dataclass(frozen=True)
class RationalQuadratic(Kernel, name="RationalQuadratic", psd="proved"):
    """(1 + ‖x − y‖²/(2αℓ²))^−α.

    A mixture of Gaussians over their widths, so its functions are infinitely smooth. α = ½ is the
    inverse multiquadric, α = 1 is Cauchy's kernel, and α → ∞ gives `Gaussian(√2·ℓ)`.
    """

    alpha: float = parameter("alpha", inputs.positive, 1.0)
    length_scale: float = parameter("length_scale", inputs.positive, 1.0, is_length=True)

    def formula(self, pairs: Pairs[R]) -> R:
        ratio = pairs.squared_distance(self.length_scale) * 0.5 / self.alpha
        return (ratio.log1p() * -self.alpha).exp()


@dataclass(frozen=True)
class Wendland(Kernel, name="Wendland", psd="proved"):
    """(1 − r)₊^(j+q)·P(r)/P(0), with r = ‖x − y‖/radius and j = ⌊d/2⌋ + q + 1 in d dimensions.

    P has degree q, and is that of Rasmussen and Williams, equation 4.21. The kernel is 0 past the
    radius, and has 2q continuous derivatives, like `Matern(nu=q + ½)`. q = 0 is Askey's function.
    """

    q: int = parameter("q", partial(inputs.natural, most=3), 1)
    radius: float = parameter("radius", inputs.positive, 1.0, is_length=True)

    def formula(self, pairs: Pairs[R]) -> R:
        j = pairs.dimension // 2 + self.q + 1
        coefficients = [
            [1],
            [j + 1, 1],
            [j**2 + 4 * j + 3, 3 * j + 6, 3],
            [j**3 + 9 * j**2 + 23 * j + 15, 6 * j**2 + 36 * j + 45, 15 * j + 45, 15],
        ][self.q]
        r = pairs.squared_distance(self.radius).sqrt().minimum(1.0)
        polynomial = pairs.reals.of(coefficients[0])
        for coefficient in coefficients[1:]:
            polynomial = polynomial * r + coefficient
        return (1.0 - r) ** (j + self.q) * polynomial / coefficients[-1]
