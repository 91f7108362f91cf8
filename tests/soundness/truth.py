"""The exact answers to a small problem, for any kernel."""

from fractions import Fraction
from functools import cached_property
from types import SimpleNamespace

import definitions as exact
import mpmath
from kernels import formulas

import rkhs_ref as rk

# Irrational kernel values are known to 220 bits, so J is surely known to this share of its terms.
_SURE = Fraction(1, 2**160)


class Truth:
    def __init__(self, problem):
        kernel, rows = problem.kernel, range(len(problem.y))
        self.problem, self._doubt = problem, 0
        if not isinstance(kernel, rk.Linear | rk.Polynomial | rk.Precomputed):
            # The definitions look a precomputed kernel's values up, and take fractions there.
            table = object.__new__(rk.Precomputed)
            vars(table).update(matrix=_gram(kernel, problem.X), shift=0)
            stated = vars(problem) | {"kernel": table, "X": [[i] for i in rows]}
            self.problem, self._doubt = SimpleNamespace(**stated), _SURE

    def objective(self, coef, intercept):
        return exact.objective(self.problem, coef, intercept)

    def doubt(self, value):
        """How far an objective near `value` may be off, for the rounding of the kernel values."""
        return self._doubt * (value + self.objective([0] * len(self.problem.y), 0))

    @cached_property
    def optimum(self):
        """J*, optimal coefficients, and the ends of the interval of optimal intercepts."""
        return exact.minimiser(self.problem)

    def assert_in_band(self, band):
        _, coef, intercepts = self.optimum
        fitted = exact.values(self.problem.kernel, self.problem.X, coef, self.problem.X)
        doubt = self._doubt * 2**40 * max(map(abs, exact.fractions([*self.problem.y, *fitted])))
        for lower, value, upper in zip(
            band.lower.tolist(), fitted, band.upper.tolist(), strict=True
        ):
            assert lower <= value + min(intercepts) + doubt, "the band starts too high"
            assert upper >= value + max(intercepts) - doubt, "the band ends too low"


def _gram(kernel, X):
    """Cut to a grid, which keeps the fractions short. A ridge repairs it if that spoils PSD."""
    values, rows = formulas.matrix(kernel, X, X), range(len(X))
    step = mpmath.frexp(max(values[i][i] for i in rows))[1] - 260
    K = [[int(mpmath.ldexp(values[min(i, j)][max(i, j)], -step)) for j in rows] for i in rows]
    ridge = 0 if exact.is_psd(list(map(exact.fractions, K))) else 2**50
    return {(i, j): (K[i][j] + ridge * (i == j)) * Fraction(2) ** step for i in rows for j in rows}
