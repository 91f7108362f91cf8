"""Every kernel against its textbook formula: in floats, with error bounds, in Arb and exactly."""

import math

import mpmath
import numpy as np
import pytest
from arithmetic.operands import assert_holds, build, ends, known_bounds, to_mp
from kernels import formulas

import rkhs_ref as rk
from rkhs_ref.core.arithmetic.ladder import BALL, EXACT, FLOAT, Basis
from rkhs_ref.core.arithmetic.reals import NotRationalError
from rkhs_ref.core.kernels.catalogue import COMBINATIONS, FAMILIES
from rkhs_ref.kernels import Pairs


def kernels(unit, d):
    """Kernels whose length scales are about `unit`, for d dimensions."""
    scales = [0.3, 1.7, 5.0][:d]
    yield from (rk.Linear(), rk.Polynomial(3, 0.7), rk.Polynomial(0), rk.Cosine())
    yield from (rk.Constant(0.3), rk.White(), rk.Gaussian(0.7 * unit), rk.Laplacian(1.3 * unit))
    yield from (rk.Matern(nu, 0.9 * unit) for nu in (0.01, 0.5, 1.5, 2.5, 3.3, math.inf))
    yield from (rk.RationalQuadratic(alpha, 0.6 * unit) for alpha in (1e-3, 1.7, 1e9))
    yield from (rk.Wendland(q, 2.1 * unit) for q in range(4))
    yield from (rk.Periodic(0.7 * unit, 0.8), rk.ChiSquared(0.4 / unit))
    yield 0.3 * rk.Gaussian(unit) + rk.Laplacian(unit) * rk.Cosine() ** 3
    yield rk.Normalized(rk.Polynomial(2) + rk.White())
    for inner in (rk.Matern(0.3, 0.7), rk.Laplacian(), rk.Periodic(1.1), rk.ChiSquared()):
        yield rk.Rescaled(rk.Rescaled(inner, scales), unit)
    yield rk.Rescaled(rk.Linear() + rk.Cosine(), np.multiply(scales, unit))
    if d == 1:
        yield from (rk.Brownian(), rk.Rescaled(rk.Brownian(), 0.3 * unit))


def check(kernel, X, Y, rtol=2e-14, float_width=None):
    X, Y = (np.array(Z, dtype=float).reshape(len(Z), -1) for Z in (X, Y))
    expected, floats = formulas.matrix(kernel, X, Y), kernel(X, Y)
    for basis in (FLOAT, BALL, EXACT):
        with basis.active() as reals:
            try:
                enclosure = kernel.evaluate(Pairs(reals, X, Y))
            except NotRationalError:
                continue
        for i, j in np.ndindex(floats.shape):
            true, where = expected[i][j], (kernel, basis.name, X[i], Y[j])
            with np.errstate(all="ignore"):
                bounds = known_bounds(enclosure[i, j])
            if bounds is None:
                assert basis is FLOAT, where
                assert float_width is None, where
                continue
            with mpmath.workprec(formulas.BITS):
                lower, upper = map(to_mp, bounds)
                oracle_error = abs(true) * 2.0**-180 + mpmath.exp(-9000)
                assert lower - oracle_error <= true <= upper + oracle_error, where
                if width := float_width if basis is FLOAT else 1e-28:
                    assert upper - lower <= width * max(abs(true), 1), where
    for i, j in np.ndindex(floats.shape):
        true = float(expected[i][j])
        # An exponential magnifies the relative error of its argument by that argument's size.
        growth = 1 + abs(math.log(abs(true))) if 0 < abs(true) < 1 else 1
        assert floats[i, j] == pytest.approx(true, rtol * growth, 1e-300), (kernel, X[i], Y[j])


@pytest.mark.parametrize("d", [1, 3])
@pytest.mark.parametrize(
    ("unit", "offset"), [(1, 0), (1, 1e8), (1e-300, 0), (1e-160, 0), (1e160, 0), (1e300, 0)]
)
def test_values_at_every_scale(d, unit, offset):
    X = np.random.default_rng(d).random((4, d)) * [[0], [1], [1], [6]] * unit + offset
    for kernel in kernels(unit, d):
        check(kernel, X[:3], X[1:], float_width=1e-13 if unit == 1 else None)


def test_every_kind_of_kernel_is_compared():
    def kinds(kernel):
        return {type(kernel)}.union(*map(kinds, kernel.parts))

    assert set().union(*map(kinds, kernels(1, 1))) == {*FAMILIES, *COMBINATIONS}


def test_points_far_from_the_kernels_own_scale():
    X = [0, 5e-324, 1e-200, 1e-20, 1, 1e20, 1e200, 1.7e308]
    for kernel in kernels(1, 1):
        check(kernel, X[::2], X[1::2])


