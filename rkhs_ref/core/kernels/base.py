"""The kernel interface, and the operations that keep a kernel positive semi-definite."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from numbers import Number
from typing import ClassVar, Literal

from numpy.typing import ArrayLike

from rkhs_ref.core import frames, inputs
from rkhs_ref.core.arithmetic.arrays import FloatArray
from rkhs_ref.core.arithmetic.floats import Floats
from rkhs_ref.core.arithmetic.interval import Interval
from rkhs_ref.core.arithmetic.ladder import Basis, FirstBasis, enclose
from rkhs_ref.core.arithmetic.reals import Enclosure, R
from rkhs_ref.core.errors import InputError
from rkhs_ref.core.formulas.provable import traces_to_kernel
from rkhs_ref.core.kernels.pairs import Pairs
from rkhs_ref.core.kernels.rounded import rounded_matrix, rounded_values
from rkhs_ref.core.parameters import Parametrised, parameter

# Exact values grow by some hundred bits with each degree.
MAX_DEGREE = 100
degree_check = partial(inputs.natural, most=MAX_DEGREE)


class Kernel(Parametrised, ABC):
    """A positive semi-definite function k(x, y). Kernels are immutable.

    A kernel of one's own defines `formula`, and `check_domain` if it does not take every point.
    """

    # Each class states whether a theorem makes it PSD, given that its parts are. Not inherited.
    psd: ClassVar[Literal["proved", "assumed"]] = "assumed"
    # Makes `numpy_scalar * kernel` call __rmul__.
    __array_ufunc__ = None

    def __init_subclass__(
        cls, name: str | None = None, psd: Literal["proved", "assumed"] = "assumed"
    ) -> None:
        super().__init_subclass__(name)
        cls.psd = psd

    @abstractmethod
    def formula(self, pairs: Pairs[R]) -> R:
        """k(x, y) for all the pairs, in whichever arithmetic they use."""

    @property
    def parts(self) -> tuple["Kernel", ...]:
        """The kernels that this one is made from."""
        declared = self.declared_parameters()
        return tuple(getattr(self, each.attribute) for each in declared if each.check is part_check)

    def check_domain(self, name: str, X: FloatArray) -> None:
        """Raise `InputError` if a row of X is not a point on which this kernel is defined."""
        for part in self.parts:
            part.check_domain(name, X)

    def caveats(self, dimension: int | None = None) -> Iterator[str]:
        """What every claim about points of this dimension, or of any, must also say."""
        if self.psd == "proved":
            for part in self.parts:
                yield from part.caveats(dimension)
        elif not (self.is_its_formula and traces_to_kernel(self.formula, dimension)):
            yield f"that {type(self).__name__} is positive semi-definite is assumed"
            # Its formula may give its parts other points than its own.
            for part in self.parts:
                yield from part.caveats()

    @property
    def is_its_formula(self) -> bool:
        """Whether `formula` alone gives the values, so that a proof about it is about them."""
        return type(self).evaluate is Kernel.evaluate

    def points(self, name: str, value: object, dimension: int | None = None) -> FloatArray:
        """The argument called `name` as validated points of this kernel's domain."""
        X = inputs.points(name, value, dimension)
        self.check_domain(name, X)
        return X

    def evaluate(self, pairs: Pairs[R]) -> R:
        """The formula's value with one entry for each pair, even where it is a constant."""
        values = self.formula(pairs)
        if not isinstance(values, pairs.reals):
            raise InputError(
                f"The formula of {self!r} returned {inputs.shown(values)}, but must compute with "
                "what `pairs` gives it, as in (-pairs.squared_distance()).exp()"
            )
        return values.broadcast(pairs.shape)

    def enclose(
        self, X: ArrayLike, Y: ArrayLike | None = None, *, basis: FirstBasis = "float"
    ) -> Interval[FloatArray]:
        """Rigorous bounds on each k(x, y). The ball basis is slower, and tight to an ulp."""
        frames.require_columns("Y", Y, frames.column_labels(X))
        left = self.points("X", X)
        right = left if Y is None else self.points("Y", Y, left.shape[1])

        def values(each: Basis) -> Enclosure:
            with each.active() as reals:
                return self.evaluate(Pairs(reals, left, right))

        return enclose(values, len(left) * len(right), basis)

    def __call__(self, X: ArrayLike, Y: ArrayLike | None = None) -> FloatArray:
        """The matrix of k(x, y) in floats. k(X) is the Gram matrix, and is exactly symmetric."""
        frames.require_columns("Y", Y, frames.column_labels(X))
        left = self.points("X", X)
        right = None if Y is None else self.points("Y", Y, left.shape[1])
        return rounded_matrix(self.evaluate, left, right)

    def diag(self, X: ArrayLike) -> FloatArray:
        """k(x, x) for each row of X."""
        return rounded_values(self.evaluate, Pairs(Floats, self.points("X", X))).copy()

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

    def _nested_exponent(self) -> int:
        """The product of the exponents that are applied one upon another."""
        return max((part._nested_exponent() for part in self.parts), default=1)


def part_check(name: str, value: object) -> object:
    inputs.instance("A part of a kernel", value, Kernel, "Gaussian(sigma=1.0)")
    return value


@dataclass(frozen=True)
class Sum(Kernel, name="Sum", psd="proved"):
    """k₁ + k₂."""

    left: Kernel = parameter("left", part_check)
    right: Kernel = parameter("right", part_check)

    def formula(self, pairs: Pairs[R]) -> R:
        return self.left.formula(pairs) + self.right.formula(pairs)

    def __repr__(self) -> str:
        return f"({self.left!r} + {self.right!r})"


@dataclass(frozen=True)
class Product(Kernel, name="Product", psd="proved"):
    """k₁·k₂, which is positive semi-definite by Schur's product theorem."""

    left: Kernel = parameter("left", part_check)
    right: Kernel = parameter("right", part_check)

    def formula(self, pairs: Pairs[R]) -> R:
        return self.left.formula(pairs) * self.right.formula(pairs)

    def __repr__(self) -> str:
        return f"({self.left!r} * {self.right!r})"


@dataclass(frozen=True)
class Scaled(Kernel, name="Scaled", psd="proved"):
    """factor·k, with factor ≥ 0."""

    factor: float = parameter("factor", lambda _, x: inputs.non_negative("A kernel's factor", x))
    kernel: Kernel = parameter("kernel", part_check)

    def formula(self, pairs: Pairs[R]) -> R:
        return self.kernel.formula(pairs) * self.factor

    def __repr__(self) -> str:
        return f"({self.factor!r} * {self.kernel!r})"


@dataclass(frozen=True)
class Power(Kernel, name="Power", psd="proved"):
    """k multiplied by itself a whole number of times. Other powers need not be kernels."""

    kernel: Kernel = parameter("kernel", part_check)
    exponent: int = parameter("exponent", None)

    def __post_init__(self) -> None:
        super().__post_init__()
        most = MAX_DEGREE // self.kernel._nested_exponent()
        vars(self).update(exponent=inputs.natural("A kernel's exponent", self.exponent, most))

    def formula(self, pairs: Pairs[R]) -> R:
        return self.kernel.formula(pairs) ** self.exponent

    def __repr__(self) -> str:
        return f"({self.kernel!r} ** {self.exponent})"

    def _nested_exponent(self) -> int:
        return max(self.exponent, 1) * self.kernel._nested_exponent()
