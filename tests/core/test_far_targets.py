"""A wild target, or targets in huge units, must not make a default tolerance vacuous."""

from fractions import Fraction

import numpy as np
import pytest
from soundness.truth import Truth

import rkhs_ref as rk
from rkhs_ref.core.certify.far_targets import FarTargets

X = np.linspace(-2, 2, 120)
CLEAN = np.sin(2 * X) + 0.1 * np.random.default_rng(0).normal(size=120)
ROBUST = [rk.Absolute(), rk.Pinball(0.7), rk.EpsilonInsensitive(0.05), rk.Huber(0.3)]


def with_fill(value, y=CLEAN):
    return np.where(np.isin(np.arange(120), [3, 50, 51]), [value, -value, value] * 40, y)


@pytest.mark.parametrize("fill", [999_999_999.0, 9.969e36, 1e300])
@pytest.mark.parametrize("intercept", [False, True])
@pytest.mark.parametrize("loss", ROBUST, ids=repr)
def test_the_size_of_a_fill_value_changes_nothing(loss, intercept, fill, tmp_path):
    def posed(value):
        return rk.Problem(rk.Gaussian(), X, with_fill(value), 1e-3, loss, intercept)

    problem, mild = posed(fill), rk.solve(posed(100.0))
    solution = rk.solve(problem)
    assert np.abs(solution.predict(X) - mild.predict(X)).max() < 0.01
    assert solution.band(X).width.max() < 0.5
    assert max(solution.gap, problem.rounding_floor) < 1e-6
    assert rk.check_solution(problem, mild.coef, mild.intercept)
    for wrong in (0 * mild.coef, 1.1 * mild.coef):
        verdict = rk.check_solution(problem, wrong, mild.intercept)
        assert verdict.status == "refuted"
        assert "far targets add C" in verdict.claim
    rk.save_certificate(solution, tmp_path / "fit.json")
    assert rk.verify(tmp_path / "fit.json")


@pytest.mark.parametrize(
    ("kernel", "points", "y", "lam"),
    [
        (rk.Linear(), 1e5 * X, 3 * X + CLEAN, 1e-3),
        (rk.Gaussian(), X, CLEAN, 1e-8),
        (rk.Gaussian(), X, CLEAN + 1e6, 1e-3),
        (rk.Gaussian(), X, np.zeros(120), 1e-3),
    ],
    ids=["raw features", "tiny lam", "an offset", "all tied"],
)
def test_a_fill_value_hides_no_poor_fit(kernel, points, y, lam):
    problem = rk.Problem(kernel, points, with_fill(1e20, y), lam, intercept=True)
    solution = rk.solve(problem)
    assert np.median(np.abs(solution.predict(points) - y)) < 0.7
    assert rk.check_solution(problem, solution.coef, solution.intercept + 1).status == "refuted"


@pytest.mark.parametrize(
    ("is_filled", "rest", "weights"),
    [
        (np.arange(120) % 3 > 0, CLEAN, None),
        (np.arange(120) == 7, CLEAN, np.where(np.arange(120) == 7, 200.0, 1.0)),
        (np.arange(120) % 6 == 0, 1.0 * (X > 1.7), None),
    ],
    ids=["most rows", "most of the weight", "most rows that are not tied"],
)
@pytest.mark.parametrize("loss", ROBUST, ids=repr)
def test_fill_values_may_outnumber_the_data(loss, is_filled, rest, weights):
    mild, wild = (
        rk.Problem(rk.Gaussian(), X, np.where(is_filled, fill, rest), 1e-3, loss, False, weights)
        for fill in (600.0, 1e20)
    )
    assert np.abs(rk.solve(wild).predict(X) - rk.solve(mild).predict(X)).max() < 0.2
    assert rk.check_solution(wild, np.zeros(120)).status == "refuted"


def test_a_huge_kernel_does_not_let_the_tolerance_follow_a_fill_value(tmp_path):
    points, y = 1e6 + 1e5 * X, 1e3 * X + 500 * CLEAN
    mild, wild = (
        rk.Problem(rk.Polynomial(2), points, with_fill(fill, y), intercept=True)
        for fill in (1e5, 1e30)
    )
    solution = rk.solve(wild)
    assert np.abs(solution.predict(points) - rk.solve(mild).predict(points)).max() < 1
    assert rk.check_solution(wild, np.zeros(120)).status == "refuted"
    rk.save_certificate(solution, tmp_path / "fit.json")
    assert rk.verify(tmp_path / "fit.json")


@pytest.mark.parametrize("lam", [1.0, 1e-5, 1e-9])
@pytest.mark.parametrize("loss", ROBUST, ids=repr)
def test_bounds_hold_whether_or_not_the_fit_reaches_a_far_target(loss, lam):
    problem = rk.Problem(rk.White(), np.arange(4), [0.5, -1, 0.25, 1e7], lam, loss, True)
    solution, truth = rk.solve(problem), Truth(problem)
    lower, upper = solution.certified.objective
    assert lower <= truth.optimum[0] <= truth.objective(solution.coef, solution.intercept) <= upper
    truth.assert_in_band(solution.band(problem.X))
    assert bool(solution.certified.constant) == (lam > 1e-9)


def test_a_move_that_the_minimiser_reaches_is_not_believed():
    problem = rk.Problem(rk.White(), [0, 1, 2], [0, 1, 1e6], lam=1e-3)
    for moved_to, believed in [(100.0, False), (1000.0, True), (-1000.0, False)]:
        far = FarTargets(problem, np.array([0, 1, moved_to]))
        assert bool(far.restored(rk.solve(far.moved).certified)) == believed


def test_ordinary_data_keep_their_claim():
    random = np.random.default_rng(0)
    for y in (1e6 * CLEAN, random.lognormal(12, 1.5, 120), np.maximum(CLEAN, 0) * 1e7):
        verdict = rk.check_solution(rk.Problem(rk.Gaussian(), X, y, intercept=True), 0 * y)
        assert verdict.constant == 0


@pytest.mark.parametrize("loss", [rk.Squared(), rk.Huber(1e9), rk.Absolute()], ids=repr)
def test_the_rounding_floor_is_far_below_a_minimum_that_floats_can_resolve(loss):
    y = 1e8 * X + 10 * CLEAN
    problem = rk.Problem(rk.Linear(), X, y, 1e-18, loss, intercept=True)
    assert problem.rounding_floor < 1e-5
    slope, intercept = np.polyfit(X, y, 1)
    coef = [Fraction(slope) / 2 * (x == 2) for x in X.tolist()]
    assert rk.check_solution(problem, coef, intercept + 30).status == "refuted"
