"""Runs the test kit on other libraries' kernels and solvers, as docs/findings.md reports.

    pip install scikit-learn gpytorch GPy matplotlib tinygp george himalaya
    python benchmarks/survey.py [--full] [LIBRARY ...]

A library that is not installed is named and left out.
"""

import argparse
import math
from collections.abc import Callable, Iterator
from functools import partial
from importlib import import_module, metadata
from typing import Any, TypeAlias

import numpy as np

import rkhs_ref as rk
from rkhs_ref.testing import Report, check_kernel, check_solver

Entries: TypeAlias = Iterator[tuple[str, Callable[[], Report]]]

# exp(−r²/2), which most libraries mean by a length scale of 1.
HALF_GAUSSIAN = rk.Matern(math.inf)
strictly = partial(partial, check_kernel, profile="strict")


def by_dimension(build: Callable[[int], Any]) -> Callable[..., Any]:
    """For a reference whose parameters depend on the dimension."""
    return lambda X, Y: build(X.shape[1])(X, Y)


def kernel_ridge(model: Any) -> Callable[[rk.Problem], Any]:
    def fit(problem: rk.Problem) -> Any:
        ridge = model(alpha=problem.lam * problem.weights.sum(), kernel="precomputed")
        K, y, weights = problem.kernel(problem.X), problem.y.copy(), problem.weights.copy()
        ridge.fit(K, y, sample_weight=weights)
        return lambda Z: ridge.predict(problem.kernel(Z, problem.X))

    return fit


def scikit_learn() -> Entries:
    gp = import_module("sklearn.gaussian_process.kernels")
    for kernel, reference in [
        (gp.RBF(), HALF_GAUSSIAN),
        *((gp.Matern(nu=nu), rk.Matern(nu)) for nu in (0.1, 0.5, 1.5, 2.5, 3.5, 20)),
        (gp.RationalQuadratic(), rk.RationalQuadratic()),
        (gp.ExpSineSquared(), rk.Periodic()),
        (gp.DotProduct(), rk.Polynomial(1)),
    ]:
        yield repr(kernel), strictly(kernel, reference=reference, gram=kernel, diag=kernel.diag)
    pairwise = import_module("sklearn.metrics.pairwise")
    for name, options in {
        "rbf_kernel": {"reference": by_dimension(lambda d: rk.Gaussian(math.sqrt(d)))},
        "laplacian_kernel": {"reference": by_dimension(rk.Laplacian)},
        "linear_kernel": {"reference": rk.Linear()},
        "polynomial_kernel": {},
        "sigmoid_kernel": {},
        "cosine_similarity": {"reference": rk.Cosine()},
        "chi2_kernel": {"reference": rk.ChiSquared()},
        "additive_chi2_kernel": {"domain": "non-negative", "conditionally_psd": True},
    }.items():
        yield name, strictly(getattr(pairwise, name), gram=getattr(pairwise, name), **options)

    def svr(tol: float, problem: rk.Problem) -> Any:
        C = 1 / (2 * problem.lam * problem.weights.sum())
        model = import_module("sklearn.svm").SVR(
            kernel="precomputed", epsilon=0, C=C, tol=tol, max_iter=10**6
        )
        model.fit(problem.kernel(problem.X), problem.y, problem.weights)
        return lambda Z: model.predict(problem.kernel(Z, problem.X))

    for tol in (1e-3, 1e-9):
        fit = partial(svr, tol)
        yield f"SVR(tol={tol})", partial(check_solver, fit, intercept=True, weights=True)
    fit_ridge = kernel_ridge(import_module("sklearn.kernel_ridge").KernelRidge)
    yield "KernelRidge", partial(check_solver, fit_ridge, rk.Squared(), weights=True)


