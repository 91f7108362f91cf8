"""The PSD checkers, fed false and borderline evidence in place of what the search finds."""

from dataclasses import replace
from fractions import Fraction

import definitions as exact
import numpy as np
import pytest
from flint import fmpq, fmpz_mat
from soundness import draws

import rkhs_ref as rk
from rkhs_ref.core.arithmetic.exact import rationals, to_fmpq, to_fraction
from rkhs_ref.core.arithmetic.rounding import UNIT
from rkhs_ref.core.certify.psd import rules
from rkhs_ref.core.certify.psd.claim import PsdClaim
from rkhs_ref.core.certify.psd.factor import SCALING_ERROR, ScaledMatrix
from rkhs_ref.oracle.psd.check import square_matrix
from rkhs_ref.search.psd import decide

fractions = np.frompyfunc(lambda entry: to_fraction(to_fmpq(entry)), 1, 1)


@pytest.fixture(autouse=True)
def quiet_overflow():
    with np.errstate(all="ignore"):
        yield


def claim_about(K, rtol=0, atol=0):
    return PsdClaim(square_matrix("K", K), Fraction(rtol), Fraction(atol))


def whole_claim(K):
    return PsdClaim(rationals(np.array(K, float)))


def accepts(matrix, factor):
    return rules.residual_is_dominant(np.array(matrix, float), np.array(factor, float, order="F"))


def test_dominance_is_judged_row_by_row_and_by_size():
    zero = np.zeros((3, 3))
    assert accepts([[2.001, 1, -1], [1, 1.001, 0], [-1, 0, 1.001]], zero)
    for row in range(3):
        matrix = np.array([[3.0, 1, -1], [1, 3, 1], [-1, 1, 3]])
        matrix[row, row] = 1.999
        assert not accepts(matrix, zero)
    assert not accepts(-np.eye(3), zero)
    assert not accepts(np.eye(3), 1.5 * np.eye(3))
    assert not accepts([[1.1, 0], [0, 1.1]], [[0, 1], [0, 1]])
    assert accepts([[1.1, 1], [1, 1.1]], [[0, 1], [0, 1]])


@pytest.mark.parametrize("bad", [np.nan, np.inf, -np.inf])
def test_a_number_that_is_not_finite_proves_nothing(bad):
    for place in [(0, 0), (0, 1), (1, 1)]:
        spoilt = np.eye(2)
        spoilt[place] = spoilt[place[::-1]] = bad
        assert not accepts(spoilt, np.zeros((2, 2)))
        assert not accepts(9 * np.eye(2), spoilt)


