"""A tuning's derivation in words: as numbered steps, and as a proof for an appendix."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING

import sympy

from rkhs_ref.rates.tuning.report import Line, as_prose, formula_latex, joined
from rkhs_ref.symbolic.expressions import Expr

if TYPE_CHECKING:
    from rkhs_ref.rates.tuning.result import CaseProof, Range, Regime, Tuning


def lines(tuning: Tuning) -> Iterator[Line]:
    yield "Bound: ", tuning.bound
    if tuning.assumptions:
        yield "Assuming: ", *joined([fact] for fact in tuning.assumptions)
    relation = "=" if any(regime.constants_needed for regime in tuning.regimes) else "≍"
    yield "Best tuning: ", *_settings(tuning, tuning.optimum, relation)
    yield "Rate: ", tuning.rate
    if tuning.exact_optimum is not None:
        yield "Exact minimiser: ", *_settings(tuning, tuning.exact_optimum, "=")
        yield "Exact minimum: ", tuning.exact_value
    yield from (("Note: ", *note) for note in tuning.notes)
    for number, regime in enumerate(tuning.regimes, start=1):
        if len(tuning.regimes) > 1:
            yield f"Regime {number}, where ", regime.condition, ":"
        else:
            yield ("Derivation:",)
        steps = enumerate(_steps(tuning, regime), start=1)
        yield from ((f"  {step}. ", *line) for step, line in steps)


def appendix(tuning: Tuning) -> str:
    assuming = joined(([fact] for fact in tuning.assumptions), " and ")
    names = joined(([x] for x in tuning.parameters), " and ")
    relation = "=" if any(regime.constants_needed for regime in tuning.regimes) else "≍"
    text = [
        r"\paragraph{Proposition.}",
        *([as_prose(("Assume ", *assuming, "."))] if assuming else []),
        as_prose(("As ", tuning.n, " → ", sympy.oo, ", the infimum over ", *names, " of")),
        rf"\[ {formula_latex(tuning.bound)} \]",
        "has the order",
        rf"\[ {formula_latex(tuning.rate)}, \]",
        as_prose(("which is reached at ", *_settings(tuning, tuning.optimum, relation), ".")),
        *(as_prose(("Here ", *note)) for note in tuning.notes if "n=" not in str(note[-1])),
        r"\begin{proof}",
    ]
    for regime in tuning.regimes:
        if len(tuning.regimes) > 1:
            text.append("\n" + as_prose(("Suppose that ", regime.condition, ".")))
        text += map(as_prose, _steps(tuning, regime))
    return "\n".join([*text, r"\end{proof}"])


def _steps(tuning: Tuning, regime: Regime) -> Iterator[Line]:
    if regime.cases:
        yield from _by_cases(regime.cases)
    else:
        yield "Take the weights ", *_weighted(regime.weights), "."
        yield "By the AM-GM inequality the bound is at least ", regime.geometric_mean, "."
        yield "The tuned parameters cancel, which leaves ", regime.lower_bound, "."
    yield "So no tuning has a smaller order than ", regime.rate, "."
    reach = "balance" if len(regime.balanced) > 1 else "dominates"
    yield (
        *("At ", *_settings(tuning, regime.optimum, "=" if regime.constants_needed else "≍")),
        " that order is reached",
        *(
            (": ", *joined(([t] for t in regime.balanced), " and "), f" {reach}")
            if regime.balanced
            else ()
        ),
        ".",
    )
    for term, order in regime.orders.items():
        if term not in regime.balanced:
            verb = " has at most the order " if regime.cases else " has the order "
            yield "There ", term, verb, order, ", which is no larger."
    if regime.constants_needed:
        needs = joined(([need.lhs, " = ", need.rhs] for need in regime.constants_needed), " and ")
        yield "The constant matters: this tuning has ", *needs, "."
    for key, symbol in zip(regime.optimum, tuning.parameters, strict=True):
        if regime.ranges and key in regime.ranges:
            yield "The best order is a range: ", *_range(symbol, regime.ranges[key]), "."
    if regime.ranges and len(regime.ranges) > 1:
        yield "The ranges can be linked: no term may exceed ", regime.rate, "."


def _by_cases(cases: tuple[CaseProof, ...]) -> Iterator[Line]:
    yield (
        "By the AM-GM inequality a sum is at least the product of its terms under weights that add "
        "up to 1, and of any powers of bounded factors, up to a constant.",
    )
    if any(lower.where for case in cases for lower in case.lower_bounds):
        yield (
            "A logarithm is taken at the point where its argument is split. Away from there it "
            "moves in the bound's favour, or more slowly than the weighted factor of the split.",
        )
    for case in cases:
        start = (
            ("Where ", *_up_to_constants(case.conditions), ", the") if case.conditions else ("The",)
        )
        names = joined([u, " = ", x] for u, x in case.exponentials.items())
        yield (
            *start,
            " bound has the order of ",
            case.order,
            *((", with ", *names) if names else ()),
            ".",
        )
        for lower in case.lower_bounds:
            start = ("If ", *_up_to_constants(lower.where), ", the") if lower.where else ("The",)
            end = ", more than these limits allow, so no tuning is there." if lower.empty else "."
            weights = _weighted(lower.weights, rough=True)
            yield *start, " weights ", *weights, " leave at least ", lower.order, end


def _up_to_constants(comparisons: Iterable[Expr]) -> Line:
    return joined(
        ([c.lhs, " ≪ " if c.rel_op == "<" else " ≲ ", c.rhs] for c in dict.fromkeys(comparisons)),
        " and ",
    )


def _weighted(weights: Mapping[Expr, Expr], rough: bool = False) -> Line:
    return joined(
        [weight, " for ", *(_up_to_constants([x]) if rough and x.is_Relational else [x])]
        for x, weight in weights.items()
    )


def _settings(tuning: Tuning, values: Mapping[str | Expr, Expr], relation: str) -> Line:
    pairs = zip(tuning.parameters, values.values(), strict=True)
    return joined([symbol, f" {relation} ", value] for symbol, value in pairs)


def _range(symbol: Expr, ends: Range) -> Line:
    below = () if ends.lower == 0 else (ends.lower, " ≲ ")
    above = () if ends.upper == sympy.oo else (" ≲ ", ends.upper)
    return (*below, symbol, *above) if below or above else ("any ", symbol)
