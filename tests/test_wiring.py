import subprocess
import sys


def test_importing_the_package_loads_no_heavy_optional_library():
    code = "import sys, rkhs_ref; print(*sorted(sys.modules))"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"sympy", "hypothesis", "sklearn", "matplotlib", "pytest"} & set(loaded)
