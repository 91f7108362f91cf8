import numpy as np
import pytest
from sklearn.kernel_ridge import KernelRidge
from sklearn.preprocessing import StandardScaler

import rkhs_ref as rk
from rkhs_ref.oracle import cross_validation
from rkhs_ref.oracle.cross_validation import cross_validate

RANDOM = np.random.default_rng(0)
X = RANDOM.normal(size=(60, 2))
Y = np.sin(2 * X[:, 0]) + RANDOM.normal(0, 0.3, 60)
KERNEL = rk.Gaussian(1.0)
PROBLEM = rk.Problem(KERNEL, X, Y)


def test_losses_match_weighted_kernel_ridge_standardised_in_each_fold():
    weights, raw, lams = np.arange(60) % 4, X * [1, 100] + 7, [0.1, 0.001]
    problem = rk.Problem(KERNEL, raw, Y, loss=rk.Squared(), weights=weights)
    found = cross_validate(problem, lams[::-1], folds=3, standardize=True)
    assert ((found.fold < 0) == (weights == 0)).all()
    for lam, loss in zip(lams, found.losses, strict=True):
        predicted = np.zeros(60)
        for fold in range(3):
            test, train = found.fold == fold, found.fold != fold
            Z = StandardScaler().fit(raw[train], sample_weight=weights[train]).transform(raw)
            ridge = KernelRidge(alpha=lam * weights[train].sum(), kernel="rbf", gamma=1)
            predicted[test] = ridge.fit(Z[train], Y[train], weights[train]).predict(Z[test])
        assert loss == pytest.approx(np.average((predicted - Y) ** 2, weights=weights), rel=1e-3)


def test_the_standard_error_of_leaving_one_out_is_that_of_a_mean():
    found = cross_validate(rk.Problem(rk.Constant(0), X[:8], Y[:8]), [1], folds=8)
    assert found.standard_errors == pytest.approx([np.abs(Y[:8]).std(ddof=1) / 8**0.5])


def test_folds_follow_the_seed_and_not_the_order_of_rows_or_columns():
    y = np.round(Y)
    order = np.argsort(y)
    fold = cross_validate(rk.Problem(KERNEL, X, y), [1]).fold
    assert (
        cross_validate(rk.Problem(KERNEL, X[order, ::-1], y[order]), [1]).fold == fold[order]
    ).all()
    assert (cross_validate(rk.Problem(KERNEL, X, y), [1], seed=1).fold != fold).any()
    assert np.bincount(fold).tolist() == [12] * 5
    assert np.ptp(np.bincount(fold[y == 0])) <= 2


def test_copies_do_not_leak_between_folds():
    lams, thrice = [1e-2, 1e-6], rk.Problem(KERNEL, np.tile(X, (3, 1)), np.tile(Y, 3))
    found = cross_validate(thrice, lams)
    assert found.losses == pytest.approx(cross_validate(PROBLEM, lams).losses, rel=1e-2)
    assert "120 rows repeat another's features; they count as copies" in found.notes[0]
    assert (found.lam, cross_validate(thrice, lams, repeats="apart").lam) == (1e-2, 1e-6)
    matrix = rk.Precomputed(KERNEL(X[:10])[np.ix_(*[np.arange(20) % 10] * 2)])
    fold = cross_validate(rk.Problem(matrix, matrix.rows, np.tile(Y[:10], 2)), [1]).fold
    assert (fold[:10] == fold[10:]).all()


def test_replicates_of_a_design_are_dealt_out():
    found = cross_validate(rk.Problem(KERNEL, np.arange(60) % 6, Y), [1])
    assert "replicates" in found.notes[0]
    assert len(set(found.fold[::6])) > 1


def test_the_default_grid_follows_the_units_of_y_and_of_the_kernel():
    found = cross_validate(PROBLEM)
    assert found.notes == []
    assert cross_validate(rk.Problem(KERNEL, X, Y * 1e9)).lam == pytest.approx(found.lam / 1e9)
    assert cross_validate(rk.Problem(1e9 * KERNEL, X, Y)).lam == pytest.approx(found.lam * 1e9)


def test_the_default_grid_goes_on_while_the_loss_falls():
    exact = rk.Problem(KERNEL, X[:, 0], np.sin(X[:, 0]), loss=rk.Squared())
    assert cross_validate(exact).lam < 1e-6


@pytest.mark.parametrize(("lams", "end"), [([10, 1], "smallest"), ([1e-3, 1e-7], "largest")])
def test_a_choice_at_an_end_of_the_grid_says_so(lams, end):
    assert f"the {end} of the grid" in cross_validate(PROBLEM, lams).notes[0]


