"""A derivation as the search proposes it, and what a rule has at hand to check one step."""

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import Enum
from typing import NamedTuple, TypeAlias

from rkhs_ref.core.formulas.reading import Condition, read_conditions
from rkhs_ref.core.formulas.scope import Scope
from rkhs_ref.core.formulas.setting import Domain
from rkhs_ref.core.formulas.terms import ZERO, Term


@dataclass(frozen=True, eq=False)
class Step:
    """Says that `term` equals what the rule makes of the premises and the given terms."""

    rule: str
    term: Term
    premises: tuple["Step", ...] = ()
    given: tuple[Term, ...] = ()
    # Where the premises hold, for a rule that moves the points.
    domain: Domain | None = None


class Kind(Enum):
    """Each is a property of a symmetric function."""

    KERNEL = "a kernel"
    # Σ vᵢvⱼ·ψ(xᵢ, xⱼ) ≤ 0 whenever Σ vᵢ = 0.
    NEGATIVE = "conditionally negative"
    # ‖φ(x) − φ(y)‖² for some map φ into a space of at most `dimension` dimensions.
    DISTANCE = "a squared distance"


class Claim(NamedTuple):
    kind: Kind
    term: Term
    dimension: Term = ZERO

    def of_kind(self, kind: Kind) -> Term:
        """The term, which a rule needs to be of this kind."""
        if kind != self.kind and (kind, self.kind) != (Kind.NEGATIVE, Kind.DISTANCE):
            raise RejectedError(f"a premise must be {kind.value}")
        return self.term


class RejectedError(Exception):
    """A step does not follow. `about` is the condition or the part that was not confirmed."""

    def __init__(self, reason: str, about: Condition | Term | None = None) -> None:
        super().__init__(reason)
        self.about = about


@dataclass
class Check:
    """The side conditions of one step, confirmed as the rule asks for them."""

    scope: Scope
    # That of the premises.
    inner: Scope
    confirmed: list[Condition] = field(default_factory=list)

    def require(self, text: str, scope: Scope | None = None, **values: Term) -> None:
        for condition in read_conditions(text, **values):
            self.confirm(condition, scope)

    def confirm(self, condition: Condition, scope: Scope | None = None) -> None:
        if not (scope or self.scope).holds(condition):
            raise RejectedError("a condition is not confirmed", condition)
        self.confirmed.append(condition)

    def defined(self, term: Term, scope: Scope | None = None, on: str = "xy") -> Term:
        """The term, which must be defined everywhere and depend only on the points in `on`."""
        if not term.points <= set(on):
            raise RejectedError("a part depends on a point that it must not", term)
        if (part := (scope or self.scope).undefined_part(term)) is not None:
            raise RejectedError("a part is not shown to be defined", part)
        return term

    def constant(self, term: Term) -> Term:
        return self.defined(term, on="")

    def require_equal(self, left: Term, right: Term, scope: Scope | None = None) -> None:
        if not (scope or self.scope).equal(self.defined(left, scope), self.defined(right, scope)):
            raise RejectedError("an identity is not confirmed", Condition(left, "==", right))


Given: TypeAlias = tuple[Term, ...]
Conclude: TypeAlias = Callable[[Check, list[Claim], Given], Claim]


class Rule(NamedTuple):
    conclude: Conclude
    # Why it holds, in a few words.
    reason: str
    # Whether its premises are about the line, or about another domain in the same dimension.
    moves_to: str = ""


RULES: dict[str, Rule] = {}


def rule(name: str, reason: str, moves_to: str = "") -> Callable[[Conclude], Conclude]:
    def register(conclude: Conclude) -> Conclude:
        RULES[name] = Rule(conclude, reason, moves_to)
        return conclude

    return register
