"""Runs `check_posterior` on other libraries' Gaussian processes, as docs/findings.md reports.

    pip install scikit-learn gpytorch gpjax tinygp pykrige gpflow
    python benchmarks/posterior_survey.py [--full] [--seeds N] [LIBRARY ...]

A library that is not installed is named and left out. "numpy" is a plain Cholesky factorisation.
"""

import argparse
import math
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial
from importlib import import_module, metadata
from typing import Any, TypeAlias

import numpy as np
from scipy.linalg import cho_solve, solve_triangular

import rkhs_ref as rk

Answers: TypeAlias = dict[str, Any]
# A name, a function for `check_posterior`, and its options.
Entries: TypeAlias = Iterator[tuple[str, Callable[[rk.PosteriorProblem], Answers], dict[str, Any]]]

# Every library here has these. Each is a factor times a Matérn kernel, or is (xᵀy + 1)².
STATIONARY = [1.5 * rk.Matern(math.inf, 0.75), 1.0 * rk.Matern(2.5, 1.25)]
KERNELS = {"kernels": [*STATIONARY, rk.Polynomial(2)]}
# JAX compiles again for each shape.
FEW_SHAPES = {"sizes": (1, 3, 12, 1100), "dims": (2,)}


def build(kernel: Any, gaussian: Any, matern: Any, polynomial: Any) -> Any:
    """Calls gaussian(factor, length), matern(factor, length) or polynomial()."""
    if isinstance(kernel, rk.Polynomial):
        return polynomial()
    family = gaussian if kernel.kernel.nu == math.inf else matern
    return family(kernel.factor, kernel.kernel.length_scale)


def numpy() -> Entries:
    def fit(dtype: type, problem: rk.PosteriorProblem) -> Answers:
        def k(*points: Any) -> Any:
            return problem.kernel(*points).astype(dtype)

        X, y, n = problem.X, problem.y.astype(dtype), len(problem.y)
        L = np.linalg.cholesky(k(X) + np.diag(np.full(n, problem.noise, dtype)))
        alpha = cho_solve((L, True), y)

        def half(Z: Any) -> Any:
            return solve_triangular(L, k(X, Z), lower=True)

        return {
            "mean": lambda Z: k(Z, X) @ alpha,
            "variance": lambda Z: problem.kernel.diag(Z).astype(dtype) - (half(Z) ** 2).sum(0),
            "covariance": lambda Z: k(Z) - half(Z).T @ half(Z),
            "log_likelihood": -y @ alpha / 2 - np.log(L.diagonal() * (2 * math.pi) ** 0.5).sum(),
        }

    for dtype in (np.float64, np.float32):
        yield f"Cholesky in {dtype.__name__}", partial(fit, dtype), {"noise_per_row": True}


def scikit_learn() -> Entries:
    module = import_module("sklearn.gaussian_process")
    gp = module.kernels

    def fit(normalize_y: bool, problem: rk.PosteriorProblem) -> Answers:
        kernel = build(
            problem.kernel,
            lambda factor, length: gp.ConstantKernel(factor) * gp.RBF(length),
            lambda factor, length: gp.ConstantKernel(factor) * gp.Matern(length, nu=2.5),
            lambda: gp.DotProduct() ** 2,
        )
        model = module.GaussianProcessRegressor(
            kernel, alpha=problem.noise, optimizer=None, normalize_y=normalize_y
        ).fit(problem.X, problem.y)
        answers = {
            "mean": model.predict,
            "variance": lambda Z: model.predict(Z, return_std=True)[1] ** 2,
            "covariance": lambda Z: model.predict(Z, return_cov=True)[1],
            "log_likelihood": model.log_marginal_likelihood_value_,
            "samples": lambda Z, count: model.sample_y(Z, count).T,
        }
        if len(kernel.theta) == 2 and len(problem.y) < 100:
            slopes = model.log_marginal_likelihood(kernel.theta, eval_gradient=True)[1]
            slopes /= np.exp(kernel.theta)
            answers["gradient"] = {"factor": slopes[0], "length_scale": slopes[1]}
        return answers

    options = KERNELS | {"noise_per_row": True}
    yield "GaussianProcessRegressor", partial(fit, False), options
    yield "with normalize_y", partial(fit, True), options | {"conventions": ["standardised"]}


