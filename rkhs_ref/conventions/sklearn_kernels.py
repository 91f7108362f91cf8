"""scikit-learn's kernels as ours. Only γ of "rbf" and "laplacian" is rounded on the way."""

import math
from collections.abc import Callable
from fractions import Fraction
from typing import Any

from rkhs_ref.conventions.parameters import rounded, sigma_from_gamma
from rkhs_ref.core import inputs
from rkhs_ref.core.errors import InputError
from rkhs_ref.core.kernels.base import MAX_DEGREE, Kernel
from rkhs_ref.core.kernels.coordinatewise import ChiSquared, Periodic
from rkhs_ref.core.kernels.dot_product import Cosine, Linear, Polynomial
from rkhs_ref.core.kernels.elementary import Constant, White
from rkhs_ref.core.kernels.radial import Gaussian, Laplacian, Matern, RationalQuadratic
from rkhs_ref.core.kernels.transforms import Rescaled

GP_MODULE = "sklearn.gaussian_process.kernels"
_FUNCTIONS_MODULE = "sklearn.metrics.pairwise"
_NOT_PSD = {
    "sigmoid": "tanh(γ·xᵀy + coef0) is not positive semi-definite",
    "additive_chi2": "it is only conditionally positive semi-definite; 'chi2' is its exponential",
}
_NAMES = ("rbf", "laplacian", "linear", "poly", "polynomial", "chi2", "cosine")
_MAX_DIMENSION = 2**53


def kernel_from_sklearn(
    kernel: object,
    dimension: int | None = None,
    *,
    gamma: float | None = None,
    degree: float = 3,
    coef0: float = 1,
    white_noise: bool = True,
) -> Kernel:
    """The kernel that a Gaussian-process kernel, or a pairwise function or its name, computes.

    `gamma`, `degree` and `coef0` are those of `pairwise_kernels`, with its defaults. `WhiteKernel`
    becomes `White`, as in k(X) on distinct rows; with `white_noise=False` it is 0, as in k(X, Y).
    "cosine" becomes the true cosine, though scikit-learn leaves norms under 10·eps unnormalised.
    """
    if dimension is not None and inputs.natural("dimension", dimension, _MAX_DIMENSION) == 0:
        raise InputError("dimension is 0, but must be the number of features")
    if (name := pairwise_name(kernel)) is not None:
        return _pairwise(name, dimension, gamma, degree, coef0)
    converted = _gaussian_process(kernel, dimension, inputs.flag("white_noise", white_noise))
    if (gamma, degree, coef0) != (None, 3, 1):
        raise InputError(f"gamma, degree and coef0 are for pairwise kernels, not for {kernel!r}")
    return converted


def pairwise_name(kernel: object) -> str | None:
    if isinstance(kernel, str):
        return kernel
    if getattr(kernel, "__module__", None) == _FUNCTIONS_MODULE:
        return str(getattr(kernel, "__name__", "")).removesuffix("_kernel").split("_similarity")[0]
    return None


def _pairwise(
    name: str, dimension: int | None, gamma: float | None, degree: float = 3, coef0: float = 1
) -> Kernel:
    if name in _NOT_PSD:
        raise InputError(f"The kernel {name!r} has no counterpart: {_NOT_PSD[name]}")
    if name not in _NAMES:
        raise InputError(f"kernel is {inputs.shown(name)}, but must be one of {', '.join(_NAMES)}")
    if name in ("linear", "cosine"):
        return Linear() if name == "linear" else Cosine()
    if gamma is None and name == "chi2":
        gamma = 1.0
    elif gamma is None:
        if dimension is None:
            raise InputError(f"The kernel {name!r} needs gamma, or the dimension d for γ = 1/d")
        gamma = 1.0 / dimension
    gamma = inputs.non_negative("gamma", gamma)
    if name in ("poly", "polynomial"):
        return _polynomial(gamma, degree, coef0)
    if gamma == 0:
        return Constant(1.0)
    if name == "laplacian":
        return Laplacian(rounded("length_scale", 1 / Fraction(gamma)))
    return Gaussian(sigma_from_gamma(gamma)) if name == "rbf" else ChiSquared(gamma)


def _polynomial(gamma: float, degree: float, coef0: float) -> Kernel:
    whole = _whole_power("degree", degree)
    if (offset := inputs.real("coef0", coef0)) < 0 and whole:
        raise InputError(
            f"coef0 is {offset!r}, but must not be negative, or the polynomial kernel is not "
            "positive semi-definite"
        )
    if gamma == 1 or whole == 0:
        return Polynomial(whole, abs(offset))
    return (gamma * Linear() + Constant(offset)) ** whole


def _whole_power(name: str, value: object) -> int:
    try:
        return inputs.natural(name, value, MAX_DEGREE)
    except InputError as error:
        raise InputError(
            f"{error}; a fractional or negative power need not be positive semi-definite"
        ) from None


def _gaussian_process(kernel: Any, dimension: int | None, white_noise: bool) -> Kernel:
    def part(inner: object) -> Kernel:
        return _gaussian_process(inner, dimension, white_noise)

    # A subclass from elsewhere may compute anything, so only the classes themselves count.
    match type(kernel).__name__ if type(kernel).__module__ == GP_MODULE else None:
        case "Sum":
            return part(kernel.k1) + part(kernel.k2)
        case "Product":
            return part(kernel.k1) * part(kernel.k2)
        case "Exponentiation":
            return part(kernel.kernel) ** _whole_power("The exponent", kernel.exponent)
        case "ConstantKernel":
            return Constant(kernel.constant_value)
        case "WhiteKernel":
            level = inputs.non_negative("noise_level", kernel.noise_level)
            return level * White() if white_noise else Constant(0.0)
        case "DotProduct":
            return Linear() + Constant(abs(inputs.real("sigma_0", kernel.sigma_0))) ** 2
        case "RBF":
            return _with_scales(lambda scale: Matern(math.inf, scale), kernel.length_scale)
        case "Matern":
            return _with_scales(lambda scale: Matern(kernel.nu, scale), kernel.length_scale)
        case "RationalQuadratic":
            return RationalQuadratic(kernel.alpha, kernel.length_scale)
        case "ExpSineSquared":
            if dimension != 1:
                raise InputError(
                    f"dimension is {dimension}, but must be 1 for ExpSineSquared, which is not "
                    "positive semi-definite in more; Periodic is its counterpart that is"
                )
            return Periodic(kernel.periodicity, kernel.length_scale)
        case "PairwiseKernel" if isinstance(kernel.metric, str):
            given = kernel.pairwise_kernels_kwargs or {}
            options = {key: given[key] for key in ("degree", "coef0") if key in given}
            return _pairwise(kernel.metric, dimension, kernel.gamma, **options)
    raise InputError(
        f"kernel is {inputs.shown(kernel)}, but must be one of scikit-learn's own kernels with a "
        "known formula, as in RBF(1.0) or 'rbf'"
    )


def _with_scales(family: Callable[[float], Kernel], length_scale: object) -> Kernel:
    scales = inputs.float_array("length_scale", length_scale).ravel()
    return family(scales.item()) if len(scales) == 1 else Rescaled(family(1.0), scales)
