"""The checkers of gaps and bands, fed infeasible, unbalanced and borderline candidates."""

from dataclasses import replace
from fractions import Fraction
from itertools import pairwise, product

import definitions as exact
import numpy as np
import pytest
from arithmetic.operands import assert_holds

import rkhs_ref as rk
from rkhs_ref.core.arithmetic.bounded import Bounded
from rkhs_ref.core.arithmetic.exact import Bounds
from rkhs_ref.core.arithmetic.flint_arrays import Balls, Rationals
from rkhs_ref.core.arithmetic.interval import Interval
from rkhs_ref.core.arithmetic.ladder import BALL, EXACT, FLOAT, Basis
from rkhs_ref.core.arithmetic.rounding import UNIT
from rkhs_ref.core.arithmetic.shared_bound import SharedBound
from rkhs_ref.core.certify import band, gap
from rkhs_ref.core.certify.excess import Objective, decide_excess, enclose_objective, excess
from rkhs_ref.core.certify.held_gram import HeldGram

LOSSES = [
    rk.Absolute(),
    rk.Pinball(0.3),
    rk.EpsilonInsensitive(0.4),
    rk.Huber(0.6),
    rk.Squared(),
    rk.Hinge(),
]
losses = pytest.mark.parametrize("loss", LOSSES, ids=lambda loss: type(loss).__name__)
# At 12 bits the two ends of every enclosure are far enough apart to tell them from each other.
COARSE = Basis("ball", Balls, 0, bits=12)


def number(value):
    lower, upper = value.bounds()
    assert lower == upper
    return lower


def small_problem(loss, intercept, weights=(1, 2, 0)):
    y = [1, -1, 1] if loss == rk.Hinge() else [1.5, -0.7, 0.2]
    return rk.Problem(rk.Polynomial(1, 0.5), [2, -0.5, 1], y, 0.3, loss, intercept, weights)


@losses
def test_the_dual_form_is_the_loss(loss):
    for y, r in product([-1.0, 1.0], [-3, -0.5, -0.25, 0, 0.25, 0.5, 3]):
        form = loss.dual_form(Rationals, np.asarray(y))
        lo, hi, epsilon, q = exact._dual_form(loss, Fraction(y))
        value = exact.loss_value(loss, Fraction(y), Fraction(y - r))
        assert number(form.value(Rationals.of(r))) == value
        for wanted in map(Fraction, (-5, -0.125, 0.25, 5)):
            u = wanted if lo is None else min(max(wanted, lo), hi)
            minorant = u * Fraction(r) - epsilon * abs(u) - Fraction(q, 2) * u * u
            clipped = form.clip(Rationals.of(float(wanted)))
            assert number(clipped) == u
            assert number(form.minorant(clipped, Rationals.of(r))) == minorant
            assert number(form.shortfall(clipped, Rationals.of(r))) == value - minorant


@pytest.mark.parametrize(
    ("u", "balanced"),
    [
        ([1, -1, 0.5], [0.5, -1, 0.25]),
        ([-1, 0.5, -0.5], [-0.25, 0.5, -0.125]),
        ([1, 1, 0], [0, 0, 0]),
        ([0, 0, 0], [0, 0, 0]),
    ],
)
def test_balancing_scales_the_heavier_sign_down(u, balanced):
    u, p = np.array(u, float), np.array([0.25, 0.25, 0.5])
    for basis in (EXACT, FLOAT):
        with basis.active() as reals:
            found = gap._balanced(reals.of(u), reals.of(p)) + reals.of(np.zeros(3))
            for i, entry in enumerate(balanced):
                assert found[i].bounds().width < 1e-12
                assert_holds(found[i], Fraction(entry))


@losses
@pytest.mark.parametrize("intercept", [False, True])
def test_no_candidate_gets_a_dual_value_above_the_minimum(loss, intercept):
    problem = small_problem(loss, intercept)
    minimum, best, intercepts = exact.minimiser(problem)
    best, b = np.array(best, float), float(intercepts[0])
    assert gap.certify_gap(problem, best, b, EXACT).gap.upper < 1e-14
    moves = [[0, 0, 0], [0.1, 0, 0], [0, -0.4, 0], [0, 0, 0.3], [0.2, 0.2, -0.1], [3, -2, 0]]
    for move in moves:
        coef, shifted = best + move, b + 0.3 * intercept * any(move)
        value = exact.objective(problem, coef, shifted)
        sharp = gap.certify_gap(problem, coef, shifted, EXACT)
        assert sharp.primal == (value, value)
        assert 0 <= sharp.dual.lower == sharp.dual.upper <= minimum
        assert sharp.gap == (value - sharp.dual.lower,) * 2
        fitted = exact.values(problem.kernel, problem.X, coef, problem.X)
        for basis in (FLOAT, COARSE):
            found = gap.certify_gap(problem, coef, shifted, basis)
            assert found.objective == (found.dual.lower, found.primal.upper)
            for name in ("primal", "dual", "gap"):
                lower, upper = getattr(found, name)
                assert lower <= getattr(sharp, name).lower <= upper
            for y, f, lower, upper in zip(problem.y, fitted, *found.residuals, strict=True):
                assert float(lower) <= Fraction(y) - f - Fraction(shifted) <= float(upper)
        assert enclose_objective(problem, coef, shifted, EXACT).bounds == (value, value)


