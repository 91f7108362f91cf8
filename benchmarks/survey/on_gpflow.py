"""GPflow's kernels, with their gradients in x, and its kernels with several outputs."""

from functools import partial
from typing import Any

import numpy as np
import tensorflow as tf
from gpflow import kernels
from shared import HALF_GAUSSIAN, Entries, as_kernel

import rkhs_ref as rk

DIMS = (1, 2)
# One trace serves points of any shape.
traced = partial(tf.function, input_signature=[tf.TensorSpec([None, None], tf.float64)] * 2)


def functions(kernel: Any) -> Any:
    def gradient(X: Any, Y: Any) -> Any:
        def column(y: Any) -> Any:
            return tf.gradients(kernel(X, y[None]), X, unconnected_gradients="zero")[0]

        return tf.transpose(tf.map_fn(column, Y), [1, 0, 2])

    return {
        "fn": traced(lambda X, Y: kernel(X, Y)),
        "grad": traced(gradient),
        "gram": kernel,
        "diag": partial(kernel, full_cov=False),
    }


def entries() -> Entries:
    for name, kernel, reference in [
        ("SquaredExponential", kernels.SquaredExponential(), HALF_GAUSSIAN),
        ("Matern12", kernels.Matern12(), rk.Matern(0.5)),
        ("Matern32", kernels.Matern32(), rk.Matern(1.5)),
        ("Matern52", kernels.Matern52(), rk.Matern(2.5)),
        ("RationalQuadratic", kernels.RationalQuadratic(), rk.RationalQuadratic()),
        ("Cosine", kernels.Cosine(), None),
        ("Polynomial", kernels.Polynomial(2), rk.Polynomial(2)),
        ("ArcCosine", kernels.ArcCosine(order=1), None),
        ("Periodic(SquaredExponential)", kernels.Periodic(kernels.SquaredExponential()), None),
        ("Periodic(Matern32)", kernels.Periodic(kernels.Matern32()), None),
    ]:
        yield name, as_kernel(**functions(kernel), dims=DIMS, reference=reference)
    on_two = kernels.Matern32(active_dims=[0]) * kernels.Linear(active_dims=[2])
    yield "A product on two columns", as_kernel(**functions(on_two), dims=(3,), active_dims=(0, 2))
    mixed = kernels.LinearCoregionalization(
        [kernels.SquaredExponential(), kernels.Matern32()], np.array([[1.0, 2], [0, 1], [-1, 3]])
    )
    fn = traced(lambda X, Y: mixed.K(X, Y))
    options = {"diag": mixed.K_diag, "outputs": 3, "blocks": "by-point-axes"}
    yield "LinearCoregionalization", as_kernel(fn, DIMS, **options)
