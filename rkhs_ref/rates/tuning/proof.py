"""The checker: a tuning reaches a rate, and in every case no tuning does better.

Nothing here knows how a proof was found.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import TypeAlias

from rkhs_ref.core.signs.facts import NON_NEGATIVE, NON_ZERO, POSITIVE, ZERO, Fact
from rkhs_ref.core.signs.ratio import Vector, combination, determinant, minus, scaled
from rkhs_ref.core.signs.region import Region
from rkhs_ref.rates.tuning.program import SCALES, Program

# A fact, or entries from `Program.comparable`.
Claim: TypeAlias = Fact | Vector
Claims: TypeAlias = Iterator[tuple[str, Claim]]
# Between the powers 1/this and this of n, a logarithm has the order of log n. Any number would do.
WIDEST_POWER = 100


@dataclass(frozen=True)
class Floor:
    """A lower bound for one case, split by the side of a pivot on which each log's argument is."""

    pivots: tuple[Vector, ...]
    # The order of the logarithm of each pivot.
    logs: tuple[Vector, ...]
    # For each choice of sides, a weight for each row and then for each side's own limit.
    weights: Mapping[tuple[int, ...], Vector]


@dataclass(frozen=True)
class Proof:
    # The case that holds the tuning, and there the orders of the unknowns and of the logarithms.
    case: int
    optimum: tuple[Vector, ...]
    rate: Vector
    floors: tuple[Floor, ...]


def unproved(programs: Sequence[Program], proof: Proof, region: Region) -> str | None:
    """The first requirement that is not proved throughout the region, or None if all are."""
    return next((need for need, claim in claims(programs, proof) if not holds(region, claim)), None)


def holds(region: Region, claim: Claim) -> bool:
    return region.implies(claim) if isinstance(claim, Fact) else region.proves_not_below_zero(claim)


def claims(programs: Sequence[Program], proof: Proof) -> Claims:
    """Denominators come first, since the sign of a ratio means nothing where it is undefined."""
    program = programs[proof.case]
    vectors = [*proof.optimum, proof.rate]
    for floor in proof.floors:
        vectors += [*floor.pivots, *floor.weights.values()]
    for value in (value for vector in vectors for value in vector if value):
        yield "the orders and the weights are defined", value.is_defined()
    yield "the tuning is in a case of the bound", program.number(program.attainable).has(POSITIVE)
    for case, floor in zip(programs, proof.floors, strict=True):
        for pivot, log in zip(floor.pivots, floor.logs, strict=True):
            yield from log_claims(case, pivot, log)
        for sides in product((1, -1), repeat=len(case.logs)):
            yield from floor_claims(case, floor, sides, proof.rate)
    if pins_optimum(programs, proof):
        # Every weighted row is at its ceiling at any optimum, so a regular system has only one.
        system = [
            (*row[: program.tuned], program.number(int(index < program.terms)))
            for index, row in enumerate(program.rows)
            if proof.floors[0].weights[()][index]
        ]
        yield "the optimum is unique", determinant(system).has(NON_ZERO)
    for row, log in zip(program.logs, proof.optimum[program.tuned :], strict=True):
        yield from log_claims(program, program.order(row, proof.optimum), log)
    for index, slack in enumerate(program.slacks(proof.optimum, proof.rate)):
        yield f"row {index} stays under its ceiling at the optimum", program.comparable(slack)


def pins_optimum(programs: Sequence[Program], proof: Proof) -> bool:
    """Whether the weighted rows of a plain sum are as many as the unknowns, and so may fix them."""
    if len(programs) > 1 or programs[0].logs:
        return False
    return sum(map(bool, proof.floors[0].weights[()])) == programs[0].tuned + 1


