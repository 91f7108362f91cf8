"""The slip that explains a wrong derivative: its argument, its axes, its sign or a factor."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import permutations
from typing import Any

import numpy as np

from rkhs_ref.testing.engine.calling import UnjudgedError
from rkhs_ref.testing.engine.integrals import IntegralBalance, common_factor
from rkhs_ref.testing.kernels.cases import Cases
from rkhs_ref.testing.kernels.derivatives import balance, segments
from rkhs_ref.testing.kernels.sample import Sample
from rkhs_ref.testing.probing.routes import GRAD, MIXED


def derivative_hints(cases: Cases, name: str, check: str) -> Iterator[str]:
    region, route = cases.region, GRAD if name == "grad" else MIXED
    given = region.subject.functions[name]

    def balances(function: Callable[..., Any]) -> list[IntegralBalance]:
        subject = replace(region.subject, functions={**region.subject.functions, name: function})
        found = []
        for tables in segments(cases):
            with suppress(UnjudgedError):
                found.append(balance(route, Sample(replace(region, subject=subject), tables)))
        return found

    def is_right(function: Callable[..., Any]) -> bool:
        found = balances(function)
        return bool(found) and all(one.holds for one in found)

    if is_right(given):
        if check != "exception":
            yield f"{name} is right along segments, so the fault is at special points or shapes."
        return
    found = balances(given)
    factor = common_factor(found) if found else None
    negated = factor is not None and abs(factor + 1) < 1e-2
    if route is GRAD and is_right(lambda X, Y: np.swapaxes(given(Y, X), 0, 1)):
        yield "It is the derivative in y, not in x" + (
            ", or has the wrong sign." if negated else "."
        )
    elif negated:
        yield "It has the wrong sign" + (
            "." if route is GRAD else ", as the second derivative in x alone has."
        )
    elif factor is not None:
        yield f"It is {factor:.4g} times the derivative."
    else:
        for axes in permutations(range(len(route.axes or ()))):
            if is_right(lambda X, Y, axes=axes: np.transpose(given(X, Y), axes)):
                yield f"It is transposed: np.transpose({route.label}, {axes}) is right."
                return
