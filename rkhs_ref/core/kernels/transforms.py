"""Kernels made from another by scaling its inputs or its values."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from rkhs_ref.core import inputs
from rkhs_ref.core.arithmetic.arrays import FloatArray, Mask
from rkhs_ref.core.arithmetic.ladder import Basis, climb
from rkhs_ref.core.arithmetic.reals import R
from rkhs_ref.core.errors import InputError
from rkhs_ref.core.kernels.base import Kernel, part_check
from rkhs_ref.core.kernels.pairs import Pairs
from rkhs_ref.core.parameters import parameter


def _scales_check(_: str, value: object) -> tuple[float, ...]:
    array = inputs.float_array("scales", value)
    if array.ndim > 1 or array.size == 0:
        raise InputError(f"scales has shape {array.shape}, but must list one number a feature")
    inputs.require("scales", array, array > 0, "must be positive")
    return tuple(array.ravel().tolist())


def _columns_check(_: str, value: object) -> tuple[int, ...]:
    array = inputs.float_array("columns", value)
    if array.ndim > 1 or array.size == 0:
        raise InputError(f"columns has shape {array.shape}, but must list at least one column")
    inputs.require(
        "columns", array, (array >= 0) & (array % 1 == 0), "must be a column's number, from 0"
    )
    return tuple(map(int, array.ravel()))


def _is_built_in(kernel: Kernel) -> bool:
    return kernel.psd == "proved" and all(map(_is_built_in, kernel.parts))


@dataclass(frozen=True, init=False)
class OnColumns(Kernel, name="OnColumns", psd="proved"):
    """k applied to the chosen columns alone, which are numbered from 0.

    Other libraries call these the active dimensions. Sums and products of such kernels give
    additive and separable models.
    """

    kernel: Kernel = parameter("kernel", part_check)
    columns: tuple[int, ...] = parameter("columns", _columns_check)

    def __init__(self, kernel: Kernel, columns: ArrayLike) -> None:
        vars(self).update(kernel=kernel, columns=columns)
        self.__post_init__()

    def formula(self, pairs: Pairs[R]) -> R:
        return self.kernel.formula(pairs.on_columns(self.columns))

    def check_domain(self, name: str, X: FloatArray) -> None:
        if max(self.columns) >= X.shape[1]:
            raise InputError(
                f"{name} has shape {X.shape}, but must have column {max(self.columns)}"
            )
        self.kernel.check_domain(f"{name}[:, {list(self.columns)}]", X[:, self.columns])

    def caveats(self, dimension: int | None = None) -> Iterator[str]:
        return super().caveats(len(self.columns) if self.psd == "proved" else dimension)


@dataclass(frozen=True, init=False)
class Rescaled(Kernel, name="Rescaled", psd="proved"):
    """k(x/scales, y/scales), with one scale for each feature or one for all. Nothing is rounded.

    Other libraries call this automatic relevance determination. It is as smooth as k.
    """

    kernel: Kernel = parameter("kernel", part_check)
    scales: tuple[float, ...] = parameter("scales", _scales_check)

    def __init__(self, kernel: Kernel, scales: ArrayLike) -> None:
        vars(self).update(kernel=kernel, scales=scales)
        self.__post_init__()

    def formula(self, pairs: Pairs[R]) -> R:
        return self.kernel.formula(pairs.divided_by(self.scales))

    def check_domain(self, name: str, X: FloatArray) -> None:
        if len(self.scales) not in (1, X.shape[1]):
            raise InputError(
                f"{name} has shape {X.shape}, but must have {len(self.scales)} columns, one for "
                "each of the kernel's scales"
            )
        # Scaling maps the domain of each built-in formula onto itself, so those see exact points.
        if not _is_built_in(self.kernel):
            with np.errstate(all="ignore"):
                name, X = f"({name}/scales)", X / self.scales
        self.kernel.check_domain(name, X)


@dataclass(frozen=True)
class Normalized(Kernel, name="Normalized", psd="proved"):
    """k(x, y)/√(k(x, x)·k(y, y)), for points with k(x, x) > 0.

    The cosine of the angle between two representers, or the correlation of a Gaussian process.
    """

    kernel: Kernel = parameter("kernel", part_check)

    def formula(self, pairs: Pairs[R]) -> R:
        return pairs.normalized(self.kernel.formula(pairs), self.kernel.formula)

    def check_domain(self, name: str, X: FloatArray) -> None:
        self.kernel.check_domain(name, X)
        doubtful = np.arange(len(X))

        def is_positive(basis: Basis) -> Mask:
            with basis.active() as reals:
                diagonal = self.kernel.evaluate(Pairs(reals, X[doubtful]))
                # The quotient shows the sign even of a number too small for a float.
                return (diagonal / diagonal.abs()).interval().lower > 0

        for positive in climb(is_positive, len(X)):
            doubtful = doubtful[~positive]
            if len(doubtful) == 0:
                return
        row = doubtful[0]
        raise InputError(
            f"{name}[{row}] is {inputs.shown(X[row].tolist())}, but must have k(x, x) > 0 for "
            f"{self.kernel!r} to be normalized"
        )
