"""`check_posterior` and `check_mmd` pass sound code, and catch and name each fault."""

from functools import partial

import numpy as np
import pytest
from kit.replay import assert_reproduces, run_snippet
from posterior import process_zoo as zoo

import rkhs_ref as rk
from rkhs_ref.testing import parametrize_with_checks

check = partial(rk.check_posterior, sizes=(1, 2, 5, 12))
check_mmd = partial(rk.check_mmd, sizes=(1, 2, 3, 7, 263))


@pytest.mark.parametrize(
    ("fit", "options"),
    [
        (zoo.cholesky, {"noise_per_row": True, "sizes": (1, 2, 5, 40, 300)}),
        (zoo.cholesky, {"noises": [0], "kernels": [rk.Matern(1.5, 1e-3), rk.Brownian()]}),
        (zoo.cholesky, {"kernels": [rk.Rescaled(rk.Gaussian(), [1e3, 1e4])]}),
        (partial(zoo.cholesky, dtype=np.float32), {}),
        (
            zoo.by_expanded_squares,
            {"kernels": [rk.Gaussian()], "noises": [0, 0.01], "sizes": [130]},
        ),
        (zoo.bordered, {"trend": "constant"}),
        (zoo.bordered, {"trend": "linear"}),
        (zoo.titsias, {"sparse": True}),
        (partial(zoo.titsias, jitter=1e-6), {"sparse": True, "jitter": 1e-6}),
        (zoo.answering("mean", lambda v, *_: v * 1.001), {"tolerance": 0.002}),
    ],
)
def test_sound_code_passes(fit, options):
    report = check(fit, **options)
    report.assert_ok()
    assert {"mean", "log-likelihood", "target-units"} <= set(report.passed)


@parametrize_with_checks(zoo.with_extras, using=rk.check_posterior, sizes=(1, 3, 12))
def test_as_pytest_items(check):
    check()


@pytest.mark.parametrize("name", zoo.FAULTS)
def test_a_fault_is_caught_reproduced_and_named(name):
    fit, failing, words, declaration = zoo.FAULTS[name]
    failure = check(fit).failed[failing]
    assert_reproduces(failure, fit=fit)
    run_snippet(failure, fit=zoo.with_extras)
    assert words in " ".join(failure.hints)
    assert words or not failure.hints
    if declaration:
        check(fit, **declaration).assert_ok()


def test_a_change_of_algorithm_is_found_by_default_and_shrunk_in_few_calls():
    sizes = []

    def fit(problem):
        sizes.append(len(problem.y))
        return zoo.posing(noise=lambda p: p.noise * (1 + 1e-3 * (len(p.y) > 800)))(problem)

    assert list(rk.check_posterior(fit, [rk.Gaussian()]).failed) == ["large-size"]
    assert sum(size > 300 for size in sizes) < 60


def test_a_sparse_model_must_be_exact():
    assert "variance" in check(partial(zoo.titsias, correction=0), sparse=True).failed


def test_a_tolerance_forgives_no_more_than_it_says():
    assert "mean" in check(zoo.answering("mean", lambda v, *_: v * 1.01), tolerance=0.002).failed


def test_float64_answers_are_held_to_float64():
    assert "mean" in check(zoo.answering("mean", lambda v, *_: v.astype("f").astype(float))).failed


def test_a_subject_may_overwrite_its_inputs_and_keep_one_model():
    model = {}

    def fit(problem):
        model.update(zoo.cholesky(problem.copy()))
        problem.X[:], problem.y[:] = 0, 0
        return {key: lambda Z, key=key: model[key](Z) for key in ("mean", "variance")}

    report = check(fit)
    report.assert_ok()
    assert "log-likelihood" in report.skipped


@pytest.mark.parametrize(
    ("change", "failing"),
    [(lambda v: v[:, None], "shape"), (lambda v: v / 0, "finite"), (lambda v: v.nil, "exception")],
)
def test_a_call_that_gives_nothing_to_judge(change, failing):
    fit = zoo.answering("mean", lambda v, *_: change(v))
    report = check(fit)
    assert list(report.failed) == [failing]
    assert_reproduces(report.failed[failing], fit=fit)


@pytest.mark.parametrize(
    ("fit", "options", "message"),
    [
        (lambda _: {"var": 1}, {}, "the keys \\['var'\\]"),
        (lambda _: {"mean": None}, {}, "must return a dict"),
        (lambda _: 3, {}, "must return a dict"),
        (lambda p: {"gradient": [1.0]}, {}, "dict by parameter"),
        (zoo.cholesky, {"conventions": ["centered"]}, "may hold only"),
        (zoo.cholesky, {"noises": [-1]}, "must not be negative"),
        (zoo.cholesky, {"kernels": [rk.Brownian()], "dims": [2]}, "dimensions"),
        (zoo.cholesky, {"kernels": [rk.Linear()], "noises": [1e-30], "sizes": [12]}, "conditioned"),
    ],
)
def test_bad_input(fit, options, message):
    with pytest.raises(rk.InputError, match=message):
        check(fit, **options)


@pytest.mark.parametrize("unbiased", [False, True])
@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_sound_mmd_passes(unbiased, dtype):
    def fn(k, X, Y):
        return zoo.mmd(
            lambda *a: k(*a).astype(dtype), X, Y, zoo.off_diagonal if unbiased else np.mean
        )

    report = check_mmd(fn, unbiased)
    assert (report.failures, report.skipped) == ((), {})


@pytest.mark.parametrize("name", zoo.MMD_FAULTS)
def test_an_mmd_fault_is_caught_reproduced_and_named(name):
    fn, unbiased, failing, words = zoo.MMD_FAULTS[name]
    failure = check_mmd(fn, unbiased).failed[failing]
    assert_reproduces(failure, fn=fn)
    assert words in " ".join(failure.hints)


def test_mmd_for_equal_sizes_only():
    check_mmd(zoo.MMD_FAULTS["one size"][0], equal_sizes=True).assert_ok()
