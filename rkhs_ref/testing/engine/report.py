"""What the kit returns. It samples, so a report never says "proved"."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from rkhs_ref.testing.engine.text import counted, value_text


@dataclass(frozen=True, eq=False, repr=False)
class Failure:
    """One broken rule, with the smallest input found that breaks it."""

    # The check's stable ID.
    check: str
    message: str
    # The inputs by name, and `observed`: what came of them, in words.
    witness: Mapping[str, Any]
    observed: Mapping[str, str]
    # Python that fails in the same way, once the implementation is bound to the argument's name.
    snippet: str
    hints: tuple[str, ...] = ()

    def as_dict(self) -> dict[str, Any]:
        """The same in types that JSON holds."""
        witness = {name: _plain(value) for name, value in self.witness.items()}
        return vars(self) | {"witness": witness, "hints": list(self.hints)}

    def __str__(self) -> str:
        rows = {name: value_text(value) for name, value in self.witness.items()} | {**self.observed}
        width = max([8, *map(len, rows)])
        lines = [f"{name:{width}} {text}" for name, text in rows.items()]
        lines += [*self.hints, "To reproduce:", *(f"  {line}" for line in self.snippet.split("\n"))]
        return "\n  ".join([f"{self.check}: {self.message}", *lines])

    def __repr__(self) -> str:
        return f"<Failure {self.check}: {self.message}>"


@dataclass(frozen=True, eq=False, repr=False)
class Report:
    """Each check is in one of `failures`, `passed` and `skipped`. True if there is no failure."""

    failures: tuple[Failure, ...]
    passed: tuple[str, ...]
    # Why each of these checks judged nothing.
    skipped: Mapping[str, str] = field(default_factory=dict)
    notes: tuple[str, ...] = ()

    @property
    def ok(self) -> bool:
        return not self.failures

    @property
    def failed(self) -> dict[str, Failure]:
        """The failures by their check's ID."""
        return {failure.check: failure for failure in self.failures}

    def assert_ok(self) -> None:
        """Raise an `AssertionError` that holds the whole report, unless it is ok."""
        __tracebackhide__ = True
        if not self.ok:
            raise AssertionError(str(self))

    def as_dict(self) -> dict[str, Any]:
        return {
            "failures": [failure.as_dict() for failure in self.failures],
            "passed": list(self.passed),
            "skipped": dict(self.skipped),
            "notes": list(self.notes),
        }

    def __bool__(self) -> bool:
        return self.ok

    def __str__(self) -> str:
        lines = [self._headline()]
        if self.passed:
            lines.append(f"passed   {', '.join(self.passed)}")
        for reason in dict.fromkeys(self.skipped.values()):
            checks = [check for check, why in self.skipped.items() if why == reason]
            lines.append(f"skipped  {', '.join(checks)}: {reason}")
        lines += [f"note     {note}" for note in self.notes]
        return "\n\n".join([*map(str, self.failures), "\n  ".join(lines)])

    def __repr__(self) -> str:
        return f"<Report: {self._headline()}>"

    def _headline(self) -> str:
        checks = counted(len(self.failures) + len(self.passed), "check")
        if self.ok:
            return f"no fault found by {checks}"
        return f"{len(self.failures)} of {checks} failed: {', '.join(self.failed)}"


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return value.tolist()
    return value if isinstance(value, int | float | str | None) else repr(value)
