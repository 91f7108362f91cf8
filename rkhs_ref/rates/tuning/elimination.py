"""Linear algebra on exponents whose signs may depend on the constants."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

from rkhs_ref.core.signs.facts import NEGATIVE, NON_NEGATIVE, POSITIVE, Fact
from rkhs_ref.core.signs.ratio import Ratio, Vector, minus, plus, scaled
from rkhs_ref.core.signs.region import Region
from rkhs_ref.rates.tuning.proof import Claim

Result = TypeVar("Result")
# Arithmetic on one row takes about as long as this many steps of z3.
_WORK_PER_BLEND = 50


class OpenQuestionError(Exception):
    """The region has points on both sides of `fact`, as far as can be told."""

    def __init__(self, fact: Fact) -> None:
        self.fact = fact


def _holds(region: Region, fact: Fact) -> bool:
    if region.implies(fact):
        return True
    if region.admits(fact):
        raise OpenQuestionError(fact)
    return False


def sign_in(region: Region, value: Ratio) -> int:
    if (number := value.number()) is not None:
        return (number > 0) - (number < 0)
    return 1 if _holds(region, value.has(POSITIVE)) else -int(_holds(region, value.has(NEGATIVE)))


def settles(region: Region, claim: Claim) -> bool:
    """Whether it holds, with no separate case for a tie unless a later entry decides it."""
    if isinstance(claim, Fact):
        return _holds(region, claim)
    entries = [entry for entry in claim if entry]
    for entry in entries[:-1]:
        if sign := sign_in(region, entry):
            return sign > 0
    return not entries or _holds(region, entries[-1].has(NON_NEGATIVE))


def in_parts(
    whole: Region,
    task: Callable[[Region], Result],
    skip: Callable[[Region], bool] = lambda region: False,
) -> Iterator[tuple[Region, Result]]:
    """Run the task, and where it needs a sign that varies, run it again on each side."""
    pending = [whole]
    while pending:
        # Boundaries wait until last, when the cases beside them have usually settled them.
        pending.sort(key=lambda region: not region.is_thin)
        region = pending.pop()
        if skip(region):
            continue
        try:
            yield region, task(region)
        except OpenQuestionError as question:
            pending += [region.given(~question.fact), region.given(question.fact)]


@dataclass(frozen=True)
class Blend:
    """A combination of rows with the positive weights `weights`, by row number."""

    row: Vector
    weights: dict[int, Ratio]

    def scaled(self, factor: Ratio) -> "Blend":
        weights = {index: factor * weight for index, weight in self.weights.items()}
        return Blend(scaled(factor, self.row), weights)

    def all_weights(self, rows: int) -> Vector:
        return tuple(self.weights.get(index, self.row[0].constant(0)) for index in range(rows))

    def __add__(self, other: "Blend") -> "Blend":
        shared = {i: w + other.weights[i] for i, w in self.weights.items() if i in other.weights}
        return Blend(plus(self.row, other.row), self.weights | other.weights | shared)


def eliminate(region: Region, rows: dict[int, Vector], columns: Iterable[int]) -> list[Blend]:
    """The smallest positive combinations in which these columns cancel (Fourier–Motzkin)."""
    blends = [Blend(row, {index: row[0].constant(1)}) for index, row in rows.items()]
    for done, column in enumerate(columns, start=1):
        sides: dict[int, list[Blend]] = {1: [], 0: [], -1: []}
        for blend in blends:
            sides[sign_in(region, blend.row[column])].append(blend)
        region.assumptions.spend(_WORK_PER_BLEND * len(blends) + len(sides[1]) * len(sides[-1]))
        pairs = {
            frozenset(up.weights.keys() | down.weights.keys()): (up, down)
            for up in sides[1]
            for down in sides[-1]
        }
        blends = sides[0]
        # A combination that holds another one's rows, or more than the rank allows, adds nothing.
        for support in sorted((s for s in pairs if len(s) <= done + 1), key=len):
            region.assumptions.spend(_WORK_PER_BLEND + len(blends))
            if not any(blend.weights.keys() <= support for blend in blends):
                up, down = pairs[support]
                blends.append(up + down.scaled(-up.row[column] / down.row[column]))
    return blends


class Equations:
    """Each unknown in terms of those still free, as equations Σ rowⱼ·unknownⱼ + tail = 0 arrive."""

    def __init__(self, region: Region, example: Vector, unknowns: int) -> None:
        self._region = region
        self.free = list(range(unknowns))
        self._solved: list[tuple[int, Vector]] = []
        self._units = [
            tuple(entry.constant(int(i == j)) for j, entry in enumerate(example)) for i in self.free
        ]

    def applied(self, row: Vector) -> Vector:
        for column, equation in self._solved:
            row = minus(row, scaled(row[column], equation))
        return row

    def require_zero(self, row: Vector) -> None:
        """Does nothing if no free unknown is left in the row."""
        row = self.applied(row)
        for column in self.free:
            if sign_in(self._region, row[column]):
                self._solved.append((column, scaled(row[column].inverse(), row)))
                self.free.remove(column)
                return

    def fix(self, column: int, value: Sequence[Ratio]) -> None:
        self.require_zero((*self._units[column][: len(self._units)], *(-v for v in value)))

    def solution(self) -> tuple[Vector, ...]:
        """With each free unknown at 0."""
        return tuple(self.applied(unit)[len(self._units) :] for unit in self._units)
