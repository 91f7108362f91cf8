"""What is asked of a solver, and what its float type can be expected to give."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rkhs_ref.core.problem import Problem
from rkhs_ref.testing.engine.text import rounded_up


class Precision(NamedTuple):
    name: str
    eps: float
    default_rtol: float
    # A problem is posed only if its tolerance is this many times what rounding costs.
    headroom: float
    # The largest k(x, x)/λ, at which a linear solve keeps the digits that `default_rtol` asks for.
    condition: float
    # Interior-point codes regularise their linear systems; this predicts where Clarabel misses.
    regularisation: float


PRECISIONS = {
    "float64": Precision("float64", 2.0**-52, 1e-6, 1000, 1e7, 1e-10),
    "float32": Precision("float32", 2.0**-23, 1e-3, 30, 1e4, 1e-10),
}


@dataclass(frozen=True)
class Tolerance:
    """An answer passes if J − J* ≤ rtol·J* + atol."""

    rtol: float
    given_atol: float | None
    precision: Precision

    def atol(self, problem: Problem) -> float:
        """General solvers stop at an absolute gap, which passes while it is small beside J(0)."""
        if self.given_atol is not None:
            return self.given_atol
        start = mean_loss(problem, 0.0)
        # With J(0) = 0 there is no scale to go by.
        slack = min(self.rtol * max(1.0, start), start or 1.0) / 100
        return rounded_up(slack + problem.rounding_floor)

    def for_posing(self, problem: Problem) -> "Tolerance":
        """No looser than the default, so that loosening a tolerance brings no new problems."""
        usual = Tolerance(min(self.rtol, self.precision.default_rtol), None, self.precision)
        return Tolerance(usual.rtol, min(usual.atol(problem), self.atol(problem)), self.precision)


def mean_loss(problem: Problem, values: np.typing.ArrayLike) -> float:
    return float(np.average(problem.loss(problem.y, values), weights=problem.weights))
