"""Sums, products of arrays and distances, against exact rationals."""

import itertools
from fractions import Fraction

import numpy as np
import pytest
from arithmetic.operands import assert_holds, build, ends, numbers, ordinary, uncertain
from hypothesis import given
from hypothesis import strategies as st

from rkhs_ref.core.arithmetic.bounded import Bounded
from rkhs_ref.core.arithmetic.flint_arrays import Balls, Rationals
from rkhs_ref.core.arithmetic.ladder import BALL, EXACT, FLOAT
from rkhs_ref.core.arithmetic.rounding import UNIT, split

bases = pytest.mark.parametrize("basis", [FLOAT, BALL], ids=lambda basis: basis.name)
fractions = np.frompyfunc(Fraction, 1, 1)


def matrices(entries, rows, columns):
    return st.lists(
        st.lists(entries, min_size=columns, max_size=columns), min_size=rows, max_size=rows
    )


def check_sums(basis, operands):
    group = np.arange(len(operands)) % 2
    with basis.active() as reals:
        vector, column = build(reals, operands), build(reals, [[x, x] for x in operands])
        totals, groups = [vector.sum(), column.sum(0)[1]], vector.group_sums(group)
    for side in (0, 1):
        values = [ends(operand)[side] for operand in operands]
        for total in totals:
            assert_holds(total, sum(values))
        for index in set(group.tolist()):
            assert_holds(groups[index], sum(values[index::2]))


def check_matvec(basis, matrix, vector):
    with basis.active() as reals:
        product = build(reals, matrix).matvec(build(reals, vector))
    for index, row in enumerate(matrix):
        terms = [
            [a * b for a, b in itertools.product(ends(x), ends(y))]
            for x, y in zip(row, vector, strict=True)
        ]
        for extreme in (min, max):
            assert_holds(product[index], sum(map(extreme, terms)))


def check_pairwise(basis, X, Y, scales):
    X, Y, scales = np.array(X), np.array(Y), tuple(map(Fraction, scales))
    with basis.active() as reals:
        dots = reals.dot_products(X, Y)
        distances = {power: reals.distances(X, Y, scales, power) for power in (1, 2)}
    for (i, x), (j, y) in itertools.product(enumerate(fractions(X)), enumerate(fractions(Y))):
        assert_holds(dots[i, j], x @ y)
        for power, found in distances.items():
            assert_holds(found[i, j], sum(abs((x - y) / scales) ** power))


@bases
@given(st.lists(uncertain(), min_size=1, max_size=6))
def test_sums(basis, operands):
    check_sums(basis, operands)


def test_sums_whose_roundings_all_go_one_way():
    check_sums(FLOAT, [(1.0, 0.0)] * 2 + [(UNIT * 0.99, 0.0)] * 400)
    check_sums(FLOAT, [(0.0, 1.0)] * 2 + [(0.0, UNIT * 0.99)] * 400)
    check_sums(FLOAT, [(1e308, 0.0), (1e308, 0.0), (-1e308, 0.0), (1.0, 0.0)])
    check_sums(FLOAT, ordinary(0, 101))


@bases
@given(matrices(uncertain(), 3, 3))
def test_matvec(basis, rows):
    check_matvec(basis, rows[1:], rows[0])


@pytest.mark.parametrize("scale", [1.0, 1e-300, 1e-160, 1e140])
@pytest.mark.parametrize("n", [1, 2, 63, 64, 192])
def test_matvec_that_cancels(n, scale):
    rng = np.random.default_rng(n)
    vector = (1.9 + rng.random(n) / 10) * scale
    # Rows that fill all 53 bits of the exact part, that cancel, and that are tiny beside the rest.
    matrix = (1.9 + rng.random((6, n)) / 10) * [[1], [1], [1], [1e-9], [1e-9], [1e-20]]
    matrix[1:, -1] = -matrix[1:, :-1] @ (vector[:-1] / vector[-1])
    for factors in (np.ones(n), np.where(np.arange(n) == 0, 1e12, 1.0)):
        exact = [np.stack([x, 0 * x], -1).tolist() for x in (matrix / factors, vector * factors)]
        check_matvec(FLOAT, *exact)


