"""The constants that a tuning needs where it stands in an exponential."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import sympy

from rkhs_ref.core.signs.ratio import Vector, combination, minus, plus, scaled
from rkhs_ref.rates.tuning.case import Bound
from rkhs_ref.rates.tuning.elimination import Equations, OpenQuestionError
from rkhs_ref.rates.tuning.errors import NotMonomialError
from rkhs_ref.rates.tuning.monomials import Monomial
from rkhs_ref.rates.tuning.program import SCALES
from rkhs_ref.rates.tuning.proof import holds, unproved
from rkhs_ref.rates.tuning.regimes import Piece
from rkhs_ref.symbolic import writing
from rkhs_ref.symbolic.expressions import Expr, text


def with_constants(bound: Bound, piece: Piece) -> tuple[list[Vector], list[Expr], list[Expr]]:
    """The orders of the unknowns, the tuning, and the equations M = log u that it meets.

    The proof gives u = exp(M) an order and M the order of log u. The tuned parameters are scaled so
    that M equals log u, and so that the limits in the way hold with their constants if they can.
    """
    case, constants, k = bound.cases[piece.proof.case], bound.constants, len(bound.tuned)
    program, values, zero = case.program, list(piece.proof.optimum), constants.number(0)
    slacks = program.slacks(values, piece.proof.rate)[program.terms :]
    tight = [
        limit
        for limit, slack in zip(case.limits, slacks, strict=True)
        if not holds(piece.region, program.comparable(slack, strictly=True))
    ]
    # Each monomial of the tuned parameters, the value that it is to have, and that value's order.
    targets: list[tuple[Monomial, Expr, Vector]] = []
    for column, (u, (_, inner)) in enumerate(case.exponentials.items(), start=k):
        log = values[program.tuned + list(case.logs).index(sympy.log(u))]
        if any(log) and any(sympy.log(u) in limit.monomial.powers for limit in tight):
            values[column] = _simplest(bound, piece, values, column)
            pairs = zip(values[column], bound.scales.bases, strict=True)
            logs = (writing.expression(x, constants) * sympy.log(base) for x, base in pairs)
            value = sympy.factor_terms(sympy.Add(*logs))
            if any(log[SCALES:]):
                # For some values of the kept quantities u is bounded, and log u must stay positive.
                value = sympy.log(2 + bound.scales.expr(values[column]))
            targets.append((inner, value, log))
    if not targets:
        return values, [bound.scales.expr(order) for order in values[:k]], []
    needed = [sympy.Eq(inner.expr, value, evaluate=False) for inner, value, _ in targets]
    limits = [x for x in tight if not x.monomial.rough]
    limits = [x for x in limits if not set(x.monomial.powers) & {*case.exponentials, *case.logs}]
    stated = {
        kind: [(x.monomial, sympy.S.One, program.unit(None)) for x in limits if x.kind == kind]
        for kind in ("equation", "inequality")
    }
    every = [*stated["equation"], *targets, *stated["inequality"]]
    rows = [
        (
            *(m.powers.get(x, zero) for x in bound.tuned),
            *(constants.number(-int(i == j)) for j in range(len(every))),
        )
        for i, (m, _, _) in enumerate(every)
    ]
    equations = Equations(piece.region, rows[0], k)
    for row, entry in zip(rows, every, strict=True):
        with suppress(OpenQuestionError):
            equations.require_zero(row)
        if entry in targets and any(equations.applied(row)):
            raise NotMonomialError(
                f"the rate depends on the constant in exp({text(entry[0].expr)}), which another "
                "exponential or limit also fixes; keep only the one that binds"
            )
    bases = [*(value / monomial.coefficient for monomial, value, _ in every), *bound.scales.bases]
    tuning = []
    for order, shares in zip(values, equations.solution(), strict=False):
        rest = minus(order, combination(shares, [size for _, _, size in every]))
        tuning.append(writing.product(bases, (*shares, *rest), constants))
    return values, tuning, needed


def _simplest(bound: Bound, piece: Piece, values: Sequence[Vector], column: int) -> Vector:
    """An order of u that has no logarithms, if one near the proof's serves as well."""
    program, order = bound.programs[piece.proof.case], values[column]
    zero, two = program.number(0), program.number(2)
    power = tuple(
        x if base.is_Symbol else zero for x, base in zip(order, bound.scales.bases, strict=True)
    )
    for simple in (power, plus(power, power), scaled(two.inverse(), power)):
        optimum = (*values[:column], simple, *values[column + 1 :])
        if unproved(bound.programs, replace(piece.proof, optimum=optimum), piece.region) is None:
            return simple
    return order
