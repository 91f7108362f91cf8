"""What a claim about a formula ranges over: the points, their dimension and the parameters."""

from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from rkhs_ref.core.arithmetic.arrays import FloatArray, Mask
from rkhs_ref.core.arithmetic.exact import round_down, round_up
from rkhs_ref.core.errors import InputError
from rkhs_ref.core.formulas.reading import Condition, read_conditions
from rkhs_ref.core.formulas.terms import DIM, NORM_X, NORM_Y, ONE, Term, number


@dataclass(frozen=True)
class Domain:
    """The points whose coordinates lie between `low` and `high`, where None is no bound."""

    low: Fraction | None = None
    high: Fraction | None = None
    open_below: bool = False
    # "sphere" keeps those with ‖x‖ = 1, and "simplex" those whose coordinates sum to 1.
    surface: str = ""

    def __post_init__(self) -> None:
        if self.low is not None and self.high is not None and self.low >= self.high:
            raise InputError(f"A domain's ends are {self.low} and {self.high}, but must rise")

    def bounds(self, coordinate: Term, strictly: bool = False) -> list[Condition]:
        above = ">" if strictly or self.open_below else ">="
        ends = ((above, self.low), ("<" if strictly else "<=", self.high))
        return [Condition(coordinate, op, number(end)) for op, end in ends if end is not None]

    def contains(self, X: FloatArray) -> Mask:
        """For each row, exactly. On the sphere, whether it has a direction."""
        if self.surface == "sphere":
            return np.asarray(X.any(axis=1))
        inside = np.isfinite(X)
        if self.low is not None:
            inside &= round_down(self.low) < X if self.open_below else round_up(self.low) <= X
        if self.high is not None:
            inside &= round_down(self.high) >= X
        if self.surface == "simplex":
            rows = np.where(inside, X, 0.0).tolist()
            inside &= np.array([[sum(map(Fraction, row)) == 1] for row in rows])
        return np.asarray(inside.all(axis=1))

    def times(self, scale: Fraction) -> "Domain":
        low, high = (None if end is None else end * scale for end in (self.low, self.high))
        return replace(self, low=low, high=high)

    def holds_with_origin(self, other: "Domain") -> bool:
        """Whether this domain includes the other, and the point 0."""
        origin = Fraction(0)
        below = self.low is None or (other.low is not None and self.low <= min(other.low, origin))
        above = self.high is None or (
            other.high is not None and self.high >= max(other.high, origin)
        )
        return below and above and not (self.open_below or self.surface)


REAL, NON_NEGATIVE = Domain(), Domain(Fraction(0))
DOMAINS = {
    "real": REAL,
    "non-negative": NON_NEGATIVE,
    "positive": Domain(Fraction(0), open_below=True),
    "sphere": Domain(Fraction(-1), Fraction(1), surface="sphere"),
    "simplex": Domain(Fraction(0), Fraction(1), surface="simplex"),
}


@dataclass(frozen=True)
class Setting:
    domain: Domain = REAL
    # None stands for every dimension that `assumptions` allow.
    dimension: int | None = None
    # Conditions on the parameters and on the symbol `dim`. None involves a point.
    assumptions: tuple[Condition, ...] = ()

    @property
    def values(self) -> dict[Term, Term]:
        """The symbols that have one value."""
        known = dict.fromkeys([NORM_X, NORM_Y], ONE) if self.domain.surface == "sphere" else {}
        return known if self.dimension is None else known | {DIM: number(self.dimension)}

    def geometry(self) -> list[Condition]:
        """What holds of ‖x‖, ‖y‖, r and xᵀy, by the triangle inequality and the domain's bounds."""
        low, high = self.domain.low, self.domain.high
        texts = ["dim >= 1", "r <= norm_x + norm_y, norm_x <= r + norm_y, norm_y <= r + norm_x"]
        ends = {}
        if low is not None and low >= 0:
            inside = low > 0 or self.domain.open_below
            texts.append("dot, norm_x, norm_y > 0" if inside else "dot >= 0")
        if self.domain.surface == "simplex":
            texts.append("0 < norm_x <= 1, 0 < norm_y <= 1")
        elif low is not None and high is not None and self.dimension:
            ends = {"a": number(max(-low, high)), "b": number(high - low)}
            texts.append("norm_x^2 <= dim*a^2, norm_y^2 <= dim*a^2, r^2 <= dim*b^2")
        return [condition for text in texts for condition in read_conditions(text, **ends)]
