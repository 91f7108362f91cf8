"""A bound once it is read: its cases, each as monomials and as rows of exponents."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import sympy

from rkhs_ref.core.errors import TooComplexError
from rkhs_ref.core.signs.facts import NON_NEGATIVE, NON_POSITIVE, Fact
from rkhs_ref.core.signs.ratio import Vector
from rkhs_ref.rates.tuning.errors import NotMonomialError
from rkhs_ref.rates.tuning.expansion import Expansion
from rkhs_ref.rates.tuning.forks import Limit
from rkhs_ref.rates.tuning.monomials import ONE, Algebra, Monomial
from rkhs_ref.rates.tuning.program import Program
from rkhs_ref.rates.tuning.report import Line
from rkhs_ref.rates.tuning.rewriting import Exponential
from rkhs_ref.rates.tuning.scales import Scales
from rkhs_ref.symbolic.constants import Constants
from rkhs_ref.symbolic.expressions import Expr, text
from rkhs_ref.symbolic.reading import Relation

# Each doubles the checker's work, and triples the search's.
MAX_LOGS = 4


@dataclass(frozen=True)
class Case:
    """A sum of `terms`, to be minimised under `limits`."""

    terms: list[Monomial]
    limits: list[Limit]
    # Each Λ(M) with its M, and each u.
    logs: Mapping[Expr, Monomial]
    exponentials: Mapping[Expr, Exponential]
    # The parts that may be near 0 or negative in this case, and are unknowns of their own.
    near_zero: list[Expr]
    program: Program

    @property
    def monomials(self) -> list[Monomial]:
        return self.terms + [limit.monomial for limit in self.limits]


@dataclass(frozen=True)
class Bound:
    expr: Expr
    # The tuned parameters as the caller gave them, names or symbols, and as symbols.
    keys: list[str | Expr]
    tuned: list[Expr]
    scales: Scales
    cases: list[Case]
    assumptions: list[Relation]
    constants: Constants
    # True if the bound equals the sum of the terms of its one case, constants and all.
    exact: bool
    notes: list[Line]

    @property
    def programs(self) -> list[Program]:
        return [case.program for case in self.cases]

    def condition(self, facts: Iterable[Fact]) -> Expr:
        return self.scales.condition(facts)


def as_case(expansion: Expansion, algebra: Algebra, scales: Scales) -> Case:
    terms, limits = expansion.terms, _distinct_limits(expansion, scales)
    monomials = [*terms, *(limit.monomial for limit in limits)]
    logs: dict[Expr, Monomial] = {}
    for log, argument in reversed(expansion.logs.items()):
        if any(log in monomial.powers for monomial in (*monomials, *logs.values())):
            logs = {log: argument, **logs}
    stated = {i: x for i, x in enumerate(limits, len(terms)) if x.kind == "inequality"}
    # Monomial limits that can be met at all can be met near any order that meets them (Hoffman's
    # bound). Kept quantities need that, since the two ends of a limit may meet for some values.
    plain = not expansion.exponentials and not any(x.monomial.rough for x in stated.values())
    strict, links = set() if scales.kept and plain else set(stated), dict[int, int]()
    for u, exponential in expansion.exponentials.items():
        halves = _links(u, exponential, monomials, list(logs.values()), algebra)
        numbers = range(len(terms) + len(limits), len(terms) + len(limits) + len(halves))
        links |= dict.fromkeys(numbers, len(logs))
        strict.update(numbers if len(halves) == 1 else ())
        limits += [Limit(half, "exponential") for half in (*halves, ONE / algebra.base(u))]
        logs[sympy.log(u)] = algebra.base(u)
    if len(logs) > MAX_LOGS:
        raise TooComplexError(
            f"the bound has over {MAX_LOGS} different logarithms and exponentials of its parameters"
        )
    unknowns = [*algebra.tuned, *expansion.exponentials, *expansion.near_zero]
    bases, zero = [*unknowns, *logs, *scales.bases], algebra.constants.number(0)

    def row(monomial: Monomial) -> Vector:
        return tuple(monomial.powers.get(base, zero) for base in bases)

    program = Program(
        rows=[*map(row, terms), *(row(limit.monomial) for limit in limits)],
        tuned=len(unknowns),
        terms=len(terms),
        sizes=scales.sizes,
        logs=list(map(row, logs.values())),
        strict=strict,
        links=links,
        vanishing={i for i, limit in enumerate(limits, len(terms)) if limit.vanishes},
        attainable=not expansion.near_zero,
        kept_logs=scales.kept_logs,
    )
    return Case(terms, limits, logs, expansion.exponentials, expansion.near_zero, program)


def _distinct_limits(expansion: Expansion, scales: Scales) -> list[Limit]:
    distinct = {
        (limit.monomial.key, limit.kind, limit.vanishes): limit for limit in expansion.limits
    }
    return [
        limit
        for (key, kind, vanishes), limit in distinct.items()
        if not scales.settles(limit.monomial)
        and (kind != "case" or vanishes or (key, "inequality", False) not in distinct)
    ]


def _links(
    u: Expr,
    exponential: Exponential,
    monomials: list[Monomial],
    logs: list[Monomial],
    algebra: Algebra,
) -> list[Monomial]:
    """log u ≍ M as two limits, or only the one that matters if every row rises with u, or falls."""
    quotient, region = algebra.base(sympy.log(u)) / exponential.exponent, algebra.constants.region
    powers = [monomial.powers[u] for monomial in monomials if u in monomial.powers]
    can_fall, can_rise = (
        any(u in log.powers for log in logs) or not all(region.proves(p, signs) for p in powers)
        for signs in (NON_NEGATIVE, NON_POSITIVE)
    )
    if can_rise and exponential.exponent.rough:
        raise NotMonomialError(
            f"only the order of the logarithm of {text(exponential.written)} is known, so the "
            "bound must fall as that grows. Write it with exp"
        )
    return [link for link, needed in ((quotient, can_fall), (ONE / quotient, can_rise)) if needed]
