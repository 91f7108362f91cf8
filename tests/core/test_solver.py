import pickle
from fractions import Fraction

import definitions as exact
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import rkhs_ref as rk
from rkhs_ref.testing import strategies

LOSSES = [
    rk.Absolute(),
    rk.Pinball(0.2),
    rk.EpsilonInsensitive(0.3),
    rk.Huber(0.1),
    rk.Squared(),
    rk.Hinge(),
]


def best_effort(problem, **tolerance):
    try:
        return rk.solve(problem, **tolerance)
    except rk.NotConvergedError as error:
        return error.solution


def assert_sound(solution, Z):
    problem = solution.problem
    minimum, coef, intercepts = exact.minimiser(problem)
    ours = exact.objective(problem, solution.exact_coef, solution.intercept)
    assert solution.objective.lower <= minimum <= ours <= solution.objective.upper
    assert ours - minimum <= solution.gap
    if solution.converged:
        assert ours - minimum <= Fraction(solution.rtol) * minimum + Fraction(solution.atol)
    lower, upper = solution.band(Z)
    for low, value, high in zip(
        lower, exact.values(problem.kernel, problem.X, coef, Z), upper, strict=True
    ):
        assert all(float(low) <= value + intercept <= float(high) for intercept in intercepts)


def sample(loss, n=300, seed=0, **options):
    random = np.random.default_rng(seed)
    X = random.normal(size=(n, 3))
    y = np.round(2 * np.sin(X[:, 0]) + X[:, 1] + random.normal(size=n) / 2)
    y = np.where(y > 0, 1.0, -1.0) if isinstance(loss, rk.Hinge) else y
    return rk.Problem(options.pop("kernel", rk.Gaussian(1.5)), X, y, loss=loss, **options)


@given(strategies.problems(max_size=3), st.sampled_from([1e-8, 1e-8, 0.5]), st.data())
def test_bounds_and_band_hold_the_exact_minimiser(problem, rtol, data):
    Z = data.draw(strategies.points(problem.X.shape[1], max_size=2))
    assert_sound(rk.solve(problem, rtol), np.vstack([Z, problem.X]))


@given(
    strategies.problems(max_size=3),
    st.lists(
        st.sampled_from([1.0, 1.0, 1e-300, 1e300, 1e-150, 1e150, 1e-320]), min_size=4, max_size=4
    ),
)
def test_bounds_hold_at_extreme_scales(problem, scales):
    y = problem.y * (1 if isinstance(problem.loss, rk.Hinge) else scales[0])
    kernel, weights = scales[1] * problem.kernel, problem.weights * scales[3]
    lam = min(max(problem.lam * scales[2], 5e-324), 1e308)
    scaled = rk.Problem(kernel, problem.X, y, lam, problem.loss, problem.intercept, weights)
    assert_sound(best_effort(scaled), problem.X)


@pytest.mark.parametrize("loss", LOSSES[:2])
@pytest.mark.parametrize("scale", [1e-300, 1e-100, 1e100, 1e300])
def test_scaling_y_and_lam_together_scales_the_minimum(loss, scale):
    base = sample(loss, 20, lam=1e-2, intercept=True)
    scaled = rk.Problem(base.kernel, base.X, base.y * scale, base.lam / scale, loss, True)
    assert rk.solve(scaled).objective.upper / scale == pytest.approx(
        rk.solve(base).objective.upper, 3e-8
    )


@given(strategies.problems(), st.data())
def test_optimal_against_perturbations_inside_and_outside_the_span(problem, data):
    solution = rk.solve(problem)
    outside = data.draw(strategies.functions(problem.kernel, problem.X.shape[1], max_size=3))
    inside = rk.Function(problem.kernel, problem.X, data.draw(strategies.vectors(len(problem.y))))
    size = data.draw(st.sampled_from([1.0, 1e-3, 1e-7]))
    shift = size * data.draw(strategies.numbers()) * problem.intercept
    for direction in (inside, outside):
        other = solution.function + size * direction
        value = exact.objective(problem, other.coef, solution.intercept + shift, other.X)
        assert value >= solution.objective.lower


@given(strategies.problems(weights=False), st.data())
def test_an_integer_weight_equals_repeated_rows(problem, data):
    n = len(problem.y)
    counts = data.draw(st.lists(st.integers(0, 3), min_size=n, max_size=n).filter(any))
    rest = (problem.lam, problem.loss, problem.intercept)
    weighted = rk.solve(rk.Problem(problem.kernel, problem.X, problem.y, *rest, counts))
    X, y = np.repeat(problem.X, counts, axis=0), np.repeat(problem.y, counts)
    repeated = rk.solve(rk.Problem(problem.kernel, X, y, *rest))
    assert weighted.objective.lower <= repeated.objective.upper
    assert repeated.objective.lower <= weighted.objective.upper
    assert not weighted.coef[np.array(counts) == 0].any()


@given(strategies.problems(loss=rk.Pinball(0.1)))
def test_coefficients_lie_in_the_exact_dual_box(problem):
    weights, tau = exact.fractions(problem.weights), Fraction(0.1)
    for entry, weight in zip(rk.solve(problem).coef, weights, strict=True):
        reach = weight / sum(weights) / (2 * Fraction(problem.lam))
        assert (tau - 1) * reach <= float(entry) <= tau * reach


