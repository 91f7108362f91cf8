import subprocess
import sys

import pytest
from kit import kernel_zoo, solver_zoo

import rkhs_ref as rk
from rkhs_ref.testing import check_solver, parametrize_with_checks

SUITE = """
import numpy as np
import rkhs_ref as rk
from rkhs_ref.testing import parametrize_with_checks

sigmoid = lambda X, Y: np.tanh(X @ Y.T + 1)

@parametrize_with_checks(
    {"known": sigmoid, "new": sigmoid, "mended": rk.Linear()},
    dims=(1,),
    expected_failures={"known-psd": "by design", "mended-psd": "out of date"},
)
def test_kernel(check):
    check()
"""


def test_items_pass_fail_skip_and_fail_as_expected(tmp_path):
    (tmp_path / "test_suite.py").write_text(SUITE)
    command = [sys.executable, "-m", "pytest", "-q", "-rxf", "-p", "no:hypothesispytest"]
    output = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout
    assert "2 failed, 27 passed, 6 skipped, 1 xfailed" in output
    assert "test_kernel[known-psd] - by design" in output
    assert "[XPASS(strict)] out of date" in output
    assert "FAILED test_suite.py::test_kernel[new-psd]" in output
    assert "To reproduce:" in output


@parametrize_with_checks(
    solver_zoo.ridge, using=check_solver, loss=rk.Squared(), intercept=True, weights=True
)
def test_a_solver_s_items(check):
    check()


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"expected_failures": {"pds": "typo"}}, "the key 'pds'"),
        ({"expected_failures": {"psd": ""}}, "must be a reason"),
        ({"using": print}, "using is"),
    ],
)
def test_bad_options_are_refused(options, words):
    with pytest.raises(rk.InputError, match=words):
        parametrize_with_checks(kernel_zoo.gaussian, **options)
