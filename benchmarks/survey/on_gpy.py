"""GPy's kernels."""

from functools import partial
from typing import Any

from GPy import kern
from shared import HALF_GAUSSIAN, Entries, strictly

import rkhs_ref as rk


def entries() -> Entries:
    def evaluate(name: str, method: str, *arrays: Any) -> Any:
        return getattr(getattr(kern, name)(arrays[0].shape[1]), method)(*arrays)

    for name, options in {
        "RBF": {"reference": HALF_GAUSSIAN},
        "Exponential": {"reference": rk.Matern(0.5)},
        "Matern32": {"reference": rk.Matern(1.5)},
        "Matern52": {"reference": rk.Matern(2.5)},
        "RatQuad": {},
        "StdPeriodic": {"reference": rk.Periodic(1.0, 2.0)},
        "Cosine": {},
        "Linear": {"reference": rk.Linear()},
        "Poly": {"reference": rk.Polynomial(3)},
        "MLP": {},
        "Brownian": {"reference": rk.Brownian()},
    }.items():
        fn, diag = (partial(evaluate, name, method) for method in ("K", "Kdiag"))
        yield name, strictly(fn, gram=fn, diag=diag, **options)
