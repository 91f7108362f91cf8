"""The gap to the minimum over all weights θ of a kernel Σ θₘkₘ, with θ ≥ 0 and Σθ = 1.

The checker's dual point does not depend on the kernel, and its dual value is linear in θ. So the
least of its values under the single kernels is at most J* under every mixture of them.
"""

import operator
from dataclasses import replace
from fractions import Fraction

import numpy as np

from rkhs_ref.core.arithmetic.arrays import ExactArray
from rkhs_ref.core.arithmetic.exact import Bounds
from rkhs_ref.core.arithmetic.ladder import Basis
from rkhs_ref.core.certify import band
from rkhs_ref.core.certify.far_targets import FarTargets, far_targets
from rkhs_ref.core.certify.gap import (
    CertifiedGap,
    fitted_values,
    gap_from_values,
    objective_from_values,
)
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
    values = []
    for kernel in mixture.kernels:
        if (fitted := fitted_values(problem.with_kernel(kernel), coef, basis, run)) is None:
            return None
        values.append(fitted)

    def gap(posed: Problem) -> CertifiedGap | None:
        duals = []
        for kernel, fitted in zip(mixture.kernels, values, strict=True):
            single = gap_from_values(posed.with_kernel(kernel), coef, intercept, fitted, basis)
            if single is None:
                return None
            duals.append(single.dual)
        with basis.active():
            first, *rest = map(operator.mul, values, mixture.weights)
            mixed = gap_from_values(posed, coef, intercept, sum(rest, first), basis)
        if mixed is None:
            return None
        dual = Bounds(min(each.lower for each in duals), min(each.upper for each in duals))
        return replace(mixed, dual=dual, gap=_difference(mixed.primal, dual))

    for far in far_targets(problem):
        moved = gap(far.moved)
        if moved and _is_out_of_reach(far, mixture, moved, intercept):
            return far.shifted(moved)
    return gap(problem)


def _is_out_of_reach(
    far: FarTargets, mixture: Mixture, moved: CertifiedGap, intercept: float
) -> bool:
    """Whether the fit, and the minimiser under every θ, stay short of the moved targets.

    The fit f = 0 is in each mixture's space, so its gap bounds each minimiser's norm. And no
    mixture's k(x, x) exceeds the largest of the single kernels'.
    """
    problem, zeros = far.moved, np.zeros(len(far.moved.y))
    with moved.basis.active() as reals:
        flat, residuals = objective_from_values(
            problem, zeros, intercept, reals.of(zeros), moved.basis
        )
    if flat is None or not far.on_linear_pieces(moved.residuals):
        return False
    at_zero = replace(moved, gap=_difference(flat, moved.dual))
    margins = [band.margin(problem.with_kernel(k), at_zero, problem.X) for k in mixture.kernels]
    return far.out_of_reach(residuals, np.max(margins, axis=0))


def _difference(primal: Bounds, dual: Bounds) -> Bounds:
    return Bounds(max(primal.lower - dual.upper, Fraction(0)), primal.upper - dual.lower)
