"""Where to look in one dimension: the kernel's domain, and the scale on which its values change."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from rkhs_ref.core.arithmetic.arrays import FloatArray, Mask
from rkhs_ref.core.errors import InputError
from rkhs_ref.core.kernels.base import Kernel
from rkhs_ref.search.indefinite.domains import DOMAINS, Domain, takes
from rkhs_ref.search.indefinite.scales import LengthScales, find_scales, three_points
from rkhs_ref.testing.engine.calling import UnjudgedError
from rkhs_ref.testing.engine.case import Tables
from rkhs_ref.testing.probing import noise
from rkhs_ref.testing.probing.noise import Noise
from rkhs_ref.testing.probing.routes import COPIED, PLAIN
from rkhs_ref.testing.probing.subject import Subject

# Past this many length scales, a point is a far outlier.
NEARBY = 256
# An output may be a difference of the others, so it is never taken to be smaller than this share.
_SMALLEST_OUTPUT = 1e-4
# Noise below this many eps of the amplitude is that of any formula.
_ORDINARY_NOISE = 16


@dataclass(frozen=True, eq=False)
class PointRegion:
    subject: Subject
    scales: LengthScales
    # The size of the kernel's values at the main length scale.
    amplitude: float = 0.0
    # The root of each output's share of that, if there are several.
    output_sizes: FloatArray | None = None
    noise: Noise = Noise()  # noqa: RUF009 - a tuple
    # Kernels of directions are not defined at 0.
    has_origin: bool = True

    @classmethod
    def of(cls, subject: Subject) -> Self:
        dimension = subject.dimension
        blank, pattern = cls(subject, LengthScales(np.ones(dimension))), three_points(dimension)
        if not len(blank.place(pattern)):
            raise InputError(
                f"domain holds none of the points tried in dimension {dimension}. A function must "
                "leave the points that it returns unchanged, and a reference must be defined there"
            )
        scales = find_scales(blank.gram, dimension, subject.eps)
        typical, origin = blank.gram(pattern * scales.length), np.zeros((1, dimension))
        if typical is None:
            return replace(blank, scales=scales)
        undefined = blank.admits(origin)[0] and blank.gram(origin) is None
        amplitude, count = float(np.abs(typical).max()), subject.outputs.count
        region = replace(blank, scales=scales, amplitude=amplitude, has_origin=not undefined)
        if count > 1 and amplitude:
            own = np.abs(typical).reshape(3, count, 3, count).max(axis=(0, 2)).diagonal()
            region = replace(region, output_sizes=np.sqrt(own / amplitude).clip(_SMALLEST_OUTPUT))
        return region._with_noise() if amplitude else region

    @property
    def dimension(self) -> int:
        return self.subject.dimension

    @property
    def domain(self) -> Domain:
        return self.subject.domain

    def admits(self, X: FloatArray) -> Mask:
        """The rows at which the kernel must be defined."""
        inside = self.domain.contains(X) & (self.has_origin | X.any(axis=1))
        reference = self.subject.reference
        if isinstance(reference, Kernel) and not takes(
            reference, used := self.subject.active(X[inside])
        ):
            inside[inside] = [takes(reference, point[None]) for point in used]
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
        return all(np.abs((table - anchor) / self.scales.units).max() <= NEARBY for table in tables)

    def gram(self, design: FloatArray) -> FloatArray | None:
        X = self.place(design)
        try:
            return self.subject.call(COPIED, X) if len(X) == len(design) else None
        except UnjudgedError:
            return None

    def _with_noise(self) -> Self:
        eps, scale = self.subject.eps, self.scales.length
        # `blurred` is the distance below which a change in k is mere noise.
        size = origin = blurred = 0.0
        while scale >= max(blurred, self.scales.shortest / 4):
            if (lines := self._lines(scale)) is not None and np.ptp(lines):
                levelled, other = noise.measure(lines, eps, self.amplitude, usual_share(eps))
                if max(levelled, other) > _ORDINARY_NOISE * eps * self.amplitude:
                    size, per_change = max(size, levelled, other), scale**2 / np.ptp(lines)
                    # An error in r² changes k by about its share of scale², and is eps·origin².
                    origin = max(origin, math.sqrt(levelled * per_change / eps))
                    blurred = max(blurred, 4 * math.sqrt(size * per_change))
            scale /= 32
        if not size:
            return self
        found = find_scales(self.gram, self.dimension, eps, min(blurred, self.scales.length / 2))
        return replace(self, scales=found, noise=Noise(size, origin))

    def _lines(self, scale: float) -> FloatArray | None:
        """Each place is a call of its own, so a fault that depends on the row is no jitter."""
        pattern = three_points(self.dimension) * scale
        X = self.place(np.vstack([pattern, pattern[0] / 3]))
        moves = np.outer(noise.steps(self.subject.eps), pattern[1])
        if len(X) <= len(pattern):
            return None
        moved = [self.domain.project(X[-1] + place * moves) for place in noise.PLACES]
        if not self.admits(np.vstack(moved)).all():
            return None
        try:
            lines = np.array([self.subject.call(PLAIN, X[:-1], Y) for Y in moved])
        except UnjudgedError:
            return None
        return (
            lines.reshape(*lines.shape[:2], len(moves), -1)
            .swapaxes(2, 3)
            .reshape(len(moved), -1, len(moves))
        )


def usual_share(eps: float) -> float:
    """The error of a soundly computed value, as a share of the largest.

    A root or an arc cosine of a rounded number loses half of float64's digits. Past float32, the
    library itself will compute in a finer type, and only the result is rounded.
    """
    return max(min(128 * eps, 2.0**-7), 4 * math.sqrt(np.finfo(np.float64).eps))


def survey(subjects: Iterable[Subject]) -> tuple[list[PointRegion], list[str]]:
    """The region of each subject that its reference can judge, and notes on what is left out."""
    regions, notes, refused = [], [], []
    for subject in subjects:
        reference, ones = subject.reference, subject.active(np.ones((1, subject.dimension)))
        if not subject.has_reference_values:
            refused.append(subject)
            continue
        if (
            isinstance(reference, Kernel)
            and subject.domain == DOMAINS["real"]
            and not takes(reference, -ones)
        ):
            subject = replace(subject, domain=DOMAINS["non-negative"])
            notes.append("the reference takes only non-negative points")
        regions.append(region := PointRegion.of(subject))
        if not region.has_origin:
            notes.append("k is not defined at the zero vector, which only the strict profile tries")
    if not regions:
        dims = tuple(subject.dimension for subject in refused)
        raise InputError(f"dims is {dims}, but {refused[0].reference!r} takes none of them")
    if refused:
        notes.append(
            f"the reference takes only the dimensions {[one.dimension for one in regions]}"
        )
    return regions, list(dict.fromkeys(notes))
