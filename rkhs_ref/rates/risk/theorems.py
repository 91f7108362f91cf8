"""Bounds on the excess risk of the absolute-loss estimator without intercept, with constants.

The notation is that of `lecture`. Each bound holds with probability at least 1 − δ, or in
expectation if `delta` is None. Each is an approximation error plus an estimation error.
"""

import sympy

from rkhs_ref.rates.risk import lecture
from rkhs_ref.rates.risk.quantities import Quantity, formula

_ONE = sympy.Integer(1)


def _deviation(delta: Quantity) -> Quantity:
    """√(2ℓ) with ℓ = ln(1/δ), from McDiarmid's inequality."""
    return sympy.sqrt(-2 * sympy.log(delta))


@formula
def uniform_error(
    lam: Quantity, n: Quantity, K0: Quantity, M: Quantity, delta: Quantity | None
) -> Quantity:
    """Theorem 1: 𝓔(f̂) ≤ A(λ) + b/√λ, with b = K0·√(2M/n)·(1 + √(2ℓ)), and ℓ = 0 in expectation."""
    spread = 1 if delta is None else 1 + _deviation(delta)
    return K0 * sympy.sqrt(2 * M / n) * spread / sympy.sqrt(lam)


@formula
def stability_error(lam: Quantity, n: Quantity, K0: Quantity, delta: Quantity | None) -> Quantity:
    """Theorem 2: 𝓔(f̂) ≤ A(λ) + v²·K0²/(2λn), with v = 2 + √(2ℓ), and v = 1 in expectation."""
    v = 1 if delta is None else 2 + _deviation(delta)
    return v**2 * K0**2 / (2 * lam * n)


@formula
def lecture_lam(
    n: Quantity, s: Quantity, B: Quantity, K0: Quantity, M: Quantity, delta: Quantity | None
) -> Quantity:
    """The best λ for Theorem 1 with A(λ) ≤ B·(Mλ)^(s/2). The rate is n^(−s/(2(1 + s)))."""
    return lecture.best_lam(*_lecture_constants(n, s, B, K0, M, delta), s)


@formula
def uniform_lam(
    n: Quantity, s: Quantity, B: Quantity, K0: Quantity, M: Quantity, delta: Quantity | None
) -> Quantity:
    """The best λ for Theorem 1 with the sharp A(λ) ≤ a·λ^β. The rate is n^(−s/(2 + s))."""
    a, b = lecture.sharp_approximation_error(_ONE, s, B), uniform_error(_ONE, n, K0, M, delta)
    beta = s / (2 - s)
    return (b / (2 * beta * a)) ** (2 / (2 * beta + 1))


@formula
def lecture_risk(
    n: Quantity, s: Quantity, B: Quantity, K0: Quantity, M: Quantity, delta: Quantity | None
) -> Quantity:
    """The bound at `lecture_lam`."""
    return lecture.best_bound(*_lecture_constants(n, s, B, K0, M, delta), s)


@formula
def uniform_risk(
    n: Quantity, s: Quantity, B: Quantity, K0: Quantity, M: Quantity, delta: Quantity | None
) -> Quantity:
    """The bound at `uniform_lam`, where the approximation error is 1/(2β) of the other."""
    return (2 + s) / (2 * s) * uniform_error(uniform_lam(n, s, B, K0, M, delta), n, K0, M, delta)


@formula
def stability_lam(
    n: Quantity, s: Quantity, B: Quantity, K0: Quantity, delta: Quantity | None
) -> Quantity:
    """The best λ for Theorem 2 with the sharp A(λ): τ^(1 − s/2)/(2sB), where τ = 2v²·K0²/n."""
    return _tau(n, K0, delta) ** (1 - s / 2) / (2 * s * B)


@formula
def stability_risk(
    n: Quantity, s: Quantity, B: Quantity, K0: Quantity, delta: Quantity | None
) -> Quantity:
    """Theorem 2 at its best λ: B·τ^(s/2). The rate is n^(−s/2)."""
    return B * _tau(n, K0, delta) ** (s / 2)


def _lecture_constants(
    n: Quantity, s: Quantity, B: Quantity, K0: Quantity, M: Quantity, delta: Quantity | None
) -> tuple[Quantity, Quantity]:
    """a and b in a·λ^(s/2) + b/√λ."""
    return lecture.approximation_error(_ONE, s, B, M), uniform_error(_ONE, n, K0, M, delta)


def _tau(n: Quantity, K0: Quantity, delta: Quantity | None) -> Quantity:
    return 4 * stability_error(_ONE, n, K0, delta)
