"""The search across a bound's cases and the orders of its logarithms. It is not trusted."""

from collections.abc import Iterator, Sequence
from enum import Enum, auto
from functools import reduce
from itertools import product
from operator import add
from typing import NamedTuple

from rkhs_ref.core.signs.ratio import Vector, combination, minus
from rkhs_ref.core.signs.region import Region
from rkhs_ref.rates.tuning.elimination import Blend, settles
from rkhs_ref.rates.tuning.program import Program
from rkhs_ref.rates.tuning.proof import (
    Floor,
    Proof,
    binding_limits,
    floor_claims,
    holds,
    log_claims,
    room_claims,
)
from rkhs_ref.rates.tuning.search import (
    Balance,
    at_least,
    ceilings,
    is_tuned,
    lower_bounds,
    search,
)


class Obstacle(Enum):
    # Nothing opposes the tuned parameters, or only a logarithm does.
    FALLS = auto()
    # The limits conflict, or their constants decide whether they do.
    NO_ROOM = auto()
    # No order of the logarithms agrees with the best tuning that it leads to.
    LOGARITHM = auto()


class Failure(NamedTuple):
    obstacle: Obstacle
    case: int


class _Solved(NamedTuple):
    optimum: tuple[Vector, ...]
    rate: Vector
    floor: Floor


def propose(programs: Sequence[Program], region: Region) -> Proof | Failure:
    """The best of the cases' own best tunings. A case that is plainly no better is not solved."""
    best: tuple[int, _Solved] | None = None
    floors: dict[int, Floor] = {}
    outcomes: dict[int, _Solved | Obstacle] = {}
    for index, program in sorted(enumerate(programs), key=lambda entry: not entry[1].attainable):
        if best and (floor := _plain_floor(program, region, best[1].rate)):
            floors[index] = floor
            continue
        outcomes[index] = solved = _solve(program, region, alone=len(programs) == 1)
        if (
            isinstance(solved, _Solved)
            and program.attainable
            and not (best and at_least(program, region, solved.rate, best[1].rate))
            and has_room(program, solved.optimum, region)
        ):
            best = index, solved
    if best is None:
        failures = [Failure(x, i) for i, x in outcomes.items() if isinstance(x, Obstacle)]
        real = (
            f for f in failures if f.obstacle != Obstacle.NO_ROOM and programs[f.case].attainable
        )
        return next(real, Failure(Obstacle.NO_ROOM, 0))
    winner, (optimum, rate, floors[winner]) = best
    for index, solved in outcomes.items():
        if index == winner:
            continue
        if floor := _plain_floor(programs[index], region, rate):
            floors[index] = floor
        elif isinstance(solved, _Solved) and at_least(programs[index], region, solved.rate, rate):
            floors[index] = solved.floor
        else:
            return Failure(solved if isinstance(solved, Obstacle) else Obstacle.NO_ROOM, index)
    return Proof(winner, optimum, rate, tuple(floors[index] for index in range(len(programs))))


def has_room(program: Program, optimum: Sequence[Vector], region: Region) -> bool:
    """Makes the largest of the strict limits as small as it can be, down to 1/n."""
    logs = optimum[program.tuned :]
    rows = {i: program.frozen(program.rows[i], logs) for i in binding_limits(program, logs)}
    strict = [rows.pop(index) for index in list(rows) if index in program.strict]
    if not strict:
        return True
    far_enough = (*[program.number(0)] * program.tuned, *(-x for x in program.unit(0)))
    inner = Program(
        [*strict, far_enough, *rows.values()], program.tuned, len(strict) + 1, program.sizes
    )
    inside = search(inner, region, lower_bounds(inner, region)[0]).optimum
    needs = room_claims(program, optimum, inside)
    return all(settles(region, claim) and holds(region, claim) for _, claim in needs)


