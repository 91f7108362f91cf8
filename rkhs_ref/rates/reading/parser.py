"""Formulas as people type them, read by recursive descent."""

import re
from collections.abc import Callable
from fractions import Fraction
from typing import NamedTuple

import sympy

from rkhs_ref.core.errors import InputError
from rkhs_ref.rates.algebra.facts import RELATIONS
from rkhs_ref.rates.errors import TooComplexError
from rkhs_ref.rates.reading import expressions
from rkhs_ref.rates.reading.expressions import MAX_DEPTH, MAX_DIGITS, Expr, checked, power

MAX_LENGTH = 1000

# A Greek letter is a name by itself, so nλ is a product.
_NAME = r"[A-Za-z][A-Za-z0-9_₀-₉]*|[Α-Ωα-ωϵϕµℓ](?:_[A-Za-z0-9]+|[0-9₀-₉]*)"
_TOKEN = re.compile(
    r"(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE](?P<tens>[-+]?[0-9]+))?)"
    rf"|\\?(?P<name>{_NAME})"
    r"|(?P<raised>⁻?[⁰¹²³⁴-⁹]+)"
    r"|(?P<mark>\*\*|[<>=!]=|[-+*/^()\[\]{}<>=,;&−·⋅×≤≥≠√∈])"
)
_SAME_AS = {"**": "^", "−": "-", "≤": "<=", "≥": ">=", "≠": "!=", "=": "==", "∈": "in"}
_SAME_AS |= dict.fromkeys(["·", "⋅", "×"], "*") | dict.fromkeys([";", "&", "and"], ",")
_LOWERED = str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "-0123456789")
_CLOSING = {"(": ")", "[": "]", "{": "}"}


class Relation(NamedTuple):
    left: Expr
    # A key of RELATIONS.
    operator: str
    right: Expr

    def __str__(self) -> str:
        return f"{expressions.text(self.left)} {self.operator} {expressions.text(self.right)}"


class _Token(NamedTuple):
    kind: str
    text: str
    start: int
    end: int


def is_name(text: str) -> bool:
    return len(text) <= MAX_LENGTH and re.fullmatch(_NAME, text) is not None


def _tokens(text: str) -> list[_Token]:
    if len(text) > MAX_LENGTH:
        raise TooComplexError(f"it has {len(text)} characters, but may have at most {MAX_LENGTH}")
    tokens, position = [], 0
    while position < len(text):
        if text[position].isspace():
            position += 1
            continue
        match = _TOKEN.match(text, position)
        if match is None:
            raise InputError(f"{text[position]!r} at column {position + 1} has no meaning here")
        kind = next(kind for kind in ("number", "name", "raised", "mark") if match[kind])
        word = _SAME_AS.get(match[kind], match[kind])
        if abs(int(match["tens"] or 0)) > MAX_DIGITS:
            raise TooComplexError(f"a number has over {MAX_DIGITS} digits")
        tokens.append(_Token("mark" if word in (",", "in") else kind, word, *match.span()))
        position = match.end()
    return [*tokens, _Token("end", "", len(text), len(text))]


