"""Solvers that decline, stop early, stall, or fit several targets or a polynomial tail."""

import json
import os
import shlex
import sys
import time
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from kit import solver_zoo as zoo
from kit.replay import assert_reproduces, run_snippet
from scipy.interpolate import Rbf, RBFInterpolator
from sklearn.svm import SVR

import rkhs_ref as rk
from rkhs_ref.cli.main import main
from rkhs_ref.testing import check_solver

FEW = {"sizes": (2, 3, 5), "kernels": [rk.Gaussian()], "dims": (1, 2)}
SMALL = FEW | {"loss": rk.Squared()}
needs_fork = pytest.mark.skipif(not hasattr(os, "fork"), reason="no fork")


def caught(report, check, fit, twin):
    """The failure, whose snippet fails for the solver and passes for its sound twin."""
    failure = report.failed[check]
    assert_reproduces(failure, fit=fit)
    run_snippet(failure, fit=twin)
    json.dumps(report.as_dict())
    return failure


@pytest.mark.parametrize("how", ["raises", "returns"])
def test_declined_problems_are_counted_and_are_no_fault(how):
    declined = []

    def fit(problem):
        if problem.lam < 1:
            return zoo.ridge(problem)
        declined.append(problem)
        if how == "raises":
            raise NotImplementedError("λ is too large")
        return NotImplemented

    report = check_solver(fit, **SMALL)
    report.assert_ok()
    assert report.declined == len(declined) > 0
    assert "large-lam" in report.skipped
    assert ("λ is too large" in report.notes[0]) is (how == "raises")


def test_declining_everything_is_no_pass():
    with pytest.raises(rk.InputError, match="answered no problem"):
        check_solver(lambda problem: NotImplemented, **SMALL)


@pytest.mark.parametrize(
    ("fit", "options"),
    [
        (zoo.libsvm, FEW | {"intercept": True, "lams": (0.01, 0.1)}),
        (zoo.predicting(zoo.libsvm), FEW | {"intercept": True, "lams": (0.01, 0.1)}),
        (partial(zoo.conjugate_gradients, tolerance=3e-3), SMALL | {"lams": (1e-3, 0.1)}),
    ],
)
def test_an_early_stop_is_named_with_a_tolerance_that_it_reaches(fit, options):
    report = check_solver(fit, **options)
    assert report.failures
    assert all("stops early" in failure.message for failure in report.failures)
    assert report.reached["rtol"] < 0.1
    assert report.reached.get("atol", 0) < 0.01
    check_solver(fit, **options | report.reached).assert_ok()


@pytest.mark.parametrize(
    ("fit", "words", "options"),
    [
        (zoo.posing(zoo.ridge, lam=lambda p: 1.07 * p.lam), "1.07·λ", {}),
        (zoo.predicting(lambda p: 0.98 * zoo.ridge(p)), "0.98 times", {}),
        (partial(zoo.ridge, jitter=3e-4), "adds 0.0003 to", {}),
        (
            zoo.posing(zoo.oracle, loss=lambda p: rk.Pinball(0.32)),
            "Pinball(0.32)",
            {"loss": rk.Pinball(0.3)},
        ),
        (zoo.wrong_where(lambda p: len(p.y) == 2), "", {}),
    ],
)
def test_a_slightly_wrong_solver_is_not_taken_for_an_early_one(fit, words, options):
    report = check_solver(fit, **SMALL | {"lams": (0.01, 0.1)} | options)
    assert words in " ".join(report.failures[0].hints)
    assert report.reached is None


def test_the_smoothing_of_scipys_rbf_is_diagnosed():
    def fit(problem, sign=1):
        smooth = sign * problem.lam * len(problem.y)
        model = Rbf(*problem.X.T, problem.y, function="gaussian", epsilon=1, smooth=smooth)
        return lambda Z: model(*Z.T)

    failure = caught(check_solver(fit, **SMALL), "optimality", fit, partial(fit, sign=-1))
    assert "subtracts the smoothing" in failure.hints[0]


