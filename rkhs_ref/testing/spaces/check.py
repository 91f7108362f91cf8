"""`check_inner_product`: the axioms and the reproducing property, for someone else's functions."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from rkhs_ref.core import inputs
from rkhs_ref.core.arithmetic.arrays import FloatArray
from rkhs_ref.core.kernels.base import Kernel
from rkhs_ref.oracle.function import Function
from rkhs_ref.testing.calling import real_array, require_function
from rkhs_ref.testing.kernels.check import float_type, survey
from rkhs_ref.testing.kernels.domains import DomainLike
from rkhs_ref.testing.kernels.subject import Subject
from rkhs_ref.testing.report import Report
from rkhs_ref.testing.spaces.examination import CALL_RULES, Examination
from rkhs_ref.testing.spaces.laws import LAWS, Law, Space, Terms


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
    space = Space(make, inner, evaluate or (lambda f, Z: f(Z)), norm, add, scale)

    def kernel(X: FloatArray, Y: FloatArray) -> list[Any]:
        sections = (space.of(Terms(x[None], np.ones(1, X.dtype))) for x in X)
        return [np.ravel(space.evaluate(section, Y)) for section in sections]

    subject = Subject({"fn": kernel}, float_type(dtype), reference)
    with np.errstate(all="ignore"):
        dimensions, notes = survey(subject, dims, domain, seed)
        examination = Examination(space, dimensions, plain_calls=evaluate is None)
        results = {
            check: examination.run(check, law)
            if getattr(space, law.needs) is not None
            else f"no {law.needs} was given"
            for check, law in LAWS.items()
        }
        results["reference"] = (
            examination.run("reference", _matching(reference))
            if reference is not None
            else "no reference was given"
        )
    calls = {check: examination.broken.get(check) for check in CALL_RULES}
    return Report.of(calls | results, *notes)


def inner_product_checks() -> list[str]:
    return [*CALL_RULES, *LAWS, "reference"]


def _matching(reference: Kernel) -> Law:
    def sides(space: Space, F: Terms, G: Terms) -> tuple[Any, Any]:
        value = space.inner(space.of(F), space.of(G))
        lower, upper = Function(reference, *F).enclose_inner(Function(reference, *G))
        return value, np.clip(real_array(value).astype(np.float64), lower, upper)

    message = f"⟨f, g⟩ differs from that of the reference {reference!r}"
    return Law(message, 2, sides, ("inner(f, g)", ""), lambda F, G: (F, G))
