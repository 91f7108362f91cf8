import json
import math
import warnings
from fractions import Fraction
from functools import cache

import numpy as np
import pandas as pd
import pytest
from kit import kernel_zoo as zoo
from kit.replay import assert_reproduces, run_snippet

import rkhs_ref as rk
from rkhs_ref.testing import check_kernel
from rkhs_ref.testing.kernels.check import kernel_checks

# Each takes seconds, and a quicker one has the same kind of fault.
SLOW = {
    "circular-in-3",
    "wendland-1d-in-3",
    "hole-effect",
    "matern-80",
    "short-root-of-3",
    "switch-past-512",
}
ALL_FAULTY = {
    name: case for name, case in zoo.FAULTY.items() if name not in SLOW
} | zoo.STRICTLY_FAULTY
# A fault that shows only in more dimensions than 2, with one in which it does.
NEEDED_DIMENSION = {
    "maximum-distance": 3,
    "sinc-in-5": 5,
    "five-columns": 5,
    "drops-the-fifth-axis": 5,
    "geodesic-gaussian": 3,
}


@cache
def faulty_report(name):
    _, fn, options = ALL_FAULTY[name]
    profile = "standard" if name in zoo.FAULTY else "strict"
    return check_kernel(fn, profile=profile, **{"dims": [NEEDED_DIMENSION.get(name, 2)]} | options)


@pytest.mark.parametrize("name", zoo.SOUND)
def test_a_sound_kernel_raises_no_alarm(name):
    fn, options = zoo.SOUND[name]
    # The kernels take turns at the two types, and at the line and the plane.
    turn = list(zoo.SOUND).index(name)
    dtype, dims = (
        (np.float32, np.float64)[turn % 2],
        (2 if turn % 3 == 0 and name != "brownian" else 1,),
    )
    report = check_kernel(fn, dtype=dtype, **{"dims": dims} | options)
    report.assert_ok()
    assert {"psd", "symmetry", "batch"} <= set(report.passed)


@pytest.mark.parametrize("name", ALL_FAULTY)
def test_a_fault_is_caught_and_its_snippet_reproduces_it(name):
    check, fn, options = ALL_FAULTY[name]
    report = faulty_report(name)
    assert check in report.failed
    for failure in report.failures:
        assert_reproduces(failure, fn=fn, **options)
    json.dumps(report.as_dict())


@pytest.mark.parametrize(
    ("check", "name"),
    {
        "exception": "one-row",
        "shape": "squeezed",
        "finite": "gaussian-in-factors",
        "inputs-unchanged": "scales-in-place",
        "determinism": "faint-noise",
        "layout": "assumes-c-order",
        "symmetry": "skew",
        "psd": "l1-matern",
        "diagonal": "diagonal-not-squared",
        "one-argument": "gram-with-jitter",
        "batch": "switch-past-25",
        "reference": "factor-2",
        "large-offset": "expansion",
        "far-outlier": "centring",
        "tiny-norms": "guarded-cosine",
        "integer-inputs": "integer-products",
        "accuracy": "nine-decimals",
    }.items(),
)
def test_each_check_has_a_fault_that_it_alone_catches(check, name):
    report = faulty_report(name)
    assert list(report.failed) == [check]
    assert check in kernel_checks("strict")
    # With the fault gone, the snippet passes.
    fixed = {"fn": rk.Gaussian(), "gram": rk.Gaussian(), "diag": rk.Gaussian().diag}
    run_snippet(report.failures[0], **({"fn": rk.Cosine()} if check == "tiny-norms" else fixed))


@pytest.mark.parametrize("name", zoo.STRICTLY_FAULTY)
def test_the_standard_profile_lets_strict_faults_pass(name):
    _, fn, options = zoo.STRICTLY_FAULTY[name]
    check_kernel(fn, dims=(1,), **options).assert_ok()


@pytest.mark.parametrize(
    "kernel",
    [
        rk.Gaussian(1e-3),
        rk.Matern(0.5, 70.0),
        rk.Periodic(0.7),
        rk.Wendland(2),
        rk.Polynomial(5),
        rk.Cosine(),
        rk.ChiSquared(),
        rk.Linear() + rk.Laplacian(),
    ],
    ids=repr,
)
def test_the_references_pass_the_strict_profile(kernel):
    check_kernel(kernel, (1,), kernel, profile="strict", gram=kernel, diag=kernel.diag).assert_ok()


def test_a_witness_is_short_and_holds_in_exact_arithmetic():
    fn = zoo.FAULTY["periodic-of-the-norm"][1]
    (failure,) = check_kernel(fn, dims=(1, 2)).failures
    X, v = failure.witness["points"], failure.witness["weights"]
    assert X.shape == (3, 2)
    assert np.array_equal(X, X.round(1))
    K = fn(X, X)
    assert sum(Fraction(K[i, j]) * int(v[i] * v[j]) for i, j in np.ndindex(3, 3)) < -0.01
    assert "If k is meant only for that, pass dims=(1,)." in str(failure)


