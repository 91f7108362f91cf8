"""What a solver's answers must satisfy, whatever kernel and λ it really uses."""

import math
from dataclasses import replace

import numpy as np

from rkhs_ref.core.arithmetic.arrays import FloatArray
from rkhs_ref.core.losses import Squared
from rkhs_ref.core.problem import Problem
from rkhs_ref.testing.engine.calling import CallError
from rkhs_ref.testing.engine.case import Violation
from rkhs_ref.testing.engine.differences import Side, difference
from rkhs_ref.testing.solvers.answers import Fit, ask, predictions, query_points
from rkhs_ref.testing.solvers.case import Posed
from rkhs_ref.testing.solvers.problems import Family
from rkhs_ref.testing.solvers.scope import Data, Scope
from rkhs_ref.testing.solvers.solver import Solver
from rkhs_ref.testing.solvers.tail import determines, monomials
from rkhs_ref.testing.solvers.tolerance import mean_loss

_MOST_REPEATS = 9
_EXCUSE = "the tolerance explains"


def predicted(fit: Fit, problem: Problem) -> FloatArray:
    """For snippets: the values at the problem's points, and then at some new ones."""
    return predictions(problem, ask(fit, problem)[0])


def repeated(problem: Problem) -> Problem:
    """Each row as often as its weight says."""
    counts = problem.weights.astype(int)
    X, y = problem.X.repeat(counts, axis=0), problem.y.repeat(counts)
    return replace(problem, X=X, y=y, weights=np.ones(len(y)))


def has_whole_weights(case: Posed) -> bool:
    weights = case.problem.weights
    is_whole = np.isin(weights, np.arange(1, _MOST_REPEATS + 1)).all()
    return bool(is_whole and len(weights) < weights.sum() <= case.scope.sizes[-1])


def weights_are_repeats(solver: Solver, case: Posed) -> Violation | None:
    """Both problems have the same J, so two good answers lie near the same minimiser."""
    problem, counts = case.problem, case.problem.weights.astype(int)
    twin = replace(case, problems=[repeated(problem)])
    weighted = predictions(problem, solver.ask(case)[0])[: len(counts)]
    rows = np.cumsum(counts) - 1
    try:
        by_repeats = predictions(twin.problem, solver.ask(twin)[0])[rows]
    except CallError as error:
        raise replace(error, alone=(lambda one: _answers(solver, one), twin)) from error.__cause__
    tolerance = case.scope.tolerance
    excess = tolerance.rtol * mean_loss(problem, 0.0) + tolerance.atol(problem)
    allowance = 2 * _reach(problem, excess)
    sources = [
        "predicted(fit, problem)[:len(y)]",
        f"predicted(fit, repeated(problem))[{rows.tolist()}]",
    ]
    labels = ["with weights", "with repeated rows"]
    if problem.intercept and not isinstance(problem.loss, Squared):
        # The best intercept need not be unique.
        weighted, by_repeats = weighted - weighted[0], by_repeats - by_repeats[0]
        sources = [f"(p := {source}) - p[0]" for source in sources]
        labels = [f"f(x) - f(X[0]) {label}" for label in labels]
        allowance *= 2
    index = [int(np.abs(weighted - by_repeats).argmax())]
    setup = [f"from {__name__} import predicted, repeated"]
    first = Side.at(sources[0], weighted, index, labels[0], setup)
    second = Side.at(sources[1], by_repeats, index, labels[1])
    message = "a whole weight and a repeated row give different fits"
    return difference(message, first, second, allowance, _EXCUSE)


def has_polynomial_targets(case: Posed) -> bool:
    problem, degree = case.problem, case.scope.degree
    if not determines(problem.X[problem.weights > 0], degree):
        return False
    errors = _polynomial(problem, degree)[0][: len(problem.y)] - problem.y
    return bool(np.abs(errors).max() < 1e-12 * np.abs(problem.y).max())


def reproduces_polynomials(solver: Solver, case: Posed) -> Violation | None:
    """If the targets lie on a polynomial of the tail, that is the minimiser, and J* is 0."""
    problem = case.problem
    expected, amplification = _polynomial(problem, case.scope.degree)
    values = predictions(problem, solver.ask(case)[0])
    # The answer's tail is fixed by the rows, where it is off by the residual and by f.
    tolerance = case.scope.tolerance
    rounding = tolerance.precision.headroom * tolerance.precision.eps * np.abs(expected).max()
    excess, slope = tolerance.atol(problem), float(problem.loss([0.0, 0.0], [-1.0, 1.0]).min())
    residual = excess * len(problem.y) / slope
    reach = max(residual, math.sqrt(residual)) + math.sqrt(excess * _peak(problem) / problem.lam)
    allowances = (1 + amplification) * (reach + rounding)
    index = int((np.abs(values - expected) / allowances).argmax())
    label = f"the fit at {query_points(problem)[index].tolist()}"
    setup = [f"from {__name__} import predicted"]
    first = Side(label, float(values[index]), f"predicted(fit, problem)[{index}]", setup)
    second = Side("the polynomial", float(expected[index]))
    message = "targets that lie on a polynomial of the tail are not reproduced"
    return difference(message, first, second, allowances[index], _EXCUSE)


def _answers(solver: Solver, case: Posed) -> None:
    solver.ask(case)


def _reach(problem: Problem, excess: float) -> float:
    """How far a fitted value can be from the minimiser's, up to an intercept, if J − J* ≤ excess.

    For the squared loss, J − J* is at least the mean squared difference. It is always at least
    λ‖g − f̂‖².
    """
    if isinstance(problem.loss, Squared):
        return math.sqrt(excess * problem.weights.sum() / problem.weights.min())
    return math.sqrt(excess * problem.diagonal.max() / problem.lam)


def _peak(problem: Problem) -> float:
    return float(problem.kernel.diag(query_points(problem)).max())


def _polynomial(problem: Problem, degree: int) -> tuple[FloatArray, FloatArray]:
    """At the query points: the targets' polynomial, and the factor on an error in the targets."""
    P = monomials(query_points(problem), degree)
    fitting = P @ np.linalg.pinv(P[: len(problem.y)])
    return fitting @ problem.y, np.abs(fitting).sum(axis=1)


def _whole_weights(scope: Scope, rng: np.random.Generator, data: Data, turn: int) -> Data:
    """Small weights, or one heavy row, which moves any statistic of the data that ignores it."""
    weights = rng.permutation(np.resize([3.0, 1.0, 2.0], len(data.y)))
    if turn % 2:
        heavy = np.clip(scope.sizes[-1] - len(data.y) + 1, 1, _MOST_REPEATS)
        weights = np.where(data.X[:, 0] == data.X[:, 0].max(), heavy, 1.0)
    return data._replace(weights=weights)


def _on_polynomial(scope: Scope, rng: np.random.Generator, data: Data, turn: int) -> Data:
    """A constant, which is the easiest to shrink, or a polynomial of the whole degree."""
    P = monomials(data.X, scope.degree if turn % 3 == 2 or turn > 5 else 0)
    return data._replace(y=np.round(P @ rng.choice([-2.0, 1.0, 5.0], P.shape[1]), 12))


REPEATS = Family("", _whole_weights, 12, (1e-2, 1.0), (2, 8), ["weights", "unique fit"])
POLYNOMIALS = Family(
    "", _on_polynomial, 12, (1e-1, 1.0), (3, 30), ["tail", "real targets", "no tube"]
)
