"""The best guaranteed excess risk for a sample size, and the sample size for a target risk."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import sympy

from rkhs_ref.core import inputs
from rkhs_ref.core.arithmetic.interval import text_above
from rkhs_ref.core.errors import InputError
from rkhs_ref.rates.risk import theorems
from rkhs_ref.rates.risk.quantities import Quantity, quantity


class _Route(NamedTuple):
    lam: Callable[..., Quantity]
    risk: Callable[..., Quantity]
    needs_levels: bool
    # The risk is a constant times n^−speed(s).
    speed: Callable[[Quantity], Quantity]


_ROUTES = {
    "stability": _Route(theorems.stability_lam, theorems.stability_risk, False, lambda s: s / 2),
    "uniform": _Route(theorems.uniform_lam, theorems.uniform_risk, True, lambda s: s / (2 + s)),
    "lecture": _Route(theorems.lecture_lam, theorems.lecture_risk, True, lambda s: s / (1 + s) / 2),
}
THEOREMS = tuple(_ROUTES)
_MOST_DIGITS = 300


@dataclass(frozen=True)
class Guarantee:
    """With this `lam`, 𝓔(f̂) ≤ `risk`: with probability 1 − δ, or in expectation if δ is None."""

    risk: Quantity
    lam: Quantity
    theorem: str
    delta: Quantity | None

    def __str__(self) -> str:
        risk, lam = self.risk, self.lam
        if isinstance(risk, float):
            risk, lam = text_above(risk, 4), f"{lam:.4g}"
        sense = "in expectation" if self.delta is None else f"with probability ≥ 1 − {self.delta}"
        return f"excess risk ≤ {risk} {sense}, at lam = {lam} (the {self.theorem} bound)"


def guarantee(
    n: Quantity,
    s: Quantity,
    B: Quantity,
    K0: Quantity,
    M: Quantity,
    delta: Quantity | None,
    theorem: str = "best",
) -> Guarantee:
    """The smallest bound on the excess risk that a theorem gives, and its λ.

    `theorem` is "stability" (Theorem 2), "uniform" (Theorem 1 with the sharp approximation error),
    "lecture" (Theorem 1 with the lecture's), or "best". With symbols "best" is "stability", which
    has the best rate.
    """
    quantity("M", M)
    found = []
    for name, route in _routes(theorem).items():
        arguments = (n, s, B, K0, M, delta) if route.needs_levels else (n, s, B, K0, delta)
        found.append(Guarantee(route.risk(*arguments), route.lam(*arguments), name, delta))
        if getattr(found[-1].risk, "free_symbols", None):
            return found[0]
    best = min(found, key=lambda each: each.risk)
    if not all(0 < value < math.inf for value in (best.risk, best.lam)):
        raise InputError("the bound or its lam is outside the range of floats; pass sympy numbers")
    return best


def sample_size(
    target: float,
    s: float,
    B: float,
    K0: float,
    M: float,
    delta: float | None,
    theorem: str = "best",
) -> int:
    """The smallest n whose `guarantee` is at most `target`; past 2⁵³, to a float's precision."""
    goal = quantity("target", inputs.positive("target", target))
    s, B, K0, M = (inputs.real(*pair) for pair in [("s", s), ("B", B), ("K0", K0), ("M", M)])
    delta = None if delta is None else inputs.real("delta", delta)

    def reaches(n: int) -> bool:
        return n >= 1 and bool(guarantee(n, s, B, K0, M, delta, theorem).risk <= target)

    one = sympy.Integer(1)
    estimate = min(
        (guarantee(one, s, B, K0, M, delta, name).risk / goal).evalf() ** (1 / route.speed(s))
        for name, route in _routes(theorem).items()
    )
    if estimate > 10**_MOST_DIGITS:
        raise InputError(f"target is {target!r}, which needs over 1e{_MOST_DIGITS} samples")
    # Rounding leaves the estimate a little off, so bracket the answer and bisect.
    low = high = int(estimate)
    step = 1 + high // 2**50
    while reaches(low) or not reaches(high):
        low, high, step = max(0, low - step), high + step, 4 * step
    while high - low > 1 + high // 2**53:
        middle = (low + high) // 2
        low, high = (low, middle) if reaches(middle) else (middle, high)
    return high


def _routes(theorem: str) -> dict[str, _Route]:
    if theorem not in ("best", *THEOREMS):
        raise InputError(
            f"theorem is {inputs.shown(theorem)}, but must be one of best, {', '.join(THEOREMS)}"
        )
    return _ROUTES if theorem == "best" else {theorem: _ROUTES[theorem]}
