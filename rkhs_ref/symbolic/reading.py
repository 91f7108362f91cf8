"""From a formula's text to sympy."""

from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import NamedTuple

import sympy

from rkhs_ref.core.syntax.parser import Parser
from rkhs_ref.core.syntax.tree import Tree
from rkhs_ref.symbolic.expressions import FUNCTIONS, Expr, call, checked, power, text


class Relation(NamedTuple):
    left: Expr
    # A key of RELATIONS.
    operator: str
    right: Expr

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
