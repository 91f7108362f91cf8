"""Families, sound and faulty."""

import json

import numpy as np
import pytest
from kit import library_zoo as zoo
from kit.kernel_zoo import gaussian, squared
from kit.library_zoo import apart, changed
from kit.replay import assert_reproduces, functions_in, run_snippet

import rkhs_ref as rk
from rkhs_ref.testing import check_family, parametrize_with_checks

FLOATS = (np.float64, np.float32)
FAMILY, SCALES = zoo.quadratic_family(), zoo.scale_family("matern32")
BATCHED = {key: FAMILY[key] for key in FAMILY if key != "grad"}


def with_gradient(family, name, change):
    return changed(
        family, "grad", lambda G, X, Y, **values: G | {name: change(G[name], values[name])}
    )


FAULTY_FAMILIES = {
    "logarithm": (
        "parameter-gradient",
        "in log(scale)",
        *with_gradient(SCALES, "scale", lambda G, s: G * s),
    ),
    "square": (
        "parameter-gradient",
        "in scale²",
        *with_gradient(SCALES, "scale", lambda G, s: G / 2 / s),
    ),
    "sign": ("parameter-gradient", "wrong sign", *with_gradient(SCALES, "scale", lambda G, s: -G)),
    "features-reversed": (
        "parameter-gradient",
        "",
        *with_gradient(FAMILY, "scale", lambda G, s: G[..., ::-1]),
    ),
    "nan-at-zero-distance": (
        "finite",
        "",
        *changed(SCALES, "grad", lambda G, X, Y, scale: {"scale": G["scale"] / apart(X, Y)}),
    ),
    "writes-to-its-points": (
        "inputs-unchanged",
        "",
        *changed(SCALES, "grad", lambda G, X, Y, scale: X.fill(0) or G),
    ),
    "no-dictionary": ("shape", "", *changed(SCALES, "grad", lambda G, *_, scale: G["scale"])),
    "first-member": (
        "parameter-batch",
        "the first one's",
        *changed(BATCHED, "batch", lambda K, *_, **__: K[:1].repeat(len(K), 0)),
    ),
    "batch-taken-for-rows": (
        "parameter-batch",
        "",
        *changed(
            BATCHED, "batch", lambda K, X, Y, **_: K.swapaxes(0, 1) if len(K) == len(X) else K
        ),
    ),
    "diagonal-of-a-square-batch": (
        "shape",
        "",
        *changed(
            BATCHED, "batch_diag", lambda D, X, **_: D.diagonal() if len(D) == len(X) > 1 else D
        ),
    ),
    "diagonal-without-variance": (
        "parameter-batch-diagonal",
        "",
        *changed(BATCHED, "batch_diag", lambda D, X, **_: D**0),
    ),
    "past-the-valid-range": (
        "psd",
        "",
        None,
        zoo.SOUND_FAMILIES["powered-exponential"] | {"parameters": {"power": (0.5, 2.1)}},
    ),
    "raises-at-an-end": (
        "exception",
        "",
        (plain := {"make": lambda c: gaussian, "parameters": {"c": (0, 1)}}),
        plain | {"make": lambda c: 1 / c and gaussian},
    ),
    "right-only-at-1": (
        "reference",
        "ℓ² in place of ℓ",
        (exponential := zoo.SOUND_FAMILIES["matern12"] | {"grad": None}),
        exponential | {"make": lambda scale: exponential["make"](scale**2)},
    ),
    "columns-sorted-away": (
        "ignored-columns",
        "",
        (columns := zoo.SOUND_FAMILIES["columns"]),
        columns | {"make": lambda active_dims: zoo.on_columns(range(len(active_dims)))},
    ),
}


@pytest.mark.parametrize("name", zoo.SOUND_FAMILIES)
def test_a_sound_family_raises_no_alarm(name):
    family, dtype = zoo.SOUND_FAMILIES[name], FLOATS[list(zoo.SOUND_FAMILIES).index(name) % 2]
    report = check_family(**family, dims=(2,), dtype=dtype)
    report.assert_ok()
    assert ("parameter-gradient" in report.passed) == ("grad" in family)


@pytest.mark.parametrize("name", FAULTY_FAMILIES)
def test_a_family_s_fault_is_caught_diagnosed_and_reproduced(name):
    check, words, sound, faulty = FAULTY_FAMILIES[name]
    report = check_family(**faulty, dims=(2,), dtype=FLOATS[list(FAULTY_FAMILIES).index(name) % 2])
    failure = report.failed[check]
    assert words in " ".join(failure.hints)
    assert_reproduces(failure, **functions_in(faulty))
    if sound:
        run_snippet(failure, **functions_in(sound))
    json.dumps(report.as_dict())


def test_parameters_are_shrunk():
    def make(scale, variance):
        return lambda X, Y: (
            variance * np.exp(-(squared(X / scale, Y / scale) ** (1.5 if scale > 7 else 1)))
        )

    report = check_family(make, {"scale": (0.013, 876.5), "variance": (0.02, 31)}, dims=(1,))
    assert report.failed["psd"].witness["variance"] == 1
    assert report.failed["psd"].witness["scale"] in (8, 9, 10, 20, 30)


@parametrize_with_checks(
    SCALES["make"], using=check_family, parameters={"scale": (1, 2)}, grad=SCALES["grad"], dims=(1,)
)
def test_a_family_s_items(check):
    check()


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"make": 3}, "make is 3"),
        ({"parameters": {}}, "parameters is"),
        ({"parameters": {"scale": (2, 1)}}, "low < high"),
        ({"parameters": {"scale": 2}}, "must list"),
        ({"parameters": {"length": (1, 2)}}, "must take"),
        ({"per_feature": ["nu"]}, "only ranges"),
        ({"reference": rk.Gaussian()}, "must return a kernel"),
        ({"dimensions": (1,)}, "'dimensions'"),
    ],
)
def test_bad_options_of_a_family_are_refused(options, words):
    with pytest.raises(rk.InputError, match=words):
        check_family(**SCALES | options)
