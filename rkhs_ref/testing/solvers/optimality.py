"""The checks against the optimum. What the solver has answered so far tells its faults apart."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import partial

from rkhs_ref.testing.engine.case import Finding, Violation
from rkhs_ref.testing.engine.search import Search
from rkhs_ref.testing.solvers import answers
from rkhs_ref.testing.solvers.case import Posed
from rkhs_ref.testing.solvers.diagnosis import Diagnosis, Solved, diagnose
from rkhs_ref.testing.solvers.early import Miss
from rkhs_ref.testing.solvers.estimates import estimate
from rkhs_ref.testing.solvers.problems import FAMILIES
from rkhs_ref.testing.solvers.solver import Solver


@dataclass
class Optimality:
    solver: Solver
    # By check. A diagnosis must agree with the right answers too.
    right: dict[str, list[Solved]] = field(default_factory=dict)
    wrong: dict[str, list[Miss]] = field(default_factory=dict)
    diagnoses: dict[str, Diagnosis] = field(default_factory=dict)
    # The checks whose wrong answers all look like an early stop.
    early: set[str] = field(default_factory=set)

    def judge(
        self, search: Search[Posed], check: str, cases: Iterable[Posed]
    ) -> Finding[Posed] | str | None:
        """The worst wrong answer, unless an earlier failure already says what is wrong."""
        right, wrong = self.right.setdefault(check, []), self.wrong.setdefault(check, [])
        found = map(partial(search.attempt, partial(self._rule, check, right, wrong)), cases)
        if not (findings := list(filter(None, found))):
            return None if right else "no problem of this kind was both fair and answered"
        for earlier, known in self.diagnoses.items():
            if all(known.explains(miss.oracle, miss.answer) for miss in wrong):
                return f"the fault is the one that {earlier} shows"
        if self._stops_early(check):
            self.early.add(check)
        worst = max(wrong, key=lambda miss: miss.relative)
        ordinary = max((miss.relative for miss in self.wrong.get("optimality", ())), default=0)
        like_ordinary = check != "optimality" and "optimality" not in self.diagnoses
        # An early stop on ordinary problems excuses no wrong answer on others.
        like_ordinary &= check in self.early or "optimality" not in self.early
        if like_ordinary and worst.relative <= 10 * ordinary:
            return "the answers are wrong, but not much more so than optimality shows"
        # Small problems rule a diagnosis out soonest.
        misses = [miss[:2] for miss in sorted(wrong, key=lambda miss: len(miss.oracle.problem.y))]
        evidence = [*misses, *[one for some in self.right.values() for one in some][::-3]]
        rtol = min(worst.relative, 1.0) / 1000
        if diagnosis := diagnose(evidence, rtol) or estimate(worst[:2], evidence, rtol):
            self.diagnoses[check] = diagnosis
            self.early.discard(check)
        finding = max(findings, key=lambda finding: finding.violation.severity)
        # What shrinking meets is no evidence.
        unrecorded = partial(self._rule, check, [], [])
        return Finding(unrecorded, finding.case, finding.violation)

    def _rule(
        self, check: str, right: list[Solved], wrong: list[Miss], case: Posed
    ) -> Violation | None:
        misses = {}
        for target, solved in enumerate(zip(case.oracles, self.solver.ask(case), strict=True)):
            if refutation := solved[0].refute(solved[1]):
                misses[target] = refutation
                wrong.append(Miss(*solved, refutation))
            else:
                right.append(solved)
        if not misses:
            return None
        target = max(misses, key=lambda target: misses[target].severity)
        observed, lines = misses[target].observed, misses[target].lines
        if case.is_joint:
            observed = {"target": f"y[:, {target}]"} | observed
            select = f"fit, problem = one_target(fit, problem, {target})"
            lines = [f"from {answers.__name__} import one_target", select, *lines]
        message = f"the answer is not optimal {FAMILIES[check].where}"
        return Violation(misses[target].severity, message, observed, lines)

    def _stops_early(self, check: str) -> bool:
        """Every miss is slight, and it is no surprise: these problems are slow, or all are."""
        misses = self.wrong[check]
        is_wrong = check != "optimality" and self.wrong["optimality"] and not self.early
        if is_wrong or not all(miss.is_near for miss in misses):
            return False
        if FAMILIES[check].is_slow or "optimality" in self.early:
            return True
        trace = max(miss.refutation.excess for miss in misses) / 1000
        ordinary = self.right.get("optimality", ())
        return any(oracle.at(0.0, trace).refute(answer) for oracle, answer in ordinary)
