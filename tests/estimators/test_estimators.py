import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning, NotFittedError
from sklearn.model_selection import GridSearchCV, KFold, cross_val_predict, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import rkhs_ref as rk
from rkhs_ref.core.losses import LOSSES
from rkhs_ref.estimator import KernelRegressor, OrdinalRegressor

RANDOM = np.random.default_rng(0)
X = RANDOM.normal(size=(60, 2))
STEPS = np.clip(np.round(X[:, 0] + 1.5), 0, 3).astype(int)
WORDS = np.array(["poor", "fair", "good", "best"], dtype=object)
RATED = pd.Categorical(WORDS[STEPS], WORDS, ordered=True)


@parametrize_with_checks(
    [KernelRegressor(), KernelRegressor(lam=1e-3, loss=rk.Huber(), intercept=False)]
)
def test_scikit_learn_s_own_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("loss", LOSSES)
def test_a_fit_is_the_library_s_and_its_certificate_survives_pickling(loss):
    y, weights = np.sign(STEPS - 1.5), np.arange(60) % 3
    model = KernelRegressor(rk.Matern(), 0.01, loss(), intercept=True).fit(X, y, weights)
    model = pickle.loads(pickle.dumps(model))
    solution = rk.solve(rk.Problem(rk.Matern(), X, y, 0.01, loss(), True, weights))
    assert model.predict(X + 1).tolist() == solution.predict(X + 1).tolist()
    assert model.predict(X) in model.band(X)
    assert rk.verify(model.certificate_)


def test_the_default_kernel_follows_the_data_s_units():
    plain, moved = KernelRegressor().fit(X, STEPS), X * [1e-6, 1e6] + [0, 1e9]
    scaled = KernelRegressor().fit(moved, 1e5 * STEPS + 1e8)
    assert scaled.kernel_.scales == pytest.approx(moved.std(axis=0))
    assert (scaled.predict(moved) - 1e8) / 1e5 == pytest.approx(plain.predict(X), abs=1e-3)
    assert (plain.score(X, STEPS) > 0.85, plain.kernel, plain.lam) == (True, None, "cv")


def test_the_default_width_finds_fine_detail():
    x, new = np.random.default_rng(0).uniform(size=(2, 200, 1))
    model = KernelRegressor(loss=rk.Squared()).fit(x, np.sin(80 * x[:, 0]))
    assert model.score(new, np.sin(80 * new[:, 0])) > 0.95


@pytest.mark.parametrize("kind", [KernelRegressor, OrdinalRegressor])
def test_a_scalar_weight_is_no_weight(kind):
    weighted, plain = (kind().fit(X[:9], STEPS[:9], weight) for weight in (2.0, None))
    assert weighted.score(X, STEPS, 2.0) == plain.score(X, STEPS)


@pytest.mark.parametrize("kind", [KernelRegressor, OrdinalRegressor])
def test_misaligned_indexes_are_refused(kind):
    frame, y = pd.DataFrame(X), pd.Series(STEPS)
    model = kind(lam=1).fit(frame, y)
    for method in (model.fit, model.score):
        with pytest.raises(rk.InputError, match="y's index has 59 at row 0, where X's has 0"):
            method(frame, y[::-1])


def test_nested_parameters_replace_the_kernel_and_leave_the_old_one():
    kernel = 2.0 * rk.Gaussian(1) + rk.Rescaled(rk.Matern(), [1, 2]) * rk.Linear()
    model = KernelRegressor(kernel, loss=rk.Pinball())
    assert model.get_params()["kernel__right__left__kernel__nu"] == 1.5
    assert clone(model).set_params(**model.get_params()).kernel == kernel
    model.set_params(kernel__left__kernel__sigma=3, kernel__right__left__scales=5, loss__tau=0.9)
    assert model.kernel == 2.0 * rk.Gaussian(3) + rk.Rescaled(rk.Matern(), 5) * rk.Linear()
    assert (model.loss, kernel.left.kernel) == (rk.Pinball(0.9), rk.Gaussian(1))
    assert model.set_params(kernel__nu=2.5, kernel=rk.Matern()).kernel == rk.Matern(2.5)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"kernel__gamma": 1}, r"no parameter 'gamma'; it has \['sigma'\]"),
        ({"kernel__sigma": -1}, "must be positive"),
        ({"kernal__sigma": 1}, "no parameter 'kernal'"),
        ({"lam__x": 1}, "no parameter 'x'"),
    ],
)
def test_a_wrong_parameter_is_refused(change, message):
    with pytest.raises(rk.InputError, match=message):
        KernelRegressor().set_params(**change)


@pytest.mark.parametrize("kind", [KernelRegressor, OrdinalRegressor])
def test_a_grid_search_over_the_default_kernel_in_a_pipeline(kind):
    key = f"{kind.__name__.lower()}__kernel__sigma"
    search = GridSearchCV(
        make_pipeline(StandardScaler(), kind(lam=1e-3)), {key: [1e-3, 2, 1e3]}, cv=3
    )
    search.fit(pd.DataFrame(X, columns=["a", "b"]), STEPS)
    assert search.best_estimator_[-1].kernel_ == rk.Gaussian(2)


