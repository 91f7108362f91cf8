"""What a kernel's formula may ask about its two arguments."""

import operator
from collections.abc import Callable
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import reduce
from typing import Generic, Self

import numpy as np

from rkhs_ref.core.arithmetic.arrays import FloatArray
from rkhs_ref.core.arithmetic.centred import Centred
from rkhs_ref.core.arithmetic.distances import Order, Scales
from rkhs_ref.core.arithmetic.exact import centred_remainders, exact_number, nearest_floats
from rkhs_ref.core.arithmetic.reals import R
from rkhs_ref.core.errors import InputError

_UNSCALED = (Fraction(1),)


@dataclass(frozen=True)
class Pairs(Generic[R]):
    """Every pair (x, y) of a row of X and a row of Y; with no Y, each row of X with itself.

    x and y are the rows divided by `scales`. The quotients would round, so none is stored.
    """

    reals: type[R]
    X: FloatArray
    Y: FloatArray | None = None
    scales: Scales = _UNSCALED
    # X and Y again, with what the tiles of one matrix share.
    centred: tuple[Centred, Centred] | None = None

    @property
    def shape(self) -> tuple[int, ...]:
        return (len(self.X),) if self.Y is None else (len(self.X), len(self.Y))

    @property
    def dimension(self) -> int:
        return len(self.X.T)

    def dot(self) -> R:
        """xᵀy."""
        if self._rescaled:
            return self.total(lambda index: operator.mul(*self.coordinates(index)))
        if self.Y is None:
            return (self.reals.of(self.X) ** 2).sum(axis=1)
        return self.reals.dot_products(self.X, self.Y)

    def squared_distance(self, scale: float = 1.0) -> R:
        """‖x − y‖²/scale²."""
        return self._distance(scale, 2)

    def manhattan_distance(self, scale: float = 1.0) -> R:
        """‖x − y‖₁/scale."""
        return self._distance(scale, 1)

    def equal(self, index: int | None = None) -> R:
        """1 where x = y, or where they agree in coordinate `index`; else 0."""
        indices = range(self.dimension) if index is None else [index]
        same = reduce(np.logical_and, (np.equal(*self._stored(each)) for each in indices))
        return self.reals.of(same.astype(np.float64))

    def coordinates(self, index: int) -> tuple[R, R]:
        """xᵢ and yᵢ."""
        x, y = (self._scaled(self.reals.of(column), index) for column in self._stored(index))
        return x, y

    def difference(self, index: int) -> R:
        """xᵢ − yᵢ, free of cancellation."""
        x, y = map(self.reals.of, self._stored(index))
        return self._scaled(x - y, index)

    def smaller(self, index: int) -> R:
        """min(xᵢ, yᵢ)."""
        return self._scaled(self.reals.of(np.minimum(*self._stored(index))), index)

    def phase(self, index: int, period: float) -> R:
        """(xᵢ − yᵢ)/period less a whole number that leaves about ½ at most, reduced exactly."""
        length = Fraction(period) * self._scale(index)
        (x, unit), (y, _) = (centred_remainders(column, length) for column in self._stored(index))
        # Moving each point by half the turn keeps the accuracy of close points that straddle it.
        turns = self.reals.of(np.rint((nearest_floats(x) - nearest_floats(y)) / unit) / 2) * unit
        return ((self.reals.of(x) - turns) - (self.reals.of(y) + turns)) / unit

    def matern(self, nu: float, scale: float) -> R:
        """The Matérn function of order ν, at ‖x − y‖/scale."""
        # At a small ν the function is too steep at 0 for any error in s, so equality decides.
        s, same = self.squared_distance(scale), self.equal()
        return (s + same).matern(nu) * (1.0 - same) + same

    def total(self, term: Callable[[int], R]) -> R:
        """The sum of term(i) over the coordinates i."""
        return reduce(operator.add, map(term, range(self.dimension)))

    def normalized(self, values: R, diagonal: Callable[["Pairs[R]"], R]) -> R:
        """`values` divided by the roots of `diagonal` at (x, x) and at (y, y)."""

        def roots(points: FloatArray) -> R:
            squares = diagonal(replace(self, X=points, Y=None))
            return (squares + self.reals.of(np.zeros(len(points)))).in_range().sqrt()

        left = roots(self.X)
        return values / (left * left if self.Y is None else left[:, None] * roots(self.Y)[None, :])

    def divided_by(self, scales: tuple[float, ...]) -> Self:
        """The pairs with each coordinate divided by its scale, or all by a single one."""
        return replace(self, scales=self._times(scales))

    def on_columns(self, chosen: tuple[int, ...]) -> Self:
        """The pairs with these coordinates alone."""
        X, Y = self.X[:, chosen], None if self.Y is None else self.Y[:, chosen]
        scales = tuple(map(self._scale, chosen)) if self._rescaled else self.scales
        return replace(self, X=X, Y=Y, scales=scales, centred=None)

    def columns(self, index: int) -> tuple[FloatArray, FloatArray]:
        """xᵢ and yᵢ as floats that broadcast against each other, for looking values up."""
        if self._rescaled:
            raise InputError("A kernel that looks its points up in a table cannot be rescaled")
        return self._stored(index)

    @property
    def _rescaled(self) -> bool:
        return self.scales != _UNSCALED

    def _stored(self, index: int) -> tuple[FloatArray, FloatArray]:
        x = self.X[:, index]
        return (x, x) if self.Y is None else (x[:, None], self.Y[None, :, index])

    def _scale(self, index: int) -> Fraction:
        return self.scales[index % len(self.scales)]

    def _scaled(self, values: R, index: int) -> R:
        if not self._rescaled:
            return values
        return values / self.reals.of(exact_number(self._scale(index))).in_range()

    def _times(self, scales: tuple[float, ...]) -> Scales:
        indices = range(max(len(scales), len(self.scales)))
        return tuple(self._scale(i) * Fraction(scales[i % len(scales)]) for i in indices)

    def _distance(self, scale: float, power: Order) -> R:
        if not 0 < scale < np.inf:
            raise InputError(f"A distance's scale is {scale!r}, but must be positive and finite")
        if self.Y is None:
            return self.reals.of(0.0)
        scales, (X, Y) = self._times((scale,)), self.centred or (None, None)
        # A kernel may have replaced the points, and then `centred` no longer describes them.
        if power == 2 and X and Y and X.points is self.X and Y.points is self.Y:
            return self.reals.centred_distances(X, Y, scales)
        return self.reals.distances(self.X, self.Y, scales, power)
