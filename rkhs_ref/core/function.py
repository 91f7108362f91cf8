"""The pre-RKHS: finite sums f = Σ aᵢ·k(xᵢ, ·), with ⟨f, g⟩ = Σ aᵢ·g(xᵢ)."""

from dataclasses import dataclass

from rkhs_ref.core.arithmetic.arrays import ExactArray, FloatArray, distinct_rows
from rkhs_ref.core.arithmetic.flint_arrays import Balls, Rationals
from rkhs_ref.core.arithmetic.ladder import BALL, Basis
from rkhs_ref.core.arithmetic.reals import Enclosure
from rkhs_ref.core.kernels.base import Kernel
from rkhs_ref.core.kernels.expansions import Runner, expansion_values
from rkhs_ref.core.kernels.pairs import Pairs


@dataclass(frozen=True, eq=False)
class Expansion:
    """f = Σ coef[i]·k(X[i], ·). Each method encloses its quantity on the basis that it is given."""

    kernel: Kernel
    X: FloatArray
    coef: ExactArray

    def values(self, basis: Basis, Z: FloatArray, run: Runner = map) -> Enclosure:
        return expansion_values(basis.active, self.kernel, self.X, self.coef, Z, run)

    def inner(self, basis: Basis, other: "Expansion", run: Runner = map) -> Enclosure:
        values = other.values(basis, self.X, run)
        # Merging equal points first lets f − f cancel exactly.
        kept, group = distinct_rows(self.X)
        with basis.active() as reals:
            return (reals.of(self.coef).group_sums(group) * values[kept]).sum()

    def norm(self, basis: Basis) -> Enclosure:
        with basis.active():
            return self.inner(basis, self).sqrt()

    def pointwise_bound(self, basis: Basis, Z: FloatArray) -> Enclosure:
        """√k(z, z)·‖f‖."""
        with basis.active() as reals:
            return self.kernel.evaluate(Pairs(reals, Z)).sqrt() * self.norm(basis)

    def projection_values(self, basis: Basis, Z: FloatArray, at: FloatArray) -> Enclosure:
        """Pf at each row of `at`, where P projects on span{k(z, ·)}."""
        with basis.active() as reals:
            return self.kernel.evaluate(Pairs(reals, at, Z)).matvec(self._projected(basis, Z))

    def projection_norm(self, basis: Basis, Z: FloatArray) -> Enclosure:
        """‖Pf‖, from ‖Pf‖² = ⟨Pf, f⟩."""
        with basis.active():
            squared = (self._projected(basis, Z) * self.values(basis, Z)).sum()
            if not isinstance(squared, Rationals):
                return squared.sqrt()
        with BALL.active():
            return Balls.of(squared.entries).sqrt()

    def _projected(self, basis: Basis, Z: FloatArray) -> Enclosure:
        """c with k(Z)·c = f(Z). Rationals handle a singular k(Z), where balls give no bound."""
        gram = self.kernel.evaluate(Pairs(basis.reals, Z, Z))
        if not isinstance(gram, Balls | Rationals):
            raise TypeError("a projection is solved by FLINT, not on the float basis")
        return gram.solve(self.values(basis, Z))  # type: ignore[arg-type]
