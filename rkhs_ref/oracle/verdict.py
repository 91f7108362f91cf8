"""What a check returns: the core's decision, with the question and the evidence in words."""

from dataclasses import dataclass
from decimal import ROUND_DOWN
from fractions import Fraction

from rkhs_ref.core.arithmetic.exact import number_text
from rkhs_ref.core.arithmetic.ladder import BasisName
from rkhs_ref.core.decision import Decision, Status


@dataclass(frozen=True, repr=False)
class Verdict:
    """The answer to one exact question. It is true only when the claim is proved."""

    decision: Decision | None
    claim: str
    # The evidence in words, or why there is none.
    reason: str

    @property
    def status(self) -> Status:
        return self.decision.status if self.decision else "undecided"

    @property
    def basis(self) -> BasisName | None:
        """What the answer trusts; None when there is no answer."""
        return self.decision.basis if self.decision else None

    def __bool__(self) -> bool:
        return self.status == "proved"

    def __str__(self) -> str:
        basis = f" ({self.basis} basis)" if self.basis else ""
        return f"{self.status}{basis}\n  claim   {self.claim}\n  reason  {self.reason}"

    def __repr__(self) -> str:
        return f"<Verdict: {self}>"


def tolerance_text(value: Fraction | float) -> str:
    """In full if that is short, else cut off by "…". Rounding would state another claim."""
    exact = Fraction(value)
    short = number_text(exact)
    if exact in (Fraction(short), float(short)):
        return short
    digits, mark, exponent = number_text(exact, 3, ROUND_DOWN).partition("e")
    whole, _, decimals = digits.partition(".")
    shown = len((whole + decimals).lstrip("0"))
    return f"{whole}.{decimals}{'0' * (3 - shown)}…{mark}{exponent}"
