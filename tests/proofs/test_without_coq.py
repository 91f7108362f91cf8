"""What the test command does on a machine that has no Coq."""

import os
import subprocess
import sys
from pathlib import Path

import coq_toolchain
import pytest

AUDIT = Path(__file__).with_name("test_axioms.py")


def run_with_empty_path(folder, required, *options):
    command = [sys.executable, "-m", "pytest", "-p", "no:cacheprovider", AUDIT, *options]
    environment = os.environ | {"PATH": str(folder), "RKHS_REF_REQUIRE_COQ": required}
    return subprocess.run(command, env=environment, capture_output=True, text=True)


def test_the_rest_passes_and_the_last_line_says_so(tmp_path):
    result = run_with_empty_path(tmp_path, "0", "-n", "1")
    *_, summary, last = result.stdout.splitlines()
    assert result.returncode == 0
    assert "passed, 3 skipped" in summary
    assert last.startswith("The Coq proofs were not checked")
    assert "apt install coq" in last


def test_it_fails_where_coq_is_required(tmp_path):
    result = run_with_empty_path(tmp_path, "1")
    assert result.returncode == 1
    assert "The Coq proofs were not checked" in result.stdout


def test_a_failed_installation_is_reported(tmp_path, monkeypatch):
    installer = tmp_path / "conda"
    installer.write_text("#!/bin/sh\necho no network\nexit 1\n")
    installer.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(coq_toolchain.NoCoqError, match=r"conda could not install Coq \(no network"):
        coq_toolchain.coqc_command(tmp_path / "coq")
