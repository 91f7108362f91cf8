"""Derivatives, spectra, outputs, approximations and families, sound and faulty."""

import json
import math
import shlex
import sys
from pathlib import Path

import numpy as np
import pytest
from kit import library_zoo as zoo
from kit.kernel_zoo import angle, expanded, gaussian, squared
from kit.replay import assert_reproduces, run_snippet

import rkhs_ref as rk
from rkhs_ref.cli.main import main
from rkhs_ref.testing import check_family, check_kernel, parametrize_with_checks

FLOATS = (np.float64, np.float32)
SMOOTH, ARD = zoo.radial("matern32", [0.6]), zoo.radial("gaussian", [0.5, 2.0])
DOT, DENSITY = zoo.SOUND["polynomial"], zoo.with_density("matern32", [0.4], 2.0)
WENDLAND = zoo.radial("wendland", [1.7])
COREGIONAL = {"fn": zoo.coregional, "outputs": 3}


def changed(sound, name, change):
    """The sound arguments, and the same with the result of one function changed."""
    return sound, sound | {
        name: lambda *X, **values: change(sound[name](*X, **values), *X, **values)
    }


def apart(X, Y, least=0.0):
    return squared(X, Y) > least**2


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


def arguments_for_snippets(arguments):
    return {name: value for name, value in arguments.items() if callable(value)}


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
    assert_reproduces(failure, **arguments_for_snippets(faulty))
    if sound:
        run_snippet(failure, **arguments_for_snippets(sound))
    json.dumps(report.as_dict())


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
    assert_reproduces(failure, **arguments_for_snippets(faulty))
    if sound:
        run_snippet(failure, **arguments_for_snippets(sound))
    json.dumps(report.as_dict())


def test_parameters_are_shrunk():
    def make(scale, variance):
        return lambda X, Y: (
            variance * np.exp(-(squared(X / scale, Y / scale) ** (1.5 if scale > 7 else 1)))
        )

    report = check_family(make, {"scale": (0.013, 876.5), "variance": (0.02, 31)}, dims=(1,))
    assert report.failed["psd"].witness["variance"] == 1
    assert report.failed["psd"].witness["scale"] in (8, 9, 10, 20, 30)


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


@pytest.mark.parametrize(
    "fn",
    [
        lambda X, Y: 1e-20 * gaussian(X, Y).round(4),
        lambda X, Y: np.round(gaussian(X, Y) * 1024) / 1024,
        lambda X, Y: gaussian(X, Y) + 1e-5 * np.sin(1e9 * (X + Y.T)),
        lambda X, Y: gaussian(X, Y) + 1e-5 * np.sin(1e15 * (X + Y.T)),
        lambda X, Y: gaussian(X, Y) * (1 + 1e-5 * (np.arange(len(Y)) % 2)),
        lambda X, Y: gaussian(X, Y).astype(np.float16).astype(np.float64),
        lambda X, Y: zoo.posterior()["fn"](X, Y) - 2e-11,
        lambda X, Y: np.exp(-(expanded((X - 2000) / 10, (Y - 2000) / 10) ** 1.05)),
    ],
)
def test_a_fault_does_not_pass_as_noise(fn):
    report = check_kernel(fn, dims=(1,), domain=(-2, 2))
    assert not report.ok
    assert "float32" not in str(report)


def test_each_function_has_its_own_precision():
    options = {
        "dims": (1,),
        "diag": lambda X: np.full(len(X), 0.1, np.float32),
        "reference": 0.1 * rk.Gaussian(),
    }
    assert check_kernel(lambda X, Y: 0.1 * gaussian(X, Y), **options).notes
    check_kernel(lambda X, Y: 0.1 * gaussian(X, Y), **options).assert_ok()
    assert list(check_kernel(lambda X, Y: 0.100001 * gaussian(X, Y), **options).failed) == [
        "reference"
    ]


def cubed_beyond(start, end=np.inf):
    def fn(X, Y):
        left, right = ((Z[:, -1] > start) & (Z[:, -1] < end) for Z in (X, Y))
        return np.exp(-(squared(X, Y) ** np.where(left, 1.5, 1)[:, None])) * (
            left[:, None] == right
        )

    return fn


@pytest.mark.parametrize("seed", [1, 2])
@pytest.mark.parametrize(
    ("fn", "options"),
    [
        (
            lambda X, Y: zoo.PROFILES["matern32"][0](angle(X, Y) / 0.5),
            {"dims": (3,), "domain": "sphere"},
        ),
        (lambda X, Y: zoo.PROFILES["matern52"][0](angle(X, Y) / 0.4), {"dims": (5,)}),
        (cubed_beyond(3e5), {"dims": (2,)}),
        (cubed_beyond(-900, -400), {"dims": (1,)}),
        # Each side is a kernel, but the scale switches with no Gibbs factor.
        (lambda X, Y: np.exp(-squared(X, Y) * np.where((X > 1950) & (Y.T > 1950), 9, 1)), zoo.ONE),
    ],
)
def test_indefiniteness_on_great_circles_and_far_away(fn, options, seed):
    assert "psd" in check_kernel(fn, seed=seed, **options).failed


def test_indefiniteness_on_a_lattice_in_five_dimensions():
    def spherical(X, Y):
        r = np.sqrt(expanded(X, Y)).clip(max=3.3) / 3.3
        return 1 - 1.5 * r + 0.5 * r**3

    assert "psd" in check_kernel(spherical, dims=(5,), reference=spherical).failed


