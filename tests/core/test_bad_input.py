from fractions import Fraction

import numpy as np
import pytest

import rkhs_ref as rk

K, X, Y = rk.Gaussian(), [[0.0], [1.0]], [0.0, 1.0]
PROBLEM = rk.Problem(K, X, Y)
F = rk.Function(K, X, Y)

CASES = {
    r"X\[1, 0\] is nan, but must be finite": lambda: rk.Problem(K, [[0], [np.nan]], Y),
    r"y\[0\] is -inf": lambda: rk.Problem(K, X, [-np.inf, 0]),
    r"y has shape \(3,\), but must have shape \(2,\)": lambda: rk.Problem(K, X, [1, 2, 3]),
    r"X has shape \(0, 2\).*at least one row": lambda: rk.Problem(K, np.empty((0, 2)), []),
    r"X is .*rows must have one length": lambda: rk.Problem(K, [[1], [2, 3]], Y),
    r"X has entries of type complex128": lambda: rk.Problem(K, [1j, 2], Y),
    r"y has entries of type <U1": lambda: rk.Problem(K, X, ["1", "2"]),
    r"y\[1\] is None, but must be a real number": lambda: rk.Problem(K, X, [1, None]),
    r"y has masked entries": lambda: rk.Problem(K, X, np.ma.masked_equal([1, 2], 2)),
    r"X\[0\] is 9007199254740993, but must be exactly a float64": lambda: K([2**53 + 1, 0.5]),
    r"lam is 0.0, but must be positive": lambda: rk.Problem(K, X, Y, lam=0),
    r"lam is nan": lambda: rk.Problem(K, X, Y, lam=np.nan),
    r"lam is '1', but must be a single number": lambda: rk.Problem(K, X, Y, lam="1"),
    r"weights\[1\] is -1.0, but must not be negative": lambda: rk.Problem(K, X, Y, weights=[1, -1]),
    r"weights are all 0": lambda: rk.Problem(K, X, Y, weights=[0, 0]),
    r"y\[0\] is 0.0, but must be 1 or -1": lambda: rk.Problem(K, X, Y, loss=rk.Hinge()),
    r"loss is 'absolute', but must be a Loss": lambda: rk.Problem(K, X, Y, loss="absolute"),
    r"kernel is 'rbf', but must be a Kernel": lambda: rk.Problem("rbf", X, Y),
    r"intercept is 2.5, but must be True or False": lambda: rk.Problem(K, X, Y, intercept=2.5),
    r"sigma is -1.0, but must be positive": lambda: rk.Gaussian(-1),
    r"offset is -1.0, but must not be negative": lambda: rk.Polynomial(2, -1),
    r"degree is 0.5, but must be a whole number": lambda: rk.Polynomial(0.5),
    r"factor is -2.0, but must not be negative": lambda: -2 * K,
    r"tau is 1.0, but must lie strictly between": lambda: rk.Pinball(1),
    r"delta is 0.0": lambda: rk.Huber(0),
    r"epsilon is -1.0": lambda: rk.EpsilonInsensitive(-1),
    r"rtol is -1.0, but must not be negative": lambda: rk.solve(PROBLEM, rtol=-1),
    r"problem is None": lambda: rk.solve(None),
    r"k\(x, x\).*must be finite": lambda: rk.solve(rk.Problem(rk.Linear(), [1e200, 1], Y)),
    r"Z has shape \(1, 2\), but must have shape \(m, 1\)": lambda: F([[1, 2]]),
    r"both must lie in one space": lambda: F + rk.Function(rk.Linear(), X, Y),
    r"divisor is 0, but must not be 0": lambda: F / 0,
    r"coef\[0\] is nan": lambda: rk.check_solution(PROBLEM, [np.nan, 0]),
    r"coef has shape \(1,\)": lambda: rk.check_solution(PROBLEM, [0]),
    r"intercept is 1.0, but must be 0": lambda: rk.check_solution(PROBLEM, Y, 1.0),
    r"K has shape \(2, 1\), but must be a square": lambda: rk.check_psd(X),
    r"K has shape \(0,\)": lambda: rk.check_psd([]),
    r"K has shape \(\)": lambda: rk.check_psd(1.0),
    r"K\[0, 0\] is inf": lambda: rk.check_psd([[np.inf]]),
    r"atol is -1/2, but must not be negative": lambda: rk.check_psd([[1]], atol=Fraction(-1, 2)),
    r"(?s)K must be PSD up to rounding.*v = ": lambda: rk.Precomputed([[1.0, 2.0], [2.0, 1.0]]),
    r"X\[1, 0\] is 2.0, but must be a row number": lambda: rk.Precomputed(np.eye(2))([0, 2]),
    r"max_level is -1": lambda: rk.ordinal.truncate([1], -1),
    r"mass\[0, 1\] is -1.0": lambda: rk.ordinal.FiniteDistribution([[1, -1]]),
}


@pytest.mark.parametrize("message", CASES)
def test_the_error_names_the_argument_the_value_and_the_rule(message):
    with pytest.raises(rk.InputError, match=message):
        CASES[message]()


def test_callers_arrays_are_neither_changed_nor_kept():
    X, y, weights = np.array([[0.0], [1.0]]), np.array([1.0, 2.0]), np.ones(2)
    gram = K(X)
    given = [X, y, weights, gram]
    copies = [array.copy() for array in given]
    solution = rk.solve(rk.Problem(K, X, y, weights=weights))
    f, kernel = rk.Function(K, X, y), rk.Precomputed(gram)
    rk.check_psd(gram)
    rk.check_solution(solution.problem, y)

    def results():
        return [solution.predict([0.5]), rk.solve(solution.problem).coef, f([0.5]), kernel([0, 1])]

    before = results()
    assert all(map(np.array_equal, given, copies))
    for array in given:
        array += 1
    assert all(map(np.array_equal, before, results()))


def test_results_cannot_be_changed_behind_their_certificate():
    solution = rk.solve(PROBLEM)
    for array in (solution.coef, PROBLEM.X, PROBLEM.y, PROBLEM.weights):
        with pytest.raises(ValueError, match="read-only"):
            array[0] = 1
    with pytest.raises(AttributeError):
        PROBLEM.lam = 1.0
