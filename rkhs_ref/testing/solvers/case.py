"""A case for a solver: one problem that float64 is enough for."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from rkhs_ref.core.arithmetic.arrays import FloatArray
from rkhs_ref.core.problem import Problem
from rkhs_ref.testing.engine.case import Case, Tables
from rkhs_ref.testing.solvers.oracle import Oracle
from rkhs_ref.testing.solvers.problems import Data, Scope


@dataclass
class Posed(Case):
    """Its one table holds X, y, and the weights unless all are 1."""

    scope: Scope
    oracle: Oracle

    def __post_init__(self) -> None:
        self.tables = (np.column_stack(list(_columns(self.oracle.problem).values())),)

    def rebuilt(self, tables: Tables) -> Self | None:
        (table,), like = tables, self.oracle.problem
        d = like.X.shape[1]
        weights = table[:, d + 1] if table.shape[1] > d + 1 else np.ones(len(table))
        problem = self.scope.problem(
            like.kernel, like.lam, Data(table[:, :d], table[:, d], weights)
        )
        oracle = problem and replace(self.oracle, problem=problem)
        return replace(self, oracle=oracle) if oracle and oracle.is_fair else None

    def witness(self) -> dict[str, object]:
        problem = self.oracle.problem
        return {"kernel": problem.kernel, **_columns(problem), "lam": problem.lam}

    def setup(self) -> list[str]:
        problem = self.oracle.problem
        options = f"lam={problem.lam!r}, loss={problem.loss!r}"
        options += ", intercept=True" if problem.intercept else ""
        options += ", weights=weights" if "weights" in _columns(problem) else ""
        return [*super().setup(), f"problem = Problem({problem.kernel!r}, X, y, {options})"]


def _columns(problem: Problem) -> dict[str, FloatArray]:
    weights = {"weights": problem.weights} if (problem.weights != 1).any() else {}
    return {"X": problem.X, "y": problem.y} | weights
