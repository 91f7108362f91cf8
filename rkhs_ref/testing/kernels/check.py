"""`check_kernel`: the caller's options in, a report out."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import DTypeLike

from rkhs_ref.core.kernels.base import Kernel
from rkhs_ref.search.indefinite.domains import DomainLike
from rkhs_ref.testing.engine.options import one_of
from rkhs_ref.testing.engine.report import Report
from rkhs_ref.testing.engine.search import CALL_RULES, lists_checks
from rkhs_ref.testing.kernels.examine import examine
from rkhs_ref.testing.kernels.hints import hints
from rkhs_ref.testing.kernels.options import Options
from rkhs_ref.testing.kernels.plan import NEEDS, OPTIONAL, STANDARD, STRICT

Profile: TypeAlias = Literal["standard", "strict"]


def kernel_checks(profile: str = "standard", **options: Any) -> list[str]:
    """The IDs that these options can give. A kernel that is yet to be built may bring anything."""
    one_of("profile", profile, ("standard", "strict"))
    optional = [
        one
        for one in OPTIONAL
        if options.get("per_dimension") or options.get(NEEDS[one]) is not None
    ]
    return [
        *CALL_RULES,
        "inputs-unchanged",
        *STANDARD,
        *optional,
        *(STRICT if profile == "strict" else ()),
    ]


@lists_checks(lambda options: kernel_checks(**options))
def check_kernel(
    fn: Callable[..., Any],
    dims: Sequence[int] = (1, 2, 3, 5),
    reference: Kernel | Callable[..., Any] | None = None,
    dtype: DTypeLike = np.float64,
    profile: Profile = "standard",
    *,
    gram: Callable[..., Any] | None = None,
    diag: Callable[..., Any] | None = None,
    grad: Callable[..., Any] | None = None,
    mixed: Callable[..., Any] | None = None,
    spectral_density: Callable[..., Any] | None = None,
    spectral_convention: str = "angular",
    outputs: int | Callable[[int], int] | None = None,
    blocks: str | None = None,
    active_dims: Sequence[int] | None = None,
    domain: DomainLike = "real",
    white_noise: bool = False,
    conditionally_psd: bool | int = False,
    tolerance: float = 0.0,
    per_dimension: bool = False,
    pointwise: bool = False,
    seed: int = 0,
) -> Report:
    """Search for inputs on which fn(X, Y), the matrix of k(x, y), is not a kernel's.

    `gram(X)` and `diag(X)` are the implementation's shortcuts. grad(X, Y)[i, j, a] is ∂k/∂xₐ, and
    mixed(X, Y)[i, j, a, b] is ∂²k/∂xₐ∂y_b. spectral_density(W) is S at each row of W, where
    k(x − y) = ∫ S(ω)·exp(iωᵀ(x − y)) dω unless `spectral_convention` names another. With `outputs`,
    fn returns (n, m, p, p), or a matrix whose `blocks` are "by-point" or "by-output".

    `domain` is "real", "non-negative", "positive", "sphere", "simplex", a pair (low, high), or a
    function that projects points on the domain. k must ignore the columns not in `active_dims`.
    With `white_noise`, values for equal points may depend on how they are asked for. With
    `conditionally_psd=m`, only weights that annul the polynomials of degree below m are tried. An
    approximation may differ from the reference by `tolerance`·√(k(x, x)·k(y, y)).

    With `per_dimension`, fn(d) builds the function, or a dictionary of it as "fn" and other
    options. With `pointwise`, the functions take single points.
    """
    options = Options(**locals())
    checks = kernel_checks(**vars(options))
    dimensions, notes = options.cases()
    search = examine(checks, lambda _: dimensions, notes)
    return search.report(*notes, hints=partial(hints, options))
