"""Problems too hard to ask for the optimum. An error will do, but nonsense will not."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction

import numpy as np

from rkhs_ref.core.arithmetic.exact import round_down
from rkhs_ref.core.arithmetic.interval import text_below
from rkhs_ref.core.arithmetic.ladder import BALL, FLOAT
from rkhs_ref.core.certify.excess import enclose_objective
from rkhs_ref.core.problem import Problem
from rkhs_ref.testing.engine.calling import CallError, UnjudgedError
from rkhs_ref.testing.engine.case import Violation
from rkhs_ref.testing.engine.text import array_source, rounded_up, value_text
from rkhs_ref.testing.solvers.answers import Answer, Coefficients, Fit, ask, query_points
from rkhs_ref.testing.solvers.case import Posed
from rkhs_ref.testing.solvers.certified import coefficient_texts
from rkhs_ref.testing.solvers.problems import Family
from rkhs_ref.testing.solvers.scope import Data, Scope
from rkhs_ref.testing.solvers.solver import Solver
from rkhs_ref.testing.solvers.tail import determines
from rkhs_ref.testing.solvers.tolerance import mean_loss

# J may exceed J(0) by this share, which is ten times what rounding costs where that is judged.
_SLACK = 0.01
# Below the usual values of λ. Each is used with a solver that was not limited to others.
TINY_LAMS = (1e-16, 1e-12, 1e-10, 1e-8, 1e-6)


def _close_pairs(scope: Scope, rng: np.random.Generator, data: Data, turn: int) -> Data:
    """Ordinary points, crowded ones, or one that all but repeats another, with another target."""
    X = np.round(data.X / (1, 100, 1)[turn // 3 % 3], 4)
    if turn // 3 % 3 == 2:
        X[-1] = np.round(X[0] + 1e-6, 6)
    return data._replace(X=X)


def _far_off(scope: Scope, rng: np.random.Generator, data: Data, turn: int) -> Data:
    """Moved far from 0, or spread as far, as unscaled features are."""
    size = (100, 300, 1e3, 1e4, 1e6)[turn // 3 % 5]
    return data._replace(X=np.round(data.X * size if turn // 15 % 2 else data.X + size, 2))


HARD = {
    "ill-conditioned": Family("on an ill-conditioned problem", _close_pairs, 18, (1e-300, 1e-6)),
    "far-off": Family("with points very far from 0", _far_off, 24, (1e-3, 0.1), (2, 8)),
}


def hard_cases(scope: Scope, check: str) -> Iterator[Posed]:
    """The smallest first, as a stall is slow to shrink."""
    problems = sorted(HARD[check].problems(scope, check), key=lambda one: one[0].X.size)
    cases = (Posed(scope, one, _is_in_range, is_hard=True) for one in problems)
    return filter(_is_in_range, cases)


def survives(solver: Solver, check: str, case: Posed) -> Violation | None:
    try:
        (answer,) = solver.ask(case)
    except CallError as error:
        if error.check != "finite":
            return None
        message = f"the answer is not finite {HARD[check].where}, and there is no error"
        lines = [f"from {__name__} import is_finite_or_raises"]
        lines.append("assert is_finite_or_raises(fit, problem)")
        return Violation(1.0, message, {error.label: error.observed}, lines)
    found = _worse_than_zero(case, answer) if _can_beat_zero(case) else None
    return found and replace(found, message=f"{found.message} {HARD[check].where}")


def is_finite_or_raises(fit: Fit, problem: Problem) -> bool:
    """For snippets."""
    try:
        ask(fit, problem)
    except UnjudgedError as error:
        return not (isinstance(error, CallError) and error.check == "finite")
    return True


def _is_in_range(case: Posed) -> bool:
    """Whether the solver's floats can hold the product of any two of the problem's numbers."""
    largest = np.finfo(case.scope.tolerance.precision.name).max ** 0.5
    return bool(max(case.problem.diagonal.max(), 1.0) / min(case.problem.lam, 1.0) < largest)


def _can_beat_zero(case: Posed) -> bool:
    """Whether any backward stable method does.

    Its K is off by about n·eps·k(x, x), and the coefficients sum to about slope/λ, so J moves by
    about n·eps·k(x, x)/λ of J(0).
    """
    problem, scope = case.problem, case.scope
    if not scope.reference or (scope.degree and not determines(problem.X, scope.degree)):
        return False
    share = len(problem.y) * scope.tolerance.precision.eps * problem.diagonal.max() / problem.lam
    start = mean_loss(problem, 0.0)
    return bool(10 * share <= _SLACK * min(start, 1.0))


def _worse_than_zero(case: Posed, answer: Answer) -> Violation | None:
    problem, tolerance = case.problem, case.scope.tolerance
    start = mean_loss(problem, 0.0)
    limit = rounded_up(start * (1 + max(_SLACK, tolerance.rtol)) + tolerance.atol(problem))
    if isinstance(answer, Coefficients):
        least = _least_objective(problem, answer, limit)
        lines, observed, arguments = coefficient_texts(answer)
        lines.append(f"least_J = check_solution(problem, {arguments}).objective.lower")
    else:
        # J is at least the mean loss. The slack dwarfs that sum's rounding.
        values = answer.values[: len(problem.y)]
        least, observed = mean_loss(problem, values), {"predict(X)": value_text(values)}
        lines = [
            f"p = np.ravel(fit(problem)({array_source(query_points(problem))}))[: len(y)]",
            "least_J = np.average(problem.loss(y, p), weights=problem.weights)",
        ]
    if not least > limit:
        return None
    observed["J"] = f"at least {text_below(least, 3)}; the zero function has {start:.3g}"
    lines.append(f"assert least_J <= {limit!r}")
    return Violation(least / limit, "the answer is worse than the zero function", observed, lines)


def _least_objective(problem: Problem, answer: Coefficients, limit: float) -> float:
    """A lower bound on J, tight enough to be held against the limit."""
    least, intercept = Fraction(0), answer.intercept if problem.intercept else None
    for basis in (FLOAT, BALL):
        if objective := enclose_objective(problem, answer.coef, intercept or 0.0, basis):
            least = objective.bounds.lower
            if not least <= limit < objective.bounds.upper:
                break
    return round_down(least)
