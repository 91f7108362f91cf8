"""One job for each feature and interface that has no peer to race."""

import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from samples import synthetic
from scipy.spatial.distance import cdist

import rkhs_ref as rk
from rkhs_ref.rates import tune

KERNELS = (
    rk.Gaussian(3),
    rk.Matern(1.5, 3),
    rk.Matern(1.2, 3),
    rk.Periodic(10, 3),
    rk.named_formula("powered-exponential", l=3, p=1.5),
)
_PROGRAM = """
import json, sys
from numpy import exp
from scipy.spatial.distance import cdist
for request in map(json.loads, sys.stdin):
    K = exp(-cdist(request["X"], request["Y"]))
    print(json.dumps({"id": request["id"], "K": K.tolist()}), flush=True)
"""


def features(wine_folder: Path) -> Iterator[tuple[str, Callable[[], Any]]]:
    _, X, y = synthetic(2000)
    gaussian = KERNELS[0]
    for kernel in KERNELS:
        yield f"`solve`, `{kernel}`", partial(rk.solve, rk.Problem(kernel, X, y, 1e-4))
    widths = [rk.Gaussian(sigma) for sigma in (1.5, 3, 6, 12)]
    yield "`solve_mixture` of four Gaussians", partial(rk.solve_mixture, widths, X, y, 1e-4)
    yield "`prove_kernel`", partial(rk.prove_kernel, "(1 + r + r^2/4)*exp(-r)*(1 + dot)^2")
    problem = rk.Problem(gaussian, X, y, 1e-4)
    yield "`check_solution`", partial(rk.check_solution, problem, rk.solve(problem).coef)

    large = rk.solve(rk.Problem(gaussian, *synthetic(10_000)[1:], 1e-4))
    yield "`band` at 10,000 points, 10,000 rows", partial(large.band, large.problem.X + 1)
    yield "`verify`, 10,000 rows", partial(rk.verify, large.certificate())

    yield "`check_kernel`", partial(rk.check_kernel, lambda X, Y: np.exp(-cdist(X, Y)))
    yield "`check_solver` on `solve`", partial(rk.check_solver, lambda each: rk.solve(each).coef)
    yield "`tune`", partial(tune, "lam^(s/2) + 1/sqrt(n*lam)", "lam", "0 < s <= 1")

    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "program.py").write_text(_PROGRAM)
        wines = str(wine_folder.resolve() / "winequality-red.csv")
        commands = [
            (["--version"], ""),
            (["demo"], ""),
            (["fit", wines, "--target=quality", "--out=fit.json"], ", red wines"),
            (["verify", "fit.json"], ", that fit"),
            (["check-kernel", f"--command='{sys.executable}' program.py"], ", a Python program"),
        ]
        for words, remark in commands:
            line = [sys.executable, "-m", "rkhs_ref", *words]
            run = partial(subprocess.run, line, cwd=folder, check=True, capture_output=True)
            yield f"`rkhs-ref {words[0]}`{remark}", run
