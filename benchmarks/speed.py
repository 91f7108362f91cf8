"""Times rkhs-ref beside its peers, on one core and on two, and prints Markdown tables.

    pip install -e ".[bench]"
    python benchmarks/speed.py [PART ...] [--cores N ...] [--wines FOLDER]

The parts are solve, linear and jobs, which are the default, and path, features, large and dask.
FOLDER holds the red and white wine-quality files of Cortez et al. (2009); features needs it.
"""

import argparse
import resource
import statistics
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from samples import Sample, replicated, survey, synthetic, wines
from timing import run_on_cores, table, timed

import rkhs_ref as rk
from rkhs_ref.core.losses import LOSSES

DEFAULT_PARTS, OTHER_PARTS = ["solve", "linear", "jobs"], ["path", "features", "large", "dask"]
ABSOLUTE, HINGE, SQUARED = rk.Absolute(), rk.Hinge(), rk.Squared()
# Rows, features, loss and λ.
GAUSSIAN_JOBS = (
    (3000, 5, ABSOLUTE, 1e-3),
    (3000, 5, HINGE, 1e-5),
    (3000, 20, SQUARED, 1e-5),
    (3000, 100, ABSOLUTE, 1e-4),
    (3000, 384, HINGE, 1e-3),
    (3000, 384, SQUARED, 1e-3),
    (3000, 800, ABSOLUTE, 1e-5),
    (12_000, 7, ABSOLUTE, 1e-5),
    (12_000, 10, SQUARED, 1e-4),
    (12_000, 20, HINGE, 1e-5),
    (12_000, 384, HINGE, 1e-4),
    (30_000, 50, HINGE, 1e-3),
    (60_000, 7, ABSOLUTE, 1e-4),
)
LINEAR_JOBS = (
    (30_000, 20, ABSOLUTE, 1e-3),
    (30_000, 20, HINGE, 1e-5),
    (100_000, 100, HINGE, 1e-4),
    (1_000_000, 20, ABSOLUTE, 1e-4),
)
RACE_HEADER = "Data | Rows | Features | Loss | λ | Ours | Peer | Theirs | Their excess | Ratio"


def posed(sample: Sample, loss: rk.Loss, lam: float, kernel: rk.Kernel | None = None) -> rk.Problem:
    """The peer's own problem: only oneDAL's has an intercept. The Gaussian has σ² = d."""
    _, X, y = sample
    targets = np.where(y > y.mean(), 1.0, -1.0) if loss == HINGE else y
    intercept = kernel is None and loss != SQUARED
    return rk.Problem(kernel or rk.Gaussian(X.shape[1] ** 0.5), X, targets, lam, loss, intercept)


def fit(*arguments: Any) -> rk.Solution:
    return rk.solve(posed(*arguments))


def race(
    jobs: Iterable[tuple[Sample, rk.Loss, float]], cores: int, kernel: rk.Kernel | None = None
) -> Iterator[list[str]]:
    import peers

    ratios = []
    for sample, loss, lam in jobs:
        ours, solution = timed(partial(fit, sample, loss, lam, kernel))
        peer = peers.race(solution.problem, cores)
        # A peer that misses the gap has no time to compare with.
        if reached := peer.excess <= peers.GAP:
            ratios.append(peer.seconds / ours)
        job = sample.name, f"{len(sample.y):,}", str(len(sample.X.T)), type(loss).__name__
        theirs = peer.name, f"{peer.seconds:.2g}", f"{peer.excess:.0e}"
        yield [*job, f"{lam:.0e}", f"{ours:.2g}", *theirs, f"{ratios[-1]:.1f}×" if reached else "–"]
    yield ["Geometric mean", *[""] * 8, f"**{statistics.geometric_mean(ratios):.1f}×**"]


def generated(
    jobs: Iterable[tuple[int, int, rk.Loss, float]],
) -> Iterator[tuple[Sample, rk.Loss, float]]:
    return ((synthetic(n, dimension), loss, lam) for n, dimension, loss, lam in jobs)


def gaussian_jobs(wine_folder: Path | None) -> Iterator[tuple[Sample, rk.Loss, float]]:
    if wine_folder:
        yield wines(wine_folder)[1], ABSOLUTE, 1e-4
    yield survey("fair", "affairs"), HINGE, 1e-4
    yield survey("randhie", "mdvis"), ABSOLUTE, 1e-3
    yield from generated(GAUSSIAN_JOBS)


