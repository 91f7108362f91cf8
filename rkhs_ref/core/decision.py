"""What a checker concludes. Only the core makes one, and a test holds the package to that."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

from rkhs_ref.core.arithmetic.environment import require_ieee_floats
from rkhs_ref.core.arithmetic.ladder import BasisName, weakest

Status: TypeAlias = Literal["proved", "refuted", "undecided"]


@dataclass(frozen=True)
class Decision:
    """A checker that cannot tell returns None instead."""

    holds: bool
    # The arithmetic that the conclusion trusts.
    basis: BasisName

    def __post_init__(self) -> None:
        require_ieee_floats()

    def bare(self) -> "Decision":
        """Without the evidence that a subclass carries."""
        return Decision(self.holds, self.basis)

    @property
    def status(self) -> Status:
        return "proved" if self.holds else "refuted"


def jointly(decisions: Sequence[Decision | None]) -> Decision | None:
    """On the claim that all of several claims hold."""
    made = [decision for decision in decisions if decision]
    if refutations := [decision for decision in made if not decision.holds]:
        return refutations[0]
    if len(made) < len(decisions):
        return None
    return Decision(True, weakest(*(decision.basis for decision in made)))
