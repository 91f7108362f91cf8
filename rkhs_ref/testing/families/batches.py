"""The rule that each member of a batch of kernels equals the same kernel on its own."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rkhs_ref.core.arithmetic.arrays import FloatArray
from rkhs_ref.search.indefinite.designs import scattered
from rkhs_ref.testing.engine.calling import UnjudgedError
from rkhs_ref.testing.engine.case import Tables, Violation
from rkhs_ref.testing.engine.differences import Side
from rkhs_ref.testing.engine.shrink import significant
from rkhs_ref.testing.engine.text import source
from rkhs_ref.testing.families.family import Family
from rkhs_ref.testing.families.parameters import Range, Values
from rkhs_ref.testing.kernels.cases import Cases
from rkhs_ref.testing.kernels.comparisons import compare, side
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
        for index, member, route, together, alone in self._members(sample):
            if found := self._compared(index, member, route, together, alone):
                return replace(
                    found,
                    observed={"batch size": str(self.size), "member": str(index), **found.observed},
                )
        return None

    def hints(self, sample: Sample) -> Iterator[str]:
        members = list(self._members(sample))
        together, alone = members[0][3], np.array([one[4] for one in members])
        alone = alone if self.function == "batch" else alone.diagonal(axis1=1, axis2=2)
        for words, other in [
            ("Every member has the first one's values.", alone[0]),
            ("Every member has the last one's values.", alone[-1]),
            ("The members are in reverse order.", alone[::-1]),
        ]:
            if np.allclose(together, other, rtol=1e-4, atol=0):
                yield words
                return

    def _members(
        self, sample: Sample
    ) -> Iterator[tuple[int, Sample, Route, FloatArray, FloatArray]]:
        region, subject = sample.region, sample.region.subject
        members = [self._nearby(sample, index) for index in range(self.size)]
        arrays = {
            name: _stacked([one[name] for one in members], subject.dtype) for name in members[0]
        }
        full = self.function == "batch"
        route = Route(
            f"{self.function}({'X, Y' if full else 'X'}, **arrays)",
            lambda batch, *tables: batch(
                *tables, **{name: one.copy() for name, one in arrays.items()}
            ),
            (f"arrays = {source(arrays)}",),
            function=self.function,
            axes=(self.size, "n", "m") if full else (self.size, "n"),
        )
        together = sample.call(route)
        for index, values in enumerate(members):
            if (other := self.family.subject(values, region.dimension)) is None:
                raise UnjudgedError
            other.coarser |= subject.coarser
            member = replace(
                sample, region=replace(region, subject=other), simpler_regions=lambda _: ()
            )
            yield index, member, route, together, member.call(PLAIN if full else COPIED)

    def _compared(
        self, index: int, member: Sample, route: Route, together: FloatArray, alone: FloatArray
    ) -> Violation | None:
        subject, single, batched = member.region.subject, PLAIN, together[index]
        if self.function == "batch_diag":
            single = DIAG if "diag" in subject.functions else COPIED
            alone = alone.copy()
            np.fill_diagonal(alone, member.call(DIAG) if single is DIAG else alone.diagonal())
            batched = np.where(np.eye(len(alone)), together[index], alone)

        def sides(i: int, j: int) -> tuple[Side, Side]:
            place = (index, i, j)[: together.ndim]
            own = (
                side(member, DIAG, alone.diagonal(), i)
                if single is DIAG
                else side(member, single, alone, i, j)
            )
            return side(member, route, together, *place), own._replace(setup=subject.setup)

        message = f"a member of {self.function} differs from the same kernel on its own"
        return compare(
            member.judging(self.function, single.function),
            batched,
            alone,
            message,
            sides,
            noisy=single is not DIAG,
        )

    def _nearby(self, sample: Sample, index: int) -> Values:
        """Each range's value moved by up to a half, and exact in the points' type."""
        subject, values = sample.region.subject, dict(sample.region.subject.parameters)
        for place, (name, span) in enumerate(self.family.parameters.items()):
            if isinstance(span, Range):
                value, share = values[name], (index * (0.618 + place / 7)) % 1 / 2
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
