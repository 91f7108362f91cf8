"""A confirmed derivation as numbered statements, in text and in LaTeX."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from rkhs_ref.core.formulas.checker import Line
from rkhs_ref.core.formulas.reading import read
from rkhs_ref.core.formulas.setting import DOMAINS, Domain, Setting
from rkhs_ref.core.formulas.steps import RULES, Kind
from rkhs_ref.core.formulas.terms import number
from rkhs_ref.core.formulas.theorems import THEOREMS
from rkhs_ref.formats import formulas
from rkhs_ref.formats.formulas import Writer

# What the given terms of these rules are called in their reasons.
_GIVEN = dict.fromkeys(["feature", "difference", "separate", "warp"], ("g(x)",))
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
        kind, term, dimension = line.claim
        stated = write(term) if line.built == term else f"{write(term)} = {write(line.built)}"
        what = kind.value + (
            f" in dimension {math(write(dimension))}" if kind == Kind.DISTANCE else ""
        )
        if line.setting != self.last.setting:
            what += f" {place(line.setting, write)}"
        reason, names = words(RULES[line.rule].reason), _GIVEN.get(line.rule, ())
        if line.rule in THEOREMS:
            formula = read(THEOREMS[line.rule].formula)
            reason, names = (
                f"{math(write(formula))} {reason}",
                tuple(sorted(formula.symbols - {"t"})),
            )
        given = line.given[len(line.given) - len(names) :] if line.rule in THEOREMS else line.given
        details = [
            math(f"{name} = {write(value)}") for name, value in zip(names, given, strict=False)
        ]
        conditions = dict.fromkeys(c for c in line.conditions if c.difference.symbols)
        details += [math(write.condition(condition)) for condition in conditions]
        premises = f" of {', '.join(f'({use})' for use in uses)}" if uses else ""
        why = "; ".join([reason, *details])
        return f"{math(stated)} is {what}. [{words(line.rule)}{premises}: {why}]"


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