def gpytorch() -> Entries:
    torch, kernels = import_module("torch"), import_module("gpytorch.kernels")

    def evaluate(kernel: Any, *arrays: Any, diag: bool = False) -> Any:
        with torch.no_grad():
            return kernel(*map(torch.as_tensor, arrays), diag=diag).to_dense()

    unit = {"lengthscale": 1.0}
    for dtype in ("float64", "float32"):
        for name, arguments, values, reference in [
            ("RBFKernel", {}, unit, HALF_GAUSSIAN),
            *(("MaternKernel", {"nu": nu}, unit, rk.Matern(nu)) for nu in (0.5, 1.5, 2.5)),
            ("RQKernel", {}, unit | {"alpha": 1.0}, rk.RationalQuadratic()),
            ("PeriodicKernel", {}, unit | {"period_length": 1.0}, rk.Periodic()),
            ("CosineKernel", {}, {"period_length": 1.0}, None),
            *(("PiecewisePolynomialKernel", {"q": q}, unit, rk.Wendland(q)) for q in range(4)),
            ("LinearKernel", {}, {"variance": 1.0}, rk.Linear()),
            ("PolynomialKernel", {"power": 2}, {"offset": 1.0}, rk.Polynomial(2)),
        ]:
            kernel = getattr(kernels, name)(**arguments).to(getattr(torch, dtype))
            for key, value in values.items():
                setattr(kernel, key, torch.tensor(value, dtype=getattr(torch, dtype)))
            fn = partial(evaluate, kernel)
            options = {"reference": reference, "gram": fn, "diag": partial(fn, diag=True)}
            yield f"{name} {arguments or ''} {dtype}", strictly(fn, dtype=dtype, **options)


def gpy() -> Entries:
    kern = import_module("GPy.kern")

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


def tinygp() -> Entries:
    jax = import_module("jax")
    jax.config.update("jax_enable_x64", True)
    kernels = import_module("tinygp.kernels")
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
        # One compilation for each shape is quicker than one for each operation and shape.
        fn = jax.jit(kernel.__call__)
        yield name, strictly(fn, reference=reference, diag=fn)


def george() -> Entries:
    kernels = import_module("george.kernels")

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


def himalaya() -> Entries:
    module = import_module("himalaya.kernel_ridge")
    for name, reference in {
        "linear": rk.Linear(),
        "polynomial": None,
        "rbf": by_dimension(lambda d: rk.Gaussian(math.sqrt(d))),
        "sigmoid": None,
        "cosine": rk.Cosine(),
    }.items():
        fn = module.PAIRWISE_KERNEL_FUNCTIONS[name]
        yield name, strictly(fn, reference=reference, gram=fn)
    for solver in ("eigenvalues", "conjugate_gradient"):
        for intercept in (False, True):
            fit = kernel_ridge(partial(module.KernelRidge, solver=solver, fit_intercept=intercept))
            yield (
                f"KernelRidge(solver={solver!r}, fit_intercept={intercept})",
                partial(check_solver, fit, rk.Squared(), intercept, weights=True),
            )


LIBRARIES = {
    "scikit-learn": scikit_learn,
    "gpytorch": gpytorch,
    "GPy": gpy,
    "tinygp": tinygp,
    "george": george,
    "himalaya": himalaya,
}


def main() -> None:
    parser = argparse.ArgumentParser(description="Run the test kit on other libraries.")
    parser.add_argument("libraries", nargs="*", metavar="LIBRARY", help=", ".join(LIBRARIES))
    parser.add_argument("--full", action="store_true", help="print each failure's witness")
    arguments = parser.parse_args()
    if unknown := set(arguments.libraries) - set(LIBRARIES):
        parser.error(f"{', '.join(unknown)}: not one of {', '.join(LIBRARIES)}")
    print(f"rkhs-ref {rk.__version__}, NumPy {np.__version__}")
    for library in arguments.libraries or LIBRARIES:
        try:
            print(f"\n{library} {metadata.version(library)}")
        except metadata.PackageNotFoundError:
            print(f"\n{library} is not installed")
            continue
        for name, run in LIBRARIES[library]():
            report = run()
            print(f"  {name}: {', '.join(report.failed) or 'no fault found'}", flush=True)
            if arguments.full:
                print(*(f"\n{failure}\n" for failure in report.failures), sep="", end="")


if __name__ == "__main__":
    main()
