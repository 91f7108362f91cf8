"""Monomials, the expressions that are exact sums of them, and what the limits say of their size."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import sympy

from rkhs_ref.core.errors import TooComplexError
from rkhs_ref.core.signs.facts import NON_NEGATIVE, NON_ZERO, POSITIVE
from rkhs_ref.core.signs.ratio import Ratio
from rkhs_ref.rates.tuning.errors import NotMonomialError
from rkhs_ref.symbolic.constants import Constants, MissingAssumptionError
from rkhs_ref.symbolic.expressions import Expr, call, checked, power, require_small, text
from rkhs_ref.symbolic.writing import expression, product

MAX_TERMS = 24
# sympy's arithmetic on one monomial takes about as long as this many steps of z3.
_WORK_PER_MONOMIAL = 1000


@dataclass(frozen=True)
class Monomial:
    """coefficient·Π base^power over positive bases, which `expr` shows as it was written."""

    coefficient: Expr
    powers: Mapping[Expr, Ratio]
    expr: Expr
    # True if it stands for something else of the same order, so that its coefficient says nothing.
    rough: bool = False

    @property
    def key(self) -> frozenset[tuple[Expr, str]]:
        return frozenset((base, repr(exponent)) for base, exponent in self.powers.items())

    def __mul__(self, other: "Monomial") -> "Monomial":
        shared = {b: p + other.powers[b] for b, p in self.powers.items() if b in other.powers}
        return Monomial(
            checked(self.coefficient * other.coefficient),
            {base: p for base, p in {**self.powers, **other.powers, **shared}.items() if p},
            checked(self.expr * other.expr),
            self.rough or other.rough,
        )

    def __truediv__(self, other: "Monomial") -> "Monomial":
        powers = {base: -exponent for base, exponent in other.powers.items()}
        return self * Monomial(1 / other.coefficient, powers, 1 / other.expr, other.rough)

    def __neg__(self) -> "Monomial":
        return replace(self, coefficient=-self.coefficient, expr=-self.expr)


ONE = Monomial(sympy.S.One, {}, sympy.S.One)


def roughly(monomials: Iterable[Monomial]) -> list[Monomial]:
    return [replace(monomial, rough=True) for monomial in monomials]


def merged(monomials: Iterable[Monomial]) -> list[Monomial]:
    """With like terms added up."""
    found: dict[frozenset[tuple[Expr, str]], Monomial] = {}
    for new in monomials:
        if old := found.get(new.key):
            coefficient = checked(old.coefficient + new.coefficient)
            new = Monomial(coefficient, new.powers, old.expr + new.expr, old.rough or new.rough)
            require_small(new.expr)
        found[new.key] = new
        if len(found) > MAX_TERMS:
            raise TooComplexError(f"the bound has over {MAX_TERMS} terms once it is multiplied out")
    return [monomial for monomial in found.values() if monomial.coefficient != 0]


def multiplied(factors: Sequence[list[Monomial]]) -> list[Monomial]:
    terms = factors[0]
    for factor in factors[1:]:
        terms = merged(left * right for left in terms for right in factor)
    return terms


class Algebra:
    """The bases are the tuned parameters, n, log n, log log n and the kept quantities."""

    def __init__(
        self, tuned: Sequence[Expr], kept: Sequence[Expr], n: Expr, constants: Constants
    ) -> None:
        self.tuned, self.kept, self.constants = tuned, kept, constants
        self.scales = [n, sympy.log(n), sympy.log(sympy.log(n))]
        # A logarithm of kept quantities is a base too. Each is held with the terms of its argument.
        self.kept_logs: dict[Expr, list[Monomial]] = {}
        self._limits: list[Monomial] = []
        self._expanded: dict[Expr, list[Monomial] | None] = {}

    def varies(self, expr: Expr) -> bool:
        return bool(expr.has(self.scales[0], *self.tuned, *self.kept))

    def base(self, expr: Expr) -> Monomial:
        return Monomial(sympy.S.One, {expr: self.constants.number(1)}, expr)

    def shown(self, monomial: Monomial) -> Expr:
        """Without its coefficient, and with each base once."""
        return product(list(monomial.powers), list(monomial.powers.values()), self.constants)

    def raised(self, monomial: Monomial, exponent: Expr) -> Monomial:
        if not exponent.is_Integer or exponent < 0:
            self._require_positive(monomial)
        factor = self.constants.ratio(exponent)
        return Monomial(
            power(monomial.coefficient, exponent),
            {base: factor * old for base, old in monomial.powers.items() if factor},
            power(monomial.expr, exponent),
            monomial.rough,
        )

    def exactly(self, expr: Expr) -> list[Monomial] | None:
        """Monomials of either sign that add up to `expr`, if there are any."""
        if expr not in self._expanded:
            self._expanded[expr] = self._exactly(expr)
        return self._expanded[expr]

    def sides(self, small: Expr, large: Expr) -> tuple[list[Monomial], list[Monomial]] | None:
        """small ≤ large with each term moved to the side where it is positive."""
        if (terms := self.exactly(sympy.Add(large, -small, evaluate=False))) is None:
            return None
        below = [-term for term in terms if self.constants.is_positive(-term.coefficient)]
        above = [term for term in terms if self.constants.is_positive(term.coefficient)]
        return (below, above) if len(below) + len(above) == len(terms) else None

    def learn(self, small: Expr, large: Expr) -> None:
        """Take note of small ≤ large, if it says exactly that some monomials are at most 1."""
        below, above = self.sides(small, large) or ([], [])
        if len(above) == 1:
            self._limits += [term / above[0] for term in below]
        self._expanded.clear()

    def ceilings(self, monomial: Monomial, used: frozenset[int] = frozenset()) -> Iterator[Expr]:
        """Constants that the limits keep it under for large n. 0 means that it tends to 0."""
        constants, region = self.constants, self.constants.region
        base = next((base for base in monomial.powers if base not in self.scales), None)
        if base is None:
            order = tuple(-monomial.powers.get(x, constants.number(0)) for x in self.scales)
            if region.proves_not_below_zero(order):
                falls = region.proves_not_below_zero((*order, constants.number(-1)))
                yield sympy.S.Zero if falls else monomial.coefficient
            return
        for index, limit in enumerate(self._limits):
            own = limit.powers.get(base)
            if own and index not in used and region.proves(own, NON_ZERO):
                region.assumptions.spend(_WORK_PER_MONOMIAL)
                if region.proves(share := monomial.powers[base] / own, NON_NEGATIVE):
                    rest = monomial / self.raised(limit, expression(share, constants))
                    if base not in rest.powers:
                        yield from self.ceilings(rest, used | {index})

    def is_bounded(self, monomial: Monomial) -> bool:
        return any(True for _ in self.ceilings(monomial))

    def exceeds_one(self, terms: Iterable[Monomial]) -> bool:
        """Whether a sum of exact, positive terms stays above a constant greater than 1."""
        ceilings = (ceiling for term in terms for ceiling in self.ceilings(ONE / term))
        return any(self.constants.is_positive(1 - ceiling) for ceiling in ceilings)

    def positive_part(self, terms: list[Monomial]) -> list[Monomial]:
        """The positive terms of a sum, once the others are proved not to change its order."""
        positive = [term for term in terms if self.constants.is_positive(term.coefficient)]
        others = [term for term in terms if term not in positive]
        # The share of each positive term that the others may cancel.
        cancelled: dict[int, Expr] = {}
        for other in others:
            if not any(self._absorbs(*entry, other, cancelled) for entry in enumerate(positive)):
                varying = (t for t in positive if set((other / t).powers) - set(self.scales))
                partner = next(varying, None)
                self._require_positive(other, partner and partner.expr / (2 * len(others)))
        return merged(replace(t, rough=t.rough or i in cancelled) for i, t in enumerate(positive))

    def _absorbs(
        self, index: int, term: Monomial, other: Monomial, shares: dict[int, Expr]
    ) -> bool:
        comparable = not (term.rough or other.rough) and self.constants.is_positive(
            -other.coefficient
        )
        for ceiling in self.ceilings(-other / term):
            total = shares.get(index, sympy.S.Zero) + ceiling
            if ceiling == 0 or (comparable and self.constants.is_positive(1 - total)):
                shares[index] = total
                return True
        return False

    def _exactly(self, expr: Expr) -> list[Monomial] | None:
        if not self.varies(expr):
            return merged([Monomial(expr, {}, expr)])
        if expr.is_Symbol or expr in self.scales:
            return [self.base(expr)]
        if isinstance(expr, sympy.log):
            return self._logarithm(expr)
        if expr.is_Add or expr.is_Mul:
            arguments = expr.as_ordered_terms() if expr.is_Add else expr.args
            parts = [part for part in map(self.exactly, arguments) if part is not None]
            if len(parts) == len(arguments):
                return merged(m for p in parts for m in p) if expr.is_Add else multiplied(parts)
        elif expr.is_Pow and not self.varies(expr.exp) and (terms := self.exactly(expr.base)):
            if len(terms) == 1:
                return [self.raised(terms[0], expr.exp)]
            if expr.exp.is_Integer and expr.exp > 0:
                return multiplied([terms] * int(expr.exp))
        return None

    def _logarithm(self, expr: Expr) -> list[Monomial] | None:
        terms = None if expr.has(*self.tuned) else self.exactly(expr.args[0])
        if terms and expr.has(*self.kept):
            return self._kept_logarithm(expr, terms)
        if not terms or len(terms) > 1 or self.scales[2] in terms[0].powers:
            return None
        # log(c·nᵃ·logᵇ n) = log c + a·log n + b·log log n.
        self._require_positive(terms[0])
        logs = (expression(p, self.constants) * sympy.log(x) for x, p in terms[0].powers.items())
        return self.exactly(sympy.Add(call("log", [terms[0].coefficient]), *logs))

    def _kept_logarithm(self, expr: Expr, terms: list[Monomial]) -> list[Monomial] | None:
        def at_most_one(monomial: Monomial) -> bool:
            return any(c == 1 or self.constants.is_positive(1 - c) for c in self.ceilings(monomial))

        if not all(self.constants.is_positive(term.coefficient) for term in terms):
            return None
        if any(at_most_one(ONE / term) for term in terms):
            self.kept_logs[expr] = terms
            return [self.base(expr)]
        if len(terms) == 1 and at_most_one(terms[0]):
            self.kept_logs[opposite := sympy.log(1 / expr.args[0])] = [ONE / terms[0]]
            return [-self.base(opposite)]
        return None

    def _require_positive(self, monomial: Monomial, ceiling: Expr | None = None) -> None:
        coefficient, constants = monomial.coefficient, self.constants
        if constants.is_positive(coefficient):
            return
        if not constants.region.admits(constants.ratio(coefficient).has(POSITIVE)):
            can_assume = ceiling is not None and not monomial.rough
            raise NotMonomialError(
                f"the term {text(monomial.expr)} is not positive, and may cancel the others. "
                + (
                    f"Assume {text(-monomial.expr)} <= {text(ceiling)}, or drop"
                    if can_assume
                    else "Drop"
                )
                + " it from an upper bound"
            )
        unknown = [part for part in sympy.Mul.make_args(coefficient) if not part.is_number]
        needed = [f"{text(part)} > 0" for part in unknown if not constants.is_positive(part)]
        raise MissingAssumptionError(
            f"an assumption is missing: the coefficient {text(coefficient)} must be positive, "
            "which does not follow from those given"
            + (f"; assume {', '.join(needed)}" if needed and not coefficient.has(-1) else "")
        )
