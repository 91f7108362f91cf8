"""Work in blocks, on executors, and from a warm start."""

import os
import pickle
import time
import tracemalloc
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from dataclasses import dataclass
from multiprocessing import get_context

import numpy as np
import pytest
from distributed import Client, LocalCluster
from flint import arb

import rkhs_ref as rk
from rkhs_ref.core.arithmetic.flint_arrays import Balls
from rkhs_ref.core.arithmetic.ladder import BALL

# Bytes for a factor of 200 rows.
SMALL_MEMORY = 8e5


def sample(n, kernel=None, **options):
    random = np.random.default_rng(n)
    X = random.normal(size=(n, 3))
    y = np.round(2 * np.sin(X[:, 0]) + X[:, 1] + random.normal(size=n) / 2)
    return rk.Problem(kernel or rk.Gaussian(2.0), X, y, **options)


def assert_agree(first, second):
    assert first.objective.lower <= second.objective.upper
    assert second.objective.lower <= first.objective.upper


@pytest.mark.parametrize("loss", [rk.Absolute(), rk.EpsilonInsensitive(), rk.Huber(), rk.Squared()])
@pytest.mark.parametrize("intercept", [False, True])
def test_blocks_give_the_dense_answer(loss, intercept):
    problem = sample(900, loss=loss, intercept=intercept)
    assert_agree(rk.solve(problem, memory=SMALL_MEMORY), rk.solve(problem))


def test_the_whole_matrix_is_never_held():
    problem = sample(3000)
    tracemalloc.start()
    solution = rk.solve(problem, memory=1e7)
    assert solution.predict(problem.X) in solution.band(problem.X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 3000**2 * 8 / 4


@pytest.mark.parametrize("loss", [rk.Absolute(), rk.EpsilonInsensitive(), rk.Huber(), rk.Squared()])
@pytest.mark.parametrize("intercept", [False, True])
def test_many_free_rows_need_no_factor(loss, intercept):
    X = np.random.default_rng(0).normal(size=(500, 60))
    problem = rk.Problem(rk.Gaussian(7.0), X, X[:, 0] * X[:, 1], 3e-4, loss, intercept)
    assert_agree(rk.solve(problem, memory=SMALL_MEMORY), rk.solve(problem))


@pytest.mark.parametrize("loss", [rk.Absolute(), rk.Huber(), rk.Squared()])
def test_replicates_share_a_column(loss):
    random = np.random.default_rng(0)
    X = random.integers(25, size=20_000)
    problem = rk.Problem(
        rk.Gaussian(3.0), X, np.sin(X) + random.normal(size=len(X)), 1e-6, loss, True
    )
    # Bytes for a factor of 100 rows.
    assert rk.solve(problem, memory=2e5).basis == "float"


def test_few_free_rows_leave_the_matrix_unheld_whatever_the_budget():
    problem = sample(4000, intercept=True)
    tracemalloc.start()
    rk.solve(problem)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 4000**2 * 8 / 4


def test_a_kernel_that_is_zero_on_many_rows():
    assert rk.solve(sample(1200, 0 * rk.Gaussian(), intercept=True)).converged


def test_a_free_set_too_large_to_factor_is_named_as_the_reason():
    problem = sample(600, rk.Gaussian(1.0), lam=1e-9, loss=rk.Squared())
    with pytest.raises(rk.NotConvergedError, match="raise memory or lam") as caught:
        rk.solve(problem, memory=2e4)
    assert caught.value.solution.stop.name == "MEMORY"
    assert_agree(caught.value.solution, rk.solve(problem, 1e-4))


@pytest.mark.parametrize("intercept", [False, True])
def test_a_path_gives_the_separate_answers(intercept):
    problem, lams = sample(300, intercept=intercept), [1e-2, 3e-3, 1e-5, 1e-4]
    for lam, solution in zip(lams, rk.solve_path(problem, lams), strict=True):
        assert solution.problem.lam == lam
        assert_agree(solution, rk.solve(problem.with_lam(lam)))


def test_any_warm_start_is_harmless():
    problem = sample(100)
    unrelated = rk.Problem(rk.Linear(), problem.X, problem.y * 1e6, 1e-7, rk.Squared(), True)
    assert_agree(rk.solve(problem, warm_start=rk.solve(unrelated, 1)), rk.solve(problem))
    with pytest.raises(rk.InputError, match="warm_start has 5 rows"):
        rk.solve(problem, warm_start=rk.solve(sample(5)))


def test_balls_travel_between_processes_unchanged():
    with BALL.active():
        balls = Balls([arb(2).sqrt() / 10**400, arb(3), arb("nan")])
    root, three, unknown = pickle.loads(pickle.dumps(balls)).entries
    assert root.contains(balls.entries[0])
    assert root.rel_accuracy_bits() > 120
    assert (three == 3, unknown.is_finite()) == (True, False)


@pytest.fixture(scope="module")
def fitted():
    return rk.solve(sample(1100))


def processes():
    return ProcessPoolExecutor(2, get_context("spawn"))


@pytest.mark.parametrize("make", [ThreadPoolExecutor, processes])
def test_an_executor_gives_the_same_results(fitted, make, tmp_path):
    problem = fitted.problem
    rk.save_certificate(fitted, tmp_path / "fit.json")
    with make() as executor:
        assert_agree(rk.solve(problem, memory=SMALL_MEMORY * 4, executor=executor), fitted)
        assert rk.check_solution(problem, fitted.coef, executor=executor)
        assert fitted.band(problem.X, executor=executor) == fitted.band(problem.X)
        assert (fitted.predict(problem.X, executor=executor) == fitted.predict(problem.X)).all()
        assert rk.verify(tmp_path / "fit.json", executor=executor).basis == "ball"


def fatal_kernel(marker, home):
    """A Gaussian that kills the worker it runs on: once, or always if `marker` is None."""

    @dataclass(frozen=True)
    class Fatal(rk.Kernel):
        def formula(self, pairs):
            if os.getpid() != home and not (marker and marker.exists()):
                if marker:
                    marker.touch()
                os._exit(1)
            return rk.Gaussian(2.0).formula(pairs)

    return Fatal()


def test_dask_with_workers_that_die(fitted, tmp_path):
    problem, marker = fitted.problem, tmp_path / "died"
    expected = rk.check_solution(problem, fitted.coef)
    cluster = LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        local_directory=tmp_path,
        scheduler_kwargs={"allowed_failures": 1, "dashboard_address": "127.0.0.1:0"},
    )
    with cluster, Client(cluster) as client:

        def judge(kernel):
            theirs = rk.Problem(kernel, problem.X, problem.y)
            return rk.check_solution(theirs, fitted.coef, executor=client.get_executor())

        assert judge(problem.kernel).objective == expected.objective
        assert judge(fatal_kernel(marker, os.getpid())).objective == expected.objective
        assert marker.exists()
        with pytest.raises(rk.ExecutorError, match="KilledWorker"):
            judge(fatal_kernel(None, os.getpid()))


def test_an_interrupt_cancels_the_jobs_that_have_not_started():
    calls = []

    class Interrupting(rk.Kernel):
        def formula(self, pairs):
            calls.append(time.sleep(0.005))
            raise KeyboardInterrupt

    f = rk.Function(Interrupting(), np.arange(6000), np.ones(6000))
    with ThreadPoolExecutor(1) as executor, pytest.raises(KeyboardInterrupt):
        f(f.X, executor=executor)
    assert len(calls) < 32
