"""The helpers on real PyTorch and JAX. `.ci/run` installs both; elsewhere they may be absent."""

import os
import re
import subprocess
import sys
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from kit.replay import assert_reproduces

import rkhs_ref as rk
from rkhs_ref import testing

DIMS, SCALES = (2,), {"scale": (0.1, 10)}
HALF_GAUSSIAN = rk.Matern(np.inf)


def load(name):
    required = os.environ.get("RKHS_REF_REQUIRE_FRAMEWORKS")
    return import_module(name) if required else pytest.importorskip(name)


@pytest.fixture(params=["torch", "jax"])
def framework(request):
    module, is_jax = load(request.param), request.param == "jax"
    return SimpleNamespace(
        xp=module.numpy if is_jax else module,
        stop=module.lax.stop_gradient if is_jax else module.Tensor.detach,
        kernel=getattr(testing, f"from_{request.param}"),
        family=getattr(testing, f"family_from_{request.param}"),
    )


def squared(X, Y):
    return ((X[:, None] - Y) ** 2).sum(-1)


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_values_and_derivatives_are_those_of_the_formula(framework, dtype):
    made = framework.kernel(lambda X, Y: framework.xp.exp(-squared(X, 2 * Y) / 2))
    X, Y = (np.random.default_rng(n).normal(size=(n, 3)).astype(dtype) for n in (70, 40))
    t, K = X[:, None] - 2 * Y, np.exp(-squared(X, 2 * Y) / 2)
    mixed = 2 * (np.eye(3) - t[..., None] * t[..., None, :]) * K[..., None, None]
    for name, right in {"fn": K, "grad": -t * K[..., None], "mixed": mixed}.items():
        assert made[name](X, Y).dtype == dtype
        assert np.abs(made[name](X, Y) - right).max() <= 50 * np.finfo(dtype).eps


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_a_sound_kernel_passes_with_its_derivatives(framework, dtype):
    k = lambda X, Y: framework.xp.exp(-squared(X, Y) / 2)  # noqa: E731
    made = framework.kernel(k, gram=lambda X: k(X, X), diag=lambda X: k(X, X).diagonal())
    report = rk.check_kernel(**made, dims=DIMS, reference=HALF_GAUSSIAN, dtype=dtype)
    report.assert_ok()
    assert not report.skipped


def test_a_linear_kernel_has_constant_derivatives(framework):
    made, X = framework.kernel(lambda X, Y: X @ Y.T), np.array([[1.0, 2]])
    assert made["mixed"](X, X)[0, 0].tolist() == [[1, 0], [0, 1]]


def test_the_root_of_a_zero_distance_is_caught(framework):
    def matern(X, Y):
        r = framework.xp.sqrt(squared(X, Y))
        return (1 + r) * framework.xp.exp(-r)

    made = framework.kernel(matern, derivatives=1)
    report = rk.check_kernel(**made, dims=DIMS)
    assert list(report.failed) == ["finite"]
    assert_reproduces(report.failed["finite"], **made)


def test_a_fault_of_unequal_counts_survives_padding(framework):
    k = lambda X, Y: framework.xp.exp(-squared(X, Y)).T  # noqa: E731
    assert "shape" in rk.check_kernel(**framework.kernel(k, derivatives=0), dims=DIMS).failed


@pytest.mark.parametrize("is_sound", [True, False])
def test_a_family_gets_the_gradients_of_its_parameters(framework, is_sound):
    def k(X, Y, scale, power):
        other = scale if is_sound else framework.stop(scale)
        return (1 + squared(X / scale, Y / other)) ** -power

    options = {"parameters": SCALES | {"power": [1, 2]}, "per_feature": ["scale"], "dims": DIMS}
    report = rk.check_family(**framework.family(k), **options)
    assert list(report.failed) == ([] if is_sound else ["parameter-gradient"])
    assert ("parameter-gradient" in report.passed) is is_sound


def test_jax_compiles_a_function_of_two_points_once_for_each_derivative():
    jnp, traces = load("jax").numpy, []

    def k(x, y):
        traces.append(x.shape)
        return jnp.exp(-((x - y) ** 2).sum())

    rk.check_kernel(**testing.from_jax(k, pointwise=True), dims=DIMS).assert_ok()
    assert len(traces) == 3


def test_the_manuals_examples_on_gpytorch_and_gpjax(capsys):
    load("gpytorch"), load("gpjax")
    page = (Path(__file__).parents[2] / "docs" / "pytorch-and-jax.md").read_text(encoding="utf-8")
    exec("\n".join(re.findall(r"```py\n(.*?)```", page, re.DOTALL)), {})
    printed = capsys.readouterr().out
    assert printed.count("checks failed: mixed-derivative\n") == 2
    assert printed.count("no fault found") == 1


def test_bad_arguments_are_refused(framework):
    with pytest.raises(rk.InputError, match="derivatives"):
        framework.kernel(squared, derivatives=3)
    with pytest.raises(rk.InputError, match="diag is 1"):
        framework.kernel(squared, diag=1)


def test_neither_framework_is_needed_until_its_helper_is_called():
    code = "import sys; sys.modules['torch'] = sys.modules['jax'] = None; import rkhs_ref; "
    code += "rkhs_ref.testing.from_torch(abs)"
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert "InputError: from_torch needs the package torch" in result.stderr
