"""Kernels with p outputs. The kit works on their (np, mp) matrix, ordered by point."""

from dataclasses import dataclass

import numpy as np

from rkhs_ref.core.arithmetic.arrays import FloatArray, IndexArray

# Each layout's axes, for the outputs a at the point i and b at j, and whether it is a matrix.
LAYOUTS = {
    None: ("ijab", False),
    "by-point": ("iajb", True),
    "by-output": ("aibj", True),
    "by-point-axes": ("iajb", False),
}


@dataclass(frozen=True)
class Outputs:
    count: int = 1
    layout: str | None = "by-point"

    def shape(self, n: int, m: int) -> tuple[int, ...]:
        return (n * self.count, m * self.count) if LAYOUTS[self.layout][1] else self._axes(n, m)

    def matrix(self, values: FloatArray, n: int, m: int) -> FloatArray:
        if self.layout == "by-point":
            return values
        return values.reshape(self._axes(n, m)).transpose(self._order).reshape(n * self.count, -1)

    def source(self, values: str, n: int) -> str:
        """`matrix` in Python, for an array at n × n points."""
        if self.layout == "by-point":
            return values
        by_point = f"{values}.reshape{self._axes(n, n)}.transpose{self._order}"
        return f"{by_point}.reshape({n * self.count}, -1)"

    def index(self, matrix: FloatArray, row: int, column: int) -> tuple[int, ...]:
        """Where the implementation's own array has this entry of the matrix."""
        n, m = (side // self.count for side in matrix.shape)
        (i, a), (j, b) = divmod(row, self.count), divmod(column, self.count)
        place = [{"i": i, "j": j, "a": a, "b": b}[axis] for axis in LAYOUTS[self.layout][0]]
        flat = np.ravel_multi_index(place, self._axes(n, m))
        return tuple(map(int, np.unravel_index(flat, self.shape(n, m))))

    def diagonal_shape(self, n: int, axes: int) -> tuple[int, ...]:
        """With several outputs, `diag` may return a list, p values a point, or a block a point."""
        if axes in (2, 3) and self != Outputs():
            return (n, self.count, self.count)[:axes]
        return (n * self.count,)

    def diagonal_places(self, diagonal: FloatArray) -> tuple[IndexArray, IndexArray]:
        """The row and the column in the matrix of each entry that `diag` returned."""
        if diagonal.ndim == 3:
            i, a, b = np.indices(diagonal.shape)
            return np.asarray(i * self.count + a), np.asarray(i * self.count + b)
        rows = np.arange(diagonal.size).reshape(-1, self.count)
        rows = rows.T if diagonal.ndim == 1 and self.layout == "by-output" else rows
        return rows.reshape(diagonal.shape), rows.reshape(diagonal.shape)

    def spread(self, by_pair: FloatArray) -> FloatArray:
        """Each pair of points' number, for all its pairs of outputs."""
        return by_pair if self.count == 1 else by_pair.repeat(self.count, 0).repeat(self.count, 1)

    def _axes(self, n: int, m: int) -> tuple[int, ...]:
        return tuple({"i": n, "j": m}.get(axis, self.count) for axis in LAYOUTS[self.layout][0])

    @property
    def _order(self) -> tuple[int, ...]:
        return tuple(map(LAYOUTS[self.layout][0].index, "iajb"))
