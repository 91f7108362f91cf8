"""GPJax's kernels, with their derivatives, spectra and random features."""

from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
from gpjax import kernels
from shared import HALF_GAUSSIAN, LENGTHS, Entries, as_family, as_kernel

import rkhs_ref as rk
from rkhs_ref.testing import family_from_jax, from_jax

jax.config.update("jax_enable_x64", True)
DIMS = (1, 3)


def with_spectrum(kernel: Any, dimension: int) -> Any:
    made = kernel(lengthscale=0.5, n_dims=dimension)
    return from_jax(
        made, pointwise=True, spectral_density=lambda W: jnp.exp(made.spectral_density.log_prob(W))
    )


def entries() -> Entries:
    for name, nu in {
        "RBF": HALF_GAUSSIAN.nu,
        "Matern12": 0.5,
        "Matern32": 1.5,
        "Matern52": 2.5,
    }.items():
        make = partial(with_spectrum, getattr(kernels, name))
        yield name, as_kernel(make, DIMS, rk.Matern(nu, 0.5), per_dimension=True)
    for name, kernel, reference in [
        ("RationalQuadratic", kernels.RationalQuadratic(), rk.RationalQuadratic()),
        ("Periodic", kernels.Periodic(), None),
        ("PoweredExponential", kernels.PoweredExponential(power=0.9), None),
        ("Linear", kernels.Linear(), rk.Linear()),
        ("Polynomial", kernels.Polynomial(degree=2, shift=1.0), rk.Polynomial(2)),
        ("ArcCosine", kernels.ArcCosine(order=1), None),
    ]:
        yield name, as_kernel(**from_jax(kernel, pointwise=True), dims=DIMS, reference=reference)
    on_one = from_jax(kernels.RBF(active_dims=[1]).cross_covariance, derivatives=1)
    yield "RBF on one column", as_kernel(**on_one, dims=(3,), active_dims=(1,))
    features = kernels.RFF(kernels.Matern32(n_dims=2), num_basis_fns=2000, key=jax.random.key(0))
    given = from_jax(features.cross_covariance, derivatives=0)
    yield "RFF", as_kernel(**given, dims=(2,), reference=rk.Matern(1.5), tolerance=0.1)

    def matern(x: Any, y: Any, lengthscale: Any) -> Any:
        return kernels.Matern52(lengthscale=lengthscale)(x, y)

    yield (
        "Matern52, swept",
        as_family(
            **family_from_jax(matern, pointwise=True),
            parameters={"lengthscale": LENGTHS},
            per_feature=["lengthscale"],
            dims=DIMS,
        ),
    )
