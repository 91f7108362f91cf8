"""Text as terms and conditions, through the parser. Nothing is run and nothing is simplified."""

import re
from collections.abc import Mapping
from fractions import Fraction
from functools import lru_cache, partial, reduce
from typing import NamedTuple

from rkhs_ref.core.errors import InputError
from rkhs_ref.core.formulas import terms
from rkhs_ref.core.formulas.functions import ALIASES, FUNCTIONS, MATERN_CLOSED_FORMS
from rkhs_ref.core.formulas.terms import HALF, ONE, Term, call, number, symbol
from rkhs_ref.core.signs.facts import RELATIONS, Signs
from rkhs_ref.core.syntax.parser import Parser
from rkhs_ref.core.syntax.tree import Node, Tree

_NAMES = (*FUNCTIONS, *ALIASES, "norm", "[]")
_CONSTANTS = {"e": call("exp", ONE), "π": terms.PI}
_NORMS = {"x": terms.NORM_X, "y": terms.NORM_Y, (terms.X - terms.Y).key: terms.R}
_NORMS[(terms.Y - terms.X).key] = terms.R
# These would pass for parameters, but are meant as points.
_MISSPELT = re.compile(r"[xy]_?\d+|[xy]_[ij]|xy|yx|X|Y|r2")
_TRANSPOSES = ("T", "Tx", "Ty")


class Condition(NamedTuple):
    left: Term
    # A key of RELATIONS.
    operator: str
    right: Term

    @property
    def difference(self) -> Term:
        return self.left - self.right

    @property
    def signs(self) -> Signs:
        """Those that `difference` may have."""
        return RELATIONS[self.operator]

    def replace(self, new: Mapping[Term, Term]) -> "Condition":
        return Condition(self.left.replace(new), self.operator, self.right.replace(new))


def read(text: str, **values: Term) -> Term:
    """The formula, with these terms in place of the symbols that have their names."""
    return _read(text).replace({symbol(name): value for name, value in values.items()})


def read_conditions(text: str, **values: Term) -> list[Condition]:
    new = {symbol(name): value for name, value in values.items()}
    return [condition.replace(new) for condition in _read_conditions(text)] if text else []


def arguments(term: Term) -> dict[str, Term]:
    """The names by which a `Definition` knows the parts of a function's value."""
    return dict(zip("abc", term.args, strict=False), f=term)


def meaning(term: Term) -> Term | None:
    """A function's value in terms of other functions, if it has such a form."""
    if term.head == "matern" and (order := term.args[0].value) in MATERN_CLOSED_FORMS:
        scaled = (term.args[0] * 2) ** HALF * call("abs", term.args[1])
        return read(MATERN_CLOSED_FORMS[float(order)], c=scaled)
    text = FUNCTIONS[term.head].means if term.head in FUNCTIONS else ""
    return read(text, **arguments(term)) if text else None


@lru_cache(2**10)
def _read(text: str) -> Term:
    return _term(Parser(text, _NAMES).expression())


@lru_cache(2**10)
def _read_conditions(text: str) -> list[Condition]:
    found = Parser(text, _NAMES).relations()
    return [Condition(_term(left), operator, _term(right)) for left, operator, right in found]


def _term(tree: Tree, in_sum: bool = False) -> Term:
    if isinstance(tree, Fraction):
        return number(tree)
    if isinstance(tree, str):
        if in_sum and tree in ("x", "y"):
            raise InputError(f"inside sum or prod, a coordinate is written {tree}[i]")
        if in_sum and tree == "i":
            raise InputError("inside sum or prod, i can stand only in x[i] and y[i]")
        if _MISSPELT.fullmatch(tree):
            raise InputError(
                f"{tree} has no meaning; write x and y for points, x*y for a product, r^2 for a "
                "squared distance, x[0] for a coordinate"
            )
        return _CONSTANTS.get(tree, symbol(tree))
    if tree.operator == "[]":
        return _coordinate(tree, in_sum)
    over_coordinates = tree.operator in ("sum", "prod")
    if in_sum and over_coordinates:
        raise InputError("sum and prod cannot stand inside one another")
    parts = [_term(part, in_sum or over_coordinates) for part in tree.parts]
    return -parts[0] if tree.operator == "-" else _applied(tree.operator, parts)


def _coordinate(tree: Node, in_sum: bool) -> Term:
    name, index = tree.parts
    if name in ("x", "y") and in_sum and index == "i":
        return symbol(str(name))
    if name in ("x", "y") and isinstance(index, Fraction) and index.denominator == 1:
        return symbol(f"{name}[{index}]")
    raise InputError("a coordinate is written x[0], y[1] and so on, or x[i] inside sum or prod")


def _applied(name: str, parts: list[Term]) -> Term:
    if name == "^" and parts[0].points and parts[1].key in _TRANSPOSES:
        raise InputError("^T is not read; write dot for xᵀy, or give the exponent another name")
    if name in ("+", "*", "^"):
        return terms.call("exp", parts[1]) if _is_exp(name, parts) else call(name, *parts)
    if name == "norm":
        if len(parts) != 1 or parts[0].key not in _NORMS:
            raise InputError("a norm must be that of x, y or x - y")
        return _NORMS[parts[0].key]
    if name in ("min", "max") and len(parts) > 2:
        return reduce(partial(call, name), parts)
    arity = len(_read(ALIASES[name]).symbols) if name in ALIASES else FUNCTIONS[name].arity
    if len(parts) != arity:
        raise InputError(f"the number of arguments of {name} is {len(parts)}, but must be {arity}")
    if name in ALIASES:
        return read(ALIASES[name], **dict(zip("ab", parts, strict=False)))
    return call(name, *parts)


def _is_exp(name: str, parts: list[Term]) -> bool:
    return name == "^" and parts[0] == _CONSTANTS["e"]
