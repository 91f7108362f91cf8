"""Judging a fitted `GaussianProcessRegressor` by the enclosures of its posterior."""

import warnings
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from rkhs_ref.conventions.sklearn_kernels import kernel_from_sklearn
from rkhs_ref.core import inputs
from rkhs_ref.core.arithmetic.arrays import FloatArray
from rkhs_ref.core.arithmetic.bounded import Bounded
from rkhs_ref.core.arithmetic.ladder import BALL, FLOAT
from rkhs_ref.core.certify.closeness import decide_closeness
from rkhs_ref.core.decision import jointly
from rkhs_ref.core.errors import InputError
from rkhs_ref.core.kernels.pairs import Pairs
from rkhs_ref.oracle.posterior import MIN_RTOL, LooseBoundsError, Posterior, posterior
from rkhs_ref.oracle.verdict import Verdict, tolerance_text

# By default this many training points are test points, and as many midpoints between them.
_POINTS = 20
# The covariance is judged at this many of the test points.
_COVARIANCE_POINTS = 100
# The first enclosures are those that floats give, and the second are well within the tolerance.
_ANY_WIDTH, _TOLERANCE_SHARE = 1e300, 1 / 64


class _Miss(NamedTuple):
    name: str
    errors: Bounded
    # What `rtol` is a share of.
    sizes: FloatArray


def is_gaussian_process(model: object) -> bool:
    names = [base.__name__ for base in type(model).__mro__ if base.__module__[:8] == "sklearn."]
    return "GaussianProcessRegressor" in names


def check_gaussian_process(
    model: Any,
    X: ArrayLike | None,
    y: ArrayLike | None,
    Z: ArrayLike | None,
    rtol: float,
    atol: float,
) -> Verdict:
    rtol, atol = inputs.non_negative("rtol", rtol), inputs.non_negative("atol", atol)
    fitted = _Fitted(model, X, y, Z)
    for width in (_ANY_WIDTH, max(rtol * _TOLERANCE_SHARE, MIN_RTOL)):
        misses = [*fitted.misses(width)]
        decisions = [decide_closeness(miss.errors, rtol * miss.sizes + atol) for miss in misses]
        if decision := jointly(decisions):
            break
    claim = (
        f"the mean, variance and covariance at {len(fitted.Z)} points and the log likelihood are "
        f"each within {tolerance_text(rtol)}·scale + {tolerance_text(atol)} of those for "
        f"{fitted.kernel!r}, with converted parameters rounded. The scales are the largest |y|, "
        "the prior's deviations multiplied, and the larger of n and |log likelihood|"
    )
    shares: dict[str, float] = {}
    for name, errors, sizes in misses:
        with np.errstate(all="ignore"):
            share = np.nanmax(errors.abs().interval().upper / np.where(sizes > 0, sizes, np.inf))
        shares[name] = max(shares.get(name, 0.0), float(share))
    reason = "as shares of the scales, the errors are at most about " + ", ".join(
        f"{share:.1e} in the {name}" for name, share in shares.items()
    )
    return Verdict(
        decision, claim, reason + ("" if decision else "; no tighter bounds were in reach")
    )


