"""The six losses. Each is max over u in [lo, hi] of u·r − ε|u| − q·u²/2, with r = y − prediction.

That one form gives them one dual, one solver and one checker.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import reduce
from typing import Generic

import numpy as np
from numpy.typing import ArrayLike

from rkhs_ref.core import frames, inputs
from rkhs_ref.core.arithmetic.arrays import FloatArray
from rkhs_ref.core.arithmetic.floats import Floats
from rkhs_ref.core.arithmetic.ladder import Basis, climb
from rkhs_ref.core.arithmetic.reals import R
from rkhs_ref.core.errors import InputError
from rkhs_ref.core.parameters import Parametrised, parameter


@dataclass(frozen=True)
class DualForm(Generic[R]):
    """A loss as max over u in the box of u·r − ε|u| − q·u²/2.

    The box holds 0; None is the whole line, and needs q. An absent ε or q is 0, and no loss has
    both.
    """

    box: tuple[R, R] | None
    epsilon: R | None = None
    curvature: R | None = None

    def __post_init__(self) -> None:
        if self.epsilon is not None and self.curvature is not None:
            raise InputError("A loss's dual form has both ε and q, but may have only one of them")
        if self.box is None and self.curvature is None:
            raise InputError("A loss's dual form has neither a box nor q, so the loss is infinite")

    @property
    def parts(self) -> list[R]:
        return [part for part in (*(self.box or ()), self.epsilon, self.curvature) if part]

    def last_bend(self) -> R:
        """The |r| from which on a loss with a box is linear."""
        if self.box is None:
            raise ValueError("a loss without a box is nowhere linear")
        if self.curvature is None:
            return self.epsilon or self.box[0].of(0.0)
        return self.box[1].maximum(-self.box[0]) * self.curvature

    def clip(self, u: R) -> R:
        return u if self.box is None else u.maximum(self.box[0]).minimum(self.box[1])

    def value(self, r: R) -> R:
        """loss(r)."""
        return self.shortfall(r.of(0.0), r)

    def minorant(self, u: R, r: R) -> R:
        """u·r − ε|u| − q·u²/2, which is at most loss(r) for u in the box."""
        return self._gain(u.of(0.0), u, r)

    def shortfall(self, u: R, r: R) -> R:
        """loss(r) − minorant(u, r)."""
        gains = [self._gain(u, best, r) for best in self._maximisers(r)]
        return reduce(lambda left, right: left.maximum(right), gains)

    def _maximisers(self, r: R) -> list[R]:
        """Points of the box among which one attains the maximum."""
        if self.curvature is not None:
            return [self.clip(r / self.curvature)]
        ends = list(self.box or ())
        return ends if self.epsilon is None else [*ends, r.of(0.0)]

    def _gain(self, u: R, v: R, r: R) -> R:
        """minorant(v, r) − minorant(u, r), factored so that r's error is multiplied by v − u."""
        slope = r if self.curvature is None else r - (v + u) * self.curvature * 0.5
        gain = (v - u) * slope
        return gain if self.epsilon is None else gain - self.epsilon * (v.abs() - u.abs())


class Loss(Parametrised, ABC):
    """A convex loss. Losses are immutable."""

    @abstractmethod
    def dual_form(self, reals: type[R], y: FloatArray) -> DualForm[R]:
        """The form for each target, which may depend on that target alone."""

    def check_hypotheses(self, y: FloatArray) -> None:
        """Raise `InputError` unless lo ≤ 0 ≤ hi, ε ≥ 0 and q > 0, as the gap theorem needs."""

        def hold(basis: Basis) -> bool:
            with basis.active() as reals:
                form = self.dual_form(reals, y)
                signs = [-form.box[0], form.box[1]] if form.box else []
                signs += [form.epsilon] if form.epsilon else []
                signs += [1.0 / form.curvature] if form.curvature else []
                return all(each.is_non_negative().all() for each in signs)

        if not any(climb(hold, len(y))):
            raise InputError(
                f"The dual form of {type(self).__name__} must have a box that holds 0, ε ≥ 0 and "
                "q > 0, but that could not be shown"
            )

    def check_targets(self, y: FloatArray) -> None:
        """Raise `InputError` if this loss is not defined for one of the targets."""

    def __call__(self, y: ArrayLike, prediction: ArrayLike) -> FloatArray:
        """The loss of each prediction, in floats."""
        frames.require_rows(y=y, prediction=prediction)
        targets, predicted = (
            inputs.float_array("y", y),
            inputs.float_array("prediction", prediction),
        )
        if targets.ndim and predicted.ndim and targets.shape != predicted.shape:
            raise InputError(
                f"prediction has shape {predicted.shape}, but must have y's shape {targets.shape}"
            )
        self.check_targets(targets)
        return self.dual_form(Floats, targets).value(Floats(targets - predicted)).values + 0.0


@dataclass(frozen=True)
class Absolute(Loss, name="Absolute"):
    """|r|."""

    def dual_form(self, reals: type[R], y: FloatArray) -> DualForm[R]:
        return DualForm((reals.of(-1.0), reals.of(1.0)))


def _level_check(name: str, value: object) -> float:
    level = inputs.real(name, value)
    if not 0 < level < 1:
        raise InputError(f"{name} is {level!r}, but must lie strictly between 0 and 1")
    return level


@dataclass(frozen=True)
class Pinball(Loss, name="Pinball"):
    """max(τr, (τ − 1)r), whose best constant is the τ-quantile."""

    tau: float = parameter("tau", _level_check, 0.5)

    def dual_form(self, reals: type[R], y: FloatArray) -> DualForm[R]:
        return DualForm((reals.of(self.tau) - 1.0, reals.of(self.tau)))


@dataclass(frozen=True)
class EpsilonInsensitive(Loss, name="EpsilonInsensitive"):
    """max(0, |r| − ε)."""

    epsilon: float = parameter("epsilon", inputs.non_negative, 0.1)

    def dual_form(self, reals: type[R], y: FloatArray) -> DualForm[R]:
        return DualForm((reals.of(-1.0), reals.of(1.0)), epsilon=reals.of(self.epsilon))


@dataclass(frozen=True)
class Huber(Loss, name="Huber"):
    """r²/2 up to |r| = δ, then δ(|r| − δ/2)."""

    delta: float = parameter("delta", inputs.positive, 1.0)

    def dual_form(self, reals: type[R], y: FloatArray) -> DualForm[R]:
        return DualForm((reals.of(-self.delta), reals.of(self.delta)), curvature=reals.of(1.0))


@dataclass(frozen=True)
class Squared(Loss, name="Squared"):
    """r²."""

    def dual_form(self, reals: type[R], y: FloatArray) -> DualForm[R]:
        return DualForm(None, curvature=reals.of(0.5))


@dataclass(frozen=True)
class Hinge(Loss, name="Hinge"):
    """max(0, 1 − y·prediction) for y = ±1, which equals max(0, y·r)."""

    def dual_form(self, reals: type[R], y: FloatArray) -> DualForm[R]:
        return DualForm((reals.of(np.minimum(y, 0.0)), reals.of(np.maximum(y, 0.0))))

    def check_targets(self, y: FloatArray) -> None:
        inputs.require("y", y, np.abs(y) == 1, "must be 1 or -1 for the hinge loss")


LOSSES: tuple[type[Loss], ...] = (Absolute, Pinball, EpsilonInsensitive, Huber, Squared, Hinge)
