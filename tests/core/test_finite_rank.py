"""Problems solved in their features, and coefficients that are sums of floats."""

import json
import tracemalloc
from fractions import Fraction

import definitions as exact
import numpy as np
import pytest
from flint import fmpq
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import rkhs_ref as rk
from rkhs_ref.core.arithmetic.exact import objects
from rkhs_ref.core.arithmetic.exact_products import (
    exact_combination,
    exact_sum,
    float_terms,
    merged,
)
from rkhs_ref.core.arithmetic.flint_arrays import Rationals
from rkhs_ref.core.arithmetic.ladder import LADDER, QUICK
from rkhs_ref.core.kernels.monomials import monomials
from rkhs_ref.core.kernels.pairs import Pairs
from rkhs_ref.estimator import KernelRegressor

LOSSES = [
    rk.Absolute(),
    rk.Pinball(0.9),
    rk.EpsilonInsensitive(3.0),
    rk.Huber(2.0),
    rk.Squared(),
    rk.Hinge(),
]
POLYNOMIALS = [
    rk.Linear(),
    rk.Constant(0.3),
    rk.Polynomial(0),
    rk.Polynomial(3, 0.1),
    rk.Polynomial(2, 0.0),
    0.1 * rk.Linear() + rk.Constant(2.0),
    rk.Rescaled(rk.Polynomial(2) * rk.Rescaled(rk.Linear(), 3.0), [0.1, 7.0]),
    (rk.Linear() + rk.Polynomial(2)) ** 2,
    rk.Linear() ** 0,
]
FLOATS = st.floats(allow_nan=False, allow_infinity=False)


def census(loss, n=90, kernel=None, **options):
    """Years, populations and a flag, as they come."""
    random = np.random.default_rng(n)
    year, people = random.integers(1950, 2010, n), 10 ** random.uniform(5, 9, n)
    X = np.c_[year, people.round(), random.integers(2, size=n)]
    y = (year - 1950) / 3 + np.log(people) + random.normal(0, 5, n)
    y = np.sign(y - y.mean()) if isinstance(loss, rk.Hinge) else y
    return rk.Problem(kernel or rk.Linear(), X, y, loss=loss, **options)


@given(arrays(float, (2, 5), elements=FLOATS), arrays(float, (5, 2), elements=FLOATS))
def test_a_combination_is_exact_over_the_whole_range_of_floats(terms, X):
    coef = [a + b for a, b in zip(*map(exact.fractions, terms), strict=True)]
    expected = [exact.dot(coef, exact.fractions(column)) for column in X.T]
    assert exact.fractions(exact_combination(list(terms), X)) == expected


def test_a_long_combination_of_full_digits_is_exact():
    X, coef = np.full((9000, 1), np.nextafter(1, 0)), np.full(9000, np.nextafter(2, 0))
    coef[::7] -= 2.0**-13
    total = sum(exact.fractions(coef)) * Fraction(X[0, 0])
    assert exact.fractions(exact_combination([coef], X)) == [total]


@given(arrays(float, (3, 4), elements=st.floats(-1e300, 1e300)))
def test_a_sum_of_floats_splits_back_into_floats(terms):
    total = exact_sum(list(terms))
    again = float_terms(total)
    assert exact.fractions(exact_sum(again)) == exact.fractions(total)
    assert again[0].tolist() == [float(sum(exact.fractions(column))) for column in terms.T]


def test_a_third_is_no_sum_of_floats():
    assert float_terms(objects([fmpq(1), fmpq(1, 3)], (2,))) is None


@given(arrays(float, 6, elements=FLOATS))
def test_merged_coefficients_add_up_exactly(coef):
    with np.errstate(all="ignore"):
        sums = merged(Rationals, coef, np.array([0, 1, 0, 0, 1, 2])).entries
    a, b, c, d, e, f = exact.fractions(coef)
    assert exact.fractions(sums) == [a + c + d, b + e, f]


@pytest.mark.parametrize("kernel", POLYNOMIALS, ids=repr)
@pytest.mark.parametrize("basis", dict.fromkeys([QUICK, *LADDER]), ids=lambda basis: basis.name)
def test_monomials_give_the_formula_s_values(kernel, basis):
    X, Z = np.random.default_rng(0).normal(size=(2, 6, 2)) * [1e3, 0.1]
    coef = np.random.default_rng(1).normal(size=6)
    truth = kernel.evaluate(Pairs(Rationals, Z, X)).matvec(Rationals.of(coef))
    with basis.active() as reals:
        values = monomials(kernel, 2, np.inf).expansion(reals, X, coef, Z)
    for row, value in enumerate(exact.fractions(truth.entries)):
        bounds = values[row].bounds()
        assert bounds.lower <= value <= bounds.upper
        assert bounds.width <= 1e-9 * abs(value)


def test_a_subclass_is_not_taken_for_its_parent():
    class Bent(rk.Linear):
        def formula(self, pairs):
            return pairs.dot().exp()

    assert monomials(Bent() + rk.Linear(), 1, np.inf) is None


