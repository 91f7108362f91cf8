"""Borrowing the cores that the BLAS may use, so that OMP_NUM_THREADS and its kin govern us too."""

import os
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from functools import cache

from threadpoolctl import ThreadpoolController

# The BLAS has one setting for the process, which the first borrower changes and the last restores.
_lock, _restore = threading.Lock(), ExitStack()
_borrowers, _cores = 0, 1


@contextmanager
def cores_from_blas() -> Iterator[int]:
    """Their number. Meanwhile the BLAS has one thread, so its sums do not depend on that number."""
    global _borrowers, _cores
    with _lock:
        if not _borrowers:
            allowed = [library["num_threads"] for library in _blas().info()]
            _cores = min(allowed, default=os.cpu_count() or 1)
            if _cores > 1:
                _restore.enter_context(_blas().limit(limits=1))
        _borrowers += 1
    try:
        yield _cores
    finally:
        with _lock:
            _borrowers -= 1
            if not _borrowers:
                _restore.close()


def cores_to_blas() -> AbstractContextManager[object]:
    """Gives borrowed cores back for one long call."""
    is_borrowed = _borrowers and _cores > 1
    limit: AbstractContextManager[object] = (
        _blas().limit(limits=_cores) if is_borrowed else nullcontext()
    )
    return limit


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")
