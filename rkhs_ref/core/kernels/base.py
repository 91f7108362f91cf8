"""The kernel interface, and the operations that keep a kernel positive semi-definite."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from numbers import Number

import numpy as np
from numpy.typing import ArrayLike

from rkhs_ref.core import inputs
from rkhs_ref.core.arithmetic.arrays import FloatArray, tiles
from rkhs_ref.core.arithmetic.basis import BALL, FINER_BALLS
from rkhs_ref.core.arithmetic.flint_arrays import Balls
from rkhs_ref.core.arithmetic.floats import Floats
from rkhs_ref.core.arithmetic.interval import Interval
from rkhs_ref.core.arithmetic.reals import R
from rkhs_ref.core.errors import InputError
from rkhs_ref.core.kernels.enclosing import FirstBasis, enclose
from rkhs_ref.core.kernels.pairs import Pairs

# Exact values grow by some hundred bits with each degree.
MAX_DEGREE = 100


class Kernel(ABC):
    """A positive semi-definite function k(x, y). Kernels are immutable.

    A kernel of one's own defines `formula`, and `check_domain` if it does not take every point.
    """

    # Makes `numpy_scalar * kernel` call __rmul__.
    __array_ufunc__ = None

    @abstractmethod
    def formula(self, pairs: Pairs[R]) -> R:
        """k(x, y) for all the pairs, in whichever arithmetic they use."""

    @property
    def parts(self) -> tuple["Kernel", ...]:
        """The kernels that this one is made from."""
        return ()

    def check_domain(self, name: str, X: FloatArray) -> None:
        """Raise `InputError` if a row of X is not a point on which this kernel is defined."""
        for part in self.parts:
            part.check_domain(name, X)

    def caveats(self) -> Iterator[str]:
        """What every claim that involves this kernel must also say."""
        if not type(self).__module__.startswith("rkhs_ref."):
            yield f"that {type(self).__name__} is positive semi-definite is assumed"
        for part in self.parts:
            yield from part.caveats()

    def cost_in_arb(self, dimension: int) -> int:
        """Roughly how many of the Gaussian's values Arb computes in the time of one of these."""
        return max(1, sum(part.cost_in_arb(dimension) for part in self.parts))

    def points(self, name: str, value: object, dimension: int | None = None) -> FloatArray:
        """The argument called `name` as validated points of this kernel's domain."""
        X = inputs.points(name, value, dimension)
        self.check_domain(name, X)
        return X

    def __call__(self, X: ArrayLike, Y: ArrayLike | None = None) -> FloatArray:
        """The matrix of k(x, y) in floats. k(X) is the Gram matrix, and is exactly symmetric."""
        left, right = self._arguments(X, Y)
        matrix = np.empty((len(left), len(right)))
        for rows, columns in tiles(len(left), len(right), upper_only=Y is None):
            tile = matrix[rows, columns]
            tile[...] = self.evaluate(Pairs(Floats, left[rows], right[columns])).values
            if Y is None:
                matrix[columns, rows] = np.maximum(tile, tile.T) if rows == columns else tile.T
        return matrix

    def diag(self, X: ArrayLike) -> FloatArray:
        """k(x, x) for each row of X."""
        return self.evaluate(Pairs(Floats, self.points("X", X))).values.copy()

    def enclose(
        self, X: ArrayLike, Y: ArrayLike | None = None, *, basis: FirstBasis = "float"
    ) -> Interval[FloatArray]:
        """Rigorous bounds on each k(x, y). The ball basis is slower, and tight to an ulp."""
        left, right = self._arguments(X, Y)
        size = len(left) * len(right) * self.cost_in_arb(left.shape[1])
        return enclose(lambda reals: self.evaluate(Pairs(reals, left, right)), basis, size)

    def evaluate(self, pairs: Pairs[R]) -> R:
        """The formula's value with one entry for each pair, even where it is a constant."""
        values = self._formula_values(pairs)
        if isinstance(values, Floats) and not np.isfinite(values.values).all():
            return pairs.reals.of(self._mended(values.values.copy(), pairs.X, pairs.Y))
        return values

    def __add__(self, other: "Kernel") -> "Kernel":
        return Sum(self, other) if isinstance(other, Kernel) else NotImplemented

    def __mul__(self, other: "Kernel | float") -> "Kernel":
        if isinstance(other, Kernel):
            return Product(self, other)
        return Scaled(other, self) if isinstance(other, Number) else NotImplemented

    def __rmul__(self, other: float) -> "Kernel":
        return self * other

    def __pow__(self, exponent: int) -> "Kernel":
        return Power(self, exponent) if isinstance(exponent, Number) else NotImplemented

    def __repr__(self) -> str:
        # A certificate tells kernels of one's own apart by this text, so it holds no address.
        parameters = ", ".join(f"{name}={value!r}" for name, value in vars(self).items())
        return f"{type(self).__name__}({parameters})"

    def _arguments(self, X: ArrayLike, Y: ArrayLike | None) -> tuple[FloatArray, FloatArray]:
        left = self.points("X", X)
        return left, left if Y is None else self.points("Y", Y, left.shape[1])

    def _nested_exponent(self) -> int:
        """The product of the exponents that are applied one upon another."""
        return max((part._nested_exponent() for part in self.parts), default=1)

    def _formula_values(self, pairs: Pairs[R]) -> R:
        with np.errstate(all="ignore"):
            values = self.formula(pairs)
        if not isinstance(values, pairs.reals):
            raise InputError(
                f"The formula of {self!r} returned {inputs.shown(values)}, but must compute with "
                "what `pairs` gives it, as in (-pairs.squared_distance()).exp()"
            )
        return values.broadcast(pairs.shape)

    def _mended(self, values: FloatArray, X: FloatArray, Y: FloatArray | None) -> FloatArray:
        """`values`, with those at which floats overflowed on the way taken from Arb."""
        lost = ~np.isfinite(values)
        if Y is None:
            values[lost] = self._rounded(Pairs(Balls, X[lost]))
        else:
            for row in np.flatnonzero(lost.any(axis=1)):
                values[row, lost[row]] = self._rounded(Pairs(Balls, X[row, None], Y[lost[row]]))[0]
        return values

    def _rounded(self, pairs: Pairs[Balls]) -> FloatArray:
        for basis in (BALL, *FINER_BALLS):
            with basis.active():
                values = self.evaluate(pairs).floats()
            if not np.isnan(values).any():
                break
        return values


