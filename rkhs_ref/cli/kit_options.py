"""What the commands of the kit share: the implementation, and the report's outcome."""

import argparse
import os
import pkgutil
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, redirect_stdout
from dataclasses import dataclass, field, replace
from typing import Any

from rkhs_ref.cli.outcome import Outcome
from rkhs_ref.core.errors import InputError
from rkhs_ref.testing import Report
from rkhs_ref.testing.engine.calling import CallError, attempt
from rkhs_ref.testing.engine.process import require_posix
from rkhs_ref.testing.program import DEFAULT_TIMEOUT, Program


def add_implementation(parser: argparse.ArgumentParser, usage: str) -> None:
    group = parser.add_mutually_exclusive_group(required=True)
    group.add_argument("function", nargs="?", metavar="MODULE:FUNCTION", help=f"called as {usage}")
    group.add_argument(
        "--command",
        dest="program",
        metavar="PROGRAM",
        help="a program that answers lines of JSON, with its arguments; no shell runs it",
    )
    parser.add_argument(
        "--timeout",
        type=float,
        metavar="SECONDS",
        help=f"for each answer of the program (default: {DEFAULT_TIMEOUT:g})",
    )
    parser.add_argument("--seed", type=int, default=0, help="default: 0")


def number_list(text: str) -> list[float]:
    try:
        return [float(word) for word in text.split(",")]
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is not a list of numbers, as in 1,2") from None


@dataclass
class Implementation:
    program: Program | None
    # Python that binds the names which the snippets use.
    setup: list[str] = field(default_factory=list)

    def function(self, name: str, source: str | None, method: str) -> Callable[..., Any]:
        """The program's `method`, or else the function that `source` names."""
        if self.program:
            self.setup.append(f"{name} = program.{method}")
            return getattr(self.program, method)  # type: ignore[no-any-return]
        if not source or ":" not in source:
            raise InputError(f"{name} is {source!r}, but must be MODULE:FUNCTION, as in mylib:rbf")
        try:
            function: Callable[..., Any] = attempt(pkgutil.resolve_name, source)
        except CallError as error:
            raise InputError(f"cannot load {source!r}: {error.observed}") from None
        self.setup.append(f"{name} = pkgutil.resolve_name({source!r})")
        return function

    def outcome(self, report: Report) -> Outcome:
        failures = tuple(
            replace(failure, snippet="\n".join([*self.setup, failure.snippet]))
            for failure in report.failures
        )
        report = replace(report, failures=failures)
        return Outcome("passed" if report.ok else "failed", str(report), report.as_dict())


@contextmanager
def running(arguments: argparse.Namespace) -> Iterator[Implementation]:
    with ExitStack() as stack:
        # What the implementation prints must not mix with the report.
        stack.enter_context(redirect_stdout(sys.stderr))
        if arguments.program is None:
            sys.path.insert(0, folder := os.getcwd())
            stack.callback(sys.path.remove, folder)
            yield Implementation(None, ["import pkgutil"])
            return
        require_posix()
        # The program has a session of its own, so these signals reach it only through us.
        for number in (signal.SIGTERM, signal.SIGHUP):
            stack.callback(signal.signal, number, signal.signal(number, signal.default_int_handler))
        timeout = DEFAULT_TIMEOUT if arguments.timeout is None else arguments.timeout
        program = stack.enter_context(Program(arguments.program, timeout))
        setup = [
            "from rkhs_ref.testing import Program",
            f"program = Program({program.arguments!r})",
        ]
        yield Implementation(program, setup)
