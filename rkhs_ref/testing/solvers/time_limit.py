"""Finding out whether a call ends in time, though nothing can interrupt compiled code.

Calls are tried first in a forked copy of this process, which can be killed.
"""

import os
import select
import signal
import threading
import warnings
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from threadpoolctl import ThreadpoolController


@dataclass
class TimeLimit:
    seconds: float
    # False where there is no fork, or once the solver has hung in a copy and nowhere else.
    works: bool = hasattr(os, "fork")
    # Whether the solver is known to run in a copy.
    is_trusted: bool = False

    def first_stall(self, calls: Sequence[Callable[[], object]]) -> int | None:
        """The place of the first call to pass the limit; None also if that cannot be told."""
        if not self.works or not calls or (ended := self._in_a_copy(calls)) == len(calls):
            return None
        if not self.is_trusted:
            # A copy lacks the threads that JAX, for one, waits for. So a first stall is in doubt.
            thread = threading.Thread(target=_returns, args=[calls[ended]], daemon=True)
            thread.start()
            thread.join(self.seconds)
            self.works = self.is_trusted = thread.is_alive()
        return ended if self.works else None

    @cached_property
    def _pools(self) -> ThreadpoolController:
        return ThreadpoolController().select(user_api="openmp")

    def _in_a_copy(self, calls: Sequence[Callable[[], object]]) -> int:
        """How many calls ended before one stalled. After a crash, all count as ended."""
        pools, (reader, writer) = self._pools, os.pipe()
        with warnings.catch_warnings(action="ignore"):
            child = os.fork()
        if not child:
            try:
                # A group of its own takes with it whatever the solver starts.
                os.setpgid(0, 0)
                signal.signal(signal.SIGALRM, signal.SIG_DFL)
                # OpenMP would wait for the parent's threads.
                pools.limit(limits=1)
                for call in calls:
                    # Should the parent be killed meanwhile, the copy still ends.
                    signal.setitimer(signal.ITIMER_REAL, 2 * self.seconds + 1)
                    os.write(writer, b"1" if _returns(call) else b"0")
            finally:
                os._exit(0)
        try:
            os.close(writer)
            poll = select.poll()
            poll.register(reader, select.POLLIN)
            for ended in range(len(calls)):
                if not poll.poll(1000 * self.seconds):
                    return ended
                self.is_trusted |= os.read(reader, 1) == b"1"
            return len(calls)
        finally:
            os.close(reader)
            for kill in (os.killpg, os.kill):
                with suppress(ProcessLookupError, PermissionError):
                    kill(child, signal.SIGKILL)
            with suppress(ChildProcessError):
                os.waitpid(child, 0)


def ends_within(seconds: float, call: Callable[[], object]) -> bool:
    """For snippets."""
    return TimeLimit(seconds, is_trusted=True).first_stall([call]) is None


def _returns(call: Callable[[], object]) -> bool:
    with suppress(Exception):
        call()
        return True
    return False
