from fractions import Fraction

import definitions as exact
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import rkhs_ref as rk
from rkhs_ref.testing import strategies


@st.composite
def in_one_space(draw, count):
    """`count` functions of one kernel, then some points."""
    kernel, dimension = draw(strategies.kernels()), draw(st.integers(1, 3))
    functions = [draw(strategies.functions(kernel, dimension)) for _ in range(count)]
    return *functions, draw(strategies.points(dimension, max_size=4))


def inner(f, g):
    return exact.dot(exact.fractions(f.coef), exact.values(g.kernel, g.X, g.coef, f.X))


def assert_holds(interval, values):
    assert all(
        low <= value <= high
        for low, high, value in zip(
            *map(list, map(np.ndarray.tolist, interval)), values, strict=True
        )
    )


def slack(f, g):
    """Far more than the rounding of ⟨f, g⟩ in floats, and far less than its terms."""
    size_f, size_g = (np.abs(h.coef) @ np.sqrt(h.kernel.diag(h.X)) for h in (f, g))
    return 1e-12 * size_f * size_g


@given(strategies.kernels(), strategies.points())
def test_gram_matrices_are_symmetric_and_psd(kernel, X):
    K = kernel(X)
    assert (K == K.T).all()
    assert rk.check_psd(K)


@given(in_one_space(2), st.sampled_from(["float", "ball"]))
def test_enclosures_hold_the_exact_values(drawn, basis):
    f, g, Z = drawn
    assert_holds(f.enclose(Z, basis=basis), exact.values(f.kernel, f.X, f.coef, Z))
    assert inner(f, g) in f.enclose_inner(g, basis=basis)
    lower, upper = map(Fraction, f.enclose_norm(basis=basis))
    assert lower >= 0
    assert lower**2 <= inner(f, f) <= upper**2
    for z, low, high in zip(Z, *f.enclose_pointwise_bound(Z, basis=basis), strict=True):
        square = exact.kernel_value(f.kernel, z, z) * inner(f, f)
        assert Fraction(low) ** 2 <= square <= Fraction(high) ** 2


@given(in_one_space(2))
def test_the_inner_product_is_symmetric(drawn):
    f, g, _ = drawn
    assert inner(f, g) in g.enclose_inner(f)
    assert f.enclose_inner(g).width <= slack(f, g) + 1e-300
    assert abs(f.inner(g) - g.inner(f)) <= slack(f, g)


@given(in_one_space(3), strategies.numbers(), strategies.numbers())
def test_the_inner_product_is_bilinear(drawn, a, b):
    f, g, h, _ = drawn
    expected = Fraction(a) * inner(f, h) - Fraction(b) * inner(g, h)
    assert expected in (a * f - g * b).enclose_inner(h, basis="ball")
    assert abs((a * f - b * g).inner(h) - expected) <= 3 * (slack(f, h) + slack(g, h))


@given(in_one_space(1))
def test_the_reproducing_property(drawn):
    f, Z = drawn
    representer = rk.Function.representer(f.kernel, Z[0])
    assert exact.values(f.kernel, f.X, f.coef, Z)[0] in f.enclose_inner(representer)
    assert abs(f.inner(representer) - f(Z)[0]) <= slack(f, representer)
    assert representer.norm() ** 2 == pytest.approx(f.kernel.diag(Z)[0])


@given(in_one_space(3))
def test_the_inner_product_is_independent_of_the_representation(drawn):
    f, g, h, _ = drawn
    rewritten = f / 3 + h + 2 * f / 3 - h
    assert len(rewritten.X) > len(f.X)
    assert inner(f, g) in rewritten.enclose_inner(g, basis="ball")
    assert (rewritten - f).enclose_norm(basis="ball").upper < 1e-12


def test_different_points_can_write_one_linear_function():
    f = rk.Function(rk.Linear(), [[1, 0], [0, 1]], [2, 2])
    assert tuple((f - rk.Function(rk.Linear(), [[1, 1]], [2])).enclose_norm(basis="ball")) == (0, 0)


@given(in_one_space(2))
def test_cauchy_schwarz(drawn):
    f, g, _ = drawn
    assert abs(inner(f, g)) <= Fraction(f.enclose_norm().upper) * Fraction(g.enclose_norm().upper)


@given(in_one_space(1))
def test_the_pointwise_bound(drawn):
    f, Z = drawn
    bounds = f.enclose_pointwise_bound(Z)
    assert all(
        abs(value) <= bound
        for value, bound in zip(
            exact.values(f.kernel, f.X, f.coef, Z), bounds.upper.tolist(), strict=True
        )
    )
    assert f.pointwise_bound(Z) == pytest.approx(bounds.upper, abs=2 * bounds.width.max())


@given(in_one_space(1))
def test_projection_keeps_the_values_and_does_not_raise_the_norm(drawn):
    f, Z = drawn
    projected = f.project(Z)
    size = np.sqrt(slack(f, f) * f.kernel.diag(Z))
    assert (np.abs(projected(Z) - f(Z)) <= size + 1e-300).all()
    assert projected.norm() <= f.norm() + np.sqrt(slack(f, f) + slack(projected, projected))
    assert_holds(f.enclose_projection(Z, Z), exact.values(f.kernel, f.X, f.coef, Z))
    assert Fraction(f.enclose_projection_norm(Z).lower) ** 2 <= inner(f, f)


def test_the_exact_projection_on_a_line():
    f = rk.Function(rk.Linear(), [[3, 4]], [1])
    line = [[1, 1], [2, 2]]
    assert tuple(f.enclose_projection(line, [[1, 0]])) == (3.5, 3.5)
    lower, upper = map(Fraction, f.enclose_projection_norm(line))
    assert lower**2 < Fraction(49, 2) < upper**2 < Fraction(49, 2) + 1e-13


def test_the_exact_projection_where_floats_see_a_singular_matrix():
    f, Z = rk.Function(rk.Gaussian(), [2.0], [1]), np.linspace(0, 0.1, 12)[:, None]
    gram = [[exact.kernel_value(f.kernel, x, z) for z in [*Z, f.X[0]]] for x in Z]
    interval = f.enclose_projection(Z, [1.0])
    assert_holds(interval, exact.values(f.kernel, Z, exact.solve_linear(gram), [[1.0]]))
    assert interval.width < 1e-14


@pytest.mark.parametrize("scale", [1e-300, 1e300])
def test_norms_at_extreme_scales(scale):
    f = rk.Function(rk.Gaussian(), [0], [scale])
    assert f.norm() == scale
    assert scale in f.enclose_norm()


def test_expansions_longer_than_a_tile():
    random = np.random.default_rng(0)
    X, coef = random.integers(-40, 40, (700, 2)), random.integers(-9, 9, 700)
    f, values = rk.Function(rk.Polynomial(2, 1), X, coef), (X @ X.T + 1) ** 2 @ coef
    assert (f(X) == values).all()
    assert values in f.enclose(X)
    assert int(coef @ values) in f.enclose_inner(f)
