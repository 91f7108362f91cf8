"""Telling a solver that stops early from a wrong one, and the tolerance that it reaches."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from rkhs_ref.core.arithmetic.interval import text_above
from rkhs_ref.testing.solvers.answers import Answer
from rkhs_ref.testing.solvers.oracle import Oracle, Refutation
from rkhs_ref.testing.solvers.tolerance import Tolerance

# An answer is near the optimum if it misses by this share of J*, or of the way down from J(0).
_NEAR_SHARE = 0.03
# Or by the loss of this error in each prediction: common stopping rules are absolute, at 1e-3.
_NEAR_ERROR = 3e-3
_DOUBLINGS = 4


class Miss(NamedTuple):
    oracle: Oracle
    answer: Answer
    refutation: Refutation

    @property
    def relative(self) -> float:
        """The excess as a share of J*, or of atol where J* is smaller."""
        scale = float(self.oracle.minimum) + self.oracle.atol
        return self.refutation.excess / scale if scale else math.inf

    @property
    def is_near(self) -> bool:
        loss, minimum = self.oracle.problem.loss, float(self.oracle.minimum)
        # The steepest rise of the loss from where it is 0, which for the hinge loss is at 1.
        edge = _NEAR_ERROR + getattr(loss, "epsilon", 0.0)
        absolute = float(loss([1.0, 1.0], [1 - edge, 1 + edge]).max())
        limit = _NEAR_SHARE * max(minimum, self.oracle.start - minimum) + absolute
        return self.refutation.could_be_early and self.refutation.excess <= limit


def reached(
    misses: Sequence[Miss], answers: Sequence[tuple[Oracle, Answer]], asked: Tolerance
) -> dict[str, float] | None:
    """Options at which all the answers pass: rtol, and atol where J* is too small to go by."""
    shares = [_share(miss) for miss in misses]
    options = {"rtol": max([asked.rtol, *(share for share in shares if share <= _NEAR_SHARE)])}
    if left := [miss.refutation.excess for miss in misses if _share(miss) > _NEAR_SHARE]:
        options["atol"] = max(left)
    # An excess that is found from predictions is only a lower bound, so this may take a few tries.
    for _ in range(_DOUBLINGS):
        options = {name: float(text_above(value, 1)) for name, value in options.items()}
        tolerance = options["rtol"], options.get("atol", asked.given_atol)
        if not any(oracle.at(*tolerance).refute(answer) for oracle, answer in answers):
            return options
        options = {name: 2 * value for name, value in options.items()}
    return None


def _share(miss: Miss) -> float:
    minimum = float(miss.oracle.minimum)
    return miss.refutation.excess / minimum if minimum > 0 else math.inf
