"""Show the main uses in a few seconds, with no file."""

import argparse

import numpy as np

import rkhs_ref as rk
from rkhs_ref.cli.outcome import Outcome, ends
from rkhs_ref.core.arithmetic.arrays import FloatArray

_TOP_LEVEL = 4
_BOUND = "lam**(s/2) + 1/sqrt(n*lam)"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    pass


def run(arguments: argparse.Namespace) -> Outcome:
    from scipy.optimize import minimize

    from rkhs_ref.rates import tune

    line = np.arange(1.0, 4.0)
    psd = rk.check_psd(np.tanh(np.outer(line, line) + 1))

    random = np.random.default_rng(0)
    (X, y), (new_X, new_y) = _ratings(random, 60), _ratings(random, 2000)
    problem = rk.Problem(rk.Gaussian(sigma=1.5), X, y, lam=1e-3)
    solution = rk.solve(problem)
    levels = rk.ordinal.round_to_level(solution.predict(new_X), _TOP_LEVEL)
    error = rk.ordinal.mean_absolute_error(new_y, levels)
    baseline = rk.ordinal.mean_absolute_error(new_y, np.full(len(new_y), np.median(y)))

    gram = problem.kernel(X)

    def objective(coef: FloatArray) -> float:
        return float(problem.loss(y, gram @ coef).mean() + problem.lam * coef @ gram @ coef)

    theirs = minimize(objective, np.zeros(len(y)), method="SLSQP")
    judged = rk.check_solution(problem, theirs.x)

    tuning = tune(_BOUND, over=["lam"], assume=["s > 0", "s <= 1"])

    text = f"""\
1. Is tanh(xy + 1) a kernel? Its Gram matrix on the points 1, 2, 3:
   {psd.status}: {psd.reason}

2. Fit {len(y)} ratings from 0 to {_TOP_LEVEL}, with {problem.kernel}, the absolute loss and \
λ = {problem.lam}:
   proved: the minimum lies in {solution.objective}
   the exact minimiser's value at (0, 0) lies in {_first(solution.band([[0, 0]])):.5}
   mean absolute error on new ratings: {error:.3f}, against {baseline:.3f} for the median

3. SciPy's SLSQP on the same problem reports "{theirs.message}".
   Is its answer within a relative 1e-6 of the minimum?
   {judged.status}: it is above the minimum by an amount in {judged.excess:.3}

4. Tune λ in the risk bound {_BOUND}:
   λₙ ≍ {tuning.optimum["lam"]}
   rate {tuning.rate}"""
    fields = {
        "psd": {"status": psd.status, "reason": psd.reason},
        "fit": {"objective": ends(solution.objective), "gap": solution.gap, "error": error},
        "scipy": {"status": judged.status, "excess": ends(judged.excess)},
        "rate": {"lam": str(tuning.optimum["lam"]), "rate": str(tuning.rate)},
    }
    return Outcome("passed", text, fields)


def _ratings(random: np.random.Generator, n: int) -> tuple[FloatArray, FloatArray]:
    X = random.uniform(-2, 2, (n, 2))
    score = 2 + 1.5 * np.sin(X[:, 0]) + 0.5 * X[:, 1] + random.normal(0, 0.4, n)
    return X, np.clip(np.round(score), 0, _TOP_LEVEL)


def _first(band: rk.Interval[FloatArray]) -> rk.Interval[float]:
    return rk.Interval(float(band.lower[0]), float(band.upper[0]))