def test_matvec_is_far_tighter_than_the_textbook_bound():
    rng = np.random.default_rng(0)
    matrix, vector = rng.random((5, 192)), rng.normal(size=192)
    product = Bounded.of(matrix).matvec(Bounded.of(vector))
    assert (product.radius < UNIT * (matrix @ np.abs(vector))).all()


@given(st.lists(numbers, min_size=1, max_size=5), st.integers(1, 26))
def test_split_is_exact_and_leaves_short_integers(values, bits):
    with np.errstate(all="ignore"):
        high, low = split(np.array(values), bits)
    if not np.isfinite(high).all():
        assert np.isnan(high).all()
        assert max(map(abs, values)) > 1e290
        return
    assert (fractions(high) + fractions(low)).tolist() == values
    step = Fraction(2) ** (int(np.frexp(max(map(abs, values)))[1]) - bits)
    assert all(
        (part / step).denominator == 1 and abs(part / step) <= 2**bits for part in fractions(high)
    )


@pytest.mark.parametrize("basis", [FLOAT, BALL, EXACT], ids=lambda basis: basis.name)
@given(matrices(numbers, 3, 2), st.lists(numbers.map(abs).filter(bool), min_size=1, max_size=2))
def test_dot_products_and_distances(basis, points, scales):
    check_pairwise(basis, points[:2], points[1:], scales)


@pytest.mark.parametrize("d", [1, 3, 40])
def test_dot_products_and_distances_where_all_round(d):
    rng = np.random.default_rng(d)
    X, Y = rng.normal(size=(2, 8, d))
    check_pairwise(FLOAT, X, Y, [Fraction(10, 3)])
    check_pairwise(FLOAT, X + 1e8, Y + 1e8, rng.random(d))
    check_pairwise(FLOAT, X * 1e-162, Y * 1e-162, [0.7])


def test_distances_whose_roundings_all_go_one_way():
    for small in (UNIT * 0.99, (UNIT * 0.99) ** 0.5):
        check_pairwise(FLOAT, [[1.0] + [small] * 300], [[0.0] * 301, [1.0] * 301], [1.0])


def test_distances_stay_known_when_only_the_scaled_coordinates_overflow():
    X = np.array([[1e300, 0.0, 1e308], [1e300, 3e-300, -1e308]])
    scales = (Fraction(1e-300), Fraction(1e-300), Fraction(1e308))
    with FLOAT.active():
        assert Bounded.distances(X, X, scales, 2).mid[0, 1] == pytest.approx(13, rel=1e-15)
    check_pairwise(FLOAT, X, X, scales)


@pytest.mark.parametrize("basis", [FLOAT, BALL, EXACT], ids=lambda basis: basis.name)
def test_rearranging_keeps_each_entry(basis):
    with basis.active() as reals:
        row = reals.concatenate([reals.of(np.array([1.0])), reals.of(np.array([2.0, 3.0])) / 7.0])
        matrix = row.broadcast((2, 3)).transpose()
    assert matrix.interval().lower.shape == (3, 2)
    for index, value in enumerate([Fraction(1), Fraction(2, 7), Fraction(3, 7)]):
        assert_holds(matrix[index, 1], value)


def test_linear_systems():
    singular, regular = np.array([[0.0, 0], [0, 3]]), np.array([[2.0, 1], [1, 3]])
    right = np.array([0.0, 1.0])
    assert Rationals.of(singular).solve(Rationals.of(right))[1].bounds().lower == Fraction(1, 3)
    with BALL.active():
        assert Balls.of(singular).solve(Balls.of(right))[1].bounds() is None
        lower, upper = Balls.of(regular).solve(Balls.of(right))[1].bounds()
    assert lower <= Fraction(2, 5) <= upper < lower + Fraction(1, 10**30)


def test_arb_loses_no_distance_beside_a_huge_coordinate():
    X = np.array([[1e300, 0.0], [1e300, 3.0]])
    with BALL.active():
        assert Balls.distances(X, X, (Fraction(1),), 2)[0, 1].bounds() == (9, 9)
