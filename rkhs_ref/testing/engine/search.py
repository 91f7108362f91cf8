"""Running rules on cases, and turning what they find into a report."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice
from typing import Any, Generic, TypeVar

import numpy as np

from rkhs_ref.testing.engine.calling import CallError, UnjudgedError
from rkhs_ref.testing.engine.case import C, Finding, Rule, Stage, Violation
from rkhs_ref.testing.engine.report import Failure, Report
from rkhs_ref.testing.engine.shrink import shrink, size
from rkhs_ref.testing.engine.text import snippet

Checker = TypeVar("Checker", bound=Callable[..., Report])

# The checks that every call of a subject takes part in.
CALL_RULES = {
    "exception": "raises an exception",
    "shape": "does not return real numbers in the right shape",
    "finite": "returns a number that is not finite",
}
NO_VALUES = "no call gave values to judge"
# For each function such as `check_kernel`, the IDs of its checks, given its options.
CHECK_IDS: dict[Callable[..., Report], Callable[[Mapping[str, Any]], list[str]]] = {}


def lists_checks(ids: Callable[[Mapping[str, Any]], list[str]]) -> Callable[[Checker], Checker]:
    """Gives a checker its pytest items, and runs it with NumPy's float warnings off."""

    def register(checker: Checker) -> Checker:
        quiet = np.errstate(all="ignore")(checker)
        CHECK_IDS[quiet] = ids
        return quiet

    return register


@dataclass
class Search(Generic[C]):
    # A sweep meets a fault at its faint edge, so this many more cases of its stage are tried.
    look_ahead: int = 24
    # The effort of shrinking: see `shrink`.
    attempts: int = 1500
    keep: float = 0.6
    # For each check so far: its finding, why it judged nothing, or None if it passed.
    results: dict[str, Finding[C] | str | None] = field(default_factory=dict)
    # For each of `CALL_RULES`, the first call that broke it in the lowest dimension.
    broken: dict[str, Finding[C]] = field(default_factory=dict)
    judged: int = 0
    # Why the last case that gave a reason went unjudged.
    reason: str = ""

    def run(self, check: str, stages: Iterable[Stage[C]] | str) -> None:
        """Record a check's result. A text in place of its stages is the reason to skip it."""
        before, self.reason = self.judged, ""
        if isinstance(stages, str):
            self.results[check] = stages
        else:
            self.results[check] = self.first(stages) or (
                None if self.judged > before else self.reason or NO_VALUES
            )

    def first(self, stages: Iterable[Stage[C]]) -> Finding[C] | None:
        """A confirmed violation, in the earliest stage that has one."""
        for rule, cases in stages:
            findings = map(partial(self.attempt, rule), cases)
            if first := next(filter(None, findings), None):
                later = filter(None, islice(findings, self.look_ahead))
                if _confirmed(clearest := max([first, *later], key=_clarity)):
                    return clearest
        return None

    def attempt(self, rule: Rule[C], case: C) -> Finding[C] | None:
        """Apply one rule to one case, and record a call that gave nothing to judge."""
        try:
            violation = rule(case)
        except CallError as error:
            rule, case = error.alone or (rule, case)
            earlier = self.broken.get(error.check)
            if earlier is None or case.tables[0].shape[1] < earlier.case.tables[0].shape[1]:
                breaks = partial(_breaks, error.check, rule)
                self.broken[error.check] = Finding(breaks, case, _as_violation(error))
            return None
        except UnjudgedError as error:
            self.reason = str(error) or self.reason
            return None
        self.judged += 1
        return Finding(rule, case, violation) if violation else None

    def report(
        self, *notes: str, hints: Callable[[str, Finding[C]], Iterable[str]] = lambda *_: ()
    ) -> Report:
        """Each finding shrunk, with what hints(check, finding) says of it."""
        results = dict.fromkeys(CALL_RULES) | self.broken | self.results
        return Report(
            tuple(self._failures(results, hints)),
            tuple(check for check, result in results.items() if result is None),
            {check: result for check, result in results.items() if isinstance(result, str)},
            notes,
        )

    def _failures(
        self, results: Mapping[str, object], hints: Callable[[str, Finding[C]], Iterable[str]]
    ) -> Iterator[Failure]:
        for check, first in results.items():
            if isinstance(first, Finding):
                quiet = replace(first, rule=partial(_quietly, first.rule))
                smallest = shrink(quiet, self.attempts, self.keep)
                found = replace(smallest, rule=first.rule) if _confirmed(smallest) else first
                case, violation = found.case, found.violation
                yield Failure(
                    check,
                    violation.message,
                    violation.witness or case.witness(),
                    violation.observed,
                    snippet([*case.setup(), *violation.lines]),
                    tuple(hints(check, found)),
                )


def _clarity(finding: Finding[C]) -> float:
    return finding.violation.severity / size(finding.case.tables)


def _confirmed(finding: Finding[C]) -> bool:
    return finding.violation.confirm is None or finding.violation.confirm()


def _as_violation(error: CallError) -> Violation:
    message = f"{error.function} {CALL_RULES[error.check]}"
    return Violation(1.0, message, {error.label or error.function: error.observed}, error.lines)


def _breaks(check: str, rule: Rule[C], case: C) -> Violation | None:
    try:
        rule(case)
    except CallError as error:
        return _as_violation(error) if error.check == check else None
    return None


def _quietly(rule: Rule[C], case: C) -> Violation | None:
    try:
        return rule(case)
    except UnjudgedError:
        return None
