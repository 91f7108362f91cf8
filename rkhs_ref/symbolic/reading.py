"""From a formula's text to sympy."""

from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import NamedTuple

import sympy

from rkhs_ref.core.syntax.parser import Parser
from rkhs_ref.core.syntax.tree import Tree
from rkhs_ref.symbolic.expressions import FUNCTIONS, Expr, call, checked, power, rebuilt, text


class Relation(NamedTuple):
    left: Expr
    # A key of RELATIONS.
    operator: str
    right: Expr

    @property
    def sides(self) -> sympy.Tuple:
        return sympy.Tuple(self.left, self.right)

    @property
    def ascending(self) -> tuple[Expr, Expr]:
        """The sides of an inequality, the smaller first."""
        return (self.right, self.left) if ">" in self.operator else (self.left, self.right)

    @property
    def intricacy(self) -> int:
        return len(self.sides.atoms(sympy.Pow, sympy.Function))

    def __str__(self) -> str:
        return f"{text(self.left)} {self.operator} {text(self.right)}"


class Reader(NamedTuple):
    """`symbol` gives a name its meaning, and `defined` holds functions beyond the usual ones."""

    symbol: Callable[[str], Expr]
    defined: Mapping[str, Callable[[list[Expr]], Expr]] = {}

    def expression(self, formula: str) -> Expr:
        return self._built(Parser(formula, [*FUNCTIONS, *self.defined]).expression())

    def relations(self, formula: str) -> list[Relation]:
        found = Parser(formula, [*FUNCTIONS, *self.defined]).relations()
        return [Relation(self._built(a), mark, self._built(b)) for a, mark, b in found]

    def rebuilt(self, expr: Expr) -> Expr:
        """A caller's own expression, in which Function("N")(x) has the meaning of N(x) in text."""
        calls = (x for x in expr.atoms(sympy.Function) if x.func.__name__ in self.defined)
        meanings = {x: self.defined[x.func.__name__](list(map(rebuilt, x.args))) for x in calls}
        return rebuilt(expr, meanings)

    def _built(self, tree: Tree) -> Expr:
        if isinstance(tree, Fraction):
            return checked(sympy.Rational(tree.numerator, tree.denominator))
        if isinstance(tree, str):
            return self.symbol(tree)
        parts = [self._built(part) for part in tree.parts]
        match tree.operator:
            case "+":
                return checked(sympy.Add(*parts))
            case "*":
                return checked(sympy.Mul(*parts))
            case "-":
                return -parts[0]
            case "^":
                return power(*parts)
            case name:
                return self.defined[name](parts) if name in self.defined else call(name, parts)
