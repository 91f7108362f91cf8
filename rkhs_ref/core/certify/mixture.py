"""The gap to the minimum over all weights θ of a kernel Σ θₘkₘ, with θ ≥ 0 and Σθ = 1.

The checker's dual point does not depend on the kernel, and its dual value is linear in θ. So the
least of its values under the single kernels is at most J* under every mixture of them.
"""

from dataclasses import replace
from fractions import Fraction

from rkhs_ref.core.arithmetic.arrays import ExactArray
from rkhs_ref.core.arithmetic.exact import Bounds
from rkhs_ref.core.arithmetic.ladder import Basis
from rkhs_ref.core.certify.gap import CertifiedGap, fitted_values, gap_from_values
from rkhs_ref.core.errors import InputError
from rkhs_ref.core.kernels.expansions import Runner
from rkhs_ref.core.kernels.mixture import Mixture
from rkhs_ref.core.problem import Problem


def mixture_gap(
    problem: Problem, coef: ExactArray, intercept: float, basis: Basis, run: Runner = map
) -> CertifiedGap | None:
    """J(f, b) under the problem's own weights, against a bound that holds under all."""
    mixture = problem.kernel
    if type(mixture) is not Mixture:
        raise InputError(
            f"The kernel is {mixture!r:.80}, but must be a Mixture to learn its weights"
        )
    duals, terms = [], []
    for kernel, weight in zip(mixture.kernels, mixture.weights, strict=True):
        single = problem.with_kernel(kernel)
        fitted = fitted_values(single, coef, basis, run)
        if not (fitted and (found := gap_from_values(single, coef, intercept, fitted, basis))):
            return None
        duals.append(found.dual)
        with basis.active():
            terms.append(fitted * weight)
    with basis.active():
        mixed = gap_from_values(problem, coef, intercept, sum(terms[1:], terms[0]), basis)
    if mixed is None:
        return None
    dual = Bounds(min(each.lower for each in duals), min(each.upper for each in duals))
    gap = Bounds(max(mixed.primal.lower - dual.upper, Fraction(0)), mixed.primal.upper - dual.lower)
    return replace(mixed, dual=dual, gap=gap)
