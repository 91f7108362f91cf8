"""The regularised regression problem."""

import math
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from rkhs_ref.core import frames, inputs
from rkhs_ref.core.arithmetic.arrays import FloatArray, read_only
from rkhs_ref.core.arithmetic.floats import Floats
from rkhs_ref.core.errors import InputError
from rkhs_ref.core.kernels.base import Kernel
from rkhs_ref.core.losses import Absolute, Loss

_EPS = float(np.finfo(np.float64).eps)
# The default `atol` forgives this error in a prediction, relative to its part that varies and to
# its constant part. The first is a sum whose terms partly cancel; the second is rounded once.
_VARYING_ERROR, _CONSTANT_ERROR = 64 * _EPS, 8 * _EPS
# A target is far if it lies this many typical deviations from the centre. Normal, exponential and
# most skewed data have none, and one target this far out leaves a default tolerance under 0.1%.
FAR = 1024.0
# Fewer than this share of the targets say nothing of a typical deviation.
_FEW = 0.1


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
    # The labels of the data, if they came in a data frame.
    row_labels: frames.Labels = field(init=False)
    column_labels: frames.Labels = field(init=False)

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
        frames.require_rows(X=X, y=y, weights=weights)
        points = kernel.points("X", X)
        targets = inputs.vector("y", y, len(points))
        loss.check_targets(targets)
        loss.check_hypotheses(targets)
        vars(self).update(
            kernel=kernel,
            X=points,
            y=targets,
            lam=inputs.positive("lam", lam),
            loss=loss,
            intercept=inputs.flag("intercept", intercept),
            weights=inputs.weights(weights, len(points)),
            row_labels=frames.row_labels(X) or frames.row_labels(y),
            column_labels=frames.column_labels(X),
        )

    def with_lam(self, lam: float) -> "Problem":
        """The same problem at another λ."""
        return self._with(lam=inputs.positive("lam", lam))

    def with_kernel(self, kernel: Kernel) -> "Problem":
        """The same problem with another kernel."""
        kernel.check_domain("X", self.X)
        changed = self._with(kernel=kernel)
        vars(changed).pop("diagonal", None)
        return changed

    def with_targets(self, y: ArrayLike) -> "Problem":
        """The same problem for other targets."""
        frames.require_rows(self.row_labels, y=y)
        targets = inputs.vector("y", y, len(self.y))
        self.loss.check_targets(targets)
        self.loss.check_hypotheses(targets)
        return self._with(y=targets)

    @cached_property
    def diagonal(self) -> FloatArray:
        """k(x, x) at each row, in floats."""
        return read_only(self.kernel.diag(self.X))

    @cached_property
    @np.errstate(all="ignore")
    def ordinary_range(self) -> tuple[float, float]:
        """A centre, and the distance from it past which a target counts as far.

        It is infinite unless the loss's slope is bounded, by the same box for every target.
        """
        y, shares = self._counted()
        centre = _median(y, shares) if self.intercept else 0.0
        form = self.loss.dual_form(Floats, y)
        deviations = np.abs(y - centre)
        apart = deviations > _VARYING_ERROR * abs(centre)
        if not form.box or any(part.values.ndim for part in form.parts) or not apart.any():
            return centre, math.inf
        # |f̂(x)| ≤ slope·max k(x, x)/(2λ).
        slope = max(abs(float(end.values)) for end in form.box)
        largest_fit = slope * float(self.diagonal.max()) / (2 * self.lam)
        apart &= deviations <= _before_leap(deviations[apart], len(y), largest_fit)
        typical = _median(deviations[apart], shares[apart])
        if max(shares[apart].sum(), apart.mean()) < _FEW:
            # They may all be wild.
            typical = min(typical, largest_fit)
        return centre, FAR * max(typical, float(form.last_bend().values)) or math.inf

    @cached_property
    @np.errstate(all="ignore")
    def rounding_floor(self) -> float:
        """The default `atol`: the mean loss of a rounding error in each prediction.

        It is 0 if that overflows. Far targets count as moved in, and a loss as having no ε.
        """
        (y, shares), (centre, reach) = self._counted(), self.ordinary_range
        varying = np.minimum(np.abs(y - centre), reach)
        errors = Floats(_VARYING_ERROR * varying + _CONSTANT_ERROR * abs(centre))
        form = replace(self.loss.dual_form(Floats, y), epsilon=None)
        floor = float(shares @ form.value(errors).maximum(form.value(-errors)).values)
        return floor if math.isfinite(floor) else 0.0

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
        return "; ".join([claim, *dict.fromkeys(self.kernel.caveats(self.X.shape[1]))])

    def __str__(self) -> str:
        n, d = self.X.shape
        return (
            f"{n} rows in {d} dimensions, {self.kernel!r}, {self.loss!r}, lam={self.lam!r}, "
            f"intercept={self.intercept}"
        )

    def __repr__(self) -> str:
        return f"<Problem: {self}>"

    def _with(self, **changes: object) -> "Problem":
        changed = object.__new__(type(self))
        # What is cached from the targets or from λ would be stale.
        kept = vars(self).keys() - {"ordinary_range", "rounding_floor"}
        vars(changed).update({name: vars(self)[name] for name in kept}, **changes)
        return changed

    def _counted(self) -> tuple[FloatArray, FloatArray]:
        """The targets of positive weight, and their shares of the whole."""
        counted = self.weights > 0
        weights = self.weights[counted] / self.weights.max()
        return self.y[counted], weights / weights.sum()


def _before_leap(deviations: FloatArray, rows: int, largest_fit: float) -> float:
    """The deviation past which the others are all far from it and out of reach, or else ∞.

    Fill values may be most of the rows, or of the weight, and then the median is one of them.
    """
    sizes = np.sort(deviations)
    rows_beyond = np.arange(len(sizes) - 1, 0, -1)
    leaps = (sizes[1:] > np.maximum(FAR * sizes[:-1], largest_fit)) & (
        rows_beyond <= (1 - _FEW) * rows
    )
    return float(sizes[:-1].min(where=leaps, initial=math.inf))


def _median(values: FloatArray, weights: FloatArray) -> float:
    order = np.argsort(values)
    totals = np.cumsum(weights[order])
    return float(values[order[np.searchsorted(totals, totals[-1] / 2)]])
