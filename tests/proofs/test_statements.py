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


@pytest.mark.parametrize(("loss", "slope"), [(rk.Absolute(), 1.0), (rk.Huber(0.5), 0.5)])
def test_a_far_target_adds_a_constant_and_moves_nothing(loss, slope):
    X, y = sample(3)
    near, far = (
        rk.solve(rk.Problem(KERNEL, X, [target, *y[1:]], 0.1, loss=loss, intercept=True))
        for target in (20.0, 1e6)
    )
    constant = slope * (1e6 - 20) / len(y)
    assert far.objective.lower - constant == pytest.approx(near.objective.lower, rel=1e-6)
    unknown = np.sqrt(near.gap / 0.1) + np.sqrt(far.gap / 0.1)
    assert (near.function - far.function).enclose_norm().lower <= unknown < 1e-3
