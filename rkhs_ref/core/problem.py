"""The regularised regression problem."""

import copy
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from rkhs_ref.core import inputs
from rkhs_ref.core.arithmetic.arrays import FloatArray, distinct_rows
from rkhs_ref.core.arithmetic.basis import Basis, ladder
from rkhs_ref.core.arithmetic.floats import Floats
from rkhs_ref.core.errors import InputError
from rkhs_ref.core.kernels.base import Kernel
from rkhs_ref.core.losses import Absolute, Loss

# Rounding the optimal coefficients to floats costs a few eps of J(0); this leaves a margin.
_FLOOR = 64 * float(np.finfo(np.float64).eps)


@dataclass(frozen=True, init=False, eq=False, repr=False)
class Problem(inputs.ReadOnlyArrays):
    """Minimise J(f, b) = Σ wᵢ·loss(yᵢ, f(xᵢ) + b) / Σ wᵢ + λ‖f‖² over the kernel's RKHS.

    b is 0 unless `intercept` is true. An integer weight equals a repeated row.
    """

    kernel: Kernel
    X: FloatArray
    y: FloatArray
    lam: float
    loss: Loss
    intercept: bool
    weights: FloatArray

    def __init__(
        self,
        kernel: Kernel,
        X: ArrayLike,
        y: ArrayLike,
        lam: float = 1e-3,
        loss: Loss = Absolute(),  # noqa: B008 - losses are immutable
        intercept: bool = False,
        weights: ArrayLike | None = None,
    ) -> None:
        inputs.instance("kernel", kernel, Kernel, "Gaussian(sigma=1.0) or Precomputed(K)")
        inputs.instance("loss", loss, Loss, "Absolute()")
        points = kernel.points("X", X)
        targets = inputs.vector("y", y, len(points))
        loss.check_targets(targets)
        vars(self).update(
            kernel=kernel,
            X=points,
            y=targets,
            lam=inputs.positive("lam", lam),
            loss=loss,
            intercept=inputs.flag("intercept", intercept),
            weights=inputs.weights(weights, len(points)),
        )

    def with_lam(self, lam: float) -> "Problem":
        """The same problem at another λ."""
        changed = copy.copy(self)
        vars(changed).update(lam=inputs.positive("lam", lam))
        return changed

    @cached_property
    def diagonal(self) -> FloatArray:
        """k(x, x) at each row, in floats."""
        return self.kernel.diag(self.X)

    @cached_property
    def distinct_points(self) -> int:
        return len(distinct_rows(self.X)[0])

    @property
    def bases(self) -> list[Basis]:
        """The bases worth trying, in order, for a pass over the Gram matrix."""
        return ladder(self.distinct_points**2 // 2 * self.kernel.cost_in_arb(self.X.shape[1]))

    @cached_property
    @np.errstate(all="ignore")
    def rounding_floor(self) -> float:
        """The default `atol`: 64·eps·J(0), or 0 if that overflows.

        With an intercept, J(0) is taken at the mean target b, since a large offset in y must not
        loosen the tolerance, and the loss of an error of 64·eps·|b| is added for rounding b itself.
        """
        counted = self.weights > 0
        y, shares = self.y[counted], self.weights[counted] / self.weights.max()
        shares /= shares.sum()
        form = self.loss.dual_form(Floats, y)
        centre = float(shares @ y) if self.intercept else 0.0
        floor = _FLOOR * float(shares @ form.value(Floats(y - centre)).values)
        shift = Floats.of(_FLOOR * centre)
        untubed = type(form)(form.box, curvature=form.curvature)
        floor += float(untubed.value(shift).maximum(untubed.value(-shift)).values.max())
        return floor if np.isfinite(floor) else 0.0

    def tolerance(self, rtol: float, atol: float | None) -> tuple[float, float]:
        """A caller's rtol and atol, validated and with the default filled in."""
        absolute = self.rounding_floor if atol is None else inputs.non_negative("atol", atol)
        return inputs.non_negative("rtol", rtol), absolute

    def check_intercept(self, intercept: float) -> None:
        if intercept and not self.intercept:
            raise InputError(
                f"intercept is {intercept!r}, but must be 0, as the problem has no intercept"
            )

    def qualified(self, claim: str) -> str:
        """A claim about this problem, with whatever its kernel obliges it to add."""
        return "; ".join([claim, *dict.fromkeys(self.kernel.caveats())])

    def __str__(self) -> str:
        n, d = self.X.shape
        return (
            f"{n} rows in {d} dimensions, {self.kernel!r}, {self.loss!r}, lam={self.lam!r}, "
            f"intercept={self.intercept}"
        )

    def __repr__(self) -> str:
        return f"<Problem: {self}>"
