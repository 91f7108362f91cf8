"""Kernels made of dot products."""

from dataclasses import dataclass

import numpy as np

from rkhs_ref.core import inputs
from rkhs_ref.core.arithmetic.reals import R
from rkhs_ref.core.kernels.base import Kernel, degree_check
from rkhs_ref.core.kernels.pairs import Pairs
from rkhs_ref.core.parameters import parameter


@dataclass(frozen=True)
class Linear(Kernel, name="Linear", psd="proved"):
    """xᵀy.

    Its functions are wᵀx, with the norm ‖w‖, so its rank is at most d. It is `Polynomial(1, 0)`.
    """

    def formula(self, pairs: Pairs[R]) -> R:
        return pairs.dot()


@dataclass(frozen=True)
class Polynomial(Kernel, name="Polynomial", psd="proved"):
    """(xᵀy + offset)^degree.

    Its functions are the polynomials of that degree, homogeneous if the offset is 0, so its rank is
    finite. Degree 0 is `Constant`. A negative offset or a fractional degree would give no kernel.
    """

    degree: int = parameter("degree", degree_check, 2)
    offset: float = parameter("offset", inputs.non_negative, 1.0)

    def formula(self, pairs: Pairs[R]) -> R:
        return (pairs.dot() + self.offset) ** self.degree

    def _nested_exponent(self) -> int:
        return max(self.degree, 1)


@dataclass(frozen=True)
class Cosine(Kernel, name="Cosine", psd="proved"):
    """xᵀy/(‖x‖·‖y‖), and 0 if x or y is 0.

    `Linear` on the unit sphere: its functions see only a point's direction, and jump at 0. Away
    from 0 it is `Normalized(Linear())`.
    """

    def formula(self, pairs: Pairs[R]) -> R:
        def squared_norms(same: Pairs[R]) -> R:
            # At x = 0 the dot product is 0, so any positive divisor will do.
            return same.dot() + same.reals.of(np.where(same.X.any(axis=1), 0.0, 1.0))

        return pairs.normalized(pairs.dot(), squared_norms)
