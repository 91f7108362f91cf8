"""A case for a kernel: one or two sets of points."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Self

from rkhs_ref.core.arithmetic.arrays import FloatArray
from rkhs_ref.testing.engine.calling import CallError, UnjudgedError
from rkhs_ref.testing.engine.case import Case, Tables, assignments
from rkhs_ref.testing.probing.allowance import ORDINARY, Tolerance
from rkhs_ref.testing.probing.region import PointRegion
from rkhs_ref.testing.probing.routes import Route


@dataclass(frozen=True)
class Sample(Case):
    region: PointRegion
    tables: Tables
    tolerance: Tolerance = ORDINARY
    # Whether a call must give values far from the kernel's length scale, too.
    far: bool = False
    # The same kernel's regions at simpler parameters, if it belongs to a family.
    simpler_regions: Callable[[PointRegion], Iterable[PointRegion]] = lambda _: ()

    def rebuilt(self, tables: Tables) -> Self | None:
        admitted = all(self.region.admits(table).all() for table in tables)
        return replace(self, tables=tables) if admitted else None

    def points(self) -> dict[str, FloatArray]:
        return dict(zip("XY", self.tables, strict=False))

    def witness(self) -> dict[str, object]:
        return {**self.region.subject.parameters, **self.points()}

    def simpler(self) -> Iterator[Self]:
        for region in self.simpler_regions(self.region):
            stretched = tuple(
                table * region.scales.length / self.region.scales.length for table in self.tables
            )
            yield from filter(
                None, map(replace(self, region=region).rebuilt, (self.tables, stretched))
            )

    def setup(self) -> list[str]:
        subject = self.region.subject
        return [*subject.setup, *assignments(self.points(), subject.dtype)]

    def judging(self, *functions: str) -> Self:
        """With the allowance of these functions' float types, where those are coarser than fn's."""
        return replace(self, tolerance=replace(self.tolerance, functions=functions))

    def call(self, route: Route, *tables: FloatArray) -> FloatArray:
        """The values at these tables, or else at the sample's own."""
        tables = tables or self.tables
        try:
            return self.region.subject.call(route, *tables)
        except CallError as error:
            if not (self.far or self.region.nearby(tables)):
                raise UnjudgedError from None
            if error.check == "finite":
                self.region.subject.failed_finite = True
            error.alone = partial(_single_call, route), replace(self, tables=tables)
            raise


def _single_call(route: Route, sample: Sample) -> None:
    sample.region.subject.failed_finite = False
    sample.call(route)
