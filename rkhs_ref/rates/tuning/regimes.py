"""Splitting the assumptions into regimes, each with one checked proof."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from rkhs_ref.core.errors import TooComplexError
from rkhs_ref.core.signs.facts import NON_NEGATIVE, POSITIVE, ZERO, Fact
from rkhs_ref.core.signs.ratio import Vector
from rkhs_ref.core.signs.region import Region
from rkhs_ref.rates.tuning.elimination import in_parts, sign_in
from rkhs_ref.rates.tuning.program import Program
from rkhs_ref.rates.tuning.proof import Proof, claims, unproved
from rkhs_ref.rates.tuning.proposal import Failure, has_room, propose

MAX_REGIMES = 32


@dataclass(frozen=True)
class Piece:
    region: Region
    proof: Proof
    # The part of the region in which the search found it.
    origin: Region


def split(
    programs: Sequence[Program], whole: Region
) -> tuple[list[Piece], tuple[Region, Failure] | None]:
    """The regimes, and a region with no answer if there is one. That region ends the search."""
    pieces: list[Piece] = []
    failure = None

    def solve(part: Region) -> tuple[Proof, list[Fact]] | Failure:
        proof = propose(programs, part)
        if isinstance(proof, Failure):
            return proof
        needs: list[Fact] = []
        for _, claim in claims(programs, proof):
            needs += (
                [claim]
                if isinstance(claim, Fact)
                else _slack_conditions(claim, part, whole.given(*needs))
            )
        return proof, needs

    def known(part: Region) -> bool:
        return any(all(map(part.implies, piece.region.conditions)) for piece in pieces)

    for part, solved in in_parts(whole, solve, known):
        if isinstance(solved, Failure):
            failure = failure or (part, solved)
        elif piece := _checked(programs, whole, part, *solved):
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
    programs: Sequence[Program], whole: Region, part: Region, proof: Proof, needs: list[Fact]
) -> Piece | None:
    """None if the proof holds nowhere, so that it was found for an empty part."""
    region = whole
    for fact in needs:
        if not region.admits(fact):
            if whole.assumptions.solvable(part.conditions):
                raise AssertionError("the search's proof fails where it was found")
            return None
        region = region.given(fact)
    # The last is for a proof that holds beyond the part in which its limits leave room.
    for widest in (shortened(region), region, region.given(*part.conditions)):
        requirement = unproved(programs, proof, widest)
        # The point inside the limits may differ across a regime, so it is checked part by part.
        rooms = in_parts(widest, partial(has_room, programs[proof.case], proof.optimum))
        if requirement is None and all(room for _, room in rooms):
            return Piece(widest, proof, part)
    requirement = requirement or "the limits leave room"
    raise TooComplexError(f"a tuning was found, but it could not be proved that {requirement}")


def _same(left: Piece, right: Piece) -> bool:
    return left.proof == right.proof and left.region.conditions == right.region.conditions
