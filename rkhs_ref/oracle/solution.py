"""A fitted function together with what is proved about it."""

from concurrent.futures import Executor
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

from numpy.typing import ArrayLike

from rkhs_ref.core import frames
from rkhs_ref.core.arithmetic.arrays import ExactArray, FloatArray
from rkhs_ref.core.arithmetic.exact import round_up
from rkhs_ref.core.arithmetic.interval import Interval, outward, text_above
from rkhs_ref.core.arithmetic.ladder import QUICK, BasisName, FirstBasis
from rkhs_ref.core.certify import band, excess
from rkhs_ref.core.certify.gap import CertifiedGap
from rkhs_ref.core.decision import Decision
from rkhs_ref.core.problem import Problem
from rkhs_ref.formats.certificate import Certificate
from rkhs_ref.formats.tables.columns import Columns
from rkhs_ref.oracle.function import Function
from rkhs_ref.search.minimiser.stop import Stop


@dataclass(frozen=True, eq=False, repr=False)
class Solution:
    """The prediction `function` + `intercept`, with a certified distance from the optimum."""

    problem: Problem
    function: Function
    intercept: float
    # The tolerance that was asked for.
    rtol: float
    atol: float
    certified: CertifiedGap
    # What would stop the search short of the tolerance.
    _obstacle: Stop = Stop.ROUNDING

    @property
    def coef(self) -> FloatArray:
        """One entry for each row of the problem: `exact_coef`, rounded to floats."""
        return self.function.coef

    @property
    def exact_coef(self) -> ExactArray:
        """The dual point that certifies the gap: `coef`, or rationals where no floats would do."""
        return self.function.exact_coef

    @property
    def objective(self) -> Interval[float]:
        """Holds both J(solution) and the true minimum J*."""
        return outward(self.certified.objective)

    @property
    def gap(self) -> float:
        """At least J(solution) − J*."""
        return round_up(self.certified.gap.upper)

    @property
    def basis(self) -> BasisName:
        return self.certified.basis.name

    @property
    def allowance(self) -> Fraction:
        """At most rtol·J* + atol."""
        return excess.allowance(self.certified, self.rtol, self.atol).lower

    @property
    def decision(self) -> Decision | None:
        return excess.decide_gap(self.certified, self.rtol, self.atol)

    @property
    def converged(self) -> bool:
        """Whether the whole enclosure of the objective, and so the gap, is within the tolerance."""
        return self.decision is not None

    @property
    def stop(self) -> Stop:
        """Why the solve stopped, with its remedy."""
        return Stop.CONVERGED if self.converged else self._obstacle

    @property
    def claim(self) -> str:
        return self.problem.qualified(
            f"J(solution) and the minimum J* lie in {self.objective}, and "
            f"J(solution) − J* ≤ {text_above(self.gap, 2)}"
        )

    def certificate(self, columns: Columns | None = None) -> Certificate:
        """What `save_certificate` writes and `verify` checks."""
        fit = self.problem, self.exact_coef, self.intercept
        return Certificate(*fit, self.objective, self.gap, columns)

    def predict(self, Z: ArrayLike, *, executor: Executor | None = None) -> FloatArray:
        """f(z) + intercept for each row of Z, in floats."""
        return self.function(Z, executor=executor) + self.intercept

    def band(self, Z: ArrayLike, *, executor: Executor | None = None) -> Interval[FloatArray]:
        """Bounds on f̂(z) + b for each row of Z, for the exact minimiser f̂ and every optimal b."""
        frames.require_columns("Z", Z, self.problem.column_labels)
        points = self.problem.kernel.points("Z", Z, self.problem.X.shape[1])
        margin = band.margin(self.problem, self.certified, points)
        first: FirstBasis = "float" if self.basis == "float" else "ball"
        if self.certified.basis is QUICK:
            first = "quick"
        ours = self.function.enclose(points, basis=first, executor=executor)
        return band.prediction_band(ours, margin, self.optimal_intercepts)

    @cached_property
    def optimal_intercepts(self) -> Interval[float]:
        """Holds every optimal intercept. An end may be infinite."""
        return band.optimal_intercepts(self.problem, self.certified, self.intercept)

    def __repr__(self) -> str:
        return f"<Solution ({self.basis} basis): {self.claim}>"


class NotConvergedError(RuntimeError):
    """The tolerance was not reached. `solution` is the best one found, and is still certified."""

    def __init__(self, solution: Solution) -> None:
        super().__init__(solution)
        self.solution = solution

    def __str__(self) -> str:
        return self.explanation("The error's .solution")

    def explanation(self, holder: str) -> str:
        """What went wrong and what to do, for a solution that the user finds in `holder`."""
        solution, stop = self.solution, self.solution.stop
        return (
            f"rtol={solution.rtol:g} with atol={solution.atol:.2g} was not reached: {stop.cause}; "
            f"{stop.remedy()}. {holder} holds the best coefficients found, for which "
            f"{solution.claim}"
        )
