"""A convex combination of kernels, whose weights `solve_mixture` learns."""

from dataclasses import dataclass
from fractions import Fraction

from rkhs_ref.core import inputs
from rkhs_ref.core.arithmetic.reals import R
from rkhs_ref.core.errors import InputError
from rkhs_ref.core.kernels.base import Kernel, part_check
from rkhs_ref.core.kernels.pairs import Pairs
from rkhs_ref.core.parameters import parameter

# The search for the weights takes time in proportion to the cube of their number.
MAX_KERNELS = 200


def kernels_check(name: str, value: object) -> tuple[Kernel, ...]:
    if not isinstance(value, list | tuple) or not 0 < len(value) <= MAX_KERNELS:
        raise InputError(
            f"{name} is {inputs.shown(value)}, but must be a list of 1 to {MAX_KERNELS} kernels"
        )
    for kernel in value:
        part_check(name, kernel)
    return tuple(value)


@dataclass(frozen=True)
class Mixture(Kernel, name="Mixture", psd="proved"):
    """Σ θₘ·kₘ, with θ ≥ 0 and Σθ = 1 exactly. It is as rough as its roughest part with θₘ > 0."""

    kernels: tuple[Kernel, ...] = parameter("kernels", kernels_check)
    weights: tuple[float, ...] = parameter("weights", None)

    def __post_init__(self) -> None:
        super().__post_init__()
        weights = inputs.vector("Mixture's weights", self.weights, len(self.kernels)).tolist()
        if min(weights) < 0 or sum(map(Fraction, weights)) != 1:
            raise InputError(
                f"Mixture's weights are {inputs.shown(weights)}, but must not be negative, and "
                "must add up to exactly 1"
            )
        vars(self).update(weights=tuple(weights))

    @property
    def parts(self) -> tuple[Kernel, ...]:
        return self.kernels

    def formula(self, pairs: Pairs[R]) -> R:
        terms = zip(self.kernels, self.weights, strict=True)
        first, *rest = (kernel.formula(pairs) * weight for kernel, weight in terms if weight)
        return sum(rest, first)

    def __repr__(self) -> str:
        terms = zip(self.kernels, self.weights, strict=True)
        return f"Mixture({' + '.join(f'{weight:.4g}*{kernel!r}' for kernel, weight in terms)})"
