"""The oracle for a `Problem` as it stands: answers are held against the certified minimiser."""

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np

from rkhs_ref.core.arithmetic.arrays import FloatArray
from rkhs_ref.core.arithmetic.exact import round_up
from rkhs_ref.core.arithmetic.interval import Interval
from rkhs_ref.core.arithmetic.ladder import FLOAT
from rkhs_ref.core.arithmetic.rounding import above, below
from rkhs_ref.core.certify import band
from rkhs_ref.core.certify.excess import decide_excess, enclose_objective
from rkhs_ref.oracle.judge import check_solution
from rkhs_ref.oracle.solution import Solution
from rkhs_ref.oracle.solver import refinements
from rkhs_ref.testing.engine.text import array_source, value_text
from rkhs_ref.testing.solvers.answers import Answer, Coefficients, query_points
from rkhs_ref.testing.solvers.oracle import Oracle, Refutation


@dataclass(frozen=True)
class CertifiedOracle(Oracle):
    @cached_property
    def solution(self) -> Solution:
        strict = self.tolerance.for_posing(self.problem)
        goal = min(strict.rtol / 100, 1e-9), strict.atol(self.problem) / 100
        *_, best = refinements(self.problem, *goal)
        return best

    @property
    def minimum(self) -> Fraction:
        return self.solution.certified.objective.upper

    @property
    def coef(self) -> FloatArray:
        return self.solution.coef

    @cached_property
    def optimum(self) -> FloatArray:
        return self.solution.predict(query_points(self.problem))

    def refute(self, answer: Answer) -> Refutation | None:
        if isinstance(answer, Coefficients):
            return self._by_objective(answer)
        values = answer.values
        return self.by_least_objective(values, self._balanced_coef()) or self._by_band(values)

    def _by_objective(self, answer: Coefficients) -> Refutation | None:
        problem, coef, intercept = self.problem, answer.coef, answer.intercept or 0.0
        lines, observed, arguments = coefficient_texts(answer)
        if intercept and not problem.intercept:
            observed["intercept"] += ", but the problem has none"
            lines.append("assert intercept == 0")
            return Refutation(self.start, 1e12, observed, lines, could_be_early=False)
        # The oracle's own tolerance leaves out what far targets add to J*. A solver need not.
        rtol, certified = self.tolerance.rtol, self.solution.certified
        atol = round_up(Fraction(self.atol) + Fraction(rtol) * certified.constant)
        quick = enclose_objective(problem, coef, intercept, FLOAT)
        decision = quick and decide_excess(quick, certified, rtol, atol)
        if decision and decision.holds:
            return None
        verdict = check_solution(problem, coef, intercept, rtol, atol)
        if verdict.status != "refuted":
            return None
        lines += [
            f"verdict = check_solution(problem, {arguments}, rtol={rtol!r}, atol={atol!r})",
            'assert verdict.status != "refuted", verdict',
        ]
        return self.by_excess(verdict.excess.lower, observed, lines)

    def _by_band(self, values: FloatArray) -> Refutation | None:
        """λ‖g − f̂‖² ≤ J(g, b) − J*, so |g(z) − f̂(z)| ≤ √(k(z, z)·allowed/λ) for a good answer.

        That does not bound b, so with an intercept the value at the first point is subtracted.
        """
        problem, Z = self.problem, query_points(self.problem)
        ours = self.solution.function.enclose(Z)
        reach = band.margin(problem, self.solution.certified, Z)
        theirs = np.sqrt(problem.kernel.diag(Z) * self.allowed / problem.lam)
        # Twice the radius covers the rounding of this line, and of the predictions themselves.
        rounding = 64 * self.tolerance.precision.eps * np.abs(problem.y).max()
        reach = above(reach + 2 * theirs + rounding)
        lower, upper = band.widened(ours, reach, reach)
        label, source = "predict(z)", "p[{}]"
        if problem.intercept:
            lower, upper = below(lower - upper[0]), above(upper - lower[0])
            values, label, source = values - values[0], "predict(z) - predict(X[0])", "p[{}] - p[0]"
        outside = np.nan_to_num(
            np.maximum(lower - values, values - upper) / (upper - lower), nan=0.0
        )
        if outside[index := int(outside.argmax())] <= 0:
            return None
        allowed = Interval(float(lower[index]), float(upper[index]))
        observed = {
            "z": value_text(Z[index]),
            label: f"{values[index]:.9g}; within the tolerance it lies in {allowed:.7}",
        }
        lines = [
            f"Z = {array_source(Z)}",
            "p = np.ravel(fit(problem)(Z)).astype(float)",
            f"assert {allowed.lower!r} <= {source.format(index)} <= {allowed.upper!r}",
        ]
        # The band's width goes with the root of the tolerance.
        severity = float(np.square(1 + 2 * outside[index]))
        return Refutation(severity * self.allowed, severity, observed, lines).between_rows()

    def _balanced_coef(self) -> FloatArray:
        """The minimiser's coefficients, on a grid coarse enough to make their sum exactly 0."""
        coef = self.solution.coef
        if not self.problem.intercept or not coef.any():
            return coef
        exponent = math.frexp(float(np.abs(coef).sum()))[1] - 50
        steps = np.round(np.ldexp(coef, -exponent))
        steps[np.abs(steps).argmax()] -= steps.sum()
        return np.asarray(np.ldexp(steps, exponent))


def coefficient_texts(answer: Coefficients) -> tuple[list[str], dict[str, str], str]:
    """A snippet's call, a report's rows, and the answer as arguments of `check_solution`."""
    observed = {"coef": value_text(answer.coef)}
    if answer.intercept is None:
        return ["coef = fit(problem)"], observed, "np.ravel(coef)"
    observed["intercept"] = repr(answer.intercept)
    return ["coef, intercept = fit(problem)"], observed, "np.ravel(coef), np.ravel(intercept)[0]"
