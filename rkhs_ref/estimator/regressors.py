"""The two estimators."""

from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.metrics import r2_score

from rkhs_ref import ordinal
from rkhs_ref.core import frames
from rkhs_ref.core.arithmetic.arrays import FloatArray
from rkhs_ref.core.errors import InputError
from rkhs_ref.core.losses import Absolute, Loss
from rkhs_ref.estimator.base import CertifiedEstimator, KernelChoice, checked_weights
from rkhs_ref.estimator.labels import Scale
from rkhs_ref.oracle.workspace import DEFAULT_MEMORY


class KernelRegressor(CertifiedEstimator):
    """Minimise Σ wᵢ·loss(yᵢ, f(xᵢ) + b) / Σ wᵢ + lam·‖f‖², with a certificate.

    The parameters are those of `Problem` and `solve`. `kernel=None` is a Gaussian on the features
    divided by their standard deviations, and `loss=None` is `Absolute()`. `lam="cv"` chooses λ by
    cross-validation, and that Gaussian's width too. A list of kernels learns a mixture of them, and
    `kernel="mixture"` one of such Gaussians. A fit that misses its tolerance gives a
    `ConvergenceWarning`.

    Fitting sets `solution_`, `certificate_`, `kernel_`, `lam_`, `cross_validation_`, `dual_coef_`
    and `intercept_`.
    """

    def __init__(
        self,
        kernel: KernelChoice = None,
        lam: float | Literal["cv"] = "cv",
        loss: Loss | None = None,
        *,
        intercept: bool = True,
        rtol: float = 1e-8,
        atol: float | None = None,
        memory: float = DEFAULT_MEMORY,
    ) -> None:
        self.kernel, self.lam, self.loss, self.intercept = kernel, lam, loss, intercept
        self.rtol, self.atol, self.memory = rtol, atol, memory

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        frames.require_rows(X=X, y=y, sample_weight=sample_weight)
        self._solve(X, y, sample_weight, Absolute() if self.loss is None else self.loss)
        return self

    def predict(self, X: ArrayLike) -> FloatArray:
        return self._values(X)

    def score(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """R²."""
        frames.require_rows(X=X, y=y, sample_weight=sample_weight)
        predicted = self.predict(X)
        weights = checked_weights(sample_weight, len(predicted))
        return float(r2_score(y, predicted, sample_weight=weights))


class OrdinalRegressor(CertifiedEstimator):
    """Fit the positions 0, …, M of ordered labels by the absolute loss, and predict the nearest.

    The levels are `levels` if that is given, else the categories of an ordered categorical y, else
    the distinct whole numbers in y. Only their order counts. All else is as for `KernelRegressor`,
    and fitting also sets `levels_`.
    """

    levels_: NDArray[Any]

    def __init__(
        self,
        kernel: KernelChoice = None,
        lam: float | Literal["cv"] = "cv",
        *,
        levels: ArrayLike | None = None,
        intercept: bool = True,
        rtol: float = 1e-8,
        atol: float | None = None,
        memory: float = DEFAULT_MEMORY,
    ) -> None:
        self.kernel, self.lam, self.levels, self.intercept = kernel, lam, levels, intercept
        self.rtol, self.atol, self.memory = rtol, atol, memory

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        if y is None:
            raise InputError("OrdinalRegressor requires y to be passed, but the target y is None")
        frames.require_rows(X=X, y=y, sample_weight=sample_weight)
        scale = Scale.of(y, self.levels)
        positions = scale.positions(y)
        weights = checked_weights(sample_weight, len(positions))
        if not scale.stated:
            # A row of weight 0 must change nothing, so its label alone makes no level.
            counted = np.unique(positions[weights > 0])
            scale = Scale(scale.levels[counted.astype(np.intp)], False)
            positions = np.searchsorted(counted, positions).astype(np.float64)
        self._solve(X, positions, weights, Absolute())
        self._scale, self.levels_ = scale, scale.levels
        return self

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """The level nearest to `predict_position`, with halves going up."""
        positions = self.predict_position(X)
        return self.levels_[ordinal.round_to_level(positions, len(self.levels_) - 1)]

    def predict_position(self, X: ArrayLike) -> FloatArray:
        """f(x) + b before clipping and rounding, on the scale where levels_[i] stands at i."""
        return self._values(X)

    def score(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """Minus the mean absolute error: in y's units for whole numbers, else in steps."""
        frames.require_rows(X=X, y=y, sample_weight=sample_weight)
        predicted = self.predict(X)
        numbers = self._scale.numbers
        return -ordinal.mean_absolute_error(
            numbers(y), numbers(predicted), checked_weights(sample_weight, len(predicted))
        )
