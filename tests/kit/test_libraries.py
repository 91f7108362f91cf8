"""Derivatives, spectra, outputs and approximations, sound and faulty."""

import json
import math

import numpy as np
import pytest
from kit import library_zoo as zoo
from kit.kernel_zoo import gaussian, squared
from kit.library_zoo import apart, changed
from kit.replay import assert_reproduces, functions_in, run_snippet

import rkhs_ref as rk
from rkhs_ref.testing import check_kernel, parametrize_with_checks

FLOATS = (np.float64, np.float32)
SMOOTH, ARD = zoo.radial("matern32", [0.6]), zoo.radial("gaussian", [0.5, 2.0])
DOT, DENSITY = zoo.SOUND["polynomial"], zoo.with_density("matern32", [0.4], 2.0)
WENDLAND = zoo.radial("wendland", [1.7])
COREGIONAL = {"fn": zoo.coregional, "outputs": 3}


def with_negative_output(K, X, Y):
    K[..., 1, 1] -= 2e-7 * gaussian(X, Y)
    return K


# Each is the check that must fail, words of its hint, and the sound and the faulty arguments.
FAULTY = {
    "sign": ("gradient", "or has the wrong sign", *changed(SMOOTH, "grad", lambda G, *_: -G)),
    "wrong-argument": (
        "gradient",
        "in y, not in x.",
        DOT,
        DOT | {"grad": lambda X, Y: DOT["grad"](Y, X).swapaxes(0, 1)},
    ),
    "factor": ("gradient", "0.5 times", *changed(DOT, "grad", lambda G, *_: G / 2)),
    "one-percent": ("gradient", "1.01 times", *changed(SMOOTH, "grad", lambda G, *_: G * 1.01)),
    "features-first": (
        "shape",
        "(1, 2, 0)) is right",
        *changed(SMOOTH, "grad", lambda G, *_: G.transpose(2, 0, 1)),
    ),
    "one-axis": (
        "gradient",
        "",
        *changed(ARD, "grad", lambda G, *_: G * np.array([1, 2], G.dtype)),
    ),
    "transposed-when-square": (
        "gradient",
        "special points or shapes",
        *changed(DOT, "grad", lambda G, X, Y: G.swapaxes(0, 1) if len(X) == len(Y) else G),
    ),
    "nan-at-zero-distance": (
        "finite",
        "special points",
        *changed(SMOOTH, "grad", lambda G, X, Y: G / apart(X, Y)[..., None]),
    ),
    "masked-at-zero-distance": (
        "gradient",
        "special points",
        *changed(DOT, "grad", lambda G, X, Y: G * apart(X, Y)[..., None]),
    ),
    "nan-at-the-edge": (
        "finite",
        "",
        *changed(WENDLAND, "grad", lambda G, X, Y: G / (squared(X / 1.7, Y / 1.7) != 1)[..., None]),
    ),
    "alive-past-the-edge": (
        "gradient",
        "",
        WENDLAND,
        WENDLAND
        | {
            "grad": lambda X, Y: (
                -30 * (1 - squared(X, Y)[..., None] ** 0.5 / 1.7) ** 4 * zoo.lags(X, Y) / 1.7**2
            )
        },
    ),
    "mixed-sign": ("mixed-derivative", "in x alone", *changed(SMOOTH, "mixed", lambda H, *_: -H)),
    "mixed-transposed": (
        "mixed-derivative",
        "(0, 1, 3, 2)",
        *changed(DOT, "mixed", lambda H, *_: H.swapaxes(2, 3)),
    ),
    "mixed-only-diagonal": (
        "mixed-derivative",
        "",
        *changed(ARD, "mixed", lambda H, *_: H * np.eye(2, dtype=H.dtype)),
    ),
    "mixed-vanishes": (
        "mixed-derivative",
        "special points",
        *changed(SMOOTH, "mixed", lambda H, X, Y: H * apart(X, Y, 1e-6)[..., None, None]),
    ),
    "density-unnormalised": (
        "spectral-density",
        '"angular-unnormalised"',
        *changed(DENSITY, "spectral_density", lambda S, W: S * math.tau ** W.shape[1]),
    ),
    "density-in-cycles": (
        "spectral-density",
        '"ordinary"',
        DENSITY,
        DENSITY
        | {
            "spectral_density": lambda W: (
                DENSITY["spectral_density"](math.tau * W) * math.tau ** W.shape[1]
            )
        },
    ),
    "density-without-amplitude": (
        "spectral-density",
        '"probability"',
        *changed(DENSITY, "spectral_density", lambda S, W: S / 2),
    ),
    "density-3-percent": (
        "spectral-density",
        "",
        *changed(DENSITY, "spectral_density", lambda S, W: S * 1.03),
    ),
    "density-of-another-kernel": (
        "spectral-density",
        "",
        DENSITY,
        DENSITY
        | {"spectral_density": zoo.with_density("matern52", [0.3], 2.0)["spectral_density"]},
    ),
    "density-axes-swapped": (
        "spectral-density",
        "",
        (pair := zoo.with_density("gaussian", [1, 3])),
        pair | {"spectral_density": lambda W: pair["spectral_density"](W[:, ::-1])},
    ),
    "density-of-a-fast-oscillation": (
        "spectral-density",
        "",
        *changed(
            zoo.spectral_mixture(30.0, 3.0) | zoo.ONE, "spectral_density", lambda S, W: 1.2 * S
        ),
    ),
    "density-one-peak": (
        "spectral-density",
        "",
        (mixture := zoo.spectral_mixture(1.0, 1.0)),
        mixture
        | {"spectral_density": lambda W: zoo.with_density("gaussian")["spectral_density"](W - 1)},
    ),
    "blocks-not-transposed": (
        "symmetry",
        "must equal its transpose",
        *changed(COREGIONAL, "fn", lambda K, *_: K * np.tri(3, dtype=K.dtype)),
    ),
    "small-output-indefinite": ("psd", "", *changed(COREGIONAL, "fn", with_negative_output)),
    "other-layout": (
        "batch",
        'blocks="by-output"',
        (
            by_point := COREGIONAL
            | {"fn": zoo.laid_out(zoo.coregional, "by-point"), "blocks": "by-point"}
        ),
        by_point | {"fn": zoo.laid_out(zoo.coregional, "by-output")},
    ),
    "diagonal-in-another-layout": (
        "diagonal",
        "",
        *changed(zoo.SOUND["by-output"], "diag", lambda D, X: D.reshape(3, -1).T.ravel()),
    ),
    "diagonal-blocks": (
        "diagonal",
        "",
        *changed(zoo.SOUND["coregional"], "diag", lambda D, X: D * np.eye(3, dtype=D.dtype)),
    ),
    "thin-plate-sign": (
        "psd",
        "",
        *changed({"fn": zoo.radial("thin-plate")["fn"], **zoo.SPLINE}, "fn", lambda K, *_: -K),
    ),
    "quintic-of-order-2": ("psd", "conditionally_psd=3", None, zoo.SOUND["quintic"] | zoo.SPLINE),
    "features-too-narrow": (
        "reference",
        "It matches",
        (
            features := zoo.SOUND["random-features"]
            | {"fn": zoo.random_features(400), "tolerance": 0.2}
        ),
        features | {"fn": zoo.random_features(400, 0.5)},
    ),
    "uses-an-ignored-column": (
        "ignored-columns",
        "",
        (first := {"fn": zoo.on_columns([1]), "active_dims": [1]}),
        first | {"fn": zoo.on_columns([0])},
    ),
    "single-points": (
        "gradient",
        "2 times",
        *changed(zoo.SOUND["single-points"] | {"dims": (1,)}, "grad", lambda G, *_: 2 * G),
    ),
    "built-for-a-dimension": (
        "gradient",
        "0.5 times",
        {"fn": lambda d: SMOOTH, "per_dimension": True},
        {"fn": lambda d: changed(SMOOTH, "grad", lambda G, *_: G / d)[1], "per_dimension": True},
    ),
}


