"""How a problem's X and y were made from a table, so that new rows can be treated alike."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from rkhs_ref.core.arithmetic.arrays import FloatArray, Mask
from rkhs_ref.core.errors import InputError
from rkhs_ref.core.inputs import shown
from rkhs_ref.formats.tables.header import matches
from rkhs_ref.formats.tables.numbers import MissingCellError, is_missing
from rkhs_ref.formats.tables.scaling import moments
from rkhs_ref.formats.tables.tables import Table, listed


@dataclass(frozen=True, eq=False)
class Columns:
    """X is (the coded features − centre) / scale.

    A numeric feature is coded as itself, and a factor as one column of 0 and 1 for each level.
    """

    target: str
    features: list[str]
    centre: FloatArray
    scale: FloatArray
    # The levels of each feature that is a factor.
    factors: dict[str, list[str]] = field(default_factory=dict)
    # For a target in words, the value of y that each stands for.
    levels: dict[str, float] = field(default_factory=dict)

    @classmethod
    def unscaled(
        cls,
        target: str,
        features: list[str],
        factors: dict[str, list[str]],
        levels: dict[str, float],
    ) -> Self:
        width = len(features) + sum(len(each) - 1 for each in factors.values())
        return cls(target, features, np.zeros(width), np.ones(width), factors, levels)

    @property
    def sources(self) -> list[str]:
        """The feature that each column of X comes from."""
        return [name for name in self.features for _ in self.factors.get(name, [name])]

    @property
    def numeric(self) -> Mask:
        return np.array([name not in self.factors for name in self.sources])

    def standardizing(self, coded: FloatArray, weights: FloatArray) -> Self:
        """Numeric features get mean 0 and variance 1, and factors are left alone.

        Two levels are then √2 apart, as two rows are on average in a numeric feature.
        """
        centre, scale = moments(coded, weights)
        numeric = self.numeric
        return replace(self, centre=np.where(numeric, centre, 0), scale=np.where(numeric, scale, 1))

    def read(self, table: Table, *others: str) -> tuple[FloatArray, FloatArray]:
        """The coded features, and the `others`, which may include the target.

        All are read at once, as one column can show which decimal mark another has.
        """
        worded = [*self.factors, *([self.target] if self.levels else [])]
        numeric = [name for name in [*self.features, *others] if name not in worded]
        found = dict(zip(numeric, table.values(numeric).T, strict=True))
        for name, levels in self.factors.items():
            found[name] = np.equal.outer(_positions(table, name, levels), range(len(levels))) + 0.0
        if self.levels and self.target in others:
            positions = _positions(table, self.target, list(self.levels))
            found[self.target] = np.array(list(self.levels.values()))[positions]
        coded = np.column_stack([found[name] for name in self.features])
        return coded, np.array([found[name] for name in others])

    def apply(self, coded: FloatArray) -> FloatArray:
        with np.errstate(over="ignore"):
            return (coded - self.centre) / self.scale


def _positions(table: Table, name: str, levels: Sequence[str]) -> list[int]:
    """Each cell's place among the levels. Like a name, it may differ in case and spacing."""
    cells = table.cells(name)
    position = {level: at for at, level in enumerate(levels)}
    for cell in dict.fromkeys(cells):
        if len(found := matches(cell, levels)) != 1:
            raise (MissingCellError if is_missing(cell) else InputError)(
                f"{table.place(cells.index(cell), name)} is {shown(cell) if cell else 'empty'}, "
                f"but must be one of the levels {listed(levels)}"
            )
        position[cell] = position[found[0]]
    return [position[cell] for cell in cells]
