"""A case for a posterior: one problem, test points, and the subject's answers there."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from rkhs_ref.core import inputs
from rkhs_ref.core.arithmetic.arrays import FloatArray
from rkhs_ref.core.errors import InputError
from rkhs_ref.testing.engine.calling import Call, CallError, UnjudgedError
from rkhs_ref.testing.engine.case import Case, Tables
from rkhs_ref.testing.engine.samples import is_worth_a_call
from rkhs_ref.testing.posteriors.expected import QUANTITIES, Expected, Standard
from rkhs_ref.testing.posteriors.problem import PosteriorProblem

KEYS = (*QUANTITIES, "samples", "gradient")


@dataclass
class PosedProcess(Case):
    """One table holds X, y, and the noise if there is one a row. The other holds Z."""

    fit: Callable[[PosteriorProblem], Any]
    standard: Standard
    problem: PosteriorProblem
    Z: FloatArray
    # The quantities to ask for.
    keys: tuple[str, ...] = QUANTITIES

    def __post_init__(self) -> None:
        problem = self.problem
        noise = [problem.noise] if np.ndim(problem.noise) else []
        self.tables = np.column_stack([problem.X, problem.y, *noise]), self.Z
        self.expected = Expected(problem, self.standard)

    def rebuilt(self, tables: Tables) -> Self | None:
        if not is_worth_a_call(tables, self.tables):
            return None
        table, Z = (each.astype(self.standard.dtype).astype(np.float64) for each in tables)
        d, noise = Z.shape[1], self.problem.noise
        if np.ndim(noise):
            noise = table[:, d + 1]
            if not np.isin(noise, self.problem.noise).all():
                return None
        problem = replace(self.problem, X=table[:, :d], y=table[:, d], noise=noise)
        return replace(self, problem=problem, Z=Z).if_fair()

    def if_fair(self) -> Self | None:
        """None unless the points are in the kernel's domain, and honest code can answer."""
        with suppress(InputError, UnjudgedError):
            self.problem.kernel.check_domain("Z", self.Z)
            if self.expected.cholesky:
                return self
        return None

    def simpler(self) -> Iterator[Self]:
        if len(self.keys) > 1:
            yield from (replace(self, keys=(key,)) for key in self.keys)

    def witness(self) -> dict[str, object]:
        shown = {name: value for name, value in vars(self.problem).items() if value is not None}
        return shown | {"Z": self.Z}

    def setup(self) -> list[str]:
        return [*super().setup(), f"problem = {problem_source(self.problem)}"]

    def fitted(self, problem: PosteriorProblem | None = None) -> Mapping[str, Any]:
        """A new fit. It is used up before the next, since a subject may keep one model for all."""
        result = Call("fit", "fit(problem)").result(self.fit, (problem or self.problem).copy())
        if isinstance(result, Mapping):
            result = {key: value for key, value in result.items() if value is not None}
        if not isinstance(result, dict) or not result or not set(result) <= set(KEYS):
            found = f"the keys {[*result]}" if isinstance(result, dict) else inputs.shown(result)
            raise InputError(f"fit returned {found}, but must return a dict with some of {KEYS}")
        return result

    def answer(self, key: str) -> FloatArray:
        """The subject's value of one quantity at Z."""
        if key not in self._answers:
            raise UnjudgedError(f"fit gave no {key}")
        if isinstance(answer := self._answers[key], CallError):
            raise answer
        return answer

    @property
    def answered(self) -> list[str]:
        return [*self._answers]

    @cached_property
    def _answers(self) -> dict[str, FloatArray | CallError]:
        answers: dict[str, FloatArray | CallError] = {}
        fitted = self.fitted()
        for key in (key for key in self.keys if key in fitted):
            try:
                answers[key] = ask(fitted, key, self.Z).astype(np.float64)
            except CallError as error:
                answers[key] = error
        return answers


def ask(fitted: Mapping[str, Any], key: str, Z: FloatArray, points: str = "Z") -> FloatArray:
    """One quantity in the subject's own float type. `points` is Python for Z."""
    call = Call(f"fit's {key}", source(key, points))
    if key == "log_likelihood":
        return call.numbers((), lambda: fitted[key])
    return call.numbers((len(Z),) * (2 if key == "covariance" else 1), fitted[key], Z.copy())


def source(key: str, points: str = "Z") -> str:
    return f"fit(problem)[{key!r}]" + ("" if key == "log_likelihood" else f"({points})")


def problem_source(problem: PosteriorProblem) -> str:
    noise = "noise" if np.ndim(problem.noise) else repr(problem.noise)
    trend = f", {problem.trend!r}" if problem.trend else ""
    return f"PosteriorProblem({problem.kernel!r}, X, y, {noise}{trend})"