@pytest.mark.parametrize("name", zoo.SOUND)
def test_a_sound_kernel_raises_no_alarm(name):
    turn = list(zoo.SOUND).index(name)
    dtype = np.float64 if name in zoo.FLOAT64_ONLY else FLOATS[turn % 2]
    report = check_kernel(**{"dims": (1 + turn % 3,)} | zoo.SOUND[name], dtype=dtype)
    report.assert_ok()
    needs = {
        "grad": "gradient",
        "mixed": "mixed-derivative",
        "spectral_density": "spectral-density",
    }
    assert {"psd", *(needs[key] for key in needs if key in zoo.SOUND[name])} <= set(report.passed)


@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize("name", FAULTY)
def test_a_fault_is_caught_diagnosed_and_reproduced(name, dtype):
    check, words, sound, faulty = FAULTY[name]
    report = check_kernel(**{"dims": (2,)} | faulty, dtype=dtype)
    failure = report.failed[check]
    assert words in " ".join(failure.hints)
    assert all(len(value) <= 8 for value in failure.witness.values())
    assert_reproduces(failure, **functions_in(faulty))
    if sound:
        run_snippet(failure, **functions_in(sound))
    json.dumps(report.as_dict())


@pytest.mark.parametrize(
    ("fn", "words"),
    [
        (lambda x, y: np.exp(-np.sum((x - y) ** 2)), "pointwise=True"),
        (lambda d: gaussian, "builds a kernel from a dimension"),
        (lambda X, Y: gaussian(X @ np.eye(2), Y @ np.eye(2)), "per_dimension=True"),
        (zoo.coregional, "pass outputs=3."),
        (zoo.laid_out(zoo.coregional, "by-output"), 'outputs=3 and blocks="by-output"'),
        (zoo.radial("thin-plate")["fn"], "conditionally_psd=2"),
    ],
)
def test_a_missing_option_is_suggested(fn, words):
    assert words in str(check_kernel(fn, dims=(1, 2)))


