"""Theorems that no verdict computes, tried on the package's own objects."""

import numpy as np
import pytest

import rkhs_ref as rk
from rkhs_ref.rates import lecture

KERNEL = rk.Gaussian(0.7)


def sample(seed, n=12):
    rng = np.random.default_rng(seed)
    return rng.normal(size=(n, 2)), rng.integers(0, 4, n)


def test_convergence_in_norm_is_pointwise():
    X, _ = sample(0)
    limit = rk.Function.representer(KERNEL, X[0])
    for step in 10.0 ** -np.arange(1, 7):
        difference = rk.Function.representer(KERNEL, X[0] + step) - limit
        norm = difference.enclose_norm(basis="ball").upper
        assert 0 < np.abs(difference(X)).max() <= norm < 4 * step


@pytest.mark.parametrize("lam", [1e-3, 0.1, 10.0])
def test_the_minimiser_lies_within_the_radius(lam):
    solution = rk.solve(rk.Problem(KERNEL, *sample(1), lam))
    assert solution.function.norm() + np.sqrt(solution.gap / lam) <= lecture.radius(lam, 3, 1)


@pytest.mark.parametrize("lam", [1e-2, 1.0])
def test_dropping_a_point_moves_the_minimiser_by_at_most_the_stability_step(lam):
    X, y = sample(2)
    n = len(y) - 1
    # Σ over n + 1 losses + nλ‖f‖², divided by n + 1.
    full = rk.solve(rk.Problem(KERNEL, X, y, lam * n / (n + 1)))
    moves = []
    for weights in 1 - np.eye(n + 1):
        dropped = rk.solve(rk.Problem(KERNEL, X, y, lam, weights=weights))
        unknown = sum(np.sqrt(fit.gap / fit.problem.lam) for fit in (full, dropped))
        moves.append((full.function - dropped.function).enclose_norm().lower - unknown)
    assert 0.5 < max(moves) * 2 * lam * n <= 1


def test_inexact_entries_understate_the_gap_by_at_most_eta_over_lam():
    (X, y), lam, eta = sample(3), 0.05, 1e-3
    used = rk.Precomputed(KERNEL(X) + eta * np.eye(len(y)))
    fit = rk.solve(rk.Problem(used, used.rows, y, lam))
    r = y - KERNEL(X) @ fit.coef
    true_gap = np.sum(np.abs(r) / len(y) - 2 * lam * fit.coef * r)
    assert fit.gap < true_gap <= fit.gap + eta / lam
