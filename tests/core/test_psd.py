from decimal import Decimal
from fractions import Fraction
from itertools import combinations

import definitions as exact
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import rkhs_ref as rk
from rkhs_ref.testing import strategies

ANY_FLOAT = st.floats(allow_nan=False, allow_infinity=False)
TOLERANCES = st.sampled_from([0, 0, 2.0**-52, 1e-9, 0.5, Fraction(1, 3)])


def assert_right(K, **tolerance):
    """The verdict is decided, agrees with exact elimination, and its witness holds."""
    verdict = rk.check_psd(K, **tolerance)
    rows, used = np.asarray(K).tolist(), (verdict.rtol, verdict.atol)
    S = exact.tolerant_matrix(rows, *used)
    pairs = combinations(range(len(rows)), 2)
    holds = not any(exact.is_asymmetric_at(rows, *pair, *used) for pair in pairs) and exact.is_psd(
        S
    )
    assert verdict.status == ("proved" if holds else "refuted")
    assert bool(verdict) == holds
    if isinstance(verdict.witness, tuple):
        assert exact.is_asymmetric_at(rows, *verdict.witness, *used)
    elif not holds:
        assert exact.quadratic_form(S, verdict.witness.tolist()) < 0
    return verdict


@st.composite
def nudged_psd_matrices(draw):
    K = draw(strategies.psd_matrices()) * draw(st.sampled_from([1, 1, 0.1, 1e-300, 1e280, 1e-320]))
    i, j = (draw(st.integers(0, len(K) - 1)) for _ in range(2))
    K[i, j] = np.nextafter(K[i, j], draw(st.sampled_from([-np.inf, np.inf, K[i, j]])))
    if draw(st.integers(0, 4)):
        K[j, i] = K[i, j]
    return K


@given(nudged_psd_matrices(), TOLERANCES, st.sampled_from([0, 0, 5e-324, 1e-12]))
def test_one_ulp_from_singular_at_any_scale(K, rtol, atol):
    assert_right(K, rtol=rtol, atol=atol)


@given(st.integers(1, 4).flatmap(lambda n: arrays(float, (n, n), elements=ANY_FLOAT)), TOLERANCES)
def test_any_floats(K, rtol):
    assert_right(K, rtol=rtol)
    assert_right(np.triu(K) + np.triu(K, 1).T, rtol=rtol)
    np.fill_diagonal(K, np.abs(K).max())
    assert_right(K, rtol=rtol, atol=float(np.abs(K).min()))


@given(strategies.psd_matrices(), st.data())
def test_rows_at_wildly_different_scales(K, data):
    powers = data.draw(arrays(int, len(K), elements=st.integers(-530, 480)))
    assert_right(np.ldexp(K, powers + powers[:, None]), rtol=0)


@given(strategies.psd_matrices(), st.sampled_from([0, 1, -1]), st.sampled_from([3, 10**400]))
def test_fractions_beyond_floats(K, sign, denominator):
    rows = [[Fraction(entry) / denominator for entry in row] for row in K]
    rows[-1][-1] *= 1 + Fraction(sign, 10**60)
    assert assert_right(rows).rtol == 0


@given(strategies.kernels(), strategies.points(max_size=12), st.sampled_from(["f8", "f4"]))
def test_rounded_gram_matrices_are_proved_by_default(kernel, X, dtype):
    K = kernel(X).astype(dtype)
    if dtype == "f8" or np.abs(K[K != 0]).min(initial=1) > 1e-30:
        assert assert_right(K)
    assert_right(K, rtol=0)


@given(strategies.psd_matrices())
def test_the_strategy_draws_exactly_psd_matrices(K):
    assert assert_right(K, rtol=0)


@pytest.mark.parametrize("seed", range(12))
def test_near_singular_matrices_too_large_for_the_polynomial(seed):
    random = np.random.default_rng(seed)
    n, rank = 34, [3, 17, 33][seed % 3]
    factor = random.integers(-(2**40), 2**40, (n, rank)).astype(object) * 10**30 + 1
    K = factor @ factor.T
    K[seed, seed] += [0, -1, 1, 0][seed % 4]
    assert_right(K)


