import operator

import numpy as np
import pytest
from kit import kernel_zoo as zoo
from kit.replay import assert_reproduces, run_snippet

import rkhs_ref as rk
from rkhs_ref.testing import check_inner_product
from rkhs_ref.testing.spaces.check import inner_product_checks


def space(kernel=zoo.gaussian):
    """A function is a pair (X, a)."""

    def inner(f, g):
        return f[1] @ kernel(f[0], g[0]) @ g[1]

    return {
        "make": lambda X, a: (X, a),
        "inner": inner,
        "evaluate": lambda f, Z: f[1] @ kernel(f[0], Z),
        "norm": lambda f: np.sqrt(max(inner(f, f), 0)),
        "add": lambda f, g: (np.vstack([f[0], g[0]]), np.hstack([f[1], g[1]])),
        "scale": lambda t, f: (f[0], t * f[1]),
    }


RIGHT = space()
BARE = {"norm": None, "add": None, "scale": None}


def last_of_equal_points(X, a):
    terms = dict(zip(map(tuple, X), a, strict=True))
    return np.array(list(terms)), np.array(list(terms.values()))


def doubled_for_long_functions(f, g):
    return RIGHT["inner"](f, g) * (2 if min(len(f[1]), len(g[1])) > 20 else 1)


FAULTY = {
    "exception": {"norm": lambda f: 1 / (len(f[1]) - 1) and RIGHT["norm"](f)},
    "shape": {"norm": lambda f: f[1] if len(f[1]) > 1 else RIGHT["norm"](f)},
    "finite": {"norm": lambda f: np.sqrt(RIGHT["inner"](f, f) - 1e-18)},
    "symmetry": space(zoo.FAULTY["skew"][1]),
    "linearity": BARE | {"inner": doubled_for_long_functions},
    "representation": BARE | {"make": lambda X, a: (X, np.where(a == 0, 1, a))},
    "positivity": space(zoo.FAULTY["l1-matern"][1]) | BARE,
    "reproducing": BARE | {"inner": lambda f, g: 2 * RIGHT["inner"](f, g)},
    "expansion": BARE | {"make": lambda X, a: (X, a * (np.abs(a).max() > 1e-8))},
    "norm": {"norm": lambda f: RIGHT["inner"](f, f)},
    "addition": {"add": lambda f, g: last_of_equal_points(*RIGHT["add"](f, g))},
    "scaling": {"scale": lambda t, f: (f[0], abs(t) * f[1])},
    "reference": {"reference": rk.Gaussian(2.0)},
}


@pytest.mark.parametrize("check", inner_product_checks())
def test_each_check_has_a_fault_that_it_alone_catches(check):
    operations = RIGHT | FAULTY[check]
    report = check_inner_product(**operations, dims=(2,))
    assert list(report.failed) == [check]
    assert_reproduces(report.failures[0], **operations)
    run_snippet(report.failures[0], **space(rk.Gaussian(2.0)))


@pytest.mark.parametrize(
    "changes",
    [
        {"make": last_of_equal_points},
        {"inner": lambda f, g: f[1].sum() * g[1].sum()},
        {"inner": lambda f, g: f[1] @ g[1]},
        {"evaluate": lambda f, Z: RIGHT["evaluate"](f, Z)[::-1]},
        {"evaluate": lambda f, Z: None + 1},
    ],
)
def test_other_faults_are_caught(changes):
    report = check_inner_product(**RIGHT | changes, dims=(1,))
    assert not report.ok
    assert_reproduces(report.failures[0], **RIGHT | changes)


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize(
    "name", ["exponential-expanded-0.37", "polynomial-12", "exponential-dot", "brownian", "cosine"]
)
def test_a_sound_space_raises_no_alarm(name, dtype):
    kernel, options = zoo.SOUND[name]
    report = check_inner_product(**space(kernel), dtype=dtype, dims=(1,), **options)
    report.assert_ok()
    assert "reproducing" in report.passed


def test_the_package_s_own_functions_pass():
    kernel = rk.Gaussian(1e3)
    check_inner_product(
        lambda X, coef: rk.Function(kernel, X, coef),
        rk.Function.inner,
        norm=rk.Function.norm,
        add=operator.add,
        scale=operator.mul,
        reference=kernel,
        dims=(2,),
    ).assert_ok()


@pytest.mark.parametrize("name", ["make", "inner", "norm", "reference"])
def test_bad_options_are_refused(name):
    with pytest.raises(rk.InputError, match=f"{name} is 3"):
        check_inner_product(**RIGHT | {name: 3})
