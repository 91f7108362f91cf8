"""Choosing λ and the kernel's width from the data, as the command and the estimators do."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from rkhs_ref.core.kernels.base import Kernel
from rkhs_ref.core.problem import Problem
from rkhs_ref.oracle.cross_validation import CrossValidation, lam_scale, negligible_loss

# Larger tables are cross-validated on a sample of this many rows, which takes some seconds.
DEFAULT_MAX_ROWS = 5000
# The widths whose mixture is learned by default, as multiples of the data's spread.
MIXED_WIDTHS = (0.25, 0.5, 1.0, 2.0, 4.0)
# At this many times the data's spread, a smooth kernel already acts as a polynomial.
_WIDEST = 16
# Another width is worth trying only if the last one gained this share of the loss.
_WORTHWHILE = 0.005
# A width that removes less than this share of the constant's loss may have missed the signal.
_LEARNED = 0.2
# Nothing can be held out of a single row; at this many times λ's scale, the fit all but meets it.
_SINGLE_ROW_LAM = 1e-3


class Selection(NamedTuple):
    # With the chosen kernel and λ.
    problem: Problem
    # One for each width that was tried, the chosen one first. A single row gives none.
    scores: list[CrossValidation]


def select(
    problem: Problem,
    score: Callable[[Problem], CrossValidation],
    widened: Callable[[float], Kernel] | None = None,
) -> Selection:
    """`widened(c)` is the problem's kernel at c times its width, which is the data's spread.

    The width is halved, and then doubled, for as long as that lowers the held-out loss.
    """
    X, weights = problem.X, problem.weights
    if (weights > 0).sum() < 2:
        return Selection(problem.with_lam(lam_scale(problem) * _SINGLE_ROW_LAM), [])

    scores = [score(problem)]
    # About the distance between neighbouring points, below which a kernel only memorises.
    narrowest = len(np.unique(X[weights > 0], axis=0)) ** (-1 / X.shape[1]) / 2
    for step in (0.5, 2.0):
        factor = step
        while widened and narrowest <= factor <= _WIDEST:
            if (least := min(each.loss for each in scores)) <= negligible_loss(problem):
                break
            scores.append(score(problem.with_kernel(widened(factor))))
            gained = scores[-1].loss < (1 - _WORTHWHILE) * least
            # Finer detail can hide from several widths in a row, so go on in longer strides.
            hidden = step < 1 and least > (1 - _LEARNED) * scores[0].losses[0]
            if not (gained or hidden):
                break
            factor *= step if gained else step**2
        # A narrower kernel that is far better leaves no need to try wider ones.
        if min(each.loss for each in scores) < (1 - _LEARNED) * scores[0].loss:
            break
    scores.sort(key=lambda each: each.loss)
    return Selection(problem.with_kernel(scores[0].kernel).with_lam(scores[0].lam), scores)
