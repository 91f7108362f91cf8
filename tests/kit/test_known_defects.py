"""Faults of real libraries: scikit-learn itself, and the other libraries' formulas in NumPy."""

from functools import cache, partial

import numpy as np
import pytest
from kit import kernel_zoo as zoo
from kit.solver_zoo import libsvm
from sklearn.gaussian_process import kernels as gp
from sklearn.metrics import pairwise

import rkhs_ref as rk
from rkhs_ref.testing import check_kernel, check_solver

CORNER = np.array([[0.0, 0], [1, 0], [0, 1]])
SQUARE = np.array([[0.0, 0], [1, 0], [1, 1], [0, 1]])


@pytest.mark.parametrize(
    ("fn", "X", "v", "value", "right"),
    [
        (gp.ExpSineSquared(), CORNER, [-2, 1, 1], -1.688, rk.Periodic()),
        (zoo.radial(np.cos), 2 * np.pi * CORNER, [-2, 1, 1], -3.716, rk.Periodic(2 * np.pi)),
        (zoo.l1(zoo.PROFILES["matern32"]), SQUARE / 4, [1, -1, 1, -1], -0.296, rk.Matern(1.5)),
        (pairwise.sigmoid_kernel, np.array([[1.0], [2]]), [1, -1], -0.026, rk.Linear()),
    ],
)
def test_an_indefinite_formula(fn, X, v, value, right):
    assert v @ fn(X, X) @ v == pytest.approx(value, abs=1e-3)
    assert rk.check_psd(right(X))
    assert "psd" in check_kernel(fn, dims=(2,)).failed


@cache
def svr_report(tol):
    limits = {"sizes": (2, 3), "lams": (0.01, 0.1), "kernels": [rk.Linear(), rk.Gaussian()]}
    return check_solver(partial(libsvm, tol=tol), intercept=True, weights=True, **limits)


def wendland_with_a_typo(X, Y):
    j, r = X.shape[1] // 2 + 3, np.sqrt(zoo.squared(X, Y))
    return np.maximum(1 - r, 0) ** (j + 2) * (1 + (j + 2) * r + (j + 4 * j + 3) / 3 * r * r)


def polynomial_by_axis(X, Y):
    return ((X[:, None] * Y + 1) ** 2).sum(axis=2)


@pytest.mark.parametrize(
    ("fn", "reference", "x", "y", "right", "check"),
    [
        (gp.Matern(nu=20), rk.Matern(20), [0.0], [0.0], 1, "finite"),
        (gp.Matern(nu=0.1), rk.Matern(0.1), [0.0], [0.0], 1, "reference"),
        (wendland_with_a_typo, rk.Wendland(2), [0.0], [0.5], 0.171875, "reference"),
        (polynomial_by_axis, rk.Polynomial(2), [1, 2], [3, 4], 144, "reference"),
    ],
)
def test_a_wrong_value(fn, reference, x, y, right, check):
    assert right in reference.enclose([x], [y], basis="ball")
    assert check in check_kernel(fn, (len(x),), reference).failed


@pytest.mark.parametrize(
    ("fn", "dtype", "check", "reference", "x", "y", "right"),
    [
        (
            partial(pairwise.rbf_kernel, gamma=1),
            "d",
            "large-offset",
            rk.Gaussian(),
            1e8,
            1e8 + 1,
            0.3679,
        ),
        (zoo.STRICTLY_FAULTY["centring"][1], "f", "far-outlier", rk.Matern(np.inf), 0, 1, 0.6065),
        (gp.DotProduct(), "d", "integer-inputs", rk.Polynomial(1), np.uint8(20), np.uint8(30), 601),
    ],
)
def test_a_strict_fault(fn, dtype, check, reference, x, y, right):
    assert reference(np.array([x]), np.array([y])).item() == pytest.approx(right, abs=1e-4)
    assert check in check_kernel(fn, (1,), dtype=dtype, profile="strict").failed


@pytest.mark.parametrize(
    ("problem", "tol", "right", "check"),
    [
        (
            rk.Problem(rk.Linear(), [1e4, 1e4 + 1], [0, 1], 1 / 40, intercept=True),
            1e-9,
            [0, 1],
            "large-offset",
        ),
        (
            rk.Problem(rk.White(), [0, 1], [1e-4, -1e-4], 1 / 4, intercept=True),
            1e-3,
            [1e-4, -1e-4],
            "tiny-targets",
        ),
        (
            rk.Problem(
                rk.White(), [0, 1, 2], [0, 1, -1], 1 / 40, intercept=True, weights=[0, 1, 1]
            ),
            1e-9,
            [0, 1, -1],
            "zero-weights",
        ),
    ],
)
def test_a_fault_of_svr(problem, tol, right, check):
    solution = rk.solve(problem, rtol=1e-4)
    assert solution.predict(problem.X) == pytest.approx(right, abs=1e-3 * max(right))
    coef, intercept = libsvm(problem, tol)
    assert rk.check_solution(problem, coef, intercept.item(), rtol=1e-2).status == "refuted"
    assert check in svr_report(tol).failed


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize(
    ("kernel", "options"),
    [
        (2 * gp.RBF([0.01, 30]) + gp.WhiteKernel(), {"dims": (2,), "white_noise": True}),
        (gp.Matern(nu=0.5) * gp.DotProduct() ** 2, {}),
        (gp.ExpSineSquared(0.3, 50), {"dims": (1,)}),
        (pairwise.rbf_kernel, {}),
        (pairwise.chi2_kernel, {"reference": rk.ChiSquared()}),
        (pairwise.additive_chi2_kernel, {"domain": "non-negative", "conditionally_psd": True}),
    ],
)
def test_sound_kernels_of_scikit_learn_pass(kernel, options, dtype):
    options = {"dims": (2,), "gram": kernel, "diag": getattr(kernel, "diag", None)} | options
    check_kernel(kernel, dtype=dtype, **options).assert_ok()
