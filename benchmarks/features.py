"""One job for each feature and interface that has no peer to race."""

import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from samples import synthetic
from scipy.spatial.distance import cdist

import rkhs_ref as rk
from rkhs_ref.core.losses import LOSSES
from rkhs_ref.rates import tune

KERNELS = (
    rk.Linear(),
    rk.Polynomial(2),
    rk.Laplacian(10),
    rk.Matern(1.5, 3),
    rk.Matern(1.2, 3),
    rk.RationalQuadratic(2, 3),
    rk.Wendland(1, 15),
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
    gaussian, weights = rk.Gaussian(10**0.5), np.arange(len(y)) % 4
    for kind in LOSSES:
        targets = np.sign(y - 2.5) if kind is rk.Hinge else y
        problem = rk.Problem(gaussian, X, targets, 1e-4, kind(), True, weights)
        yield f"`solve`, `{kind.__name__}`, intercept and weights", partial(rk.solve, problem)
    for kernel in KERNELS:
        yield f"`solve`, `{kernel}`", partial(rk.solve, rk.Problem(kernel, X, y, 1e-4))
    yield "`prove_kernel`", partial(rk.prove_kernel, "(1 + r + r^2/4)*exp(-r)*(1 + dot)^2")
    problem = rk.Problem(gaussian, X, y, 1e-4)
    yield "`check_solution`", partial(rk.check_solution, problem, rk.solve(problem).coef)

    large = rk.Function(gaussian, *synthetic(10_000)[1:])
    yield "`enclose`, 10,000 points", partial(large.enclose, large.X + 1)
    with ThreadPoolExecutor(2) as pool:
        yield "The same on two threads", partial(large.enclose, large.X + 1, executor=pool)

    yield "`check_kernel`", partial(rk.check_kernel, lambda X, Y: np.exp(-cdist(X, Y)))
    yield "`check_solver` on `solve`", partial(rk.check_solver, lambda each: rk.solve(each).coef)
    yield "`tune`", partial(tune, "lam^(s/2) + 1/sqrt(n*lam)", "lam", "0 < s <= 1")
    yield "`tune` with an exponential", partial(tune, "exp(-n*h) + h*log(2/h)", "h", "h <= 1")

    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "program.py").write_text(_PROGRAM)
        wines = str(wine_folder.resolve() / "winequality-red.csv")
        commands = [
            (["--version"], ""),
            (["demo"], ""),
            (["fit", wines, "--target=quality", "--standardize", "--out=fit.json"], ", red wines"),
            (["verify", "fit.json"], ", that fit"),
            (["check-kernel", f"--command='{sys.executable}' program.py"], ", a Python program"),
        ]
        for words, remark in commands:
            line = [sys.executable, "-m", "rkhs_ref", *words]
            run = partial(subprocess.run, line, cwd=folder, check=True, capture_output=True)
            yield f"`rkhs-ref {words[0]}`{remark}", run
