"""`check_posterior`: pose Gaussian processes, judge the answers, shrink and diagnose."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain, islice
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from rkhs_ref.core import inputs
from rkhs_ref.core.errors import InputError
from rkhs_ref.core.kernels.base import Kernel
from rkhs_ref.core.kernels.dot_product import Linear, Polynomial
from rkhs_ref.core.kernels.radial import Gaussian, Matern
from rkhs_ref.core.observations import Trend, checked_trend
from rkhs_ref.testing.engine import options
from rkhs_ref.testing.engine.calling import UnjudgedError
from rkhs_ref.testing.engine.case import Finding, Rule, Stage
from rkhs_ref.testing.engine.report import Report
from rkhs_ref.testing.engine.samples import kernels_on_points
from rkhs_ref.testing.engine.search import CALL_RULES, Search, lists_checks
from rkhs_ref.testing.posteriors import rules, samples
from rkhs_ref.testing.posteriors.case import PosedProcess, ask
from rkhs_ref.testing.posteriors.diagnosis import diagnose
from rkhs_ref.testing.posteriors.expected import QUANTITIES, Standard
from rkhs_ref.testing.posteriors.families import FAMILIES, ProcessScope
from rkhs_ref.testing.posteriors.gradients import gradient_hints, right_gradient
from rkhs_ref.testing.posteriors.problem import CONVENTIONS, Conventions, PosteriorProblem

KERNELS = (Gaussian(1.5), 3.0 * Matern(2.5, 0.75), Polynomial(2), Linear() + Gaussian(0.5))
# gpytorch, for one, changes its algorithm past 512, 800 and 2,000 rows.
SIZES = (1, 2, 3, 5, 12, 40, 130, 1100, 2100)
NOISES = (1e-10, 1e-7, 1e-5, 0.01, 0.25, 4.0, 1e4)
MAX_SIZE = 5000
_SHRINK_ATTEMPTS = 150
# How many ordinary cases a gradient is integrated on, and a diagnosis must agree with.
_FEW_CASES = 8

_VALUES = {key.replace("_", "-"): key for key in QUANTITIES}
_SPECIAL = [family for family in FAMILIES if family != "ordinary"]
CHECKS = [*_VALUES, *_SPECIAL, *rules.CONSISTENCY, "test-points", "samples", "gradient"]


@lists_checks(lambda _: [*CALL_RULES, *CHECKS])
def check_posterior(
    fit: Callable[[PosteriorProblem], Any],
    kernels: Sequence[Kernel] | None = None,
    *,
    conventions: Sequence[str] = (),
    jitter: float = 0.0,
    trend: Trend = None,
    noise_per_row: bool = False,
    sparse: bool = False,
    tolerance: float = 0.0,
    sizes: Sequence[int] = SIZES,
    noises: Sequence[float] = NOISES,
    dims: Sequence[int] = (1, 2, 3),
    dtype: DTypeLike | None = None,
    seed: int = 0,
) -> Report:
    """Search for a Gaussian process whose posterior `fit` gets wrong by more than rounding.

    fit(problem) reads `.kernel`, `.X`, `.y` and `.noise`, and returns a dict with any of "mean",
    "variance" and "covariance" (functions of Z), "log_likelihood", "samples" (a function of Z and
    a count) and "gradient" (the likelihood's, by the name of the parameter). `dtype` defaults to
    the type of its answers. A `sparse` model must put its inducing points at `problem.X`.
    """
    options.require_function("fit", fit, "fit(problem)")
    levels = [
        inputs.non_negative("An entry of noises", x)
        for x in options.several("noises", noises, "[0.1]")
    ]
    scope = ProcessScope(
        kernels_on_points(KERNELS if kernels is None else kernels),
        options.whole_numbers("sizes", sizes, MAX_SIZE),
        sorted(set(levels)),
        options.whole_numbers("dims", dims, options.MAX_DIMENSION),
        checked_trend(trend),
        inputs.flag("noise_per_row", noise_per_row),
        options.checked_seed(seed),
    )
    standard = Standard(
        Conventions(_names(conventions), inputs.non_negative("jitter", jitter)),
        options.float_type(np.float64 if dtype is None else dtype),
        inputs.non_negative("tolerance", tolerance),
        inputs.flag("sparse", sparse),
    )
    run = _Run(fit, scope, standard)
    if dtype is None and run.answers_in_float32():
        run = _Run(fit, scope, replace(standard, dtype=np.dtype(np.float32)))
    return run.report()


def _names(conventions: Sequence[str]) -> frozenset[str]:
    is_list = isinstance(conventions, Iterable) and not isinstance(conventions, str)
    names = [*conventions] if is_list else [conventions]
    for name in names:
        if not isinstance(name, str) or name not in CONVENTIONS:
            known = ", ".join(CONVENTIONS)
            raise InputError(f"conventions holds {inputs.shown(name)}, but may hold only {known}")
    return frozenset(map(str, names))


@dataclass
class _Run:
    fit: Callable[[PosteriorProblem], Any]
    scope: ProcessScope
    standard: Standard
    search: Search[PosedProcess] = field(default_factory=lambda: Search(8, _SHRINK_ATTEMPTS))

    def __post_init__(self) -> None:
        self.ordinary = [*self._cases("ordinary", QUANTITIES)]
        if not self.ordinary:
            raise InputError(
                "no problem with these kernels, sizes, noises and dims is well enough conditioned "
                f"for {self.standard.dtype}; raise the noises"
            )
        # Spread over the kernels, noises and smaller sizes.
        self.few = self.ordinary[:: 5 if len(self.ordinary) >= 5 * _FEW_CASES else 1][:_FEW_CASES]

    def answers_in_float32(self) -> bool:
        case = self.ordinary[0]
        with suppress(UnjudgedError):
            fitted = case.fitted()
            return any(ask(fitted, key, case.Z).itemsize < 8 for key in QUANTITIES if key in fitted)
        return False

    def report(self) -> Report:
        for check, key in _VALUES.items():
            self._run(check, [(partial(rules.right_value, key), self.ordinary)], key)
        # A quantity that is wrong on ordinary problems would fail in every family.
        sound = tuple(key for check, key in _VALUES.items() if self.search.results[check] is None)
        for family in _SPECIAL:
            self._run(family, self._stages(family, sound), "right values on ordinary problems")
        near = chain.from_iterable(
            self._cases(family, ("variance", "covariance"))
            for family in ("near-points", "repeats", "tiny-noise")
        )
        cases = [*self.ordinary, *near]
        for check, (rule, needs) in rules.CONSISTENCY.items():
            self._run(check, [(rule, cases)], " and ".join(needs))
        self._run("test-points", [(rules.same_for_other_test_points, self.few)], "function of Z")
        # Two of the points are close, so that their values are strongly correlated.
        close = [replace(c, Z=np.vstack([c.Z[:2], (c.Z[0] * 7 + c.Z[1]) / 8])) for c in self.few]
        self._run("samples", [(samples.right_moments, close[: samples.CASES])], "samples")
        self._run("gradient", [(right_gradient, self.few)], "gradient in a named parameter")
        notes = [f"rounding is allowed for as in {self.standard.dtype}"]
        if self.search.results["samples"] is None:
            notes.append(f"right samples fail with probability below {samples.FALSE_ALARM_RATE:g}")
        return self.search.report(*notes, hints=self._hints)

    def _run(self, check: str, stages: Iterable[Stage[PosedProcess]] | str, needed: str) -> None:
        self.search.run(check, stages)
        if not isinstance(stages, str) and isinstance(self.search.results[check], str):
            self.search.results[check] = f"fit gave no {needed} to judge"

    def _stages(self, family: str, keys: tuple[str, ...]) -> Iterable[Stage[PosedProcess]] | str:
        if reason := self.scope.lacks(family):
            return reason
        if family == "many-test-points":
            keys = tuple(key for key in keys if key in ("mean", "variance"))
        if not keys:
            return "fit gave no right values on ordinary problems"
        rule: Rule[PosedProcess] = partial(rules.right_values, FAMILIES[family].where)
        cases = self._cases(family, keys)
        if (first := next(cases, None)) is None:
            return f"no such problem is well enough conditioned for {self.standard.dtype}"
        cases = chain([first], cases)
        return ((rule, [case]) for case in cases) if family == "large-size" else [(rule, cases)]

    def _cases(self, family: str, keys: tuple[str, ...]) -> Iterator[PosedProcess]:
        drafts = self.scope.drafts(family, self.standard)
        return filter(
            None, (PosedProcess(self.fit, self.standard, *each, keys).if_fair() for each in drafts)
        )

    def _hints(self, check: str, finding: Finding[PosedProcess]) -> list[str]:
        case = finding.case
        with suppress(UnjudgedError):
            if check == "gradient":
                return [*gradient_hints(case)]
            if check == "large-size":
                return [
                    "If it iterates at this size, tighten its stopping rule or pass a tolerance."
                ]
            if check in _VALUES or check in _SPECIAL:
                keys = [_VALUES[check]] if check in _VALUES else case.answered
                wrong = (key for key in keys if rules.right_value(key, case))
                return [hint for key in islice(wrong, 1) for hint in diagnose(key, case, self.few)]
        return []
