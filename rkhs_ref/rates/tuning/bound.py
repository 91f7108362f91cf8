"""From the arguments of `tune` to cases: which symbols vary, and what is known of the others."""

from collections.abc import Iterable, Sequence

import sympy

from rkhs_ref.core.errors import InputError
from rkhs_ref.rates.tuning.arguments import Arguments
from rkhs_ref.rates.tuning.case import Bound, as_case
from rkhs_ref.rates.tuning.expansion import expansions
from rkhs_ref.rates.tuning.monomials import Algebra
from rkhs_ref.rates.tuning.report import Line, joined
from rkhs_ref.rates.tuning.scales import Scales
from rkhs_ref.symbolic.constants import assuming
from rkhs_ref.symbolic.expressions import Expr, rebuilt, require_small, text
from rkhs_ref.symbolic.reading import Relation


def read_bound(given: Arguments, arguments: Sequence[Expr] = ()) -> Bound:
    """The logarithm of each of `arguments`, a monomial with kept quantities, may be in the rate."""
    tuned, notes = given.tuned, list[Line]()
    n = _growing(given)
    if n != given.n:
        notes.append(("orders are for ", n, " → ", sympy.oo, "."))
    expr, relations = given.bound, given.relations
    if (e := _euler(given)) is not None:
        notes.append((e, " is taken to be Euler's number."))
        expr, relations = _substituted(expr, relations, e, sympy.E)
    expr, relations = _with_definitions(expr, relations, [*tuned, n], given.kept)
    for name, symbol in [*(("over", x) for x in tuned), *(("keep", x) for x in given.kept)]:
        linked = (r.sides for r in relations if r.sides.has(*set(tuned) - {symbol}))
        if not sympy.Tuple(expr, *linked).has(symbol):
            raise InputError(
                f"{name} has {symbol}, but the bound {text(expr)} does not depend on it"
            )
    kept = list(given.kept)
    for symbol in _tied_to_n(expr, relations, tuned, n):
        if symbol in _in_exponents([expr, *(r.sides for r in relations)], [*tuned, n]):
            notes.append((symbol, " is in an exponent, so it is held fixed as ", n, " grows."))
        elif symbol not in kept:
            kept.append(symbol)
    varying = [*tuned, *kept, n]
    limiting = [r for r in relations if r.sides.has(*varying)]
    fixed = [relation for relation in relations if relation not in limiting]
    needed = given.decay.positive if given.decay else []
    constants = assuming(
        fixed, [expr, *(r.sides for r in limiting), *needed, *map(sympy.log, arguments)], varying
    )
    if given.decay:
        given.decay.require_summable(constants, varying)
    algebra = Algebra(tuned, kept, n, constants)
    for relation in sorted(limiting, key=lambda relation: relation.intricacy):
        if relation.operator != "!=":
            algebra.learn(*relation.ascending)
        if relation.operator == "==":
            algebra.learn(*relation.ascending[::-1])
    for relation in limiting:
        _require_room(relation, algebra)
    found = list(expansions(algebra, expr, limiting))
    if not all(case.terms for case in found):
        is_zero = "can be 0" if len(found) > 1 else "is 0"
        raise InputError(f"bound is {text(expr)}, which {is_zero}, but must have a positive term")
    shared = [x for x in found[0].limits if x.kind != "case" and all(x in e.limits for e in found)]
    scales = Scales(algebra, shared, arguments)
    if constants.region.assumptions.solvable([]) is False:
        raise InputError(f"assume leaves no room for the kept quantities as {n} grows")
    if positive := list(dict.fromkeys(log for e in found for log in e.assumed_positive)):
        notes.append(
            ("tunings are those with ", *joined([x, " > ", sympy.S.Zero] for x in positive), ".")
        )
    if kept:
        notes.append(("the constants do not depend on ", *joined(([x] for x in kept), " or "), "."))
    cases = [as_case(expansion, algebra, scales) for expansion in found]
    exact = len(cases) == 1 and not given.decay and not any(t.rough for t in cases[0].terms)
    exact &= not cases[0].logs
    return Bound(
        given.bound, given.keys, tuned, scales, cases, given.relations, constants, exact, notes
    )