def gpytorch() -> Entries:
    torch, gp = import_module("torch"), import_module("gpytorch")
    torch.set_default_dtype(torch.float64)

    def scaled(base: Any, factor: float, length: float) -> Any:
        return gp.kernels.ScaleKernel(base.initialize(lengthscale=length)).initialize(
            outputscale=factor
        )

    class Model(gp.models.ExactGP):
        def forward(self, X: Any) -> Any:
            return gp.distributions.MultivariateNormal(torch.zeros(len(X)), self.kernel(X))

    def fit(
        settings: Callable[[], list[Any]], sparse: bool, problem: rk.PosteriorProblem
    ) -> Answers:
        X, y = torch.tensor(problem.X), torch.tensor(problem.y)
        # The default constraint keeps the noise above 1e-4.
        likelihood = gp.likelihoods.GaussianLikelihood(noise_constraint=gp.constraints.Positive())
        model = Model(X, y, likelihood.initialize(noise=problem.noise))
        model.kernel = build(
            problem.kernel,
            partial(scaled, gp.kernels.RBFKernel()),
            partial(scaled, gp.kernels.MaternKernel(2.5)),
            lambda: gp.kernels.PolynomialKernel(2).initialize(offset=1.0),
        )
        if sparse:
            model.kernel = gp.kernels.InducingPointKernel(model.kernel, X.clone(), likelihood)

        def computed(compute: Callable[..., Any], *arguments: Any) -> Any:
            torch.manual_seed(0)
            with ExitStack() as stack:
                for setting in [torch.no_grad(), *settings()]:
                    stack.enter_context(setting)
                return compute(*arguments).numpy()

        def at(Z: Any) -> Any:
            return model.eval()(torch.tensor(Z))

        mean_likelihood = gp.mlls.ExactMarginalLogLikelihood(likelihood, model)
        return {
            "log_likelihood": computed(lambda: mean_likelihood(model(X), y)),
            "mean": partial(computed, lambda Z: at(Z).mean),
            "variance": partial(computed, lambda Z: at(Z).variance),
            "covariance": partial(computed, lambda Z: at(Z).covariance_matrix),
            "samples": partial(computed, lambda Z, count: at(Z).sample(torch.Size([count]))),
        }

    options = KERNELS | {"conventions": ["per-row"]}
    yield "ExactGP", partial(fit, list, False), options
    yield "ExactGP, tolerance=0.01", partial(fit, list, False), options | {"tolerance": 0.01}
    exact = partial(fit, lambda: [gp.settings.fast_computations(False, False, False)], False)
    yield "ExactGP without fast_computations", exact, options
    sparse = options | {"sparse": True, "sizes": (1, 2, 3, 12, 40, 130)}
    yield "InducingPointKernel", partial(fit, list, True), sparse


def gpflow() -> Entries:
    gp = import_module("gpflow")
    # The default keeps the noise above 1e-6.
    gp.config.set_default_likelihood_positive_minimum(0.0)

    def fit(sparse: bool, problem: rk.PosteriorProblem) -> Answers:
        kernel = build(
            problem.kernel, gp.kernels.RBF, gp.kernels.Matern52, lambda: gp.kernels.Polynomial(2)
        )
        data = problem.X, problem.y[:, None]
        if sparse:
            model = gp.models.SGPR(data, kernel, problem.X.copy(), noise_variance=problem.noise)
        else:
            model = gp.models.GPR(data, kernel, noise_variance=problem.noise)
        return {
            "mean": lambda Z: model.predict_f(Z)[0][:, 0],
            "variance": lambda Z: model.predict_f(Z)[1][:, 0],
            "covariance": lambda Z: model.predict_f(Z, full_cov=True)[1][0],
            "log_likelihood": model.maximum_log_likelihood_objective(),
            "samples": lambda Z, count: model.predict_f_samples(Z, count)[..., 0],
        }

    yield "GPR", partial(fit, False), KERNELS
    yield "SGPR", partial(fit, True), KERNELS | {"sparse": True, "jitter": 1e-6}


def gpjax() -> Entries:
    import_module("jax").config.update("jax_enable_x64", True)
    gp, jnp = import_module("gpjax"), import_module("jax.numpy")

    def fit(problem: rk.PosteriorProblem) -> Answers:
        kernel = build(
            problem.kernel,
            lambda factor, length: gp.kernels.RBF(variance=factor, lengthscale=length),
            lambda factor, length: gp.kernels.Matern52(variance=factor, lengthscale=length),
            lambda: gp.kernels.Polynomial(degree=2, shift=1.0),
        )
        data = gp.Dataset(jnp.array(problem.X), jnp.array(problem.y[:, None]))
        prior = gp.gps.Prior(mean_function=gp.mean_functions.Zero(), kernel=kernel)
        model = prior * gp.likelihoods.Gaussian(obs_stddev=problem.noise**0.5)
        return {
            "mean": lambda Z: model.predict(jnp.array(Z), data).mean,
            "variance": lambda Z: model.predict(jnp.array(Z), data).variance,
            "covariance": lambda Z: model.predict(jnp.array(Z), data).covariance(),
            "log_likelihood": gp.objectives.conjugate_mll(model, data),
        }

    yield "conjugate posterior", fit, KERNELS | FEW_SHAPES
    yield "with jitter=1e-6", fit, KERNELS | FEW_SHAPES | {"jitter": 1e-6}


