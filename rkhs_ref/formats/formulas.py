"""Terms and conditions as text that the parser reads back, and as LaTeX."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction

from rkhs_ref.core.formulas.reading import Condition
from rkhs_ref.core.formulas.terms import HALF, Term, number, parts_of

_GREEK = """alpha beta gamma delta epsilon zeta eta theta kappa lambda mu nu xi pi rho sigma tau phi
chi psi omega"""
_SYMBOLS = {"r": r"\|x - y\|", "dot": r"x^\top y", "norm_x": r"\|x\|", "norm_y": r"\|y\|"}
_SYMBOLS |= {"dim": r"\mathrm{dim}"} | {name: rf"\{name}" for name in _GREEK.split()}
_OPERATORS = {"<=": r"\le", ">=": r"\ge", "!=": r"\ne", "==": "="}
# How tightly a written term holds together, from a sum up to a single symbol.
_SUM, _PRODUCT, _POWER, _ATOM = range(4)


@dataclass(frozen=True)
class Writer:
    latex: bool = False
    # Inside sum and prod, x and y are the i-th coordinates.
    indexed: bool = False

    def __call__(self, term: Term) -> str:
        return self._written(term)[0]

    def condition(self, condition: Condition) -> str:
        left, operator, right = condition
        mark = _OPERATORS.get(operator, operator) if self.latex else operator
        return f"{self(left)} {mark} {self(right)}"

    def conditions(self, conditions: Iterable[Condition]) -> list[str]:
        """With 0 < p and p <= 2 as one chain."""
        chains: list[str] = []
        last = None
        for condition in dict.fromkeys(conditions):
            written = self.condition(condition)
            if last and last.right == condition.left and last.operator[0] == condition.operator[0]:
                written = chains.pop() + written.removeprefix(self(condition.left))
            chains.append(written)
            last = condition
        return chains

    def _within(self, term: Term, level: int) -> str:
        written, own = self._written(term)
        return written if own >= level else self._bracketed(written)

    def _bracketed(self, written: str) -> str:
        return rf"\left({written}\right)" if self.latex else f"({written})"

    def _written(self, term: Term) -> tuple[str, int]:
        if term.head == "symbol":
            return self._symbol(term.key), _PRODUCT if self.latex and term.key == "dot" else _ATOM
        if term.value is not None and term.value >= 0 and (decimal := _decimal(term.value)):
            return decimal, _ATOM
        if term.head == "+":
            # A sum opens with a plus where it can.
            first = next(
                (part for part in term.args if not self(part).startswith("-")), term.args[0]
            )
            rest = list(term.args)
            rest.remove(first)
            signed = (
                f"- {text[1:]}" if text[0] == "-" else f"+ {text}" for text in map(self, rest)
            )
            return " ".join([self(first), *signed]), _SUM
        if term.head in ("*", "number") or _is_divisor(term):
            return self._product(parts_of("*", term))
        return self._power(*term.args) if term.head == "^" else (self._call(term), _ATOM)

    def _product(self, factors: tuple[Term, ...]) -> tuple[str, int]:
        value = factors[0].value if factors[0].value is not None else Fraction(1)
        above = [f for f in factors if f.value is None and not _is_divisor(f)]
        below = [f.args[0] ** -f.args[1] for f in factors if _is_divisor(f)]
        whole = _decimal(abs(value)) is not None
        top, bottom = (abs(value), 1) if whole else (abs(value.numerator), value.denominator)
        above = [number(top)] * (top != 1 or not above) + above
        below = [number(bottom), *below] if bottom != 1 else below
        sign, level = ("-", _SUM) if value < 0 else ("", _PRODUCT)
        if not below:
            return sign + self._joined(above), level
        if self.latex:
            top_text, bottom_text = (
                self(p[0]) if len(p) == 1 else self._joined(p) for p in (above, below)
            )
            return rf"{sign}\frac{{{top_text}}}{{{bottom_text}}}", level
        under = self._within(below[0], _POWER) if len(below) == 1 else f"({self._joined(below)})"
        return f"{sign}{self._joined(above)}/{under}", level

    def _joined(self, factors: list[Term]) -> str:
        return (r" \, " if self.latex else "*").join(self._within(f, _PRODUCT) for f in factors)

    def _power(self, base: Term, exponent: Term) -> tuple[str, int]:
        if exponent == HALF:
            return (rf"\sqrt{{{self(base)}}}" if self.latex else f"sqrt({self(base)})"), _ATOM
        raised = f"{{{self(exponent)}}}" if self.latex else self._within(exponent, _ATOM)
        return f"{self._within(base, _ATOM)}^{raised}", _POWER

    def _call(self, term: Term) -> str:
        inner = Writer(self.latex, self.indexed or term.head in ("sum", "prod"))
        inside = ", ".join(map(inner, term.args))
        if not self.latex:
            return f"{term.head}({inside})"
        if term.head == "abs":
            return rf"\left|{inside}\right|"
        name = rf"\{term.head}_i" if inner != self else rf"\operatorname{{{term.head}}}"
        return name + self._bracketed(inside)

    def _symbol(self, name: str) -> str:
        if self.indexed and name in ("x", "y"):
            name += "[i]"
        if not self.latex:
            return name
        if name in _SYMBOLS:
            return _SYMBOLS[name]
        stem, index = re.split(r"[_\[]|(?=\d)|$", name.rstrip("]"), maxsplit=1)
        stem = _SYMBOLS.get(stem, stem if len(stem) == 1 else rf"\mathit{{{stem}}}")
        return stem + ("_{" + index.replace("_", ",") + "}" if index else "")


text, latex = Writer(), Writer(latex=True)


def _is_divisor(term: Term) -> bool:
    return term.head == "^" and (term.args[1].value or 0) < 0


def _decimal(value: Fraction) -> str | None:
    """For a whole number, a float, or a short decimal that is no simple fraction."""
    if value.denominator == 1:
        return str(value)
    if value.denominator in (2, 4, 8) or not 1e-300 < value < 1e300:
        return None
    written = repr(float(value))
    return written if value in (Fraction(written), float(value)) else None
