"""Running the independent jobs of a pass over a kernel, on the cores or on a caller's executor."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from functools import partial
from typing import TypeVar

from rkhs_ref.core import inputs
from rkhs_ref.core.arithmetic.bounded import Bounded
from rkhs_ref.core.arithmetic.reals import Enclosure
from rkhs_ref.core.kernels.expansions import Pass, Runner
from rkhs_ref.runtime.cores import cores_from_blas
from rkhs_ref.runtime.progress import with_progress

Job = TypeVar("Job")
Result = TypeVar("Result")

# Starting processes takes about as long as this many values take in Arb.
_WORTH_PROCESSES = 3e6


class ExecutorError(RuntimeError):
    """A job did not come back from the executor, so there is no result. The cause says why."""


def runner(executor: Executor | None) -> Runner:
    """With no executor, jobs run on as many cores as the BLAS may use."""
    if executor is not None:
        example = "ThreadPoolExecutor() or client.get_executor()"
        inputs.instance("executor", executor, Executor, example)
    return partial(_results, executor)


def _results(
    executor: Executor | None, work: Callable[[Job], Result], jobs: Sequence[Job]
) -> Iterator[Result]:
    """One result for every job, in order, or an error."""
    with cores_from_blas() as cores:
        if len(jobs) == 1:
            yield work(jobs[0])
        else:
            done = _submitted(work, jobs, executor) if executor else _on_cores(work, jobs, cores)
            yield from with_progress(done, "kernel values", len(jobs))


def _on_cores(work: Callable[[Job], Result], jobs: Sequence[Job], cores: int) -> Iterable[Result]:
    cores = min(cores, len(jobs))
    in_flint = _values_in_flint(work)
    if cores == 1 or 0 < in_flint < _WORTH_PROCESSES:
        yield from map(work, jobs)
    elif in_flint:
        # FLINT holds Python's lock. joblib's processes need no guard in the caller's script.
        from joblib import Parallel, delayed

        yield from Parallel(cores, return_as="generator", max_nbytes=None)(map(delayed(work), jobs))
    else:
        with ThreadPoolExecutor(cores) as threads:
            yield from threads.map(work, jobs)


def _values_in_flint(work: object) -> int:
    if not isinstance(work, Pass):
        return 0
    reals = work.tiling.reals
    return (
        work.tiling.size if issubclass(reals, Enclosure) and not issubclass(reals, Bounded) else 0
    )


def _submitted(
    work: Callable[[Job], Result], jobs: Sequence[Job], executor: Executor
) -> Iterator[Result]:
    try:
        # Leaving this loop early, as on Ctrl-C, cancels the jobs that have not started.
        for _, result in zip(jobs, executor.map(partial(_alone, work), jobs), strict=True):
            yield result
    except Exception as error:
        raise ExecutorError(
            f"a block of kernel values failed on the executor: {error!r}"
        ) from error


def _alone(work: Callable[[Job], Result], job: Job) -> Result:
    with cores_from_blas():
        return work(job)
