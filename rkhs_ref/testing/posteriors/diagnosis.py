"""Naming the convention or the slip that would give a subject's wrong answers."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import TypeAlias

import numpy as np

from rkhs_ref.core.arithmetic.arrays import FloatArray
from rkhs_ref.testing.engine.calling import UnjudgedError
from rkhs_ref.testing.engine.shrink import significant
from rkhs_ref.testing.posteriors.case import PosedProcess
from rkhs_ref.testing.posteriors.expected import Expected, HonestRange
from rkhs_ref.testing.posteriors.problem import CONVENTIONS, Conventions

# Takes a case and the subject's answer, and undoes the slip.
Mend: TypeAlias = Callable[[PosedProcess, FloatArray], FloatArray]
_MOMENTS, _LIKELIHOOD = ("variance", "covariance"), ("log_likelihood",)


def _determinant(share: float, case: PosedProcess, answer: FloatArray) -> FloatArray:
    return answer + share * float(case.expected.cholesky.half_logarithms.sum())


# Slips that nobody would declare: the quantities that each touches, and how to undo it.
_SLIPS: dict[str, tuple[tuple[str, ...], Mend]] = {
    "the noise is added to every entry of the covariance, not only to its diagonal": (
        ("covariance",),
        lambda case, answer: answer - np.max(case.problem.noise),
    ),
    "the variance is divided by that of the targets, as if left in standardised units": (
        _MOMENTS,
        lambda case, answer: answer * (case.problem.y.var() or 1.0),
    ),
    "the variance is multiplied by that of the targets once too often": (
        _MOMENTS,
        lambda case, answer: answer / (case.problem.y.var() or 1.0),
    ),
    "the likelihood has ¼·ln det in place of ½·ln det": (_LIKELIHOOD, partial(_determinant, -0.5)),
    "the likelihood has ln det in place of ½·ln det": (_LIKELIHOOD, partial(_determinant, 1.0)),
    "the likelihood lacks the determinant": (_LIKELIHOOD, partial(_determinant, -1.0)),
}
_JITTER_EXPONENTS = np.arange(-16.0, 1.0)
# Past this, a jitter that fits one answer alone is more likely a coincidence.
_LARGEST_JITTER = 1e-3
# Trying every pair of conventions takes some fifty factorisations of each matrix.
_MAX_ROWS = 200


def diagnose(key: str, witness: PosedProcess, others: Sequence[PosedProcess]) -> Iterator[str]:
    """The simplest cause that explains the witness and the other answers too, if there is one."""
    if len(witness.problem.y) > _MAX_ROWS:
        return
    cases, declared = [witness, *others], witness.standard.conventions

    def explains(
        conventions: Conventions, some: Sequence[PosedProcess], mend: Mend | None = None
    ) -> bool:
        fits = [_fits(case, key, conventions, mend) for case in some[:1]]
        return fits == [True] and all(
            _fits(c, key, conventions, mend) is not False for c in some[1:]
        )

    singles = [{name} for name in CONVENTIONS]
    for names in [*singles, *map(set, itertools.combinations(CONVENTIONS, 2))]:
        conventions = replace(declared, names=declared.names ^ names)
        if explains(conventions, cases):
            causes = [
                CONVENTIONS[name] if name in conventions.names else f"{name!r} does not apply"
                for name in sorted(names)
            ]
            yield f"The answers are right if {', and '.join(causes)}."
            yield f"If that is meant, pass conventions={sorted(conventions.names)}."
            return
    for cause, (keys, mend) in _SLIPS.items():
        if key in keys and explains(declared, cases, mend):
            yield f"The answers are right if {cause}."
            return
    jitters = [
        j for j in _jitters(witness, key) if explains(replace(declared, jitter=j), [witness])
    ]
    for jitter in jitters:
        if explains(replace(declared, jitter=jitter), cases):
            yield f"The answers are right for a jitter of {jitter:g}."
            yield f"If that is meant, pass jitter={jitter:g}."
            return
    for jitter in [jitter for jitter in jitters if jitter <= _LARGEST_JITTER][:1]:
        yield f"This answer, but not all, is right for a jitter of {jitter:g} on the noise."


def _fits(case: PosedProcess, key: str, conventions: Conventions, mend: Mend | None) -> bool | None:
    """None if the case cannot tell."""
    with suppress(UnjudgedError):
        answer = mend(case, case.answer(key)) if mend else case.answer(key)
        right = _under(case, key, conventions)
        # Undoing a slip keeps the rounding of the larger number.
        spare = case.standard.rounding * np.abs(answer - case.answer(key))
        return bool(right._replace(allowance=right.allowance + spare).misses(answer).max() <= 1)
    return None


def _under(case: PosedProcess, key: str, conventions: Conventions) -> HonestRange:
    standard = replace(case.standard, conventions=conventions)
    return Expected(case.problem, standard).estimated(key, case.Z)


def _jitters(case: PosedProcess, key: str) -> Iterator[float]:
    """Short numbers near the jitter that gives the most wrong entry its value."""
    # At the top, this would slow every import of the package.
    from scipy.optimize import brentq

    answer, declared = case.answer(key), case.standard.conventions
    index = case.expected.estimated(key, case.Z).misses(answer).argmax()

    def miss(exponent: float) -> float:
        right = _under(case, key, replace(declared, jitter=10.0**exponent))
        return float((right.lower - answer).flat[index])

    if key in _MOMENTS:
        # A jitter that is added to the predictive variance too is much of what is wrong with it.
        excess = (answer - case.expected.estimated(key, case.Z).lower).flat[index]
        if excess > 0:
            yield from (10.0 ** np.floor(np.log10(excess)) * np.array([0.1, 1])).tolist()
    with suppress(UnjudgedError):
        for low, high in itertools.pairwise(_JITTER_EXPONENTS):
            if miss(low) * miss(high) <= 0:
                jitter = 10.0 ** brentq(miss, low, high, xtol=1e-6)
                yield from (float(significant(jitter, digits)) for digits in (1, 2, 3))
