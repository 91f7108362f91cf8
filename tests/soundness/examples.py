"""Seeded examples. Each asserts that nothing false is said, and names the result."""

from fractions import Fraction
from itertools import combinations

import definitions as exact
import mpmath
import numpy as np
from kernels import formulas
from soundness import draws
from soundness.draws import one_of
from soundness.truth import Truth

import rkhs_ref as rk
from rkhs_ref.core.arithmetic.exact import nearest_floats
from rkhs_ref.core.arithmetic.ladder import BALL, EXACT, FLOAT
from rkhs_ref.core.certify.gap import certify_gap
from rkhs_ref.core.kernels.expansions import expansion_values
from rkhs_ref.formats.certificate import Certificate

# At or above this λ/max k(x, x), a certificate at the default tolerance is expected.
FAIR_RATIO = 1e-6


def kernel_value(random):
    kernel, X = draws.kernel_and_points(random, 2)
    x, y = X[:1], X[one_of(random, 0, 1, 1, 1), None]
    ((value,),) = formulas.matrix(kernel, x, y)
    with mpmath.workprec(formulas.BITS):
        doubt = abs(value) * 2.0**-200
        for basis in ("float", "ball"):
            lower, upper = (end.item() for end in kernel.enclose(x, y, basis=basis))
            assert lower - doubt <= value <= upper + doubt, f"the {basis} enclosure misses"
    return "enclosed"


def expansion(random):
    """Sums that cancel, over the whole range of floats."""
    n = int(random.integers(1, 7))
    kernel = one_of(random, rk.Linear(), rk.Polynomial(int(random.integers(1, 4)), 0.3))
    X = draws.points(random, n, 2) * min(draws.magnitude(random, 0.4), 1e299)
    coef = random.normal(size=n) * [draws.magnitude(random, 0.3) for _ in range(n)]
    coef[-1] = one_of(random, coef[-1], -coef[:-1].sum())
    found = expansion_values(FLOAT.active, kernel, X, coef, X)
    with FLOAT.active():
        lower, upper = (end.tolist() for end in found.interval())
    for low, value, high in zip(lower, exact.values(kernel, X, coef, X), upper, strict=True):
        assert low <= value <= high, "the enclosure misses"
    return "enclosed"


def psd_verdict(random):
    K, rtol, atol = draws.matrix(random)
    verdict = rk.check_psd(K, rtol, atol)
    rows, used = K.tolist(), (verdict.rtol, verdict.atol)
    S = exact.tolerant_matrix(rows, *used)
    pairs = combinations(range(len(rows)), 2)
    if verdict.status == "proved":
        assert not any(exact.is_asymmetric_at(rows, *pair, *used) for pair in pairs)
        assert exact.is_psd(S), "an indefinite matrix was proved"
    elif isinstance(verdict.witness, tuple):
        assert exact.is_asymmetric_at(rows, *verdict.witness, *used), "the pair is no witness"
    elif verdict.status == "refuted":
        assert exact.quadratic_form(S, verdict.witness.tolist()) < 0, "the vector is no witness"
    return verdict.status


def gap_of_any_candidate(random):
    """Candidates that are optimal but for rounding, outside the box, unbalanced or arbitrary."""
    problem = draws.problem(random, one_of(random, 1, 2, 2, 3), 1e-12)
    truth = Truth(problem)
    coef, intercept = _candidate(random, problem, truth)
    found = certify_gap(problem, coef, intercept, one_of(random, FLOAT, FLOAT, FLOAT, BALL, EXACT))
    if found is None:
        return "no bound on this basis"
    value, minimum = truth.objective(coef, intercept), truth.optimum[0]
    doubt = truth.doubt(value)
    assert found.primal.lower - doubt <= value <= found.primal.upper + doubt, "J is missed"
    assert found.dual.lower <= minimum + doubt, "the dual value is above J*"
    assert found.gap.upper >= value - minimum - doubt, "the gap is too small"
    function = rk.Function(problem.kernel, problem.X, coef)
    if random.random() < 0.25:
        solution = rk.Solution(problem, function, intercept, 0.0, 0.0, found)
        truth.assert_in_band(solution.band(problem.X))
    return "enclosed"


def solved_problem(random):
    """Solve, verify in Arb, and judge; small problems are compared with their exact answers."""
    n = one_of(random, 1, 2, 3, 3, 4, *random.integers(5, 60, 6), random.integers(60, 220))
    problem = draws.problem(random, n, one_of(random, *[FAIR_RATIO] * 5, 1e-14))
    try:
        solution = rk.solve(problem)
    except rk.NotConvergedError as error:
        solution = error.solution
    coef, b = solution.exact_coef, solution.intercept
    verified = rk.verify(Certificate(problem, coef, b, solution.objective, solution.gap))
    assert verified.status != "refuted", "the solver's own certificate was refuted"
    notes = [] if verified else ["verify undecided"]
    if n <= 4:
        notes += _against_the_truth(random, solution)
    target, size = np.abs(problem.y).max() or 1, float(problem.diagonal.max())
    ordinary = 1e-4 <= target <= 1e12 and not 0 < size < 1e-290
    group = "fair λ" if ordinary else "fair λ, extreme scale"
    group = group if problem.lam >= FAIR_RATIO * size else "smaller λ"
    return ", ".join([f"{group}: {'certified' if solution.converged else 'not converged'}", *notes])


def _against_the_truth(random, solution):
    problem, truth = solution.problem, Truth(solution.problem)
    minimum, value = truth.optimum[0], truth.objective(solution.exact_coef, solution.intercept)
    doubt = truth.doubt(value)
    assert solution.objective.lower <= minimum + doubt, "the lower bound is above J*"
    assert solution.objective.upper >= value - doubt, "the upper bound is below J"
    assert solution.gap >= value - minimum - doubt, "the gap is too small"
    truth.assert_in_band(solution.band(problem.X))

    coef, intercept = _candidate(random, problem, truth)
    value = truth.objective(coef, intercept)
    rtol, atol = 1e-6, None
    if minimum and 1e-9 < value / minimum - 1 < 1e9:
        rtol, atol = float(value / minimum - 1) * one_of(random, 0.999, 1.001), 0.0
    verdict = rk.check_solution(problem, coef, intercept, rtol, atol)
    allowed = Fraction(rtol) * (minimum - verdict.constant) + Fraction(
        problem.tolerance(rtol, atol)[1]
    )
    over = value - minimum - allowed
    assert verdict.status != "proved" or over <= truth.doubt(value), "wrongly proved"
    assert verdict.status != "refuted" or over > -truth.doubt(value), "wrongly refuted"
    return ["check_solution undecided"] * (verdict.status == "undecided")


@np.errstate(all="ignore")
def _candidate(random, problem, truth):
    _, optimal, intercepts = truth.optimum
    best = nearest_floats(np.array([*map(Fraction, optimal), Fraction(intercepts[0])]))
    noise = random.normal(size=len(best))
    found = one_of(
        random,
        best,
        draws.nudged(random, best),
        best * (1 + noise * 10 ** random.uniform(-12, 0)),
        best + noise * np.abs(best[:-1]).max() * 10 ** random.uniform(-6, 1),
        best * one_of(random, -1.0, 0.0, 3.0),
        noise,
    )
    found = np.nan_to_num(found)
    return found[:-1], float(found[-1]) * problem.intercept


# Each kind, and its share of the examples.
EXAMPLES = {kernel_value: 0.3, expansion: 0.2, psd_verdict: 0.3, gap_of_any_candidate: 0.2}


def run(example, seed):
    return example(np.random.default_rng(seed))
