"""Running the independent jobs of a pass over a kernel, here or on a caller's executor."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor
from functools import partial
from typing import TypeVar

from rkhs_ref.core import inputs
from rkhs_ref.core.kernels.expansions import Runner
from rkhs_ref.runtime.progress import with_progress

Job = TypeVar("Job")
Result = TypeVar("Result")


class ExecutorError(RuntimeError):
    """A job did not come back from the executor, so there is no result. The cause says why."""


def runner(executor: Executor | None) -> Runner:
    if executor is not None:
        example = "ThreadPoolExecutor() or client.get_executor()"
        inputs.instance("executor", executor, Executor, example)
    return partial(_results, executor)


def _results(
    executor: Executor | None, work: Callable[[Job], Result], jobs: Sequence[Job]
) -> Iterable[Result]:
    """One result for every job, in order, or an error."""
    if len(jobs) == 1:
        return map(work, jobs)
    done = map(work, jobs) if executor is None else _submitted(work, jobs, executor)
    return with_progress(done, "kernel values", len(jobs))


def _submitted(
    work: Callable[[Job], Result], jobs: Sequence[Job], executor: Executor
) -> Iterator[Result]:
    try:
        # Leaving this loop early, as on Ctrl-C, cancels the jobs that have not started.
        for _, result in zip(jobs, executor.map(work, jobs), strict=True):
            yield result
    except Exception as error:
        raise ExecutorError(
            f"a block of kernel values failed on the executor: {error!r}"
        ) from error