class _Fitted:
    """The model's problem in our terms, and its answers."""

    def __init__(
        self, model: Any, X: ArrayLike | None, y: ArrayLike | None, Z: ArrayLike | None
    ) -> None:
        if not hasattr(model, "X_train_"):
            raise InputError("model is an unfitted GaussianProcessRegressor, but must be fitted")
        self.X = inputs.points("X_train_", model.X_train_)
        (n, d), self.targets = self.X.shape, inputs.points("y_train_", model.y_train_)
        # With normalize_y the stored targets are standardised, and predictions are scaled back.
        self.offsets, self.scales = (
            np.broadcast_to(np.asarray(each, np.float64), len(self.targets.T))
            for each in (model._y_train_mean, model._y_train_std)
        )
        self.y = self.targets * self.scales + self.offsets
        if X is not None and not np.array_equal(inputs.points("X", X), self.X):
            raise InputError("X differs from the model's X_train_, but must be the training data")
        if y is not None:
            given = inputs.points("y", y)
            slack = np.sqrt(np.finfo(np.result_type(model.y_train_, 1.0)).eps) * np.abs(given).max()
            if given.shape != self.y.shape or (np.abs(given - self.y) > slack).any():
                raise InputError(
                    "y differs from the model's targets, but must be the training data"
                )
        self.kernel = kernel_from_sklearn(model.kernel_, d, white_noise=False)
        self._with_white = kernel_from_sklearn(model.kernel_, d)
        self.noise = np.ravel(model.alpha) + self._white(self.X)
        some = self.X[:: -(-n // _POINTS)]
        near = np.vstack([some, some / 2 + np.roll(self.X, 1, axis=0)[:: -(-n // _POINTS)] / 2])
        self.Z = self.kernel.points("Z", near if Z is None else Z, d)
        with warnings.catch_warnings(action="ignore"):
            mean, deviation = model.predict(self.Z.copy(), return_std=True)
            covariance = model.predict(self.Z[:_COVARIANCE_POINTS].copy(), return_cov=True)[1]
        m, count = len(self.Z), len(self.targets.T)
        self.mean = inputs.float_array("The mean", mean).reshape(m, count)
        self.deviation = inputs.float_array("The deviation", deviation).reshape(m, count)
        self.covariance = inputs.float_array("The covariance", covariance)
        self.likelihood = inputs.real("The log likelihood", model.log_marginal_likelihood_value_)

    def misses(self, rtol: float) -> Iterator[_Miss]:
        Z, few = self.Z, self.Z[:_COVARIANCE_POINTS]
        white, likelihood = self._white(Z), Bounded.of(-self.likelihood)
        covariances = self.covariance.reshape(len(few), len(few), -1)
        for index, (offset, scale) in enumerate(zip(self.offsets, self.scales, strict=True)):
            exact = posterior(self.kernel, self.X, self.targets[:, index], self.noise, rtol=rtol)
            roots = np.sqrt(self._with_white.diag(Z)) * scale
            with FLOAT.active():
                mean = _enclosure(exact, "mean", Z) * scale + offset
                variance = (_enclosure(exact, "variance", Z) + Bounded.of(white)) * scale * scale
                added = Bounded.of(np.diag(white[: len(few)]))
                covariance = (_enclosure(exact, "covariance", few) + added) * scale * scale
                likelihood += _enclosure(exact, "log_likelihood")
                errors = (
                    mean - Bounded.of(self.mean[:, index]),
                    variance - Bounded.of(self.deviation[:, index]) ** 2,
                    covariance - Bounded.of(covariances[..., index]),
                )
            yield _Miss("mean", errors[0], np.asarray(np.abs(self.y[:, index]).max() or 1.0))
            yield _Miss("variance", errors[1], np.square(roots))
            yield _Miss("covariance", errors[2], np.outer(roots[: len(few)], roots[: len(few)]))
        size = max(abs(self.likelihood), self.targets.size)
        yield _Miss("log likelihood", likelihood, np.asarray(float(size)))

    def _white(self, points: FloatArray) -> FloatArray:
        """What a `WhiteKernel` adds. It goes by row and not by point, so it counts as noise."""
        if self._with_white == self.kernel:
            return np.zeros(len(points))
        with BALL.active() as reals:
            full, plain = (
                k.evaluate(Pairs(reals, points)) for k in (self._with_white, self.kernel)
            )
            return np.maximum((full - plain).interval().upper, 0.0)


def _enclosure(exact: Posterior, quantity: str, *points: FloatArray) -> Bounded:
    try:
        bounds = getattr(exact, quantity)(*points) if points else exact.log_likelihood
    except LooseBoundsError as error:
        bounds = error.bounds
    return Bounded.between(*map(np.asarray, bounds))
