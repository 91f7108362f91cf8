"""Laws of (X, Y) whose source condition is known and whose excess risk integrates exactly."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar, TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import zeta

from rkhs_ref.core import inputs
from rkhs_ref.core.arithmetic.arrays import FloatArray
from rkhs_ref.core.errors import InputError
from rkhs_ref.core.kernels.base import Kernel
from rkhs_ref.core.kernels.elementary import Brownian, White
from rkhs_ref.rates.risk.quantities import quantity

Predict: TypeAlias = Callable[[FloatArray], ArrayLike]

# Y is f*(X) − 1 and f*(X) + 1 with this probability each.
NOISE = 0.2
# Knots added on each stretch, for predictions that bend between the training points.
_GRID = 1024
_MOST_POINTS = 10**6


class Distribution(ABC):
    """Y is in {0, …, M}, k(x, x) ≤ K0², and f* = L^(s/2)·g with ‖g‖ = B."""

    kernel: ClassVar[Kernel]
    K0: ClassVar[float] = 1.0
    M: ClassVar[int]
    s: float

    @property
    @abstractmethod
    def B(self) -> float: ...

    @abstractmethod
    def sample(self, n: int, rng: np.random.Generator) -> tuple[FloatArray, FloatArray]:
        """X, with one point a row, and y."""

    @abstractmethod
    def excess_risk(self, predict: Predict, knots: ArrayLike = ()) -> float:
        """𝓔(predict), exact up to rounding if it is linear between the `knots`."""


class _Staircase(Distribution):
    """k = min(x, x′), with X uniform on two stretches of one length, where f* is 1 and then 2."""

    kernel = Brownian()
    M = 3
    _stretches: ClassVar[tuple[tuple[float, float], tuple[float, float]]]

    def sample(self, n: int, rng: np.random.Generator) -> tuple[FloatArray, FloatArray]:
        side = rng.integers(2, size=n)
        low, high = np.array(self._stretches)[side].T
        noise = rng.choice([-1.0, 0.0, 1.0], size=n, p=[NOISE, 1 - 2 * NOISE, NOISE])
        return np.reshape(rng.uniform(low, high), (n, 1)), 1 + side + noise

    def excess_risk(self, predict: Predict, knots: ArrayLike = ()) -> float:
        """At u = f − f* the conditional excess is (1 − 2η)|u| + 2η(|u| − 1)₊."""
        bends, total = inputs.float_array("knots", knots).ravel(), 0.0
        for level, (low, high) in enumerate(self._stretches, start=1):
            x = np.union1d(np.linspace(low, high, _GRID + 1), bends[(low < bends) & (bends < high)])
            u = _predictions(predict, x) - level
            inner = _mean_positive_part(u) + _mean_positive_part(-u)
            outer = _mean_positive_part(u - 1) + _mean_positive_part(-u - 1)
            total += float(
                np.average((1 - 2 * NOISE) * inner + 2 * NOISE * outer, weights=np.diff(x))
            )
        return total / 2


@dataclass(frozen=True)
class Step(_Staircase):
    """X is uniform on [0, 1], and f* jumps at ½. The source condition holds for every s < ½."""

    s: float = 0.4
    _stretches = (0.0, 0.5), (0.5, 1.0)

    def __post_init__(self) -> None:
        if not 0 < inputs.real("s", self.s) < 0.5:
            raise InputError(f"s is {self.s!r}, but must be in (0, 0.5) for a step")

    @property
    def B(self) -> float:
        """B² = Σⱼ 2(1 + cos(ωⱼ/2))²·ωⱼ^(2s − 2) with ωⱼ = (j − ½)π."""
        # The cosine has period 4 in j, which leaves four values of Hurwitz's zeta function.
        j, p = np.arange(1, 5) - 0.5, 2 - 2 * float(self.s)
        sums = zeta(p, j / 4) / (4 * math.pi) ** p
        return math.sqrt(2 * (1 + np.cos(j * math.pi / 2)) ** 2 @ sums)


@dataclass(frozen=True)
class Gap(_Staircase):
    """X is uniform on [0.2, 0.4] ∪ [0.6, 0.8], so that f* is in the RKHS and s = 1."""

    s = 1.0
    _stretches = (0.2, 0.4), (0.6, 0.8)

    @property
    def B(self) -> float:
        """‖f*‖² = ∫f*′², with f* rising by 1 over [0, 0.2] and again over [0.4, 0.6]."""
        return math.sqrt(10)


@dataclass(frozen=True)
class Atoms(Distribution):
    """X is uniform on `points` points, k is the identity kernel, and Y = 1.

    With n = `points`, Theorem 2's bound in expectation is nearly attained.
    """

    points: int = 1000
    s: float = 0.25
    kernel = White()
    M = 1

    def __post_init__(self) -> None:
        inputs.positive("points", self.points)
        object.__setattr__(self, "points", inputs.natural("points", self.points, _MOST_POINTS))
        quantity("s", inputs.real("s", self.s))

    @property
    def B(self) -> float:
        """L is 1/points times the identity."""
        return math.pow(self.points, self.s / 2)

    def sample(self, n: int, rng: np.random.Generator) -> tuple[FloatArray, FloatArray]:
        return rng.integers(self.points, size=(n, 1)).astype(np.float64), np.ones(n)

    def excess_risk(self, predict: Predict, knots: ArrayLike = ()) -> float:
        return float(np.abs(_predictions(predict, np.arange(float(self.points))) - 1).mean())

    def mean_excess_risk(self, n: int, lam: float) -> float:
        """E(1 − N/(2λn))₊, since f̂ = min(1, N/(2λn)) at a point that is seen N times."""
        # Importing it takes longer than importing the whole package.
        from scipy.stats import binom

        size = inputs.natural("n", inputs.positive("n", n), 2**53)
        enough, chance = 2 * inputs.positive("lam", lam) * size, 1 / self.points
        # N is Bin(n, p), so E[N; N ≤ m] = n·p·P(Bin(n − 1, p) ≤ m − 1).
        below = binom.cdf(enough, size, chance)
        return float(below - size * chance / enough * binom.cdf(enough - 1, size - 1, chance))


def _predictions(predict: Predict, x: FloatArray) -> FloatArray:
    values = inputs.float_array("prediction", predict(x[:, None]))
    return inputs.vector("prediction", values[:, 0] if values.shape[1:] == (1,) else values, len(x))


def _mean_positive_part(values: FloatArray) -> FloatArray:
    """The mean of u₊ on each segment, for u linear between the values."""
    low, high = np.minimum(values[:-1], values[1:]), np.maximum(values[:-1], values[1:])
    crossing = (low < 0) & (high > 0)
    share = np.divide(high, high - low, out=np.ones_like(high), where=crossing)
    return np.asarray(share * (np.maximum(low, 0) + np.maximum(high, 0)) / 2)
