"""Arb's working precision."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from flint import ctx

_lock = threading.RLock()
if hasattr(os, "register_at_fork"):
    # A worker forked during another thread's turn would wait for that thread for ever.
    os.register_at_fork(
        before=_lock.acquire, after_in_parent=_lock.release, after_in_child=_lock.release
    )


@contextmanager
def precision(bits: int) -> Iterator[None]:
    """Work at `bits` bits. python-flint has one precision for all threads, so they take turns."""
    with _lock, ctx.workprec(bits):
        yield
