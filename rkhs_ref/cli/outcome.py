"""What a command reports, as text and as JSON."""

from dataclasses import dataclass, replace
from typing import Any, Self

from rkhs_ref.core.arithmetic.interval import Interval
from rkhs_ref.oracle.verdict import Verdict

EXIT_STATUS = {"proved": 0, "passed": 0, "refuted": 1, "failed": 1, "error": 2, "undecided": 3}


@dataclass(frozen=True)
class Outcome:
    # A key of EXIT_STATUS.
    status: str
    text: str
    fields: dict[str, Any]

    @classmethod
    def of(cls, verdict: Verdict, **fields: Any) -> Self:
        stated = {"claim": verdict.claim, "reason": verdict.reason, "basis": verdict.basis}
        return cls(verdict.status, str(verdict), stated | fields)

    def noting(self, *notes: str) -> Self:
        return replace(
            self,
            text="\n  note    ".join([self.text, *notes]),
            fields=self.fields | {"notes": [*self.fields.get("notes", []), *notes]},
        )


def ends(interval: Interval[float]) -> dict[str, float]:
    return {"lower": interval.lower, "upper": interval.upper}
