"""Ordinal regression: outcomes in {0, …, M}, judged by the mean absolute error."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rkhs_ref.core import frames, inputs
from rkhs_ref.core.arithmetic.arrays import ExactArray, FloatArray
from rkhs_ref.core.arithmetic.exact import rationals, to_fraction
from rkhs_ref.core.errors import InputError

_MOST_LEVELS = 2**52


def truncate(prediction: ArrayLike, max_level: int) -> FloatArray:
    """Clip to [0, M], which moves no prediction away from any outcome."""
    top = inputs.natural("max_level", max_level, _MOST_LEVELS)
    return np.clip(inputs.float_array("prediction", prediction), 0.0, top)


def round_to_level(prediction: ArrayLike, max_level: int) -> NDArray[np.int64]:
    """The nearest of 0, …, M, with halves going up. This at most doubles the excess risk."""
    clipped = truncate(prediction, max_level)
    # floor(x + ½) would round twice, and send the float just under ½ to 1.
    whole = np.floor(clipped)
    return (whole + (clipped - whole >= 0.5)).astype(np.int64)


def mean_absolute_error(
    y: ArrayLike, prediction: ArrayLike, weights: ArrayLike | None = None
) -> float:
    """Σ wᵢ|yᵢ − predictionᵢ| / Σ wᵢ."""
    frames.require_rows(y=y, prediction=prediction, weights=weights)
    n = len(inputs.points("y", y))
    errors = np.abs(inputs.vector("y", y, n) - inputs.vector("prediction", prediction, n))
    shares = inputs.weights(weights, n)
    return float(np.average(errors, weights=np.ldexp(shares, -np.frexp(shares.max())[1])))


@dataclass(frozen=True, init=False, eq=False)
class FiniteDistribution:
    """A law of (X, Y) with P(X = xᵢ, Y = level) in proportion to mass[i, level].

    The masses may be probabilities or counts. A prediction has one entry for each xᵢ. All results
    are exact.
    """

    _probability: ExactArray
    _row_labels: frames.Labels

    def __init__(self, mass: ArrayLike) -> None:
        table = inputs.exact_array("mass", mass)
        if table.ndim != 2 or table.size == 0:
            raise InputError(
                f"mass has shape {table.shape}, but must have a row for each x and a column for "
                "each level"
            )
        inputs.require("mass", table, table >= 0, "must not be negative")
        exact = rationals(table)
        if exact.sum() == 0:
            raise InputError("mass is 0 everywhere, but must have a positive total")
        vars(self).update(
            _probability=exact / exact.sum(keepdims=True), _row_labels=frames.row_labels(mass)
        )

    @property
    def max_level(self) -> int:
        return int(self._probability.shape[1]) - 1

    def bayes_rule(self) -> NDArray[np.int64]:
        """f*(xᵢ), the smallest median of Y given X = xᵢ. No prediction has a lower risk."""
        cumulative = np.cumsum(self._probability, axis=1)
        return np.asarray(np.argmax(2 * cumulative >= cumulative[:, -1:], axis=1), dtype=np.int64)

    def risk(self, prediction: ArrayLike) -> Fraction:
        """R(f) = E|Y − f(X)|."""
        frames.require_rows(self._row_labels, prediction=prediction)
        values = inputs.exact_array("prediction", prediction)
        inputs.require_length("prediction", values, len(self._probability))
        levels: NDArray[Any] = np.arange(self.max_level + 1).astype(object)
        return to_fraction((self._probability * np.abs(rationals(values)[:, None] - levels)).sum())

    def excess_risk(self, prediction: ArrayLike) -> Fraction:
        """R(f) − R(f*)."""
        return self.risk(prediction) - self.risk(self.bayes_rule())
