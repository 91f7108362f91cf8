"""Calling a solver, and reading its answer in any of the three forms."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from rkhs_ref.core.arithmetic.arrays import FloatArray
from rkhs_ref.core.problem import Problem
from rkhs_ref.search.indefinite.domains import takes
from rkhs_ref.testing.engine.calling import Call, CallError, attempt, real_array

# New points lie near this many of the problem's own.
_NEW_POINTS = 4


@dataclass(frozen=True, eq=False)
class Coefficients:
    coef: FloatArray
    # None if the solver returned no intercept.
    intercept: float | None


@dataclass(frozen=True, eq=False)
class Predictions:
    """Values at `query_points`."""

    values: FloatArray


Answer: TypeAlias = Coefficients | Predictions


def query_points(problem: Problem) -> FloatArray:
    """The problem's points, then new ones between and beyond them."""
    X = problem.X[:_NEW_POINTS]
    new = np.vstack([(X + np.roll(X, 1, axis=0)) / 2, X + 0.25, X[:1] + 2]).round(6)
    return np.vstack([problem.X, *(point for point in new if takes(problem.kernel, point[None]))])


def ask(fit: Callable[[Problem], Any], problem: Problem) -> Answer:
    """The answer, or a `CallError`."""
    try:
        return _answer(fit, problem)
    except CallError as error:
        lines = [f"from {__name__} import ask", "ask(fit, problem)  # calls fit, and any predict"]
        raise Call("fit", "fit(problem)").blamed(error, *lines) from error.__cause__


def _answer(fit: Callable[[Problem], Any], problem: Problem) -> Answer:
    result = attempt(fit, problem)
    if callable(result):
        Z = query_points(problem)
        return Predictions(_numbers("predict(Z)", attempt(result, Z.copy()), len(Z)))
    rows = len(problem.y)
    # Two bare numbers are the coefficients of two rows.
    if isinstance(result, tuple | list) and len(result) == 2 and real_array(result[0]).ndim:
        coef, intercept = result
        if rows != 2 or real_array(coef).size == 2:
            shift = None if intercept is None else _numbers("intercept", intercept, 1).item()
            return Coefficients(_numbers("coef", coef, rows), shift)
    return Coefficients(_numbers("coef", result, rows), None)


def _numbers(name: str, result: object, length: int) -> FloatArray:
    """A row or a column will do for a vector."""
    array = real_array(result)
    if array.size != length or array.squeeze().ndim > 1:
        raise CallError("shape", f"{name} has shape {array.shape}, not ({length},)")
    values = array.astype(np.float64).ravel()
    if not (finite := np.isfinite(values)).all():
        raise CallError("finite", f"{name} holds {values[~finite][0]}")
    return values