def log_claims(program: Program, argument: Vector, log: Vector) -> Claims:
    """What gives Λ(argument) the order `log`, that of log n, log log n, a kept Λ(P) or 1."""
    need, kept = "a logarithm has the order given for it", argument[SCALES:]
    for scale, inside in program.kept_logs.items():
        if log == program.unit(scale):
            # Λ(P^q·Λ(P)^r) has the order of Λ(P) if q > 0. P was scaled to have an entry of ±1.
            first = next(index for index, entry in enumerate(inside) if entry.number())
            power = argument[first] / inside[first]
            yield need, power.has(POSITIVE)
            rest = enumerate(minus(argument, scaled(power, inside)))
            yield from ((need, entry.has(ZERO)) for index, entry in rest if index != scale)
            return
    if log == program.unit(1):
        yield need, argument[0].has(POSITIVE)
        if any(kept):
            (share,) = combination(kept, [(size,) for size in program.sizes[SCALES:]])
            power, widest = argument[0] + share, program.number(WIDEST_POWER)
            yield need, (widest * power - argument[0]).has(NON_NEGATIVE)
            yield need, (widest * argument[0] - power).has(NON_NEGATIVE)
    elif log == program.unit(2):
        yield from ((need, entry.has(ZERO)) for entry in (argument[0], *kept))
        yield need, argument[1].has(POSITIVE)
    else:
        yield from ((need, entry.has(ZERO)) for entry in log)
        yield need, program.comparable(scaled(program.number(-1), argument))


def weighted_row(program: Program, floor: Floor, sides: tuple[int, ...]) -> Vector:
    limits = (program.side(log, floor.pivots[log], side) for log, side in enumerate(sides))
    return combination(floor.weights[sides], [*program.rows, *limits])


def floor_claims(program: Program, floor: Floor, sides: tuple[int, ...], rate: Vector) -> Claims:
    """What makes the weights prove that the bound has at least the order of the rate.

    For wᵢ > 0 that sum to 1 over the terms, AM–GM gives Σ Tᵢ ≥ Π (Tᵢ/wᵢ)^wᵢ, and a factor Gʷ with
    G ≤ 1 can only lower the right side. If the unknowns cancel in that product, it has one order
    whatever the tuning. With no weight on a term, too large a product shows the case to be empty.

    The product is taken with each logarithm at its pivot. Moving M by a factor r ≥ 1 moves Λ(M)
    the same way by a factor of at most 1 + log r. That is harmless if it raises the product, and
    also if the side's limit has a weight w, since the product then has a factor rʷ to spare.
    """
    weights = floor.weights[sides]
    for weight in filter(None, weights):
        yield "the weights are positive", weight.has(POSITIVE)
    row = weighted_row(program, floor, sides)
    for exponent in row[: program.tuned]:
        yield "the tuned parameters cancel", exponent.has(ZERO)
    for log, side in enumerate(sides):
        # Below a bounded pivot Λ stays between two constants.
        if not weights[len(program.rows) + log] and (side > 0 or any(floor.logs[log])):
            exponent = row[program.tuned + log] * program.number(side)
            yield "a logarithm cannot lower the product", exponent.has(NON_NEGATIVE)
    order = program.frozen(row, floor.logs)[program.tuned :]
    if shares := [weight for weight in weights[: program.terms] if weight]:
        yield "the weights sum to 1", sum(shares, program.number(-1)).has(ZERO)
        yield "the product has the order of the rate", program.comparable(minus(order, rate))
    else:
        tends_to_zero = any(weights[index] for index in program.vanishing)
        yield "the limits of a case conflict", program.comparable(order, strictly=not tends_to_zero)


def room_claims(program: Program, optimum: Sequence[Vector], inside: Sequence[Vector]) -> Claims:
    """Orders ignore constants. If the unknowns `inside` meet each strict limit with an order to
    spare, then a bounded step from the optimum towards them meets its constant too."""
    logs = optimum[program.tuned :]
    for value in (value for order in inside for value in order):
        yield "the orders are defined", value.is_defined()
    slacks = program.slacks([*inside, *logs], program.unit(None))
    for index in binding_limits(program, logs):
        yield "the limits leave room", program.comparable(slacks[index], index in program.strict)


def binding_limits(program: Program, logs: Sequence[Vector]) -> list[int]:
    """All but the links of bounded exponentials, which a bounded step leaves bounded."""
    limits = range(program.terms, len(program.rows))
    return [i for i in limits if i not in program.links or any(logs[program.links[i]])]