@pytest.mark.parametrize("loss", LOSSES, ids=repr)
@pytest.mark.parametrize("intercept", [False, True])
@pytest.mark.parametrize("kernel", [rk.Linear(), rk.Polynomial(3)], ids=repr)
def test_raw_features_are_certified_at_a_tiny_lam(loss, intercept, kernel):
    problem = census(loss, 70, kernel, lam=1e-9, intercept=intercept)
    solution = rk.solve(problem)
    fitted = exact.values(kernel, problem.X, solution.exact_coef, problem.X[:5])
    expected = [float(value + Fraction(solution.intercept)) for value in fitted]
    assert solution.predict(problem.X[:5]) == pytest.approx(expected, rel=1e-7, abs=1e-7)
    assert solution.predict(problem.X) in solution.band(problem.X)
    risk = loss(problem.y, solution.predict(problem.X)).mean()
    assert risk + 1e-9 * solution.function.norm() ** 2 == pytest.approx(
        solution.objective.upper, 1e-6
    )


@pytest.mark.parametrize("loss", LOSSES[:5], ids=repr)
def test_a_smooth_kernel_is_certified_in_tiny_units(loss):
    base = census(loss, 60)
    X = (base.X - base.X.mean(axis=0)) / base.X.std(axis=0)
    assert rk.solve(rk.Problem(rk.Gaussian(5.0), X, base.y * 1e-6, 1e-9, loss, True)).converged


@pytest.mark.parametrize("loss", LOSSES, ids=repr)
@pytest.mark.parametrize("kernel", [rk.Linear(), rk.Polynomial(2)], ids=repr)
def test_timestamps_make_the_intercept_huge(loss, kernel):
    base = census(loss, 70)
    X = base.X + np.array([1.7e12, 0, 0])
    assert rk.solve(rk.Problem(kernel, X, base.y, 1e-9, loss, intercept=True)).converged


def test_three_rows_in_tiny_units():
    assert rk.solve(rk.Problem(rk.Polynomial(2), [3, 2, 1], [3e-6, 0, 0], lam=5e-4)).converged


def test_a_sum_of_floats_is_saved_verified_and_judged(tmp_path):
    problem, path = census(rk.Absolute(), kernel=rk.Polynomial(2)), tmp_path / "fit.json"
    solution = rk.solve(problem)
    assert solution.coef.tolist() == list(map(float, exact.fractions(solution.exact_coef)))
    assert rk.check_solution(problem, solution.exact_coef).status == "proved"
    assert rk.check_solution(problem, solution.coef).status == "refuted"
    rk.save_certificate(solution, path)
    assert (rk.load_certificate(path).exact_coef == solution.exact_coef).all()
    assert rk.verify(path).status == "proved"

    document = json.loads(path.read_text())
    path.write_text(json.dumps(document | {"corrections": []}))
    assert rk.verify(path).status == "refuted"
    for changed in ({"version": 1}, {"corrections": 3}, {"corrections": [["0x1p+0"]]}):
        path.write_text(json.dumps(document | changed))
        with pytest.raises(rk.InputError, match="corrections"):
            rk.load_certificate(path)


def test_the_estimator_predicts_from_a_sum_of_floats():
    problem = census(rk.Absolute(), kernel=rk.Polynomial(2), intercept=True)
    model = KernelRegressor(kernel=problem.kernel, lam=problem.lam).fit(problem.X, problem.y)
    assert np.abs(model.predict(problem.X) - problem.y).mean() < 5
    assert rk.verify(model.certificate_).status == "proved"


@pytest.mark.parametrize("loss", LOSSES, ids=repr)
def test_many_weighted_rows_take_linear_memory(loss):
    random, n = np.random.default_rng(0), 20_000
    X = random.normal(size=(n, 5))
    y = X[:, 0] * 5 + random.normal(0, 5, n)
    y = np.where(y > 12, 1.0, -1.0) if isinstance(loss, rk.Hinge) else y
    problem = rk.Problem(rk.Linear(), X, y, 1e-6, loss, True, np.exp(3 * random.normal(size=n)))
    tracemalloc.start()
    solution = rk.solve(problem)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (solution.basis, peak < 1000 * n) == ("float", True)


def test_rows_inside_the_tube_have_no_coefficient():
    X = np.random.default_rng(0).normal(size=(400, 2))
    y = X[:, 0] + np.random.default_rng(1).normal(size=400)
    solution = rk.solve(rk.Problem(rk.Linear(), X, y, loss=rk.EpsilonInsensitive(1.0)))
    assert not solution.coef[np.abs(y - solution.predict(X)) < 0.99].any()


@pytest.mark.parametrize("loss", LOSSES, ids=repr)
@pytest.mark.parametrize("intercept", [False, True])
def test_a_failed_solve_does_not_lose_to_a_constant(loss, intercept):
    problem = census(loss, 40, rk.Polynomial(3), intercept=intercept, weights=np.arange(40) % 3)
    # The budget leaves no room for the search in Arb.
    with pytest.raises(rk.NotConvergedError) as caught:
        rk.solve(problem, memory=5e4)
    constants = np.r_[0, problem.y, np.linspace(-2, 60, 200)] if intercept else [0.0]
    least = min(np.average(loss(problem.y, b), weights=problem.weights) for b in constants)
    assert caught.value.solution.objective.upper <= least * (1 + 1e-12)