@pytest.mark.parametrize("coef", [[0.75, 0.0], [0.5, 0.5], [0.25, 0.5], [0.25, -0.25]])
@pytest.mark.parametrize("size", [0.5, 4.0])
def test_the_drift_is_all_that_clipping_costs(coef, size):
    """With one point twice, the bound on ‖f − h‖² is attained if the excess has one sign."""
    problem = rk.Problem(rk.Constant(size), [0, 0], [9, 9], lam=1.0, weights=[1, 3])
    clipped = np.clip(coef, [-1 / 8, -3 / 8], [1 / 8, 3 / 8]).sum()
    dual_value = 2 * 9 * clipped - size * clipped**2
    found = gap.certify_gap(problem, np.array(coef), 0.0, EXACT)
    assert found.dual.lower == max(dual_value, 0)


def test_what_a_basis_cannot_bound_is_not_bounded():
    rough = rk.Problem(rk.Gaussian(), [0, 1], [1, 2])
    for coef in (np.ones(2), np.zeros(2)):
        assert gap.certify_gap(rough, coef, 0.0, EXACT) is None
    assert enclose_objective(rough, np.ones(2), 0.0, EXACT) is None
    assert gap.certify_gap(rough, np.full(2, 1e300), 0.0, FLOAT) is None
    assert gap.certify_gap(rough, np.full(2, 1e300), 0.0, BALL).primal.lower > 10**590
    with pytest.raises(rk.InputError, match="no intercept"):
        gap.certify_gap(rough, np.ones(2), 1.0, FLOAT)


def test_the_tolerance_is_decided_from_the_unfavourable_ends():
    minimum = Bounds(Fraction(4), Fraction(6))
    # (1 + ½)·J* + 3 lies between 9 and 12.
    cases = {(5, 9): "proved", (5, 10): "undecided", (12, 13): "undecided", (12.5, 13): "refuted"}
    for ends, status in cases.items():
        reference = gap.CertifiedGap(minimum, minimum, minimum, None, EXACT)
        objective = Objective(Bounds(*map(Fraction, ends)), "exact")
        assert rk.Verdict(decide_excess(objective, reference, 0.5, 3.0), "", "").status == status
    assert excess(Bounds(Fraction(9), Fraction(13)), minimum) == (3, 9)
    assert excess(Bounds(Fraction(5), Fraction(13)), minimum) == (0, 9)


def assert_product_holds(kernel, X, coef, rows=slice(None)):
    with FLOAT.active():
        found = HeldGram(kernel, X).times(coef)
    for i, value in zip(
        np.arange(len(X))[rows], exact.values(kernel, X, coef, X[rows]), strict=True
    ):
        assert found.radius[i] < 1e-6 * np.abs(coef).sum() * kernel.diag(X).max() + 1e-300
        assert_holds(found[i], value)


def test_a_held_matrix_carries_the_error_of_its_entries():
    random = np.random.default_rng(0)
    # The dot product of the two rows cancels, so its error is far above its last digit.
    X = np.array([[1e8 + 0.1, 1e8 + 0.3], [1e8 + 0.7, -1e8 - 0.4]])
    for coef in ([1.0, 0.0], [0.0, -1e9], [1e-9, 0.0]):
        assert_product_holds(rk.Linear(), X, np.array(coef))
    # The same, in one corner of a matrix of several tiles.
    X = np.vstack([X, random.normal(size=(200, 2)) * 1e-3])
    assert_product_holds(rk.Linear(), X, np.eye(202)[0], slice(0, 3))
    assert_product_holds(rk.Linear(), X[2:], random.normal(size=200), slice(0, None, 40))


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("n", [3, 48, 200])
def test_a_held_product_allows_for_any_order_of_adding(n, sign):
    """The entries are exact, so only the sums err: by up to one rounding a term of a stripe."""
    signs = np.where(np.arange(n) % 2, sign, 1.0)
    kernel, coef = rk.Precomputed(np.outer(signs, signs)), np.random.default_rng(n).normal(size=n)
    assert_product_holds(kernel, kernel.rows, coef, slice(0, 2))
    roundings = min(n, 48) + (n - 1) // 48
    found = HeldGram(kernel, kernel.rows).times(coef)
    assert (found.radius >= roundings * UNIT * np.abs(coef).sum()).all()


def test_a_held_product_carries_the_error_of_merging_equal_rows():
    coef = np.array([1.0, *[0.99 * UNIT] * 300, -1.0])
    assert_product_holds(rk.Precomputed([[3.0]]), np.zeros((302, 1)), coef, slice(0, 1))


