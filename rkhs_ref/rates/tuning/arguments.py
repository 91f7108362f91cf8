"""The arguments of `tune`, validated and turned into sympy objects."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import sympy

from rkhs_ref.core import inputs
from rkhs_ref.core.errors import InputError, TooComplexError
from rkhs_ref.core.syntax.parser import UnknownFunctionError
from rkhs_ref.core.syntax.tokens import is_latex, is_name
from rkhs_ref.rates.tuning.eigenvalues import Decay
from rkhs_ref.rates.tuning.errors import NotMonomialError
from rkhs_ref.symbolic.expressions import Expr, require_small
from rkhs_ref.symbolic.names import Names
from rkhs_ref.symbolic.reading import Reader, Relation

MAX_TUNED = 6
MAX_KEPT = 6
MAX_ASSUMPTIONS = 64


class Arguments(NamedTuple):
    bound: Expr
    # The tuned parameters as the caller gave them, names or symbols, and as symbols.
    keys: list[str | Expr]
    tuned: list[Expr]
    relations: list[Relation]
    n: Expr
    kept: list[Expr]
    decay: Decay | None


def validated(
    bound: object, over: object, assume: object, n: object, keep: object, eigenvalues: object
) -> Arguments:
    keys, kept_keys = _keys("over", over, MAX_TUNED), _keys("keep", keep, MAX_KEPT)
    if not keys:
        raise InputError(f"over is {inputs.shown(over)}, but must name a parameter, as in ['lam']")
    stated = _entries("assume", assume, MAX_ASSUMPTIONS)
    symbols = set()
    given = {"bound": [bound], "n": [n], "over": keys, "keep": kept_keys, "assume": stated}
    for name, values in given.items():
        for value in (value for value in values if isinstance(value, sympy.Basic)):
            with _naming(name, None):
                require_small(value)
            symbols |= value.atoms(sympy.Symbol)
    names = Names(symbols)
    decay = read_decay(eigenvalues, names) if eigenvalues is not None else None

    def dimension(arguments: list[Expr]) -> Expr:
        if decay is None or len(arguments) != 1:
            raise UnknownFunctionError(
                "N(lam) is the effective dimension, and needs the eigenvalues, as in "
                "eigenvalues='j^(-b)'; write * for a product"
            )
        return decay.dimension(arguments[0])

    expr = _expression(bound, Reader(names.exactly, {"N": dimension}))
    tuned = [_symbol("over", key, names) for key in keys]
    size = _symbol("n", n, names)
    reader = Reader(names.loosely, {"N": dimension})
    relations = read_assumptions(stated, reader)
    kept = list(dict.fromkeys(_symbol("keep", key, names) for key in kept_keys))
    _require_tunable(tuned, size, kept)
    return Arguments(expr, keys, tuned, relations, size, kept, decay)


def read_assumptions(assume: object, reader: Reader) -> list[Relation]:
    stated = _entries("assume", assume, MAX_ASSUMPTIONS)
    relations = [relation for item in stated for relation in _relations(item, reader)]
    if len(relations) > MAX_ASSUMPTIONS:
        raise TooComplexError(f"assume has over {MAX_ASSUMPTIONS} comparisons")
    return relations


def read_decay(eigenvalues: object, names: Names) -> Decay:
    if not isinstance(eigenvalues, str):
        raise InputError(
            f"eigenvalues is {inputs.shown(eigenvalues)}, but must be text like 'j^-2'"
        )
    with _naming("eigenvalues", eigenvalues):
        return Decay(eigenvalues, Reader(names.exactly))


@contextmanager
def _naming(name: str, value: object) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        shown = f" {inputs.shown(value)}" if isinstance(value, str) else ""
        kind = NotMonomialError if isinstance(error, UnknownFunctionError) else type(error)
        raise kind(f"{name}{shown} cannot be read: {error}") from None


def _entries(name: str, value: object, most: int) -> list[str | Expr]:
    if isinstance(value, set | frozenset):
        value = sorted(value, key=str)
    items = list(value) if isinstance(value, list | tuple) else [] if value is None else [value]
    if len(items) > most:
        raise TooComplexError(f"{name} has {len(items)} entries, but may have at most {most}")
    return items


def _keys(name: str, value: object, most: int) -> list[str | Expr]:
    keys = []
    for item in _entries(name, value, most):
        # A comma inside braces is part of a subscript.
        keys += re.findall(r"(?:\{[^{}]*\}|[^,\s])+", item) if isinstance(item, str) else [item]
    return _entries(name, keys, most)


def _expression(bound: object, reader: Reader) -> Expr:
    if not isinstance(bound, str | sympy.Expr):
        raise InputError(f"bound is {inputs.shown(bound)}, but must be text or a sympy expression")
    with _naming("bound", bound):
        expr = reader.expression(bound) if isinstance(bound, str) else reader.rebuilt(bound)
        require_small(expr)
    return expr


def _symbol(name: str, value: object, names: Names) -> Expr:
    symbol = value
    if isinstance(value, str) and (is_name(value) or is_latex(value)):
        with _naming(name, value):
            symbol = (
                names.loosely(value) if is_name(value) else Reader(names.loosely).expression(value)
            )
    if not isinstance(symbol, sympy.Symbol):
        raise InputError(f"{name} has {inputs.shown(value)}, but takes a name or a sympy Symbol")
    if symbol.is_positive is False:
        raise InputError(f"{name} has {symbol}, which is declared not to be positive, but must be")
    return symbol


def _require_tunable(tuned: list[Expr], n: Expr, kept: list[Expr]) -> None:
    for symbol in tuned:
        if symbol == n:
            raise InputError(f"over has {n}, the sample size; name another one with n=")
        if tuned.count(symbol) > 1:
            raise InputError(f"over has {symbol} twice, but must name each parameter once")
    for symbol in kept:
        if symbol == n or symbol in tuned:
            raise InputError(f"keep has {symbol}, but takes neither a tuned parameter nor {n}")


def _relations(item: object, reader: Reader) -> list[Relation]:
    if isinstance(item, str):
        with _naming("assume", item):
            return reader.relations(item) if item.strip() else []
    # sympy has already decided s > 0 for a symbol that is declared positive.
    if item is True or item is sympy.true:
        return []
    if item is False or item is sympy.false:
        raise InputError("assume has a comparison that is false, so no value meets it")
    if isinstance(item, sympy.And):
        return [relation for part in item.args for relation in _relations(part, reader)]
    if not isinstance(item, sympy.Rel):
        raise InputError(f"assume has {inputs.shown(item)}, but takes comparisons, as in 's > 0'")
    with _naming("assume", item):
        return [Relation(reader.rebuilt(item.lhs), item.rel_op, reader.rebuilt(item.rhs))]