@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize("intercept", [False, True])
@pytest.mark.parametrize("kernel", [rk.Gaussian(1.5), rk.Polynomial(2, 1.0)])
@pytest.mark.parametrize("lam", [1e-1, 1e-5])
def test_every_loss_converges_on_the_float_basis(loss, intercept, kernel, lam):
    weights = np.random.default_rng(1).integers(0, 4, 300)
    problem = sample(loss, kernel=kernel, lam=lam, intercept=intercept, weights=weights)
    solution = rk.solve(problem)
    assert solution.basis == "float"
    assert solution.objective.width <= 1e-8 * solution.objective.lower
    assert solution.predict(problem.X) in solution.band(problem.X)


def test_the_band_holds_every_optimal_intercept():
    problem = rk.Problem(rk.Gaussian(), [0, 0], [0, 1], intercept=True)
    lower, upper = rk.solve(problem).band([0])
    assert -1e-3 < lower[0] <= 0
    assert 1 <= upper[0] < 1 + 1e-3


def test_the_band_is_infinite_when_the_intercept_is_unbounded():
    problem = rk.Problem(rk.Gaussian(), [0, 1], [1, 1], loss=rk.Hinge(), intercept=True)
    lower, upper = rk.solve(problem).band([0])
    assert 0.99 < lower[0] <= 1
    assert upper[0] == np.inf


def test_a_large_offset_in_y_does_not_loosen_the_tolerance():
    base = sample(rk.Absolute(), 50, intercept=True)
    shifted = rk.solve(rk.Problem(base.kernel, base.X, base.y + 1e6, intercept=True))
    assert shifted.objective.upper == pytest.approx(rk.solve(base).objective.upper, 1e-7)


def test_zero_targets_give_the_zero_function():
    solution = rk.solve(rk.Problem(rk.Gaussian(), [0, 1, 2], [0, 0, 0], intercept=True))
    assert (solution.gap, *solution.objective, *solution.coef) == (0,) * 6


def test_an_unreachable_tolerance_raises_with_the_best_certified_solution():
    problem = rk.Problem(rk.Gaussian(), [0, 1, 2], [0.1, 0.2, 0.3])
    with pytest.raises(rk.NotConvergedError, match="rtol=0 with atol=0 was not reached") as caught:
        rk.solve(problem, rtol=0, atol=0)
    solution = pickle.loads(pickle.dumps(caught.value)).solution
    assert not solution.converged
    assert solution.gap < 1e-15
    assert solution.exact_coef.dtype == float
    assert_sound(solution, problem.X)


def test_rounding_in_the_way_escalates_to_arb():
    solution = rk.solve(
        rk.Problem(rk.Linear(), [1e4, 1e4 + 1], [0, 1], 0.025, intercept=True), 1e-6
    )
    assert solution.basis == "ball"
    assert np.diff(solution.predict([0, 1])) == pytest.approx(1, 1e-5)


def test_a_precomputed_matrix_gives_the_kernel_s_answer():
    problem = sample(rk.Absolute(), 120, kernel=rk.Gaussian(30.0))
    kernel = rk.Precomputed(problem.kernel(problem.X))
    solution = rk.solve(rk.Problem(kernel, kernel.rows, problem.y))
    assert 0 < kernel.shift < 1e-10
    assert f"{kernel.shift!r}·diag(K)" in solution.claim
    assert solution.objective.upper == pytest.approx(rk.solve(problem).objective.upper, 1e-7)


@given(strategies.problems(max_size=3), st.sampled_from(["f8", "f4"]))
def test_claims_about_a_precomputed_matrix_are_about_a_psd_one(problem, dtype):
    K = (problem.kernel(problem.X) + 1e-20).astype(dtype)
    K[0, -1] = np.nextafter(K[0, -1], np.inf)
    kernel = rk.Precomputed(K)
    assert exact.is_psd(exact.tolerant_matrix(K.tolist(), kernel.shift))
    rest = (problem.lam, problem.loss, problem.intercept, problem.weights)
    assert_sound(best_effort(rk.Problem(kernel, kernel.rows, problem.y, *rest)), kernel.rows)


def test_an_exactly_psd_matrix_is_not_shifted():
    assert rk.Precomputed(np.ones((4, 4))).shift == 0


def test_targets_on_the_edge_of_the_tube_give_the_zero_function():
    problem = rk.Problem(rk.Gaussian(), [0, 1, 2], [0.1, -0.1, 0], loss=rk.EpsilonInsensitive(0.1))
    assert not rk.solve(problem).coef.any()


def test_a_very_wide_box_leaves_nothing_large_in_the_null_space():
    X = np.arange(1.0, 9.0)
    assert np.abs(rk.solve(rk.Problem(rk.Linear(), X, X / 2**20, lam=1e-4)).coef).max() < 1e-3


@pytest.mark.parametrize("scale", [1e-300, 1e200, 1e300])
def test_targets_far_from_the_scale_of_the_box(scale):
    y = np.array([3.0, -1.0, 2.0, 0.5]) * scale
    assert rk.solve(rk.Problem(rk.Gaussian(), [0, 2, 4, 6], y, lam=1.0, intercept=True)).converged
