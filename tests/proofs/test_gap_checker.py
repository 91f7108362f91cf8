"""Python's gap against the Coq checker: on exact inputs, `solve`'s output, and corruptions."""

import itertools
import math
from dataclasses import dataclass, replace
from fractions import Fraction

import mpmath
import numpy as np

import rkhs_ref as rk
from rkhs_ref.core.arithmetic.exact import Bounds, objects, round_down, round_up, to_fmpq
from rkhs_ref.core.arithmetic.ladder import EXACT
from rkhs_ref.core.certify.gap import certify_gap
from rkhs_ref.formats.coq import terms
from rkhs_ref.formats.coq.proof import theorem
from rkhs_ref.formats.coq.terms import number

LOSSES = [
    rk.Absolute(),
    rk.Pinball(0.3),
    rk.EpsilonInsensitive(0.25),
    rk.Huber(0.75),
    rk.Squared(),
    rk.Hinge(),
]
RATIONAL_KERNELS = [
    rk.Linear(),
    rk.Polynomial(2, 0.5),
    0.75 * rk.Linear() + rk.Polynomial(1, 1.0) * rk.Linear() ** 2,
]


@dataclass(frozen=True)
class Unvalidated:
    """A certificate's fields. They may be fractions or nonsense, which is for Coq to judge."""

    problem: rk.Problem
    coef: list
    intercept: float
    objective: Bounds
    gap: float

    @property
    def exact_coef(self):
        return np.array(self.coef, object)


def random_problem(rng, kernel, loss, intercept, n):
    X = rng.integers(-16, 17, (n, 2)) / 8
    y = rng.choice([-1.0, 1.0], n) if loss == rk.Hinge() else rng.integers(-12, 13, n) / 4
    weights = rng.integers(0, 4, n) + np.eye(n)[0]
    return rk.Problem(kernel, X, y, rng.choice([0.03, 0.125, 1.5]), loss, intercept, weights)


def certificate_of(solution):
    parts = solution.coef, solution.intercept, solution.objective, solution.gap
    return Unvalidated(solution.problem, *parts)


def arguments(stored):
    """The certificate and the bounds on its kernel, as the Coq checker takes them."""
    problem = stored.problem
    term = terms.certificate(stored, map(terms.vector, problem.X))
    return f"{term} (kernel_bounds 80 {problem.X.shape[1]} {terms.constructed(problem.kernel)})"


def exact_certificate(problem, coef, intercept):
    """The tightest bounds that these coefficients prove, as fractions."""
    found = certify_gap(problem, objects(list(map(to_fmpq, coef)), (len(coef),)), intercept, EXACT)
    assert found.primal.width == found.dual.width == found.gap.width == 0
    return Unvalidated(problem, coef, intercept, found.objective, found.gap.upper)


def test_pythons_exact_gap_equals_coqs(coq):
    rng = np.random.default_rng(0)
    questions, dual_is_positive = {}, []
    settings = itertools.product(LOSSES, [False, True], RATIONAL_KERNELS, [0, 0.1, 3])
    for loss, intercept, kernel, noise in settings:
        problem = random_problem(rng, kernel, loss, intercept, n=int(rng.integers(1, 6)))
        # Near the optimum the dual value counts; far from it, clipping and balancing do.
        start = rk.solve(problem, rtol=1e-3)
        coef = [
            Fraction(round((a + noise * rng.normal() / 8) * 210), 210) for a in start.coef.tolist()
        ]
        stored = exact_certificate(problem, coef, round(start.intercept * 16) / 16)
        (dual, primal), gap = stored.objective, stored.gap
        dual_is_positive.append(dual > 0)
        questions[f"{problem}, noise {noise}"] = f"""
            match certify_gap {arguments(stored)} with
            | Some found => Qeq_bool (primal found) {number(primal)}
                && Qeq_bool (dual found) {number(dual)} && Qeq_bool (gap found) {number(gap)}
            | None => false
            end"""
    assert 0.3 < np.mean(dual_is_positive) < 1
    assert coq.answers(questions, "GapChecker") == dict.fromkeys(questions, True)


