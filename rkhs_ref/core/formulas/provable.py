"""Whether a claim may rest on a term's being a kernel, with nothing assumed."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from typing import Any

from rkhs_ref.core.errors import InputError
from rkhs_ref.core.formulas.checker import check_derivation
from rkhs_ref.core.formulas.question import in_setting
from rkhs_ref.core.formulas.setting import Setting
from rkhs_ref.core.formulas.steps import RejectedError, Step
from rkhs_ref.core.formulas.terms import Term
from rkhs_ref.core.formulas.tracing import trace

# The core imports no search, so the layer above puts one here. What it proposes is checked.
proposers: list[Callable[[Term, Setting], Step | None]] = []


@lru_cache(256)
def is_kernel(term: Term, setting: Setting) -> bool:
    if setting.dimension and is_kernel(term, replace(setting, dimension=None)):
        return True
    for propose in proposers:
        with suppress(RejectedError, InputError):
            goal = in_setting(term, setting)
            if (last := propose(goal, setting)) is not None:
                return check_derivation(goal, setting, last).holds
    return False


def traces_to_kernel(formula: Callable[[Any], object], dimension: int | None) -> bool:
    """For a `Kernel`'s method, on all points. Which of those it refuses is not known."""
    try:
        term = trace(formula, dimension)
    except Exception:
        return False
    return is_kernel(term, Setting(dimension=dimension))
