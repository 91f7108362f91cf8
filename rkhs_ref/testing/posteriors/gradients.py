"""The likelihood's gradient, integrated along each parameter and held to the values' change."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from rkhs_ref.core import inputs
from rkhs_ref.core.arithmetic.arrays import FloatArray
from rkhs_ref.core.errors import InputError
from rkhs_ref.core.kernels.base import Kernel
from rkhs_ref.testing.engine.calling import Call, UnjudgedError
from rkhs_ref.testing.engine.case import Violation
from rkhs_ref.testing.engine.integrals import (
    NODES,
    IntegralBalance,
    common_factor,
    reparametrisations,
)
from rkhs_ref.testing.engine.text import array_source
from rkhs_ref.testing.posteriors.case import PosedProcess, ask, problem_source
from rkhs_ref.testing.posteriors.expected import Expected
from rkhs_ref.testing.posteriors.problem import PosteriorProblem

# Each parameter grows by this share of itself, over which the likelihood is nearly a polynomial.
_STEP = 1 / 8


class Path(NamedTuple):
    """One parameter's values at the nodes, and the likelihood and its derivative there."""

    name: str
    problems: list[PosteriorProblem]
    parameter: FloatArray
    values: FloatArray
    derivatives: FloatArray
    value_error: float
    slope_share: float
    # Python for `values`.
    source: str

    @property
    def length(self) -> float:
        return float(self.parameter[0] * _STEP)

    def balance(self, factor: FloatArray | float = 1.0) -> IntegralBalance:
        slopes = self.derivatives * factor * self.length
        return IntegralBalance.of(self.values, slopes, self.value_error, self.slope_share)


def right_gradient(case: PosedProcess) -> Violation | None:
    for path in _paths(case):
        problems = f"problems = [{', '.join(map(problem_source, path.problems))}]"
        slopes = f"[fit(p)['gradient'][{path.name!r}] * {path.length!r} for p in problems]"
        message = f"the gradient in {path.name} is not the likelihood's derivative"
        if violation := path.balance().violation(message, path.source, slopes, [problems]):
            return violation
    return None


def gradient_hints(case: PosedProcess) -> Iterator[str]:
    for path in (path for path in _paths(case) if not path.balance().holds):
        for variable, slope in reparametrisations(path.name):
            if path.balance(slope(path.parameter)).holds:
                yield f"It matches the derivative in {variable}."
                break
        else:
            if factor := common_factor([path.balance()]):
                yield f"Here the gradient in {path.name} is {factor:.3g} times the derivative."


def _paths(case: PosedProcess) -> Iterator[Path]:
    starts = _parameters(case.problem)
    gradient = case.fitted().get("gradient", {})
    if not isinstance(gradient, Mapping):
        raise InputError(
            f"fit's gradient is {inputs.shown(gradient)}, but must be a dict by parameter, as in "
            "{'noise': 0.5, 'sigma': -1.0}"
        )
    if not (names := [name for name in gradient if starts.get(name)]):
        raise UnjudgedError("the gradient names no parameter of this problem")
    for name in names:
        parameter = starts[name] * (1 + _STEP * NODES)
        problems = [_with(case.problem, name, value) for value in parameter.tolist()]
        values, derivatives, errors = np.array([_at(case, each, name) for each in problems]).T
        source = "[fit(p)['log_likelihood'] for p in problems]"
        if np.isnan(values).any():
            expected = [Expected(each, case.standard) for each in problems]
            values = np.array([each.proved("log_likelihood", case.Z).lower for each in expected])
            source = array_source(values)
        share = case.standard.tolerance + case.standard.rounding * case.expected.cholesky.condition
        yield Path(name, problems, parameter, values, derivatives, errors.max(), share, source)


def _at(case: PosedProcess, problem: PosteriorProblem, name: str) -> tuple[float, float, float]:
    """The likelihood, or NaN if it is not given; its derivative; and the likelihood's allowance."""
    allowance = Expected(problem, case.standard).estimated("log_likelihood", case.Z).allowance
    fitted = case.fitted(problem)
    value = ask(fitted, "log_likelihood", case.Z) if "log_likelihood" in fitted else np.nan
    setup = [f"problem = {problem_source(problem)}"]
    call = Call("fit's gradient", f"fit(problem)['gradient'][{name!r}]", setup)
    return float(value), float(call.numbers((), lambda: fitted["gradient"][name])), float(allowance)


def _parameters(problem: PosteriorProblem) -> dict[str, float]:
    """The noise, and the kernel's real parameters whose names occur once in it."""
    found = [*_declared(problem.kernel), ("noise", problem.noise)]
    names = [name for name, _ in found]
    return {
        name: value
        for name, value in found
        if isinstance(value, float) and np.isfinite(value) and names.count(name) == 1
    }


def _declared(kernel: Kernel) -> Iterator[tuple[str, Any]]:
    for name, value in kernel.parameter_values().items():
        yield from _declared(value) if isinstance(value, Kernel) else [(name, value)]


def _with(problem: PosteriorProblem, name: str, value: float) -> PosteriorProblem:
    def changed(kernel: Kernel) -> Kernel:
        values = kernel.parameter_values()
        changes = {key: changed(part) for key, part in values.items() if isinstance(part, Kernel)}
        if name in values:
            return kernel.with_parameters({**changes, name: value})
        return kernel.with_parameters(changes) if changes else kernel

    if name == "noise":
        return replace(problem, noise=value)
    return replace(problem, kernel=changed(problem.kernel))
