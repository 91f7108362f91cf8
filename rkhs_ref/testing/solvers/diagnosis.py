"""The nearby problem that a wrong answer is right for."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np

from rkhs_ref.core import inputs
from rkhs_ref.core.arithmetic.arrays import FloatArray, distinct_rows
from rkhs_ref.core.errors import InputError
from rkhs_ref.core.kernels.elementary import Constant
from rkhs_ref.core.losses import Absolute, EpsilonInsensitive, Hinge, Huber, Loss, Pinball, Squared
from rkhs_ref.core.problem import Problem
from rkhs_ref.testing.solvers.answers import Answer, Coefficients, Predictions
from rkhs_ref.testing.solvers.oracle import Oracle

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
    misreading: Misreading
    # A solver with the wrong λ can be inexact as well.
    rtol: float = 0.0

    def explains(self, oracle: Oracle, answer: Answer) -> bool:
        """Whether the oracle has nothing against the answer to the misread problem."""
        with suppress(InputError):
            problem, read = self.misreading(oracle.problem, answer)
            return (
                replace(oracle, problem=problem, rtol=max(oracle.rtol, self.rtol)).refute(read)
                is None
            )
        return False


def diagnose(evidence: Sequence[Solved], rtol: float) -> Diagnosis | None:
    """The first misreading that explains all these answers. One alone often fits several."""
    candidates = (replace(one, rtol=rtol) for one in _diagnoses(evidence[0][0].problem))
    return next((one for one in candidates if all(one.explains(*case) for case in evidence)), None)


def _diagnoses(example: Problem) -> Iterator[Diagnosis]:
    def posing(text: str, change: Callable[..., Problem], *extra: object) -> Diagnosis:
        return Diagnosis(text, lambda problem, answer: (change(problem, *extra), answer))

    for name, lam in _LAMS.items():
        yield posing(f"is optimal for {name}", _with_lam, lam)
    word = "without" if example.intercept else "with"
    yield posing(f"is optimal {word} an intercept", lambda p: replace(p, intercept=not p.intercept))
    yield Diagnosis("penalises an intercept, as if the kernel were k + 1", _penalised_intercept)
    yield Diagnosis("takes the mean target for the intercept", _centred)
    for text, weights in _WEIGHTS.items():
        yield posing(text, lambda p, new: replace(p, weights=new(p.weights)), weights)
        yield posing(f"{text}, with λ scaled by their sum", _reweighted, weights)
    for loss in _other_losses(example.loss):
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
        yield Diagnosis(f"returns {text}", _rescaled(factor))
    yield Diagnosis("returns the intercept with the wrong sign", _negated_intercept)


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


def _rescaled(factor: Callable[[Problem], float | FloatArray]) -> Misreading:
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