def _require_room(relation: Relation, algebra: Algebra) -> None:
    """Orders do not show that h == 1/n and h == 2/n conflict, so the constants are compared."""
    below, above = algebra.sides(*relation.ascending) or ([], [])
    if relation.operator == "!=" or len(below) != 1 or len(above) != 1:
        return
    is_strict = relation.operator in ("<", ">")
    quotients = [above[0] / below[0], *([below[0] / above[0]] if relation.operator == "==" else [])]
    for ceiling in (c for quotient in quotients for c in algebra.ceilings(quotient) if c != 0):
        if algebra.constants.is_positive(1 - ceiling) or (is_strict and ceiling == 1):
            raise InputError(
                f"assume has {relation}, for which the other limits leave no room; change or drop "
                "one of them"
            )


def _growing(given: Arguments) -> Expr:
    """The sample size. If nothing mentions it, a budget such as the C of 6*N*D <= C."""
    if sympy.Tuple(given.bound, *(r.sides for r in given.relations)).has(given.n):
        return given.n
    limits = sympy.Tuple(*(r.sides for r in given.relations if r.sides.has(*given.tuned)))
    budgets = limits.free_symbols - given.bound.free_symbols
    budgets -= {*given.tuned, *given.kept, *_in_exponents(limits, given.tuned)}
    return budgets.pop() if len(budgets) == 1 else given.n


def _euler(given: Arguments) -> Expr | None:
    """A plain e of which nothing is assumed, as in log(e*n/k). In an exponent it is an epsilon."""
    e, varying = sympy.Symbol("e"), [*given.tuned, *given.kept, given.n]
    everything = sympy.Tuple(given.bound, *(r.sides for r in given.relations))
    described = any(r.sides.has(e) and not r.sides.has(*varying) for r in given.relations)
    taken = described or e in varying or e in _in_exponents(everything, varying)
    return e if everything.has(e) and not taken else None


def _with_definitions(
    expr: Expr, relations: list[Relation], varying: list[Expr], kept: list[Expr]
) -> tuple[Expr, list[Relation]]:
    """With each equation such as d = sqrt(n) put in."""
    for relation in (relation for relation in relations if relation.operator == "=="):
        for name, value in (relation.sides, relation.sides[::-1]):
            defines = name.is_Symbol and name not in varying and not value.has(name)
            if defines and value.has(*varying, *kept):
                others = [other for other in relations if other is not relation]
                return _with_definitions(*_substituted(expr, others, name, value), varying, kept)
    return expr, relations


def _substituted(
    expr: Expr, relations: list[Relation], name: Expr, value: Expr
) -> tuple[Expr, list[Relation]]:
    def put(old: Expr) -> Expr:
        require_small(new := rebuilt(old, {name: value}))
        return new

    return put(expr), [Relation(put(left), mark, put(right)) for left, mark, right in relations]


def _tied_to_n(expr: Expr, relations: list[Relation], tuned: list[Expr], n: Expr) -> list[Expr]:
    """The constants that a comparison lets vary with n, as d <= n does, and then m <= d."""
    pairs = [relation.sides for relation in relations]
    fixed, tied = _in_exponents([expr, *pairs], [*tuned, n]), [n]
    for symbol in tied:
        for pair in pairs:
            if pair.has(symbol) and symbol not in fixed and not pair.has(*tuned):
                tied += sorted(pair.free_symbols - _in_exponents(pair, [n]) - set(tied), key=str)
    # The threshold of n >= n0 may touch nothing else.
    matter = sympy.Tuple(expr, *(pair for pair in pairs if pair.has(*tuned))).has(*tied[1:])
    return tied[1:] if matter else []


def _in_exponents(exprs: Iterable[Expr], varying: list[Expr]) -> set[Expr]:
    powers = sympy.Tuple(*exprs).atoms(sympy.Pow)
    return {s for p in powers if p.base.has(*varying) for s in p.exp.free_symbols}
