"""Ways in which the trusted core was once made to mislead, to hang or to crash."""

import copy
import multiprocessing
import pickle
import threading
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from flint import ctx

import rkhs_ref as rk
from rkhs_ref.core.arithmetic.floats import Floats
from rkhs_ref.core.arithmetic.ladder import BALL, FLOAT, ladder
from rkhs_ref.core.arithmetic.precision import precision
from rkhs_ref.core.losses import DualForm
from rkhs_ref.oracle.verdict import tolerance_text
from rkhs_ref.search.psd.floats import Elimination
from rkhs_ref.search.work import pass_work


def test_a_data_frame_keeps_long_integers_beside_floats():
    frame = pd.DataFrame({"whole": [2**53, 2**53 + 1], "real": [2.0**53, 2.0**53]})
    assert rk.check_psd(frame, rtol=0).witness == (0, 1)
    with pytest.raises(rk.InputError, match=r"X\[1, 0\] is 9007199254740993"):
        rk.Problem(rk.Linear(), frame, [0, 1])


def test_masked_rows_in_a_list_are_refused():
    with pytest.raises(rk.InputError, match="masked"):
        rk.check_psd(list(np.ma.masked_greater([[1.0, 9.0], [9.0, 1.0]], 5)))


def test_a_claim_never_states_a_rounded_tolerance():
    assert "0.9999·I" in rk.check_psd([[1, 2], [2, 1]], atol=0.9999).claim
    problem = rk.Problem(rk.Linear(), [1.0], [1.0])
    assert "1.00…·J* + 0.1234 " in rk.check_solution(problem, [0], 0, 1.0000001, 0.1234).claim
    values = [0.0, 1e-6, Fraction(2, 3), 1 - 2.0**-53, 1.8699999e-14, 0.00100000001]
    texts = ["0", "1e-6", "0.666…", "0.999…", "1.86…e-14", "0.00100…"]
    assert list(map(tolerance_text, values)) == texts


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))])
def test_a_copy_is_as_immutable_as_its_original_and_lies_in_the_same_space(clone):
    solution = rk.solve(rk.Problem(rk.Precomputed(np.eye(2)), [0, 1], [1, 2]))
    twin = clone(solution)
    for array in (twin.coef, twin.problem.y, twin.problem.weights, twin.problem.kernel.matrix):
        assert not array.flags.writeable
    assert 0 in (twin.function - solution.function).enclose_norm()
    assert len({twin.problem.kernel, solution.problem.kernel}) == 1
    assert twin.problem.kernel != rk.Precomputed(2 * np.eye(2))
    assert twin.problem.kernel != rk.Precomputed(np.eye(2), shift=0.5)


def test_a_precomputed_matrix_of_fractions_gets_the_true_reason():
    with pytest.raises(rk.InputError, match="must be exactly a float64"):
        rk.Precomputed([[Fraction(1, 3)]])


def test_integers_far_beyond_floats_need_no_exact_elimination():
    factor = np.random.default_rng(0).integers(-9, 9, (30, 60)).astype(object)
    K = factor @ factor.T * 10**1000 + 1
    assert (rk.check_psd(K).status, rk.check_psd(K).basis) == ("proved", "float")
    K[0, 0] //= 10
    assert rk.check_psd(K).status == "refuted"


def test_a_polynomials_degree_counts_towards_the_limit_on_powers():
    assert (rk.Polynomial(4) ** 25).exponent == 25
    with pytest.raises(rk.InputError, match="from 0 to 25"):
        (rk.Polynomial(4) + rk.White()) ** 26


def test_a_dear_kernel_escalates_less_far():
    X = np.random.default_rng(0).random((5000, 8))
    assert ladder(pass_work(rk.Problem(rk.Gaussian(), X, X[:, 0]))) == [FLOAT, BALL]
    assert ladder(pass_work(rk.Problem(2 * rk.Periodic(), X, X[:, 0]))) == [FLOAT]


def test_a_loss_that_the_checker_would_misjudge_is_refused():
    with pytest.raises(rk.InputError, match="both ε and q"):
        DualForm(None, epsilon=Floats.of(1.0), curvature=Floats.of(1.0))


def test_a_search_that_leaves_a_row_out_proves_nothing(monkeypatch):
    K = np.ones((3, 3), int).astype(object) * 10**30 + np.diag([1, 1, -1])
    assert rk.check_psd(K).status == "refuted"
    monkeypatch.setattr(Elimination, "pivots_then_most_negative", lambda self: np.array([0, 1]))
    assert rk.check_psd(K).status != "proved"


def answers(seed):
    X, y = np.random.default_rng(seed).random((2, 4))
    problem = rk.Problem(rk.Matern(0.8) + rk.Periodic(), X, y, intercept=True)
    solution, line = rk.solve(problem), rk.Function(rk.Linear(), X, y)
    return (
        solution.band(X),
        solution.function.enclose(X, basis="ball"),
        rk.check_solution(problem, solution.coef / 2, rtol=0, atol=0),
        line.enclose_projection_norm(X),
    )


def test_answers_depend_neither_on_other_threads_nor_on_the_callers_precision():
    alone = list(map(answers, range(4)))
    with ctx.workprec(7), ThreadPoolExecutor(4) as pool:
        assert list(pool.map(answers, range(4))) == alone
        assert ctx.prec == 7


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_worker_forked_during_another_threads_turn_can_use_arb():
    entered = threading.Event()

    def take_a_turn():
        with precision(99):
            entered.set()
            threading.Event().wait(0.2)

    threading.Thread(target=take_a_turn).start()
    entered.wait()
    worker = multiprocessing.get_context("fork").Process(target=answers, args=(0,), daemon=True)
    worker.start()
    worker.join(60)
    assert worker.exitcode == 0


def test_a_caller_who_traps_underflow_can_still_solve():
    problem = rk.Problem(rk.Gaussian(0.01), [1, 2, 3], [1, 0, 2], weights=[1, 1e-320, 3])
    with np.errstate(all="raise"):
        assert rk.check_solution(problem, rk.solve(problem).coef)


@pytest.mark.parametrize("weights", [[1, 1e-320, 3], [1e-300, 1e-308, 1e-300], [1e308] * 3])
def test_weights_that_floats_cannot_divide_by_go_on_to_arb(weights):
    problem = rk.Problem(rk.Gaussian(), [1, 2, 3], [1, 0, 2], 1.0, intercept=True, weights=weights)
    assert rk.solve(problem).converged
