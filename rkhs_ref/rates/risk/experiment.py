"""Learning curves: an estimator's exact excess risk over a range of n, beside the bounds."""

import copy
import math
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import islice
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from rkhs_ref.core import inputs
from rkhs_ref.core.arithmetic.arrays import FloatArray
from rkhs_ref.core.errors import InputError
from rkhs_ref.core.problem import Problem
from rkhs_ref.formats.files import FilePath, check_destination, naming_failures
from rkhs_ref.oracle.function import Function
from rkhs_ref.oracle.solver import solve
from rkhs_ref.rates.risk.distributions import Distribution, Predict
from rkhs_ref.rates.risk.guarantees import THEOREMS, guarantee
from rkhs_ref.runtime.progress import with_progress

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MAX_REPLICATES = 100_000
MAX_SIZE = 1_000_000
# An objective this close to the optimum moves the excess risk far less than sampling does.
_RTOL = 1e-6
_LABELS = {
    "stability": "Theorem 2",
    "uniform": "Theorem 1, sharp approximation error",
    "lecture": "Theorem 1, the lecture's route",
}


@dataclass(frozen=True, eq=False, repr=False)
class LearningCurve:
    distribution: Distribution
    sizes: list[int]
    lams: list[float]
    # One row for each size, and one column for each replicate.
    excess: FloatArray
    # For each theorem, its bound at each size, at that theorem's own best λ.
    bounds: dict[str, list[float]]
    delta: float | None

    @property
    def mean(self) -> FloatArray:
        return np.asarray(self.excess.mean(axis=1))

    @property
    def standard_error(self) -> FloatArray:
        return np.asarray(self.excess.std(axis=1, ddof=1) / math.sqrt(self.excess.shape[1]))

    @property
    def slope(self) -> float:
        """Of log mean against log n, by least squares; NaN for one size or a mean of 0."""
        if len(self.sizes) < 2 or not self.mean.all():
            return math.nan
        return float(np.polyfit(np.log(self.sizes), np.log(self.mean), 1)[0])

    def plot(self, path: FilePath | None = None, axes: "Axes | None" = None) -> "Axes":
        """Draw on `axes` or on a new figure, and save the figure if there is a `path`."""
        if axes is None:
            from matplotlib.figure import Figure

            axes = Figure(figsize=(6, 4.5), layout="constrained").subplots()
        for name, style in zip(reversed(THEOREMS), (":", "-.", "--"), strict=True):
            axes.plot(self.sizes, self.bounds[name], style, label=_LABELS[name])
        label = "measured mean ± 2 standard errors"
        axes.errorbar(self.sizes, self.mean, 2 * self.standard_error, fmt="ko-", label=label)
        sense = "in expectation" if self.delta is None else f"at δ = {self.delta:g}"
        title = f"{self.distribution}: slope {self.slope:.2f}; bounds {sense}"
        axes.set(
            xscale="log", yscale="log", xlabel="sample size n", ylabel="excess risk", title=title
        )
        axes.grid(alpha=0.3)
        axes.legend(fontsize="small")
        if path is not None:
            figure: Any = axes.figure
            with naming_failures("write", path):
                figure.savefig(check_destination(path), dpi=120)
        return axes

    def __str__(self) -> str:
        columns: dict[str, Any] = {
            "lam": self.lams,
            "mean": self.mean,
            "std error": self.standard_error,
            **self.bounds,
        }
        lines = [f"{'n':>6}" + "".join(f"{name:>11}" for name in columns)]
        for row, n in enumerate(self.sizes):
            lines.append(
                f"{n:>6}" + "".join(f"{values[row]:>11.3g}" for values in columns.values())
            )
        return "\n".join(lines)

    __repr__ = __str__


def learning_curve(
    distribution: Distribution,
    sizes: Iterable[int] = (64, 128, 256, 512, 1024),
    replicates: int = 20,
    estimator: Any = None,
    lam: float | Callable[[int], float] | None = None,
    delta: float | None = None,
    seed: int = 0,
    progress: bool = True,
) -> LearningCurve:
    """Fit fresh samples of each size, and integrate each fit's excess risk.

    `estimator(problem)` returns a function predict(Z), an object with that method, coefficients,
    or (coefficients, intercept). An object with fit(X, y) and predict(Z) will also do, and is
    copied for each sample. `lam` is a number or a function of n, and defaults to Theorem 2's best.
    A sample depends only on `seed`, n and its number, so estimators can be compared in pairs.
    """
    inputs.instance("distribution", distribution, Distribution, "Step() or Gap()")
    fit = _fitter(estimator)
    ns, count = _sizes(sizes), inputs.natural("replicates", replicates, MAX_REPLICATES)
    if count < 2:
        raise InputError(f"replicates is {count}, but must be at least 2 to estimate an error")
    seed, d = inputs.natural("seed", seed, 2**53), distribution
    delta = None if delta is None else inputs.real("delta", delta)
    best = {name: [guarantee(n, d.s, d.B, d.K0, d.M, delta, name) for n in ns] for name in THEOREMS}
    lams = [each.lam for each in best["stability"]]
    if lam is not None:
        lams = [inputs.positive("lam", lam(n) if callable(lam) else lam) for n in ns]
    excess = np.empty((len(ns), count))
    for row, (n, penalty) in enumerate(zip(ns, lams, strict=True)):
        for replicate in with_progress(range(count), f"n = {n}") if progress else range(count):
            X, y = d.sample(n, np.random.default_rng([seed, n, replicate]))
            problem = Problem(d.kernel, X, y, lam=penalty)
            excess[row, replicate] = d.excess_risk(_predictor(problem, fit(problem)), knots=X)
        if progress:
            print(f"n = {n}: mean excess risk {excess[row].mean():.3g}", file=sys.stderr)
    bounds = {name: [each.risk for each in found] for name, found in best.items()}
    return LearningCurve(d, ns, lams, excess, bounds, delta)


def _fitter(estimator: Any) -> Callable[[Problem], Any]:
    def fit_copy(problem: Problem) -> Any:
        model = copy.deepcopy(estimator)
        model.fit(problem.X, problem.y)
        return model

    if estimator is None:
        return lambda problem: solve(problem, rtol=_RTOL)
    if not isinstance(estimator, type) and (hasattr(estimator, "fit") or callable(estimator)):
        return fit_copy if hasattr(estimator, "fit") else estimator
    raise InputError(
        f"estimator is {inputs.shown(estimator)}, but must be a function fit(problem), or an "
        "object with fit(X, y) and predict(Z)"
    )


def _sizes(sizes: Iterable[int]) -> list[int]:
    given = sizes if isinstance(sizes, Iterable) else []
    ns = {inputs.natural("sizes", n, MAX_SIZE) for n in islice(given, MAX_SIZE + 1)}
    if not ns or 0 in ns:
        raise InputError(f"sizes is {inputs.shown(sizes)}, but must list positive sample sizes")
    return sorted(ns)


def _predictor(problem: Problem, fitted: Any) -> Predict:
    if callable(predict := getattr(fitted, "predict", fitted)):
        return cast(Predict, predict)
    paired = isinstance(fitted, tuple) and len(fitted) == 2 and np.ndim(fitted[0]) > 0
    coef, intercept = fitted if paired else (fitted, 0.0)
    function, shift = Function(problem.kernel, problem.X, coef), inputs.real("intercept", intercept)
    return lambda Z: function(Z) + shift
