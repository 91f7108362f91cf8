"""Splitting the assumptions into regimes, each with one checked balance."""

from dataclasses import dataclass

from rkhs_ref.core.errors import TooComplexError
from rkhs_ref.core.signs.facts import NON_NEGATIVE, POSITIVE, ZERO, Fact
from rkhs_ref.core.signs.ratio import Vector
from rkhs_ref.core.signs.region import Region
from rkhs_ref.rates.tuning.elimination import cases, sign_in
from rkhs_ref.rates.tuning.program import Balance, Program, sign_facts, slacks, unproved
from rkhs_ref.rates.tuning.search import search

MAX_REGIMES = 32


@dataclass(frozen=True)
class Piece:
    region: Region
    balance: Balance
    # The part of the region in which the search found it.
    case: Region


def split(program: Program, whole: Region) -> tuple[list[Piece], Region | None]:
    """The regimes, and a case that has no minimum if there is one. That case ends the search."""
    pieces: list[Piece] = []
    failure = None

    def solve(case: Region) -> tuple[Balance, list[Fact]] | None:
        if (balance := search(program, case)) is None:
            return None
        needs = [fact for _, fact in sign_facts(program, balance)]
        for slack in slacks(program, balance):
            needs += _slack_conditions(slack, case, whole.given(*needs))
        return balance, needs

    def known(case: Region) -> bool:
        return any(all(map(case.implies, piece.region.conditions)) for piece in pieces)

    for case, solved in cases(whole, solve, known):
        if solved is None:
            failure = failure or case
        elif piece := _checked(program, whole, case, *solved):
            pieces += [] if any(_same(piece, other) for other in pieces) else [piece]
        if failure and pieces:
            return pieces, failure
        if len(pieces) > MAX_REGIMES:
            raise TooComplexError(f"the bound has over {MAX_REGIMES} regimes; add assumptions")
    pieces.sort(key=lambda piece: piece.region.is_thin)
    for piece in pieces[::-1]:
        others = [other for other in pieces if other is not piece]
        if piece.region.is_covered_by([other.region.conditions for other in others]):
            pieces = others
    return pieces, failure


def shortened(region: Region) -> Region:
    """The same region, with products split and without the conditions that others imply."""
    factored = (part for fact in region.conditions for part in _by_factor(region, fact))
    kept = list(Region(region.assumptions).given(*factored).conditions)
    for fact in sorted(kept, key=lambda fact: -len(fact.key)):
        others = [other for other in kept if other != fact]
        if Region(region.assumptions, tuple(others)).implies(fact):
            kept = others
    return Region(region.assumptions, tuple(kept))


def _by_factor(region: Region, fact: Fact) -> list[Fact]:
    """The fact, with each factor that keeps one sign on the region stated apart."""
    parts = []
    for factor, count in fact.poly.factor()[1]:
        for sign in (1, -1):
            part = Fact(factor, frozenset({sign}))
            if factor != fact.poly and region.implies(part):
                parts.append(part)
                fact = Fact(fact.poly / (sign * factor) ** count, fact.signs)
                break
    return [*parts, fact]


def _slack_conditions(slack: Vector, case: Region, regime: Region) -> list[Fact]:
    """Conditions that keep the slack at least 0, hold in this case, and are as wide as can be."""
    if not any(slack):
        return []
    first, rest = slack[0], slack[1:]
    if not first:
        return _slack_conditions(rest, case, regime)
    on_tie = regime.given(first.has(ZERO))
    if not any(rest) or not regime.admits(first.has(ZERO)) or on_tie.proves_not_below_zero(rest):
        return [first.has(NON_NEGATIVE)]
    if sign_in(case, first):
        return [first.has(POSITIVE)]
    return [first.has(ZERO), *_slack_conditions(rest, case, on_tie)]


def _checked(
    program: Program, whole: Region, case: Region, balance: Balance, needs: list[Fact]
) -> Piece | None:
    """None if the balance holds nowhere, so that its case was an empty one."""
    region = whole
    for fact in needs:
        if not region.admits(fact):
            if whole.assumptions.solvable(case.conditions):
                raise AssertionError("the search's balance fails in the case that it is for")
            return None
        region = region.given(fact)
    for candidate in (shortened(region), region):
        if (requirement := unproved(program, balance, candidate)) is None:
            return Piece(candidate, balance, case)
    raise TooComplexError(f"a tuning was found, but it could not be proved that {requirement}")


def _same(left: Piece, right: Piece) -> bool:
    return left.balance == right.balance and left.region.conditions == right.region.conditions
