"""Ways that follow how a goal is written, which give the derivations that read best."""

from collections.abc import Iterator, Sequence
from itertools import combinations, islice

from rkhs_ref.core.formulas.points import diagonal, is_on_the_line, swapped
from rkhs_ref.core.formulas.reading import Condition
from rkhs_ref.core.formulas.setting import REAL, Domain
from rkhs_ref.core.formulas.steps import Kind
from rkhs_ref.core.formulas.terms import (
    DOT,
    ONE,
    ZERO,
    R,
    Term,
    X,
    Y,
    add,
    is_coordinate,
    multiply,
    symbol,
)
from rkhs_ref.search.derivations.prover import Prover, Steps
from rkhs_ref.search.derivations.rewriting import (
    expanded,
    factorised,
    factors_of,
    is_mixed,
    part_with,
    size,
    tidy,
)

_MAX_SPLITS = 150
# No formula can hold these names, so they can stand in for g(x) and g(y).
_FIRST, _SECOND = symbol("<first>"), symbol("<second>")


def simplest_kernel(prover: Prover, goal: Term) -> Steps:
    if goal == DOT:
        yield prover.step("inner product")
    elif not goal.points:
        yield prover.step("constant", given=[goal])
    elif goal.head == "^" and (goal.args[1].whole or 0) > 0:
        for sign in (1, -1) if (goal.args[1].whole or 0) % 2 == 0 else (1,):
            base = prover.prove(Kind.KERNEL, goal.args[0] * sign)
            yield prover.step("power", [base], [goal.args[1]])
    elif goal.head == "prod":
        yield prover.step("coordinate product", [prover.prove(Kind.KERNEL, goal.args[0])])


def simplest_distance(prover: Prover, goal: Term) -> Steps:
    if goal == R**2:
        yield prover.step("distance")
    elif goal.head == "^" and goal.args[1].value == 2:
        base = goal.args[0].args[0] if goal.args[0].head == "abs" else goal.args[0]
        form = prover.scope.form(base)
        if form and not part_with(form, "xy"):
            yield prover.step("difference", given=[expanded(part_with(form, "x"))])


def separate(prover: Prover, goal: Term) -> Steps:
    if not part_with(prover.scope.form(goal), "xy"):
        yield prover.step("separate", given=[tidy(prover.scope, diagonal(goal) / 2)])


def as_sum(kind: Kind, prover: Prover, goal: Term) -> Steps:
    if goal.head == "sum":
        yield prover.step("coordinate sum", [prover.prove(kind, goal.args[0])])
    if goal.head == "+":
        apart = [part for part in goal.args if not is_mixed(part)]
        parts = [*filter(is_mixed, goal.args), *([add(apart)] if apart else [])]
        for groups in _groupings(parts):
            yield prover.step("sum", prover.prove_all(kind, [add(group) for group in groups]))


def as_multiple(kind: Kind, prover: Prover, goal: Term) -> Steps:
    factors = factors_of(prover.scope, goal)
    factor = multiply(f for f in factors if not f.points)
    rest, sign = multiply(f for f in factors if f.points), prover.probe.sign(factor)
    if factor * sign != ONE and rest.points:
        yield prover.scaled(factor * sign, prover.prove(kind, _signed(rest, sign)))


def as_product(prover: Prover, goal: Term) -> Steps:
    factors = factors_of(prover.scope, goal)
    if len([f for f in factors if f.points]) < 2:
        return
    constant, g, h = (multiply(f for f in factors if f.points == set(p)) for p in ("", "x", "y"))
    if h != swapped(g):
        constant = tidy(prover.scope, constant * h / swapped(g))
    signs = [(f, prover.probe.sign(f)) for f in factors if is_mixed(f)]
    mixed = [_signed(f, sign) for f, sign in signs]
    constant = multiply([constant, *(ONE * sign for _, sign in signs)])
    if constant.points:
        return
    feature = [prover.step("feature", given=[g])] if g.points else []
    whole = [[mixed] if mixed else []] if feature else []
    for groups in (*_groupings(mixed), *whole):
        steps = (
            prover.prove_all(Kind.KERNEL, [multiply(group) for group in groups]) if groups else []
        )
        yield prover.scaled(constant, prover.joined("product", [*feature, *steps]))


def rewritten(kind: Kind, prover: Prover, goal: Term) -> Steps:
    form = prover.scope.form(goal)
    for other in sorted({factorised(form), expanded(form)}, key=lambda t: (size(t), t.key)):
        yield prover.prove(kind, other)


def warped(kind: Kind, prover: Prover, goal: Term) -> Steps:
    """A goal that sees the points only through g(x) and g(y)."""
    options = [part for part in goal.subterms() if part.points == {"x"} and part != X]
    for g in dict.fromkeys(reversed(options)) if not goal.uses("sum", "prod") else ():
        inner = goal.replace({g: _FIRST, swapped(g): _SECOND})
        if not inner.points:
            domain = _range(prover, g)
            premise = prover.on(domain, line=True).prove(
                kind, inner.replace({_FIRST: X, _SECOND: Y})
            )
            yield prover.step("warp", [premise], [g], domain)


def shifted(prover: Prover, goal: Term) -> Steps:
    """A goal on the line with a corner at c, which the rules know only at 0."""
    corners = (part.args[0] for part in goal.subterms() if part.head == "abs")
    for g in dict.fromkeys(corners) if is_on_the_line(goal) else ():
        if (shift := prover.scope.form(g - X).term) != ZERO and not shift.points:
            inner = goal.replace({X: X - shift, Y: Y - shift})
            yield prover.step(
                "warp", [prover.on(REAL, line=True).prove(Kind.KERNEL, inner)], [g], REAL
            )


def _range(prover: Prover, g: Term) -> Domain:
    def holds(operator: str, end: Term) -> bool:
        return prover.scope.holds(Condition(g, operator, end))

    if is_coordinate(g.key):
        return Domain(prover.domain.low, prover.domain.high, prover.domain.open_below)
    low = next((end.value for end in (ONE, ZERO, -ONE) if holds(">=", end)), None)
    high = ONE.value if low != 1 and holds("<=", ONE) else None
    return Domain(low, high, low == 0 and holds(">", ZERO))


def _groupings(parts: Sequence[Term]) -> Iterator[list[list[Term]]]:
    """Each part alone, and then each way to cut them in two, the most uneven first."""

    def cuts() -> Iterator[list[list[Term]]]:
        for count in range(1, len(parts) // 2 + 1):
            for chosen in combinations(range(len(parts)), count):
                yield [
                    [p for i, p in enumerate(parts) if (i in chosen) == side]
                    for side in (True, False)
                ]

    if len(parts) > 1:
        yield [[part] for part in parts]
    if len(parts) > 2:
        yield from islice(cuts(), _MAX_SPLITS)


def _signed(term: Term, sign: int) -> Term:
    """With a minus sign taken inside a sum, or an odd power of one."""
    if sign < 0 and term.head == "+":
        return add(-part for part in term.args)
    if sign < 0 and term.head == "^" and (term.args[1].whole or 0) % 2:
        return _signed(term.args[0], sign) ** term.args[1]
    return term * sign
