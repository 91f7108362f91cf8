"""One symbol for each name, however it is spelt."""

import re
import unicodedata
from collections.abc import Iterable
from typing import TypeVar

import sympy

from rkhs_ref.core.errors import InputError
from rkhs_ref.symbolic.expressions import Expr

Value = TypeVar("Value")
_LAMBDA = {"lam": "lambda", "lambda": "lam"}


def spelt_out(name: str) -> str:
    """ "λ" is "lambda", and "β₁" is "beta1"."""
    first, rest = unicodedata.normalize("NFKC", name)[:1], unicodedata.normalize("NFKC", name)[1:]
    words = unicodedata.name(first, "").split() if first else []
    if words[:1] != ["GREEK"] or len(words) != 4:
        return first + rest
    letter = words[-1].lower().replace("lamda", "lambda")
    return (letter.title() if words[1] == "CAPITAL" else letter) + rest


def spellings(name: str) -> list[str]:
    """What `name` can refer to, the closest first."""
    key = spelt_out(re.sub(r"\\var|[\\{}]", "", name))
    return [key, _LAMBDA[key]] if key in _LAMBDA else [key]


class Names:
    """The caller's own symbols where there are any, and plain new ones for other names."""

    def __init__(self, symbols: Iterable[Expr]) -> None:
        self._symbols: dict[str, Expr] = {}
        for symbol in symbols:
            if self._symbols.setdefault(spelt_out(symbol.name), symbol) != symbol:
                raise InputError(
                    f"two different symbols are named {symbol.name}; use one Symbol throughout, "
                    "with one set of sympy assumptions"
                )

    def exactly(self, name: str) -> Expr:
        """For the bound itself, where lam beside lambda may well be two things."""
        key = spelt_out(name)
        if key == "pi" and key not in self._symbols:
            return sympy.pi
        return self._symbols.setdefault(key, sympy.Symbol(name))

    def loosely(self, name: str) -> Expr:
        keys = [spelt_out(name), *spellings(name)]
        known = [self._symbols[key] for key in keys if key in self._symbols]
        return known[0] if known else self.exactly(name)


class ByName(dict[str | Expr, Value]):
    """Keyed as the caller gave the tuned parameters; a symbol and its name find the same entry."""

    def __missing__(self, key: object) -> Value:
        for spelling in spellings(str(key)):
            for known, value in self.items():
                if spellings(str(known))[0] == spelling:
                    return value
        raise KeyError(key)
