"""Kernels whose values need no function but a comparison."""

from dataclasses import dataclass

from rkhs_ref.core import inputs
from rkhs_ref.core.arithmetic.arrays import FloatArray
from rkhs_ref.core.arithmetic.reals import R
from rkhs_ref.core.errors import InputError
from rkhs_ref.core.kernels.base import Kernel
from rkhs_ref.core.kernels.pairs import Pairs


@dataclass(frozen=True)
class Constant(Kernel):
    """The same value, at least 0, for every pair."""

    value: float = 1.0

    def __post_init__(self) -> None:
        object.__setattr__(self, "value", inputs.non_negative("Constant's value", self.value))

    def formula(self, pairs: Pairs[R]) -> R:
        return pairs.reals.of(self.value)


@dataclass(frozen=True)
class White(Kernel):
    """1 where x = y, else 0. It looks at the points, not at their row numbers."""

    def formula(self, pairs: Pairs[R]) -> R:
        return pairs.equal()


@dataclass(frozen=True)
class Brownian(Kernel):
    """min(x, y), for numbers x, y ≥ 0."""

    def formula(self, pairs: Pairs[R]) -> R:
        return pairs.smaller(0)

    def check_domain(self, name: str, X: FloatArray) -> None:
        if X.shape[1] != 1:
            raise InputError(
                f"{name} has shape {X.shape}, but must have one column for the Brownian kernel"
            )
        inputs.require(name, X, X >= 0, "must not be negative for the Brownian kernel")
