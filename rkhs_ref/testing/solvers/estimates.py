"""Diagnoses with a number in them, such as λ times 1.1, which is estimated from a wrong answer."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from rkhs_ref.core.arithmetic.arrays import FloatArray
from rkhs_ref.core.errors import InputError
from rkhs_ref.core.losses import EpsilonInsensitive, Huber, Pinball, Squared
from rkhs_ref.core.problem import Problem
from rkhs_ref.testing.engine.shrink import significant
from rkhs_ref.testing.solvers.answers import Answer, Coefficients, Predictions, predictions
from rkhs_ref.testing.solvers.diagnosis import Diagnosis, Solved, misread
from rkhs_ref.testing.solvers.oracle import Oracle

_SECANT_STEPS = 5


class Fault(NamedTuple):
    """A misreading that depends on a number, and is none at `right`."""

    text: str
    misreading: Callable[[float, Problem, Answer], tuple[Problem, Answer]]
    right: float
    first_step: float


def estimate(clearest: Solved, evidence: Sequence[Solved], rtol: float) -> Diagnosis | None:
    """A fault, with as few digits as explain all these answers."""
    for fault in _faults(clearest[0].problem):
        with suppress(InputError, np.linalg.LinAlgError):
            change = _best_number(fault, *clearest) - fault.right
            for digits in (1, 2, 3) if change else ():
                number = float(significant(fault.right + significant(change, digits), 12))
                found = misread(fault.text.format(number), partial(fault.misreading, number))
                found = replace(found, rtol=rtol)
                if all(found.explains(*case) for case in [clearest, *evidence]):
                    return found
    return None


def _faults(example: Problem) -> Iterator[Fault]:
    loss = example.loss
    yield Fault("is optimal for {:.7g}·λ", lambda t, p, a: (p.with_lam(t * p.lam), a), 1, 0.1)
    yield Fault("returns {:.7g} times the optimum", _divided, 1, 0.1)
    if isinstance(loss, Squared):
        yield Fault("adds {:.7g} to the Gram matrix's diagonal", _with_jitter, 0, example.lam / 10)
    if isinstance(loss, Pinball | Huber | EpsilonInsensitive):
        (parameter,) = loss.declared_parameters()
        right = getattr(loss, parameter.attribute)
        yield Fault(
            f"is optimal for the loss {type(loss).__name__}({{:.7g}})",
            lambda t, p, a: (replace(p, loss=type(loss)(t)), a),
            right,
            -right / 10 or 0.1,
        )


def _divided(factor: float, problem: Problem, answer: Answer) -> tuple[Problem, Answer]:
    if not abs(factor) > 1e-6:
        raise InputError("0 times the optimum says nothing of it")
    if isinstance(answer, Predictions):
        return problem, Predictions(answer.values / factor)
    intercept = answer.intercept and answer.intercept / factor
    return problem, Coefficients(answer.coef / factor, intercept)


def _with_jitter(jitter: float, problem: Problem, answer: Answer) -> tuple[Problem, Answer]:
    """The diagonal gets λ·Σw/wᵢ, so more of it is a smaller weight at a larger λ."""
    ridge = problem.lam * problem.weights.sum()
    weights = problem.weights * ridge / (ridge + jitter * problem.weights)
    return replace(problem, weights=weights, lam=ridge / weights.sum()), answer


def _best_number(fault: Fault, oracle: Oracle, answer: Answer) -> float:
    """Secant steps on the least-squares distance between the answer and the optimum."""

    def errors(number: float) -> FloatArray:
        problem, read = fault.misreading(number, oracle.problem, answer)
        return predictions(problem, read) - replace(oracle, problem=problem).optimum

    last, number = fault.right, fault.right + fault.first_step
    last_errors = errors(last)
    for _ in range(_SECANT_STEPS):
        change = (now := errors(number)) - last_errors
        step = (last - number) * float(now @ change / (change @ change))
        if not abs(step) > 1e-6 * abs(number - fault.right):
            break
        # Each of these numbers is positive.
        last, last_errors, number = number, now, max(number + step, number / 10)
    return number