@pytest.mark.parametrize(
    ("fn", "options"),
    [
        (lambda X, Y: np.exp(2 * np.log(X @ Y.T)), {"reference": rk.Polynomial(2, 0)}),
        (lambda X, Y: np.exp(-(np.abs(zoo.lags(X, Y)).sum(2) ** 2)), {"reference": rk.Gaussian()}),
        (lambda X, Y: np.exp(-np.sqrt((X * X).sum(1)[:, None] + (Y * Y).sum(1) - 2 * X @ Y.T)), {}),
        (lambda X, Y: np.exp(-(squared(X, Y) ** 1.1)), {}),
    ],
)
def test_no_hint_hides_a_fault(fn, options):
    report = check_kernel(fn, dims=(1, 2), **options)
    assert not report.ok
    assert "meant only" not in str(report)


def test_plain_numpy_passes_the_strict_profile_with_a_note_on_integers():
    report = check_kernel(gaussian, dims=(2,), profile="strict")
    report.assert_ok()
    assert "uint8" in report.notes[0]


@parametrize_with_checks(
    SCALES["make"], using=check_family, parameters={"scale": (1, 2)}, grad=SCALES["grad"], dims=(1,)
)
def test_a_family_s_items(check):
    check()


@parametrize_with_checks(
    DENSITY["fn"],
    dims=(1,),
    spectral_density=DENSITY["spectral_density"],
    grad=SMOOTH["grad"],
    expected_failures={"gradient": "another kernel's"},
)
def test_the_items_of_optional_checks(check):
    check()


PROGRAM = """
import json, math, sys

def term(op, x, y, s):
    k = math.exp(-((x - y) / s) ** 2 / 2)
    t = (x - y) / s**2
    by_op = {"grad": [-t * k], "mixed": [[(s**-2 - t * t) * k]], "parameter_grad": k * t * t * s}
    return by_op.get(op, k)

for r in map(json.loads, sys.stdin):
    op, s, wrong = r["op"], r.get("parameters", {}).get("length_scale", 1), sys.argv[1]
    matrix = lambda s: [[term(op, x, y, s * (1 + (op == wrong))) for y, in r["Y"]] for x, in r["X"]]
    if op == "spectral_density":
        K = [math.exp(-w * w / 2) / math.tau**0.5 * (1 + (op == wrong)) for w, in r["W"]]
    elif op == "batch_diag":
        K = [[1 + (op == wrong)] * len(r["X"]) for _ in s]
    else:
        K = [matrix(one) for one in s] if op == "batch" else matrix(s)
    if wrong == "outputs":
        K = [[[[2 * k, k], [k, k]] for k in row] for row in K]
    answer = {"gradient": {"length_scale": K}} if op == "parameter_grad" else {"K": K}
    print(json.dumps({"id": r["id"], **answer}), flush=True)
"""
KERNEL_WORDS = "check-kernel --grad --mixed --spectral-density"
FAMILY_WORDS = "check-family --parameter length_scale=1,3 --batch --batch-diag"


@pytest.mark.parametrize(
    ("words", "wrong", "failed"),
    [
        (KERNEL_WORDS, "spectral_density", ["spectral-density"]),
        ("check-kernel --outputs d+1", "outputs", []),
        (FAMILY_WORDS, "batch", ["parameter-batch"]),
        (
            "check-family --parameter length_scale=1:2 --grad",
            "parameter_grad",
            ["parameter-gradient"],
        ),
    ],
)
def test_a_program_answers_every_kind_of_request(words, wrong, failed, capsys):
    command = shlex.join([sys.executable, "-S", "-c", PROGRAM, wrong])
    assert main([*words.split(), "--dims", "1", "--command", command, "--json"]) == len(failed)
    failures = json.loads(capsys.readouterr().out)["failures"]
    assert [failure["check"] for failure in failures] == failed
    for failure in failures:
        with pytest.raises(AssertionError):
            exec(failure["snippet"], names := {})
        names["program"].close()


def test_the_commands_take_python_functions(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("own_family.py").write_text(
        "import math\n"
        "make = lambda d, sigma: lambda x, y: math.exp(-math.dist(x, y) ** 2 / sigma)\n"
        "cubic = lambda X, Y: abs(X - Y.T) ** 3\n"
    )
    assert (
        main(["check-kernel", "own_family:cubic", "--dims", "1", "--conditional-order", "2"]) == 0
    )
    words = "check-family own_family:make --per-dimension --pointwise --reference gaussian --dims 1"
    assert main([*words.split(), "--parameter", "sigma=1,9"]) == 1
    assert "σ in place of σ²" in capsys.readouterr().out
    for parameter, message in [("scale=1,2", "but not 'scale'"), ("sigma=1:x", "not as in")]:
        assert main([*words.split(), "--parameter", parameter]) == 2
        assert message in capsys.readouterr().err


def test_a_program_on_windows_is_refused(monkeypatch, capsys):
    monkeypatch.setattr(sys, "platform", "win32")
    monkeypatch.delattr("signal.SIGHUP")
    assert main(["check-kernel", "--command", "node kernel.js"]) == 2
    assert "on Windows" in capsys.readouterr().err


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
