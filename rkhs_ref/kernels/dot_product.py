"""Kernels that are functions of xᵀy."""

from dataclasses import dataclass

from rkhs_ref import inputs
from rkhs_ref.arithmetic.reals import R
from rkhs_ref.kernels.base import Kernel
from rkhs_ref.kernels.pairs import Pairs

# Exact values grow by some hundred bits with each degree.
MAX_DEGREE = 100


@dataclass(frozen=True)
class Linear(Kernel):
    """xᵀy."""

    def formula(self, pairs: Pairs[R]) -> R:
        return pairs.dot()


@dataclass(frozen=True)
class Polynomial(Kernel):
    """(xᵀy + offset)^degree. A negative offset or a fractional degree would not give a kernel."""

    degree: int = 2
    offset: float = 1.0

    def __post_init__(self) -> None:
        degree = inputs.natural("Polynomial's degree", self.degree, MAX_DEGREE)
        object.__setattr__(self, "degree", degree)
        object.__setattr__(self, "offset", inputs.non_negative("Polynomial's offset", self.offset))

    def formula(self, pairs: Pairs[R]) -> R:
        return (pairs.dot() + self.offset) ** self.degree
