"""What both estimators share: the one subclass of scikit-learn's untyped classes."""

import warnings
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, Literal, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from rkhs_ref.core import frames, inputs
from rkhs_ref.core.arithmetic.arrays import FloatArray
from rkhs_ref.core.arithmetic.interval import Interval
from rkhs_ref.core.errors import InputError
from rkhs_ref.core.kernels.base import Kernel
from rkhs_ref.core.kernels.radial import Gaussian
from rkhs_ref.core.kernels.transforms import Rescaled
from rkhs_ref.core.losses import Absolute, Loss
from rkhs_ref.core.problem import Problem
from rkhs_ref.estimator.parameters import nested_parameters, split, with_parameters
from rkhs_ref.formats.certificate import Certificate
from rkhs_ref.formats.tables.scaling import moments, varying
from rkhs_ref.oracle.cross_validation import CrossValidation, cross_validate
from rkhs_ref.oracle.mixture import equal_mixture, learn_weights
from rkhs_ref.oracle.selection import DEFAULT_MAX_ROWS, MIXED_WIDTHS, select
from rkhs_ref.oracle.solution import NotConvergedError, Solution
from rkhs_ref.oracle.solver import solve

KernelChoice: TypeAlias = Kernel | Sequence[Kernel] | Literal["mixture"] | None

# The immutable parameters, and what None stands for when one of their own parameters is set.
_IMMUTABLE = {"kernel": Gaussian(), "loss": Absolute()}


class CertifiedEstimator(RegressorMixin, BaseEstimator):  # type: ignore[misc]
    kernel: KernelChoice
    lam: float | Literal["cv"]
    intercept: bool
    rtol: float
    atol: float | None
    memory: float

    solution_: Solution
    certificate_: Certificate
    kernel_: Kernel
    lam_: float
    cross_validation_: CrossValidation | None
    dual_coef_: FloatArray
    intercept_: float

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        parameters: dict[str, Any] = super().get_params(deep)
        for name in _IMMUTABLE if deep else ():
            inner = nested_parameters(parameters.get(name))
            parameters |= {f"{name}__{key}": value for key, value in inner.items()}
        return parameters

    def set_params(self, **parameters: Any) -> Self:
        """`kernel__sigma` and its like replace the kernel with a changed copy."""
        whole, nested = split(parameters)
        current = self.get_params(deep=False) | whole
        for name, changes in nested.items():
            if name not in current:
                raise InputError(f"{self!r} has no parameter {name!r}; it has {list(current)}")
            value = _IMMUTABLE.get(name) if current[name] is None else current[name]
            whole[name] = with_parameters(value, changes)
        super().set_params(**whole)
        return self

    def band(self, X: ArrayLike) -> Interval[FloatArray]:
        """Proved bounds on the exact minimiser's value at each row. Not a confidence interval."""
        points = self._points(X)
        return self.solution_.band(points)

    def _values(self, X: ArrayLike) -> FloatArray:
        points = self._points(X)
        return self.solution_.predict(points)

    def _points(self, X: ArrayLike) -> FloatArray:
        check_is_fitted(self, "solution_")
        points = validate_data(self, X, reset=False, dtype=np.float64)
        # scikit-learn compares only names that are strings.
        frames.require_columns("X", X, self._column_labels)
        return np.asarray(points)

    def _solve(
        self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None, loss: Loss
    ) -> None:
        points, targets = validate_data(self, X, y, dtype=np.float64, y_numeric=True)
        weights = checked_weights(sample_weight, len(points))
        widened = _default_kernels(points, weights)
        kernel = widened(1.0) if self.kernel is None else self.kernel
        if isinstance(kernel, str) and kernel == "mixture":
            kernel = list(map(widened, MIXED_WIDTHS))
        fit: Callable[..., Solution] = solve
        if isinstance(kernel, list | tuple):
            kernel, fit = equal_mixture(kernel), learn_weights
        if not isinstance(kernel, Kernel):
            raise InputError(
                f"kernel is {inputs.shown(kernel)}, but must be a Kernel, a list of them, "
                "'mixture' or None"
            )
        problem = Problem(kernel, points, targets, 1.0, loss, self.intercept, weights)
        scores: list[CrossValidation] = []
        if not isinstance(self.lam, str):
            problem = problem.with_lam(self.lam)
        elif self.lam == "cv":
            score = partial(cross_validate, max_rows=DEFAULT_MAX_ROWS, memory=self.memory)
            problem, scores = select(problem, score, widened if self.kernel is None else None)
        else:
            raise InputError(f"lam is {self.lam!r}, but must be a number or 'cv'")
        try:
            solution = fit(problem, self.rtol, self.atol, memory=self.memory)
        except NotConvergedError as error:
            solution = error.solution
            message = error.explanation("The estimator's .solution_")
            warnings.warn(message, ConvergenceWarning, stacklevel=3)
        self.solution_, self.kernel_, self.lam_ = solution, solution.problem.kernel, problem.lam
        self._column_labels = frames.column_labels(X)
        self.cross_validation_ = scores[0] if scores else None
        self.dual_coef_, self.intercept_ = solution.coef, solution.intercept
        self.certificate_ = solution.certificate()


def _default_kernels(X: FloatArray, weights: FloatArray) -> Callable[[float], Kernel]:
    """Gaussians on the features in standard deviations, by their width over the data's spread."""
    deviations = moments(X, weights)[1]
    spread = float(np.sqrt(varying(X, weights).sum())) or 1.0
    return lambda factor: Rescaled(Gaussian(factor * spread), deviations)


def checked_weights(sample_weight: ArrayLike | None, rows: int) -> FloatArray:
    if sample_weight is None:
        return np.ones(rows)
    if np.isscalar(sample_weight) or getattr(sample_weight, "ndim", None) == 0:
        # Only the weights' ratios count.
        inputs.positive("sample_weight", sample_weight)
        return np.ones(rows)
    weights = check_array(sample_weight, ensure_2d=False, input_name="sample_weight")
    if not weights.any():
        raise InputError("sample_weight is zero in every row, but one must be positive")
    return inputs.weights(weights, rows)
