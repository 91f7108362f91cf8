"""Proofs that an answer is not within the tolerance of the optimum. No proof means no alarm."""

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np

from rkhs_ref.core.arithmetic.arrays import FloatArray
from rkhs_ref.core.arithmetic.exact import round_down, round_up
from rkhs_ref.core.arithmetic.interval import Interval, text_below
from rkhs_ref.core.arithmetic.ladder import BALL, FLOAT
from rkhs_ref.core.arithmetic.rounding import above, below
from rkhs_ref.core.certify import band
from rkhs_ref.core.certify.excess import decide_excess, enclose_objective
from rkhs_ref.core.kernels.pairs import Pairs
from rkhs_ref.core.problem import Problem
from rkhs_ref.oracle.judge import check_solution
from rkhs_ref.oracle.solution import Solution
from rkhs_ref.oracle.solver import refinements
from rkhs_ref.testing.engine.shrink import significant
from rkhs_ref.testing.engine.text import array_source, rounded_up, value_text
from rkhs_ref.testing.solvers.answers import Answer, Coefficients, query_points

_EPS = float(np.finfo(np.float64).eps)
# A problem is posed only if its tolerance is this many times what float64's rounding costs.
_HEADROOM = 1000
# The largest k(x, x)/λ, at which a linear solve still keeps nine digits.
_CONDITION = 1e7
# Interior-point codes regularise their linear systems; this much predicts where Clarabel misses.
_REGULARISATION = 1e-10


@dataclass(frozen=True)
class Refutation:
    # The error divided by what the tolerance allows.
    severity: float
    # About the rtol at which the answer would pass.
    relative: float
    observed: dict[str, str]
    # Python that fails for this answer, given `problem` and `fit`.
    lines: list[str]