@dataclass(frozen=True)
class _Combination(Kernel):
    left: Kernel
    right: Kernel

    def __post_init__(self) -> None:
        for part in self.parts:
            require_part(part)

    @property
    def parts(self) -> tuple[Kernel, ...]:
        return (self.left, self.right)


class Sum(_Combination):
    """k₁ + k₂."""

    def formula(self, pairs: Pairs[R]) -> R:
        return self.left.formula(pairs) + self.right.formula(pairs)

    def __repr__(self) -> str:
        return f"({self.left!r} + {self.right!r})"


class Product(_Combination):
    """k₁·k₂, which is positive semi-definite by Schur's product theorem."""

    def formula(self, pairs: Pairs[R]) -> R:
        return self.left.formula(pairs) * self.right.formula(pairs)

    def __repr__(self) -> str:
        return f"({self.left!r} * {self.right!r})"


@dataclass(frozen=True)
class Scaled(Kernel):
    """factor·k, with factor ≥ 0."""

    factor: float
    kernel: Kernel

    def __post_init__(self) -> None:
        require_part(self.kernel)
        object.__setattr__(self, "factor", inputs.non_negative("A kernel's factor", self.factor))

    @property
    def parts(self) -> tuple[Kernel, ...]:
        return (self.kernel,)

    def formula(self, pairs: Pairs[R]) -> R:
        return self.kernel.formula(pairs) * self.factor

    def __repr__(self) -> str:
        return f"({self.factor!r} * {self.kernel!r})"


@dataclass(frozen=True)
class Power(Kernel):
    """k multiplied by itself a whole number of times. Other powers need not be kernels."""

    kernel: Kernel
    exponent: int

    def __post_init__(self) -> None:
        require_part(self.kernel)
        most = MAX_DEGREE // self.kernel._nested_exponent()
        exponent = inputs.natural("A kernel's exponent", self.exponent, most)
        object.__setattr__(self, "exponent", exponent)

    @property
    def parts(self) -> tuple[Kernel, ...]:
        return (self.kernel,)

    def formula(self, pairs: Pairs[R]) -> R:
        return self.kernel.formula(pairs) ** self.exponent

    def __repr__(self) -> str:
        return f"({self.kernel!r} ** {self.exponent})"

    def _nested_exponent(self) -> int:
        return max(self.exponent, 1) * self.kernel._nested_exponent()


def require_part(part: object) -> None:
    inputs.instance("A part of a kernel", part, Kernel, "Gaussian(sigma=1.0)")


def require_positive(kernel: Kernel, *fields: str) -> None:
    """Validate these fields of a frozen dataclass, and store them as floats."""
    for field in fields:
        value = inputs.positive(f"{type(kernel).__name__}'s {field}", getattr(kernel, field))
        object.__setattr__(kernel, field, value)