def tinygp() -> Entries:
    import_module("jax").config.update("jax_enable_x64", True)
    gp = import_module("tinygp")

    def fit(quasiseparable: bool, problem: rk.PosteriorProblem) -> Answers:
        order = np.argsort(problem.X[:, 0])
        if quasiseparable:
            stated: Any = problem.kernel
            kernel = gp.kernels.quasisep.Matern52(stated.kernel.length_scale, stated.factor**0.5)
        else:
            distance = gp.kernels.distance.L2Distance()
            kernel = build(
                problem.kernel,
                lambda factor, length: factor * gp.kernels.ExpSquared(length),
                lambda factor, length: factor * gp.kernels.Matern52(length, distance),
                lambda: gp.kernels.Polynomial(2, sigma=1.0),
            )

        def points(Z: Any) -> Any:
            return Z[:, 0] if quasiseparable else Z

        process = gp.GaussianProcess(kernel, points(problem.X[order]), diag=problem.noise)

        def at(Z: Any) -> Any:
            return process.condition(problem.y[order], points(Z), diag=0.0).gp

        return {
            "mean": lambda Z: at(Z).mean,
            "variance": lambda Z: at(Z).variance,
            "covariance": lambda Z: at(Z).covariance,
            "log_likelihood": process.log_probability(problem.y[order]),
        }

    yield "GaussianProcess", partial(fit, False), KERNELS | FEW_SHAPES
    on_line = FEW_SHAPES | {"kernels": STATIONARY[1:], "dims": (1,)}
    yield "quasiseparable", partial(fit, True), on_line


def pykrige() -> Entries:
    module = import_module("pykrige")

    def fit(backend: str, problem: rk.PosteriorProblem) -> Answers:
        stated: Any = problem.kernel
        is_gaussian = stated.kernel.nu == math.inf
        # PyKrige's range is where the correlation has fallen to about 0.05.
        reach = stated.kernel.length_scale * (7 / 4 * 2**0.5 if is_gaussian else 3)
        linear = partial(module.UniversalKriging, drift_terms=["regional_linear"])
        model = (linear if problem.trend == "linear" else module.OrdinaryKriging)(
            *problem.X.T,
            problem.y,
            "gaussian" if is_gaussian else "exponential",
            {"psill": stated.factor, "range": reach, "nugget": problem.noise},
            exact_values=False,
        )
        return {
            "mean": lambda Z: model.execute("points", *Z.T, backend=backend)[0],
            "variance": lambda Z: model.execute("points", *Z.T, backend=backend)[1],
        }

    options = {
        "kernels": [STATIONARY[0], 2.0 * rk.Matern(0.5)],
        "conventions": ["noise-included"],
        "dims": (2,),
    }
    for backend in ("vectorized", "loop", "C"):
        yield f"OrdinaryKriging, {backend}", partial(fit, backend), options | {"trend": "constant"}
    yield "UniversalKriging", partial(fit, "vectorized"), options | {"trend": "linear"}


LIBRARIES = {
    "numpy": numpy,
    "scikit-learn": scikit_learn,
    "gpytorch": gpytorch,
    "gpflow": gpflow,
    "gpjax": gpjax,
    "tinygp": tinygp,
    "pykrige": pykrige,
}


def main() -> None:
    parser = argparse.ArgumentParser(description="Run check_posterior on other libraries.")
    parser.add_argument("libraries", nargs="*", metavar="LIBRARY", help=", ".join(LIBRARIES))
    parser.add_argument("--full", action="store_true", help="print each failure's witness")
    parser.add_argument("--seeds", type=int, default=1, help="how many (default: 1)")
    arguments = parser.parse_args()
    if unknown := set(arguments.libraries) - set(LIBRARIES):
        parser.error(f"{', '.join(unknown)}: not one of {', '.join(LIBRARIES)}")
    for library in arguments.libraries or LIBRARIES:
        try:
            print(f"\n{library} {metadata.version(library)}")
        except metadata.PackageNotFoundError:
            print(f"\n{library} is not installed")
            continue
        for name, fit, options in LIBRARIES[library]():
            reports = [rk.check_posterior(fit, seed=s, **options) for s in range(arguments.seeds)]
            counts = Counter(check for report in reports for check in report.failed)
            found = ", ".join(
                f"{check} ({count} of {len(reports)})" for check, count in counts.items()
            )
            print(f"  {name}: {found or 'no fault found'}", flush=True)
            if arguments.full:
                print(*(f"\n{failure}\n" for failure in reports[0].failures), sep="", end="")


if __name__ == "__main__":
    main()
