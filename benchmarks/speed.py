"""Times rkhs-ref beside its peers, in one run with the same threads, and prints Markdown tables.

    pip install -e ".[bench]"
    python benchmarks/speed.py WINE_FOLDER [solve] [jobs] [path] [scale] [features]

WINE_FOLDER holds winequality-red.csv and winequality-white.csv of Cortez et al. (2009).
"""

import argparse
import resource
import statistics
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import cvxpy as cp
import numpy as np
import peers
import sympy
from features import features
from samples import Sample, other_sets, synthetic, wines
from sklearn.kernel_ridge import KernelRidge
from sklearn.metrics.pairwise import rbf_kernel

import rkhs_ref as rk

LAMS = (1e-3, 1e-4, 1e-5, 1e-6)
# Quick jobs are repeated for about this long, and the best time counts.
REPEAT_SECONDS = 1.5


def timed(job: Callable[[], Any]) -> tuple[float, Any]:
    # BLAS threads spin for a moment after a call, which would slow the next contestant.
    time.sleep(0.3)
    times: list[float] = []
    while sum(times) < REPEAT_SECONDS * (3 if len(times) < 3 else 1) and len(times) < 200:
        # Freeing the last result first lets every contestant reuse memory that is already mapped.
        result = None
        start = time.perf_counter()
        result = job()
        times.append(time.perf_counter() - start)
    return min(times), result


def problem_for(sample: Sample, lam: float, **options: Any) -> rk.Problem:
    return rk.Problem(rk.Gaussian(sample.X.shape[1] ** 0.5), sample.X, sample.y, lam, **options)


def fit(sample: Sample, lam: float, **options: Any) -> rk.Solution:
    return rk.solve(problem_for(sample, lam, **options))


def table(header: str, rows: Iterator[list[str]]) -> None:
    print(f"\n| {header} |\n|{'---|' * (header.count('|') + 1)}")
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)


def race(samples: list[Sample]) -> Iterator[list[str]]:
    ratios = []
    for sample in samples:
        for lam in LAMS:
            ours, with_intercept = (
                timed(partial(fit, sample, lam, intercept=b))[0] for b in (False, True)
            )
            cells, qualified = [], []
            for peer in peers.solvers(sample, lam):
                if peer is None:
                    cells.append("–")
                    continue
                seconds, (coef, intercept) = timed(partial(peer.fit, sample, lam))
                problem = problem_for(sample, lam, intercept=intercept is not None)
                verdict = rk.check_solution(problem, coef, intercept or 0.0, rtol=1e-8)
                cells.append(f"{seconds:.2g} ({verdict.excess.upper / verdict.minimum.lower:.0e})")
                qualified += [seconds] * (peer.competes and bool(verdict))
            ratios.append(min(qualified, default=np.nan) / ours)
            times = [f"{ours:.2g}", f"{with_intercept:.2g}"]
            yield [
                f"{sample.name} ({len(sample.y)})",
                f"{lam:.0e}",
                *times,
                *cells,
                f"{ratios[-1]:.1f}×",
            ]
    yield ["geometric mean", *[""] * 7, f"**{statistics.geometric_mean(ratios):.1f}×**"]


