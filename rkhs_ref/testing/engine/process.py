"""A child process that answers each line with one line, and that nothing can leave running."""

import os
import selectors
import shlex
import signal
import subprocess
import sys
import time
import weakref
from collections.abc import Sequence
from contextlib import suppress

from rkhs_ref.core import inputs
from rkhs_ref.core.errors import InputError
from rkhs_ref.testing.engine.calling import NoAnswerError, ProgramError

_CHUNK = 1 << 16
_KEPT_STDERR = 600
# Seconds between looks at whether the program still runs; a child of its own can hold its pipes.
_POLL = 0.1


def arguments_of(command: str | Sequence[str]) -> list[str]:
    """A text is split as a shell would split it, but no shell sees it."""
    try:
        words = shlex.split(command) if isinstance(command, str) else [*map(os.fspath, command)]
    except (ValueError, TypeError) as error:
        raise InputError(
            f"command is {inputs.shown(command)}, which cannot be split: {error}"
        ) from None
    if not words:
        raise InputError("command is empty, but must name a program")
    return words


def require_posix() -> None:
    if sys.platform == "win32":
        raise ProgramError(
            "running an outside program needs Linux, macOS or another POSIX system; on "
            "Windows, use WSL, or call the program from a Python function and check that"
        )


class LineProcess:
    def __init__(self, arguments: list[str], timeout: float) -> None:
        require_posix()
        self._timeout, self._stderr, self._owner = timeout, b"", os.getpid()
        try:
            # Its own session makes it a process group, which is ended as a whole.
            self._child = subprocess.Popen(
                arguments,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                start_new_session=True,
            )
        except (OSError, ValueError) as error:
            reason = getattr(error, "strerror", error)
            raise ProgramError(f"cannot start {arguments[0]!r}: {reason}") from None
        self.close = weakref.finalize(self, _end, self._child)
        pipes = (self._child.stdin, self._child.stdout, self._child.stderr)
        self._in, self._out, self._err = (pipe.fileno() for pipe in pipes if pipe)
        for descriptor in (self._in, self._out, self._err):
            os.set_blocking(descriptor, False)

    def exchange(self, line: bytes, limit: int) -> bytes:
        """The answer, of at most `limit` bytes. Both pipes move at once, so neither side blocks."""
        if os.getpid() != self._owner:
            raise RuntimeError("a forked process cannot share its parent's program")
        if not self.close.alive:
            raise ProgramError("it has been closed")
        unsent, received = memoryview(line + b"\n"), bytearray()
        deadline, complete = time.monotonic() + self._timeout, False
        with selectors.DefaultSelector() as selector:
            selector.register(self._in, selectors.EVENT_WRITE)
            selector.register(self._out, selectors.EVENT_READ)
            selector.register(self._err, selectors.EVENT_READ)
            while not complete or unsent:
                if time.monotonic() > deadline:
                    raise NoAnswerError(self._timeout)
                ended = self._child.poll() is not None
                ready = [key.fd for key, _ in selector.select(0 if ended else _POLL)]
                if self._err in ready and not self._read_stderr():
                    selector.unregister(self._err)
                if self._out in ready:
                    if not (chunk := os.read(self._out, _CHUNK)):
                        raise self._death()
                    received += chunk
                    complete = complete or b"\n" in chunk
                    if len(received) > limit:
                        raise ProgramError(f"it printed more than {limit} bytes for one answer")
                elif ended:
                    raise self._death()
                if self._in in ready:
                    try:
                        unsent = unsent[os.write(self._in, unsent[:_CHUNK]) :]
                    except BrokenPipeError:
                        unsent = unsent[:0]
                    if not unsent:
                        selector.unregister(self._in)
        return bytes(received)

    def stderr(self) -> str:
        """The end of what it printed there."""
        if self.close.alive:
            self._read_stderr()
        return self._stderr.decode(errors="replace").strip()

    def _read_stderr(self) -> bool:
        with suppress(BlockingIOError):
            chunk = os.read(self._err, _CHUNK)
            self._stderr = (self._stderr + chunk)[-_KEPT_STDERR:]
            return bool(chunk)
        return True

    def _death(self) -> ProgramError:
        try:
            status = self._child.wait(min(self._timeout, 1.0))
        except subprocess.TimeoutExpired:
            return ProgramError("it closed its output without answering")
        if status < 0:
            return ProgramError(f"it was ended by signal {-status} ({signal.strsignal(-status)})")
        return ProgramError(
            f"it exited with status {status} without answering. It must answer every line until "
            "its input ends"
        )


def _end(child: "subprocess.Popen[bytes]") -> None:
    """Close its input, give it a moment to finish, and end whatever is left of its group."""
    assert child.stdin is not None
    try:
        child.stdin.close()
        with suppress(subprocess.TimeoutExpired):
            child.wait(0.5)
    finally:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(child.pid, signal.SIGKILL)
        with child:
            pass
