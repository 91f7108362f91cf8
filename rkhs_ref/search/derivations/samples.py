"""Values of a setting's parameters, and points of its domain, to try a formula on."""

import math
import operator
from collections.abc import Iterator
from fractions import Fraction
from itertools import islice

import numpy as np

from rkhs_ref.core.arithmetic.arrays import FloatArray
from rkhs_ref.core.arithmetic.exact import round_down, round_up
from rkhs_ref.core.arithmetic.floats import Floats
from rkhs_ref.core.formulas.evaluation import Evaluator
from rkhs_ref.core.formulas.question import least_dimension
from rkhs_ref.core.formulas.setting import Domain, Setting
from rkhs_ref.core.formulas.terms import Term, number, parameters_in, symbol
from rkhs_ref.search.indefinite import domains

_USUAL = [Fraction(n) for n in (1, 2, 0.5, 3, 0.25, 1.5, 5, 0.125, 10, -1, 0, -0.5, -2, 100)]
_DRAWS = 4000
_COMPARE = {">": operator.gt, ">=": operator.ge, "<": operator.lt, "<=": operator.le}
_COMPARE |= {"==": operator.eq, "!=": operator.ne}
# Points of the simplex are rounded to this grid, so that their coordinates sum to 1 exactly.
_GRID = 2.0**-20


def parameters_of(term: Term, setting: Setting) -> list[str]:
    return sorted(
        parameters_in(term).union(*(parameters_in(c.difference) for c in setting.assumptions))
    )


def parameter_values(
    names: list[str], setting: Setting, dimension: int
) -> Iterator[dict[str, Fraction]]:
    """Values that seem to meet the assumptions: those near 1 first, and then the ends too."""
    sides = [side for c in setting.assumptions for side in (c.left, c.right)]
    ends = sorted(
        {part.value for side in sides for part in side.subterms() if part.value is not None}
    )
    near = [end + step for end in ends for step in (0, Fraction(1, 8), Fraction(-1, 8))]
    between = [(a + b) / 2 for a in ends for b in ends]
    options = list(dict.fromkeys([*_USUAL[:3], *near, *between, *_USUAL]))
    rng = np.random.default_rng(0)
    # Later draws reach further down the list.
    reach = np.minimum(1 + np.arange(_DRAWS) // 2, len(options))
    picks = rng.integers(reach[:, None], size=(_DRAWS, len(names)))
    table = np.array(options, dtype=float)[picks]
    columns = {name: Floats(table[:, i]) for i, name in enumerate(names)}
    columns["dim"] = Floats.of(float(dimension))
    value = Evaluator(Floats, lambda part: columns.get(part.key))
    kept = np.ones(_DRAWS, dtype=bool)
    with np.errstate(all="ignore"):
        for left, relation, right in setting.assumptions:
            kept &= _COMPARE[relation](value(left).values, value(right).values)
    for row in dict.fromkeys(map(tuple, picks[kept].tolist())):
        yield {name: options[pick] for name, pick in zip(names, row, strict=True)}


def dimensions(term: Term, setting: Setting) -> list[int]:
    """The lowest few that the setting allows, and some high ones."""
    if setting.dimension is not None:
        return [setting.dimension]
    least = least_dimension(term)
    options = [least + step for step in (0, 1, 2, 3, 4, 7, 99)]
    if all("dim" not in condition.difference.symbols for condition in setting.assumptions):
        return options
    names = parameters_of(term, setting)
    return [d for d in options if list(islice(parameter_values(names, setting, d), 1))] or [least]


def with_values(term: Term, values: dict[str, Fraction]) -> Term:
    return term.replace({symbol(name): number(value) for name, value in values.items()})


def placed(domain: Domain, design: FloatArray) -> FloatArray:
    """The design, moved into the domain."""
    if domain.surface:
        X = domains.DOMAINS[domain.surface].place(design)
        if domain.surface == "simplex":
            X = np.floor(X / _GRID) * _GRID
            X[:, -1] += 1 - X.sum(axis=1)
        return X
    low = -math.inf if domain.low is None else round_up(domain.low)
    high = math.inf if domain.high is None else round_down(domain.high)
    return domains.Box(low, high, domain.open_below).place(design)
