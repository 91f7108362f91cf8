"""GPyTorch's kernels: plain, with derivatives as outputs, in batches, and for several tasks."""

from functools import partial
from typing import Any

import numpy as np
import torch
from gpytorch import kernels
from gpytorch.constraints import Positive
from shared import HALF_GAUSSIAN, LENGTHS, Entries, as_family, as_kernel, strictly

import rkhs_ref as rk
from rkhs_ref.testing import family_from_torch, from_torch

UNIT = {"lengthscale": 1.0}


def built(name: str, arguments: Any, values: Any, dtype: Any = torch.float64) -> Any:
    torch.manual_seed(0)
    kernel = getattr(kernels, name)(**arguments).to(dtype)
    for key, value in values.items():
        setattr(kernel, key, torch.as_tensor(value, dtype=dtype))
    return kernel


def functions(kernel: Any, derivatives: int = 0) -> Any:
    return from_torch(kernel, derivatives=derivatives, gram=kernel, diag=partial(kernel, diag=True))


def plain() -> Entries:
    for name, arguments, values, reference in [
        ("RBFKernel", {}, UNIT, HALF_GAUSSIAN),
        *(("MaternKernel", {"nu": nu}, UNIT, rk.Matern(nu)) for nu in (0.5, 1.5, 2.5)),
        ("RQKernel", {}, UNIT | {"alpha": 1.0}, rk.RationalQuadratic()),
        ("PeriodicKernel", {}, UNIT | {"period_length": 1.0}, rk.Periodic()),
        ("CosineKernel", {}, {"period_length": 1.0}, None),
        *(("PiecewisePolynomialKernel", {"q": q}, UNIT, rk.Wendland(q)) for q in range(4)),
        ("LinearKernel", {}, {"variance": 1.0}, rk.Linear()),
        ("PolynomialKernel", {"power": 2}, {"offset": 1.0}, rk.Polynomial(2)),
    ]:
        given = functions(built(name, arguments, values), derivatives=2)
        yield f"{name} {arguments or ''}", strictly(**given, reference=reference)
    single = functions(built("RBFKernel", {}, UNIT, torch.float32), derivatives=2)
    yield "RBFKernel in float32", as_kernel(**single, reference=HALF_GAUSSIAN, dtype="float32")
    gibbs = kernels.GibbsKernel(lambda X: 1 + 0.9 * torch.sin(3 * X[..., :1]))
    yield "GibbsKernel", as_kernel(**functions(gibbs), dims=(1, 2))
    symmetrised = functions(built("GaussianSymmetrizedKLKernel", {}, UNIT))
    yield "GaussianSymmetrizedKLKernel", as_kernel(**symmetrised, dims=(2,), domain=(-3, 3))
    scaled = kernels.ScaleKernel(built("RBFKernel", {"active_dims": (1,)}, UNIT)).double()
    yield "ScaleKernel on one column", as_kernel(**functions(scaled), active_dims=(1,), dims=(3,))
    features = built("RFFKernel", {"num_samples": 2000, "num_dims": 2}, UNIT)
    options = {"reference": HALF_GAUSSIAN, "tolerance": 0.1, "dims": (2,)}
    yield "RFFKernel", as_kernel(**functions(features), **options)
    weights, scales, means = [1.0, 0.5], [0.1, 0.3], [0.0, 0.2]
    values = {"mixture_weights": weights} | {
        f"mixture_{key}": np.multiply.outer(one, np.ones((1, 2)))
        for key, one in [("scales", scales), ("means", means)]
    }
    mixture = built("SpectralMixtureKernel", {"num_mixtures": 2, "ard_num_dims": 2}, values)

    def published(X: Any, Y: Any) -> Any:
        """Wilson and Adams (2013), equation 12."""
        t = 2 * np.pi * (X[:, None] - Y)
        waves = (
            np.exp(-((s * t) ** 2) / 2) * np.cos(m * t) for s, m in zip(scales, means, strict=True)
        )
        return sum(w * wave.prod(axis=2) for w, wave in zip(weights, waves, strict=True))

    yield "SpectralMixtureKernel", as_kernel(**functions(mixture), dims=(2,), reference=published)


def with_derivatives(base: Any, X: Any, Y: Any) -> Any:
    """The blocks [[k, ∂k/∂y], [∂k/∂x, ∂²k/∂x∂y]] by autodiff, a point after a point."""
    k = from_torch(base)
    in_y = k["grad"](Y, X).transpose(1, 0, 2)[:, :, None]
    blocks = np.block(
        [[k["fn"](X, Y)[..., None, None], in_y], [k["grad"](X, Y)[..., None], k["mixed"](X, Y)]]
    )
    return blocks.transpose(0, 2, 1, 3).reshape(len(X) * blocks.shape[2], -1)


def gaussian(X: Any, Y: Any) -> Any:
    return torch.exp(-2 * ((X[:, None] - Y) ** 2).sum(-1))


def several_outputs() -> Entries:
    check, length = partial(as_kernel, blocks="by-point", dims=(1, 2)), {"lengthscale": 0.5}
    for name, arguments, values, base in [
        ("RBFKernelGrad", {}, length, gaussian),
        ("Matern52KernelGrad", {}, length, None),
        ("PolynomialKernelGrad", {"power": 3}, {"offset": 0.5}, lambda X, Y: (X @ Y.T + 0.5) ** 3),
    ]:
        reference = base and partial(with_derivatives, base)
        given = functions(built(name, arguments, values))
        yield name, check(**given, outputs=lambda d: d + 1, reference=reference)
    given = functions(built("RBFKernelGradGrad", {}, length))
    yield "RBFKernelGradGrad", check(**given, outputs=lambda d: 2 * d + 1)
    bases = [built("RBFKernel", {}, UNIT), built("MaternKernel", {}, length)]
    for name, base in [
        ("MultitaskKernel", {"data_covar_module": bases[0]}),
        ("LCMKernel", {"base_kernels": bases}),
    ]:
        yield name, check(**functions(built(name, base | {"num_tasks": 3}, {})), outputs=3)


def families() -> Entries:
    """The raw parameter is the length scale itself, so that its hand-written gradient is used."""

    def evaluate(name: str, *points: Any, lengthscale: Any, diag: bool = False) -> Any:
        same = Positive(transform=None)
        kernel = getattr(kernels, name)(batch_shape=lengthscale.shape, lengthscale_constraint=same)
        del kernel.raw_lengthscale
        kernel.raw_lengthscale = lengthscale[..., None, None]
        return kernel(*points, diag=diag)

    for name in ("RBFKernel", "MaternKernel"):
        k = partial(evaluate, name)
        given = family_from_torch(k, batch=k, batch_diag=partial(k, diag=True))
        parameters = {"lengthscale": LENGTHS}
        yield f"{name}, batched", as_family(parameters=parameters, dims=(1, 3), **given)


def entries() -> Entries:
    for part in (several_outputs, families, plain):
        yield from part()
