"""Running every check of a solver, and wording what was found."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from rkhs_ref.core.errors import InputError
from rkhs_ref.testing.engine.case import Finding
from rkhs_ref.testing.engine.report import Failure
from rkhs_ref.testing.engine.search import CALL_RULES, Search
from rkhs_ref.testing.engine.text import counted
from rkhs_ref.testing.solvers import laws
from rkhs_ref.testing.solvers.case import Posed
from rkhs_ref.testing.solvers.early import reached
from rkhs_ref.testing.solvers.hard import HARD, hard_cases, survives
from rkhs_ref.testing.solvers.optimality import Optimality
from rkhs_ref.testing.solvers.problems import FAMILIES
from rkhs_ref.testing.solvers.report import SolverReport
from rkhs_ref.testing.solvers.scope import Scope
from rkhs_ref.testing.solvers.solver import Solver

_LAWS = {
    "weights-as-repeats": (laws.REPEATS, laws.weights_are_repeats, laws.has_whole_weights),
    "polynomial-targets": (
        laws.POLYNOMIALS,
        laws.reproduces_polynomials,
        laws.has_polynomial_targets,
    ),
}
CHECKS = (*CALL_RULES, *FAMILIES, *_LAWS, *HARD, "time-limit")
_SHRINK_ATTEMPTS = 60
_SHOWN_REASONS = 3


def examine(solver: Solver, scope: Scope, hard_lams: Sequence[float]) -> SolverReport:
    search, optimality = Search[Posed](attempts=_SHRINK_ATTEMPTS, keep=0.75), Optimality(solver)
    for check, family in FAMILIES.items():
        is_joint = "targets" in family.needs
        posed = (
            Posed(scope, one, Posed.is_fair, is_joint) for one in family.problems(scope, check)
        )
        cases = solver.until_a_stall(filter(Posed.is_fair, posed))
        lack = scope.lacks(["reference", *family.needs])
        search.results[check] = lack or optimality.judge(search, check, cases)
    if scope.reference and not solver.asked:
        raise InputError(
            "no problem with these kernels, sizes, lams and dims can be solved to "
            f"rtol={scope.tolerance.rtol:g} in {scope.tolerance.precision.name}; raise rtol or lams"
        )
    # Wrong answers would only fail again below, and less clearly.
    wrong = [check for check in _failed(search) if check not in optimality.early]
    for check, (family, law, admits) in _LAWS.items():
        posed = (Posed(scope, one, admits) for one in family.problems(scope, check))
        stage = partial(law, solver), solver.until_a_stall(filter(admits, posed))
        known = {"optimality", *family.needs}.intersection(wrong)
        search.run(check, scope.lacks(family.needs) or _already(known) or [stage])
    for check in HARD:
        cases = solver.until_a_stall(hard_cases(replace(scope, lams=hard_lams), check))
        known = {"optimality"}.intersection(wrong)
        search.run(check, _already(known) or [(partial(survives, solver, check), cases)])
    search.results["time-limit"] = solver.time_limit()
    if (declined := solver.declined.total()) == solver.asked:
        raise InputError(f"fit answered no problem: {_declining(solver)}")
    return _report(search, optimality, scope, declined)


def _report(
    search: Search[Posed], optimality: Optimality, scope: Scope, declined: int
) -> SolverReport:
    notes = [_declining(optimality.solver)] if declined else []
    options, early = None, optimality.early
    if early:
        misses = [miss for check in early for miss in optimality.wrong[check]]
        answers = [miss[:2] for miss in misses]
        answers += [one for some in optimality.right.values() for one in some]
        options = reached(misses, answers, scope.tolerance)

    def worded(failure: Failure) -> Failure:
        if diagnosis := optimality.diagnoses.get(failure.check):
            return replace(failure, hints=(f"The solver {diagnosis.text}.",))
        if not options or failure.check not in early:
            return failure
        tolerance = ", ".join(f"{name}={value:g}" for name, value in options.items())
        hint = (
            "This looks like an early stop, or lower precision, and not a wrong method: no "
            f"misreading of the problem explains the answers, and they reach {tolerance}."
        )
        message = f"the solver stops early {FAMILIES[failure.check].where}"
        return replace(failure, message=message, hints=(hint,))

    optimality.solver.hurry()
    found = search.report(*notes)
    failures = tuple(map(worded, found.failures))
    return SolverReport(failures, found.passed, found.skipped, found.notes, declined, options)


def _failed(search: Search[Posed]) -> list[str]:
    return [check for check, result in search.results.items() if isinstance(result, Finding)]


def _already(checks: set[str]) -> str | None:
    return f"{min(checks)} already shows wrong answers" if checks else None


def _declining(solver: Solver) -> str:
    text = f"it declined {solver.declined.total()} of {counted(solver.asked, 'problem')}"
    reasons = [f"{why!r} ({count})" for why, count in solver.declined.most_common() if why]
    return f"{text}: {', '.join(reasons[:_SHOWN_REASONS])}" if reasons else text
