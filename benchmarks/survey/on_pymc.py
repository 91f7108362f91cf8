"""PyMC's covariance functions, with their spectral densities."""

from contextlib import suppress
from functools import partial
from typing import Any

import pytensor
import pytensor.tensor as pt
from pymc.gp import cov
from shared import HALF_GAUSSIAN, Entries, as_kernel

import rkhs_ref as rk


def functions(name: str, arguments: dict[str, Any], dtype: str, dimension: int) -> Any:
    with pytensor.config.change_flags(floatX=dtype):
        kernel = getattr(cov, name)(dimension, **arguments)
        X, Y = (pt.matrix(shape=(None, dimension)) for _ in "XY")
        # This mode runs on NumPy, with no compiler.
        built = partial(pytensor.function, mode="FAST_COMPILE", on_unused_input="ignore")
        made = {
            "fn": built([X, Y], kernel(X, Y)),
            "gram": built([X], kernel(X)),
            "diag": built([X], kernel(X, diag=True)),
        }
        with suppress(AttributeError, NotImplementedError):
            made["spectral_density"] = built([X], kernel.power_spectral_density(X))
        return made


def entries() -> Entries:
    half = {"ls": 0.5}
    for name, arguments, reference, dtype in [
        ("ExpQuad", half, rk.Matern(HALF_GAUSSIAN.nu, 0.5), "float64"),
        ("Matern12", half, rk.Matern(0.5, 0.5), "float64"),
        ("Matern12", half, None, "float32"),
        ("Matern32", half, rk.Matern(1.5, 0.5), "float64"),
        ("Matern52", half, rk.Matern(2.5, 0.5), "float64"),
        ("RatQuad", half | {"alpha": 3.0}, None, "float64"),
        ("Exponential", half, rk.Matern(0.5), "float64"),
        ("Cosine", half, None, "float64"),
        ("Periodic", half | {"period": 1.0}, rk.Periodic(), "float64"),
        ("Polynomial", {"c": 0.0, "d": 2, "offset": 1.0}, rk.Polynomial(2), "float64"),
    ]:
        make = partial(functions, name, arguments, dtype)
        options = {"per_dimension": True, "spectral_convention": "angular-unnormalised"}
        yield f"{name} in {dtype}", as_kernel(make, (1, 3), reference, dtype, **options)