def other_jobs() -> Iterator[list[str]]:
    from sklearn.metrics.pairwise import rbf_kernel

    def versus(job: str, peer: str, *both: Callable[[], Any]) -> list[str]:
        ours, theirs = (timed(each)[0] for each in both)
        return [job, f"{ours:.2g}", peer, f"{theirs:.2g}", f"{theirs / ours:.1f}×"]

    X = synthetic(2000).X
    K = rk.Gaussian(10**0.5)(X)
    barely = K - 1.5 * np.linalg.eigvalsh(K)[0] * np.eye(len(K))
    cases = {"proved": K, "refuted, tanh": np.tanh(X @ X.T / 10 + 1), "refuted, barely": barely}
    for name, matrix in cases.items():
        ours, theirs = partial(rk.check_psd, matrix), partial(np.linalg.eigvalsh, matrix)
        assert name.startswith(ours().status)
        yield versus(f"`check_psd`, {name}, 2,000 rows", "`eigvalsh`", ours, theirs)

    for d in (10, 100, 800):
        points = np.split(synthetic(6000, d).X, 2)
        ours, theirs = partial(rk.Gaussian(d**0.5), *points), partial(rbf_kernel, *points)
        yield versus(f"Gaussian k(X, Y), 3,000 rows, {d} features", "`rbf_kernel`", ours, theirs)

    sample = replicated(20_000, 25)
    slowest = max(timed(partial(fit, sample, kind(), 1e-4))[0] for kind in LOSSES)
    yield ["`solve`, 20,000 rows at 25 points, the slowest loss", f"{slowest:.2g}", "", "", ""]


def paths() -> Iterator[list[str]]:
    lams = np.logspace(-1, -5, 25)

    def separate(problem: rk.Problem) -> list[rk.Solution]:
        return [rk.solve(problem.with_lam(lam)) for lam in lams]

    def along(problem: rk.Problem) -> list[rk.Solution]:
        return list(rk.solve_path(problem, lams))

    for n in (1000, 3000):
        problem = posed(synthetic(n), ABSOLUTE, 1.0)
        yield [f"{n:,}", *(f"{timed(partial(way, problem))[0]:.2g}" for way in (separate, along))]


def large() -> Iterator[list[str]]:
    sample, start = synthetic(250_000), time.perf_counter()
    fit(sample, ABSOLUTE, 1e-4)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9
    yield [f"{len(sample.y):,}", f"{time.perf_counter() - start:.0f}", f"{peak:.2f}"]


def on_dask(cores: int) -> Iterator[list[str]]:
    from distributed import Client, LocalCluster

    problem = posed(synthetic(60_000), ABSOLUTE, 1e-4)
    yield ["None", f"{timed(partial(rk.solve, problem))[0]:.2g}"]
    for workers in range(1, cores + 1):
        local = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
        with LocalCluster(n_workers=workers, **local) as cluster, Client(cluster) as client:
            job = partial(rk.solve, problem, executor=client.get_executor())
            yield [str(workers), f"{timed(job)[0]:.2g}"]


def run(parts: list[str], cores: int, wine_folder: Path | None) -> None:
    print(f"\nSeconds on {cores} core{'s' if cores > 1 else ''}:")
    # First, so that the peak memory is its own.
    if "large" in parts:
        table("Rows | `solve` | Peak GB", large())
    if "dask" in parts:
        table("Dask workers | `solve`, 60,000 rows", on_dask(cores))
    if "solve" in parts:
        table(RACE_HEADER, race(gaussian_jobs(wine_folder), cores))
    if "linear" in parts:
        table(RACE_HEADER, race(generated(LINEAR_JOBS), cores, rk.Linear()))
    if "jobs" in parts:
        table("Job | Ours | Peer | Theirs | Ratio", other_jobs())
    if "path" in parts:
        table("Rows | 25 solves | `solve_path`", paths())
    if "features" in parts and wine_folder:
        from features import features

        each = features(wine_folder)
        table("Job | Seconds", ([name, f"{timed(job)[0]:.2g}"] for name, job in each))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=DEFAULT_PARTS)
    parser.add_argument("--cores", type=int, nargs="+", default=[1, 2])
    parser.add_argument("--wines", type=Path)
    parser.add_argument("--pinned", type=int, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - {*DEFAULT_PARTS, *OTHER_PARTS}:
        parser.error(f"there is no part called {unknown.pop()}")
    if "features" in arguments.parts and not arguments.wines:
        parser.error("features needs --wines")
    if arguments.pinned:
        run(arguments.parts, arguments.pinned, arguments.wines)
        return
    for cores in arguments.cores:
        run_on_cores(cores, [*sys.argv, "--pinned", str(cores)])


if __name__ == "__main__":
    main()
