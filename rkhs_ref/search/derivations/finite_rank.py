"""Goals of the form Σ Cᵢⱼ·gᵢ(x)·gⱼ(y), as sums of squares, times whatever else they hold."""

from collections import defaultdict
from collections.abc import Iterator
from typing import TypeAlias

from rkhs_ref.core.formulas import forms
from rkhs_ref.core.formulas.forms import RIGHT_ANGLE, Form, cosine
from rkhs_ref.core.formulas.points import swapped
from rkhs_ref.core.formulas.scope import Scope
from rkhs_ref.core.formulas.steps import Kind, Step
from rkhs_ref.core.formulas.terms import ONE, ZERO, R, Term, add
from rkhs_ref.search.derivations.prover import Prover, Steps
from rkhs_ref.search.derivations.rewriting import (
    BOTH,
    by_points,
    coefficients,
    factorised,
    part_with,
    tidy,
    with_dot,
)

# Cᵢⱼ, by gᵢ and gⱼ as functions of x.
Matrix: TypeAlias = dict[tuple[Form, Form], Form]
_MAX_ORDER = 40


def kernel(prover: Prover, goal: Term) -> Steps:
    form = prover.scope.form(goal)
    for variant in dict.fromkeys([with_dot(form), form]):
        matrices = _matrices(prover.scope, variant)
        if all(prover.is_plausible(Kind.KERNEL, core.term) for core in matrices):
            parts = [_times_core(prover, matrix, core) for core, matrix in matrices.items()]
            yield prover.joined("sum", parts) if parts else prover.step("constant", given=[ZERO])


def alone(prover: Prover, goal: Term) -> Steps:
    """For a goal with no other factor, whose features are the plainest proof."""
    if set(_matrices(prover.scope, prover.scope.form(goal))) == {forms.ONE}:
        yield from kernel(prover, goal)


def distance(prover: Prover, goal: Term) -> Steps:
    """Σ d·(g(x) − g(y))² is −2·Σ d·g(x)·g(y), but for terms in one point."""
    form, parts = prover.scope.form(goal), []
    if weight := coefficients(form).get(squared := prover.scope.form(R**2)):
        parts.append(prover.scaled(factorised(weight), prover.step("distance")))
        form -= weight * squared
    matrices = _matrices(prover.scope, -part_with(form, "xy"))
    if set(matrices) <= {forms.ONE}:
        for d, g in _squares(prover.scope, matrices.get(forms.ONE, {})):
            parts.append(prover.scaled(d / 2, prover.step("difference", given=[g])))
        yield prover.joined("sum", parts) if parts else None


def _times_core(prover: Prover, matrix: Matrix, core: Form) -> Step | None:
    inner = [] if core == forms.ONE else [prover.prove(Kind.KERNEL, core.term)]
    squares = [] if None in inner else _squares(prover.scope, matrix)
    if inner and len(squares) == 1 and squares[0][1] == ONE:
        return prover.scaled(squares[0][0], inner[0])
    parts = [
        prover.scaled(d, prover.step("feature", given=[g]))
        if g.points
        else prover.step("constant", given=[d])
        for d, g in squares
    ]
    return prover.joined("product", [prover.joined("sum", parts), *inner]) if parts else None


def _matrices(scope: Scope, form: Form) -> dict[Form, Matrix]:
    """For each factor that does not separate, the matrix that it is multiplied by."""
    found: dict[Form, Matrix] = defaultdict(lambda: defaultdict(Form))
    for pair in form:
        parts = by_points(*pair)
        for left, right, core in _separated(parts[BOTH]):
            rows = coefficients(left * parts[frozenset("x")])
            columns = coefficients(scope.form(swapped((right * parts[frozenset("y")]).term)))
            for g, a in rows.items():
                for h, b in columns.items():
                    found[core][g, h] += a * b * parts[frozenset()]
    return found


def _separated(core: Form) -> Iterator[tuple[Form, Form, Form]]:
    """Triples of a function of x, one of y and the rest, by the addition formula for cosines."""
    for atom, exponent in core.powers:
        if (
            atom.name in ("sin", "cos")
            and exponent == forms.ONE
            and not part_with(atom.args[0], "xy")
        ):
            angle = atom.args[0] - RIGHT_ANGLE if atom.name == "sin" else atom.args[0]
            a, b, c = part_with(angle, "x"), part_with(angle, "y"), part_with(angle, "")
            rest = core.times([(atom, -forms.ONE)])
            for left in (Form(), RIGHT_ANGLE):
                for right in (Form(), RIGHT_ANGLE):
                    yield cosine(a - left) * cosine(c + left + right), cosine(b - right), rest
            return
    yield forms.ONE, forms.ONE, core


def _squares(scope: Scope, matrix: Matrix) -> list[tuple[Term, Term]]:
    """The pairs (d, g) of Σ d·g(x)·g(y), by symmetric elimination. Empty if that breaks down."""
    rest = {key: value for key, value in matrix.items() if value}
    found = []
    while rest:
        pivots = [g for g, h in rest if g == h]
        if not pivots or len(rest) > _MAX_ORDER**2:
            return []
        pivot = min(
            pivots, key=lambda g: (rest[g, g].rational is None, len(g.term.key), g.term.key)
        )
        d = tidy(scope, rest[pivot, pivot].term)
        row = {h: tidy(scope, value.term / d) for (g, h), value in rest.items() if g == pivot}
        found.append((d, tidy(scope, add(weight * h.term for h, weight in row.items()))))
        for g, a in row.items():
            for h, b in row.items():
                entry = rest.pop((g, h), Form()) - scope.form(a * b * d)
                if entry := scope.form(factorised(entry)):
                    rest[g, h] = entry
        if any(pivot in key for key in rest):
            return []
    return found
