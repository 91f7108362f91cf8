"""Where to look in one dimension: the kernel's domain, and the scale on which its values change."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from rkhs_ref.core.arithmetic.arrays import FloatArray, Mask
from rkhs_ref.core.errors import InputError
from rkhs_ref.core.kernels.base import Kernel
from rkhs_ref.testing.kernels.domains import Domain
from rkhs_ref.testing.kernels.routes import COPIED
from rkhs_ref.testing.kernels.subject import Incident, OutOfRangeError, Subject
from rkhs_ref.testing.shrink import Tables

_SCALES = 2.0 ** np.arange(-24, 20)
# Past this many length scales, a point is a far outlier.
_NEARBY = 256
# Each axis gets a length scale of its own in up to this many dimensions.
_SEPARATE_AXES = 5


@dataclass(frozen=True, eq=False)
class Region:
    subject: Subject
    domain: Domain
    # The length scale along each axis.
    units: FloatArray
    # The main length scale in a general direction, and the shortest one.
    length: float = 1.0
    shortest: float = 1.0
    # The size of the kernel's values at the main length scale.
    amplitude: float = 0.0
    # Kernels of directions are not defined at 0.
    has_origin: bool = True

    @classmethod
    def of(cls, subject: Subject, domain: Domain, dimension: int) -> Self:
        blank = cls(subject, domain, np.ones(dimension))
        angles = np.outer([1.0, 2.4, 3.7], np.arange(1, dimension + 1) ** 0.7)
        pattern = (0.7 + 0.3 * np.sin(angles)) * [[0.3], [0.8], [-0.5]] / np.sqrt(dimension)
        if not len(blank.place(pattern)):
            raise InputError(
                f"domain holds none of the points tried in dimension {dimension}. A function must "
                "leave the points that it returns unchanged, and a reference must be defined there"
            )
        length, shortest = blank._length_scales(pattern) or (1.0, 1.0)
        units = np.full(dimension, length)
        for axis in range(dimension) if 1 < dimension <= _SEPARATE_AXES else ():
            along = blank._length_scales(pattern * np.sqrt(dimension) * np.eye(dimension)[axis])
            units[axis] = along[0] if along and along[0] > 2 * length else length
        typical, origin = blank._gram(pattern * length), np.zeros((1, dimension))
        undefined = blank.admits(origin)[0] and blank._gram(origin) is None
        return replace(
            blank,
            units=units,
            length=length,
            shortest=shortest,
            amplitude=0.0 if typical is None else float(np.abs(typical).max()),
            has_origin=typical is None or not undefined,
        )

    @property
    def dimension(self) -> int:
        return len(self.units)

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
        return all(np.abs((table - anchor) / self.units).max() <= _NEARBY for table in tables)

    def _gram(self, design: FloatArray) -> FloatArray | None:
        X = self.place(design)
        try:
            return self.subject.call(COPIED, X) if len(X) == len(design) else None
        except (Incident, OutOfRangeError):
            return None

    def _length_scales(self, pattern: FloatArray) -> tuple[float, float] | None:
        """The scales at which doubling the pattern changes its normalised Gram matrix most."""
        unknown = np.full((len(pattern), len(pattern)), np.nan)
        found = (self._gram(pattern * scale) for scale in _SCALES)
        grams = np.array([unknown if gram is None else gram for gram in found])
        sizes = np.abs(grams).max(axis=(1, 2))
        shapes = grams / sizes[:, None, None]
        change = np.nan_to_num(np.abs(np.diff(shapes, axis=0)).max(axis=(1, 2)))
        if sizes[0] <= sizes[6] / 16:
            # A kernel that vanishes at 0 has mere rounding, or a guard against 0/0, close to there.
            faint = sizes[:-1] < min(1.0, np.nanmax(sizes)) / 256
            change[faint | (_SCALES[:-1] < 2.0**-15)] = np.inf
        peaks = [
            index
            for index in range(1, len(change) - 1)
            if _is_peak(change, index, self.subject.eps)
        ]
        if not peaks:
            return None
        main = next(index for index in peaks if change[index] >= change[peaks].max() / 3)
        return float(_SCALES[main]), float(_SCALES[peaks[0]])


def _is_peak(change: FloatArray, index: int, eps: float) -> bool:
    if not change[index - 1] < change[index] < np.inf or change[index] < change[index + 1]:
        return False
    # The root of a rounding error makes low peaks too, but with no steady rise before them.
    rise = change[max(index - 4, 0) : index + 1]
    steady = len(rise) == 5 and rise[0] > 0 and (np.diff(rise) > 0).all()
    return bool(change[index] > (1e3 * eps if steady else 64 * np.sqrt(eps)))


def takes(kernel: Kernel, X: FloatArray) -> bool:
    try:
        kernel.check_domain("X", X)
    except InputError:
        return False
    return True