def test_the_dimension_is_blamed_only_when_it_is_the_cause():
    assert "per_dimension" in str(
        check_kernel(lambda X, Y: gaussian(X / [1, 2], Y / [1, 2]), (1, 2, 3))
    )
    report = check_kernel(lambda X, Y: gaussian(X, Y) + 0 * gaussian(Y, X), dims=(1, 2))
    assert not report.failed["exception"].hints


@parametrize_with_checks(
    DENSITY["fn"],
    dims=(1,),
    spectral_density=DENSITY["spectral_density"],
    grad=SMOOTH["grad"],
    expected_failures={"gradient": "another kernel's"},
)
def test_the_items_of_optional_checks(check):
    check()


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"grad": 3}, "grad is 3"),
        ({"blocks": "by-point"}, "needs outputs"),
        ({"outputs": 2, "blocks": "rows"}, "blocks is 'rows'"),
        ({"outputs": 0}, "outputs is"),
        ({"outputs": 2, "grad": gaussian}, "no grad"),
        ({"conditionally_psd": -1}, "conditionally_psd is -1"),
        ({"tolerance": 0.1}, "needs a reference"),
        ({"spectral_convention": "hertz"}, "must be one of"),
        ({"active_dims": [4]}, "active_dims"),
        ({"fn": lambda d: 3, "per_dimension": True}, "must return a function"),
        ({"fn": lambda d: {"fn": gaussian, "hessian": 1}, "per_dimension": True}, "'hessian'"),
    ],
)
def test_bad_options_are_refused(options, words):
    with pytest.raises(rk.InputError, match=words):
        check_kernel(**{"fn": gaussian, "dims": (1,)} | options)
