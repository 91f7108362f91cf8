"""`check_solver`: pose problems, judge the answers, shrink and diagnose the wrong ones."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from rkhs_ref.core import inputs
from rkhs_ref.core.errors import InputError
from rkhs_ref.core.kernels.base import Kernel
from rkhs_ref.core.kernels.dot_product import Linear, Polynomial
from rkhs_ref.core.kernels.radial import Gaussian
from rkhs_ref.core.losses import Absolute, Loss
from rkhs_ref.core.problem import Problem
from rkhs_ref.oracle.precomputed import Precomputed
from rkhs_ref.testing.calling import (
    CallError,
    checked_seed,
    listed,
    require_function,
    whole_numbers,
)
from rkhs_ref.testing.kernels.check import MAX_DIMENSION
from rkhs_ref.testing.report import Failure, Report
from rkhs_ref.testing.shrink import Finding, Tables, shrink
from rkhs_ref.testing.solvers.answers import CALL_RULES, Coefficients, ask
from rkhs_ref.testing.solvers.diagnosis import Diagnosis, Solved, diagnose
from rkhs_ref.testing.solvers.oracle import Oracle, Refutation
from rkhs_ref.testing.solvers.problems import FAMILIES, Data, Scope
from rkhs_ref.testing.text import array_source, snippet

KERNELS = (Gaussian(), Linear(), Polynomial(2))
SIZES = (1, 2, 3, 5, 8, 13, 30, 60, 130, 260)
LAMS = (1e-5, 1e-4, 1e-3, 1e-2, 1e-1, 1.0, 10.0, 1e3)
MAX_SIZE = 5000
_SHRINK_ATTEMPTS = 60


def check_solver(
    fit: Callable[[Problem], Any],
    loss: Loss = Absolute(),  # noqa: B008 - losses are immutable
    intercept: bool = False,
    weights: bool = False,
    rtol: float = 1e-6,
    *,
    atol: float | None = None,
    kernels: Sequence[Kernel] = KERNELS,
    sizes: Sequence[int] = SIZES,
    lams: Sequence[float] = LAMS,
    dims: Sequence[int] = (1, 2, 3),
    seed: int = 0,
) -> Report:
    """Search for a problem on which fit(problem) has J − J* > rtol·J* + atol.

    `fit` returns coef, (coef, intercept), or a function predict(Z). `kernels`, `sizes`, `lams` and
    `dims` list what it supports. `atol` defaults to min(rtol·max(1, J(0)), J(0))/100.
    """
    require_function("fit", fit, "fit(problem)")
    inputs.instance("loss", loss, Loss, "Absolute()")
    scope = Scope(
        [_kernel(item) for item in listed("kernels", kernels, "[Gaussian(sigma=1.0)]")],
        loss,
        inputs.flag("intercept", intercept),
        inputs.flag("weights", weights),
        whole_numbers("sizes", sizes, MAX_SIZE),
        sorted(inputs.positive("An entry of lams", lam) for lam in listed("lams", lams, "[0.1]")),
        whole_numbers("dims", dims, MAX_DIMENSION),
        checked_seed(seed),
    )
    absolute = None if atol is None else inputs.non_negative("atol", atol)
    examination = _Examination(fit, scope, inputs.positive("rtol", rtol), absolute)
    with np.errstate(all="ignore"):
        results = {check: examination.run(check) for check in FAMILIES}
        if not examination.posed:
            raise InputError(
                "no problem with these kernels, sizes, lams and dims can be solved to "
                f"rtol={rtol:g} in float64; raise rtol or lams"
            )
        calls = {check: examination.call_failure(check) for check in CALL_RULES}
    return Report.of(calls | results)


def solver_checks() -> list[str]:
    return [*CALL_RULES, *FAMILIES]


def _kernel(item: Any) -> Kernel:
    inputs.instance("An entry of kernels", item, Kernel, "Gaussian(sigma=1.0)")
    if isinstance(item, Precomputed):
        raise InputError(
            "kernels holds a Precomputed, but must hold kernels on points; a solver that takes a "
            "Gram matrix can call problem.kernel(problem.X)"
        )
    kernel: Kernel = item
    return kernel


@dataclass
class _Examination:
    fit: Callable[[Problem], Any]
    scope: Scope
    rtol: float
    atol: float | None
    posed: int = 0
    # For each rule of a call, the first problem on which it was broken.
    broken: dict[str, Finding] = field(default_factory=dict)
    examples: dict[str, Problem] = field(default_factory=dict)
    # Right answers, with which a diagnosis must agree too.
    right: list[Solved] = field(default_factory=list)
    # The largest relative excess on ordinary problems.
    ordinary_miss: float = 0.0
    # By the check that found them.
    diagnoses: dict[str, Diagnosis] = field(default_factory=dict)

    def run(self, check: str) -> Failure | str | None:
        if lack := self.scope.lacks(FAMILIES[check]):
            return lack
        solved: list[Solved] = []
        wrong: list[tuple[Refutation, Solved]] = []
        for problem in self.scope.problems(FAMILIES[check], list(FAMILIES).index(check)):
            if not (oracle := Oracle(problem, self.rtol, self.atol)).is_fair:
                continue
            self.posed += 1
            try:
                solved.append((oracle, ask(self.fit, problem)))
            except CallError as error:
                self.broken.setdefault(error.check, _call_finding(problem, error))
                self.examples.setdefault(error.check, problem)
                continue
            if refutation := oracle.refute(solved[-1][1]):
                wrong.append((refutation, solved[-1]))
            else:
                self.right.append(solved[-1])
        if wrong:
            return self._failure(check, wrong)
        return None if solved else "no problem of this kind was both fair and answered"

    def _failure(self, check: str, wrong: list[tuple[Refutation, Solved]]) -> Failure | str:
        """The worst wrong answer, unless an earlier failure already says what is wrong."""
        refutation, worst = max(wrong, key=lambda pair: pair[0].relative)
        for earlier, known in self.diagnoses.items():
            if all(known.explains(*case) for _, case in wrong):
                return f"the fault is the one that {earlier} shows"
        problem, miss = worst[0].problem, refutation.relative
        if miss <= 10 * self.ordinary_miss:
            return "the answers are wrong, but not much more so than optimality shows"
        # Small problems rule a diagnosis out soonest.
        misses = sorted((case for _, case in wrong), key=lambda case: len(case[0].problem.y))
        diagnosis = diagnose([*misses, *self.right[::-3]], min(miss, 1.0) / 1000)
        if check == "optimality" and not diagnosis:
            self.ordinary_miss = miss
        first = _wrong_finding(check, problem, refutation)
        failure = self._shrunk(first, problem, partial(self._wrong, check))
        if diagnosis:
            self.diagnoses[check] = diagnosis
            return failure.hinting(f"The solver {diagnosis.text}.")
        if miss < 0.03 and isinstance(worst[1], Coefficients):
            return failure.hinting(
                f"The worst answer of this kind is off by {miss:.1e} of J*. An early stop, added "
                "jitter or float32 could do that; if it is by design, raise rtol."
            )
        return failure

    def call_failure(self, check: str) -> Failure | None:
        def test(oracle: Oracle) -> Finding | None:
            try:
                ask(self.fit, oracle.problem)
            except CallError as error:
                return _call_finding(oracle.problem, error) if error.check == check else None
            return None

        if check not in self.broken:
            return None
        return self._shrunk(self.broken[check], self.examples[check], test)

    def _wrong(self, check: str, oracle: Oracle) -> Finding | None:
        try:
            refutation = oracle.refute(ask(self.fit, oracle.problem))
        except CallError:
            return None
        return _wrong_finding(check, oracle.problem, refutation) if refutation else None

    def _shrunk(
        self, first: Finding, like: Problem, test: Callable[[Oracle], Finding | None]
    ) -> Failure:
        def test_table(tables: Tables) -> Finding | None:
            (table,) = tables
            weighted = self.scope.weights and (like.weights != 1).any()
            y = table[:, -1 - weighted]
            shares = table[:, -1] if weighted else np.ones(len(y))
            problem = self.scope.problem(
                like.kernel, like.lam, Data(table[:, : -1 - weighted], y, shares)
            )
            oracle = problem and Oracle(problem, self.rtol, self.atol)
            return test(oracle) if oracle and oracle.is_fair else None

        failure = shrink(first, test_table, _SHRINK_ATTEMPTS, keep=0.75).confirm()
        assert failure is not None
        return failure


def _wrong_finding(check: str, problem: Problem, refutation: Refutation) -> Finding:
    message = f"the answer is not optimal {FAMILIES[check].where}"
    failure = _failure(check, message, problem, refutation.observed, refutation.lines)
    return Finding(_table(problem), refutation.severity, lambda: failure)


def _call_finding(problem: Problem, error: CallError) -> Finding:
    lines = ["ask(fit, problem)  # calls fit, and predict if it returns one"]
    observed = {"fit": error.observed}
    failure = _failure(error.check, f"fit {CALL_RULES[error.check]}", problem, observed, lines)
    return Finding(_table(problem), 1.0, lambda: failure)


def _columns(problem: Problem) -> dict[str, Any]:
    weights = {"weights": problem.weights} if (problem.weights != 1).any() else {}
    return {"X": problem.X, "y": problem.y} | weights


def _table(problem: Problem) -> Tables:
    return (np.column_stack(list(_columns(problem).values())),)


def _failure(
    check: str, message: str, problem: Problem, observed: dict[str, str], lines: list[str]
) -> Failure:
    columns = _columns(problem)
    options = f"lam={problem.lam!r}, loss={problem.loss!r}" + ", intercept=True" * problem.intercept
    options += ", weights=weights" * ("weights" in columns)
    lines = [f"problem = Problem({problem.kernel!r}, X, y, {options})", *lines]
    called = set(re.findall(r"\b(\w+)\(", " ".join(lines)))
    public = {"Problem", "check_solution", *_own_types(problem.kernel), *_own_types(problem.loss)}
    imports = [f"from rkhs_ref import {', '.join(sorted(called & public))}"]
    imports += ["from math import inf"] * ("=inf" in lines[0])
    imports += [f"from {ask.__module__} import ask"] * ("ask" in called)
    source = snippet({name: array_source(value) for name, value in columns.items()}, lines, imports)
    witness = {"kernel": problem.kernel, **columns, "lam": problem.lam}
    return Failure(check, message, witness, observed, source)


def _own_types(value: Kernel | Loss) -> list[str]:
    """The names of this package's classes in a kernel or a loss."""
    names = [type(value).__name__] * type(value).__module__.startswith("rkhs_ref.")
    return names + [name for part in getattr(value, "parts", ()) for name in _own_types(part)]
