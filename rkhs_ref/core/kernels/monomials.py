"""Kernels of finite rank, as k(x, y) = Σ cₘ·m(x)·m(y) over monomials m.

An expansion is then Σ cₘ·(Σᵢ aᵢ·m(xᵢ))·m(z), which costs time linear in the number of points.
"""

import math
from collections import defaultdict
from dataclasses import dataclass
from fractions import Fraction
from functools import reduce
from typing import TypeAlias

import numpy as np

from rkhs_ref.core.arithmetic.arrays import ExactArray, FloatArray, IndexArray, blocks
from rkhs_ref.core.arithmetic.exact import objects, to_fmpq
from rkhs_ref.core.arithmetic.exact_products import exact_combination, float_terms
from rkhs_ref.core.arithmetic.reals import R
from rkhs_ref.core.kernels.base import Kernel, Power, Product, Scaled, Sum
from rkhs_ref.core.kernels.dot_product import Linear, Polynomial
from rkhs_ref.core.kernels.elementary import Constant
from rkhs_ref.core.kernels.transforms import Rescaled

# A polynomial in the products xⱼyⱼ. Each key lists the coordinates j of one term, in order.
_Terms: TypeAlias = dict[tuple[int, ...], Fraction]

# Monomials are evaluated about this many at a time, so that temporaries stay in the cache.
_ENTRIES = 2**15
# A monomial at a point costs about this many values of the kernel. Linear ones are always cheap.
_VALUES_A_MONOMIAL, _FEW = 12, 64


@dataclass(frozen=True, eq=False)
class Monomials:
    # Row m lists the factors of monomial m, as columns of [X, 1].
    factors: IndexArray
    weights: ExactArray

    @property
    def rank(self) -> int:
        return len(self.factors)

    def at(self, reals: type[R], X: FloatArray) -> R:
        """Each monomial at each row of X."""
        if np.array_equal(self.factors, np.arange(X.shape[1])[:, None]):
            return reals.of(X)
        padded = np.column_stack([X, np.ones(len(X))])
        columns = (reals.of(padded.take(each, 1)) for each in self.factors.T)
        return reduce(lambda left, right: left * right, columns)

    def moments(self, reals: type[R], X: FloatArray, coef: ExactArray) -> R:
        """Σᵢ coef[i]·m(X[i]) for each monomial m. These sums cancel, so linear ones are exact."""
        if self.factors.shape[1] == 1 and (terms := float_terms(coef)):
            has_constant = self.factors.max() == X.shape[1]
            columns = (X, np.ones((len(X), 1))) if has_constant else (X,)
            sums = [exact_combination(terms, each) for each in columns]
            return reals.of(np.concatenate(sums)[self.factors[:, 0]])
        parts = (
            self.at(reals, X[rows]).transpose().matvec(reals.of(coef[rows]))
            for rows in self._stripes(X)
        )
        return reduce(lambda left, right: left + right, parts)

    def expansion(self, reals: type[R], X: FloatArray, coef: ExactArray, Z: FloatArray) -> R:
        """Σᵢ coef[i]·k(X[i], z) for each row z of Z."""
        weights = self.moments(reals, X, coef) * reals.of(self.weights)
        return reals.concatenate(
            [self.at(reals, Z[rows]).matvec(weights) for rows in self._stripes(Z)]
        )

    def _stripes(self, X: FloatArray) -> list[slice]:
        return blocks(len(X), 1 + _ENTRIES // self.rank)


def monomials(kernel: Kernel, dimension: int, max_rank: float) -> Monomials | None:
    """None unless the kernel is a polynomial in x and y whose degree keeps its rank that low."""
    degree = _degree(kernel)
    if degree is None or math.comb(dimension + degree, degree) > max_rank:
        return None
    terms = _terms(kernel, [Fraction(1)] * dimension)
    factors = [key + (dimension,) * (max(degree, 1) - len(key)) for key in terms]
    weights = objects([to_fmpq(weight) for weight in terms.values()], (len(terms),))
    return Monomials(np.array(factors, np.intp), weights)


def cheaper_in_monomials(kernel: Kernel, shape: tuple[int, ...], points: int) -> Monomials | None:
    """The monomials, if they are the better way to evaluate an expansion at so many points."""
    terms, dimension = shape
    if _degree(kernel) == 1:
        return monomials(kernel, dimension, terms if terms >= _FEW else 0)
    return monomials(kernel, dimension, min(terms, points) / _VALUES_A_MONOMIAL)


def _degree(kernel: Kernel) -> int | None:
    # A subclass may have another formula.
    if type(kernel) not in (Constant, Linear, Polynomial, Sum, Product, Scaled, Power, Rescaled):
        return None
    parts = [degree for part in kernel.parts if (degree := _degree(part)) is not None]
    if len(parts) < len(kernel.parts):
        return None
    match kernel:
        case Linear():
            return 1
        case Polynomial():
            return kernel.degree
        case Product():
            return sum(parts)
        case Power():
            return parts[0] * kernel.exponent
    return max(parts, default=0)


def _terms(kernel: Kernel, scales: list[Fraction]) -> _Terms:
    """The kernel's formula, multiplied out, at the points x/scales and y/scales."""
    match kernel:
        case Constant():
            return {(): Fraction(kernel.value)}
        case Polynomial():
            base = _terms(Linear(), scales) | {(): Fraction(kernel.offset)}
            return _product([base] * kernel.degree)
        case Sum():
            left, right = (_terms(part, scales) for part in kernel.parts)
            return {key: left.get(key, Fraction(0)) + right.get(key, 0) for key in left | right}
        case Product():
            return _product([_terms(part, scales) for part in kernel.parts])
        case Scaled():
            return _product([{(): Fraction(kernel.factor)}, _terms(kernel.kernel, scales)])
        case Power():
            return _product([_terms(kernel.kernel, scales) for _ in range(kernel.exponent)])
        case Rescaled():
            more = np.broadcast_to(kernel.scales, len(scales)).tolist()
            both = [ours * Fraction(theirs) for ours, theirs in zip(scales, more, strict=True)]
            return _terms(kernel.kernel, both)
    return {(index,): scale**-2 for index, scale in enumerate(scales)}


def _product(factors: list[_Terms]) -> _Terms:
    product: _Terms = {(): Fraction(1)}
    for factor in factors:
        before, product = product, defaultdict(Fraction)
        for left, left_weight in before.items():
            for right, right_weight in factor.items():
                product[tuple(sorted(left + right))] += left_weight * right_weight
    return product
