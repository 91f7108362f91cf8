"""The best λ for each theorem. Run with `python -m proofs.derivations.tunings`.

Each function derives a bound's minimum, compares it with the package's formulas and with `tune`,
and returns the exponents of n in λ and in the rate.
"""

import sympy

from proofs.derivations.steps import (
    K0,
    B,
    Expr,
    M,
    Minimum,
    ell,
    exponent,
    in_terms_of_s,
    lam,
    minimise,
    n,
    require,
    require_equal,
    s,
)
from rkhs_ref.rates import guarantee, lecture, theorems, tune

DELTA = sympy.exp(-ell)


def deviation(radius: Expr, reach: Expr, delta: Expr | None) -> Expr:
    """A bound on the supremum of (P − Pₙ)(loss_f − loss_g) over a ball, where ‖f − g‖ ≤ reach.

    Symmetrisation and contraction bound its mean by twice the Rademacher complexity. One point
    moves it by at most c = 2·K0·reach/n, so McDiarmid's inequality adds c·√(nℓ/2).
    """
    mean = 2 * lecture.rademacher_bound(radius, K0, n)
    tail = 0 if delta is None else 2 * K0 * reach / n * sympy.sqrt(-n * sympy.log(delta) / 2)
    return mean * sympy.expand(1 + tail / mean)


def uniform_error(delta: Expr | None) -> Expr:
    """Theorem 1: both f̂ and f_λ lie in the ball of radius √(M/(2λ)) around 0."""
    radius = sympy.sqrt(M / (2 * lam))
    derived = deviation(radius, 2 * radius, delta)
    require_equal(derived, theorems.uniform_error(lam, n, K0, M, delta), "Theorem 1's error")
    return derived


def stability_error(delta: Expr | None) -> Expr:
    """Theorem 2. In probability: 2λρ², for the radius ρ around f_λ at which that is the deviation.

    In expectation: leaving out a point moves the fit by K0/(2λn), and so a loss by K0 times that.
    """
    derived = K0 * K0 / (2 * lam * n)
    if delta is not None:
        rho = sympy.Symbol("rho", positive=True)
        (radius,) = sympy.solve(deviation(rho, rho, delta) / rho - 2 * lam * rho, rho)
        derived = 2 * lam * radius**2
    require_equal(derived, theorems.stability_error(lam, n, K0, delta), "Theorem 2's error")
    return derived


def compared(approximation: Expr, estimation: Expr, theorem: str, delta: Expr | None) -> Minimum:
    best, shipped = (
        minimise(approximation, estimation, lam),
        guarantee(n, s, B, K0, M, delta, theorem),
    )
    require_equal(best.at, shipped.lam, f"the {theorem} λ")
    require_equal(best.value, shipped.risk, f"the {theorem} risk")

    tuned = tune(approximation + estimation, lam)
    require_equal(best.at, tuned.exact_optimum[lam], "tune's minimiser")
    require_equal(best.value, tuned.exact_value, "tune's minimum")
    require_equal(n ** exponent(best.at, n), tuned.optimum[lam], "tune's order of λ")
    require_equal(n ** exponent(best.value, n), tuned.rate, "tune's rate")
    return best


def exponents(best: Minimum) -> tuple[Expr, Expr]:
    require(not exponent(best.value, n).has(n), "the minimum is a power of n")
    return in_terms_of_s(exponent(best.at, n)), in_terms_of_s(exponent(best.value, n))


def lecture_route(delta: Expr | None) -> tuple[Expr, Expr]:
    a, b = sympy.symbols("a b", positive=True)
    general = minimise(a * lam ** (s / 2), b / sympy.sqrt(lam), lam)
    require_equal(general.at, lecture.best_lam(a, b, s), "best_lam")
    require_equal(general.value, lecture.best_bound(a, b, s), "best_bound")

    best = compared(
        lecture.approximation_error(lam, s, B, M), uniform_error(delta), "lecture", delta
    )
    require_equal(n ** exponent(best.at, n), lecture.lam_order(n, s), "lam_order")
    require_equal(n ** exponent(best.value, n), lecture.rate(n, s), "rate")
    return exponents(best)


def uniform_route(delta: Expr | None) -> tuple[Expr, Expr]:
    sharp = lecture.sharp_approximation_error(lam, s, B)
    return exponents(compared(sharp, uniform_error(delta), "uniform", delta))


def stability_route(delta: Expr | None) -> tuple[Expr, Expr]:
    sharp = lecture.sharp_approximation_error(lam, s, B)
    return exponents(compared(sharp, stability_error(delta), "stability", delta))


if __name__ == "__main__":
    for route in (lecture_route, uniform_route, stability_route):
        print("{}: lam = n^({}), rate n^({})".format(route.__name__, *route(DELTA)))
