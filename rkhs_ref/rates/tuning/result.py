"""What `tune` returns, and how it prints."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from rkhs_ref.rates.tuning import derivation
from rkhs_ref.rates.tuning.report import Line, as_latex, as_text
from rkhs_ref.symbolic.expressions import Expr


class Range(NamedTuple):
    """The orders at which a parameter can be best. An end is 0 or ∞ where there is none."""

    lower: Expr
    upper: Expr


class LowerBound(NamedTuple):
    """Where the comparisons `where` hold in order, the weights leave at least `order`."""

    where: tuple[Expr, ...]
    weights: Mapping[Expr, Expr]
    order: Expr
    # True if only limits have weight, and their product shows that no tuning meets them all.
    empty: bool


class CaseProof(NamedTuple):
    """Where `conditions` hold in order, the bound has the order of the sum `order`."""

    conditions: tuple[Expr, ...]
    # Each new unknown u, with the exponential that it stands for.
    exponentials: Mapping[Expr, Expr]
    order: Expr
    lower_bounds: tuple[LowerBound, ...]


@dataclass(frozen=True)
class Regime:
    """The answer for the values of the constants that meet `condition`."""

    condition: Expr
    optimum: Mapping[str | Expr, Expr]
    rate: Expr
    # The terms that have the order of the rate at `optimum`.
    balanced: tuple[Expr, ...]
    # The weight of each term in the AM–GM inequality, and of each limit that is in the way.
    weights: Mapping[Expr, Expr]
    # That inequality's two right sides: with the terms in it, and multiplied out (only its
    # order, unless the bound is a sum of monomials).
    geometric_mean: Expr
    lower_bound: Expr
    # Only the parameters whose best order is a range. None for a bound with logarithms or cases.
    ranges: Mapping[str | Expr, Range] | None
    # The order of every term at `optimum`.
    orders: Mapping[Expr, Expr]
    # What an exponential needs of the tuning, constant and all. `optimum` meets it.
    constants_needed: tuple[Expr, ...]
    # The proof of the lower bound, unless the bound is itself a sum of monomials.
    cases: tuple[CaseProof, ...]


@dataclass(frozen=True, repr=False)
class Tuning:
    """The best order of each tuned parameter as n → ∞, the rate, and the proof."""

    bound: Expr
    parameters: tuple[Expr, ...]
    # The quantity that grows.
    n: Expr
    assumptions: tuple[Expr, ...]
    optimum: Mapping[str | Expr, Expr]
    rate: Expr
    regimes: tuple[Regime, ...]
    # None where no closed form is known.
    exact_optimum: Mapping[str | Expr, Expr] | None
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
    def ranges(self) -> Mapping[str | Expr, Range] | None:
        return self.regimes[0].ranges if len(self.regimes) == 1 else None

    def latex(self) -> str:
        """An `aligned` environment, for use in display mathematics."""
        return as_latex(derivation.lines(self))

    def proof(self) -> str:
        """A statement and its proof for an appendix, in LaTeX with amsmath, amssymb and amsthm."""
        return derivation.appendix(self)

    def as_dict(self) -> dict[str, Any]:
        """Plain data for JSON, with every formula as text."""
        fields = {name: value for name, value in vars(self).items() if name != "notes"}
        return {**_plain(fields), "notes": [as_text([note]) for note in self.notes]}

    def __str__(self) -> str:
        return as_text(derivation.lines(self))

    __repr__ = __str__

    def _repr_latex_(self) -> str:
        return f"$${self.latex()}$$"


def _plain(value: object) -> Any:
    if isinstance(value, Regime | Range | CaseProof | LowerBound):
        return _plain(vars(value) if isinstance(value, Regime) else value._asdict())
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, tuple):
        return [_plain(item) for item in value]
    return value if value is None or isinstance(value, bool) else str(value)
