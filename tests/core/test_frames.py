"""Labels that disagree with the positions of entries are refused, wherever frames are taken."""

from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.kernel_ridge import KernelRidge

import rkhs_ref as rk
from rkhs_ref.conventions import check_sklearn
from rkhs_ref.core.inputs import number_array
from rkhs_ref.estimator import KernelRegressor

X = pd.DataFrame({"a": [0.0, 1, 2], "b": [5.0, 3, 9]}, index=[7, 8, 9])
Y = pd.Series([1.0, 2, 4], X.index)
KERNEL = rk.Gaussian(3)
PROBLEM = rk.Problem(KERNEL, X, Y)
F = rk.Function(KERNEL, X, Y)
NUMBERED = {"a": 1, "b": 2}

TAKING_POINTS = {
    "kernel": lambda Z: KERNEL(X, Z),
    "enclose": lambda Z: KERNEL.enclose(X, Z),
    "predict": lambda Z: rk.solve(PROBLEM).predict(Z),
    "band": lambda Z: rk.solve(PROBLEM.with_lam(1)).band(Z),
    "solution's function": lambda Z: rk.solve(PROBLEM).function(Z),
    "multiple": lambda Z: (2 * F)(Z),
    "projection": lambda Z: F.project(X)(Z),
    "sum": lambda Z: F + rk.Function(KERNEL, Z, Y),
    "scikit-learn": lambda Z: check_sklearn(KernelRidge().fit(X, Y), Z, Y),
    "estimator": lambda Z: (
        KernelRegressor(lam=1)
        .fit(X.rename(columns=NUMBERED), Y)
        .predict(Z.rename(columns=NUMBERED))
    ),
}
TAKING_A_SERIES = {
    "y": lambda series: rk.Problem(KERNEL, X, series),
    "weights": lambda series: rk.Problem(KERNEL, X.to_numpy(), Y, weights=series),
    "coef": lambda series: rk.Function(KERNEL, X, series),
    "check_solution": lambda series: rk.check_solution(PROBLEM, series),
    "loss": lambda series: rk.Absolute()(Y, series),
    "error": lambda series: rk.ordinal.mean_absolute_error(Y, series),
    "risk": lambda series: rk.ordinal.FiniteDistribution(X).risk(series),
    "scikit-learn": lambda series: check_sklearn(KernelRidge().fit(X, Y), X, series),
}


@pytest.mark.parametrize("use", TAKING_POINTS)
def test_reordered_columns(use):
    TAKING_POINTS[use](X)
    with pytest.raises(rk.InputError, match="in that order"):
        TAKING_POINTS[use](X[["b", "a"]])


@pytest.mark.parametrize("use", TAKING_A_SERIES)
def test_misaligned_indexes(use):
    TAKING_A_SERIES[use](Y)
    TAKING_A_SERIES[use](Y.to_numpy())
    with pytest.raises(rk.InputError, match="index has 9 at row 0"):
        TAKING_A_SERIES[use](Y[::-1])


def test_columns_without_names_go_by_position():
    assert F(pd.DataFrame(X.to_numpy())).tolist() == F(X).tolist()


@pytest.mark.parametrize("use", [rk.check_psd, rk.Precomputed])
def test_a_matrix_with_rows_and_columns_in_different_orders(use):
    with pytest.raises(rk.InputError, match="both in one order"):
        use(X.cov()[::-1])


def test_a_nullable_frame_keeps_its_precision_and_its_gaps():
    assert number_array("K", X.astype("Float32")).dtype == np.float32
    with pytest.raises(rk.InputError, match=r"X\[0, 0\] is nan"):
        KERNEL(X.astype("Float32").mask(X == 0))


@pytest.mark.parametrize(
    ("K", "message"),
    [(sparse.eye(2), r"K\.toarray\(\)"), ([[Decimal("1e-99999999")]], "its exponent must")],
)
def test_what_would_not_fit_in_memory_is_refused_by_name(K, message):
    with pytest.raises(rk.InputError, match=message):
        rk.check_psd(K)


@pytest.mark.parametrize(("size", "dtype"), [(1e-16, "f8"), (1e-7, "f4")])
def test_scikit_learn_s_cosine_is_not_ours_at_tiny_vectors(size, dtype):
    points = (X.to_numpy() * size).astype(dtype)
    model = KernelRidge(kernel="cosine").fit(points, Y)
    with pytest.raises(rk.InputError, match="is not the cosine"):
        check_sklearn(model, points, Y)
