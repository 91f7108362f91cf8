"""Calling a solver, and reading its answer in any of the three forms."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Self, TypeAlias

import numpy as np

from rkhs_ref.core.arithmetic.arrays import FloatArray, read_only
from rkhs_ref.core.kernels.base import Kernel
from rkhs_ref.core.losses import Loss
from rkhs_ref.core.problem import Problem
from rkhs_ref.search.indefinite.domains import takes
from rkhs_ref.testing.engine.calling import Call, CallError, UnjudgedError, attempt, real_array

# New points lie near this many of the problem's own.
_NEW_POINTS = 4


@dataclass(frozen=True, eq=False)
class MultiTargetProblem:
    """A `Problem` for each column of y, which has shape (n, t), with all else in common."""

    kernel: Kernel
    X: FloatArray
    y: FloatArray
    lam: float
    loss: Loss
    intercept: bool
    weights: FloatArray

    @classmethod
    def like(cls, problem: Problem, y: FloatArray) -> Self:
        p = problem
        return cls(p.kernel, p.X, read_only(np.array(y)), p.lam, p.loss, p.intercept, p.weights)

    def target(self, index: int) -> Problem:
        """The problem of one column."""
        y = self.y[:, index]
        return Problem(self.kernel, self.X, y, self.lam, self.loss, self.intercept, self.weights)


@dataclass(frozen=True, eq=False)
class Coefficients:
    coef: FloatArray
    # None if the solver returned no intercept.
    intercept: float | None


@dataclass(frozen=True, eq=False)
class Predictions:
    """Values at `query_points`."""

    values: FloatArray


class DeclinedError(UnjudgedError):
    """The solver does not support this problem."""


Answer: TypeAlias = Coefficients | Predictions
AnyProblem: TypeAlias = Problem | MultiTargetProblem
Fit: TypeAlias = Callable[[Any], Any]


def query_points(problem: AnyProblem) -> FloatArray:
    """The problem's points, then new ones between and beyond them."""
    X = problem.X[:_NEW_POINTS]
    new = np.vstack([(X + np.roll(X, 1, axis=0)) / 2, X + 0.25, X[:1] + 2]).round(6)
    return np.vstack([problem.X, *(point for point in new if takes(problem.kernel, point[None]))])


def predictions(problem: Problem, answer: Answer) -> FloatArray:
    """The answer's values at `query_points`."""
    if isinstance(answer, Predictions):
        return answer.values
    return problem.kernel(query_points(problem), problem.X) @ answer.coef + (answer.intercept or 0)


def ask(fit: Fit, problem: AnyProblem) -> Sequence[Answer]:
    """An answer for each target, or a `CallError` or a `DeclinedError`."""
    try:
        return _answers(fit, problem)
    except CallError as error:
        if isinstance(cause := error.__cause__, NotImplementedError):
            raise DeclinedError(str(cause)) from None
        lines = [f"from {__name__} import ask", "ask(fit, problem)  # calls fit, and any predict"]
        raise Call("fit", "fit(problem)").blamed(error, *lines) from cause


def one_target(fit: Fit, problem: MultiTargetProblem, index: int) -> tuple[Fit, Problem]:
    """For snippets: one column's problem, and a solver that answers it as fit did among all."""
    answer = ask(fit, problem)[index]
    if isinstance(answer, Predictions):
        return lambda _: lambda Z: answer.values, problem.target(index)
    result = answer.coef if answer.intercept is None else (answer.coef, answer.intercept)
    return lambda _: result, problem.target(index)


def _answers(fit: Fit, problem: AnyProblem) -> Sequence[Answer]:
    result = attempt(fit, problem)
    if result is NotImplemented:
        raise DeclinedError
    if callable(result):
        Z = query_points(problem)
        values = _columns("predict(Z)", attempt(result, Z.copy()), (len(Z), *problem.y.shape[1:]))
        return [Predictions(column) for column in values]
    coef, intercept = result if _is_pair(result, problem.y.size) else (result, None)
    columns = _columns("coef", coef, problem.y.shape)
    if intercept is None:
        return [Coefficients(column, None) for column in columns]
    # scikit-learn gives a single 0 for every target's absent intercept.
    count = 1 if real_array(intercept).size == 1 else len(columns)
    shifts = np.resize(_columns("intercept", intercept, (count,)), len(columns)).tolist()
    return list(map(Coefficients, columns, shifts))


def _is_pair(result: object, size: int) -> bool:
    """Whether this is (coef, intercept), and not the coefficients of two rows."""
    if not (isinstance(result, tuple | list) and len(result) == 2):
        return False
    first = real_array(result[0])
    return first.ndim > 0 and 2 * first.size != size


def _columns(name: str, result: object, shape: tuple[int, ...]) -> FloatArray:
    """Each target's numbers as a row. Axes of length 1 may come and go."""
    array = real_array(result)
    if array.squeeze().shape != tuple(length for length in shape if length != 1):
        raise CallError("shape", f"{name} has shape {array.shape}, not {shape}")
    values = array.astype(np.float64).reshape(shape[0], -1).T
    if not (finite := np.isfinite(values)).all():
        raise CallError("finite", f"{name} holds {values[~finite][0]}")
    return np.ascontiguousarray(values)