@pytest.mark.parametrize("form", [lambda fit: fit, zoo.predicting])
def test_a_fault_with_more_targets_than_rows_is_found_and_shrunk(form):
    def swaps(problem):
        coef, intercept = zoo.ridge(problem)
        return coef[:, ::-1] if problem.y[0].size > len(coef) else coef, intercept

    options = SMALL | zoo.FULL | {"multi_target": True, "lams": (0.1,)}
    check_solver(form(zoo.ridge), **options).assert_ok()
    report = check_solver(form(swaps), **options)
    assert list(report.failed) == ["several-targets"]
    rows, targets = (
        caught(report, "several-targets", form(swaps), form(zoo.ridge)).witness["y"].shape
    )
    assert rows < targets <= 4


def test_coefficients_by_target_have_the_wrong_shape():
    fit = lambda problem: zoo.ridge(problem).T  # noqa: E731
    caught(check_solver(fit, multi_target=True, **SMALL), "shape", fit, zoo.ridge)


def spline(problem, degree=1, kernel="gaussian", factor=1.0):
    smoothing = factor * problem.lam * problem.weights.sum() / problem.weights
    return RBFInterpolator(problem.X, problem.y, None, smoothing, kernel, 1.0, degree)


def bent(problem):
    predict = spline(problem)
    return lambda Z: predict(Z) + 0.1 * ~(Z[:, None] == problem.X).all(axis=2).any(axis=1)


TAIL = SMALL | {"sizes": (4, 8), "lams": (0.01, 0.1), "tail_degree": 1}


@pytest.mark.parametrize("degree", [0, 1, 2])
def test_a_sound_tail_raises_no_alarm(degree):
    report = check_solver(partial(spline, degree=degree), **TAIL | {"tail_degree": degree})
    report.assert_ok()
    assert {"optimality", "polynomial-targets"} <= set(report.passed)


@pytest.mark.parametrize(
    ("fit", "words"),
    [
        (partial(spline, degree=-1), "no polynomial tail"),
        (partial(spline, degree=0), "degree 0"),
        (partial(spline, factor=2), "2λ"),
        (bent, ""),
    ],
)
def test_a_wrong_tail_is_diagnosed(fit, words):
    report = check_solver(fit, **TAIL)
    assert words in " ".join(caught(report, "optimality", fit, spline).hints)
    assert report.reached is None


def test_a_missing_tail_needs_no_reference():
    sound, faulty = (partial(spline, kernel="cubic", degree=degree) for degree in (1, 0))
    check_solver(sound, reference=False, **TAIL).assert_ok()
    caught(check_solver(faulty, reference=False, **TAIL), "polynomial-targets", faulty, sound)


def test_weights_are_held_against_repeated_rows_with_no_reference():
    def svr(gamma, problem):
        model = SVR(gamma=gamma, epsilon=0, max_iter=10**4)
        return model.fit(problem.X, problem.y, problem.weights).predict

    options = FEW | zoo.FULL | {"reference": False, "sizes": (2, 3, 13), "lams": (1,)}
    sound, faulty = partial(svr, 0.7), partial(svr, "scale")
    check_solver(sound, **options).assert_ok()
    report = check_solver(faulty, **options)
    assert len(caught(report, "weights-as-repeats", faulty, sound).witness["y"]) <= 3


def is_hard(problem):
    return problem.lam < 1e-7 or np.abs(problem.X).max() > 99


def on_hard_problems(answer):
    return lambda problem: answer(problem) if is_hard(problem) else zoo.ridge(problem)


@pytest.mark.parametrize(
    ("fit", "words"),
    [
        (on_hard_problems(lambda p: p.y * np.nan), "not finite"),
        (on_hard_problems(lambda p: -p.y), "worse than the zero function"),
        (zoo.predicting(on_hard_problems(lambda p: -p.y)), "worse than the zero function"),
    ],
)
def test_nonsense_on_hard_problems_is_caught(fit, words):
    report = check_solver(fit, **SMALL)
    assert list(report.failed) == ["ill-conditioned", "far-off"]
    twin = zoo.predicting(zoo.ridge) if "predict" in fit.__name__ else zoo.ridge
    assert all(words in caught(report, check, fit, twin).message for check in report.failed)


