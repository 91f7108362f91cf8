"""Faults that noise, a coarse type, distance or a hint could hide."""

import numpy as np
import pytest
from kit import library_zoo as zoo
from kit.kernel_zoo import angle, expanded, gaussian, squared

import rkhs_ref as rk
from rkhs_ref.testing import check_kernel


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
