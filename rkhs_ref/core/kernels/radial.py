"""Kernels that are functions of the distance between their arguments."""

import math
from dataclasses import dataclass

import numpy as np

from rkhs_ref.core import inputs
from rkhs_ref.core.arithmetic.reals import R
from rkhs_ref.core.kernels.base import Kernel, require_positive
from rkhs_ref.core.kernels.pairs import Pairs


@dataclass(frozen=True)
class Gaussian(Kernel):
    """exp(−‖x − y‖²/σ²), with no factor 2."""

    sigma: float = 1.0

    def __post_init__(self) -> None:
        require_positive(self, "sigma")

    def formula(self, pairs: Pairs[R]) -> R:
        return (-pairs.squared_distance(self.sigma)).exp()


@dataclass(frozen=True)
class Laplacian(Kernel):
    """exp(−‖x − y‖₁/ℓ). For the Euclidean distance, take Matern(nu=0.5)."""

    length_scale: float = 1.0

    def __post_init__(self) -> None:
        require_positive(self, "length_scale")

    def formula(self, pairs: Pairs[R]) -> R:
        return (-pairs.manhattan_distance(self.length_scale)).exp()

    def cost_in_arb(self, dimension: int) -> int:
        return 1 + dimension // 6


@dataclass(frozen=True)
class Matern(Kernel):
    """2·(z/2)^ν·K_ν(z)/Γ(ν) with z = √(2ν)·‖x − y‖/ℓ; for ν = ∞, exp(−‖x − y‖²/(2ℓ²))."""

    nu: float = 1.5
    length_scale: float = 1.0

    def __post_init__(self) -> None:
        if isinstance(self.nu, float | np.floating) and self.nu == math.inf:
            object.__setattr__(self, "nu", math.inf)
        else:
            require_positive(self, "nu")
        require_positive(self, "length_scale")

    def formula(self, pairs: Pairs[R]) -> R:
        s = pairs.squared_distance(self.length_scale)
        if self.nu == math.inf:
            return (s * -0.5).exp()
        if self.nu in (0.5, 1.5, 2.5):
            z = (s * (2 * self.nu)).sqrt()
            decay = (-z).exp()
            if self.nu == 0.5:
                return decay
            return decay * (1.0 + z if self.nu == 1.5 else 1.0 + z + z * z / 3.0)
        # At a small ν the function is too steep at 0 for any error in s, so equality decides.
        same = pairs.equal()
        return (s + same).matern(self.nu) * (1.0 - same) + same

    def cost_in_arb(self, dimension: int) -> int:
        return 2 if self.nu in (0.5, 1.5, 2.5, math.inf) else 7


@dataclass(frozen=True)
class RationalQuadratic(Kernel):
    """(1 + ‖x − y‖²/(2αℓ²))^−α."""

    alpha: float = 1.0
    length_scale: float = 1.0

    def __post_init__(self) -> None:
        require_positive(self, "alpha", "length_scale")

    def formula(self, pairs: Pairs[R]) -> R:
        ratio = pairs.squared_distance(self.length_scale) * 0.5 / self.alpha
        return (ratio.log1p() * -self.alpha).exp()


@dataclass(frozen=True)
class Wendland(Kernel):
    """(1 − r)₊^(j+q)·P(r)/P(0), with r = ‖x − y‖/radius and j = ⌊d/2⌋ + q + 1 in d dimensions.

    P has degree q, and is that of Rasmussen and Williams, equation 4.21.
    """

    q: int = 1
    radius: float = 1.0

    def __post_init__(self) -> None:
        object.__setattr__(self, "q", inputs.natural("Wendland's q", self.q, 3))
        require_positive(self, "radius")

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