@pytest.mark.parametrize("answer", [lambda p: 1 / 0, lambda p: 0 * p.y])
def test_an_error_or_the_zero_function_will_do_on_hard_problems(answer):
    check_solver(on_hard_problems(answer), **SMALL).assert_ok()


@needs_fork
def test_a_stall_is_reported_and_ended():
    def fit(problem):
        if np.abs(problem.X).max() > 5000:
            time.sleep(600)
        return zoo.ridge(problem)

    report = check_solver(fit, timeout=1.5, **SMALL | {"lams": (0.1,)})
    assert list(report.failed) == ["time-limit"]
    assert len(caught(report, "time-limit", fit, zoo.ridge).witness["y"]) == 2


@needs_fork
def test_a_solver_that_hangs_only_when_forked_is_no_stall():
    parent = os.getpid()

    def fit(problem):
        time.sleep(0 if os.getpid() == parent else 600)
        return zoo.ridge(problem)

    report = check_solver(fit, timeout=1, **SMALL | {"lams": (0.1,)})
    report.assert_ok()
    assert "forked" in report.skipped["time-limit"]


def test_float32_has_a_tolerance_of_its_own():
    def single(problem):
        K = problem.kernel(problem.X.astype(np.float32)).astype(np.float32)
        ridge = np.float32(problem.lam * len(K)) * np.eye(len(K), dtype=np.float32)
        return np.linalg.inv(K + ridge).astype(np.float32) @ problem.y.astype(np.float32)

    options = {"loss": rk.Squared(), "sizes": (1, 3, 8), "dtype": np.float32}
    check_solver(single, **options).assert_ok()
    halved = zoo.posing(single, lam=lambda p: p.lam / 2)
    assert "λ/2" in caught(check_solver(halved, **options), "optimality", halved, single).hints[0]


def test_the_default_atol_forgives_no_zero_function():
    def fit(problem):
        return 0 * problem.y if np.abs(problem.y).max() < 0.01 else zoo.ridge(problem)

    assert "tiny-targets" in check_solver(fit, **SMALL).failed


def test_a_far_target_counts_in_the_tolerance():
    def fit(problem):
        """Optimal for targets that are off by a hundredth of what rtol·J* allows."""
        shift = 1e-8 * rk.solve(problem).objective.upper
        return zoo.oracle(replace(problem, y=problem.y + shift))

    check_solver(fit, **FEW | {"sizes": (5,), "lams": (0.1,)}).assert_ok()


PROGRAM = """
import json, sys, time, numpy as np
for line in sys.stdin:
    p = json.loads(line)
    K, y = np.array(p["K"]), np.array(p["y"])
    time.sleep(600 * (np.abs(p["X"]).max() > 5e5))
    answer = {"coef": np.linalg.solve(K + len(K) * p["lam"] * np.eye(len(K)), y).tolist()}
    answer = {"declined": "two rows"} if len(K) == 2 and p["lam"] > 0.5 else answer
    print(json.dumps({"id": p["id"], **answer}), flush=True)
"""


@needs_fork
def test_a_program_declines_stalls_and_takes_several_targets(capsys):
    command = ["check-solver", "--command", shlex.join([sys.executable, "-c", PROGRAM])]
    options = "--loss squared --kernel gaussian --sizes 2,3 --lams 0.1,1 --multi-target --timeout 3"
    assert main([*command, *options.split(), "--dims", "1", "--json"]) == 1
    report = json.loads(capsys.readouterr().out)
    assert [failure["check"] for failure in report["failures"]] == ["time-limit"]
    assert "several-targets" in report["passed"]
    assert report["declined"] > 0


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"tail_degree": 1}, "predict"),
        ({"tail_degree": 1, "loss": rk.Absolute()}, "needs Squared"),
        ({"tail_degree": 9}, "tail_degree"),
        ({"timeout": 0}, "timeout"),
        ({"timeout": 1e300}, "timeout"),
        ({"dtype": int}, "dtype"),
    ],
)
def test_bad_options_are_refused(options, words):
    with pytest.raises(rk.InputError, match=words):
        check_solver(lambda problem: problem.y, **SMALL | options)