def test_a_held_product_holds_for_every_matrix_within_the_error():
    kernel = rk.Precomputed(np.zeros((300, 300)))
    cancelling = np.array([1.0, *[0.99 * UNIT] * 298, -1.0])
    for X, coef in ((np.zeros((300, 1)), cancelling), (kernel.rows, np.ones(300))):
        held = HeldGram(kernel, X)
        held._bounds = dict.fromkeys(held._bounds, SharedBound(0.0, 0.0, 0.0, 1.0, 1.0))
        assert not held.matrix.flags.writeable
        assert_holds(held.times(coef)[0], sum(exact.fractions(coef)))
    # The sum of the coefficients' sizes may itself have lost a rounding for each term.
    assert held.times(coef).radius[0] >= 300 * (1 + 300 * UNIT)


def test_a_held_matrix_that_overflows_in_one_tile_says_nothing():
    X = np.append(np.arange(200.0), 1e200)[:, None]
    with FLOAT.active():
        assert HeldGram(rk.Linear(), X).times(np.ones(201))[0].bounds() is None


def test_the_margin_is_the_root_of_k_times_gap_over_lambda():
    problem = rk.Problem(rk.Linear(), [1.0], [1.0], lam=0.3)
    found = replace(rk.solve(problem).certified, gap=Bounds(Fraction(0), Fraction(7)))
    Z = np.array([[0.1], [3.0], [1e200]])
    for (z,), margin in zip(Z, band.margin(problem, found, Z), strict=True):
        assert 1 <= Fraction(margin) ** 2 * Fraction(0.3) / (7 * Fraction(z) ** 2) < 1 + 1e-12


def test_widening_rounds_outwards():
    lower, upper = band.widened(Interval(np.ones(2), np.full(2, 5.0)), [1e-30, 1], [1e-30, 2])
    assert (lower < [1, 0]).all()
    assert (upper > [5, 7]).all()
    assert np.allclose([lower, upper], [[1, 0], [5, 7]])


def best_shifts(loss, y, residuals, weights):
    """The least and the largest t that minimises Σ wᵢ·loss(rᵢ − t), by trying every candidate."""
    kinks = exact.fractions([0, 0.4, -0.4, 0.6, -0.6])
    knots = sorted({r + kink for r in residuals for kink in kinks})

    def total(t):
        terms = zip(exact.fractions(y), residuals, strict=True)
        return exact.dot(weights, [exact.loss_value(loss, y, y - r + t) for y, r in terms])

    tried = list(knots)
    for left, right in pairwise(knots):
        a, b, c = total(left), total((left + right) / 2), total(right)
        if a + c > 2 * b:
            tried.append((left + right) / 2 + (right - left) * (a - c) / (4 * (a + c - 2 * b)))
    values = {t: total(t) for t in tried}
    best = [t for t, value in values.items() if value == min(values.values())]
    return min(best), max(best)


@losses
@pytest.mark.parametrize("weights", [[1, 1, 0], [0.4, 0.1, 0.2], [1, 7, 1]])
def test_the_intercepts_are_those_of_the_extreme_residuals(loss, weights):
    problem = small_problem(loss, True, weights)
    lower, upper = np.array([0.9, -1.7, 0.1]), np.array([1.0, -1.2, 0.3])
    bound = Bounds(Fraction(0), Fraction(1, 1000))
    certified = gap.CertifiedGap(bound, bound, bound, Interval(lower, upper), FLOAT)
    margin, shares = band.margin(problem, certified, problem.X), exact.fractions(problem.weights)
    down, up = band.intercept_slack(problem, band.widened(certified.residuals, margin, margin))
    least = best_shifts(loss, problem.y, exact.fractions(lower - margin), shares)[0]
    most = best_shifts(loss, problem.y, exact.fractions(upper + margin), shares)[1]
    assert least - 1e-12 < -down <= least
    assert most <= up < most + 1e-12


def test_an_intercept_that_nothing_holds_back_is_unbounded():
    problem = rk.Problem(rk.Linear(), [0, 0], [1, 1], loss=rk.Hinge(), intercept=True)
    lower, upper = rk.solve(problem).optimal_intercepts
    assert (lower, upper) == (pytest.approx(1), np.inf)
    form = rk.Absolute().dual_form(Bounded, np.zeros(1))
    with FLOAT.active():
        assert band._largest_shift(form, Bounded.of(np.ones(1)), np.array([np.inf])) == np.inf


def test_the_slope_at_a_kink_is_the_one_from_the_right():
    form = rk.EpsilonInsensitive(1.0).dual_form(Bounded, np.zeros(1))
    slopes = band._largest_slope(form, np.array([-1.5, -1, 0, 1, 1.5]))
    assert slopes.mid.tolist() == [-1, 0, 0, 1, 1]
    assert band._largest_slope(rk.Squared().dual_form(Bounded, np.zeros(1)), np.ones(1)).mid == 2


def test_the_shift_reaches_the_very_edge_of_the_tube():
    form = rk.EpsilonInsensitive(1.0).dual_form(Bounded, np.zeros(1))
    for r in (-1.0, 1e-17, 0.1, -0.3):
        assert band._largest_shift(form, Bounded.of(np.ones(1)), np.array([r])) >= Fraction(r) + 1
