"""Features Φ with K = ΦΦᵀ, in floats for the search and in Arb for its last corrections."""

import math
from abc import ABC, abstractmethod

import numpy as np
from flint import arb, arb_mat

from rkhs_ref.core.arithmetic.arrays import FloatArray, distinct_rows
from rkhs_ref.core.arithmetic.exact import nearest_floats, objects
from rkhs_ref.core.arithmetic.flint_arrays import Balls
from rkhs_ref.core.arithmetic.floats import Floats
from rkhs_ref.core.arithmetic.precision import precision
from rkhs_ref.core.arithmetic.rounding import UNIT
from rkhs_ref.core.kernels.base import Kernel
from rkhs_ref.core.kernels.monomials import Monomials
from rkhs_ref.core.kernels.pairs import Pairs
from rkhs_ref.search.minimiser.features import Features
from rkhs_ref.search.minimiser.reduction import Reduction

# Bits beyond those that K·a loses to cancellation: two floats' worth.
_SPARE_BITS = 106
_PANEL = 32


def midpoints(balls: Balls) -> FloatArray:
    return balls.entries.astype(np.float64)


class FeatureMap(ABC):
    """The precise methods need a precision of `bits`."""

    features: Features
    # The features of the zero function, at which every fit is its intercept.
    origin: FloatArray

    def __init__(self, reduction: Reduction) -> None:
        dual, self.centre = reduction.dual, reduction.scaled_centre
        reach = np.maximum(dual.upper, -dual.lower)
        if dual.curvature.any():
            reach = np.minimum(reach, np.abs(dual.y).max() / dual.curvature)
        self._largest = float(reduction.diagonal.max())
        # An error of this size in each entry of K moves K·a by less than the targets' rounding.
        self._negligible = UNIT**1.5 * dual.spread / (float(reach.sum()) or 1.0)
        lost = math.frexp(self._largest)[1] - math.frexp(self._negligible)[1]
        self.bits = _SPARE_BITS + max(lost - 53, 0)

    @abstractmethod
    def moments(self, coef: FloatArray) -> Balls:
        """Φᵀ·coef."""

    def values(self, weights: Balls) -> Balls:
        """Φ·weights, as precisely as is cheap."""
        return Balls.of(self.features.times(midpoints(weights)))

    def offset(self, coef: FloatArray) -> Balls:
        """The constant K·coef − ΦΦᵀ·coef, for balanced coefficients."""
        return Balls.of(0.0)

    def imbalance_cost(self, imbalance: float) -> float:
        """About how far this Σa moves K·a."""
        return abs(imbalance) * self._largest


class MonomialMap(FeatureMap):
    """For a polynomial kernel: its monomials, each times the root of its weight."""

    def __init__(self, monomials: Monomials, reduction: Reduction) -> None:
        super().__init__(reduction)
        self._monomials, self._X = monomials, reduction.X
        self._roots = np.sqrt(nearest_floats(monomials.weights) * reduction.kernel_scale)
        values = monomials.at(Floats, self._X).values
        self.features = Features((values if (self._roots == 1).all() else values * self._roots,))
        self.origin = np.zeros(monomials.rank)

    def moments(self, coef: FloatArray) -> Balls:
        # Corrections touch few rows.
        used = np.flatnonzero(coef) if 0 < 2 * np.count_nonzero(coef) < len(coef) else slice(None)
        return self._monomials.moments(Balls, self._X[used], coef[used]) * Balls.of(self._roots)


class CholeskyMap(FeatureMap):
    """For any kernel: K's Cholesky factor, found in Arb with the largest pivot first.

    However ill-conditioned K is, these columns are well-conditioned apart from their lengths. With
    an intercept the origin is moved to the first point, so that no feature stands in for it.
    """

    def __init__(self, reduction: Reduction) -> None:
        super().__init__(reduction)
        kept, self._index = distinct_rows(X := reduction.X)
        self._panels: list[arb_mat] = []
        with precision(self.bits):
            factor = self._factor(reduction.kernel, X[kept], reduction.dual.intercept)
        self.features, self.origin = Features((factor[self._index],)), factor[-1]

    def moments(self, coef: FloatArray) -> Balls:
        row = arb_mat([[*Balls.of(coef).group_sums(self._index).entries, 0]])
        entries = [entry for panel in self._panels for entry in (row * panel).entries()]
        return Balls(objects(entries, (len(entries),)))[: self.features.rank]

    def values(self, weights: Balls) -> Balls:
        return self._combination(list(weights.entries))[self._index]

    def offset(self, coef: FloatArray) -> Balls:
        return (self._first_column[self._index] * Balls.of(coef)).sum()

    def _factor(self, kernel: Kernel, X: FloatArray, is_centred: bool) -> FloatArray:
        """The factor in floats. Its last row, which is never a pivot, is the zero function's."""

        def padded(values: Balls) -> Balls:
            return Balls.concatenate([values, Balls.of(np.zeros(1))])

        def kernel_column(row: int) -> Balls:
            return padded(kernel.evaluate(Pairs(Balls, X, X[row, None]))[:, 0])

        n = len(X)
        first = self._first_column = kernel_column(0) if is_centred else Balls.of(np.zeros(n + 1))
        rest = padded(kernel.evaluate(Pairs(Balls, X))) - first * 2.0 + first[0]
        columns: list[FloatArray] = []
        self._panels.append(arb_mat(n + 1, _PANEL))
        while len(columns) < n:
            pivot = int(np.argmax(sizes := midpoints(rest[:n])))
            if not sizes[pivot] > self._negligible:
                break
            row = [panel[pivot, j] for panel in self._panels for j in range(_PANEL)]
            left = kernel_column(pivot) - first - (first[pivot] - first[0]) - self._combination(row)
            # Radii would only grow; the search needs none.
            column = Balls(np.frompyfunc(arb.mid, 1, 1)((left / rest[pivot].sqrt()).entries))
            panel, place = self._panels[-1], len(columns) % _PANEL
            for index, entry in enumerate(column.entries):
                panel[index, place] = entry
            if place + 1 == _PANEL:
                self._panels.append(arb_mat(n + 1, _PANEL))
            rest = rest - column * column
            columns.append(midpoints(column))
        return np.array(columns or [np.zeros(n + 1)]).T

    def _combination(self, weights: list[arb]) -> Balls:
        """The sum of the columns, times these weights, at each distinct point."""
        padded = weights + [arb(0)] * (_PANEL * len(self._panels) - len(weights))
        products = [
            panel * arb_mat(_PANEL, 1, padded[_PANEL * place : _PANEL * (place + 1)])
            for place, panel in enumerate(self._panels)
        ]
        entries = sum(products[1:], products[0]).entries()
        return Balls(objects(entries, (len(entries),)))
