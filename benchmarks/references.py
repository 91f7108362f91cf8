"""Counts the scalar kernel classes of four libraries that have a ready reference here.

Run it where some of gpflow, gpjax and gstools are installed, and it also compares each of their
classes with its reference. Combinators, such as sums and transforms, are not counted.
"""

import importlib
import math
from collections.abc import Callable

import numpy as np

import rkhs_ref as rk
from rkhs_ref import named_formula as named

GAUSSIAN, WHITE, CONSTANT = rk.Matern(math.inf), rk.White(), rk.Constant()
MATERNS = {f"Matern{n}2": rk.Matern(n / 2) for n in (1, 3, 5)}
SHARED = MATERNS | {"White": WHITE, "Constant": CONSTANT, "Linear": rk.Linear()}
SHARED |= {"ArcCosine": named("arc-cosine-0"), "RationalQuadratic": rk.RationalQuadratic()}
SWITCH = GAUSSIAN * named("switch", slope=-1) + rk.Linear() * named("switch")

# The reference for each class at the library's defaults, on the line. None is no reference.
REFERENCES = {
    "gpflow.kernels": SHARED
    | {
        "SquaredExponential": GAUSSIAN,
        "Exponential": rk.Matern(0.5, 2),
        "Polynomial": rk.Polynomial(3),
        "Periodic": rk.Periodic(1, 2),
        "Cosine": named("plane-wave"),
        "ChangePoints": SWITCH,
    }
    | dict.fromkeys(["Coregion", "Convolutional", "Categorical", "ArcHierarchical"])
    | {"WedgeHierarchical": None},
    "gpjax.kernels": SHARED
    | {
        "RBF": GAUSSIAN,
        "Polynomial": rk.Polynomial(2, 1),
        "Periodic": rk.Periodic(1, 2),
        "PoweredExponential": named("powered-exponential"),
        "Constant": rk.Constant(0),
    }
    | dict.fromkeys(["GraphKernel", "OrthogonalAdditiveKernel"]),
    "gstools": {
        "Gaussian": rk.Gaussian(2 / math.sqrt(math.pi)),
        "Exponential": rk.Matern(0.5),
        "Matern": rk.Matern(1, math.sqrt(2)),
        "Rational": rk.RationalQuadratic(1, math.sqrt(0.5)),
        "Linear": rk.Wendland(0),
        "Nugget": WHITE,
        "Stable": named("powered-exponential", p=1.5),
        "Integral": named("exponential-integral", nu=0.5),
        "Cubic": named("cubic"),
        "Circular": named("circular"),
        "Spherical": named("spherical"),
        "HyperSpherical": named("hyperspherical"),
        "SuperSpherical": named("superspherical", nu=0),
        "JBessel": named("bessel", nu=0.5),
        "TPLGaussian": named("exponential-integral", nu=0.5),
        "TPLExponential": named("exponential-integral", nu=0.5, p=1),
        "TPLStable": named("exponential-integral", nu=2 / 3, p=1.5),
        "TPLSimple": named("askey"),
    },
    # Not run, as it needs Julia.
    "KernelFunctions.jl": MATERNS
    | {
        "Zero": rk.Constant(0),
        "Constant": CONSTANT,
        "White": WHITE,
        "SqExponential": GAUSSIAN,
        "Matern": rk.Matern(),
        "Linear": rk.Polynomial(1, 0),
        "Polynomial": rk.Polynomial(2, 0),
        "RationalQuadratic": rk.RationalQuadratic(2),
        "PiecewisePolynomial": rk.Wendland(0),
        "Periodic": rk.Periodic(1, 2),
        "Cosine": named("radial-cosine", frequency=0.5),
        "GammaExponential": named("powered-exponential"),
        "Exponentiated": named("exponentiated"),
        "FBM": named("fractional-brownian"),
        "Rational": named("generalised-cauchy", alpha=2),
        "GammaRational": named("generalised-cauchy", alpha=2),
        "NeuralNetwork": named("neural-network"),
        "Wiener": named("wiener-0"),
        "Gibbs": named("gibbs"),
        "gaborkernel": named("gabor", frequency=0.5),
        "spectral_mixture_kernel": named("spectral-component"),
        "spectral_mixture_product_kernel": named("spectral-product"),
    },
}


def needs_formula(kernel: rk.Kernel) -> bool:
    return isinstance(kernel, rk.Formula) or any(map(needs_formula, kernel.parts))


def gram_of(library: str) -> Callable[[str, np.ndarray], np.ndarray] | None:
    try:
        module = importlib.import_module(library)
    except ImportError:
        return None

    def gram(name: str, X: np.ndarray) -> np.ndarray:
        kind = getattr(module, name)
        if library == "gstools":
            return kind(dim=1, nugget=float(name == "Nugget")).cov_nugget(np.abs(X - X.T))
        if library == "gpjax.kernels":
            importlib.import_module("jax").config.update("jax_enable_x64", True)
            return kind().cross_covariance(X, X)
        parts = [module.SquaredExponential(), module.Linear()]
        return kind(*{"Periodic": parts[:1], "ChangePoints": [parts, [0.0]]}.get(name, []))(X)

    return gram


def main() -> None:
    X = np.linspace(-1.3, 1.7, 9)[:, None]
    for library, references in REFERENCES.items():
        known = {name: kernel for name, kernel in references.items() if kernel}
        by_class = sum(not needs_formula(kernel) for kernel in known.values())
        print(f"{library}: {len(known)} of {len(references)}, of which {by_class} need no formula")
        if gram := gram_of(library):
            errors = {name: np.abs(gram(name, X) - k(X)).max() for name, k in known.items()}
            print("  differences:", ", ".join(f"{n} {e:.0e}" for n, e in errors.items()))


if __name__ == "__main__":
    main()
