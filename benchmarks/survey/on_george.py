"""george's kernels."""

from functools import partial
from typing import Any

from george import kernels
from shared import HALF_GAUSSIAN, Entries, strictly

import rkhs_ref as rk


def entries() -> Entries:
    def evaluate(name: str, arguments: dict[str, float], *arrays: Any, diag: bool = False) -> Any:
        kernel = getattr(kernels, name)(ndim=arrays[0].shape[1], **arguments)
        return kernel.get_value(*(arrays * 2 if diag else arrays), diag=diag)

    unit = {"metric": 1.0}
    for name, arguments, reference in [
        ("ExpSquaredKernel", unit, HALF_GAUSSIAN),
        ("ExpKernel", unit, rk.Matern(0.5)),
        ("Matern32Kernel", unit, rk.Matern(1.5)),
        ("Matern52Kernel", unit, rk.Matern(2.5)),
        ("RationalQuadraticKernel", unit | {"log_alpha": 0.0}, rk.RationalQuadratic()),
        ("CosineKernel", {"log_period": 0.0}, None),
        ("ExpSine2Kernel", {"gamma": 2.0, "log_period": 0.0}, rk.Periodic()),
        ("DotProductKernel", {}, rk.Linear()),
        ("PolynomialKernel", {"log_sigma2": 0.0, "order": 2}, rk.Polynomial(2)),
    ]:
        fn = partial(evaluate, name, arguments)
        yield name, strictly(fn, reference=reference, gram=fn, diag=partial(fn, diag=True))