class Parser:
    def __init__(self, text: str, symbol: Callable[[str], Expr]) -> None:
        self._tokens, self._symbol = _tokens(text), symbol
        self._position = self._depth = 0
        # The position just after the last exponent or function argument that had no brackets.
        self._bare_end = -1

    def expression(self) -> Expr:
        value = self._sum()
        self._expect("", "an operator or the end")
        return value

    def relations(self) -> list[Relation]:
        """Chains such as 0 < s <= 1, lists such as a, b > 0, and s in (0, 1], between commas."""
        found: list[Relation] = []
        while True:
            subjects = [self._sum()]
            while subjects[-1].is_Symbol and self._take(","):
                subjects.append(self._sum())
            chain = self._interval(subjects[-1]) if self._take("in") else self._chain(subjects[-1])
            if len(subjects) > 1 and not all(link.left == subjects[-1] for link in chain):
                raise InputError("a list of symbols takes one comparison, as in a, b > 0")
            found += chain + [link._replace(left=s) for s in subjects[:-1] for link in chain]
            if not self._take(","):
                self._expect("", "a comparison, a comma or the end")
                return found

    def _chain(self, left: Expr) -> list[Relation]:
        chain = []
        while operator := self._take(*RELATIONS):
            chain.append(Relation(left, operator, self._sum()))
            left = chain[-1].right
        if not chain:
            raise self._unexpected("a comparison, as in s > 0")
        return chain

    def _interval(self, subject: Expr) -> list[Relation]:
        opening = self._take("(") or self._expect("[", "an interval, as in (0, 1]")
        low = self._sum()
        self._expect(",", "a comma")
        high = self._sum()
        closing = self._take(")") or self._expect("]", "the end of the interval")
        return [
            Relation(subject, ">" if opening == "(" else ">=", low),
            Relation(subject, "<" if closing == ")" else "<=", high),
        ]

    def _sum(self) -> Expr:
        terms = [self._product()]
        while operator := self._take("+", "-"):
            terms.append(self._product() if operator == "+" else -self._product())
        return checked(sympy.Add(*terms))

    def _product(self) -> Expr:
        factors, divided = [self._signed()], False
        while True:
            if operator := self._take("*", "/"):
                divided = operator == "/"
            elif self._next.kind == "name" or self._next.text in (*_CLOSING, "√"):
                touching = self._tokens[self._position - 1].end == self._next.start
                if divided or (touching and self._bare_end == self._position):
                    raise self._ambiguous("1/2n and n^2s have")
            else:
                return checked(sympy.Mul(*factors))
            factor = self._signed()
            factors.append(power(factor, sympy.Integer(-1)) if divided else factor)

    def _signed(self) -> Expr:
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise TooComplexError(f"it is nested over {MAX_DEPTH} levels deep")
        operator = self._take("+", "-")
        value = self._signed() if operator else self._power()
        self._depth -= 1
        return -value if operator == "-" else value

    def _power(self) -> Expr:
        base = self._atom()
        if self._next.kind == "raised":
            return power(base, checked(sympy.Integer(int(self._advance().translate(_LOWERED)))))
        if not self._take("^"):
            return base
        exponent = self._signed()
        if self._tokens[self._position - 1].text not in _CLOSING.values():
            self._bare_end = self._position
            divided = self._next.text == "/" and self._tokens[self._position + 1].kind == "number"
            if divided and exponent in (1, -1):
                raise self._ambiguous("n^-1/2 has")
        return power(base, exponent)

    def _atom(self) -> Expr:
        if self._next.kind == "number":
            value = Fraction(self._advance())
            return checked(sympy.Rational(value.numerator, value.denominator))
        if opening := self._take(*_CLOSING):
            inside = self._sum()
            self._expect(_CLOSING[opening], repr(_CLOSING[opening]))
            return inside
        if self._take("√"):
            return self._call("sqrt")
        if self._next.kind != "name":
            raise self._unexpected("a number, a name or a bracket")
        name = self._advance()
        if name.lower() in expressions.FUNCTIONS:
            return self._call(name.lower())
        if self._next.text in _CLOSING:
            raise expressions.unknown_function(f"{name}(...)")
        return self._symbol(name)

    def _call(self, name: str) -> Expr:
        if opening := self._take(*_CLOSING):
            arguments = [self._sum()]
            while self._take(","):
                arguments.append(self._sum())
            self._expect(_CLOSING[opening], repr(_CLOSING[opening]))
            return expressions.call(name, arguments)
        start = self._position
        argument = self._signed()
        if any(t.text == "^" or t.kind == "raised" for t in self._tokens[start : self._position]):
            raise self._ambiguous("log n^2 has")
        self._bare_end = self._position
        return expressions.call(name, [argument])

    @property
    def _next(self) -> _Token:
        return self._tokens[self._position]

    def _advance(self) -> str:
        self._position += 1
        return self._tokens[self._position - 1].text

    def _take(self, *marks: str) -> str:
        return self._advance() if self._next.text in marks else ""

    def _expect(self, mark: str, wanted: str) -> str:
        if self._next.text != mark:
            raise self._unexpected(wanted)
        return self._advance()

    def _unexpected(self, wanted: str) -> InputError:
        found = repr(self._next.text[:20]) if self._next.text else "the end"
        return InputError(f"column {self._next.start + 1} needs {wanted}, but has {found}")

    def _ambiguous(self, example: str) -> InputError:
        return InputError(
            f"the part before column {self._next.start + 1} needs brackets or a *: {example} "
            "two readings"
        )
