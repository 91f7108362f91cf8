"""Kernels made of dot products."""

from dataclasses import dataclass

import numpy as np

from rkhs_ref.core import inputs
from rkhs_ref.core.arithmetic.reals import R
from rkhs_ref.core.kernels.base import MAX_DEGREE, Kernel
from rkhs_ref.core.kernels.pairs import Pairs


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

    def _nested_exponent(self) -> int:
        return max(self.degree, 1)


@dataclass(frozen=True)
class Cosine(Kernel):
    """xᵀy/(‖x‖·‖y‖), and 0 if x or y is 0."""

    def formula(self, pairs: Pairs[R]) -> R:
        def squared_norms(same: Pairs[R]) -> R:
            # At x = 0 the dot product is 0, so any positive divisor will do.
            return same.dot() + same.reals.of(np.where(same.X.any(axis=1), 0.0, 1.0))

        return pairs.normalized(pairs.dot(), squared_norms)
