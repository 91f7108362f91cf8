from fractions import Fraction

import numpy as np
import pytest
import sympy

import rkhs_ref as rk
from rkhs_ref.rates import effective_dimension, effective_dimension_order, tune

j = np.arange(1.0, 10**6)


@pytest.mark.parametrize(
    ("decay", "eigenvalues"),
    [
        ("j^-2", j**-2),
        ("3/j^(5/2)", 3 * j**-2.5),
        ("exp(-j/2)", np.exp(-j / 2)),
        ("2^(1 - j)", np.exp((1 - j) * np.log(2))),
        ("exp(-sqrt(j))", np.exp(-np.sqrt(j))),
        ("exp(-j^2/9)", np.exp(-(j**2) / 9)),
        ("rank 7", 1 / j[:7]),
    ],
    ids=lambda x: x if isinstance(x, str) else "",
)
def test_the_order_follows_the_sum(decay, eigenvalues):
    order = effective_dimension_order(decay)
    ratios = [
        (eigenvalues / (eigenvalues + x)).sum() / float(order.subs("lam", x)) for x in (1e-4, 1e-9)
    ]
    assert ratios[0] == pytest.approx(ratios[1], rel=0.2)


@pytest.mark.parametrize(
    ("decay", "assume", "rate"),
    [
        ("j^(-b)", "b > 1", "n**(-2*b*r/(2*b*r + 1))"),
        ("j^(-2s/d)", "d >= 1, s > d/2", "n**(-4*r*s/(d + 4*r*s))"),
        ("exp(-c j^(1/d))", "c, d > 0", "log(n)**d/n"),
        ("q^j", "0 < q < 1", "log(n)/n"),
        ("rank k", "k >= 1", "1/n"),
        ("rank k", "1 <= k <= n^(1/4)", "k/n"),
    ],
)
def test_the_known_rates_of_kernel_ridge_regression(decay, assume, rate):
    tuning = tune("lam^(2r) + N(lam)/n", "lam", ["1/2 <= r <= 1", assume], eigenvalues=decay)
    assert str(tuning.rate) == rate


def test_a_sympy_bound_can_use_it():
    lam, n = sympy.symbols("lam n", positive=True)
    tuning = tune(lam + sympy.Function("N")(lam) / n, lam, eigenvalues="j^-3")
    assert tuning.rate == n ** sympy.Rational(-3, 4)


@pytest.mark.parametrize(
    "decay", ["1/j", "j^2", "exp(j)", "-j^-2", "j^-b", "1/(j^2 log(j))", "5", "rank 0", "rank j", 2]
)
def test_bad_decays(decay):
    with pytest.raises(rk.InputError, match="eigenvalues"):
        effective_dimension_order(decay)


@pytest.mark.parametrize("lam", [1e-30, 1e-6, 0.5, 1e12])
def test_the_enclosure_holds_the_exact_trace(lam):
    factor = np.random.default_rng(0).integers(-5, 6, (7, 4))
    K = sympy.Matrix(factor @ factor.T)
    exact = (K * (K + 7 * sympy.Rational(lam) * sympy.eye(7)).inv()).trace()
    lower, upper = effective_dimension(factor @ factor.T, lam)
    assert Fraction(lower) <= Fraction(exact.p, exact.q) <= Fraction(upper)
    assert upper - lower <= 1e-6 * upper


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_a_rounded_gram_matrix(dtype):
    X = np.random.default_rng(0).normal(size=(300, 2))
    K = rk.Gaussian()(X, X).astype(dtype)
    eigenvalues = np.linalg.eigvalsh(K.astype(float)) / 300
    lower, upper = effective_dimension(K, 1e-4)
    assert lower - 1e-9 <= (eigenvalues / (eigenvalues + 1e-4)).sum() <= upper + 1e-9
    assert upper - lower <= 1e-6 * upper


@pytest.mark.parametrize(
    ("K", "lam", "words"),
    [
        ([[1, 2], [2, 1]], 10, "not positive semi-definite"),
        ([[1.0, 1 + 2**-52], [1 + 2**-52, 1.0]], 1e-20, "within the rounding"),
        ([[1, 2]], 1, "square"),
        ([[1]], 0, "lam"),
    ],
)
def test_bad_matrices(K, lam, words):
    with pytest.raises(rk.InputError, match=words):
        effective_dimension(K, lam)
