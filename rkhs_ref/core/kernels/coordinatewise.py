"""Kernels that are a product of one kernel for each coordinate."""

from dataclasses import dataclass, field

from rkhs_ref.core import inputs
from rkhs_ref.core.arithmetic.arrays import FloatArray
from rkhs_ref.core.arithmetic.reals import R
from rkhs_ref.core.kernels.base import Kernel, require_positive
from rkhs_ref.core.kernels.pairs import Pairs


@dataclass(frozen=True)
class Periodic(Kernel):
    """exp(−2·Σ sin²(π(xᵢ − yᵢ)/period)/ℓ²). With ‖x − y‖ in one sine it would not be a kernel."""

    period: float = 1.0
    length_scale: float = field(default=1.0, metadata={"unitless": True})

    def __post_init__(self) -> None:
        require_positive(self, "period", "length_scale")

    def formula(self, pairs: Pairs[R]) -> R:
        def term(index: int) -> R:
            return (pairs.phase(index, self.period).sin_pi() / self.length_scale) ** 2

        return (pairs.total(term) * -2.0).exp()

    def cost_in_arb(self, dimension: int) -> int:
        return 1 + 3 * dimension // 2


@dataclass(frozen=True)
class ChiSquared(Kernel):
    """exp(−γ·Σ (xᵢ − yᵢ)²/(xᵢ + yᵢ)) for coordinates ≥ 0, with 0/0 taken as 0."""

    gamma: float = 1.0

    def __post_init__(self) -> None:
        require_positive(self, "gamma")

    def formula(self, pairs: Pairs[R]) -> R:
        def term(index: int) -> R:
            (x, y), difference = pairs.coordinates(index), pairs.difference(index)
            # Where xᵢ = yᵢ the term is 0 whatever the divisor, and adding 1 avoids 0/0.
            return difference * self.gamma * (difference / (x + y + pairs.equal(index)).in_range())

        return (-pairs.total(term)).exp()

    def cost_in_arb(self, dimension: int) -> int:
        return 1 + 2 * dimension // 3

    def check_domain(self, name: str, X: FloatArray) -> None:
        inputs.require(name, X, X >= 0, "must not be negative for the chi-squared kernel")
