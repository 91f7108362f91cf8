"""Judging a fitted scikit-learn model in one call."""

from dataclasses import replace
from typing import Any

from numpy.typing import ArrayLike

from rkhs_ref.conventions.sklearn_models import Fit, fits_from_sklearn
from rkhs_ref.conventions.sklearn_process import check_gaussian_process, is_gaussian_process
from rkhs_ref.core.decision import jointly
from rkhs_ref.core.errors import InputError
from rkhs_ref.core.problem import Problem
from rkhs_ref.oracle.judge import SolutionVerdict, check_solution
from rkhs_ref.oracle.verdict import Verdict
from rkhs_ref.runtime.progress import with_progress

_SEVERITY = ("proved", "undecided", "refuted")


def problem_from_sklearn(
    model: Any, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None
) -> Problem:
    """The problem that a fitted SVR, two-class SVC or one-target KernelRidge set out to solve."""
    fits = fits_from_sklearn(model, X, y, sample_weight)
    if len(fits) > 1:
        raise InputError(
            f"model solved {len(fits)} problems, but must have solved one; fits_from_sklearn gives "
            "them all"
        )
    return fits[0].problem


def check_sklearn(
    model: Any,
    X: ArrayLike | None = None,
    y: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
    rtol: float = 1e-6,
    atol: float | None = None,
    *,
    Z: ArrayLike | None = None,
) -> SolutionVerdict | Verdict:
    """`check_solution` for a fitted SVR, SVC or KernelRidge and what was passed to its `fit`.

    With several targets or pairs of classes the claim is about all, and the bounds are the worst's.
    A GaussianProcessRegressor holds its data. Its likelihood is judged, and its predictions at Z.
    """
    if is_gaussian_process(model):
        if sample_weight is not None:
            raise InputError("sample_weight is given, but a GaussianProcessRegressor takes none")
        return check_gaussian_process(model, X, y, Z, rtol, 0.0 if atol is None else atol)
    if X is None or y is None or Z is not None:
        raise InputError(
            "a model that is no GaussianProcessRegressor needs X and y, and takes no Z"
        )

    def judged(fit: Fit) -> SolutionVerdict:
        verdict = check_solution(fit.problem, fit.coef, fit.intercept, rtol, atol)
        claim = f"{verdict.claim}; J is that of {fit.problem}, with converted parameters rounded"
        return replace(verdict, claim=claim)

    fits = fits_from_sklearn(model, X, y, sample_weight)
    verdicts = [(fit.name, judged(fit)) for fit in with_progress(fits, "fits")]
    name, worst = max(verdicts, key=lambda x: (_SEVERITY.index(x[1].status), x[1].excess.upper))
    if len(verdicts) == 1:
        return worst
    claim = f"each of the model's {len(verdicts)} fits is within tolerance; for {name}, "
    decision = jointly([worst.decision, *(each.decision for _, each in verdicts)])
    reason = f"for {name}, {worst.reason}"
    return replace(worst, decision=decision, claim=claim + worst.claim, reason=reason)
