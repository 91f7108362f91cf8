"""What `tune` returns, and how it prints."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import sympy

from rkhs_ref.rates.tuning.report import Line, as_latex, as_text, joined
from rkhs_ref.symbolic.expressions import Expr


class Range(NamedTuple):
    """The orders at which a parameter can be best. An end is 0 or ∞ where there is none."""

    lower: Expr
    upper: Expr


@dataclass(frozen=True)
class Regime:
    """The answer for the values of the constants that meet `condition`."""

    condition: Expr
    optimum: Mapping[Any, Expr]
    rate: Expr
    # The terms that have the order of the rate at `optimum`.
    balanced: tuple[Expr, ...]
    # The weight of each term in the AM–GM inequality, and of each limit that is in the way.
    weights: Mapping[Expr, Expr]
    # That inequality's two right sides: with the terms in it, and multiplied out.
    geometric_mean: Expr
    lower_bound: Expr
    # Only the parameters whose best order is a range.
    ranges: Mapping[Any, Range]
    # The order of every term at `optimum`.
    orders: Mapping[Expr, Expr]


@dataclass(frozen=True, repr=False)
class Tuning:
    """The best order of each tuned parameter as n → ∞, the rate, and the proof."""

    bound: Expr
    parameters: tuple[Expr, ...]
    assumptions: tuple[Expr, ...]
    optimum: Mapping[Any, Expr]
    rate: Expr
    regimes: tuple[Regime, ...]
    # None where no closed form is known.
    exact_optimum: Mapping[Any, Expr] | None
    exact_value: Expr | None
    notes: tuple[Line, ...]

    @property
    def balanced(self) -> tuple[Expr, ...] | None:
        """Like `weights` and `ranges`, None if there are several regimes: each has its own."""
        return self.regimes[0].balanced if len(self.regimes) == 1 else None

    @property
    def weights(self) -> Mapping[Expr, Expr] | None:
        return self.regimes[0].weights if len(self.regimes) == 1 else None

    @property
    def ranges(self) -> Mapping[Any, Range] | None:
        return self.regimes[0].ranges if len(self.regimes) == 1 else None

    def latex(self) -> str:
        """An `aligned` environment, for use in display mathematics."""
        return as_latex(self._lines())

    def as_dict(self) -> dict[str, Any]:
        """Plain data for JSON, with every formula as text."""
        fields = {name: value for name, value in vars(self).items() if name != "notes"}
        return {**_plain(fields), "notes": [as_text([note]) for note in self.notes]}

    def __str__(self) -> str:
        return as_text(self._lines())

    __repr__ = __str__

    def _repr_latex_(self) -> str:
        return f"$${self.latex()}$$"

    def _lines(self) -> Iterator[Line]:
        yield "Bound: ", self.bound
        if self.assumptions:
            yield "Assuming: ", *joined([fact] for fact in self.assumptions)
        yield "Best tuning: ", *self._settings(self.optimum, "≍")
        yield "Rate: ", self.rate
        if self.exact_optimum is not None:
            yield "Exact minimiser: ", *self._settings(self.exact_optimum, "=")
            yield "Exact minimum: ", self.exact_value
        yield from (("Note: ", *note) for note in self.notes)
        for number, regime in enumerate(self.regimes, start=1):
            if len(self.regimes) > 1:
                yield f"Regime {number}, where ", regime.condition, ":"
            else:
                yield ("Derivation:",)
            steps = enumerate(self._steps(regime), start=1)
            yield from ((f"  {step}. ", *line) for step, line in steps)

    def _steps(self, regime: Regime) -> Iterator[Line]:
        weighted = joined([weight, " for ", term] for term, weight in regime.weights.items())
        yield "Take the weights ", *weighted, "."
        yield "By the AM-GM inequality the bound is at least ", regime.geometric_mean, "."
        yield "The tuned parameters cancel, which leaves ", regime.lower_bound, "."
        yield "So no tuning has a smaller order than ", regime.rate, "."
        reach = "balance" if len(regime.balanced) > 1 else "dominates"
        yield (
            *("At ", *self._settings(regime.optimum, "≍"), " that order is reached: "),
            *joined(([term] for term in regime.balanced), " and "),
            f" {reach}.",
        )
        for term, order in regime.orders.items():
            if term not in regime.balanced:
                yield "There ", term, " has the order ", order, ", which is no larger."
        for key, symbol in zip(regime.optimum, self.parameters, strict=True):
            if key in regime.ranges:
                yield "The best order is a range: ", *_range(symbol, regime.ranges[key]), "."
        if len(regime.ranges) > 1:
            yield "The ranges can be linked: no term may exceed ", regime.rate, "."

    def _settings(self, values: Mapping[Any, Expr], relation: str) -> Line:
        pairs = zip(self.parameters, values.values(), strict=True)
        return joined([symbol, f" {relation} ", value] for symbol, value in pairs)


def _range(symbol: Expr, ends: Range) -> Line:
    below = () if ends.lower == 0 else (ends.lower, " ≲ ")
    above = () if ends.upper == sympy.oo else (" ≲ ", ends.upper)
    return (*below, symbol, *above) if below or above else ("any ", symbol)


def _plain(value: Any) -> Any:
    if isinstance(value, Regime | Range):
        return _plain(vars(value) if isinstance(value, Regime) else value._asdict())
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, tuple):
        return [_plain(item) for item in value]
    return None if value is None else str(value)
