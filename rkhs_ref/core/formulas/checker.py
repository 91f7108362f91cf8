"""The checker of derivations, and of points that show a formula to be no kernel."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from rkhs_ref.core.decision import Decision
from rkhs_ref.core.errors import TooComplexError
from rkhs_ref.core.formulas import algebraic_rules, analytic_rules
from rkhs_ref.core.formulas.reading import Condition
from rkhs_ref.core.formulas.scope import Scope
from rkhs_ref.core.formulas.setting import Setting
from rkhs_ref.core.formulas.steps import RULES, Check, Claim, Kind, RejectedError, Step
from rkhs_ref.core.formulas.terms import Term

# Importing them fills RULES.
_RULE_MODULES = (algebraic_rules, analytic_rules)


@dataclass(frozen=True, eq=False)
class Line:
    """A step that was confirmed."""

    rule: str
    claim: Claim
    # The claim's term as the rule builds it.
    built: Term
    premises: tuple["Line", ...]
    given: tuple[Term, ...]
    conditions: tuple[Condition, ...]
    setting: Setting


@dataclass(frozen=True)
class KernelProof(Decision):
    last: Line


class Checker:
    def __init__(self, check: type[Check] = Check) -> None:
        self._check = check
        self._lines: dict[tuple[Step, Scope], Line] = {}

    def line(self, step: Step, scope: Scope) -> Line:
        """Raises `RejectedError` unless the step and all that it rests on follow."""
        if (step, scope) not in self._lines:
            check, premises, claim = self.conclusion(step, scope)
            with _rejecting():
                check.require_equal(step.term, claim.term)
            stated, confirmed = claim._replace(term=step.term), tuple(check.confirmed)
            line = Line(
                step.rule, stated, claim.term, premises, step.given, confirmed, scope.setting
            )
            self._lines[step, scope] = line
        return self._lines[step, scope]

    def conclusion(self, step: Step, scope: Scope) -> tuple[Check, tuple[Line, ...], Claim]:
        """What the step's rule concludes, whatever the step's own term is."""
        with _rejecting():
            conclude, _, moves_to = RULES[step.rule]
            if bool(moves_to) != (step.domain is not None):
                raise RejectedError("a step has a domain exactly if its rule moves the points")
            inner = scope
            if step.domain is not None:
                if step.domain.surface:
                    raise RejectedError("a premise cannot be moved to a surface")
                inner = scope.on(step.domain, 1 if moves_to == "line" else scope.setting.dimension)
            premises = tuple(self.line(premise, inner) for premise in step.premises)
            check = self._check(scope, inner)
            return check, premises, conclude(check, [line.claim for line in premises], step.given)


def check_derivation(term: Term, setting: Setting, last: Step) -> KernelProof:
    """That the term is defined and a kernel throughout the setting. Else `RejectedError`."""
    line = Checker().line(last, Scope(setting))
    if line.claim.of_kind(Kind.KERNEL) != term:
        raise RejectedError("the derivation is about another formula", line.claim.term)
    return KernelProof(True, "exact", line)


@contextmanager
def _rejecting() -> Iterator[None]:
    """A step with the wrong number of parts, or an unknown name, is rejected like any other."""
    try:
        yield
    except TooComplexError as error:
        raise RejectedError(str(error)) from None
    except (ArithmeticError, LookupError, ValueError) as error:
        raise RejectedError(f"the step is malformed: {error}") from error
