"""The constants of a bound as variables of a polynomial ring, with what is known of them."""

import math
from collections.abc import Iterable

import sympy
from flint import fmpq, fmpq_mpoly_ctx

from rkhs_ref.core.errors import InputError, TooComplexError
from rkhs_ref.core.signs.facts import (
    ANY,
    NON_NEGATIVE,
    NON_POSITIVE,
    NON_ZERO,
    POSITIVE,
    RELATIONS,
    ZERO,
    Signs,
    operator,
    times,
)
from rkhs_ref.core.signs.ratio import Ratio
from rkhs_ref.core.signs.region import Assumptions, Region
from rkhs_ref.symbolic.expressions import Expr, text
from rkhs_ref.symbolic.numbers import enclosure, sign
from rkhs_ref.symbolic.reading import Relation

MAX_CONSTANTS = 32
_DECLARED = {
    "positive": ">",
    "nonnegative": ">=",
    "negative": "<",
    "nonpositive": "<=",
    "nonzero": "!=",
    "zero": "==",
}


class MissingAssumptionError(InputError):
    """The answer needs a sign that the assumptions do not settle."""


class Constants:
    """A symbol is a variable. So is any part that is no rational function, such as log(1/δ).

    Such a part keeps only some of its properties. The values considered then include all the true
    ones, so whatever is proved of them is true.
    """

    def __init__(self, symbols: Iterable[Expr], spare: int) -> None:
        self.atoms: list[Expr] = sorted(symbols, key=lambda symbol: symbol.name)
        size = min(len(self.atoms) + spare, MAX_CONSTANTS)
        self._ring = fmpq_mpoly_ctx.get(("x", size), "lex")
        self.region = Region(Assumptions(self._ring, []))
        self._require_room()
        for symbol in self.atoms:
            self._read_declaration(symbol)

    def number(self, value: int | fmpq) -> Ratio:
        return Ratio(self._ring.constant(value))

    def assume(self, relation: Relation) -> None:
        difference = self.ratio(relation.left) - self.ratio(relation.right)
        self.know(difference, RELATIONS[relation.operator])

    def variable(self) -> Ratio:
        """A new one, which stands for no expression."""
        self.atoms.append(sympy.Dummy())
        self._require_room()
        return self.ratio(self.atoms[-1])

    def is_positive(self, expr: Expr) -> bool:
        if expr.is_number:
            return sign(expr) > 0
        if expr.is_Pow and self.is_positive(expr.base):
            self.ratio(expr.exp)
            return True
        if (expr.is_Mul or expr.is_Add) and all(map(self.is_positive, expr.args)):
            return True
        value = self.ratio(expr)
        return self.region.proves(value, POSITIVE)

    def ratio(self, expr: Expr) -> Ratio:
        """`expr` as a rational function, once it is proved to be defined and real."""
        if expr.is_Rational:
            return self.number(fmpq(int(expr.p), int(expr.q)))
        if expr.is_Add:
            return sum(map(self.ratio, expr.args), self.number(0))
        if expr.is_Mul:
            return math.prod(map(self.ratio, expr.args), start=self.number(1))
        if expr.is_Pow and expr.exp.is_Integer:
            base = self.ratio(expr.base)
            if expr.exp < 0:
                base = self._require(expr.base, NON_ZERO, expr).inverse()
            return math.prod([base] * abs(int(expr.exp)), start=self.number(1))
        if expr not in self.atoms:
            self._introduce(expr)
        return Ratio(self._ring.gen(self.atoms.index(expr)))

    def _introduce(self, expr: Expr) -> None:
        parts = [self.ratio(argument) for argument in expr.args]
        signs = self._signs_of_function(expr, parts)
        self.atoms.append(expr)
        self._require_room()
        atom = self.ratio(expr)
        self.know(atom, signs)
        if isinstance(expr, sympy.Min | sympy.Max | sympy.Abs):
            choices = [parts[0], -parts[0]] if isinstance(expr, sympy.Abs) else parts
            gaps = [atom - choice for choice in choices]
            for gap in gaps:
                self.know(gap, NON_POSITIVE if isinstance(expr, sympy.Min) else NON_NEGATIVE)
            self.know(math.prod(gaps, start=self.number(1)), ZERO)
        elif expr.is_number:
            self._enclose(expr, atom)
        elif isinstance(expr, sympy.exp):
            self.know(atom - self.number(1), self._signs(parts[0]))
        elif expr.is_Pow:
            excess = parts[0] - self.number(1)
            self.know(atom - self.number(1), times(self._signs(excess), self._signs(parts[1])))

    def _signs(self, value: Ratio) -> Signs:
        return frozenset(s for s in ANY if self.region.admits(value.has(frozenset({s}))))

    def _signs_of_function(self, expr: Expr, parts: list[Ratio]) -> Signs:
        if isinstance(expr, sympy.log):
            return self._signs(self._require(expr.args[0], POSITIVE, expr) - self.number(1))
        if expr.is_Pow and not self.region.proves(parts[0], POSITIVE):
            zero_allowed = self.region.proves(parts[1], POSITIVE)
            self._require(expr.base, NON_NEGATIVE if zero_allowed else POSITIVE, expr)
            return NON_NEGATIVE
        return POSITIVE if expr.is_Pow or isinstance(expr, sympy.exp) else ANY

    def _enclose(self, number: Expr, atom: Ratio) -> None:
        low, high = enclosure(number)
        self.know(atom - self.number(low), NON_NEGATIVE)
        self.know(atom - self.number(high), NON_POSITIVE)

    def _read_declaration(self, symbol: Expr) -> None:
        """What the caller's own Symbol(..., positive=True) and the like say."""
        if symbol.is_extended_real is False:
            raise InputError(f"{symbol} is declared not to be real, but must be")
        for word, mark in _DECLARED.items():
            if getattr(symbol, f"is_{word}"):
                self.know(self.ratio(symbol), RELATIONS[mark])
        if symbol.is_integer and symbol.is_positive:
            self.know(self.ratio(symbol - 1), NON_NEGATIVE)

    def know(self, value: Ratio, signs: Signs) -> None:
        self.region.assumptions.add(value.has(signs))

    def _require(self, part: Expr, signs: Signs, whole: Expr) -> Ratio:
        value = self.ratio(part)
        if not value and 0 not in signs:
            raise InputError(f"{text(whole)} is undefined, since {text(part)} is 0")
        if not self.region.proves(value, signs):
            raise MissingAssumptionError(
                f"an assumption is missing: {text(whole)} needs {text(part)} {operator(signs)} 0, "
                "which does not follow from those given"
            )
        return value

    def _require_room(self) -> None:
        if len(self.atoms) > self._ring.nvars():
            raise TooComplexError(
                f"the bound and its assumptions have over {self._ring.nvars()} different "
                "constants; merge some into one symbol"
            )


def assuming(
    relations: list[Relation], exprs: list[Expr], varying: Iterable[Expr] = ()
) -> Constants:
    """The symbols of the relations and of `exprs`, apart from `varying`, under the relations."""
    everything = sympy.Tuple(*exprs, *(relation.sides for relation in relations))
    functions = everything.atoms(sympy.Function, sympy.Min, sympy.Max, sympy.NumberSymbol)
    roots = {p for p in everything.atoms(sympy.Pow) if not p.exp.is_Integer}
    # Multiplying out can split a logarithm or a root in two, and a kept quantity needs a size.
    spare = 2 * (1 + len(functions | roots) + len(varying := set(varying)))
    constants = Constants(everything.free_symbols - varying, spare)
    # The plainest come first, since s > 1/b can be read only once b is known not to be 0.
    for relation in sorted(relations, key=lambda relation: relation.intricacy):
        constants.assume(relation)
    if constants.region.assumptions.solvable([]) is False:
        shown = ", ".join(map(str, relations))
        raise InputError(f"assume is contradictory: no value of the symbols has {text(shown)}")
    return constants
