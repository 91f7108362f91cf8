"""Whatever the search offers, the checker's bounds hold, or it gives none."""

from dataclasses import dataclass
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from posterior.exact_posterior import holds, in_mpmath

import rkhs_ref as rk
from rkhs_ref.core.arithmetic.bounded import Bounded
from rkhs_ref.core.arithmetic.ladder import BALL, FLOAT
from rkhs_ref.core.certify.definite import Definite
from rkhs_ref.core.certify.posterior import Conditioned, Prior
from rkhs_ref.core.observations import Observations
from rkhs_ref.testing import strategies

fractions = np.vectorize(Fraction, otypes=[object])


@dataclass
class Liar:
    """Honest float factors, with relative errors of the given sizes and junk above the diagonal."""

    matrix: np.ndarray
    rng: np.random.Generator
    errors: tuple
    floor_share: float

    def spoiled(self, values, which):
        return values * (1 + self.errors[which] * self.rng.normal(size=values.shape))

    def factor(self, matrix):
        values, vectors = np.linalg.eigh(matrix)
        lower = np.linalg.qr((vectors * np.sqrt(np.abs(values))).T, "r").T
        return self.spoiled(lower, 0) + np.triu(np.ones_like(lower), 1)

    @property
    def lower(self):
        return self.factor(self.matrix)

    def solve(self, right):
        return self.spoiled(np.linalg.lstsq(self.matrix, right.astype(float))[0], 1)

    def floor(self, known):
        floor = np.full(len(known), abs(np.linalg.eigvalsh(self.matrix)[0]) * self.floor_share)
        return floor, self.factor(self.matrix - np.diag(2 * floor))


sizes = st.sampled_from([0, 1e-9, 1e-3, 0.3, 10])


@given(
    strategies.kernels(),
    st.sampled_from([FLOAT, BALL]),
    st.tuples(sizes, sizes),
    st.sampled_from([0.4, 0.4, 0.9, 100, -1]),
    st.sampled_from([None, "constant", "linear"]),
    st.integers(0, 2**32),
)
def test_spoiled_factors_and_solutions(kernel, basis, errors, floor_share, trend, seed):
    rng = np.random.default_rng(seed)
    X, y, Z = rng.normal(size=(5, 1)), rng.normal(size=5), rng.normal(size=(20, 1))
    data = Observations(kernel, X, y, 10.0 ** rng.uniform(-3, 1, 5), trend)
    mean, covariance, likelihood = in_mpmath(kernel, X, y, data.noise, trend, Z)

    def factorise(matrix):
        return Liar(matrix.astype(float), rng, errors, floor_share)

    with basis.active() as reals:
        prior = Prior(data, reals, rng.normal(size=len(data.origin)) * rng.integers(2))
        quick = Conditioned.of(prior, factorise, error_free=False)
        assert quick or trend
        for found in filter(None, [quick, quick and quick.sharpened(factorise)]):
            assert holds(found.mean(Z).interval(), mean, 1e-50)
            assert holds(found.rough_mean(Z).interval(), mean, 1e-50)
            assert holds(found.variance(Z).interval(), covariance.diagonal(), 1e-50)
            assert holds(found.covariance(Z).interval(), covariance, 1e-50)
            assert holds(found.log_likelihood().interval(), likelihood, 1e-50)


@pytest.mark.parametrize("basis", [FLOAT, BALL])
@pytest.mark.parametrize("share", [1e-20, 1e-3, 1, 1e3, 0, -1, np.inf, np.nan])
@pytest.mark.parametrize("corner", [1.0, 1 - 2.0**-52, -1.0])
def test_no_floor_is_proved_for_a_matrix_that_is_not_definite(basis, share, corner):
    """The fault couples the first row and the last, which lie in different tiles."""
    matrix = np.eye(300 if basis is FLOAT else 3)
    matrix[0, -1] = matrix[-1, 0] = 1
    matrix[-1, -1] = corner

    class Offer:
        def floor(self, known):
            lower = np.eye(len(matrix)) * np.sqrt(max(1 - 2 * share, 0))
            lower[-1, 0], lower[-1, -1] = 1, 0
            return np.full(len(matrix), float(share)), lower

    with basis.active() as reals:
        no_floor = reals.of(np.zeros(len(matrix)))
        assert Definite.of(reals.of(matrix), no_floor, lambda _: Offer(), True) is None


@pytest.mark.parametrize("basis", [FLOAT, BALL])
@pytest.mark.parametrize("junk", [0.0, np.nan, np.inf, 1e300])
def test_junk_gives_true_bounds_or_none(basis, junk):
    class Junk:
        lower = np.full((1, 1), junk)

        def solve(self, right):
            return np.full(right.shape, junk)

    data, Z = Observations(rk.Gaussian(), [0], [2], 1), np.zeros((1, 1))
    with basis.active() as reals:
        found = Conditioned.of(Prior(data, reals, np.zeros(0)), lambda _: Junk(), True)
        assert 1 in found.mean(Z).interval()
        assert 0.5 in found.variance(Z).interval()
        assert -1 - np.log(4 * np.pi) / 2 in found.log_likelihood().interval()


@given(st.integers(0, 2**32), st.sampled_from([1, 1e-170, 1e100]), st.sampled_from([0, 1e-3]))
def test_products_and_square_sums_hold_their_corners(seed, scale, spread):
    rng = np.random.default_rng(seed)
    arrays = rng.normal(size=(3, 40)) * scale, rng.normal(size=(40, 2)), rng.random(3) / scale
    left, right, weights = (Bounded(array, spread * np.abs(array)) for array in arrays)
    # With these signs every error in the first entry of the product adds up.
    exact_left = fractions(left.mid) + fractions(left.radius * np.sign(right.mid[:, 0]))
    exact_right = fractions(right.mid) + fractions(right.radius * np.sign(left.mid[0])[:, None])
    squares = (fractions(weights.mid) + fractions(weights.radius)) @ exact_left**2
    with FLOAT.active():
        assert holds(left.matmul(right).interval(), exact_left @ exact_right)
        assert holds(left.matvec(right).interval(), exact_left @ exact_right)
        assert (left.square_sums(weights).mid.astype(object) >= squares).all()
