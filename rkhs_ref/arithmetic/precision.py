"""Arb's working precision."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from flint import ctx

_lock = threading.RLock()


@contextmanager
def precision(bits: int) -> Iterator[None]:
    """Work at `bits` bits. python-flint has one precision for all threads, so they take turns."""
    with _lock, ctx.workprec(bits):
        yield
