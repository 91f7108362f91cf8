"""What `check_solver` returns."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from rkhs_ref.testing.engine.report import Report


@dataclass(frozen=True, eq=False, repr=False)
class SolverReport(Report):
    # The number of problems that the solver declined.
    declined: int = 0
    # If any check fails by an early stop: the rtol, and any atol, at which those checks pass.
    reached: Mapping[str, float] | None = None

    def as_dict(self) -> dict[str, Any]:
        return super().as_dict() | {"declined": self.declined, "reached": self.reached}
