"""Kernels that are functions of the distance between their arguments."""

from dataclasses import dataclass

from rkhs_ref import inputs
from rkhs_ref.arithmetic.reals import R
from rkhs_ref.kernels.base import Kernel
from rkhs_ref.kernels.pairs import Pairs


@dataclass(frozen=True)
class Gaussian(Kernel):
    """exp(−‖x − y‖²/σ²), with no factor 2."""

    sigma: float = 1.0

    def __post_init__(self) -> None:
        object.__setattr__(self, "sigma", inputs.positive("Gaussian's sigma", self.sigma))

    def formula(self, pairs: Pairs[R]) -> R:
        return (-pairs.squared_distance(self.sigma)).exp()