@pytest.mark.parametrize("n", [2, 5, 64, 70, 130])
def test_each_row_must_clear_the_worst_rounding_of_the_product(n):
    """These products are exact, but a BLAS may err by γ(n)·|U||U|ᵀ, and the matrix by an ulp."""
    random = np.random.default_rng(n)
    factor = np.triu(random.choice([-1.0, 1.0], (n, n)))
    product, sums = factor @ factor.T, (np.abs(factor) @ np.abs(factor).T).sum(axis=1)
    needed = (n + 1) * UNIT * sums
    assert accepts(product + np.diag(3 * needed), factor)
    for row in {0, n // 2, n - 1}:
        matrix = product + np.diag(3 * needed)
        matrix[row, row] = np.nextafter(product[row, row] + needed[row], 0)
        assert not accepts(matrix, factor)


def test_dominance_allows_for_the_rounding_of_the_matrix_and_of_its_row_sums():
    assert not accepts([[1 + 2 * UNIT, 1], [1, 2]], np.zeros((2, 2)))
    # Each of the n entries in a row may be off by SCALING_ERROR.
    assert not accepts(np.eye(9) * 8.9 * SCALING_ERROR, np.zeros((9, 9)))
    # Added one at a time to 1, these entries would all be lost.
    n = 400
    matrix = 9 * np.eye(n)
    matrix[0], matrix[:, 0] = 0.99 * UNIT, 0.99 * UNIT
    matrix[0, 0], matrix[0, 1], matrix[1, 0] = 0.5 + 390 * UNIT, 0.5, 0.5
    assert not accepts(matrix, np.zeros((n, n)))
    assert not accepts(matrix[::-1, ::-1], np.zeros((n, n)))


def test_the_characteristic_polynomial():
    for rows in ([[0]], [[1, 1], [1, 1]], [[2, -1, 0], [-1, 2, 0], [0, 0, 0]]):
        assert rules.coefficients_alternate(fmpz_mat(rows))
    for rows in ([[-1]], [[0, 1], [1, 5]], [[-1, 0], [0, -1]], [[3, 0, 0], [0, 0, 0], [0, 0, -1]]):
        assert not rules.coefficients_alternate(fmpz_mat(rows))


def test_the_schur_complement():
    schur = rules.Schur(whole_claim([[2, 1, 1, 0], [1, 2, 1, 0], [1, 1, 5, 1], [0, 0, 1, 1]]), 2)
    assert (schur.multipliers.tolist(), schur.denominator) == ([[1, 0], [1, 0]], 3)
    assert schur.tail.K.tolist() == [[13, 3], [3, 3]]


def assert_scaled_within_its_bound(K, rtol, atol):
    claim = claim_about(K, rtol, atol)
    S = np.array(exact.tolerant_matrix(np.asarray(K).tolist(), rtol, atol))
    assert claim.diagonal_signs.tolist() == [(x > 0) - (x < 0) for x in S.diagonal()]
    index = np.flatnonzero(S.diagonal() > 0)
    if len(index):
        matrix, scale = ScaledMatrix(claim)[:, :], ScaledMatrix(claim).scale
        assert np.array_equal(ScaledMatrix(claim)[::-1, 1:], matrix[::-1, 1:], equal_nan=True)
        assert (fractions(claim.exact_block(index)) == S[np.ix_(index, index)]).all()
        A = S[np.ix_(index, index)] * np.outer(fractions(scale), fractions(scale))
        assert (A.diagonal() < 20).all()
        for (i, j), entry in np.ndenumerate(matrix):
            if np.isfinite(entry):
                error = Fraction(entry) - A[i, j]
                allowed = Fraction(UNIT) * abs(Fraction(entry)) + Fraction(SCALING_ERROR)
                assert (error if i == j else abs(error)) <= allowed


def test_the_scaled_matrix_is_as_near_as_it_says():
    for seed in range(60):
        random = np.random.default_rng(seed)
        K, _, atol = draws.matrix(random)
        assert_scaled_within_its_bound(K, draws.one_of(random, 0, 0.1, Fraction(1, 3)), atol)
        assert_scaled_within_its_bound(random.normal(size=(3, 3)), 0.1, Fraction(2, 3))
    assert ScaledMatrix(claim_about(np.eye(2), 0.25, 0.5)).diagonal[0] == pytest.approx(1.75)
    # The first factor underflows, and the second enlarges what was lost.
    assert_scaled_within_its_bound([[4, 5e-324], [5e-324, 5e-324]], 0, 0)
    assert_scaled_within_its_bound([[4, 5e-324], [2.5e-323, 0]], 0, 5e-324)
    # The diagonal of S is what is left after cancellation.
    assert_scaled_within_its_bound(
        [[-1.0, 0], [0, -1]], Fraction(1, 3), Fraction(4 * 2**70 + 1, 3 * 2**70)
    )


@pytest.mark.parametrize("n", [2, 41])
def test_only_a_strictly_negative_value_makes_a_witness(n):
    """vᵀSv is 0 for the ones and v = (1, …, 1, 1 − n), and floats cannot see the change."""
    witness = np.array([fmpq(1)] * (n - 1) + [fmpq(1 - n)])
    tiny = Fraction(1, 10**60)
    for change, rtol, atol in [(0, 0, 0), (1, 0, 0), (-1, 0, 0), (-1, 1, 0), (-1, 0, 1)]:
        K = np.full((n, n), Fraction(1, 3))
        K[0, 0] += change * tiny
        found = rules.by_witness(
            claim_about(K, 3 * rtol * tiny, atol * tiny), np.arange(n), witness
        )
        if (change, rtol, atol) == (-1, 0, 0):
            assert found.value.lower <= -tiny <= found.value.upper < 0
        else:
            assert found is None


def test_a_witness_that_overflows_in_floats_is_judged_in_arb():
    found = claim_about(np.full((41, 41), -1e300)).quadratic_form(np.array([fmpq(10**9)] * 41))
    assert found[1] == "ball"


@pytest.mark.parametrize("scale", [1.0, 1e-160, 3e-323, 1e300])
def test_asymmetry_is_decided_at_the_last_bit(scale):
    for seed in range(40):
        random = np.random.default_rng(seed)
        K = np.diag(random.uniform(0.2, 9, 2) * scale * draws.one_of(random, 1, 1, [1, -1], -1))
        rtol = draws.one_of(random, 0, Fraction(1, 3), random.uniform(0, 3))
        atol = draws.one_of(random, 0, Fraction(scale) / 3, random.random() * scale)
        limit = float(rtol) * np.sqrt(np.abs(K.diagonal())).prod() + float(atol)
        for entry in (np.nextafter(limit, 0), limit, np.nextafter(limit, np.inf), 1.3 * limit):
            K[0, 1] = entry
            expected = exact.is_asymmetric_at(K.tolist(), 0, 1, rtol, atol)
            assert bool(claim_about(K, rtol, atol).asymmetric_pair) == expected


@pytest.mark.parametrize(
    ("K", "rtol", "atol", "asymmetric"),
    [
        ([[4.0, 3], [-3, 9]], 1, 0, False),
        ([[4.0, 3], [-3.5, 9]], 1, 0, True),
        ([[1.0, 3], [2, -1]], 1, 1, False),
        # Every rounding in the filter goes the wrong way.
        ([[36, 4390.22915119473], [-4.4565e-13, 88]], 78, 0, True),
        # The difference and the limit both overflow.
        ([[1e308, 1.7e308], [-1.7e308, 1e308]], 2, 0, True),
        # The float nearest to this rtol is far above it.
        ([[1e308, 4e-16], [0, 1e308]], Fraction(5e-324) * 3 / 5, 0, True),
    ],
)
def test_asymmetry_at_the_edges(K, rtol, atol, asymmetric):
    assert exact.is_asymmetric_at(K, 0, 1, rtol, atol) == asymmetric
    assert bool(claim_about(K, rtol, atol).asymmetric_pair) == asymmetric


def test_asymmetry_is_found_anywhere():
    for K in (np.eye(70), np.eye(70, dtype=int).astype(object) * Fraction(1, 3)):
        K[69, 66] = 1
        assert claim_about(K, 0.5).asymmetric_pair == (66, 69)
    assert claim_about([[0, 1], [-1, 0]], atol=2).coupled_row(0) is None
    assert claim_about([[1, 0, 0], [0, 1, 1], [0, 1, 0]]).coupled_row(1) == 2
    assert claim_about([[1, 1], [1, 1]]).coupled_row(1) == 0


def assert_true_of(K, outcome, rtol=0, atol=0):
    S = exact.tolerant_matrix(np.asarray(K).tolist(), rtol, atol)
    assert isinstance(outcome, rules.PsdProof if exact.is_psd(S) else rules.Witness)
    if isinstance(outcome, rules.Witness):
        value = exact.quadratic_form(S, fractions(outcome.vector))
        assert outcome.value.lower <= value <= outcome.value.upper < 0


def nearly_singular(seed, n, rank):
    random = np.random.default_rng(seed)
    factor = random.integers(-9, 10, (n, rank)).astype(object) * 10**12 + 1
    K = factor @ factor.T
    K[seed % n, seed % n] += seed % 3 - 1
    return K


@pytest.mark.parametrize("polynomial", [True, False])
def test_the_exact_tier_is_right_whatever_it_is_told_of_the_rank(monkeypatch, polynomial):
    monkeypatch.setattr(decide, "_QUICK_WORK", 5e8 * polynomial)
    for seed in range(12):
        K = nearly_singular(seed, 5, 2 + seed // 6)
        for pivots in (1, 2, 4, 5):
            assert_true_of(K, decide._decide_exactly(claim_about(K), np.arange(5)[::-1], pivots))


def test_a_proof_about_a_block_is_no_proof_about_the_matrix(monkeypatch):
    monkeypatch.setattr(
        decide.search.Elimination, "pivots_then_most_negative", lambda self: np.arange(24)
    )
    K = nearly_singular(1, 24, 1)
    assert_true_of(K, decide.decide(claim_about(K)))
    K[-1, -1] -= 1
    assert_true_of(K, decide.decide(claim_about(K)))


def test_false_factors_and_witnesses_from_the_search_are_not_believed(monkeypatch):
    monkeypatch.setattr(decide.search, "witnesses", lambda matrix, _: np.eye(len(matrix)))
    failed = decide.search.Breakdown(1, np.eye(3))
    for factor in (lambda matrix, _: failed, lambda matrix, _: np.eye(len(matrix), order="F") / 2):
        monkeypatch.setattr(decide.search, "shifted_factor", factor)
        for K in ([[1, 1, -1], [1, 2, 1], [-1, 1, 2]], [[1, 1, 1], [1, 2, 2], [1, 2, 3]]):
            assert_true_of(K, decide.decide(claim_about(K)))


@pytest.mark.parametrize(
    ("K", "rtol", "atol"),
    [
        ([[1, 0], [0, -1]], 0, 0),
        ([[-1]], 0, 0),
        ([[0, 1], [1, 9]], 0, 0),
        ([[9, -1], [-1, 0]], 0, 0),
        ([[0, 0], [0, 1]], 0, 0),
        ([[1, 2], [2, 1]], 0, 0),
        ([[1, 0, 2], [0, 0, 0], [2, 0, 4]], 0, 0),
        ([[1, 1, 2], [1, 1, 2], [2, 2, 4]], 0, 0),
        ([[1, 1, 1, 1], [1, 1, 1, 1], [1, 1, 2, 2], [1, 1, 2, 2 - 2.0**-52]], 0, 0),
        # Repeated rows of K are not repeated rows of S.
        ([[1, 1, 2], [1, 1, 2], [2, 2, 1]], 1, 0),
        ([[1, 1, 2], [1, 1, 2], [2, 2, 1]], Fraction(35, 22), 0),
        ([[-1, -1, -1], [-1, -1, -1], [-1, -1, -1]], 0, 3 - Fraction(1, 10**30)),
        ([[1, 1, 3], [1, 1, 3], [3, 3, 3]], 1, 0),
        ([[1, 1, 3], [1, 1, 3], [3, 3, 3]], 1 - Fraction(1, 10**30), 0),
        ([[1, 1, 1], [1, 1, 1], [1 + 2.0**-52, 1, 1]], 0, 0),
    ],
)
def test_shortcuts(K, rtol, atol):
    claim = replace(claim_about(K, rtol, atol), asks_symmetry=False)
    assert_true_of(K, decide.decide(claim), rtol, atol)


def test_a_basis_is_the_weakest_that_the_proof_rests_on(monkeypatch):
    monkeypatch.setattr(decide, "_QUICK_WORK", 0)
    assert rk.check_psd([[1, 2], [2, 4]]).basis == "exact"
    assert rk.check_psd([[2, 1, 3], [1, 2, 3], [3, 3, 6]]).basis == "float"
    # Here the Schur complement is one number, and only the block before it needs floats.
    K = [[2, 1, 3], [1, 2, 3], [3, 3, 7]]
    assert decide._decide_exactly(claim_about(K), np.arange(3), 2).basis == "float"


@pytest.mark.parametrize("pivots", [1, 3])
def test_an_undecided_part_leaves_the_whole_undecided(monkeypatch, pivots):
    whole = decide.decide
    monkeypatch.setattr(decide, "_QUICK_WORK", 0)
    monkeypatch.setattr(decide, "decide", lambda part: None if len(part.K) == 3 else whole(part))
    assert decide._decide_exactly(claim_about(np.eye(4)), np.arange(4), pivots) is None


def test_every_indefinite_pair_has_a_witness():
    for a, b, c in [(1, 11, 100), (100, -11, 1), (0, 1, 100), (0, -1, 0)]:
        K = [[a, b], [b, c]]
        assert_true_of(K, decide._refute_by_pair(claim_about(K), 0, 1))
