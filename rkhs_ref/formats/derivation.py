"""A confirmed derivation as numbered statements, in text and in LaTeX."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from rkhs_ref.core.errors import TooComplexError
from rkhs_ref.core.formulas.checker import Line
from rkhs_ref.core.formulas.reading import read
from rkhs_ref.core.formulas.scope import Scope
from rkhs_ref.core.formulas.setting import DOMAINS, Domain, Setting
from rkhs_ref.core.formulas.steps import RULES, Kind
from rkhs_ref.core.formulas.terms import DIM, ZERO, Term, number
from rkhs_ref.core.formulas.theorems import THEOREMS
from rkhs_ref.formats import formulas
from rkhs_ref.formats.formulas import Writer

# What the given terms of these rules are called in their reasons.
_GIVEN: dict[str, tuple[str, ...]] = dict.fromkeys(
    ["feature", "difference", "separate", "warp"], ("g(x)",)
)
_GIVEN |= {"Markov": ("u(x)", "v(x)"), "Pólya": ("h(x)",), "integrated Brownian motion": ("n",)}
_GIVEN |= dict.fromkeys(["Gneiting", "anchored root"], ("p",))
_ESCAPES = {"^": r"\^{}", "_": r"\_", "−": "--", "·": r"$\cdot$", "²": "$^2$", "ⁿ": "$^n$"}
_ESCAPES |= {
    "ψ": r"$\psi$",
    "ω": r"$\omega$",
    "±": r"$\pm$",
    "‖": r"$\|$",
    "ó": r"\'o",
    "é": r"\'e",
}


class Statement(NamedTuple):
    line: Line
    # The numbers of its premises, from 1.
    uses: tuple[int, ...]


@dataclass(frozen=True)
class Derivation:
    last: Line

    @cached_property
    def statements(self) -> list[Statement]:
        """Each after its premises, and each once."""
        found: list[Statement] = []
        numbers: dict[object, int] = {}

        def visit(line: Line) -> int:
            if (key := (line.claim, line.setting)) not in numbers:
                uses = tuple(map(visit, line.premises))
                found.append(Statement(line, uses))
                numbers[key] = len(found)
            return numbers[key]

        visit(self.last)
        return found

    def __str__(self) -> str:
        lines = (self._sentence(each, formulas.text) for each in self.statements)
        return "\n".join(f"({index}) {line}" for index, line in enumerate(lines, 1))

    def latex(self) -> str:
        items = (rf"\item {self._sentence(each, formulas.latex)}" for each in self.statements)
        return "\n".join([r"\begin{enumerate}", *items, r"\end{enumerate}"])

    def _repr_latex_(self) -> str:
        return self.latex()

    def _sentence(self, statement: Statement, write: Writer) -> str:
        def math(written: str) -> str:
            return f"${written}$" if write.latex else written

        def words(plain: str) -> str:
            return plain.translate(str.maketrans(_ESCAPES)) if write.latex else plain

        line, uses = statement
        (kind, term, dimension), scope = line.claim, Scope(line.setting)
        built = _without_zeros(line.built, scope)
        stated = write(term) if built == term else f"{write(term)} = {write(built)}"
        what = kind.value
        if kind == Kind.DISTANCE and dimension != DIM:
            what += f" in dimension {math(write(scope.form(dimension).term))}"
        if line.setting != self.last.setting:
            what += f" {place(line.setting, write)}"
        reason = words(RULES[line.rule].reason)
        if line.rule in THEOREMS:
            formula = THEOREMS[line.rule].formula
            names = sorted(read(formula).symbols & {"p", "q"})
            constants = dict(zip(reversed(names), reversed(line.given), strict=False))
            reason = f"{math(write(read(formula, **constants)))} {reason}"
        given = zip(_GIVEN.get(line.rule, ()), line.given, strict=False)
        details = [f"{name} = {write(value)}" for name, value in given]
        # What is plain from its form, as 2 > 0 is, goes unsaid.
        conditions = [c._replace(left=_shorter(c.left, scope)) for c in line.conditions]
        details += write.conditions(c for c in conditions if c.difference.symbols)
        premises = f" of {', '.join(f'({use})' for use in uses)}" if uses else ""
        why = "; ".join([reason, *map(math, details)])
        return f"{math(stated)} is {what}. [{words(line.rule)}{premises}: {why}]"


def _without_zeros(term: Term, scope: Scope) -> Term:
    """Rules leave such parts as |0|^p and 0·x in what they build."""
    term = term.rebuilt(lambda part: _without_zeros(part, scope))
    return ZERO if ZERO in term.args and _shorter(term, scope) == ZERO else term


def _shorter(term: Term, scope: Scope) -> Term:
    try:
        return min(term, scope.form(term).term, key=lambda each: len(formulas.text(each)))
    except (TooComplexError, ArithmeticError):
        return term


def place(setting: Setting, write: Writer = formulas.text) -> str:
    """Where the points lie, as in "on [0, 1]" or "on the unit sphere in every dimension"."""
    domain, dimension = setting.domain, setting.dimension
    if domain.surface:
        points = "the unit sphere" if domain.surface == "sphere" else "the simplex"
    elif domain == DOMAINS["real"]:
        points = "the line" if dimension == 1 else "all points"
    else:
        interval = f"${_interval(domain, write)}$" if write.latex else _interval(domain, write)
        points = interval if dimension == 1 else f"points with coordinates in {interval}"
    if dimension == 1 and not domain.surface:
        return f"on {points}"
    return f"on {points} in {'every dimension' if dimension is None else f'{dimension} dimensions'}"


def _interval(domain: Domain, write: Writer) -> str:
    infinity = r"\infty" if write.latex else "∞"
    opening = "(" if domain.open_below else "["
    low = f"(-{infinity}" if domain.low is None else opening + write(number(domain.low))
    return f"{low}, " + (
        f"{infinity})" if domain.high is None else f"{write(number(domain.high))}]"
    )
