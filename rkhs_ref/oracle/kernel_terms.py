"""A `Kernel` as a term, in the setting that it seems to be meant for. The claim states which."""

from dataclasses import replace

import numpy as np

from rkhs_ref.core.errors import InputError
from rkhs_ref.core.formulas import question
from rkhs_ref.core.formulas.setting import DOMAINS, REAL, Setting
from rkhs_ref.core.formulas.terms import ZERO, Term
from rkhs_ref.core.formulas.tracing import trace
from rkhs_ref.core.kernels.base import Kernel
from rkhs_ref.core.kernels.formula import Formula
from rkhs_ref.search.indefinite.domains import takes

# A kernel is tried on points of up to this many dimensions, to see whether it takes only one.
_MAX_TRIED = 64


class UntraceableError(InputError):
    """A kernel's `formula` does not run on symbols."""


def traced(kernel: Kernel, dims: int | None, setting: Setting) -> tuple[Term, Setting]:
    """The defaults, every dimension and the real domain, give way to what the kernel takes."""
    if type(kernel) is Formula:
        domain = kernel.setting.domain if setting.domain == REAL else setting.domain
        if kernel.setting.domain.surface and domain != kernel.setting.domain:
            raise InputError(f"{kernel!r} scales its points to length 1, so takes no other domain")
        dimension = question.dimension_of(kernel.term, kernel.dims if dims is None else dims)
        return kernel.term, replace(setting, domain=domain, dimension=dimension)
    if not kernel.is_its_formula:
        raise UntraceableError("it overrides `evaluate`, so its values may not be its formula's")
    taken = [d for d in range(1, _MAX_TRIED + 1) if takes(kernel, np.full((1, d), 0.5))]
    dimension = taken[0] if dims is None and len(taken) == 1 else question.dimension_of(ZERO, dims)
    point, domain = np.ones((1, dimension or min(taken, default=1))), setting.domain
    if domain == REAL and takes(kernel, point) and not takes(kernel, -point):
        domain = DOMAINS["non-negative" if takes(kernel, point * 0) else "positive"]
    try:
        term = trace(kernel.formula, dimension)
    except Exception as error:
        raise UntraceableError(f"its formula cannot be run on symbols: {error}") from error
    return term, replace(setting, domain=domain, dimension=dimension)
