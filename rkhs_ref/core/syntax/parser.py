"""Formulas as people type them or paste them from LaTeX, read by recursive descent."""

from collections.abc import Collection
from fractions import Fraction

from rkhs_ref.core.errors import InputError, TooComplexError
from rkhs_ref.core.signs.facts import RELATIONS
from rkhs_ref.core.syntax.tokens import Token, is_latex, tokens
from rkhs_ref.core.syntax.tree import Comparison, Node, Tree

MAX_DEPTH = 30

_LOWERED = str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "-0123456789")
_CLOSING = {"(": ")", "[": "]", "{": "}"}
_BARS = ("|", "‖")
_EXTREMES = {"∧": "min", "∨": "max"}
_ONE, _MINUS_ONE = Fraction(1), Node("-", (Fraction(1),))


class UnknownFunctionError(InputError):
    """A name stands before a bracket, but is none of the caller's functions."""


class Parser:
    """`functions` are the reserved names; the caller checks the number of their arguments.

    One with a capital, such as N, is a function only before a bracket. "[]" among them admits
    x[0], and "norm" admits ||x||.
    """

    def __init__(self, text: str, functions: Collection[str]) -> None:
        self._tokens, self._functions = tokens(text, functions), functions
        self._latex = is_latex(text)
        self._position = self._depth = 0
        # The position just after the last exponent or function argument that had no brackets.
        self._bare_end = -1
        # Between bars, the next bar closes and does not start a factor.
        self._in_bars = False

    def expression(self) -> Tree:
        value = self._sum()
        self._expect("", "an operator or the end")
        return value

    def relations(self) -> list[Comparison]:
        """Chains such as 0 < s <= 1, lists such as a, b > 0, and s in (0, 1], between commas."""
        found: list[Comparison] = []
        while True:
            subjects = [self._sum()]
            while isinstance(subjects[-1], str) and self._take(","):
                subjects.append(self._sum())
            chain = self._interval(subjects[-1]) if self._take("in") else self._chain(subjects[-1])
            if len(subjects) > 1 and not all(link.left == subjects[-1] for link in chain):
                raise InputError("a list of symbols takes one comparison, as in a, b > 0")
            found += chain + [link._replace(left=s) for s in subjects[:-1] for link in chain]
            if not self._take(","):
                self._expect("", "a comparison, a comma or the end")
                return found

    def _chain(self, left: Tree) -> list[Comparison]:
        chain = []
        while operator := self._take(*RELATIONS):
            chain.append(Comparison(left, operator, self._sum()))
            left = chain[-1].right
        if not chain:
            raise self._unexpected("a comparison, as in s > 0")
        return chain

    def _interval(self, subject: Tree) -> list[Comparison]:
        opening = self._take("(") or self._expect("[", "an interval, as in (0, 1]")
        low = self._sum()
        self._expect(",", "a comma")
        high = self._sum()
        closing = self._take(")") or self._expect("]", "the end of the interval")
        return [
            Comparison(subject, ">" if opening == "(" else ">=", low),
            Comparison(subject, "<" if closing == ")" else "<=", high),
        ]

    def _sum(self) -> Tree:
        terms, first = [self._product()], self._next.text
        while operator := self._take(*([first] if first in _EXTREMES else ["+", "-"])):
            terms.append(Node("-", (self._product(),)) if operator == "-" else self._product())
        if self._next.text in ("+", "-", *_EXTREMES):
            raise self._ambiguous("a ∧ b + c has")
        return Node(_EXTREMES.get(first, "+"), tuple(terms)) if len(terms) > 1 else terms[0]

    def _product(self) -> Tree:
        factors, divided = [self._signed()], False
        while True:
            if operator := self._take("*", "/"):
                divided = operator == "/"
            elif self._starts_factor():
                runs_on = not self._next.apart and not (self._latex and self._at_function())
                if divided or (runs_on and self._bare_end == self._position):
                    raise self._ambiguous("1/2n, n^2s and log 2n have")
            else:
                return Node("*", tuple(factors)) if len(factors) > 1 else factors[0]
            factor = self._signed()
            factors.append(Node("^", (factor, -_ONE)) if divided else factor)

    def _starts_factor(self) -> bool:
        if self._next.text in _BARS:
            return not self._in_bars
        if self._next.kind == "number":
            return self._latex and self._tokens[self._position - 1].text in _CLOSING.values()
        return self._next.kind == "name" or self._next.text in (*_CLOSING, "√", "\\frac")

    def _at_function(self) -> bool:
        name = self._next.text
        if name in self._functions and not name.islower():
            return self._tokens[self._position + 1].text in _CLOSING
        return self._next.kind == "name" and name.lower() in self._functions

    def _signed(self) -> Tree:
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise TooComplexError(f"it is nested over {MAX_DEPTH} levels deep")
        operator = self._take("+", "-")
        value = self._signed() if operator else self._power()
        self._depth -= 1
        return Node("-", (value,)) if operator == "-" else value

    def _power(self) -> Tree:
        base = self._atom()
        if self._take("_+"):
            base = Node("max", (base, Fraction(0)))
        if self._next.kind == "raised":
            return Node("^", (base, self._raised()))
        if not self._take("^"):
            return base
        # TeX raises one word or one group.
        as_tex = self._latex and self._next.text not in ("+", "-")
        exponent = self._argument() if as_tex else self._signed()
        if self._tokens[self._position - 1].text not in _CLOSING.values():
            self._bare_end = -1 if as_tex else self._position
            divided = self._next.text == "/" and self._tokens[self._position + 1].kind == "number"
            if divided and exponent in (_ONE, _MINUS_ONE):
                raise self._ambiguous("n^-1/2 has")
        return Node("^", (base, exponent))

    def _raised(self) -> Tree:
        return Fraction(self._advance().translate(_LOWERED))

    def _argument(self) -> Tree:
        """One number, one name or one group."""
        if self._next.kind == "name" and not self._at_function():
            return self._name(self._advance())
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise TooComplexError(f"it is nested over {MAX_DEPTH} levels deep")
        value = self._atom()
        self._depth -= 1
        return value

    def _atom(self) -> Tree:
        if self._next.kind == "number":
            return Fraction(self._advance())
        if self._next.text in _CLOSING:
            return self._enclosed(_CLOSING[self._advance()])[0]
        if self._next.text in _BARS:
            return self._between_bars()
        if self._take("\\frac"):
            return Node("*", (self._argument(), Node("^", (self._argument(), -_ONE))))
        if self._take("√"):
            return self._call("sqrt")
        if self._next.kind != "name":
            raise self._unexpected("a number, a name or a bracket")
        if self._at_function():
            name = self._advance()
            return self._call(name if name in self._functions else name.lower())
        name = self._advance()
        if "[]" in self._functions and self._take("["):
            return Node("[]", (name, *self._enclosed("]")))
        if self._next.text in _CLOSING and not (self._latex and self._bracket_is_factor()):
            known = ", ".join(f for f in self._functions if f != "[]")
            times = r"\cdot" if self._latex else "*"
            raise UnknownFunctionError(
                f"{name}(...) uses none of the functions {known}; write {times} for a product"
            )
        return self._name(name)

    def _name(self, name: str) -> Tree:
        return Node("exp", (_ONE,)) if self._latex and name == "e" else name

    def _bracket_is_factor(self) -> bool:
        """Papers write n(1 - p) and C(x/n)^p for products, but f(x) for a function."""
        depth = 0
        for index, token in enumerate(self._tokens[self._position :], self._position):
            depth += (token.text in _CLOSING) - (token.text in _CLOSING.values())
            if depth == 1 and token.text in ("+", "-"):
                return True
            if depth == 0:
                return index > self._position + 2 and self._tokens[index + 1].text == "^"
        return False

    def _enclosed(self, closing: str, several: bool = False) -> list[Tree]:
        outer, self._in_bars = self._in_bars, closing in _BARS
        found = [self._sum()]
        while several and self._take(","):
            found.append(self._sum())
        self._expect(closing, repr(closing))
        self._in_bars = outer
        return found

    def _between_bars(self) -> Tree:
        bar, has_norm = self._next.text, "norm" in self._functions
        if bar == "‖" and not has_norm:
            raise self._unexpected("a name in place of the norm")
        self._advance()
        doubled = bar == "|" and has_norm and not self._next.apart and bool(self._take("|"))
        inside = self._enclosed(bar)
        if doubled:
            self._expect("|", "'||'")
        return Node("norm" if doubled or bar == "‖" else "abs", tuple(inside))

    def _call(self, name: str) -> Tree:
        if self._latex and name == "sqrt":
            degree = self._enclosed("]") if self._take("[") else []
            inside = self._argument()
            if degree:
                return Node("^", (inside, Node("^", (degree[0], -_ONE))))
            return Node(name, (inside,))
        if self._next.kind != "raised" and not self._take("^"):
            return self._applied(name)
        exponent = self._raised() if self._next.kind == "raised" else self._argument()
        if exponent in (-_ONE, _MINUS_ONE) and name not in ("log", "ln"):
            raise self._ambiguous(f"{name}^-1 has")
        return Node("^", (self._applied(name), exponent))

    def _applied(self, name: str) -> Tree:
        if opening := self._take(*_CLOSING):
            return Node(name, tuple(self._enclosed(_CLOSING[opening], several=True)))
        argument = self._signed()
        if isinstance(argument, Node) and argument.operator in ("^", "-"):
            raise self._ambiguous("log n^2 has")
        if isinstance(argument, Fraction) and name != "sqrt" and self._next.text == "/":
            raise self._ambiguous("log 1/x has")
        self._bare_end = self._position
        return Node(name, (argument,))

    @property
    def _next(self) -> Token:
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
        return InputError(f"column {self._next.column} needs {wanted}, but has {found}")

    def _ambiguous(self, example: str) -> InputError:
        return InputError(
            f"the part before column {self._next.column} needs brackets or a *: {example} "
            "two readings"
        )
