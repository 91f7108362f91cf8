"""A case for a solver: one problem, or several that differ in their targets alone."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from rkhs_ref.core.arithmetic.arrays import FloatArray
from rkhs_ref.core.problem import Problem
from rkhs_ref.testing.engine.case import Case, Tables
from rkhs_ref.testing.solvers.answers import AnyProblem, MultiTargetProblem
from rkhs_ref.testing.solvers.oracle import Oracle
from rkhs_ref.testing.solvers.scope import Data, Scope


@dataclass
class Posed(Case):
    """Its one table holds X, each target's y, and the weights unless all are 1."""

    scope: Scope
    problems: Sequence[Problem]
    # Whether a case, as it is shrunk, is still one that its rule can judge.
    admits: Callable[["Posed"], bool]
    # Whether y is a matrix, as it can be for one target too.
    is_joint: bool = False
    is_hard: bool = False

    def __post_init__(self) -> None:
        self.problem = self.problems[0]
        self.posed: AnyProblem = self.problem
        if self.is_joint:
            y = np.column_stack([problem.y for problem in self.problems])
            self.posed = MultiTargetProblem.like(self.problem, y)
        self.tables = (np.column_stack(list(self._columns().values())),)

    @cached_property
    def oracles(self) -> list[Oracle]:
        return list(map(self.scope.oracle, self.problems))

    def is_fair(self) -> bool:
        return all(oracle.is_fair for oracle in self.oracles)

    def rebuilt(self, tables: Tables) -> Self | None:
        like = self.problem
        X, targets, rest = np.hsplit(tables[0], np.cumsum([like.X.shape[1], len(self.problems)]))
        weights = rest[:, 0] if rest.size else np.ones(len(X))
        problems = self.scope.problems(like.kernel, like.lam, Data(X, targets, weights))
        case = replace(self, problems=problems) if problems else None
        return case if case and self.admits(case) else None

    def simpler(self) -> Iterator[Self]:
        """With fewer targets."""
        count = len(self.problems)
        for kept in dict.fromkeys([1, 2, count // 2, count - 1]) if count > 1 else ():
            if kept < count:
                yield replace(self, problems=self.problems[:kept])
                yield replace(self, problems=self.problems[-kept:])

    def witness(self) -> dict[str, object]:
        return {"kernel": self.problem.kernel, **self._columns(), "lam": self.problem.lam}

    def setup(self) -> list[str]:
        problem = self.problem
        options = f"lam={problem.lam!r}, loss={problem.loss!r}"
        options += ", intercept=True" if problem.intercept else ""
        options += ", weights=weights" if "weights" in self._columns() else ""
        y = "y[:, 0]" if self.is_joint else "y"
        lines = [*super().setup(), f"problem = Problem({problem.kernel!r}, X, {y}, {options})"]
        if self.is_joint:
            lines.append("from rkhs_ref.testing import MultiTargetProblem")
            lines.append("problem = MultiTargetProblem.like(problem, y)")
        return lines

    def _columns(self) -> dict[str, FloatArray]:
        weights = self.problem.weights
        given = {"weights": weights} if (weights != 1).any() else {}
        return {"X": self.posed.X, "y": self.posed.y} | given
