"""The oracle for least squares over f + q, where q is any polynomial of a degree and is free."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import chain, combinations_with_replacement
from typing import Any

import numpy as np
from flint import fmpq, fmpq_mat
from numpy.typing import NDArray

from rkhs_ref.core.arithmetic.arrays import ExactArray, FloatArray
from rkhs_ref.core.arithmetic.exact import objects, rationals
from rkhs_ref.core.arithmetic.ladder import FLOAT
from rkhs_ref.core.errors import InputError
from rkhs_ref.core.kernels.pairs import Pairs
from rkhs_ref.testing.engine.calling import UnjudgedError
from rkhs_ref.testing.solvers.answers import Answer, Predictions, query_points
from rkhs_ref.testing.solvers.oracle import Oracle, Refutation

# The points determine a polynomial well if its monomials have at most this condition number.
_CONDITION = 100.0


def monomials(X: NDArray[Any], degree: int) -> NDArray[Any]:
    """A column for each monomial of at most this degree, the constant first."""
    axes = range(X.shape[1])
    terms = chain(*(combinations_with_replacement(axes, each) for each in range(degree + 1)))
    return np.column_stack([X[:, list(term)].prod(axis=1) for term in terms])


def determines(X: FloatArray, degree: int) -> bool:
    """Whether a polynomial's values at these points fix it, by a safe margin."""
    P = monomials(X, degree)
    return P.shape[0] >= P.shape[1] and bool(np.linalg.cond(P) <= _CONDITION)


@dataclass(frozen=True)
class TailOracle(Oracle):
    """Any candidate bounds J* from above, so the linear solve here need not be trusted."""

    degree: int

    @cached_property
    def _candidate(self) -> list[FloatArray]:
        """The coefficients of f and of q. They solve W(Ka + Pβ − y) + λa = 0 and Pᵀa = 0."""
        problem, P = self.problem, monomials(self.problem.X, self.degree)
        (n, terms), shares = P.shape, (problem.weights / problem.weights.sum())[:, None]
        upper = [shares * problem.kernel(problem.X) + problem.lam * np.eye(n), shares * P]
        system = np.block([upper, [P.T, np.zeros((terms, terms))]])
        right = np.pad(shares[:, 0] * problem.y, (0, terms))
        return np.split(np.linalg.solve(system, right), [n])

    @property
    def coef(self) -> FloatArray:
        return self._candidate[0]

    @cached_property
    def optimum(self) -> FloatArray:
        (a, beta), Z = self._candidate, query_points(self.problem)
        f = self.problem.kernel(Z, self.problem.X) @ a
        return np.asarray(f + monomials(Z, self.degree) @ beta)

    @cached_property
    def minimum(self) -> Fraction:
        problem, P = self.problem, monomials(rationals(self.problem.X), self.degree)
        with FLOAT.active() as reals:
            a, weights = reals.of(self.coef), reals.of(problem.weights)
            f = problem.kernel.evaluate(Pairs(reals, problem.X, problem.X)).matvec(a)
            q = reals.of(rationals(P @ rationals(self._candidate[1])))
            losses = problem.loss.dual_form(reals, problem.y).value(reals.of(problem.y) - f - q)
            J = ((weights * losses).sum() / weights.sum() + (a * f).sum() * problem.lam).bounds()
        if J is None:
            raise UnjudgedError
        return J.upper

    def refute(self, answer: Answer) -> Refutation | None:
        if not isinstance(answer, Predictions):
            raise InputError("with tail_degree, fit must return a function predict(Z)")
        values, rows = answer.values, len(self.coef)
        at_rows = self.by_least_objective(values, self._annulling(self.coef))
        if at_rows or len(values) == rows:
            return at_rows
        weights = np.pad(self.coef, (0, len(values) - rows)) + self._step(values - self.optimum)
        found = self.by_least_objective(values, self._annulling(weights))
        return found and found.between_rows()

    def _step(self, errors: FloatArray) -> FloatArray:
        """The change of weights that raises the bound most, by one new point's error.

        Weights c that annul polynomials, times s, raise it by λ(2s·cᵀerrors − s²·cᵀKc).
        """
        Z, rows = query_points(self.problem), len(self.coef)
        P, K = monomials(Z, self.degree), self.problem.kernel(Z)
        C = np.hstack([-P[rows:] @ np.linalg.pinv(P[:rows]), np.eye(len(Z) - rows)])
        # Neither the rounding of a prediction nor that of cᵀKc may count.
        precision = self.tolerance.precision
        noise = precision.headroom * precision.eps * np.abs(C).sum(axis=1)
        size = np.abs(self.optimum).max() + (np.abs(K[:, :rows]) @ np.abs(self.coef)).max()
        misses = np.sign(C @ errors) * (np.abs(C @ errors) - noise * size).clip(0)
        steps = misses / ((C @ K * C).sum(axis=1).clip(0) + noise * np.abs(K).max())
        best = np.argmax(steps * misses)
        return np.asarray(steps[best] * C[best])

    def _annulling(self, weights: FloatArray) -> ExactArray:
        """The nearest weights that annul every polynomial exactly."""
        Z = query_points(self.problem)[: len(weights)]
        P = fmpq_mat(monomials(rationals(Z), self.degree).tolist())
        a = fmpq_mat(rationals(weights[:, None]).tolist())
        a -= P * (P.transpose() * P).solve(P.transpose() * a)
        return objects([fmpq(entry) for entry in a.entries()], weights.shape)
