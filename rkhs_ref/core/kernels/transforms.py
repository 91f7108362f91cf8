"""Kernels made from another by scaling its inputs or its values."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from rkhs_ref.core import inputs
from rkhs_ref.core.arithmetic.arrays import FloatArray
from rkhs_ref.core.arithmetic.basis import BALL, FINER_BALLS, FLOAT
from rkhs_ref.core.arithmetic.reals import R
from rkhs_ref.core.errors import InputError
from rkhs_ref.core.kernels.base import Kernel, require_part
from rkhs_ref.core.kernels.pairs import Pairs


@dataclass(frozen=True, init=False)
class Rescaled(Kernel):
    """k(x/scales, y/scales), with one scale for each feature or one for all. Nothing is rounded."""

    kernel: Kernel
    scales: tuple[float, ...]

    def __init__(self, kernel: Kernel, scales: ArrayLike) -> None:
        require_part(kernel)
        array = inputs.float_array("scales", scales)
        if array.ndim > 1 or array.size == 0:
            raise InputError(f"scales has shape {array.shape}, but must list one number a feature")
        inputs.require("scales", array, array > 0, "must be positive")
        vars(self).update(kernel=kernel, scales=tuple(array.ravel().tolist()))

    @property
    def parts(self) -> tuple[Kernel, ...]:
        return (self.kernel,)

    def formula(self, pairs: Pairs[R]) -> R:
        return self.kernel.formula(pairs.divided_by(self.scales))

    def cost_in_arb(self, dimension: int) -> int:
        return self.kernel.cost_in_arb(dimension) * (1 + len(set(self.scales)) // 3)

    def check_domain(self, name: str, X: FloatArray) -> None:
        if len(self.scales) not in (1, X.shape[1]):
            raise InputError(
                f"{name} has shape {X.shape}, but must have {len(self.scales)} columns, one for "
                "each of the kernel's scales"
            )
        # Scaling maps the domain of each built-in formula onto itself, so those see exact points.
        if any(self.kernel.caveats()):
            with np.errstate(all="ignore"):
                name, X = f"({name}/scales)", X / self.scales
        self.kernel.check_domain(name, X)


@dataclass(frozen=True)
class Normalized(Kernel):
    """k(x, y)/√(k(x, x)·k(y, y)), for points with k(x, x) > 0."""

    kernel: Kernel

    def __post_init__(self) -> None:
        require_part(self.kernel)

    @property
    def parts(self) -> tuple[Kernel, ...]:
        return (self.kernel,)

    def formula(self, pairs: Pairs[R]) -> R:
        return pairs.normalized(self.kernel.formula(pairs), self.kernel.formula)

    def check_domain(self, name: str, X: FloatArray) -> None:
        self.kernel.check_domain(name, X)
        doubtful = np.arange(len(X))
        for basis in (FLOAT, BALL, FINER_BALLS[-1]):
            with basis.active() as reals:
                diagonal = self.kernel.evaluate(Pairs(reals, X[doubtful]))
                # The quotient shows the sign even of a number too small for a float.
                doubtful = doubtful[~((diagonal / diagonal.abs()).interval().lower > 0)]
            if len(doubtful) == 0:
                return
        row = doubtful[0]
        raise InputError(
            f"{name}[{row}] is {inputs.shown(X[row].tolist())}, but must have k(x, x) > 0 for "
            f"{self.kernel!r} to be normalized"
        )
