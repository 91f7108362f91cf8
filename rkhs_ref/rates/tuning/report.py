"""Lines of words and formulas, as text or as LaTeX."""

from collections.abc import Iterable
from itertools import groupby
from typing import TypeAlias

import sympy

from rkhs_ref.symbolic.expressions import Expr
from rkhs_ref.symbolic.names import spelt_out

# Strings are the package's own words. Everything that a caller wrote is a sympy object.
Line: TypeAlias = tuple[str | Expr, ...]

_RELATIONS = {" ≍ ": r" \asymp ", " ≲ ": r" \lesssim ", " = ": " = ", " → ": r" \to "}
_RELATIONS |= {" > ": " > ", " ≪ ": r" \ll "}


def joined(items: Iterable[Iterable[str | Expr]], last: str = ", ") -> Line:
    groups = [tuple(item) for item in items]
    separators = ["", *[", "] * (len(groups) - 2), last]
    return tuple(
        part
        for separator, group in zip(separators, groups, strict=False)
        for part in (separator, *group)
    )


def as_text(lines: Iterable[Line]) -> str:
    return "\n".join("".join(map(str, line)) for line in lines)


def as_latex(lines: Iterable[Line]) -> str:
    rows = ("& " + "".join(map(_latex, line)) for line in lines)
    return "\\begin{aligned}\n" + " \\\\\n".join(rows) + "\n\\end{aligned}"


def as_prose(line: Line) -> str:
    """A sentence for running text, with each run of formulas and relations between dollars."""
    runs = groupby(line, key=lambda part: isinstance(part, str) and part not in _RELATIONS)
    return "".join(
        "".join(run) if words else f"${''.join(map(_latex, run))}$" for words, run in runs
    )


def formula_latex(expr: Expr) -> str:
    names = {}
    for symbol in expr.free_symbols:
        name = spelt_out(symbol.name)
        names[symbol] = sympy.latex(sympy.Symbol("lambda" if name == "lam" else name))
    return str(sympy.latex(expr, symbol_names=names))


def _latex(part: str | Expr) -> str:
    if not isinstance(part, str):
        return formula_latex(part)
    if part in _RELATIONS or not part:
        return _RELATIONS.get(part, "")
    return rf"\quad\text{{{part.lstrip()}}}" if part.startswith("  ") else rf"\text{{{part}}}"
