"""Where to look in one dimension: the kernel's domain, and the scale on which its values change."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from rkhs_ref.core import inputs
from rkhs_ref.core.arithmetic.arrays import FloatArray, Mask
from rkhs_ref.core.errors import InputError
from rkhs_ref.core.kernels.base import Kernel
from rkhs_ref.search.indefinite.domains import DOMAINS, Domain, DomainLike, as_domain, takes
from rkhs_ref.search.indefinite.scales import Scales, find_scales, three_points
from rkhs_ref.testing.engine.calling import UnjudgedError
from rkhs_ref.testing.engine.case import Tables
from rkhs_ref.testing.engine.options import MAX_DIMENSION, whole_numbers
from rkhs_ref.testing.probing.routes import COPIED
from rkhs_ref.testing.probing.subject import Subject

# Past this many length scales, a point is a far outlier.
_NEARBY = 256


@dataclass(frozen=True, eq=False)
class Region:
    subject: Subject
    domain: Domain
    scales: Scales
    # The size of the kernel's values at the main length scale.
    amplitude: float = 0.0
    # Kernels of directions are not defined at 0.
    has_origin: bool = True

    @classmethod
    def of(cls, subject: Subject, domain: Domain, dimension: int) -> Self:
        blank, pattern = cls(subject, domain, Scales(np.ones(dimension))), three_points(dimension)
        if not len(blank.place(pattern)):
            raise InputError(
                f"domain holds none of the points tried in dimension {dimension}. A function must "
                "leave the points that it returns unchanged, and a reference must be defined there"
            )
        scales = find_scales(blank._gram, dimension, subject.eps)
        typical, origin = blank._gram(pattern * scales.length), np.zeros((1, dimension))
        undefined = blank.admits(origin)[0] and blank._gram(origin) is None
        return replace(
            blank,
            scales=scales,
            amplitude=0.0 if typical is None else float(np.abs(typical).max()),
            has_origin=typical is None or not undefined,
        )

    @property
    def dimension(self) -> int:
        return len(self.scales.units)

    def admits(self, X: FloatArray) -> Mask:
        """The rows at which the kernel must be defined."""
        inside = self.domain.contains(X) & (self.has_origin | X.any(axis=1))
        reference = self.subject.reference
        if isinstance(reference, Kernel) and not takes(reference, X[inside]):
            inside[inside] = [takes(reference, point[None]) for point in X[inside]]
        return np.asarray(inside)

    def place(self, design: FloatArray) -> FloatArray:
        X = self.domain.place(design) + 0.0
        return X[self.admits(X)]

    def cases(self, *designs: FloatArray) -> Iterator[Tables]:
        """The designs moved into the domain together, unless one is left with no point."""
        X = self.domain.place(np.vstack(designs)) + 0.0
        owner = np.repeat(np.arange(len(designs)), [len(design) for design in designs])
        inside = self.admits(X)
        tables = tuple(X[inside & (owner == which)] for which in range(len(designs)))
        if all(map(len, tables)):
            yield tables

    def nearby(self, tables: Tables) -> bool:
        anchor = self.domain.place(np.zeros((1, self.dimension)))
        return all(
            np.abs((table - anchor) / self.scales.units).max() <= _NEARBY for table in tables
        )

    def _gram(self, design: FloatArray) -> FloatArray | None:
        X = self.place(design)
        try:
            return self.subject.call(COPIED, X) if len(X) == len(design) else None
        except UnjudgedError:
            return None


def survey(
    subject: Subject, dims: Sequence[int], domain: DomainLike
) -> tuple[list[Region], list[str]]:
    """The region of each dimension, and notes on whatever they leave out."""
    wanted, space = whole_numbers("dims", dims, MAX_DIMENSION), as_domain(domain)
    reference, notes = subject.reference, []
    if isinstance(reference, Kernel):
        usable = [d for d in wanted if takes(reference, np.ones((1, d)))]
        if not usable:
            raise InputError(f"dims is {inputs.shown(dims)}, but {reference!r} takes none of them")
        if usable != wanted:
            notes.append(f"the reference takes only the dimensions {usable}")
        if space == DOMAINS["real"] and not takes(reference, -np.ones((1, usable[0]))):
            space = DOMAINS["non-negative"]
            notes.append("the reference takes only non-negative points")
        wanted = usable
    regions = [Region.of(subject, space, dimension) for dimension in wanted]
    if not all(region.has_origin for region in regions):
        notes.append("k is not defined at the zero vector, which only the strict profile tries")
    return regions, notes
