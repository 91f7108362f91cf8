"""Show the main uses in a few seconds, with no file."""

import argparse
from textwrap import indent

import numpy as np

import rkhs_ref as rk
from rkhs_ref.cli.outcome import Outcome, ends
from rkhs_ref.core.arithmetic.arrays import FloatArray

_TOP_LEVEL = 4
_MATERN, _SIGMOID = "(1 + r)*exp(-r)", "tanh(x*y + 1)"
_BOUND = "lam**(s/2) + 1/sqrt(n*lam)"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    pass


def run(arguments: argparse.Namespace) -> Outcome:
    from scipy.optimize import minimize

    from rkhs_ref.rates import tune

    kit = rk.check_kernel(_periodic, dims=(2,)).failures[0]
    matern, sigmoid = rk.prove_kernel(_MATERN), rk.prove_kernel(_SIGMOID)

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

    line = np.linspace(0, 1, 50)
    variance = _first(rk.posterior(rk.Gaussian(), line, np.sin(3 * line), 1e-14).variance([0.5]))
    tuning = tune(_BOUND, over=["lam"], assume=["s > 0", "s <= 1"])

    text = f"""\
1. Test an implementation of exp(−2·sin²(π‖x − y‖)), a common periodic kernel:
{indent(str(kit).partition("  To reproduce")[0].rstrip(), "   ")}

2. Is {_SIGMOID} a kernel?
   {sigmoid.status}: {sigmoid.reason}
   Is {_MATERN}, in every dimension?
   {matern.status}:
{indent(str(matern.derivation), "   ")}

3. Fit {len(y)} ratings from 0 to {_TOP_LEVEL}, with {problem.kernel}, the absolute loss and \
λ = {problem.lam}:
   proved: the minimum lies in {solution.objective}
   the exact minimiser's value at (0, 0) lies in {_first(solution.band([[0, 0]])):.5}
   mean absolute error on new ratings: {error:.3f}, against {baseline:.3f} for the median

4. SciPy's SLSQP on the same problem reports "{theirs.message}".
   Is its answer within a relative 1e-6 of the minimum?
   {judged.status}: it is above the minimum by an amount in {judged.excess:.3}

5. A Gaussian process's variance, given 50 points on [0, 1] and a noise of 1e-14:
   it lies in {variance:.6}

6. Tune λ in the risk bound {_BOUND}:
   λₙ ≍ {tuning.optimum["lam"]}
   rate {tuning.rate}"""
    fields = {
        "kit": {"check": kit.check, "message": kit.message},
        "psd": {"status": sigmoid.status, "reason": sigmoid.reason},
        "proof": {"status": matern.status, "derivation": str(matern.derivation)},
        "variance": ends(variance),
        "fit": {"objective": ends(solution.objective), "gap": solution.gap, "error": error},
        "scipy": {"status": judged.status, "excess": ends(judged.excess)},
        "rate": {"lam": str(tuning.optimum["lam"]), "rate": str(tuning.rate)},
    }
    return Outcome("passed", text, fields)


def _periodic(X: FloatArray, Y: FloatArray) -> FloatArray:
    distances = np.linalg.norm(X[:, None] - Y, axis=2)
    return np.asarray(np.exp(-2 * np.sin(np.pi * distances) ** 2))


def _ratings(random: np.random.Generator, n: int) -> tuple[FloatArray, FloatArray]:
    X = random.uniform(-2, 2, (n, 2))
    score = 2 + 1.5 * np.sin(X[:, 0]) + 0.5 * X[:, 1] + random.normal(0, 0.4, n)
    return X, np.clip(np.round(score), 0, _TOP_LEVEL)


def _first(band: rk.Interval[FloatArray]) -> rk.Interval[float]:
    return rk.Interval(float(band.lower[0]), float(band.upper[0]))
