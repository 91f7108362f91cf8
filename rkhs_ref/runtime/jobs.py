"""Running independent jobs, here or on a caller's executor."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor
from typing import TypeVar

from rkhs_ref.runtime.progress import with_progress

Job = TypeVar("Job")
Result = TypeVar("Result")


class ExecutorError(RuntimeError):
    """A job did not come back from the executor, so there is no result. The cause says why."""


def results(
    run: Callable[[Job], Result], jobs: Sequence[Job], executor: Executor | None
) -> Iterator[Result]:
    """One result for every job, in order, or an error."""
    if len(jobs) == 1:
        return map(run, jobs)
    done = map(run, jobs) if executor is None else _submitted(run, jobs, executor)
    return iter(with_progress(done, "kernel values", len(jobs)))


def _submitted(
    run: Callable[[Job], Result], jobs: Sequence[Job], executor: Executor
) -> Iterator[Result]:
    try:
        # Leaving this loop early, as on Ctrl-C, cancels the jobs that have not started.
        for _, result in zip(jobs, executor.map(run, jobs), strict=True):
            yield result
    except Exception as error:
        raise ExecutorError(
            f"a block of kernel values failed on the executor: {error!r}"
        ) from error
