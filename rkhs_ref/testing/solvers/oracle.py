"""Proofs that an answer is not within the tolerance of the optimum. No proof means no alarm."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import Self

import numpy as np

from rkhs_ref.core.arithmetic.arrays import ExactArray, FloatArray
from rkhs_ref.core.arithmetic.exact import Bounds, nearest_floats, round_down, round_up
from rkhs_ref.core.arithmetic.interval import text_below
from rkhs_ref.core.arithmetic.ladder import BALL, FLOAT, Basis
from rkhs_ref.core.kernels.pairs import Pairs
from rkhs_ref.core.problem import Problem
from rkhs_ref.testing.engine.shrink import significant
from rkhs_ref.testing.engine.text import array_source, value_text
from rkhs_ref.testing.solvers.answers import Answer, query_points
from rkhs_ref.testing.solvers.tolerance import Tolerance, mean_loss

# An excess of this many tolerances is an error ten times what the tolerance allows.
_FAR_OFF = 100


@dataclass(frozen=True)
class Refutation:
    # About J − J*, and that divided by what the tolerance allows.
    excess: float
    severity: float
    observed: dict[str, str]
    # Python that fails for this answer, given `problem` and `fit`.
    lines: list[str]
    # False if the answer is wrong in a way that no stopping rule explains.
    could_be_early: bool = True

    def between_rows(self) -> Self:
        """An iterate that is right at the rows has no reason to be far off between them."""
        return replace(self, could_be_early=self.severity < _FAR_OFF)


@dataclass(frozen=True)
class Oracle(ABC):
    problem: Problem
    tolerance: Tolerance

    @property
    @abstractmethod
    def minimum(self) -> Fraction:
        """At least J*."""

    @property
    @abstractmethod
    def coef(self) -> FloatArray:
        """The minimiser's, in floats."""

    @property
    @abstractmethod
    def optimum(self) -> FloatArray:
        """The minimiser's values at `query_points`, in floats."""

    @abstractmethod
    def refute(self, answer: Answer) -> Refutation | None: ...

    def at(self, rtol: float, atol: float | None) -> Self:
        """The same at another tolerance, with no need to solve again."""
        other = replace(self, tolerance=Tolerance(rtol, atol, self.tolerance.precision))
        vars(other).update(vars(self) | vars(other))
        return other

    @property
    def atol(self) -> float:
        return self.tolerance.atol(self.problem)

    @property
    def allowed(self) -> float:
        """At least rtol·J* + atol."""
        return round_up(Fraction(self.tolerance.rtol) * self.minimum + Fraction(self.atol))

    @property
    def start(self) -> float:
        """J(0)."""
        return mean_loss(self.problem, 0.0)

    @cached_property
    def is_fair(self) -> bool:
        """Whether any careful method in the solver's float type can reach the tolerance."""
        problem, precision = self.problem, self.tolerance.precision
        if problem.diagonal.max() > precision.condition * problem.lam:
            return False
        strict = self.tolerance.for_posing(problem)
        coef, fitted = self.coef, self.optimum[: len(problem.y)]
        allowed, K = self.at(strict.rtol, strict.given_atol).allowed, problem.kernel(problem.X)
        drift = precision.eps * (np.abs(K) @ np.abs(coef) + np.abs(fitted))
        if precision.name == "float32":
            # The points are rounded too.
            drift *= 1 + np.abs(problem.X).max()
        if not np.isfinite(drift).all():
            return False
        moved = np.maximum(*(problem.loss(problem.y, fitted + sign * drift) for sign in (1, -1)))
        cost = np.average(moved - problem.loss(problem.y, fitted), weights=problem.weights)
        if precision.headroom * (cost + problem.lam * np.abs(coef) @ drift) > allowed:
            return False
        # Adding δ‖coef‖² to J shrinks the part along an eigenvalue μ of K by δ/(λμ + δ).
        values, vectors = np.linalg.eigh(K)
        curvature = problem.lam * values.clip(0)
        delta = precision.regularisation * min(1.0, K.diagonal().max())
        lost = vectors.T @ coef * delta / (curvature + delta)
        return bool(3 * curvature @ lost**2 <= allowed)

    def by_least_objective(self, values: FloatArray, a: ExactArray) -> Refutation | None:
        """A lower bound on J(g + q) from its values p at the query points zᵢ alone.

        For any f = Σ aᵢ·k(zᵢ, ·) whose weights annul q, the intercept or the tail,
        ‖g‖² ≥ 2⟨f, g⟩ − ‖f‖² = 2·aᵀp − ‖f‖². The bound is tight when f is g.
        """
        limit, rows = self.minimum + Fraction(self.allowed), len(self.problem.y)
        for basis in (FLOAT, BALL):
            least = self._least_objective(values, a, basis)
            if least and least.upper <= limit:
                return None
            if least and least.lower > limit:
                break
        else:
            return None
        Z, shown = query_points(self.problem), slice(max(rows, len(a)))
        optimum = _to_digits_of(self.optimum[shown], self.problem.y)
        observed = {"Z": value_text(Z[shown])} if len(a) > rows else {}
        observed[f"predict({'Z' if observed else 'X'})"] = value_text(values[shown])
        lines = [
            f"Z, a = {array_source(Z)}, {array_source(nearest_floats(a))}",
            "p = np.ravel(fit(problem)(Z)).astype(float)[: len(a)]",
            f"loss = np.average(problem.loss(problem.y, p[:{rows}]), weights=problem.weights)",
            "least_J = loss + problem.lam * a @ (2 * p - problem.kernel(Z[: len(a)]) @ a)",
            f"assert least_J <= {round_up(limit)!r}",
        ]
        excess = round_down(least.lower - self.minimum)
        return self.by_excess(excess, observed | {"optimum": value_text(optimum)}, lines)

    def by_excess(self, excess: float, observed: dict[str, str], lines: list[str]) -> Refutation:
        # The bound on a J* of 0 is a rounding error.
        minimum = float(self.minimum) if self.minimum > self.problem.rounding_floor else 0.0
        rows = {
            "J*": f"{minimum:.7g}",
            "J - J*": f"at least {text_below(excess, 3)}; the tolerance is {self.allowed:.3g}",
        }
        return Refutation(excess, float(np.divide(excess, self.allowed)), observed | rows, lines)

    def _least_objective(self, values: FloatArray, a: ExactArray, basis: Basis) -> Bounds | None:
        problem, Z = self.problem, query_points(self.problem)[: len(a)]
        with basis.active() as reals:
            form, weights = problem.loss.dual_form(reals, problem.y), reals.of(problem.weights)
            losses = form.value(reals.of(problem.y) - reals.of(values[: len(problem.y)]))
            K, exact = problem.kernel.evaluate(Pairs(reals, Z, Z)), reals.of(a)
            squared_norm = (exact * (reals.of(values[: len(a)]) * 2.0 - K.matvec(exact))).sum()
            return ((weights * losses).sum() / weights.sum() + squared_norm * problem.lam).bounds()


def _to_digits_of(values: FloatArray, y: FloatArray) -> FloatArray:
    """Rounded at the largest target's seventh digit, so that rounding noise reads as 0."""
    return significant(np.where(np.abs(values) < 1e-7 * np.abs(y).max(), 0.0, values), 7)
