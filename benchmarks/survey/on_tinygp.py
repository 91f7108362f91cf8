"""tinygp's kernels."""

import jax
from shared import HALF_GAUSSIAN, Entries, strictly
from tinygp import kernels

import rkhs_ref as rk
from rkhs_ref.testing import from_jax

jax.config.update("jax_enable_x64", True)


def entries() -> Entries:
    for name, kernel, reference in [
        ("ExpSquared", kernels.ExpSquared(), HALF_GAUSSIAN),
        ("Exp", kernels.Exp(), rk.Laplacian()),
        ("Matern32", kernels.Matern32(), None),
        ("Matern52", kernels.Matern52(), None),
        ("Matern32, L2", kernels.Matern32(distance=kernels.L2Distance()), rk.Matern(1.5)),
        ("Cosine", kernels.Cosine(), None),
        ("ExpSineSquared", kernels.ExpSineSquared(gamma=2.0), None),
        ("RationalQuadratic", kernels.RationalQuadratic(alpha=1.0), None),
        ("DotProduct", kernels.DotProduct(), rk.Linear()),
        ("Polynomial", kernels.Polynomial(order=2, sigma=1.0), rk.Polynomial(2)),
    ]:
        functions = from_jax(kernel.__call__, derivatives=0, diag=kernel.__call__)
        yield name, strictly(**functions, reference=reference)
