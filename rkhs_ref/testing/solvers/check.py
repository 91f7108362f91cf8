"""`check_solver`: pose problems, judge the answers, shrink and diagnose the wrong ones."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from rkhs_ref.core import inputs
from rkhs_ref.core.errors import InputError
from rkhs_ref.core.kernels.base import Kernel
from rkhs_ref.core.kernels.dot_product import Linear, Polynomial
from rkhs_ref.core.kernels.radial import Gaussian
from rkhs_ref.core.losses import Absolute, Loss
from rkhs_ref.core.problem import Problem
from rkhs_ref.oracle.precomputed import Precomputed
from rkhs_ref.testing.engine.case import Finding, Violation
from rkhs_ref.testing.engine.options import (
    MAX_DIMENSION,
    checked_seed,
    require_function,
    several,
    whole_numbers,
)
from rkhs_ref.testing.engine.report import Report
from rkhs_ref.testing.engine.search import CALL_RULES, Search, lists_checks
from rkhs_ref.testing.solvers.answers import Coefficients, ask
from rkhs_ref.testing.solvers.case import Posed
from rkhs_ref.testing.solvers.diagnosis import Diagnosis, Solved, diagnose
from rkhs_ref.testing.solvers.oracle import Oracle, Refutation
from rkhs_ref.testing.solvers.problems import FAMILIES, Scope

KERNELS = (Gaussian(), Linear(), Polynomial(2))
SIZES = (1, 2, 3, 5, 8, 13, 30, 60, 130, 260)
LAMS = (1e-5, 1e-4, 1e-3, 1e-2, 1e-1, 1.0, 10.0, 1e3)
MAX_SIZE = 5000
_SHRINK_ATTEMPTS = 60


def solver_checks() -> list[str]:
    return [*CALL_RULES, *FAMILIES]


@lists_checks(lambda _: solver_checks())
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
        [_kernel(item) for item in several("kernels", kernels, "[Gaussian(sigma=1.0)]")],
        loss,
        inputs.flag("intercept", intercept),
        inputs.flag("weights", weights),
        whole_numbers("sizes", sizes, MAX_SIZE),
        sorted(inputs.positive("An entry of lams", lam) for lam in several("lams", lams, "[0.1]")),
        whole_numbers("dims", dims, MAX_DIMENSION),
        checked_seed(seed),
    )
    absolute = None if atol is None else inputs.non_negative("atol", atol)
    rtol, search = (
        inputs.positive("rtol", rtol),
        Search[Posed](attempts=_SHRINK_ATTEMPTS, keep=0.75),
    )
    answers = _Answers(fit)
    for check, family in FAMILIES.items():
        lack = scope.lacks(family)
        oracles = (Oracle(problem, rtol, absolute) for problem in scope.problems(check))
        cases = (Posed(scope, oracle) for oracle in oracles if oracle.is_fair)
        search.results[check] = lack or answers.judge(search, check, cases)
    if not (search.judged or search.broken):
        raise InputError(
            "no problem with these kernels, sizes, lams and dims can be solved to "
            f"rtol={rtol:g} in float64; raise rtol or lams"
        )
    return search.report(hints=lambda check, _: answers.hints.get(check, ()))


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
class _Answers:
    """What a solver has answered so far, which tells one fault from another."""

    fit: Callable[[Problem], Any]
    # The right answers, with which a diagnosis must agree too, and one check's wrong ones.
    right: list[Solved] = field(default_factory=list)
    wrong: list[tuple[Refutation, Solved]] = field(default_factory=list)
    # The largest relative excess on ordinary problems.
    ordinary_miss: float = 0.0
    # Both by the check that found them.
    diagnoses: dict[str, Diagnosis] = field(default_factory=dict)
    hints: dict[str, list[str]] = field(default_factory=dict)

    def optimal(self, check: str, case: Posed) -> Violation | None:
        answer = ask(self.fit, case.oracle.problem)
        if not (refutation := case.oracle.refute(answer)):
            self.right.append((case.oracle, answer))
            return None
        self.wrong.append((refutation, (case.oracle, answer)))
        message = f"the answer is not optimal {FAMILIES[check].where}"
        return Violation(refutation.severity, message, refutation.observed, refutation.lines)

    def judge(
        self, search: Search[Posed], check: str, cases: Iterable[Posed]
    ) -> Finding[Posed] | str | None:
        """The worst wrong answer, unless an earlier failure already says what is wrong."""
        before, self.wrong = search.judged, []
        findings = list(
            filter(None, map(partial(search.attempt, partial(self.optimal, check)), cases))
        )
        if not findings:
            return (
                None
                if search.judged > before
                else "no problem of this kind was both fair and answered"
            )
        for earlier, known in self.diagnoses.items():
            if all(known.explains(*case) for _, case in self.wrong):
                return f"the fault is the one that {earlier} shows"
        miss, worst = max((one.relative, index) for index, (one, _) in enumerate(self.wrong))
        if miss <= 10 * self.ordinary_miss:
            return "the answers are wrong, but not much more so than optimality shows"
        # Small problems rule a diagnosis out soonest.
        misses = sorted((case for _, case in self.wrong), key=lambda case: len(case[0].problem.y))
        if diagnosis := diagnose([*misses, *self.right[::-3]], min(miss, 1.0) / 1000):
            self.diagnoses[check], self.hints[check] = diagnosis, [f"The solver {diagnosis.text}."]
            return findings[worst]
        if check == "optimality":
            self.ordinary_miss = miss
        if miss < 0.03 and isinstance(self.wrong[worst][1][1], Coefficients):
            self.hints[check] = [
                f"The worst answer of this kind is off by {miss:.1e} of J*. An early stop, added "
                "jitter or float32 could do that; if it is by design, raise rtol."
            ]
        return findings[worst]
