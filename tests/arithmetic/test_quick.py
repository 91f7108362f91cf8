"""The pass by matrix products, with bounds shared by a tile, against Arb."""

import itertools
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import numpy as np
import pytest
from threadpoolctl import threadpool_limits

import rkhs_ref as rk
from rkhs_ref.core.arithmetic import centred
from rkhs_ref.core.arithmetic.flint_arrays import Balls
from rkhs_ref.core.arithmetic.ladder import BALL, QUICK
from rkhs_ref.core.arithmetic.quick import Quick
from rkhs_ref.core.arithmetic.shared_bound import SharedBound
from rkhs_ref.core.kernels.expansions import expansion_values
from rkhs_ref.core.kernels.pairs import Pairs
from rkhs_ref.core.kernels.tiling import Tiling
from rkhs_ref.runtime import jobs

KERNELS = [
    rk.Gaussian(1.7),
    rk.Gaussian(0.05),
    3e5 * rk.Gaussian(9.0) + rk.Constant(0.3),
    rk.Matern(0.5, 3.0),
    rk.Matern(2.5, 0.7) * rk.Linear(),
    rk.RationalQuadratic(0.3, 2.0),
    rk.Laplacian(4.0),
    rk.Polynomial(3, 0.1),
    rk.Wendland(1, 3.0),
    rk.Normalized(rk.Rescaled(rk.Gaussian() + rk.Gaussian(3.0), 0.3)),
]
LAYOUTS = {
    "plain": lambda X: X,
    "far from the origin": lambda X: X + 1e9,
    "two clusters": lambda X: X + 1e4 * (np.arange(len(X)) % 7 == 0)[:, None],
    "near repeats": lambda X: X[np.arange(len(X)) // 2] + 1e-9 * X,
    "an outlier": lambda X: np.vstack([X[1:], 1e12 * X[0]]),
    "subnormal squares": lambda X: X * 1e-160,
    "overflowing squares": lambda X: X * 1e154,
}


@pytest.fixture(autouse=True)
def products_at_any_size(monkeypatch):
    monkeypatch.setattr(centred, "_FEW_TERMS", 0)
    monkeypatch.setattr(centred, "_MANY_CLOSE", 1)


def assert_encloses(found, truth):
    with np.errstate(all="ignore"):
        known = found.known()
    with BALL.active():
        distance = (truth[known] - Balls.of(found.mid[known])).abs()
        assert not (distance.entries > Balls.of(found.radius[known]).entries).any()
    if found.shared:
        assert found.shared.low <= found.mid.min() <= found.mid.max() <= found.shared.high


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("d", [1, 6, 430])
def test_each_tile_holds_the_exact_values(d, layout):
    X = LAYOUTS[layout](np.random.default_rng(d).normal(size=(12, d)) / d**0.5)
    for kernel, Y in itertools.product(KERNELS, (X, X[:3] + X[3:6] - X[6:9])):
        with QUICK.active():
            ((_, _, pairs),) = Tiling(Quick, X, Y).tiles()
            found = kernel.evaluate(pairs)
        with BALL.active():
            assert_encloses(found, kernel.evaluate(Pairs(Balls, X, Y)))
        if layout in ("plain", "far from the origin"):
            assert found.radius.max() < 1e-9 * kernel.diag(X).max()


OPERATIONS = {
    "sum": lambda x, y: x + y,
    "difference": lambda x, y: x - y,
    "product": lambda x, y: x * y,
    "quotient": lambda x, y: x / y[0],
    "root": lambda x, y: x.sqrt(),
    "logarithm": lambda x, y: x.log1p(),
    "decay": lambda x, y: (-x).exp(),
    "growth": lambda x, y: x.exp(),
}


@pytest.mark.parametrize("name", OPERATIONS)
def test_a_shared_bound_holds_when_every_operand_is_as_wrong_as_it_allows(name):
    random = np.random.default_rng(0)

    def operand():
        mid = np.append(10 ** random.uniform(-9, 2.5, 9), 0.0 if random.random() < 0.5 else 1.0)
        relative, floor, cap = 10 ** random.uniform([-17, -30, -16], [-3.1, -3.5, -2])
        worst = np.minimum(relative * mid + floor, cap) * (1 - 1e-9)
        with BALL.active():
            exact = Balls.of(mid) + Balls.of(worst * random.choice([-1, 1], len(mid)))
        return Quick.sharing(mid, SharedBound(mid.min(), mid.max(), relative, floor, cap)), exact

    for _ in range(150):
        (x, exact_x), (y, exact_y) = operand(), operand()
        with QUICK.active():
            found = OPERATIONS[name](x, y)
        with BALL.active():
            assert_encloses(found, OPERATIONS[name](exact_x, exact_y))


@pytest.mark.parametrize("n", [1, 64, 150])
def test_a_product_with_a_vector_carries_the_shared_bound(n):
    shared = SharedBound(-2.0, 2.0, 1e-6, 1e-9, 1.0)
    signs = np.resize([1.0, -1.0], n)
    found = Quick.sharing(2 * signs[None], shared).matvec(Quick(signs, np.full(n, 1e-7)))
    largest = n * (2 + 2 * Fraction(1e-6) + Fraction(1e-9)) * (1 + Fraction(1e-7))
    assert largest <= found[0].bounds().upper < largest * (1 + 1e-9)


def test_the_values_of_a_kernel_stay_accurate_far_from_the_origin():
    X = np.random.default_rng(0).normal(size=(40, 30)) + 1e8
    for kernel in (rk.Gaussian(5.0), rk.Matern(0.5, 5.0)):
        values = kernel(X, X.copy())
        assert (values.diagonal() == 1).all()
        assert np.allclose(values, kernel.enclose(X, basis="ball").lower, rtol=1e-14, atol=0)


def test_a_pass_has_the_same_bits_on_any_number_of_cores():
    random = np.random.default_rng(0)
    X, coef = random.normal(size=(2100, 5)), random.normal(size=2100)

    def on(cores, executor=None):
        with threadpool_limits(cores):
            run = jobs.runner(executor)
            found = expansion_values(QUICK.active, rk.Gaussian(2.0), X, coef, X, run)
        return found.mid.tobytes(), found.radius.tobytes()

    with ThreadPoolExecutor(3) as threads:
        assert on(1) == on(2) == on(2, threads)


def test_a_pass_in_arb_has_the_same_bounds_in_several_processes(monkeypatch):
    monkeypatch.setattr(jobs, "_WORTH_PROCESSES", 1)
    monkeypatch.setattr("rkhs_ref.core.kernels.expansions._JOB_VALUES", 1000)
    X = np.random.default_rng(0).normal(size=(200, 2))
    function = rk.Function(rk.Gaussian(), X, X[:, 0])
    with threadpool_limits(1):
        alone = function.enclose(X, basis="ball")
    with threadpool_limits(2):
        assert function.enclose(X, basis="ball") == alone
