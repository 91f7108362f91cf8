"""The solver under test, with a record of what it declined and where it stalled."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from rkhs_ref.testing.engine.calling import NoAnswerError, UnjudgedError
from rkhs_ref.testing.engine.case import Finding, Violation
from rkhs_ref.testing.solvers import answers, time_limit
from rkhs_ref.testing.solvers.answers import Answer, DeclinedError, Fit, ask
from rkhs_ref.testing.solvers.case import Posed
from rkhs_ref.testing.solvers.time_limit import TimeLimit

# Seconds for a hard problem, which has at most a few dozen rows, if the caller sets no limit.
DEFAULT_TIMEOUT = 10.0
# Shrinking waits for this share of the limit. Its witness is then confirmed at the whole limit.
_HURRY = 0.03
_STALLS_WHILE_SHRINKING = 8


class StalledError(UnjudgedError):
    def __init__(self, seconds: float, is_program: bool = False) -> None:
        self.seconds, self.is_program = seconds, is_program


@dataclass
class Solver:
    fit: Fit
    timeout: float | None
    asked: int = 0
    # How often it gave each reason.
    declined: Counter[str] = field(default_factory=Counter)
    stalls: list[tuple[Posed, StalledError]] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.seconds = self.timeout or DEFAULT_TIMEOUT
        self.limit = TimeLimit(self.seconds)
        # The case that is known to end in time.
        self._cleared: Posed | None = None
        self._stalls_left = math.inf

    def until_a_stall(self, cases: Iterable[Posed]) -> Iterator[Posed]:
        """Each stall costs the whole limit, so a check ends at its first. One copy tries all."""
        listed, before = list(cases), len(self.stalls)
        timed = [partial(ask, self.fit, case.posed) for case in listed if self._is_timed(case)]
        stall = self.limit.first_stall(timed)
        for case in listed[:stall]:
            self._cleared = case
            yield case
            if len(self.stalls) > before:
                return
        if stall is not None:
            self.asked += 1
            self.stalls.append((listed[stall], StalledError(self.seconds)))

    def ask(self, case: Posed) -> Sequence[Answer]:
        """An answer for each target, or else an `UnjudgedError`."""
        if self._stalls_left <= 0:
            raise UnjudgedError
        self.asked += 1
        try:
            return self._in_time(case)
        except DeclinedError as error:
            self.declined[str(error)] += 1
            raise
        except StalledError as error:
            self.stalls.append((case, error))
            # A program's limit cannot be shortened, so its stalls cost more.
            self._stalls_left -= 4 if error.is_program else 1
            raise

    def hurry(self) -> None:
        """Wait less from now on, as shrinking may meet a stall many times."""
        self.limit.seconds, self._stalls_left = _HURRY * self.seconds, _STALLS_WHILE_SHRINKING

    def time_limit(self) -> Finding[Posed] | str | None:
        """The result of that check."""
        if not self.stalls:
            return None if self.limit.works else "fit cannot be run in a forked process here"
        case, error = min(self.stalls, key=lambda stall: stall[0].tables[0].size)
        return Finding(self._stalls, case, _violation(error))

    def _is_timed(self, case: Posed) -> bool:
        return bool(self.timeout) or case.is_hard

    def _in_time(self, case: Posed) -> Sequence[Answer]:
        call = partial(ask, self.fit, case.posed)
        is_untried = self._is_timed(case) and case is not self._cleared
        if is_untried and self.limit.first_stall([call]) is not None:
            raise StalledError(self.seconds)
        try:
            return call()
        except NoAnswerError as error:
            raise StalledError(error.seconds, is_program=True) from None

    def _stalls(self, case: Posed) -> Violation | None:
        try:
            self.ask(case)
        except StalledError as error:
            confirm = None if error.is_program else partial(self._stalls_at_the_whole_limit, case)
            return replace(_violation(error), confirm=confirm)
        return None

    def _stalls_at_the_whole_limit(self, case: Posed) -> bool:
        whole = replace(self.limit, seconds=self.seconds)
        return whole.first_stall([partial(ask, self.fit, case.posed)]) is not None


def _violation(error: StalledError) -> Violation:
    lines = [f"from {answers.__name__} import ask"]
    if error.is_program:
        lines.append("ask(fit, problem)")
    else:
        lines.append(f"from {time_limit.__name__} import ends_within")
        lines.append(f"assert ends_within({error.seconds!r}, lambda: ask(fit, problem))")
    observed = {"fit(problem)": f"no answer within {error.seconds:g} s"}
    return Violation(1.0, "fit does not end in time", observed, lines)
