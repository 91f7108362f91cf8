import json
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize_scalar

import rkhs_ref as rk
from rkhs_ref.cli.main import main
from rkhs_ref.core.arithmetic.ladder import BALL, FLOAT, QUICK
from rkhs_ref.core.certify.mixture import mixture_gap
from rkhs_ref.core.kernels.mixture import Mixture
from rkhs_ref.estimator import KernelRegressor

random = np.random.default_rng(0)
X = random.uniform(-3, 3, (60, 1))
Y = np.sin(3 * X[:, 0]) + X[:, 0] + 0.2 * random.normal(size=60)
PAIR = [rk.Gaussian(0.6), rk.Linear()]
LOSSES = [
    rk.Absolute(),
    rk.Pinball(0.8),
    rk.EpsilonInsensitive(0.2),
    rk.Huber(0.3),
    rk.Squared(),
    rk.Hinge(),
]


@pytest.mark.parametrize("intercept", [False, True])
@pytest.mark.parametrize("loss", LOSSES, ids=repr)
def test_the_bounds_hold_the_least_objective_over_all_weights(loss, intercept):
    y, weights = np.sign(Y) if loss == rk.Hinge() else Y, np.arange(60) % 3
    solution = rk.solve_mixture(PAIR, X, y, 1e-2, loss, intercept, weights)

    def at(share):
        kernel = share * PAIR[0] + (1 - share) * PAIR[1]
        return rk.solve(rk.Problem(kernel, X, y, 1e-2, loss, intercept, weights)).objective.upper

    least = minimize_scalar(at, bounds=(0, 1), options={"xatol": 1e-7})
    lower, upper = solution.objective
    assert lower * (1 - 1e-14) <= least.fun
    assert upper <= least.fun * (1 + 2e-8)
    assert upper - lower <= 1.1e-8 * lower
    assert sum(map(Fraction, solution.kernel_weights)) == 1
    assert solution.kernel_weights[0] == pytest.approx(least.x, abs=1e-2)


@pytest.mark.parametrize("basis", [QUICK, FLOAT, BALL], ids=["quick", "float", "ball"])
def test_a_fit_that_is_optimal_only_at_its_own_weights_leaves_a_gap(basis):
    best = rk.solve_mixture(PAIR, X, Y).objective
    for weights in [(1.0, 0.0), (0.0, 1.0), (0.25, 0.75)]:
        problem = rk.Problem(Mixture(PAIR, weights), X, Y)
        fit = rk.solve(problem)
        for coef in (fit.coef, 3 * fit.coef, random.normal(size=60)):
            found = mixture_gap(problem, coef, 0.0, basis)
            assert found.dual.lower <= best.upper
            assert found.gap.upper >= found.primal.lower - Fraction(best.upper) > 1e-6


def test_verify_checks_the_claim_about_all_weights(tmp_path):
    solution = rk.solve_mixture([*PAIR, rk.Constant()], X, Y, intercept=True)
    assert solution.kernel_weights[2] == 0
    rk.save_certificate(solution, tmp_path / "fit.json")
    verdict = rk.verify(tmp_path / "fit.json")
    assert verdict
    assert "over all kernel weights" in verdict.claim
    assert json.loads((tmp_path / "fit.json").read_text())["version"] == 2
    fixed = rk.solve(rk.Problem(Mixture(PAIR, (0.5, 0.5)), X, Y)).certificate()
    assert rk.verify(fixed)
    assert rk.verify(replace(fixed, learned_weights=True)).status == "refuted"


@pytest.mark.parametrize(
    ("kernels", "points", "y"),
    [
        ([rk.Gaussian()], X, Y),
        ([rk.Gaussian(), rk.Gaussian(), 2 * rk.Gaussian()], X, Y),
        (PAIR, X[:1], Y[:1]),
        (PAIR, X, np.zeros(60)),
        (PAIR, X.round(), Y.round()),
        (PAIR, 1e3 * X, 1e5 * Y),
        ([rk.Linear(), rk.Polynomial(2), rk.Constant()], X.repeat(3, 0), Y.repeat(3)),
        ([rk.Precomputed(k(X)) for k in PAIR], np.arange(60), Y),
    ],
    ids=["one", "multiples", "one row", "zeros", "ties", "large units", "finite rank", "matrices"],
)
@pytest.mark.parametrize("loss", [rk.Absolute(), rk.Squared()], ids=repr)
def test_degenerate_problems_are_certified(kernels, points, y, loss):
    assert rk.verify(rk.solve_mixture(kernels, points, y, 1e-3, loss, True).certificate())


def test_a_fill_value_does_not_spoil_the_weights():
    mild, wild = (rk.solve_mixture(PAIR, X, np.r_[first, Y[1:]]) for first in (500.0, 1e30))
    assert np.allclose(mild.kernel_weights, wild.kernel_weights, atol=1e-3)


@pytest.mark.parametrize("intercept", [False, True])
def test_a_fill_value_does_not_loosen_the_certificate(intercept, tmp_path):
    solution = rk.solve_mixture(PAIR, X, np.r_[1e30, Y[1:]], intercept=intercept)
    assert solution.gap < 1e-6
    assert solution.band(X).width.max() < 0.5
    rk.save_certificate(solution, tmp_path / "fit.json")
    assert rk.verify(tmp_path / "fit.json")


def test_a_huge_kernel_does_not_let_the_tolerance_follow_a_fill_value():
    kernels = [rk.Gaussian(6e4), rk.Linear()]
    assert rk.solve_mixture(kernels, 1e5 * X, np.r_[1e30, 100 * Y[1:]]).allowance < 1e-4


def test_a_target_that_only_other_weights_reach_is_not_moved_in():
    weak = rk.White() * 1e-9
    y = np.array([0.5, -1, 0.25, 1e7])
    problem = rk.Problem(Mixture((weak, rk.White()), (1.0, 0.0)), np.arange(4), y, 1e-9)
    best = rk.solve(problem.with_kernel(rk.White()))
    found = mixture_gap(problem, rk.solve(problem).coef, 0.0, BALL)
    assert found.dual.lower <= best.objective.upper


def test_bad_input_is_named():
    for kernels in ([], rk.Gaussian(), [1.0], [rk.Gaussian()] * 201):
        with pytest.raises(rk.InputError, match="kernel"):
            rk.solve_mixture(kernels, X, Y)
    for weights in ((0.5, 0.6), (1.5, -0.5), (0.1, 0.9), (1.0,)):
        with pytest.raises(rk.InputError, match="weights"):
            Mixture(PAIR, weights)


def test_the_estimator_and_the_command_learn_a_mixture(tmp_path, capsys):
    for kernel in ("mixture", PAIR):
        model = KernelRegressor(kernel).fit(X, Y)
        assert model.score(X, Y) > 0.97
        assert model.certificate_.learned_weights
    pd.DataFrame({"x": X[:, 0], "y": Y}).to_csv(table := tmp_path / "t.csv", index=False)
    saved = str(tmp_path / "fit.json")
    assert main(["fit", str(table), "--target", "y", "--mixture", "--out", saved]) == 0
    assert main(["verify", saved]) == main(["predict", saved, str(table)]) == 0
    assert capsys.readouterr().out.count("over all kernel weights") == 2
    assert main(["fit", str(table), "--target", "y", "--mixture", "--kernel", "linear"]) == 2
