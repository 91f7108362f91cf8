"""`check_inner_product`: the axioms and the reproducing property, for someone else's functions."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from rkhs_ref.core import inputs
from rkhs_ref.core.arithmetic.arrays import FloatArray
from rkhs_ref.core.kernels.base import Kernel
from rkhs_ref.oracle.function import Function
from rkhs_ref.search.indefinite.domains import DomainLike, as_domain
from rkhs_ref.testing.engine.calling import real_array
from rkhs_ref.testing.engine.case import Stage
from rkhs_ref.testing.engine.options import (
    MAX_DIMENSION,
    checked_seed,
    float_type,
    require_function,
    whole_numbers,
)
from rkhs_ref.testing.engine.report import Report
from rkhs_ref.testing.engine.search import CALL_RULES, Search, lists_checks
from rkhs_ref.testing.probing.region import survey
from rkhs_ref.testing.probing.subject import Subject
from rkhs_ref.testing.spaces.cases import Functions, examples, obeys
from rkhs_ref.testing.spaces.laws import LAWS, Law, Space, Terms


def inner_product_checks() -> list[str]:
    return [*CALL_RULES, *LAWS, "reference"]


@lists_checks(lambda _: inner_product_checks())
def check_inner_product(
    make: Callable[..., Any],
    inner: Callable[..., Any],
    *,
    evaluate: Callable[..., Any] | None = None,
    norm: Callable[..., Any] | None = None,
    add: Callable[..., Any] | None = None,
    scale: Callable[..., Any] | None = None,
    reference: Kernel | None = None,
    dims: Sequence[int] = (1, 2, 3),
    dtype: DTypeLike = np.float64,
    domain: DomainLike = "real",
    seed: int = 0,
) -> Report:
    """Search for functions on which inner(f, g) is not an RKHS's inner product.

    make(X, coef) builds f = Σ coef[i]·k(X[i], ·), and evaluate(f, Z) defaults to f(Z). norm(f),
    add(f, g) and scale(number, f) are checked if they are given.
    """
    require_function("make", make, "make(X, coef)")
    require_function("inner", inner, "inner(f, g)")
    optional = {"evaluate(f, Z)": evaluate, "norm(f)": norm, "add(f, g)": add, "scale(t, f)": scale}
    for usage, function in optional.items():
        if function is not None:
            require_function(usage.partition("(")[0], function, usage)
    if reference is not None:
        inputs.instance("reference", reference, Kernel, "Gaussian(sigma=1.0)")
    setup = () if evaluate else ("evaluate = lambda f, Z: f(Z)",)
    space = Space(make, inner, evaluate or (lambda f, Z: f(Z)), norm, add, scale, setup)

    def kernel(X: FloatArray, Y: FloatArray) -> list[Any]:
        sections = (space.of(Terms(x[None], np.ones(1, X.dtype))) for x in X)
        return [np.ravel(space.evaluate(section, Y)) for section in sections]

    def stages(law: Law) -> Iterator[Stage[Functions]]:
        for region in regions:
            case = partial(Functions, space, region)
            yield partial(obeys, law), map(case, examples(region, seed, law.functions))

    seed, traits = checked_seed(seed), (float_type(dtype), as_domain(domain), reference)
    dimensions = whole_numbers("dims", dims, MAX_DIMENSION)
    regions, notes = survey(Subject({"fn": kernel}, d, *traits) for d in dimensions)
    search = Search[Functions](look_ahead=8, attempts=500)
    for check, law in LAWS.items():
        given = getattr(space, law.needs) is not None
        search.run(check, stages(law) if given else f"no {law.needs} was given")
    search.run("reference", stages(_matching(reference)) if reference else "no reference was given")
    return search.report(*notes)


def _matching(reference: Kernel) -> Law:
    def sides(space: Space, F: Terms, G: Terms) -> tuple[Any, Any]:
        value = space.inner(space.of(F), space.of(G))
        lower, upper = Function(reference, *F).enclose_inner(Function(reference, *G))
        return value, np.clip(real_array(value).astype(np.float64), lower, upper)

    message = f"⟨f, g⟩ differs from that of the reference {reference!r}"
    return Law(message, 2, sides, ("inner(f, g)", ""), lambda F, G: (F, G))
