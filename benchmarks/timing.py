"""Timing a job on a given number of cores, and printing Markdown tables."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterable
from typing import TypeVar

T = TypeVar("T")

# A job is repeated for about this long, or twice if it is not much longer. The best time counts.
REPEAT_SECONDS, TWICE_BELOW = 0.5, 3.0


def timed(job: Callable[[], T]) -> tuple[float, T]:
    # BLAS threads spin for a moment after a call, which would slow the next contestant.
    time.sleep(0.15)
    times: list[float] = []
    while sum(times) < (REPEAT_SECONDS if len(times) > 1 else TWICE_BELOW):
        # Freeing the last result first lets every contestant reuse memory that is already mapped.
        results: list[T] = []
        start = time.perf_counter()
        results.append(job())
        times.append(time.perf_counter() - start)
    return min(times), results[0]


def run_on_cores(cores: int, arguments: list[str]) -> None:
    """Run Python on so many cores, with OpenBLAS free to pick the processor's own kernels."""
    forced = ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")
    environment = {name: value for name, value in os.environ.items() if name not in forced}
    environment |= dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS"), str(cores))

    def pin() -> None:
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:cores])

    can_pin = hasattr(os, "sched_setaffinity")
    command = [sys.executable, *arguments]
    subprocess.run(command, env=environment, preexec_fn=pin if can_pin else None, check=True)


def table(header: str, rows: Iterable[list[str]]) -> None:
    print(f"\n| {header} |\n|{'---|' * (header.count('|') + 1)}")
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)
