"""Saving a solution with its problem and its bounds, and checking that again without the solver."""

from collections.abc import Sequence
from concurrent.futures import Executor

from rkhs_ref.core import inputs
from rkhs_ref.core.arithmetic.interval import outward
from rkhs_ref.core.arithmetic.ladder import Basis, climb
from rkhs_ref.core.certify.mixture import mixture_gap
from rkhs_ref.core.certify.stored_bounds import BoundsDecision, decide_bounds, tightest_gap
from rkhs_ref.core.kernels.base import Kernel
from rkhs_ref.formats.certificate import Certificate, load_certificate, write_certificate
from rkhs_ref.formats.files import FilePath
from rkhs_ref.formats.tables.columns import Columns
from rkhs_ref.oracle.solution import Solution
from rkhs_ref.oracle.verdict import Verdict
from rkhs_ref.runtime.jobs import runner
from rkhs_ref.search.work import pass_work

_FAULTS = {
    "primal": "J(solution) is above the upper bound",
    "dual": "the dual value is below the lower bound",
    "gap": "the duality gap is above its bound",
}


def save_certificate(solution: Solution, path: FilePath, columns: Columns | None = None) -> None:
    """Write self-contained JSON, atomically."""
    inputs.instance("solution", solution, Solution, "solve(problem)")
    write_certificate(solution.certificate(columns), path)


def verify(
    certificate: Certificate | FilePath,
    kernels: Sequence[Kernel] = (),
    *,
    executor: Executor | None = None,
) -> Verdict:
    """Decide in Arb whether the stored coefficients prove the stored bounds."""
    run = runner(executor)
    stored = (
        certificate
        if isinstance(certificate, Certificate)
        else load_certificate(certificate, kernels)
    )
    problem, (lower, upper) = stored.problem, stored.objective
    certify = mixture_gap if stored.learned_weights else tightest_gap
    scope = " over all kernel weights" if stored.learned_weights else ""
    # Bounds rounded outwards would state a weaker claim than the one that is decided.
    claim = problem.qualified(
        f"the coefficients prove that J(solution) and the minimum J*{scope} lie in "
        f"[{lower!r}, {upper!r}], and J(solution) − J* ≤ {stored.gap!r}"
    )

    def decided(basis: Basis) -> BoundsDecision | None:
        found = certify(problem, stored.exact_coef, stored.intercept, basis, run)
        return decide_bounds(found, stored.objective, stored.gap)

    decision = next(climb(decided, pass_work(problem), "ball"), None)
    if decision is None:
        reason = "a bound is too close to call at any precision in reach"
    elif decision.fault is None:
        reason = f"the dual value and J(solution) lie in {outward(decision.found.objective)}"
    else:
        bounds = getattr(decision.found, decision.fault)
        reason = f"{_FAULTS[decision.fault]}: it lies in {outward(bounds)}"
    return Verdict(decision, claim, reason)