def _solve(program: Program, region: Region, alone: bool) -> _Solved | Obstacle:
    """Gives each logarithm each order that it may have, until the tuning bears that out."""
    obstacle, k, one = Obstacle.NO_ROOM, program.tuned, program.unit(None)
    orders = [program.unit(scale) for scale in (*program.kept_logs, 1, None, 2)]
    for logs in product(orders, repeat=len(program.logs)):
        bounded = [program.side(index, one, -1) for index, log in enumerate(logs) if log == one]
        frozen = _frozen(program, bounded, logs)
        blends, of_limits = lower_bounds(frozen, region)
        if not all(at_least(program, region, one, blend.row[k:]) for blend in of_limits):
            continue
        opposed = (is_tuned(region, frozen.rows[i][:k]) for blend in blends for i in blend.weights)
        if not blends or (alone and not logs and not any(opposed)):
            return Obstacle.FALLS
        balance, obstacle = search(frozen, region, blends), Obstacle.LOGARITHM
        if not logs:
            return _Solved(balance.optimum, balance.rate, Floor((), (), {(): balance.weights}))
        for point in _points(program, frozen, balance, region):
            arguments = [program.order(row, (*point, *logs)) for row in program.logs]
            needs = (
                c
                for pair in zip(arguments, logs, strict=True)
                for _, c in log_claims(program, *pair)
            )
            if all(settles(region, claim) for claim in needs):
                pivots = tuple(
                    x if any(log) else one for x, log in zip(arguments, logs, strict=True)
                )
                if floor := _floor(program, region, balance.rate, pivots, logs):
                    return _Solved((*point, *logs), balance.rate, floor)
    return obstacle


def arguments_without_logs(program: Program, region: Region) -> list[Vector]:
    """Those of the logarithms, at the tuning that is best if they count as constants."""
    ones = [program.unit(None)] * len(program.logs)
    frozen = _frozen(program, [], ones)
    blends = lower_bounds(frozen, region)[0]
    point = search(frozen, region, blends).optimum if blends else None
    return [program.order(row, (*point, *ones)) for row in program.logs] if point else []


def _points(
    program: Program, frozen: Program, balance: Balance, region: Region
) -> Iterator[tuple[Vector, ...]]:
    """The balanced tuning, then the one that takes the logarithms furthest the way that helps."""
    yield balance.optimum
    k = program.tuned
    exponents = combination(balance.weights[: len(program.rows)], program.rows)[k : program.width]
    aim = (*combination(exponents, program.logs)[:k], *program.unit(None))
    pushed = Program([aim, *ceilings(frozen, balance.rate).values()], k, 1, program.sizes)
    if blends := lower_bounds(pushed, region)[0]:
        yield search(pushed, region, blends).optimum


def _frozen(program: Program, limits: list[Vector], logs: Sequence[Vector]) -> Program:
    rows = [program.frozen(row, logs) for row in (*program.rows, *limits)]
    return Program(rows, program.tuned, program.terms, program.sizes)


def _plain_floor(program: Program, region: Region, rate: Vector) -> Floor | None:
    ones = (program.unit(None),) * len(program.logs)
    return _floor(program, region, rate, ones, ones)


def _floor(
    program: Program,
    region: Region,
    rate: Vector,
    pivots: tuple[Vector, ...],
    logs: tuple[Vector, ...],
) -> Floor | None:
    found: dict[tuple[int, ...], Vector] = {}
    count = len(program.rows) + len(logs)

    def serves(weights: Vector, sides: tuple[int, ...], where: Region) -> bool:
        needs = floor_claims(program, Floor(pivots, logs, {sides: weights}), sides, rate)
        return all(holds(where, claim) for _, claim in needs)

    for sides in product((1, -1), repeat=len(logs)):
        limits = [program.side(index, pivots[index], side) for index, side in enumerate(sides)]
        options = [*found.values(), *_options(_frozen(program, limits, logs), region, rate, count)]
        # Weights that serve under the assumptions alone add no condition to the regime.
        places = (Region(region.assumptions), region) if region.conditions else (region,)
        serving = (w for where in places for w in options if serves(w, sides, where))
        if (weights := next(serving, None)) is None:
            return None
        found[sides] = weights
    return Floor(pivots, logs, found)


def _options(frozen: Program, region: Region, rate: Vector, count: int) -> list[Vector]:
    """Each way to cancel the unknowns, and a mean of the good ones, which weights most sides."""

    def reaching(blends: list[Blend], level: Vector) -> list[Blend]:
        gaps = ((b, minus(b.row[frozen.tuned :], level)) for b in blends)
        return [blend for blend, gap in gaps if holds(region, frozen.comparable(gap))]

    blends, of_limits = lower_bounds(frozen, region)
    good, harmless = reaching(blends, rate), reaching(of_limits, frozen.unit(None))
    options = sorted([*harmless, *good], key=lambda blend: len(blend.weights))
    if good:
        options.append(reduce(add, good + harmless).scaled(frozen.number(len(good)).inverse()))
    return [blend.all_weights(count) for blend in options]
