from fractions import Fraction

import definitions as exact
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import rkhs_ref as rk
from rkhs_ref.testing import strategies


def assert_right(problem, coef, intercept=0.0, rtol=1e-6, atol=None):
    verdict = rk.check_solution(problem, coef, intercept, rtol, atol)
    minimum, value = exact.minimiser(problem)[0], exact.objective(problem, coef, intercept)
    assert minimum in verdict.minimum
    assert value in verdict.objective
    assert value - minimum in verdict.excess
    floor = Fraction(problem.rounding_floor if atol is None else atol)
    holds = value - minimum <= Fraction(rtol) * minimum + floor
    assert verdict.status in ("proved" if holds else "refuted", "undecided")
    return verdict


@given(
    strategies.problems(max_size=3),
    st.sampled_from([0, 1e-12, 1e-7, 1e-4, 1, 1e6, 1e200]),
    st.sampled_from([1e-6, 1e-10, 0.1]),
    st.data(),
)
def test_any_coefficients_get_the_exact_verdict(problem, size, rtol, data):
    solution = rk.solve(problem)
    coef = solution.coef + size * data.draw(strategies.vectors(len(problem.y)))
    assert assert_right(problem, coef, solution.intercept, rtol).status != "undecided"


@given(strategies.problems(max_size=3), st.sampled_from([1 - 1e-15, 1, 1 + 1e-15]))
def test_a_tolerance_next_to_the_true_excess_gets_no_wrong_verdict(problem, factor):
    coef = np.full(len(problem.y), 0.25)
    excess = exact.objective(problem, coef) - exact.minimiser(problem)[0]
    assert_right(problem, coef, rtol=0, atol=float(excess) * factor)


@pytest.mark.parametrize("size", [1.0, 2.0**20, 2.0**45])
def test_a_shift_along_the_null_space_changes_nothing(size):
    problem = rk.Problem(rk.Linear(), [1, 2, 3], [1, 2, 3], lam=0.125)
    coef = np.array([1.0, 0, 0]) + size * np.array([1, -2, 1])
    assert assert_right(problem, coef)
    assert assert_right(problem, coef + np.array([1 / 64, 0, 0])).status == "refuted"


def test_an_exact_optimum_is_proved_with_no_tolerance():
    problem = rk.Problem(rk.Linear(), [1, 1, 1], [5, 5, 5], lam=1)
    verdict = assert_right(problem, [Fraction(1, 6)] * 3, rtol=0, atol=0)
    assert (verdict.status, verdict.basis) == ("proved", "exact")


def test_the_floor_does_not_depend_on_the_candidate():
    problem = rk.Problem(rk.Gaussian(), [0, 0], [1e-9, 1e-9])
    assert assert_right(problem, [1e8, -1e8]).status == "refuted"


def test_a_minimum_of_zero():
    problem = rk.Problem(rk.Gaussian(), [0, 1], [0.1, 0.1], intercept=True)
    assert assert_right(problem, [0, 0], 0.1)
    assert assert_right(problem, [0, 0], np.nextafter(0.1, 1))
    assert assert_right(problem, [0, 0], 0.1001).status == "refuted"
