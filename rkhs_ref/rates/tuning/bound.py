"""The arguments of `tune`, validated and turned into rows of exponents."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import sympy

from rkhs_ref.core import inputs
from rkhs_ref.core.errors import InputError, TooComplexError
from rkhs_ref.core.signs.facts import NEGATIVE
from rkhs_ref.core.signs.ratio import Vector
from rkhs_ref.core.syntax.parser import UnknownFunctionError
from rkhs_ref.core.syntax.tokens import is_name
from rkhs_ref.rates.tuning.errors import NotMonomialError
from rkhs_ref.rates.tuning.monomials import Expander, Monomial
from rkhs_ref.rates.tuning.program import Program
from rkhs_ref.symbolic.constants import Constants
from rkhs_ref.symbolic.expressions import Expr, rebuilt, require_small, text
from rkhs_ref.symbolic.names import Names
from rkhs_ref.symbolic.numbers import sign
from rkhs_ref.symbolic.reading import Reader, Relation

MAX_TUNED = 6
MAX_ASSUMPTIONS = 64


@dataclass(frozen=True)
class Bound:
    """A sum of `terms`, to be minimised while each monomial of `limits` stays at most 1."""

    expr: Expr
    # The tuned parameters as the caller gave them, names or symbols, and as symbols.
    keys: list[Any]
    tuned: list[Expr]
    scales: list[Expr]
    terms: list[Monomial]
    limits: list[Monomial]
    assumptions: list[Relation]
    constants: Constants

    @property
    def monomials(self) -> list[Monomial]:
        return self.terms + self.limits

    @property
    def program(self) -> Program:
        rows: list[Vector] = [monomial.exponents for monomial in self.monomials]
        return Program(rows, len(self.tuned), len(self.terms))


def read_bound(bound: object, over: object, assume: object, n: object) -> Bound:
    keys, stated = _tuned_keys(over), _entries("assume", assume, MAX_ASSUMPTIONS)
    given = [("bound", bound), ("n", n), *(("over", key) for key in keys)]
    symbols = set()
    for name, value in [*given, *(("assume", item) for item in stated)]:
        if isinstance(value, sympy.Basic):
            with _naming(name, None):
                require_small(value)
            symbols |= value.atoms(sympy.Symbol)
    names = Names(symbols)
    expr = _expression(bound, names)
    tuned = [_symbol("over", key, names) for key in keys]
    size = _symbol("n", n, names)
    _require_tunable(expr, tuned, size)
    relations = [relation for item in stated for relation in _relations(item, names)]
    if len(relations) > MAX_ASSUMPTIONS:
        raise TooComplexError(f"assume has over {MAX_ASSUMPTIONS} comparisons")

    varying = [*tuned, size]
    limiting = [r for r in relations if r.left.has(*varying) or r.right.has(*varying)]
    constants = _constants(expr, relations, limiting, varying)
    expander = Expander(tuned, size, constants)
    terms = expander.terms(expr)
    if not terms:
        raise InputError(f"bound is {text(expr)}, which is 0, but must have a positive term")
    limits = [limit for relation in limiting for limit in _limits(relation, expander)]
    limits = [limit for limit in limits if not _holds_for_large_n(limit, len(tuned), constants)]
    scales = expander.bases[len(tuned) :]
    return Bound(expr, keys, tuned, scales, terms, limits, relations, constants)


@contextmanager
def _naming(name: str, value: object) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        shown = f" {inputs.shown(value)}" if isinstance(value, str) else ""
        kind = NotMonomialError if isinstance(error, UnknownFunctionError) else type(error)
        raise kind(f"{name}{shown} cannot be read: {error}") from None


def _entries(name: str, value: object, most: int) -> list[Any]:
    if isinstance(value, set | frozenset):
        value = sorted(value, key=str)
    items = list(value) if isinstance(value, list | tuple) else [] if value is None else [value]
    if len(items) > most:
        raise TooComplexError(f"{name} has {len(items)} entries, but may have at most {most}")
    return items


def _tuned_keys(over: object) -> list[Any]:
    keys = []
    for item in _entries("over", over, MAX_TUNED):
        keys += re.findall(r"[^,\s]+", item) if isinstance(item, str) else [item]
    if not keys:
        raise InputError(f"over is {inputs.shown(over)}, but must name a parameter, as in ['lam']")
    return _entries("over", keys, MAX_TUNED)


def _expression(bound: object, names: Names) -> Expr:
    if not isinstance(bound, str | sympy.Expr):
        raise InputError(f"bound is {inputs.shown(bound)}, but must be text or a sympy expression")
    with _naming("bound", bound):
        expr = Reader(names.exactly).expression(bound) if isinstance(bound, str) else rebuilt(bound)
        require_small(expr)
    return expr


def _symbol(name: str, value: object, names: Names) -> Expr:
    symbol = names.loosely(value) if isinstance(value, str) and is_name(value) else value
    if not isinstance(symbol, sympy.Symbol):
        raise InputError(f"{name} has {inputs.shown(value)}, but takes a name or a sympy Symbol")
    if symbol.is_positive is False:
        raise InputError(f"{name} has {symbol}, which is declared not to be positive, but must be")
    return symbol


def _require_tunable(expr: Expr, tuned: list[Expr], n: Expr) -> None:
    for symbol in tuned:
        if symbol == n:
            raise InputError(f"over has {n}, the sample size; name another one with n=")
        if tuned.count(symbol) > 1:
            raise InputError(f"over has {symbol} twice, but must name each parameter once")
        if not expr.has(symbol):
            raise InputError(f"over has {symbol}, but the bound {text(expr)} does not depend on it")


def _relations(item: object, names: Names) -> list[Relation]:
    if isinstance(item, str):
        with _naming("assume", item):
            return Reader(names.loosely).relations(item) if item.strip() else []
    # sympy has already decided s > 0 for a symbol that is declared positive.
    if item is True or item is sympy.true:
        return []
    if item is False or item is sympy.false:
        raise InputError("assume has a comparison that is false, so no value meets it")
    if isinstance(item, sympy.And):
        return [relation for part in item.args for relation in _relations(part, names)]
    if not isinstance(item, sympy.Rel):
        raise InputError(f"assume has {inputs.shown(item)}, but takes comparisons, as in 's > 0'")
    with _naming("assume", item):
        return [Relation(rebuilt(item.lhs), item.rel_op, rebuilt(item.rhs))]


def _constants(
    expr: Expr, relations: list[Relation], limiting: list[Relation], varying: list[Expr]
) -> Constants:
    everything = sympy.Tuple(expr, *(side for r in relations for side in (r.left, r.right)))
    functions = everything.atoms(sympy.Function, sympy.Min, sympy.Max, sympy.NumberSymbol)
    roots = {p for p in everything.atoms(sympy.Pow) if not p.exp.is_Integer}
    # Multiplying out can split a logarithm or a root in two.
    constants = Constants(everything.free_symbols - set(varying), 1 + 2 * len(functions | roots))
    # The plainest come first, since s > 1/b can be read only once b is known not to be 0.
    for relation in sorted(relations, key=_intricacy):
        if relation not in limiting:
            constants.assume(relation)
    if constants.region.assumptions.solvable([]) is False:
        shown = ", ".join(map(str, relations))
        raise InputError(f"assume is contradictory: no value of the symbols has {text(shown)}")
    return constants


def _intricacy(relation: Relation) -> int:
    return len(sympy.Tuple(relation.left, relation.right).atoms(sympy.Pow, sympy.Function))


def _holds_for_large_n(limit: Monomial, tuned: int, constants: Constants) -> bool:
    """As n >= 2 does."""
    exponents = limit.exponents
    return not any(exponents[:tuned]) and constants.region.proves(exponents[tuned], NEGATIVE)


def _limits(relation: Relation, expander: Expander) -> list[Monomial]:
    """A comparison that involves n or a tuned parameter, as monomials that are at most 1."""
    small, large = relation.left, relation.right
    if ">" in relation.operator:
        small, large = large, small
    if relation.operator not in ("==", "!=") and large != 0:
        above = expander.terms(large)
        if above and small.is_number and sign(small) <= 0:
            return []
        if len(above) == 1:
            return [m * expander.raised(above[0], sympy.Integer(-1)) for m in expander.terms(small)]
    raise InputError(
        f"assume has {relation}, but a limit on a tuned parameter must be an inequality between "
        "positive monomials, as in lam <= 1 or m <= n"
    )
