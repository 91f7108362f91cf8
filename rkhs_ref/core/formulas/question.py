"""A formula and its setting, from what a user passes."""

import math
from collections.abc import Callable
from fractions import Fraction

from rkhs_ref.core import inputs
from rkhs_ref.core.errors import InputError, TooComplexError
from rkhs_ref.core.formulas.points import in_coordinates, on_the_line
from rkhs_ref.core.formulas.reading import Condition, read, read_conditions
from rkhs_ref.core.formulas.setting import DOMAINS, Domain, Setting
from rkhs_ref.core.formulas.terms import Term, index_of

MAX_DIMENSION = 10_000
_MAX_ASSUMPTIONS = 64
_MAX_WRITTEN_OUT = 4


def formula_term(text: object) -> Term:
    if not isinstance(text, str):
        raise InputError(f"formula is {inputs.shown(text)}, but must be text, as in 'exp(-r^2)'")
    try:
        return read(text)
    except InputError as error:
        raise type(error)(f"Cannot read the formula {inputs.shown(text)}: {error}") from None


def assumptions(assume: object) -> tuple[Condition, ...]:
    texts = [assume] if isinstance(assume, str) else [] if assume is None else assume
    if not isinstance(texts, list | tuple) or not all(isinstance(text, str) for text in texts):
        raise InputError(f"assume is {inputs.shown(assume)}, but must list texts, as in ['p > 0']")
    found = []
    for text in texts:
        try:
            found += read_conditions(text)
        except InputError as error:
            raise type(error)(f"Cannot read the assumption {inputs.shown(text)}: {error}") from None
        if max(len(texts), len(found)) > _MAX_ASSUMPTIONS:
            raise TooComplexError(f"assume has over {_MAX_ASSUMPTIONS} comparisons")
        if any(c.difference.points or c.difference.uses("sum", "prod") for c in found):
            raise InputError(f"The assumption {text!r} is about the points; give those a domain")
    return tuple(found)


def as_domain(domain: object, exact: Callable[[float], Fraction] = Fraction) -> Domain:
    """`exact` says which number a float end stands for."""
    if isinstance(domain, str) and domain in DOMAINS:
        return DOMAINS[domain]
    if not (isinstance(domain, tuple | list) and len(domain) == 2):
        raise InputError(
            f"domain is {inputs.shown(domain)}, but must be one of {', '.join(map(repr, DOMAINS))} "
            "or a pair (low, high)"
        )
    low, high = (
        None if end == unbounded else exact(inputs.real("An end of domain", end))
        for end, unbounded in zip(domain, (-math.inf, math.inf), strict=True)
    )
    return Domain(low, high)


def dimension_of(term: Term, dims: object) -> int | None:
    """The one dimension that the caller or the formula fixes, if there is one."""
    dimension = None if dims is None else inputs.natural("dims", dims, MAX_DIMENSION)
    if _has_bare_coordinate(term):
        if dimension not in (None, 1):
            raise InputError(
                f"x and y are points on the line, but there are {dimension} dimensions; write r, "
                "dot, norm_x and norm_y, or coordinates such as x[0]"
            )
        dimension = 1
    least, most = least_dimension(term), MAX_DIMENSION if dimension is None else dimension
    if least > most:
        raise InputError(f"The formula needs {least} dimension(s), but there are at most {most}")
    return dimension


def least_dimension(term: Term) -> int:
    return max((index_of(name) or 0 for name in term.symbols), default=0) + 1


def in_setting(term: Term, setting: Setting) -> Term:
    """The term as the rules take it."""
    if setting.dimension == 1:
        return on_the_line(term)
    term = term.replace(setting.values)
    # The rules know no link between r and the coordinates, so a formula with both loses r.
    named = any(index_of(name) is not None for name in term.symbols)
    if named and setting.dimension and setting.dimension <= _MAX_WRITTEN_OUT:
        return in_coordinates(term, setting.dimension)
    return term


def _has_bare_coordinate(term: Term) -> bool:
    inside = term.head not in ("sum", "prod") and any(map(_has_bare_coordinate, term.args))
    return term.key in ("x", "y") or inside
