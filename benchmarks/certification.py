"""How often `solve` certifies real tables as they come, with its default tolerance.

    python benchmarks/certification.py [SOLVES]

Each solve draws a table that statsmodels or scikit-learn bundles, up to 500 of its rows, raw or
standardised features, a unit for the target, a kernel, a loss, an intercept or none, and λ.
"""

import argparse
import time
from collections import defaultdict
from collections.abc import Iterator

import numpy as np
from samples import Sample, real_tables, standardised
from timing import table

import rkhs_ref as rk

ROWS = 500
KERNELS = ("Linear", "Polynomial", "Gaussian", "Matern", "Laplacian")


def drawn(seed: int, tables: list[Sample]) -> tuple[str, str, rk.Problem]:
    """The table's name, whether it is raw, and the problem."""
    random = np.random.default_rng(seed)
    name, X, y = tables[random.integers(len(tables))]
    rows = random.permutation(len(y))[:ROWS]
    is_raw = bool(random.integers(2))
    X, y = X[rows] if is_raw else standardised(X[rows]), y[rows] * 10.0 ** random.integers(-6, 7)
    length, spread = float(np.sqrt(X.var(axis=0).sum())), float(y.std())
    kernel = (
        rk.Linear(),
        rk.Polynomial(int(random.integers(2, 4))),
        rk.Gaussian(length),
        rk.Matern(1.5, length),
        rk.Laplacian(length),
    )[seed % len(KERNELS)]
    loss = (
        rk.Absolute(),
        rk.Pinball(0.9),
        rk.EpsilonInsensitive(spread / 10),
        rk.Huber(spread / 2),
        rk.Squared(),
        rk.Hinge(),
    )[random.integers(6)]
    if isinstance(loss, rk.Hinge):
        y = np.where(y > y.mean(), 1.0, -1.0)
    lam, intercept = 10.0 ** random.integers(-9, 0), bool(random.integers(2))
    return name, "raw" if is_raw else "standardised", rk.Problem(kernel, X, y, lam, loss, intercept)


def rates(solves: int) -> Iterator[list[str]]:
    tables, outcomes = real_tables(), defaultdict(list)
    for seed in range(solves):
        _, features, problem = drawn(seed, tables)
        start = time.perf_counter()
        try:
            solution = rk.solve(problem)
        except rk.NotConvergedError as error:
            solution = error.solution
        outcome = (
            solution.converged,
            solution.exact_coef.dtype == object,
            time.perf_counter() - start,
        )
        for key in (f"`{type(problem.kernel).__name__}`, {features}", "all"):
            outcomes[key].append(outcome)
    for key, found in sorted(outcomes.items()):
        certified, sums, seconds = np.transpose(found)
        counts = f"{certified.sum():.0f} of {len(found)}", f"{sums.sum():.0f}"
        yield [key, *counts, f"{np.median(seconds):.2g}", f"{seconds.max():.2g}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("solves", type=int, nargs="?", default=300)
    header = "Kernel, features | Certified | As sums of floats | Median seconds | Longest"
    table(header, rates(parser.parse_args().solves))


if __name__ == "__main__":
    main()
