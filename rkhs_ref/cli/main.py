"""The entry point: parse, run one command, print, and choose the exit status."""

import argparse
import importlib
import json
import math
import os
import pkgutil
import re
import sys
import traceback
from collections.abc import Sequence
from typing import NoReturn, TextIO

from rkhs_ref.cli import commands
from rkhs_ref.cli.outcome import EXIT_STATUS, Outcome
from rkhs_ref.core.errors import InputError
from rkhs_ref.version import __version__

_EPILOG = "Exit status: 0 proved or passed, 1 refuted or failed, 2 an error, 3 undecided."
_CRASHED, _INTERRUPTED = 70, 130


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message} (see {self.prog} --help)")


def main(argv: Sequence[str] | None = None) -> int:
    words = sys.argv[1:] if argv is None else list(argv)
    # A console that lacks a symbol must not cost the verdict.
    for stream in (sys.stdout, sys.stderr):
        if reconfigure := getattr(stream, "reconfigure", None):
            reconfigure(errors="backslashreplace")
    try:
        arguments = _parser().parse_args(words)
        outcome: Outcome = arguments.run(arguments)
    except InputError as error:
        outcome = _error(str(error))
    except MemoryError:
        outcome = _error("the input needs more memory than this machine has")
    except KeyboardInterrupt:
        return _report("", "rkhs-ref: interrupted", _INTERRUPTED)
    except Exception:
        # Python's own status for a crash is 1, which a script would read as "refuted".
        apology = "rkhs-ref: this is a fault in rkhs-ref, and no verdict"
        return _report("", traceback.format_exc() + apology, _CRASHED)
    text = outcome.text
    if "--json" in words:
        text = json.dumps(_finite({"status": outcome.status, **outcome.fields}))
    return _report(text, outcome.aside, EXIT_STATUS[outcome.status])


def _error(message: str) -> Outcome:
    return Outcome("error", "", {"error": message}, f"rkhs-ref: error: {message}")


def _report(text: str, aside: str, status: int) -> int:
    """Print both, and return the exit status, which is no verdict's if either was lost."""
    lost = _write(sys.stderr, aside)
    if cause := _write(sys.stdout, text):
        _write(sys.stderr, f"rkhs-ref: error: cannot write standard output: {cause}")
    return EXIT_STATUS["error"] if (lost or cause) and status in EXIT_STATUS.values() else status


def _write(stream: TextIO | None, text: str) -> str | None:
    """Why `text` could not be written, if it could not. A reader that has left is no failure."""
    if not text:
        return None
    if stream is None:
        return "it is closed"
    try:
        print(text, file=stream, flush=True)
    except OSError as error:
        # Without this, Python fails on the stream again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        return None if isinstance(error, BrokenPipeError) else error.strerror or str(error)
    return None


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="rkhs-ref",
        description="A certified reference for regression in a reproducing kernel Hilbert space.",
        epilog=_EPILOG,
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=f"rkhs-ref {__version__}")
    subparsers = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    parsers = [parser]
    for _, name, _ in pkgutil.iter_modules(commands.__path__):
        module = importlib.import_module(f"{commands.__name__}.{name}")
        subparser = subparsers.add_parser(
            name.replace("_", "-"),
            help=module.__doc__,
            description=module.__doc__,
            epilog=_EPILOG,
            allow_abbrev=False,
        )
        subparser.set_defaults(run=module.run)
        module.add_arguments(subparser)
        parsers.append(subparser)
    for each in parsers:
        # All options but -h have two dashes, so -log(r) and -1,1 are values, as -1 already is.
        each._negative_number_matcher = re.compile("-[^-]")
        each.add_argument("--json", action="store_true", help="print one JSON object")
    return parser


def _finite(value: object) -> object:
    """JSON has no infinity, so a bound that is not finite becomes null."""
    if isinstance(value, dict):
        return {key: _finite(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_finite(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
