"""What a kernel's formula may ask about its two arguments."""

from dataclasses import dataclass
from typing import Generic

import numpy as np

from rkhs_ref.arithmetic.arrays import FloatArray
from rkhs_ref.arithmetic.reals import R


@dataclass(frozen=True)
class Pairs(Generic[R]):
    """Every pair (x, y) of a row of X and a row of Y; with no Y, each row of X with itself."""

    reals: type[R]
    X: FloatArray
    Y: FloatArray | None = None

    @property
    def shape(self) -> tuple[int, ...]:
        return (len(self.X),) if self.Y is None else (len(self.X), len(self.Y))

    def columns(self, index: int) -> tuple[FloatArray, FloatArray]:
        """Coordinate `index` of x and of y, shaped to broadcast against each other."""
        x = self.X[:, index]
        return (x, x) if self.Y is None else (x[:, None], self.Y[None, :, index])

    def dot(self) -> R:
        """xᵀy."""
        if self.Y is None:
            return (self.reals.of(self.X) ** 2).sum(axis=1)
        return self.reals.dot_products(self.X, self.Y)

    def squared_distance(self, scale: float = 1.0) -> R:
        """‖x − y‖²/scale²."""
        if self.Y is None:
            return self.reals.of(0.0)
        return self.reals.squared_distances(self.X, self.Y, scale)

    def equal(self) -> R:
        """1 where x = y, else 0."""
        same = np.ones(self.shape, dtype=np.bool_)
        for index in range(self.X.shape[1]):
            same &= np.equal(*self.columns(index))
        return self.reals.of(same.astype(np.float64))