def jobs(red: Sample, white: Sample) -> Iterator[list[str]]:
    def versus(
        job: str, peer: str, ours: Callable[[], Any], theirs: Callable[[], Any]
    ) -> list[str]:
        our_time, their_time = timed(ours)[0], timed(theirs)[0]
        return [job, f"{our_time:.2g}", peer, f"{their_time:.2g}", f"{their_time / our_time:,.1f}×"]

    for sample in (red, white, synthetic(2000), synthetic(5000)):
        n, d = sample.X.shape
        ridge = partial(
            KernelRidge(alpha=n * 1e-3, kernel="rbf", gamma=1 / d).fit, sample.X, sample.y
        )
        squared = partial(fit, sample, 1e-3, loss=rk.Squared())
        yield versus(f"Squared loss, {sample.name} ({n})", "`KernelRidge`", squared, ridge)

    kernel = rk.Gaussian(10**0.5)
    for n in (200, 2000, 4000):
        X = synthetic(n).X
        K = kernel(X)
        barely = K - 1.5 * np.linalg.eigvalsh(K)[0] * np.eye(n)
        cases = {"proved": K, "refuted, tanh": np.tanh(X @ X.T / 10 + 1), "refuted, barely": barely}
        for name, matrix in cases.items():
            ours, theirs = partial(rk.check_psd, matrix), partial(np.linalg.eigvalsh, matrix)
            assert name.startswith(ours().status)
            yield versus(f"`check_psd`, {name} ({n})", "`eigvalsh`", ours, theirs)

    factor = np.random.default_rng(0).integers(-1000, 1000, (50, 40))
    singular = factor @ factor.T
    yield versus(
        "Exact `check_psd`, integers of rank 40 (50)",
        "sympy",
        partial(rk.check_psd, singular),
        lambda: sympy.Matrix(singular.tolist()).is_positive_semidefinite,
    )

    for n, d in ((2000, 10), (5000, 10), (2000, 100)):
        X = np.random.default_rng(0).normal(size=(n, d))
        for name, points in {"k(X)": [X], "k(X, Y)": [X, X + 1]}.items():
            gram, theirs = partial(rk.Gaussian(d**0.5), *points), partial(rbf_kernel, *points)
            yield versus(f"Gaussian {name}, d = {d} ({n})", "`rbf_kernel`", gram, theirs)

    small = synthetic(30)
    general = partial(peers.with_cvxpy, small, 1e-3)
    yield versus(
        "`solve` (30)", f"cvxpy, {cp.CLARABEL.title()}", partial(fit, small, 1e-3), general
    )


def paths(samples: list[Sample]) -> Iterator[list[str]]:
    lams = np.logspace(-1, -5, 25)

    def chained(problem: rk.Problem) -> None:
        solution = None
        for lam in lams:
            solution = rk.solve(problem.with_lam(lam), warm_start=solution)

    for sample in samples:
        problem = problem_for(sample, 1.0, intercept=True)
        ways: list[Callable[[rk.Problem], Any]] = [
            lambda problem: [rk.solve(problem.with_lam(lam)) for lam in lams],
            chained,
            lambda problem: list(rk.solve_path(problem, lams)),
        ]
        yield [sample.name, *(f"{timed(partial(way, problem))[0]:.2g}" for way in ways)]


def at_size(n: int, loss: rk.Loss) -> list[str]:
    """Runs in a process of its own, so that the peak memory is this job's."""
    sample, start = synthetic(n), time.perf_counter()
    solution = fit(sample, 1e-4, loss=loss)
    middle = time.perf_counter()
    solution.band(sample.X[:1000])
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    return [f"{middle - start:.2g}", f"{time.perf_counter() - middle:.2g}", f"{peak:.2f}"]


def growth() -> Iterator[list[str]]:
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        for n in (500, 2000, 5000, 10_000, 20_000, 50_000):
            runs = [
                pool.submit(at_size, n, loss).result() for loss in (rk.Absolute(), rk.Squared())
            ]
            yield [f"{n:,}", *runs[0], runs[1][0], runs[1][2]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wine_folder", type=Path)
    parser.add_argument(
        "parts", nargs="*", help="solve, jobs, path, scale or features; default: all"
    )
    arguments = parser.parse_args()
    parts, both = (
        arguments.parts or ["solve", "jobs", "path", "scale", "features"],
        wines(arguments.wine_folder),
    )
    if "scale" in parts:
        table("n | `solve` | `band` at 1,000 points | GB | `solve`, squared | GB", growth())
    if "solve" in parts:
        header = (
            "Data (rows) | λ | Ours | With intercept | PIQP | `SVR`, tight | `SVR`, default | cvxpy"
        )
        for samples in (both, other_sets()):
            table(f"{header} | Ratio", race(samples))
    if "jobs" in parts:
        table("Job (rows) | Ours | Peer | Theirs | Ratio", jobs(*both))
    if "path" in parts:
        table("Data | Separate | `warm_start` | `solve_path`", paths([*both, synthetic(3000)]))
    if "features" in parts:
        each = features(arguments.wine_folder)
        table("Job | Seconds", ([name, f"{timed(job)[0]:.2g}"] for name, job in each))


if __name__ == "__main__":
    main()
