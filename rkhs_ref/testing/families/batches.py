"""The rule that each member of a batch of kernels equals the same kernel on its own."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rkhs_ref.core.arithmetic.arrays import FloatArray
from rkhs_ref.search.indefinite.designs import scattered
from rkhs_ref.testing.engine.case import Tables, Violation
from rkhs_ref.testing.engine.differences import Side
from rkhs_ref.testing.engine.shrink import significant
from rkhs_ref.testing.engine.text import source
from rkhs_ref.testing.families.family import Family
from rkhs_ref.testing.families.parameters import ParameterRange, Values
from rkhs_ref.testing.kernels.cases import Cases
from rkhs_ref.testing.kernels.comparisons import compare, side
from rkhs_ref.testing.kernels.options import Function
from rkhs_ref.testing.kernels.sample import Sample
from rkhs_ref.testing.probing.routes import COPIED, DIAG, PLAIN, Route


def shapes(cases: Cases, size: int, tables: int) -> Iterator[Tables]:
    """Counts of points that equal the batch's size, the dimension, 1 or nothing else."""
    rng, d, length = cases.start("batch shapes")
    for counts in dict.fromkeys([(4, 7), (size, size), (size, 7), (7, size), (1, 1), (d, d)]):
        if max(counts) <= 32:
            yield from cases.at(length, *(scattered(rng, count, d) for count in counts[:tables]))


@dataclass(frozen=True)
class Batch:
    """A member of the family and others near it, so that the same points suit them all."""

    family: Family
    # "batch" or "batch_diag".
    function: str
    size: int

    def __call__(self, sample: Sample) -> Violation | None:
        members, route, together = self._members(sample)
        for index, member in enumerate(members):
            if found := self._compared(index, member, route, together):
                place = {"batch size": str(self.size), "member": str(index)}
                return replace(found, observed={**place, **found.observed})
        return None

    def hints(self, sample: Sample) -> Iterator[str]:
        members, _, together = self._members(sample)
        alone = np.array([member.call(self._single(member)) for member in members])
        alone = alone.diagonal(axis1=1, axis2=2) if alone.ndim > together.ndim else alone
        for words, other in [
            ("Every member has the first one's values.", alone[0]),
            ("Every member has the last one's values.", alone[-1]),
            ("The members are in reverse order.", alone[::-1]),
        ]:
            if np.allclose(together, other, rtol=sample.region.subject.eps**0.5, atol=0):
                yield words
                return

    def _members(self, sample: Sample) -> tuple[list[Sample], Route, FloatArray]:
        """Each on its own, and the one call for them all with its values."""
        values, dtype = (
            [self._nearby(sample, index) for index in range(self.size)],
            sample.region.subject.dtype,
        )
        arrays = {name: _stacked([one[name] for one in values], dtype) for name in values[0]}

        def run(batch: Function, *tables: FloatArray) -> object:
            return batch(*tables, **{name: array.copy() for name, array in arrays.items()})

        points = sample.points()
        label, setup = (
            f"{self.function}({', '.join(points)}, **arrays)",
            f"arrays = {source(arrays)}",
        )
        route = Route(
            label, run, (setup,), function=self.function, axes=(self.size, *"nm"[: len(points)])
        )
        return [self.family.at(sample, one) for one in values], route, sample.call(route)

    def _single(self, member: Sample) -> Route:
        if self.function == "batch":
            return PLAIN
        return DIAG if "diag" in member.region.subject.functions else COPIED

    def _compared(
        self, index: int, member: Sample, route: Route, together: FloatArray
    ) -> Violation | None:
        single = self._single(member)
        alone = member.call(single)
        # Diagonals are compared within a Gram matrix, whose allowances they have.
        first = np.array(member.call(COPIED) if single is DIAG else alone)
        second = together[index] if single is PLAIN else first.copy()
        if single is DIAG:
            np.fill_diagonal(first, alone)
        if single is not PLAIN:
            np.fill_diagonal(second, together[index])

        def sides(i: int, j: int) -> tuple[Side, Side]:
            own = side(member, single, alone, *(i, j)[: alone.ndim])
            batched = side(member, route, together, *(index, i, j)[: together.ndim])
            return batched, own._replace(setup=member.region.subject.setup)

        message = f"a member of {self.function} differs from the same kernel on its own"
        judged = member.judging(self.function, single.function)
        return compare(judged, first, second, message, sides, noisy=single is not DIAG)

    def _nearby(self, sample: Sample, index: int) -> Values:
        """Each range's value moved by up to a half, and exact in the points' type."""
        subject, values = sample.region.subject, dict(sample.region.subject.parameters)
        for place, (name, span) in enumerate(self.family.parameters.items()):
            if isinstance(span, ParameterRange):
                # An irrational stride keeps the members apart, and differs between parameters.
                value, share = values[name], index * math.sqrt(place + 0.4) % 1 / 2
                step = share * (np.abs(value) if span.logarithmic else (span.high - span.low) / 2)
                moved = significant(
                    np.where(value + step <= span.high, value + step, value - step), 3
                )
                rounded = subject.as_given(np.asarray(span.value(moved, subject.dimension)))
                values[name] = span.value(rounded, subject.dimension)
        return values


def _stacked(values: list[Any], dtype: np.dtype[Any]) -> NDArray[Any]:
    array = np.array(values)
    return array.astype(dtype) if array.dtype.kind == "f" else array
