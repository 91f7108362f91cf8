"""A Gaussian process given its data, as forms in A = K + diag(noise) and G = FᵀA⁻¹F.

F holds the trend's functions at the data. With κ = k(X, z), u = f(z) − FᵀA⁻¹κ and b = FᵀA⁻¹y:

    mean = κᵀA⁻¹y + uᵀG⁻¹b,    covariance = k(z, z′) − κᵀA⁻¹κ′ + uᵀG⁻¹u′,
    −2·log likelihood = yᵀA⁻¹y − bᵀG⁻¹b + ln det A + ln det G + (n − p)·ln 2π.

With no trend p = 0, and G drops out (Rasmussen and Williams, equations 2.42 and 2.45).
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from flint import arb

from rkhs_ref.core.arithmetic.arrays import FloatArray
from rkhs_ref.core.arithmetic.flint_arrays import Balls
from rkhs_ref.core.arithmetic.reals import Enclosure
from rkhs_ref.core.certify.definite import Definite, Factoriser, Solved
from rkhs_ref.core.kernels.pairs import Pairs
from rkhs_ref.core.kernels.tiling import Tiling
from rkhs_ref.core.observations import Observations


@dataclass(frozen=True)
class Prior:
    """k(x, y) + Σⱼ liftⱼ²·fⱼ(x)·fⱼ(y), over the trend's functions fⱼ.

    Every lift gives the same posterior and likelihood, as the trend's coefficients are free. A
    large one makes A definite whenever it is so on the weights that annihilate the trend.
    """

    data: Observations
    reals: type[Enclosure]
    lift: FloatArray

    def features(self, Z: FloatArray) -> Enclosure:
        """Moving the origin to the data changes no result, and keeps G well conditioned."""
        return self.reals.of(self.data.features(Z)) - self.reals.of(self.data.origin)

    def matrix(self, X: FloatArray, Y: FloatArray) -> Enclosure:
        matrix = self.reals.of(np.zeros((len(X), len(Y))))
        tiling = Tiling(self.reals, X, None if X is Y else Y)
        for i, j, pairs in tiling.tiles():
            rows, columns = tiling.rows[i], tiling.columns[j]
            tile = self.data.kernel.evaluate(pairs)
            if self.lift.any():
                tile += self._lifted(X[rows]).matvec(self._lifted(Y[columns]).transpose())
            matrix[rows, columns] = tile
            if X is Y and rows != columns:
                matrix[columns, rows] = tile.transpose()
        return matrix

    def diagonal(self, Z: FloatArray) -> Enclosure:
        values = self.data.kernel.evaluate(Pairs(self.reals, Z))
        return values + (self._lifted(Z) ** 2).sum(axis=1) if self.lift.any() else values

    def _lifted(self, Z: FloatArray) -> Enclosure:
        return self.features(Z) * self.reals.of(self.lift)


@dataclass(frozen=True)
class Conditioned:
    """The posterior in one arithmetic, whose basis must be active. A and G are proved definite."""

    prior: Prior
    A: Definite
    # The columns of [y, F], and their forms in A⁻¹.
    targets: Solved
    forms: Enclosure
    G: Definite | None

    @classmethod
    def of(cls, prior: Prior, factorise: Factoriser, error_free: bool) -> Self | None:
        data, reals, (n, p) = prior.data, prior.reals, (len(prior.data.y), len(prior.lift))
        matrix, noise = prior.matrix(data.X, data.X), reals.of(data.noise)
        matrix[np.diag_indices(n)] += noise
        # Of a kernel that is not proved PSD nothing is known, not even A ⪰ 0, until a floor is.
        floor = noise if data.kernel_is_psd else reals.of(np.zeros(n))
        if (A := Definite.of(matrix, floor, factorise, error_free)) is None:
            return None
        right = reals.of(np.zeros((n, 1 + p)))
        right[:, 0], right[:, 1:] = reals.of(data.y), prior.features(data.X)
        return cls._with(prior, A, right, factorise)

    def sharpened(self, factorise: Factoriser) -> Self | None:
        """The most that this arithmetic can give: error-free products, and the highest floor."""
        A = replace(self.A, error_free=True).with_higher_floor()
        return self._with(self.prior, A, self.targets.right, factorise)

    @classmethod
    def _with(
        cls, prior: Prior, A: Definite, right: Enclosure, factorise: Factoriser
    ) -> Self | None:
        targets = A.solve(right)
        forms = A.form(targets, targets)
        if not len(prior.lift):
            return cls(prior, A, targets, forms, None)
        no_floor = prior.reals.of(np.zeros(len(prior.lift)))
        G = Definite.of(forms[1:, 1:], no_floor, factorise, error_free=True)
        return cls(prior, A, targets, forms, G) if G else None

    def mean(self, Z: FloatArray) -> Enclosure:
        return self._mean(Z, self._solved(Z))

    def rough_mean(self, Z: FloatArray) -> Enclosure:
        """With no solve for Z: if k is PSD then κᵀA⁻¹κ ≤ k(z, z), so the solution 0 will do."""
        if not self.prior.data.kernel_is_psd:
            return self.mean(Z)
        cross = self.prior.matrix(self.prior.data.X, Z)
        zero = self.prior.reals.of(0.0).broadcast(cross.shape)
        return self._mean(Z, Solved(cross, zero, cross, self.prior.diagonal(Z).sqrt()))

    def variance(self, Z: FloatArray) -> Enclosure:
        at = self._solved(Z)
        variance = self.prior.diagonal(Z) - self.A.squares(at)
        return variance + self.G.squares(self._trend_left(self.G, Z, at)) if self.G else variance

    def covariance(self, Z: FloatArray) -> Enclosure:
        at = self._solved(Z)
        covariance = self.prior.matrix(Z, Z) - self.A.form(at, at)
        if not self.G:
            return covariance
        u = self._trend_left(self.G, Z, at)
        return covariance + self.G.form(u, u)

    def log_likelihood(self) -> Enclosure:
        squares, logarithms = self.forms[0, 0], self.A.log_determinant()
        if self.G:
            squares -= self.G.squares(self.G.solve(self.forms[1:, :1]))[0]
            logarithms += self.G.log_determinant()
        constant = Balls((2 * arb.pi()).log() * (len(self.prior.data.y) - len(self.prior.lift)))
        return (logarithms + Balls.around(squares) + constant) * -0.5

    def _solved(self, Z: FloatArray) -> Solved:
        return self.A.solve(self.prior.matrix(self.prior.data.X, Z))

    def _mean(self, Z: FloatArray, at: Solved) -> Enclosure:
        mean = self.A.form(at, self.targets)[:, 0]
        if not self.G:
            return mean
        b = self.G.solve(self.forms[1:, :1])
        return mean + self.G.form(self._trend_left(self.G, Z, at), b)[:, 0]

    def _trend_left(self, G: Definite, Z: FloatArray, at: Solved) -> Solved:
        """u: what the weights A⁻¹κ leave of the trend's functions at z."""
        return G.solve((self.prior.features(Z) - self.A.form(at, self.targets)[:, 1:]).transpose())