@pytest.mark.parametrize(("name", "size"), [("switch-past-25", 26), ("last-block", 513)])
def test_a_size_is_shrunk_to_its_threshold(name, size):
    failure = faulty_report(name).failed["batch"]
    assert max(map(len, failure.witness.values())) == size
    assert len(str(failure)) < 1200


def test_every_run_gives_the_same_report():
    fn = zoo.FAULTY["power-2.05"][1]
    assert str(check_kernel(fn, dims=(2,))) == str(faulty_report("power-2.05"))


@pytest.mark.parametrize(
    ("fn", "reference", "words"),
    [
        (rk.Matern(math.inf, 3.0), rk.Gaussian(3.0), "with σ² doubled"),
        (rk.Gaussian(0.5), rk.Gaussian(4.0), "as if it were γ"),
        (2 * rk.Gaussian(9.0), 2 * rk.Gaussian(3.0), "σ² in place of σ"),
        (rk.Gaussian(1.234), rk.Gaussian(), "sigma=1.234"),
        (1.5 * rk.Gaussian(), rk.Gaussian(), "times 1.5"),
        (rk.Laplacian(), rk.Matern(0.5), "L1 distance"),
        (rk.Polynomial(2, 0.0), rk.Polynomial(2), "offset = 0"),
        (rk.Gaussian() + 0.1 * rk.White(), rk.Gaussian(), "except where x = y"),
        (lambda X, Y: ((X[:, None] * Y + 1) ** 2).sum(2), rk.Polynomial(2), "summed over the axes"),
        (rk.RationalQuadratic(), rk.Gaussian(), None),
    ],
)
def test_a_convention_is_named(fn, reference, words):
    hints = check_kernel(fn, (2,), reference).failed["reference"].hints
    assert words in hints[-1] if words else not hints


@pytest.mark.parametrize(
    ("fn", "options", "words"),
    [
        (zoo.SOUND["brownian"][0], {}, 'domain="non-negative"'),
        (zoo.SOUND["negative-distance"][0], {}, "conditionally_psd=True"),
        (zoo.gaussian, {"gram": zoo.SOUND["white-noise"][1]["gram"]}, "white_noise=True"),
        (lambda X, Y: zoo.gaussian(X.astype("f"), Y.astype("f")).tolist(), {}, "np.float32"),
    ],
)
def test_an_undeclared_trait_is_suggested(fn, options, words):
    assert words in str(check_kernel(fn, (1,), rk.Gaussian() if "32" in words else None, **options))


@pytest.mark.parametrize(
    "convert", [np.ndarray.tolist, pd.DataFrame, np.asmatrix, lambda K: K.astype(object)]
)
def test_any_array_like_will_do(convert):
    check_kernel(lambda X, Y: convert(zoo.gaussian(X, Y)), dims=(1,)).assert_ok()


def test_points_arrive_in_the_type_asked_for_and_warnings_change_nothing():
    def fn(X, Y):
        assert X.dtype == Y.dtype == np.float32
        warnings.warn("slow path", RuntimeWarning, stacklevel=1)
        return zoo.gaussian(X, Y)

    check_kernel(fn, dims=(1,), dtype="float32").assert_ok()


def test_checks_with_no_values_are_skipped_and_not_passed():
    report = check_kernel(lambda X, Y: exit(3), dims=(1,))
    assert list(report.failed) == ["exception"]
    assert "psd" in report.skipped
    assert not report


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"fn": 3}, "fn is 3"),
        ({"gram": "x"}, "gram is 'x'"),
        ({"dims": 2}, "dims is 2"),
        ({"dims": ()}, "dims is"),
        ({"dims": (0,)}, "from 1 to 1000"),
        ({"dims": (2,), "reference": rk.Brownian()}, "takes none"),
        ({"reference": lambda X, Y: 1.0}, "reference returned shape"),
        ({"dtype": int}, "dtype is"),
        ({"profile": "hard"}, "profile is 'hard'"),
        ({"domain": (1, 0)}, "low < high"),
        ({"domain": "disc"}, "domain is 'disc'"),
        ({"domain": np.exp}, "unchanged"),
        ({"white_noise": 1}, "True or False"),
        ({"seed": -1}, "seed is -1"),
    ],
)
def test_bad_options_are_refused(options, words):
    with pytest.raises(rk.InputError, match=words):
        check_kernel(**{"fn": zoo.gaussian, "dims": (1,)} | options)
