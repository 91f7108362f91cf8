"""Deciding whether someone's numbers are within a tolerance of enclosed ones."""

from rkhs_ref.core.arithmetic.arrays import FloatArray
from rkhs_ref.core.arithmetic.bounded import Bounded
from rkhs_ref.core.arithmetic.ladder import FLOAT
from rkhs_ref.core.decision import Decision


def decide_closeness(errors: Bounded, allowed: FloatArray) -> Decision | None:
    """On the claim that every |error| is at most what is allowed."""
    with FLOAT.active():
        lower, upper = errors.abs().interval()
    if (upper <= allowed).all() or (lower > allowed).any():
        return Decision(bool((upper <= allowed).all()), FLOAT.name)
    return None
