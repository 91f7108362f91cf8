import pkgutil
import re
import subprocess
import sys
from pathlib import Path

import rkhs_ref as rk
from rkhs_ref.cli import commands

ROOT = Path(__file__).parent.parent


def test_importing_the_package_loads_no_heavy_optional_library():
    # Some releases of SciPy import pytest themselves.
    code = "import sys, scipy.linalg; known = {*sys.modules}; import rkhs_ref; "
    code += "print(*sys.modules.keys() - known)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "rkhs_ref.testing" in loaded
    assert not {"sympy", "hypothesis", "sklearn", "matplotlib", "pytest"} & set(loaded)


def test_the_reference_lists_every_public_name_and_command():
    reference = (ROOT / "docs" / "reference.md").read_text(encoding="utf-8")
    names = [name for name in rk.__all__ if not name.startswith("_")]
    names += [name.replace("_", "-") for _, name, _ in pkgutil.iter_modules(commands.__path__)]
    assert [name for name in names if not re.search(rf"`{name}[`( ]", reference)] == []


def test_ci_runs_the_readme_s_test_command():
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    (command,) = re.findall(r"^python3 .*pytest.*$", readme, re.MULTILINE)
    assert f"({command})" in (ROOT / ".ci" / "run").read_text().splitlines()
