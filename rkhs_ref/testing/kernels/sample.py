"""A case for a kernel: one or two sets of points."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Self

from rkhs_ref.core.arithmetic.arrays import FloatArray
from rkhs_ref.testing.engine.calling import CallError, UnjudgedError
from rkhs_ref.testing.engine.case import Case, Tables, assignments
from rkhs_ref.testing.probing.allowance import ORDINARY, Tolerance
from rkhs_ref.testing.probing.region import Region
from rkhs_ref.testing.probing.routes import Route


@dataclass(frozen=True)
class Sample(Case):
    region: Region
    tables: Tables
    tolerance: Tolerance = ORDINARY
    # Whether a call must give values far from the kernel's length scale, too.
    far: bool = False

    def rebuilt(self, tables: Tables) -> Self | None:
        admitted = all(self.region.admits(table).all() for table in tables)
        return replace(self, tables=tables) if admitted else None

    def witness(self) -> dict[str, FloatArray]:
        return dict(zip("XY", self.tables, strict=False))

    def setup(self) -> list[str]:
        return assignments(self.witness(), self.region.subject.dtype)

    def call(self, route: Route, *tables: FloatArray) -> FloatArray:
        """The values at these tables, or else at the sample's own."""
        tables = tables or self.tables
        try:
            return self.region.subject.call(route, *tables)
        except CallError as error:
            if not (self.far or self.region.nearby(tables)):
                raise UnjudgedError from None
            if error.check == "finite":
                self.region.subject.failed_finite.add(self.region.dimension)
            error.alone = partial(_single_call, route), replace(self, tables=tables)
            raise


def _single_call(route: Route, sample: Sample) -> None:
    sample.region.subject.failed_finite.clear()
    sample.call(route)
