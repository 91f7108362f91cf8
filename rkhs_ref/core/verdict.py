"""What a check returns."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

from rkhs_ref.core.arithmetic.basis import BasisName

Status: TypeAlias = Literal["proved", "refuted", "undecided"]


@dataclass(frozen=True)
class Verdict:
    """The answer to one exact question. It is true only when the claim is proved."""

    status: Status
    claim: str
    # The evidence in words, or why there is none.
    reason: str
    # What the answer trusts; None when there is no answer.
    basis: BasisName | None

    def __bool__(self) -> bool:
        return self.status == "proved"

    def __str__(self) -> str:
        basis = f" ({self.basis} basis)" if self.basis else ""
        return f"{self.status}{basis}\n  claim   {self.claim}\n  reason  {self.reason}"
