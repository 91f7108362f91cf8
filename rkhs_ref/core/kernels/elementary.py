"""Kernels whose values need no function but a comparison."""

from dataclasses import dataclass

from rkhs_ref.core import inputs
from rkhs_ref.core.arithmetic.arrays import FloatArray
from rkhs_ref.core.arithmetic.reals import R
from rkhs_ref.core.errors import InputError
from rkhs_ref.core.kernels.base import Kernel
from rkhs_ref.core.kernels.pairs import Pairs
from rkhs_ref.core.parameters import parameter


@dataclass(frozen=True)
class Constant(Kernel, name="Constant", psd="proved"):
    """The same value, at least 0, for every pair.

    Its functions are the constants. Added to a kernel, it gives an intercept that is penalised.
    """

    value: float = parameter("value", inputs.non_negative, 1.0)

    def formula(self, pairs: Pairs[R]) -> R:
        return pairs.reals.of(self.value)


@dataclass(frozen=True)
class White(Kernel, name="White", psd="proved"):
    """1 where x = y, else 0.

    Its functions have no smoothness at all: it is the limit of `Gaussian` as σ → 0. It looks at the
    points and not at their row numbers, so unlike noise it couples repeated points.
    """

    def formula(self, pairs: Pairs[R]) -> R:
        return pairs.equal()


@dataclass(frozen=True)
class Brownian(Kernel, name="Brownian", psd="proved"):
    """min(x, y), for numbers x, y ≥ 0.

    The covariance of Brownian motion. Its functions have f(0) = 0 and ‖f‖² = ∫f′², and its fits are
    piecewise linear. It is as rough as `Matern(nu=0.5)`.
    """

    def formula(self, pairs: Pairs[R]) -> R:
        return pairs.smaller(0)

    def check_domain(self, name: str, X: FloatArray) -> None:
        if X.shape[1] != 1:
            raise InputError(
                f"{name} has shape {X.shape}, but must have one column for the Brownian kernel"
            )
        inputs.require(name, X, X >= 0, "must not be negative for the Brownian kernel")