def test_coq_proves_what_solve_returns(coq):
    rng = np.random.default_rng(1)
    # Coq has the formulas of the first three, and a table of the others' values.
    kernels = [
        rk.Gaussian(1.3),
        rk.Polynomial(3, 0.1),
        0.3 * rk.Gaussian(0.4) ** 2 + rk.Gaussian(5.0) * rk.Linear(),
        rk.Matern(1.5, 0.7),
        rk.Laplacian(1e-3),
    ]
    problems = [
        random_problem(rng, kernel, loss, intercept, n=6)
        for (loss, intercept), kernel in zip(
            itertools.product(LOSSES, [False, True]), itertools.cycle(kernels)
        )
    ]
    gram = rk.Precomputed(rk.Gaussian()(np.linspace(0, 1, 10)[:, None]))
    problems += [
        rk.Problem(gram, gram.rows, np.arange(10) % 3),
        rk.Problem(rk.Gaussian(2.0), rng.normal(size=(12, 3)), rng.integers(0, 4, 12), 1e-5),
        # Kernel values far below 2⁻⁸⁰, and a gap of 0 but for them.
        rk.Problem(rk.Gaussian(0.1), [[0.0], [1.0], [1e9]], [1, 0, 2], 0.125, weights=[1, 1, 2]),
        rk.Problem(rk.Gaussian(), [[0.0]], [0.0]),
    ]
    script = "".join(
        f"Module Case{index}.\n{theorem(certificate_of(rk.solve(problem)))}End Case{index}.\n"
        for index, problem in enumerate(problems)
    )
    result = coq.run(script, "GapChecker")
    assert result.returncode == 0, result.stdout


def altered(problem, **changes):
    names = ("kernel", "X", "y", "lam", "loss", "intercept", "weights")
    return rk.Problem(**{name: getattr(problem, name) for name in names} | changes)


def test_coq_rejects_corrupted_certificates(coq):
    rng = np.random.default_rng(2)
    X, y = rng.integers(-16, 17, (5, 2)) / 8, rng.integers(4, 20, 5) / 4
    questions, expected = {}, {}
    for kernel, intercept in [(rk.Gaussian(1.5), False), (rk.Polynomial(2), True)]:
        problem = rk.Problem(kernel, X, y, 0.2, rk.Huber(0.5), intercept)
        good = certificate_of(rk.solve(problem))
        lower, upper = good.objective
        corruptions = {
            "coefficient": replace(good, coef=good.coef + 1e-3 * np.eye(5)[2]),
            "intercept": replace(good, intercept=good.intercept + 1e-3),
            "upper bound": replace(good, objective=rk.Interval(0.0, lower * (1 - 1e-12))),
            "lower bound": replace(good, objective=rk.Interval(upper * (1 + 1e-12), 2 * upper)),
            "gap": replace(good, gap=-1e-300),
            "targets": replace(good, problem=altered(problem, y=y + 1e-3 * np.eye(5)[2])),
            "points": replace(good, problem=altered(problem, X=X * (1 + 2**-10))),
            "lam": replace(good, problem=altered(problem, lam=0.201)),
            "loss": replace(good, problem=altered(problem, loss=rk.Squared())),
            "kernel": replace(good, problem=altered(problem, kernel=1.001 * kernel)),
            "weights": replace(good, problem=altered(problem, weights=[1, 1, 1, 1, 2])),
            "has intercept": replace(good, problem=altered(problem, intercept=not intercept)),
        }
        for name, stored in {"nothing": good, **corruptions}.items():
            questions[kernel, name] = f"check_gap {arguments(stored)}"
            expected[kernel, name] = name == "nothing"
    assert coq.answers(questions, "GapChecker") == expected


def test_coq_rejects_a_bound_that_is_one_float_too_tight(coq):
    problem = rk.Problem(rk.Linear(), [[0.1], [0.7], [1.3]], [0.3, 0.2, 1.1], 0.1)
    exact = exact_certificate(problem, [0.4, -1.2, 1.1], 0.0)
    lower, upper = round_down(exact.objective.lower), round_up(exact.objective.upper)
    good = replace(exact, objective=Bounds(lower, upper), gap=round_up(exact.gap))
    cases = {
        "rounded outwards": good,
        "lower": replace(good, objective=Bounds(math.nextafter(lower, math.inf), upper)),
        "upper": replace(good, objective=Bounds(lower, math.nextafter(upper, 0))),
        "gap": replace(good, gap=math.nextafter(good.gap, 0)),
    }
    questions = {name: f"check_gap {arguments(stored)}" for name, stored in cases.items()}
    assert coq.answers(questions, "GapChecker") == {name: cases[name] is good for name in cases}


def test_coqs_exponential_is_tight(coq):
    """It is proved to enclose exp(−t). That its bounds are narrow is only tested."""
    questions = {}
    for t, bits in itertools.product([0, 1e-30, 0.007, 1, 3.7, 55, 79.9, 80, 1e300], [80, 256]):
        with mpmath.workprec(400):
            value = Fraction(int(mpmath.exp(-mpmath.mpf(t)) * 2**300), 2**300)
        room = Fraction(2) ** (12 - bits)
        questions[t, bits] = f"""
            let found := exp_minus {bits} {number(t)} in
            Qle_bool {number(value - room)} (lower found)
            && Qle_bool (upper found) {number(value + room)}"""
    assert coq.answers(questions, "Exponential") == dict.fromkeys(questions, True)
