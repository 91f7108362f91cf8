"""The sets of points on which a kernel is defined."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from rkhs_ref.core import inputs
from rkhs_ref.core.arithmetic.arrays import FloatArray, Mask
from rkhs_ref.core.errors import InputError
from rkhs_ref.core.kernels.base import Kernel

DomainLike: TypeAlias = str | tuple[float, float] | Callable[[FloatArray], ArrayLike]


@dataclass(frozen=True)
class Box:
    """Every coordinate lies between `low` and `high`."""

    low: float = -math.inf
    high: float = math.inf
    open_below: bool = False

    def project(self, X: FloatArray) -> FloatArray:
        """Mirror the points at the walls, which unlike clipping keeps them apart."""
        if math.isfinite(width := self.high - self.low):
            inside = self.high - np.abs((X - self.low) % (2 * width) - width)
        else:
            inside = np.where(self.low > X, 2 * self.low - X, 2 * self.high - X)
        return np.where((self.low <= X) & (self.high >= X), X, inside.clip(self.low, self.high))

    def contains(self, X: FloatArray) -> Mask:
        above = self.low < X if self.open_below else self.low <= X
        return np.asarray((above & (self.high >= X)).all(axis=1))

    def place(self, X: FloatArray) -> FloatArray:
        """Slide the design, as a whole, just far enough to be inside."""
        gap = np.ptp(X) / 8 if self.open_below else 0.0
        X = X - np.maximum(X.max(axis=0) - self.high, 0.0)
        return self.project(X + np.maximum(self.low + gap - X.min(axis=0), 0.0))


@dataclass(frozen=True)
class Projected:
    """The points that a function leaves where they are."""

    project: Callable[[FloatArray], FloatArray]

    def contains(self, X: FloatArray) -> Mask:
        # Projecting twice rounds twice.
        slack = 8 * np.finfo(np.float64).eps * np.abs(X)
        return np.asarray((np.abs(self.project(X) - X) <= slack).all(axis=1))

    def place(self, X: FloatArray) -> FloatArray:
        """Small designs become patches around one point, and large ones cover the set."""
        return self.project(X + self.project(np.sqrt(np.arange(2.0, X.shape[1] + 2))[None] / 2))


Domain: TypeAlias = Box | Projected

DOMAINS: dict[str, Domain] = {
    "real": Box(),
    "non-negative": Box(0.0),
    "positive": Box(0.0, open_below=True),
    "sphere": Projected(lambda X: X / np.linalg.norm(X, axis=1, keepdims=True)),
    "simplex": Projected(lambda X: np.abs(X) / np.abs(X).sum(axis=1, keepdims=True)),
}


def as_domain(domain: DomainLike) -> Domain:
    if isinstance(domain, str) and domain in DOMAINS:
        return DOMAINS[domain]
    if callable(domain):
        return Projected(partial(_projected, domain))
    if isinstance(domain, tuple | list) and len(domain) == 2:
        low, high = (
            end if end in (-math.inf, math.inf) else inputs.real("An end of domain", end)
            for end in domain
        )
        if low < high:
            return Box(low, high)
    raise InputError(
        f"domain is {inputs.shown(domain)}, but must be one of {', '.join(map(repr, DOMAINS))}, a "
        "pair (low, high) with low < high, or a function that projects points on the domain"
    )


def _projected(function: Callable[[FloatArray], ArrayLike], X: FloatArray) -> FloatArray:
    try:
        projected = np.asarray(function(X.copy()), dtype=np.float64)
    except Exception as error:
        raise InputError(f"domain must map points to points, but: {error!r}") from None
    if projected.shape != X.shape:
        raise InputError(f"domain returned shape {projected.shape}, but must keep {X.shape}")
    return projected


def takes(kernel: Kernel, X: FloatArray) -> bool:
    try:
        kernel.check_domain("X", X)
    except InputError:
        return False
    return True
