"""Times `posterior` and `mmd` against scikit-learn's uncertified results, in CPU seconds.

OMP_NUM_THREADS=1 python benchmarks/posterior_speed.py
"""

import math
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF
from sklearn.metrics.pairwise import rbf_kernel

import rkhs_ref as rk

KERNEL = rk.Matern(math.inf)


def seconds(job: Callable[[], Any]) -> float:
    """The best of three."""
    times = []
    for _ in range(3):
        start = time.process_time()
        job()
        times.append(time.process_time() - start)
    return min(times)


def certified(X: Any, y: Any, noise: float, Z: Any) -> Any:
    found = rk.posterior(KERNEL, X, y, noise)
    return found.mean(Z), found.variance(Z), found.log_likelihood


def uncertified(X: Any, y: Any, noise: float, Z: Any) -> Any:
    model = GaussianProcessRegressor(RBF(), alpha=noise, optimizer=None)
    return model.fit(X, y).predict(Z, return_std=True)


def uncertified_mmd(X: Any, Y: Any) -> float:
    means = [rbf_kernel(*pair, gamma=0.5).mean() for pair in [(X, X), (Y, Y), (X, Y)]]
    return float(means[0] + means[1] - 2 * means[2])


def main() -> None:
    rng = np.random.default_rng(0)
    print("| Job | rkhs-ref | scikit-learn |\n|---|---|---|")
    for n, noise, m in [
        (2000, 0.01, 100),
        (2000, 0.01, 1000),
        (2000, 0.01, 10_000),
        (200, 1e-14, 100),
    ]:
        X, Z = rng.uniform(0, 4, (n, 3)), rng.uniform(0, 4, (m, 3))
        y = np.sin(X.sum(axis=1)) + 0.1 * rng.normal(size=n)
        ours, theirs = (seconds(partial(job, X, y, noise, Z)) for job in (certified, uncertified))
        job = f"`posterior`: {n:,} rows, noise {noise:g}, {m:,} points"
        print(f"| {job} | {ours:.2g} | {theirs:.2g} |")
    X, Y = rng.normal(size=(2, 5000, 10))
    ours, theirs = (
        seconds(partial(job, X, Y)) for job in (partial(rk.mmd, KERNEL), uncertified_mmd)
    )
    print(f"| `mmd`: 5,000 rows each, 10 features | {ours:.2g} | {theirs:.2g} |")


if __name__ == "__main__":
    main()