def test_a_failed_fit_ends_the_grid_and_says_so(monkeypatch):
    def failing(problem, lams, rtol, atol, memory):
        for solution in rk.solve_path(problem, lams, rtol, atol):
            if solution.problem.lam < 0.05:
                raise rk.NotConvergedError(solution)
            yield solution

    monkeypatch.setattr(cross_validation, "solve_path", failing)
    found = cross_validate(PROBLEM, [1, 0.1, 0.01])
    assert (found.lams.tolist(), "failed at λ = 0.01" in found.notes[0]) == ([1, 0.1], True)
    with pytest.raises(rk.NotConvergedError):
        cross_validate(PROBLEM, [0.01])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"folds": 1}, "at least 2"),
        ({"folds": 61}, "at most the 60 rows"),
        ({"seed": -1}, "seed is -1"),
        ({"lams": []}, "lams is empty"),
        ({"lams": [1, 0]}, r"lams\[1\] is 0.0"),
        ({"repeats": "yes"}, "must be one of"),
    ],
)
def test_bad_input(options, message):
    with pytest.raises(rk.InputError, match=message):
        cross_validate(PROBLEM, **options)


def test_a_loss_that_overflows_is_refused():
    with pytest.raises(rk.InputError, match="overflows"):
        cross_validate(rk.Problem(KERNEL, X[:9], Y[:9] * 1e200, loss=rk.Squared()), [1])


@pytest.mark.parametrize("repeats", ["auto", "together", "apart"])
def test_a_frequency_table_is_its_rows(repeats):
    x, y = np.repeat(np.arange(12.0), 3), np.tile([0.0, 1, 2], 12)
    counts = np.where(y == x // 4, 50, 14)
    table = rk.Problem(KERNEL, x, y, intercept=True, weights=counts)
    rows = rk.Problem(KERNEL, x.repeat(counts)[::-1], y.repeat(counts)[::-1], intercept=True)
    found, expected = (cross_validate(each, [10, 1e-3], repeats=repeats) for each in (table, rows))
    assert (found.losses.tolist(), found.lam) == (expected.losses.tolist(), 1e-3)


def test_a_table_of_shares_holds_out_whole_points():
    x, y = np.repeat(np.arange(12.0), 3), np.tile([0.0, 1, 2], 12)
    shares = np.where(y == x // 4, 0.64, 0.18)
    table = rk.Problem(KERNEL, x, y, intercept=True, weights=shares)
    assert cross_validate(table, [10, 1e-3]).lam == 1e-3


@pytest.mark.parametrize("seed", range(4))
def test_no_wild_swing_in_a_gap_for_a_gain_within_noise(seed):
    random = np.random.default_rng(seed)
    x = np.r_[random.lognormal(0, 0.4, 150), 6]
    y = x * random.uniform(0.5, 1, 151)
    problem = rk.Problem(rk.Gaussian(x.std()), x, y, loss=rk.Pinball(0.9), intercept=True)
    curve = rk.solve(problem.with_lam(cross_validate(problem).lam)).predict(np.linspace(0.5, 6))
    assert 0 < curve.min() < curve.max() < 1.5 * y.max()


def test_a_sample_of_the_points_keeps_lam_times_n():
    found = cross_validate(PROBLEM, [1e-2], max_rows=30)
    used = found.fold >= 0
    sample = rk.Problem(KERNEL, X[used], Y[used])
    held_out = np.zeros(30)
    for fold in range(5):
        test = found.fold[used] == fold
        fit = rk.solve(rk.Problem(KERNEL, sample.X[~test], sample.y[~test], 2e-2))
        held_out[test] = np.abs(fit.predict(sample.X[test]) - sample.y[test])
    assert found.loss == pytest.approx(held_out.mean(), rel=1e-2)


def test_folds_past_the_memory_budget_score_the_same():
    small = cross_validate(PROBLEM, [0.1, 0.01], memory=1e5)
    assert small.losses == pytest.approx(cross_validate(PROBLEM, [0.1, 0.01]).losses, rel=1e-2)


@pytest.mark.parametrize("fill", [999_999_999.0, -9.969e36])
def test_a_fill_value_does_not_decide_the_choice(fill):
    def chosen(target):
        return cross_validate(rk.Problem(KERNEL, X, np.r_[target, Y[1:]], intercept=True)).lam

    assert chosen(fill) == chosen(np.sign(fill) * 50) < 0.1


def test_replicates_are_sampled_too():
    found = cross_validate(rk.Problem(KERNEL, np.arange(60) % 6, Y), [1], max_rows=20)
    assert (found.fold >= 0).sum() == 20
