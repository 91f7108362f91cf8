"""The duality gap: how far f = Σ aᵢ·k(xᵢ, ·) with intercept b can be above the minimum J*.

Let pᵢ = wᵢ/Σw and r = y − f − b. Take any u in the loss's box, with Σ pᵢuᵢ = 0 if there is an
intercept, and let h = Σ pᵢuᵢ/(2λ)·k(xᵢ, ·). With A = Σ pᵢ·minorant(uᵢ, rᵢ) + λ‖f‖²,

    J(f, b) = A + Σ pᵢ·shortfall(uᵢ, rᵢ)    and    J* ≥ A − λ‖f − h‖².

The checker picks u = 2λa/p and forces it to meet the conditions, so h = f up to that repair.
"""

from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from rkhs_ref.core.arithmetic.arrays import ExactArray, FloatArray, blocks
from rkhs_ref.core.arithmetic.exact import Bounds
from rkhs_ref.core.arithmetic.interval import Interval
from rkhs_ref.core.arithmetic.ladder import Basis
from rkhs_ref.core.arithmetic.reals import E, Enclosure, NotRationalError
from rkhs_ref.core.errors import InputError
from rkhs_ref.core.kernels.expansions import Runner, expansion_values
from rkhs_ref.core.kernels.pairs import Pairs
from rkhs_ref.core.problem import Problem

# k(x, x) is evaluated for about this many coordinates at a time, which stay in the cache.
_ENTRIES = 2**15


@dataclass(frozen=True)
class CertifiedGap:
    # J(f, b), a number that is at most J*, and their difference.
    primal: Bounds
    dual: Bounds
    gap: Bounds
    # y − f − b, for the band and for refining the candidate.
    residuals: Interval[FloatArray]
    basis: Basis
    # What far targets add to both values; the residuals are then those of the moved targets.
    constant: Fraction = Fraction(0)

    @property
    def objective(self) -> Bounds:
        """lower ≤ J* ≤ J(f, b) ≤ upper."""
        return Bounds(self.dual.lower, self.primal.upper)


def certify_gap(
    problem: Problem,
    coef: ExactArray,
    intercept: float,
    basis: Basis,
    run: Runner = map,
) -> CertifiedGap | None:
    """None if this basis cannot bound the numbers that arise."""
    fitted = fitted_values(problem, coef, basis, run)
    return None if fitted is None else gap_from_values(problem, coef, intercept, fitted, basis)


def gap_from_values(
    problem: Problem, coef: ExactArray, intercept: float, fitted: Enclosure, basis: Basis
) -> CertifiedGap | None:
    """`certify_gap`, given an enclosure of f at each row of X."""
    # u is balanced only if the problem has an intercept; otherwise the theorem needs b = 0.
    problem.check_intercept(intercept)
    with basis.active() as reals:
        residuals = reals.of(problem.y) - intercept - fitted
        try:
            anchor, shortfall, drift = _gap_terms(problem, coef, intercept, fitted, residuals)
        except NotRationalError:
            return None
        primal, dual = (anchor + shortfall).bounds(), (anchor - drift).bounds()
        gap = (shortfall + drift).bounds()
        if primal is None or dual is None or gap is None:
            return None
        _penalty(problem, coef, fitted)
        # J* ≥ 0, so 0 replaces a negative dual value.
        dual = Bounds(*(max(end, Fraction(0)) for end in dual))
        gap = Bounds(min(gap.lower, primal.lower), min(gap.upper, primal.upper - dual.lower))
        return CertifiedGap(primal, dual, gap, residuals.interval(), basis)


def objective_from_values(
    problem: Problem, coef: ExactArray, intercept: float, fitted: Enclosure, basis: Basis
) -> tuple[Bounds | None, Interval[FloatArray]]:
    """J(f, b) if this basis can bound it, and the residuals."""
    with basis.active() as reals:
        residuals = reals.of(problem.y) - intercept - fitted
        losses = problem.loss.dual_form(reals, problem.y).value(residuals)
        penalty = _penalty(problem, coef, fitted)
        return ((_shares(reals, problem) * losses).sum() + penalty).bounds(), residuals.interval()


def fitted_values(
    problem: Problem, coef: ExactArray, basis: Basis, run: Runner = map
) -> Enclosure | None:
    """f at each row of X; None if the basis is exact and the kernel is not rational."""
    try:
        return expansion_values(basis.active, problem.kernel, problem.X, coef, problem.X, run)
    except NotRationalError:
        return None


def not_a_kernel(evidence: str) -> InputError:
    """The theorems assume a PSD kernel, so a result that contradicts them disproves that."""
    return InputError(f"The kernel must be positive semi-definite, but is not: {evidence}")


def _penalty(problem: Problem, coef: ExactArray, fitted: E) -> E:
    """λ‖f‖²."""
    penalty = (fitted.of(coef) * problem.lam * fitted).sum()
    if (bounds := penalty.bounds()) and bounds.upper < 0:
        raise not_a_kernel("a combination of its representers has a negative squared norm")
    return penalty


def _gap_terms(
    problem: Problem, coef: ExactArray, intercept: float, fitted: E, residuals: E
) -> tuple[E, E, E]:
    """A, Σ pᵢ·shortfall(uᵢ, rᵢ), and a number that is at least λ‖f − h‖²."""
    reals = type(fitted)
    form = problem.loss.dual_form(reals, problem.y)
    p, lam_a = _shares(reals, problem), reals.of(coef) * problem.lam
    # Where p is 0, any u will do, and adding 1 avoids the division by 0.
    u = form.clip(2.0 * lam_a / (p + reals.of(np.where(problem.weights == 0, 1.0, 0.0))))
    if problem.intercept:
        u = _balanced(u, p)
    # This is A with the terms in f gathered, so that their errors partly cancel.
    anchor = p * form.minorant(u, reals.of(problem.y) - intercept) + (lam_a - p * u) * fitted
    # With d = λ(a − pu/(2λ)): ‖Σ dᵢ·k(xᵢ, ·)‖² ≤ (Σ|dᵢ|√kᵢᵢ)² ≤ Σ|dᵢ| · Σ|dᵢ|kᵢᵢ.
    d = (lam_a - p * u * 0.5).abs()
    stripes = blocks(len(problem.X), 1 + _ENTRIES // problem.X.shape[1])
    diagonal = reals.concatenate(
        [problem.kernel.evaluate(Pairs(reals, problem.X[rows])) for rows in stripes]
    )
    if (below_zero := diagonal.minimum(0.0).sum().bounds()) and below_zero.upper < 0:
        raise not_a_kernel("k(x, x) is negative at a row of X")
    drift = d.sum() * (d * diagonal).sum() / problem.lam
    return anchor.sum(), (p * form.shortfall(u, residuals)).sum(), drift


def _balanced(u: E, p: E) -> E:
    """u with its positive or its negative part scaled down until Σ pᵢuᵢ = 0.

    The box holds 0, so u stays in it.
    """
    positive, negative = u.maximum(0.0), (-u).maximum(0.0)
    up, down = (p * positive).sum(), (p * negative).sum()
    larger = up.maximum(down)
    # An unknown u stays unknown, which sends the caller on to a finer basis.
    if (bounds := larger.bounds()) and bounds.lower <= 0:
        return u.of(0.0)
    return (positive * down - negative * up) / larger


def _shares(reals: type[E], problem: Problem) -> E:
    weights = reals.of(problem.weights)
    return weights / weights.sum()
