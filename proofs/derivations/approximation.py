"""The three approximation errors. Run with `python -m proofs.derivations.approximation`."""

import sympy

from proofs.derivations.steps import (
    B,
    Expr,
    M,
    lam,
    logarithm,
    minimise,
    require,
    require_equal,
    simplified,
)
from rkhs_ref.rates import lecture

# Here 0 < s < 1, and s = 1 is treated apart: there the infimum is at an end.
v = sympy.Symbol("v", positive=True)
s = 1 / (1 + v)
ONE = sympy.Integer(1)
mu, t = sympy.symbols("mu t", positive=True)


def error_in_one_direction(s: Expr) -> Expr:
    """min (c − μ^(s/2))² + λc²/μ: an eigenvalue μ of L, along which g has the coefficient 1."""
    c, target = sympy.symbols("c target", real=True)
    objective = (c - target) ** 2 + lam * c**2 / mu
    require(objective.diff(c, 2).is_positive, "the objective is strictly convex")
    (best,) = sympy.solve(objective.diff(c), c)
    return sympy.factor(objective.subs(c, best)).subs(target, mu ** (s / 2))


def squared_loss() -> Expr:
    """D(λ) ≤ B² times the largest error in one direction, whose inverse has two terms."""
    rising, falling = mu ** (1 - s) / lam, mu**-s
    require_equal(
        1 / error_in_one_direction(s), falling * (1 + simplified(rising / falling)), "the inverse"
    )
    derived = B**2 / minimise(rising, falling, mu).value
    require_equal(derived, lecture.squared_loss_approximation_error(lam, s, B), "D")

    at_one = lecture.squared_loss_approximation_error(lam, ONE, B)
    require(sympy.factor(at_one - B**2 * error_in_one_direction(ONE)).is_positive, "D at s = 1")
    return derived


def absolute_loss() -> Expr:
    """A(λ) ≤ t/4 + D(tλ)/t for every t > 0, since ‖u‖₁ ≤ t/4 + ‖u‖₂²/t."""
    derived = minimise(t / 4, squared_loss().subs(lam, t * lam) / t, t).value
    require_equal(derived, lecture.sharp_approximation_error(lam, s, B), "the sharp A")

    at_one = t / 4 + lecture.squared_loss_approximation_error(t * lam, ONE, B) / t
    require_equal(at_one.limit(t, 0), lecture.sharp_approximation_error(lam, ONE, B), "A at s = 1")
    return derived


def interpolated() -> Expr:
    """A ≤ M too, so A ≤ sharp^(1 − s/2)·M^(s/2), which is B·(Mλ)^(s/2) times a factor up to 1."""
    mean = absolute_loss() ** (1 - s / 2) * M ** (s / 2)
    factor = simplified(mean / lecture.approximation_error(lam, s, B, M))
    require(factor.free_symbols == {v}, "the factor depends on s alone")

    # Its logarithm is convex in s, and tends to 0 at both ends of (0, 1).
    def by_s(expr: Expr) -> Expr:
        return expr.diff(v) / s.diff(v)

    log_factor = logarithm(factor)
    require(sympy.factor(sympy.expand(by_s(by_s(log_factor)))).is_positive, "it is convex")
    for end in (0, sympy.oo):
        require(sympy.expand_log(log_factor.limit(v, end)) == 0, "it vanishes at the ends")
    return factor


DERIVATIONS = [squared_loss, absolute_loss, interpolated]

if __name__ == "__main__":
    print("With s = 1/(1 + v):")
    for derive in DERIVATIONS:
        print(f"{derive.__name__}: {derive()}")
