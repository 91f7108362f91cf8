"""`check_sklearn_kernel` sets the kit up for each kind of scikit-learn kernel."""

import pytest
from sklearn.gaussian_process import kernels as gp
from sklearn.metrics import pairwise

import rkhs_ref as rk


@pytest.mark.parametrize(
    ("kernel", "options"),
    [
        (2 * gp.RBF([1, 2, 3, 4]) + gp.WhiteKernel(), {}),
        (gp.ExpSineSquared(), {"dims": [1]}),
        ("laplacian", {"dims": [1, 3]}),
        (pairwise.chi2_kernel, {"dims": [2], "parameters": {"gamma": 0.5}}),
    ],
)
def test_sound_kernels_match_their_reference(kernel, options):
    report = rk.check_sklearn_kernel(kernel, **options)
    report.assert_ok()
    assert "reference" in report.passed


def test_a_kernel_with_no_counterpart_gets_a_witness():
    report = rk.check_sklearn_kernel(gp.ExpSineSquared(), dims=[2])
    assert "psd" in report.failed
    assert "there is no reference" in report.notes[-1]


def test_a_wrong_value_is_found_against_the_reference(monkeypatch):
    monkeypatch.setitem(pairwise.PAIRWISE_KERNEL_FUNCTIONS, "rbf", pairwise.laplacian_kernel)
    assert list(rk.check_sklearn_kernel("rbf", dims=[1]).failed) == ["reference"]


@pytest.mark.parametrize(
    ("kernel", "parameters", "message"),
    [
        ("gaussian", {}, "must be one of"),
        ("rbf", {"degree": 2}, "takes only"),
        ("rbf", {"gamma": "scale"}, "single number"),
        (gp.RBF(), {"gamma": 2}, "takes only"),
        (len, {}, "must be a Kernel"),
    ],
)
def test_bad_input(kernel, parameters, message):
    with pytest.raises(rk.InputError, match=message):
        rk.check_sklearn_kernel(kernel, parameters=parameters)