@pytest.mark.parametrize(
    ("K", "status"),
    [
        ([[1e-300, 0, 1e300], [0, 1, 0], [1e300, 0, 1]], "refuted"),
        (np.diag([1e20, -1]), "refuted"),
        ([[0, 1e-320], [1e-320, 1e308]], "refuted"),
        ([[0, 0], [0, 0]], "proved"),
        ([[-0.0]], "proved"),
        ([[2**53 + 1, 2**53 + 2], [2**53 + 2, 2**53 + 3]], "refuted"),
        (np.array([[2**62, 2**62], [2**62, 2**62]]), "proved"),
        (np.array([[200, 100], [100, 50]], np.uint8), "proved"),
        (np.eye(2, dtype=bool), "proved"),
        ([[Decimal("0.1"), Decimal("0.3")], [Decimal("0.3"), Decimal("0.9")]], "proved"),
        ([[1.7e308, 1.7e308], [1.7e308, 1.7e308]], "proved"),
        ([[1.0, 1.7e308], [-1.7e308, 1.0]], "refuted"),
    ],
)
def test_traps(K, status):
    assert assert_right(K).status == status


def test_a_rounded_gaussian_gram_matrix_is_psd_only_within_a_tolerance():
    K = rk.Gaussian(2.0)(np.linspace(0, 1, 14))
    assert assert_right(K).status == "proved"
    assert assert_right(K, rtol=0).status == "refuted"


def test_the_default_tolerance_follows_the_type():
    eps = Fraction(1, 2**52)
    assert rk.check_psd(np.eye(3)).rtol == (48 + 36) * eps
    assert rk.check_psd(np.eye(3, dtype="f4")).rtol == 32 * Fraction(1, 2**23) + 36 * eps
    assert rk.check_psd([[1, Fraction(1, 2)], [0.5, 1]]).rtol == (32 + 16) * eps
    assert rk.check_psd(np.eye(3, dtype=int)).rtol == 0


def test_the_tolerance_is_met_with_equality():
    assert assert_right([[4, 3], [-3, 9]], rtol=1)
    assert assert_right([[4, 3], [-3, 9]], rtol=np.nextafter(1, 0)).witness == (0, 1)
    assert assert_right([[1, 2], [2, 1]], atol=1)
    assert not assert_right([[1, 2], [2, 1]], atol=np.nextafter(1, 0))


def test_witnesses_are_short():
    X = np.random.default_rng(0).normal(size=(300, 4))
    witness = rk.check_psd(np.tanh(X @ X.T + 1)).witness
    assert np.count_nonzero(witness) <= 4
    assert np.abs(witness).max() <= 20


def test_large_matrices():
    random = np.random.default_rng(1)
    X = random.normal(size=(300, 6))
    K = rk.Gaussian(2.0)(X)
    assert rk.check_psd(K, rtol=0).basis == "float"
    lowest = np.linalg.eigvalsh(K)[0]
    assert rk.check_psd(K - 0.999 * lowest * np.eye(300), rtol=0)
    indefinite = K - 1.001 * lowest * np.eye(300)
    witness = rk.check_psd(indefinite).witness
    assert exact.quadratic_form(exact.tolerant_matrix(indefinite.tolist()), witness.tolist()) < 0
    assert rk.check_psd(rk.Gaussian(2.0)(X[random.integers(0, 300, 400)]), rtol=0)
    low_rank = random.integers(-9, 10, (150, 4))
    assert rk.check_psd(low_rank @ low_rank.T)


def test_past_the_exact_tier_the_verdict_is_undecided_with_a_reason():
    factor = np.random.default_rng(0).integers(-1000, 1000, (900, 450)).astype(float)
    verdict = rk.check_psd(factor @ factor.T, rtol=0)
    assert (verdict.status, verdict.basis, bool(verdict)) == ("undecided", None, False)
    assert "too large for exact arithmetic" in verdict.reason


@pytest.mark.parametrize("i", [0, 150, 298])
def test_one_bad_pair_in_a_large_matrix_is_the_witness(i):
    K = rk.Gaussian(1.0)(np.random.default_rng(0).normal(size=(300, 10)))
    K[i, i + 1] = K[i + 1, i] = 1.2
    assert np.flatnonzero(rk.check_psd(K).witness).tolist() == [i, i + 1]