@dataclass(frozen=True)
class Oracle:
    problem: Problem
    rtol: float
    given_atol: float | None

    @cached_property
    def solution(self) -> Solution:
        *_, best = refinements(self.problem, min(self.rtol / 100, 1e-9), self.atol / 100)
        return best

    @cached_property
    def atol(self) -> float:
        """General solvers stop at an absolute gap, which passes while it is small beside J(0)."""
        if self.given_atol is not None:
            return self.given_atol
        problem = self.problem
        start = float(np.average(problem.loss(problem.y, 0.0), weights=problem.weights))
        # With J(0) = 0 there is no scale to go by.
        slack = min(self.rtol * max(1.0, start), start or 1.0) / 100
        return rounded_up(slack + problem.rounding_floor)

    @cached_property
    def allowed(self) -> float:
        """At least rtol·J* + atol."""
        most = Fraction(self.rtol) * self.solution.certified.objective.upper
        return round_up(most + Fraction(self.atol))

    @cached_property
    def is_fair(self) -> bool:
        """Whether any careful method in float64 can reach the tolerance."""
        problem, coef = self.problem, self.solution.coef
        K, shares = problem.kernel(problem.X), problem.weights / problem.weights.sum()
        drift = _EPS * (np.abs(K) @ np.abs(coef))
        if not np.isfinite(drift).all():
            return False
        fitted = K @ coef + self.solution.intercept
        moved = [problem.loss(problem.y, fitted + sign * drift) for sign in (1, -1)]
        cost = shares @ (np.maximum(*moved) - problem.loss(problem.y, fitted))
        cost += problem.lam * np.abs(coef) @ drift
        if _HEADROOM * cost > self.allowed or K.diagonal().max() > _CONDITION * problem.lam:
            return False
        # Adding δ‖coef‖² to J shrinks the part along an eigenvalue μ of K by δ/(λμ + δ).
        values, vectors = np.linalg.eigh(K)
        curvature = problem.lam * values.clip(0)
        delta = _REGULARISATION * min(1.0, K.diagonal().max())
        lost = vectors.T @ coef * delta / (curvature + delta)
        return bool(3 * curvature @ lost**2 <= self.allowed)

    def refute(self, answer: Answer) -> Refutation | None:
        if isinstance(answer, Coefficients):
            return self._by_objective(answer)
        return self._by_loss(answer.values) or self._by_band(answer.values)

    def _by_objective(self, answer: Coefficients) -> Refutation | None:
        problem, coef, intercept = self.problem, answer.coef, answer.intercept or 0.0
        given = answer.intercept is not None
        lines = ["coef, intercept = fit(problem)" if given else "coef = fit(problem)"]
        observed = {"coef": value_text(coef)} | ({"intercept": f"{intercept!r}"} if given else {})
        if intercept and not problem.intercept:
            observed["intercept"] += ", but the problem has none"
            return Refutation(1e12, 1.0, observed, [*lines, "assert intercept == 0"])
        quick = enclose_objective(problem, coef, intercept, FLOAT)
        decision = quick and decide_excess(quick, self.solution.certified, self.rtol, self.atol)
        if decision and decision.holds:
            return None
        verdict = check_solution(problem, coef, intercept, self.rtol, self.atol)
        if verdict.status != "refuted":
            return None
        arguments = "np.ravel(coef)" + ", np.ravel(intercept)[0]" * given
        tolerance = f"rtol={self.rtol!r}, atol={self.atol!r}"
        lines += [
            f"verdict = check_solution(problem, {arguments}, {tolerance})",
            'assert verdict.status != "refuted", verdict',
        ]
        return self._by_excess(verdict.excess.lower, observed, lines)

    def _by_loss(self, values: FloatArray) -> Refutation | None:
        """A lower bound on J(g, b) from the values p = g(xᵢ) + b alone.

        For any f = Σ aᵢ·k(xᵢ, ·), with Σ aᵢ = 0 if there is an intercept,
        ‖g‖² ≥ 2⟨f, g⟩ − ‖f‖² = 2·aᵀp − ‖f‖². The bound is tight when f is the minimiser.
        """
        problem, a = self.problem, self._balanced_coef()
        fitted = values[: len(a)]
        limit = self.solution.certified.objective.upper + Fraction(self.allowed)
        for basis in (FLOAT, BALL):
            with basis.active() as reals:
                form, weights = problem.loss.dual_form(reals, problem.y), reals.of(problem.weights)
                losses = form.value(reals.of(problem.y) - reals.of(fitted))
                K = problem.kernel.evaluate(Pairs(reals, problem.X, problem.X))
                squared_norm = (
                    reals.of(a) * (reals.of(fitted) * 2.0 - K.matvec(reals.of(a)))
                ).sum()
                least = (
                    (weights * losses).sum() / weights.sum() + squared_norm * problem.lam
                ).bounds()
            if least and least.lower > limit:
                break
            if least and least.upper <= limit:
                return None
        else:
            return None
        excess = round_down(least.lower - self.solution.certified.objective.upper)
        observed = {
            "predict(X)": value_text(fitted),
            "optimum": value_text(_to_digits_of(self.solution.predict(problem.X), problem.y)),
        }
        lines = [
            f"Z, a = {array_source(query_points(problem))}, {array_source(a)}",
            "p = np.ravel(fit(problem)(Z))[: len(a)]",
            "loss = np.average(problem.loss(problem.y, p), weights=problem.weights)",
            "least_J = loss + problem.lam * a @ (2 * p - problem.kernel(problem.X) @ a)",
            f"assert least_J <= {round_up(limit)!r}",
        ]
        return self._by_excess(excess, observed, lines)

    def _by_band(self, values: FloatArray) -> Refutation | None:
        """λ‖g − f̂‖² ≤ J(g, b) − J*, so |g(z) − f̂(z)| ≤ √(k(z, z)·allowed/λ) for a good answer.

        That does not bound b, so with an intercept the value at the first point is subtracted.
        """
        problem, Z = self.problem, query_points(self.problem)
        ours = self.solution.function.enclose(Z)
        reach = band.margin(problem, self.solution.certified, Z)
        diagonal = problem.kernel.diag(Z)
        theirs = np.sqrt(diagonal * self.allowed / problem.lam)
        # Twice the radius covers the rounding of this line, and of the predictions themselves.
        reach = above(reach + 2 * theirs + 64 * _EPS * np.abs(problem.y).max())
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
            "p = np.ravel(fit(problem)(Z))",
            f"assert {allowed.lower!r} <= {source.format(index)} <= {allowed.upper!r}",
        ]
        # The band's width goes with the root of the tolerance.
        severity = float(np.square(1 + 2 * outside[index]))
        return Refutation(severity, severity * self.rtol, observed, lines)

    def _balanced_coef(self) -> FloatArray:
        """The minimiser's coefficients, on a grid coarse enough to make their sum exactly 0."""
        coef = self.solution.coef
        if not self.problem.intercept or not coef.any():
            return coef
        exponent = math.frexp(float(np.abs(coef).sum()))[1] - 50
        steps = np.round(np.ldexp(coef, -exponent))
        steps[np.abs(steps).argmax()] -= steps.sum()
        return np.asarray(np.ldexp(steps, exponent))

    def _by_excess(self, excess: float, observed: dict[str, str], lines: list[str]) -> Refutation:
        minimum = self.solution.objective.upper
        rows = {
            "J*": f"{self.solution.objective.lower:.7g}",
            "J - J*": f"at least {text_below(excess, 3)}; the tolerance is {self.allowed:.3g}",
        }
        severity, relative = excess / np.array([self.allowed, minimum + self.atol])
        return Refutation(float(severity), float(relative), observed | rows, lines)


def _to_digits_of(values: FloatArray, y: FloatArray) -> FloatArray:
    """Rounded at the largest target's seventh digit, so that rounding noise reads as 0."""
    return significant(np.where(np.abs(values) < 1e-7 * np.abs(y).max(), 0.0, values), 7)