def test_signed_points_in_many_dimensions():
    X = np.random.default_rng(0).normal(size=(3, 12)) / 4
    for kernel in kernels(1, 1):
        if "Brownian" not in repr(kernel) and "ChiSquared" not in repr(kernel):
            check(kernel, X[:2], X[1:], rtol=2e-13)
    for kernel in (rk.Gaussian(1e308), rk.Laplacian(1e308), rk.Periodic(1.1e308)):
        check(kernel, [1.7e308], [-1.7e308, 1.0])


@pytest.mark.parametrize(
    "nu", [5e-324, 1e-300, 1e-8, 0.1, 1 - 2**-53, 1, 2 + 2**-51, 3.5, 20, 300.5, 1e6, 1e300]
)
def test_matern_of_any_order(nu):
    distances = [0, 1e-300, 1e-100, 1e-8, 0.03, 1, 2.7, 9, 35, 1e200]
    check(rk.Matern(nu), [0], distances + [600 / math.sqrt(2 * nu)] * (nu < 4))
    assert rk.Matern(nu).enclose([0], distances[2:-1]).width.max() < 1e-14


@pytest.mark.parametrize("nu", [0.2, 7.3])
def test_matern_holds_every_value_within_the_radius_of_its_argument(nu):
    cell_ends = [1.0, math.nextafter(1.0, 0), 1.0625, 0.37, 97.0, 1e-30, 2.0**-950, 1e7]
    for s, share in [(s, share) for s in cell_ends for share in (0, 1e-12, 2.0**-10, 0.3, 0.99)]:
        with mpmath.workprec(formulas.BITS):
            values = [formulas.matern(nu, end) for end in ends((s, s * share))]
        for basis in (FLOAT, BALL):
            with basis.active() as reals:
                found = build(reals, [(s, s * share)]).matern(nu)[0]
            for value in values:
                assert_holds(found, value)


def test_matern_keeps_its_accuracy_in_every_cell():
    r = np.geomspace(1e-4, 260, 1500)
    z = math.sqrt(7) * r
    closed_form = (1 + z + 2 * z**2 / 5 + z**3 / 15) * np.exp(-z)
    assert np.abs(rk.Matern(3.5)([0], r)[0] / closed_form - 1).max() < 1e-12


def test_periodic_reduces_large_arguments_exactly():
    check(rk.Periodic(0.3, 1e-6), [0.15 - 1e-8, 0.3 * 2**20], [-0.15 + 1e-8, 1e-8, 0.45])
    check(rk.Periodic(0.3), [1e300, 1e15], [0.1, -1e299])
    check(rk.Periodic(1.5e-323), [0.0], [5e-324, 1.0])


def test_values_that_libraries_get_wrong():
    assert rk.Wendland(2)([0], [0.5]) == 0.171875
    assert rk.Matern(20)([1.0], [1.0]) == rk.Matern(0.1)([1.0], [1.0]) == 1
    assert rk.Polynomial()([[1, 2]], [[3, 4]]) == 144
    assert rk.Polynomial(1)(np.uint8([20]), np.uint8([30])) == 601
    assert rk.Gaussian()([10**8], [10**8 + 1]) == pytest.approx(math.exp(-1), 1e-15)


@pytest.mark.parametrize("kernel", [*kernels(1, 1)], ids=repr)
def test_gram_diagonal_and_integer_points_agree(kernel):
    X = np.arange(200, dtype=np.uint8)[::-1] % 150
    gram = kernel(X)
    assert np.array_equal(gram, gram.T)
    assert np.allclose(gram, kernel(X.astype(float), X.tolist()), rtol=1e-15, atol=0)
    assert np.allclose(gram.diagonal(), kernel.diag(X), rtol=1e-15, atol=0)
    assert gram[:9, :9] in kernel.enclose(X[:9])


@pytest.mark.parametrize("d", [1, 2, 3])
def test_gram_matrices_on_lattices_are_psd(d):
    lattice = np.indices([round(64 ** (1 / d))] * d).reshape(d, -1).T
    for kernel in kernels(1, d):
        for spacing in (0.05, 0.3, 0.9):
            assert rk.check_psd(kernel(lattice * spacing)), (kernel, spacing)


def test_matern_at_a_precision_where_the_taylor_remainder_shows():
    with Basis("ball", BALL.reals, 0, bits=2000).active() as reals:
        found = reals.of(1.0624).matern(0.2)
    with mpmath.workprec(2100):
        assert_holds(found, formulas.matern(0.2, 1.0624))
    assert found.bounds().width * 2**1900 < 1


@pytest.mark.parametrize("unit", [1e-300, 1e-160, 1e-153, 1e153, 1e300])
def test_enclose_stays_tight_where_floats_run_out(unit):
    X = np.array([[0.3, 1.0], [1.0, 0.4]]) * unit
    for kernel in kernels(unit, 2):
        if np.isfinite(gram := kernel(X)).all():
            assert (kernel.enclose(X).width <= 1e-12 * gram.max() + 1e-300).all(), kernel
