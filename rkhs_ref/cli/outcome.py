"""What a command reports, as text and as JSON."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

from rkhs_ref.core.arithmetic.interval import Interval
from rkhs_ref.oracle.verdict import Verdict

EXIT_STATUS = {"proved": 0, "passed": 0, "refuted": 1, "failed": 1, "error": 2, "undecided": 3}


@dataclass(frozen=True)
class Outcome:
    # A key of EXIT_STATUS.
    status: str
    text: str
    fields: Mapping[str, object]
    # For standard error.
    aside: str = ""

    @classmethod
    def of(cls, verdict: Verdict, **fields: object) -> Self:
        stated = {"claim": verdict.claim, "reason": verdict.reason, "basis": verdict.basis}
        return cls(verdict.status, str(verdict), stated | fields)

    def noting(self, *notes: str) -> Self:
        earlier = self.fields.get("notes")
        return replace(
            self,
            text="\n  note    ".join([self.text, *notes]),
            fields={
                **self.fields,
                "notes": [*(earlier if isinstance(earlier, list) else []), *notes],
            },
        )


def ends(interval: Interval[float]) -> dict[str, float]:
    return {"lower": interval.lower, "upper": interval.upper}
