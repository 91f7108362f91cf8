"""The formulas of the lecture's section 3, for numbers or sympy expressions.

Y is in {0, …, M}, k(x, x) ≤ K0², and a conditional median is f* = L^(s/2)·g with ‖g‖ = B in L².
"""

import sympy

from rkhs_ref.rates.risk.quantities import Quantity, formula


@formula
def printed_radius(lam: Quantity, M: Quantity) -> Quantity:
    """‖f̂‖ ≤ M/√λ, as printed. True for M ≥ 1, but loose."""
    return M / sympy.sqrt(lam)


@formula
def radius(lam: Quantity, M: Quantity, K0: Quantity) -> Quantity:
    """‖f̂‖ ≤ min(√(M/(2λ)), K0/(2λ))."""
    return sympy.Min(sympy.sqrt(M / (2 * lam)), K0 / (2 * lam))


@formula
def rademacher_bound(r: Quantity, K0: Quantity, n: Quantity) -> Quantity:
    """Lemma 3.3: the ball of radius r has a Rademacher complexity of at most r·K0/√n."""
    return r * K0 / sympy.sqrt(n)


@formula
def rademacher_trace_bound(r: Quantity, trace: Quantity, n: Quantity) -> Quantity:
    """Lemma 3.3 for one sample: at most r·√(tr K)/n."""
    return r * sympy.sqrt(trace) / n


@formula
def squared_loss_approximation_error(lam: Quantity, s: Quantity, B: Quantity) -> Quantity:
    """Theorem 3.4, corrected: min ‖f − f*‖² + λ‖f‖² ≤ sˢ·(1 − s)¹⁻ˢ·B²·λˢ."""
    # At s = 1 the factor is 0⁰ = 1, which sympy leaves undefined in floats.
    factor = 1 if (1 - s).is_zero else s**s * (1 - s) ** (1 - s)
    return factor * B**2 * lam**s


@formula
def approximation_error(lam: Quantity, s: Quantity, B: Quantity, M: Quantity) -> Quantity:
    """For the absolute loss, A(λ) = min 𝓔(f) + λ‖f‖² ≤ B·(Mλ)^(s/2)."""
    return B * (M * lam) ** (s / 2)


@formula
def sharp_approximation_error(lam: Quantity, s: Quantity, B: Quantity) -> Quantity:
    """A(λ) ≤ ((2 − s)/4)·(4·sˢ·B²·λˢ)^(1/(2 − s)), which is beyond the lecture."""
    return (2 - s) / 4 * (4 * s**s * B**2 * lam**s) ** (1 / (2 - s))


@formula
def printed_tail(n: Quantity, epsilon: Quantity, U: Quantity) -> Quantity:
    """exp(−nε²/(8(U² + (½ + U/6)ε))), as printed. It is no guarantee: that claim is false."""
    return sympy.exp(-n * epsilon**2 / (8 * (U**2 + (3 + U) * epsilon / 6)))


@formula
def best_lam(a: Quantity, b: Quantity, s: Quantity) -> Quantity:
    """The λ at which a·λ^(s/2) + b/√λ is smallest."""
    return (b / (s * a)) ** (2 / (1 + s))


@formula
def best_bound(a: Quantity, b: Quantity, s: Quantity) -> Quantity:
    """The minimum of a·λ^(s/2) + b/√λ."""
    return (1 + s) * a ** (1 / (1 + s)) * (b / s) ** (s / (1 + s))


@formula
def lam_order(n: Quantity, s: Quantity) -> Quantity:
    """λₙ ≍ n^(−1/(1 + s))."""
    return n ** (-1 / (1 + s))


@formula
def rate(n: Quantity, s: Quantity) -> Quantity:
    """𝓔(f̂) = O(n^(−s/(2(1 + s)))) in probability, at λₙ."""
    return n ** (-s / (1 + s) / 2)
