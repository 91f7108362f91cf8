"""Kernels that are a product of one kernel for each coordinate."""

from dataclasses import dataclass

from rkhs_ref.core import inputs
from rkhs_ref.core.arithmetic.arrays import FloatArray
from rkhs_ref.core.arithmetic.reals import R
from rkhs_ref.core.kernels.base import Kernel
from rkhs_ref.core.kernels.pairs import Pairs
from rkhs_ref.core.parameters import parameter


@dataclass(frozen=True)
class Periodic(Kernel, name="Periodic", psd="proved"):
    """exp(−2·Σ sin²(π(xᵢ − yᵢ)/period)/ℓ²).

    A Gaussian kernel of each coordinate wound round a circle, so its functions are analytic and ℓ
    has no units. It nears `Constant` as ℓ → ∞. With ‖x − y‖ in one sine it would not be a kernel.
    """

    period: float = parameter("period", inputs.positive, 1.0, is_length=True)
    length_scale: float = parameter("length_scale", inputs.positive, 1.0)

    def formula(self, pairs: Pairs[R]) -> R:
        def term(index: int) -> R:
            return (pairs.phase(index, self.period).sin_pi() / self.length_scale) ** 2

        return (pairs.total(term) * -2.0).exp()


@dataclass(frozen=True)
class ChiSquared(Kernel, name="ChiSquared", psd="proved"):
    """exp(−γ·Σ (xᵢ − yᵢ)²/(xᵢ + yᵢ)) for coordinates ≥ 0, with 0/0 taken as 0.

    A kernel for histograms, which is smooth where no coordinate is 0. It is the `Gaussian` with the
    χ² distance in place of the squared one, and nears `White` as γ → ∞.
    """

    gamma: float = parameter("gamma", inputs.positive, 1.0)

    def formula(self, pairs: Pairs[R]) -> R:
        def term(index: int) -> R:
            (x, y), difference = pairs.coordinates(index), pairs.difference(index)
            # Where xᵢ = yᵢ the term is 0 whatever the divisor, and adding 1 avoids 0/0.
            return difference * self.gamma * (difference / (x + y + pairs.equal(index)).in_range())

        return (-pairs.total(term)).exp()

    def check_domain(self, name: str, X: FloatArray) -> None:
        inputs.require(name, X, X >= 0, "must not be negative for the chi-squared kernel")