def test_a_precomputed_kernel_is_cross_validated_by_row_numbers():
    kernel = rk.Precomputed(rk.Matern()(X))
    by_rows = cross_val_predict(KernelRegressor(kernel, 1e-3), kernel.rows, STEPS, cv=2)
    direct = cross_val_predict(KernelRegressor(rk.Matern(), 1e-3), X, STEPS, cv=2)
    assert by_rows == pytest.approx(direct, abs=1e-4)


@pytest.mark.parametrize("kind", [KernelRegressor, OrdinalRegressor])
def test_a_missed_tolerance_warns(kind):
    with pytest.warns(ConvergenceWarning, match=r"not reached.*estimator's \.solution_"):
        assert not kind(lam=1e-3, rtol=0, atol=0).fit(X[:15], STEPS[:15]).solution_.converged


def test_only_the_order_of_labels_counts():
    solution = rk.solve(rk.Problem(rk.Gaussian(2), X, STEPS, intercept=True))
    expected = rk.ordinal.round_to_level(solution.predict(3 * X), 3)
    assert set(expected) == {0, 1, 2, 3}
    model = OrdinalRegressor(rk.Gaussian(2), 1e-3)
    for levels in map(np.array, ([-7, 0, 1, 500], [3.0, 4, 5, 6], 2**60 + np.arange(4))):
        predicted = model.fit(X, levels[STEPS]).predict(3 * X)
        assert (predicted.tolist(), predicted.dtype) == (levels[expected].tolist(), levels.dtype)
    for y in (RATED, pd.Series(RATED)):
        assert model.fit(X, y).predict(3 * X).tolist() == WORDS[expected].tolist()
    model = clone(model.set_params(levels=list(WORDS))).fit(X, list(WORDS[STEPS]))
    assert pickle.loads(pickle.dumps(model)).predict(3 * X).tolist() == WORDS[expected].tolist()


@pytest.mark.parametrize("y", [RATED, pd.Series(RATED), pd.Series(STEPS + 3, dtype="Int64")])
def test_folds_that_lack_a_level(y):
    order = np.argsort(STEPS, kind="stable")
    folds = list(KFold(3).split(X))
    assert 0 not in STEPS[order][folds[0][0]]
    model = make_pipeline(StandardScaler(), OrdinalRegressor(lam=1e-3))
    scores = cross_val_score(model, X[order], y.take(order), cv=folds, error_score="raise")
    assert ((scores > -2) & (scores <= 0)).all()
    assert set(cross_val_predict(model, X[order], y.take(order), cv=folds)) <= set(y)


def test_the_score_is_minus_the_mean_absolute_error():
    constant = np.zeros((3, 1))
    model = OrdinalRegressor().fit(constant, [10, 20, 20])
    assert model.score(constant, [10, 20, 50], [2, 1, 1]) == -12.5
    model.fit(constant, pd.Categorical(["fair"] * 3, WORDS, ordered=True))
    assert model.score(constant, ["poor", "fair", "best"]) == -1


def test_an_integer_weight_is_a_repeated_row_and_weight_0_makes_no_level():
    y, weights = np.r_[15, 10 * STEPS[1:]], np.arange(60) % 3
    weighted = OrdinalRegressor().fit(X, y, weights)
    repeated = OrdinalRegressor().fit(X.repeat(weights, 0), y.repeat(weights))
    assert weighted.levels_.tolist() == [0, 10, 20, 30]
    assert weighted.predict_position(X) == pytest.approx(repeated.predict_position(X), abs=1e-4)


@pytest.mark.parametrize(
    ("y", "levels", "message"),
    [
        (["a", "b", "c"], None, r"y\[0\] is 'a'.*ordered categorical"),
        (pd.Series(["a", "b", "c"]), None, r"y\[0\] is 'a'"),
        (pd.Categorical([1, 2, 3]), None, "in no order"),
        ([1, 2.5, 3], None, r"y\[1\] is 2.5"),
        ([1, np.nan, 3], None, r"y\[1\] is nan"),
        (pd.Series([1, None, 3], dtype="Int64"), None, r"y\[1\] is"),
        (pd.Categorical(["a", None, "b"], ordered=True), None, r"y\[1\] is nan"),
        (["a", "b", "c"], ["a", "b"], r"y\[2\] is 'c', but must be one of"),
        ([1, 2, 3], [1, 2, 2, 3], "each label once"),
        ([1, 2, 3], {1, 2, 3}, "in order"),
        (None, None, "target y is None"),
    ],
)
def test_labels_without_an_order_are_refused(y, levels, message):
    with pytest.raises(rk.InputError, match=message):
        OrdinalRegressor(levels=levels).fit(X[:3], y)


def test_data_frames_keep_their_column_names():
    frame, model = pd.DataFrame(X, columns=["a", "b"]), OrdinalRegressor()
    with pytest.raises(NotFittedError):
        model.predict(frame)
    with pytest.raises(ValueError, match="feature names"):
        model.fit(frame, RATED).predict(frame[["b", "a"]])
