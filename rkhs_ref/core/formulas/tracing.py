"""The term that a kernel's `formula` computes, found by running it on symbols.

The stand-ins offer only what is the same in every arithmetic. A formula that asks for anything
else, such as the points themselves, raises an error here, and so has no term.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from typing import Any, NoReturn, Self

from rkhs_ref.core.formulas.points import diagonal, swapped
from rkhs_ref.core.formulas.terms import (
    DIM,
    DOT,
    NORM_X,
    NORM_Y,
    PI,
    R,
    Term,
    X,
    Y,
    add,
    call,
    index_of,
    is_coordinate,
    multiply,
    number,
    symbol,
)
from rkhs_ref.core.formulas.traced import Traced


@dataclass(frozen=True)
class _Phase:
    """`turns` less an unknown whole number, which changes only the sign of its sine."""

    turns: Term

    def sin_pi(self) -> Traced:
        return Traced(call("sin", PI * self.turns), frozenset({self.turns}))


class _AnyIndex:
    """Stands for every coordinate's number at once, so a formula cannot depend on which it is."""

    def _refuse(self, *_: object) -> NoReturn:
        raise TypeError("the formula depends on the number of a coordinate; give dims")

    __eq__ = __ne__ = __bool__ = __hash__ = __repr__ = __str__ = _refuse


@dataclass(frozen=True)
class TracedPairs:
    """As `Pairs`. Coordinate i is that of column columns[i], divided by its scale."""

    # None in every dimension at once.
    _columns: tuple[int, ...] | None
    # Whether those are all the columns, so that r and dot speak of them.
    _whole: bool = True
    _scales: tuple[Fraction, ...] = (Fraction(1),)
    reals = Traced

    @property
    def dimension(self) -> int:
        if self._columns is None:
            raise TypeError("the formula depends on the dimension; give dims")
        return len(self._columns)

    def coordinates(self, index: Any) -> tuple[Traced, Traced]:
        x = self._stored(index) / self._scales[index % len(self._scales) if self._scales[1:] else 0]
        return Traced(x), Traced(swapped(x))

    def difference(self, index: Any) -> Traced:
        x = self._stored(index)
        return Traced((x - swapped(x)) * (self.coordinates(index)[0].term.replace({x: number(1)})))

    def smaller(self, index: Any) -> Traced:
        return Traced.minimum(*self.coordinates(index))

    def phase(self, index: Any, period: float) -> _Phase:
        return _Phase((self.difference(index) / period).term)

    def dot(self) -> Traced:
        if self._is_plain:
            return Traced(DOT / self._scales[0] ** 2)
        return self.total(lambda index: Traced.__mul__(*self.coordinates(index)))

    def squared_distance(self, scale: float = 1.0) -> Traced:
        plain = Traced(R**2 / self._scales[0] ** 2)
        return (
            (plain if self._is_plain else self.total(lambda i: self.difference(i) ** 2))
            / scale
            / scale
        )

    def manhattan_distance(self, scale: float = 1.0) -> Traced:
        return self.total(lambda index: self.difference(index).abs()) / scale

    def equal(self, index: Any = None) -> Traced:
        if index is None:
            return Traced(call("iszero", R if self._whole else self.squared_distance().sqrt().term))
        return Traced(call("iszero", self._stored(index) - swapped(self._stored(index))))

    def matern(self, nu: float, scale: float) -> Traced:
        return Traced(call("matern", Traced.of(nu).term, self.squared_distance(scale).sqrt().term))

    def total(self, term: Callable[[Any], Traced]) -> Traced:
        if self._columns is None:
            # Asking twice exposes a term that counts its calls.
            parts = renamed = [term(_AnyIndex()).exact for _ in range(2)]
        else:
            parts = [term(index).exact for index in range(self.dimension)]
            names = [self._stored(index) for index in range(self.dimension)]
            renamed = [p.replace({x: X, swapped(x): Y}) for p, x in zip(parts, names, strict=True)]
        if self._whole and len(set(renamed)) == 1 and not renamed[0].uses("sum"):
            return Traced(call("sum", renamed[0]))
        if self._columns is None:
            raise TypeError("the terms of a total differ; give dims")
        return Traced(add(parts))

    def normalized(self, values: Traced, formula: Callable[[Self], Traced]) -> Traced:
        root = Traced(diagonal(formula(self).exact)).sqrt()
        return values / root / Traced(swapped(root.term))

    def of_term(self, term: Term, index: Any = 0) -> Traced:
        """What `values_at` gives for true pairs."""
        if term.head == "prod" and not (self._is_plain and self._scales[0] == 1):
            factors = (self.of_term(term.args[0], i).term for i in range(self.dimension))
            return Traced(multiply(factors))
        if term.head == "sum":
            return self.total(partial(self.of_term, term.args[0]))
        if is_coordinate(term.key):
            own = index_of(term.key)
            return self.coordinates(index if own is None else own)["xy".index(term.key[0])]
        if term.head == "prod" or (not term.args and self._is_plain and self._scales[0] == 1):
            return Traced(term)
        if term in (R, DOT):
            return self.dot() if term == DOT else self.squared_distance().sqrt()
        if term in (NORM_X, NORM_Y):
            norm = Traced(diagonal(self.dot().term)).sqrt().term
            return Traced(norm if term == NORM_X else swapped(norm))
        if term == DIM and not self._whole:
            return Traced.of(self.dimension)
        return Traced(term.rebuilt(lambda part: self.of_term(part, index).term))

    def divided_by(self, scales: tuple[float, ...]) -> Self:
        count = max(len(scales), len(self._scales))
        own = (
            self._scales[i % len(self._scales)] * Fraction(scales[i % len(scales)])
            for i in range(count)
        )
        return replace(self, _scales=tuple(own))

    def on_columns(self, chosen: tuple[int, ...]) -> Self:
        columns = tuple(chosen if self._columns is None else (self._columns[i] for i in chosen))
        scales = tuple(self._scales[i % len(self._scales)] for i in chosen)
        return replace(self, _columns=columns, _whole=False, _scales=scales)

    @property
    def _is_plain(self) -> bool:
        return self._whole and len(set(self._scales)) == 1

    def _stored(self, index: Any) -> Term:
        if isinstance(index, _AnyIndex):
            return X
        if not isinstance(index, int) or index < 0:
            raise TypeError("a coordinate's number must be natural")
        return symbol(f"x[{index if self._columns is None else self._columns[index]}]")


def trace(formula: Callable[[Any], object], dimension: int | None) -> Term:
    """Raises whatever the formula does."""
    value = formula(TracedPairs(None if dimension is None else tuple(range(dimension))))
    if not isinstance(value, Traced):
        raise TypeError("the formula does not compute with what `pairs` gives it")
    return value.exact
