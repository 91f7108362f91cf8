"""The nearby problem that a wrong answer is right for."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import TypeAlias

import numpy as np

from rkhs_ref.core import inputs
from rkhs_ref.core.arithmetic.arrays import FloatArray, distinct_rows
from rkhs_ref.core.errors import InputError
from rkhs_ref.core.kernels.elementary import Constant
from rkhs_ref.core.losses import Absolute, EpsilonInsensitive, Hinge, Huber, Loss, Pinball, Squared
from rkhs_ref.core.problem import Problem
from rkhs_ref.testing.solvers.answers import (
    Answer,
    Coefficients,
    Predictions,
    predictions,
    query_points,
)
from rkhs_ref.testing.solvers.certified import CertifiedOracle
from rkhs_ref.testing.solvers.oracle import Oracle
from rkhs_ref.testing.solvers.tail import TailOracle

Solved: TypeAlias = tuple[Oracle, Answer]
Misreading: TypeAlias = Callable[[Problem, Answer], tuple[Problem, Answer]]

# λ, from the right λ, the number of rows n and the sum of the weights w.
_LAMS: dict[str, Callable[[float, int, float], float]] = {
    "λ/2": lambda lam, n, w: lam / 2,
    "2λ": lambda lam, n, w: 2 * lam,
    "λ/4": lambda lam, n, w: lam / 4,
    "4λ": lambda lam, n, w: 4 * lam,
    "λ/n, as if the losses were summed": lambda lam, n, w: lam / n,
    "λ/(2n)": lambda lam, n, w: lam / (2 * n),
    "2λ/n": lambda lam, n, w: 2 * lam / n,
    "nλ": lambda lam, n, w: n * lam,
    "2nλ": lambda lam, n, w: 2 * n * lam,
    "λ·(n − 1)/n": lambda lam, n, w: lam * (n - 1) / n,
    "λ·(n + 1)/n": lambda lam, n, w: lam * (n + 1) / n,
    "λ·n/Σw, as if the weights summed to n": lambda lam, n, w: lam * n / w,
    "λ·Σw/n": lambda lam, n, w: lam * w / n,
    "λ/Σw, as if the weights summed to 1": lambda lam, n, w: lam / w,
    "λ²": lambda lam, n, w: lam * lam,
    "√λ": lambda lam, n, w: math.sqrt(lam),
    "1/λ": lambda lam, n, w: 1 / lam,
}
_WEIGHTS: dict[str, Callable[[FloatArray], FloatArray]] = {
    "ignores the weights": np.ones_like,
    "is optimal for the squared weights": np.square,
    "is optimal for the roots of the weights": np.sqrt,
    "is optimal for the weights rounded down": np.floor,
    "takes a weight of 0 for 1": lambda w: np.where(w == 0, 1.0, w),
}


@dataclass(frozen=True)
class Diagnosis:
    # Completes "The solver …".
    text: str
    # Whether the answer is right for the problem as this fault reads it.
    fits: Callable[[Oracle, Answer], bool]
    # A solver with the wrong λ can be inexact as well.
    rtol: float = 0.0

    def explains(self, oracle: Oracle, answer: Answer) -> bool:
        rtol, atol = max(oracle.tolerance.rtol, self.rtol), oracle.tolerance.given_atol
        with suppress(InputError, np.linalg.LinAlgError):
            return self.fits(oracle.at(rtol, atol), answer)
        return False


def diagnose(evidence: Sequence[Solved], rtol: float) -> Diagnosis | None:
    """The first misreading that explains all these answers. One alone often fits several."""
    candidates = (replace(one, rtol=rtol) for one in _diagnoses(evidence[0][0]))
    return next((one for one in candidates if all(one.explains(*case) for case in evidence)), None)


def misread(text: str, misreading: Misreading) -> Diagnosis:
    """It fits if the oracle has nothing against the answer to the misread problem."""

    def fits(oracle: Oracle, answer: Answer) -> bool:
        problem, read = misreading(oracle.problem, answer)
        return replace(oracle, problem=problem).refute(read) is None

    return Diagnosis(text, fits)


def _diagnoses(oracle: Oracle) -> Iterator[Diagnosis]:
    def posing(text: str, change: Callable[..., Problem], *extra: object) -> Diagnosis:
        return misread(text, lambda problem, answer: (change(problem, *extra), answer))

    example = oracle.problem
    if isinstance(oracle, TailOracle):
        yield Diagnosis("fits no polynomial tail", partial(_has_tail, -1))
        for degree in range(oracle.degree):
            yield Diagnosis(f"fits a tail of degree {degree}", partial(_has_tail, degree))
    elif isinstance(example.loss, Squared) and not example.intercept:
        text = "subtracts the smoothing: it solves (K − nλI)a = y, for (K + nλI)a = y"
        yield Diagnosis(text, _subtracts)
    for name, lam in _LAMS.items():
        yield posing(f"is optimal for {name}", _with_lam, lam)
    word = "without" if example.intercept else "with"
    yield posing(f"is optimal {word} an intercept", lambda p: replace(p, intercept=not p.intercept))
    yield misread("penalises an intercept, as if the kernel were k + 1", _penalised_intercept)
    yield misread("takes the mean target for the intercept", _centred)
    for text, weights in _WEIGHTS.items():
        yield posing(text, lambda p, new: replace(p, weights=new(p.weights)), weights)
        yield posing(f"{text}, with λ scaled by their sum", _reweighted, weights)
    for loss in () if isinstance(oracle, TailOracle) else _other_losses(example.loss):
        yield posing(f"is optimal for the loss {loss!r}", lambda p, new: replace(p, loss=new), loss)
    yield posing("counts a repeated point once", _without_repeats, False)
    yield posing("counts a repeated row once", _without_repeats, True)
    yield posing("is optimal for the negated targets", lambda p: replace(p, y=-p.y))
    for text, factor in [
        ("twice the coefficients", lambda p: 2.0),
        ("half the coefficients", lambda p: 0.5),
        (
            "2λn times the coefficients, which are the dual variables",
            lambda p: 2 * p.lam * len(p.y),
        ),
        ("the coefficients times the targets", lambda p: p.y),
    ]:
        yield misread(f"returns {text}", rescaled(factor))
    yield misread("returns the intercept with the wrong sign", _negated_intercept)


def _has_tail(degree: int, oracle: Oracle, answer: Answer) -> bool:
    problem = replace(oracle.problem, intercept=degree >= 0)
    if degree > 0:
        return TailOracle(problem, oracle.tolerance, degree).refute(answer) is None
    return CertifiedOracle(problem, oracle.tolerance).refute(answer) is None


def _subtracts(oracle: Oracle, answer: Answer) -> bool:
    """A negative λ makes no problem, so the values are compared, to the root of the tolerance."""
    problem, n = oracle.problem, len(oracle.problem.y)
    K, shares = problem.kernel(query_points(problem), problem.X), problem.weights
    system = shares[:, None] * K[:n] - problem.lam * shares.sum() * np.eye(n)
    values = K @ np.linalg.solve(system, shares * problem.y)
    error = np.abs(predictions(problem, answer) - values).max()
    return bool(error <= math.sqrt(oracle.tolerance.rtol) * np.abs(values).max())


def _with_lam(problem: Problem, lam: Callable[[float, int, float], float]) -> Problem:
    return problem.with_lam(lam(problem.lam, len(problem.y), float(problem.weights.sum())))


def _reweighted(problem: Problem, new: Callable[[FloatArray], FloatArray]) -> Problem:
    other = replace(problem, weights=new(problem.weights))
    return other.with_lam(problem.lam * float(problem.weights.sum() / other.weights.sum()))


def _other_losses(loss: Loss) -> list[Loss]:
    others: list[Loss] = [Absolute(), Squared(), Pinball(), EpsilonInsensitive(), Huber(), Hinge()]
    if isinstance(loss, Pinball):
        others.append(Pinball(round(1 - loss.tau, 15) or 0.5))
    if isinstance(loss, EpsilonInsensitive):
        others += [EpsilonInsensitive(loss.epsilon * factor) for factor in (0.5, 2)]
    if isinstance(loss, Huber):
        others += [Huber(loss.delta * factor) for factor in (0.5, 2)]
    return [other for other in others if other != loss]


def _without_repeats(problem: Problem, with_targets: bool) -> Problem:
    rows = np.column_stack([problem.X, problem.y]) if with_targets else problem.X
    first = np.isin(np.arange(len(rows)), distinct_rows(rows)[0])
    return replace(problem, weights=problem.weights * first)


def _penalised_intercept(problem: Problem, answer: Answer) -> tuple[Problem, Answer]:
    if isinstance(answer, Coefficients):
        if not math.isclose(answer.intercept or 0.0, answer.coef.sum(), rel_tol=1e-6, abs_tol=1e-9):
            raise InputError("the intercept of k + 1 is the sum of the coefficients")
        answer = Coefficients(answer.coef, None)
    return replace(problem, kernel=problem.kernel + Constant(1.0), intercept=False), answer


def _centred(problem: Problem, answer: Answer) -> tuple[Problem, Answer]:
    mean = float(np.average(problem.y, weights=problem.weights))
    centred = replace(problem, y=problem.y - mean, intercept=False)
    if isinstance(answer, Predictions):
        return centred, Predictions(answer.values - mean)
    rest = 0.0 if math.isclose(answer.intercept or 0.0, mean, abs_tol=1e-12) else 1.0
    return centred, Coefficients(answer.coef, rest)


def rescaled(factor: Callable[[Problem], float | FloatArray]) -> Misreading:
    def misreading(problem: Problem, answer: Answer) -> tuple[Problem, Answer]:
        if isinstance(answer, Coefficients):
            answer = replace(answer, coef=answer.coef / factor(problem))
            inputs.float_array("coef", answer.coef)
        return problem, answer

    return misreading


def _negated_intercept(problem: Problem, answer: Answer) -> tuple[Problem, Answer]:
    if isinstance(answer, Coefficients) and answer.intercept:
        answer = replace(answer, intercept=-answer.intercept)
    return problem, answer
