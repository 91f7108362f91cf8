import json
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from kit import solver_zoo as zoo
from kit.replay import assert_reproduces, run_snippet

import rkhs_ref as rk
from rkhs_ref.testing import check_solver
from rkhs_ref.testing.solvers import certified
from rkhs_ref.testing.solvers.examine import CHECKS
from rkhs_ref.testing.solvers.problems import FAMILIES
from rkhs_ref.testing.solvers.scope import Scope
from rkhs_ref.testing.solvers.tolerance import PRECISIONS, Tolerance

SMALL = {"loss": rk.Squared(), "sizes": (2, 3), "kernels": [rk.Gaussian()]}

NARROW = {"sizes": (2,), "lams": (0.1,), "dims": (1,)}


@cache
def faulty_report(name):
    check, _, fit, options = zoo.FAULTY[name]
    fewer = {} if check == "many-rows" else {"sizes": (1, 2, 3, 5, 8)}
    return check_solver(fit, **options | fewer)


@pytest.mark.parametrize("name", zoo.CORRECT)
def test_a_correct_solver_raises_no_alarm(name):
    fit, options = zoo.CORRECT[name]
    fewer = {"sizes": (1, 2, 5), "dims": (2,)} if name.startswith("cvxpy") else {}
    report = check_solver(fit, **options | fewer)
    report.assert_ok()
    assert not any("fair" in reason for reason in report.skipped.values())


@pytest.mark.parametrize("name", zoo.FAULTY)
def test_a_fault_is_caught_diagnosed_and_reproduced(name):
    check, words, fit, _ = zoo.FAULTY[name]
    report = faulty_report(name)
    assert words in " ".join(report.failed[check].hints)
    for failure in report.failures:
        assert_reproduces(failure, fit=fit)
    json.dumps(report.as_dict())


@pytest.mark.parametrize(
    ("name", "correct"),
    [
        ("half-lam", zoo.oracle),
        ("half-lam-predictions", zoo.predicting(zoo.oracle)),
        ("nearest-neighbour", zoo.predicting(zoo.ridge)),
        ("zero-means-one", zoo.ridge),
        ("support-only", zoo.ridge),
    ],
)
def test_a_snippet_passes_once_the_fault_is_gone(name, correct):
    for failure in faulty_report(name).failures:
        run_snippet(failure, fit=correct)


def test_a_diagnosed_fault_is_reported_once_and_small():
    (failure,) = faulty_report("half-lam").failures
    assert len(failure.witness["y"]) <= 3


@pytest.mark.parametrize("check", FAMILIES)
def test_each_family_poses_problems_that_no_other_does(check):
    options = SMALL | {"weights": True, "lams": (1e-4, 0.1, 10), "sizes": (2, 5, 40), "dims": (2,)}
    options["multi_target"] = True
    tolerance = Tolerance(1e-6, None, PRECISIONS["float64"])
    scope = Scope(intercept=False, seed=0, tolerance=tolerance, **options)
    own, *_ = next(FAMILIES[check].problems(scope, check))

    def fit(problem):
        return zoo.ridge(problem) * (2 if np.array_equal(problem.X, own.X) else 1)

    assert list(check_solver(fit, **options).failed) == [check]


@pytest.mark.parametrize("name", ["inverts-the-gram", "support-only", "standardises"])
def test_each_rule_of_a_call_has_a_fault_that_it_alone_catches(name):
    assert list(faulty_report(name).failed) == [zoo.FAULTY[name][0]]
    assert zoo.FAULTY[name][0] in CHECKS


def test_predictions_at_new_points_are_judged():
    def fit(problem):
        predict = zoo.predicting(zoo.ridge)(problem)
        return lambda Z: predict(Z) + 0.1 * ~(Z[:, None] == problem.X).all(axis=2).any(axis=1)

    for intercept in (False, True):
        failure = check_solver(fit, intercept=intercept, **SMALL | NARROW).failures[0]
        assert "z" in failure.observed
        assert_reproduces(failure, fit=fit)


def test_any_answer_within_the_tolerance_passes_as_predictions_too():
    def nearly(problem):
        """Nine tenths of the allowed excess, which is quadratic in the step."""
        coef, intercept = zoo.ridge(problem)
        exact = rk.check_solution(problem, coef, intercept).objective.upper
        step = np.cos(np.arange(len(coef)))
        rise = rk.check_solution(problem, coef + step, intercept + 1).objective.upper - exact
        length = np.sqrt(0.9e-2 * exact / rise)
        return coef + length * step, intercept + length

    options = SMALL | NARROW | {"intercept": True}
    check_solver(zoo.predicting(nearly), rtol=1e-2, **options).assert_ok()
    assert not check_solver(zoo.predicting(nearly), rtol=1e-5, **options).ok


def test_undecided_is_no_alarm(monkeypatch):
    def undecided(*arguments):
        return replace(rk.check_solution(*arguments), decision=None)

    monkeypatch.setattr(certified, "check_solution", undecided)
    check_solver(lambda problem: 2 * zoo.ridge(problem), **SMALL).assert_ok()


@pytest.mark.parametrize(
    "form",
    [
        lambda a: a.tolist(),
        lambda a: tuple(a),
        lambda a: a[:, None],
        lambda a: list(a[:, None]),
        lambda a: [a, 0],
        lambda a: (a, None),
    ],
)
def test_every_form_of_answer_is_read(form):
    check_solver(lambda problem: form(zoo.ridge(problem)), **SMALL).assert_ok()


def test_restrictions_hold_while_shrinking_too():
    seen = set()

    def fit(problem):
        seen.add((problem.kernel, problem.lam, problem.X.shape))
        assert (problem.X >= 0).all()
        assert (problem.weights == 1).all()
        return 2 * zoo.ridge(problem)

    limits = {"kernels": [rk.ChiSquared()], "sizes": (4, 6), "lams": [0.5], "dims": [2]}
    assert "exception" in check_solver(fit, rk.Squared(), **limits).passed
    assert seen <= {(rk.ChiSquared(), 0.5, (rows, 2)) for rows in (4, 5, 6)}


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"fit": None}, "fit is None"),
        ({"loss": "squared"}, "loss is 'squared'"),
        ({"weights": [1, 2]}, "True or False"),
        ({"rtol": 0}, "rtol is 0"),
        ({"kernels": rk.Gaussian()}, "must list"),
        ({"kernels": [rk.Precomputed(np.eye(2))]}, "Precomputed"),
        ({"sizes": [10**6]}, "from 1 to 5000"),
        ({"lams": [-1]}, "positive"),
        ({"lams": [1e-30]}, "in float64"),
    ],
)
def test_bad_options_are_refused(options, words):
    with pytest.raises(rk.InputError, match=words):
        check_solver(**{"fit": zoo.ridge} | SMALL | options)


def test_a_snippet_runs_when_a_parameter_is_infinite():
    def fit(problem):
        return 2 * rk.solve(problem).coef

    report = check_solver(fit, kernels=[rk.Matern(np.inf)], **NARROW)
    assert_reproduces(report.failures[0], fit=fit)
