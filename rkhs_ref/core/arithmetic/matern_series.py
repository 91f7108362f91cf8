"""Taylor expansions of the Matérn function, in Arb. Part of the trusted core.

With z = √(2νs), M(s) = 2·(z/2)^ν·K_ν(z)/Γ(ν) = E exp(−sW), where W = ν/(2G) and G ~ Gamma(ν, 1)
(DLMF 10.32.10). So M's k-th derivative is ±mₖ(s), with mₖ(s) = E Wᵏ·exp(−sW), which falls as s
grows. To the right of its anchor, a Taylor polynomial therefore errs by at most the first term left
out.
"""

import math
from functools import lru_cache

from flint import arb, arb_poly, ctx

from rkhs_ref.core.arithmetic.precision import precision

# exp(−768) is below half the smallest float.
NEGLIGIBLE_EXPONENT = 768
_DOUBLINGS = 8


def taylor_coefficients(nu: float, anchor: arb, width: arb, terms: int, bits: int) -> list[arb]:
    """c₀ … c_terms with M(anchor + h·width) = Σ cₖhᵏ, to `bits` bits if Arb can reach that."""
    # Recurring away from k = ν adds positive numbers only.
    middle = min(math.floor(nu), terms - 1)
    first, second = (_moment(nu, k, anchor, bits + 16) for k in (middle, middle + 1))
    moments = {middle: first, middle + 1: second}
    with precision(bits + 16):
        # Bessel's equation, differentiated k times: s·mₖ₊₂ = (k + 1 − ν)·mₖ₊₁ + (ν/2)·mₖ.
        order = arb(nu)
        for k in range(middle, terms - 1):
            moments[k + 2] = ((k + 1 - order) * moments[k + 1] + order / 2 * moments[k]) / anchor
        for k in reversed(range(middle)):
            moments[k] = (anchor * moments[k + 2] + (order - (k + 1)) * moments[k + 1]) * 2 / order
        factor, coefficients = arb(1), []
        for k in range(terms + 1):
            coefficients.append(moments[k] * factor)
            factor *= -width / (k + 1)
        return coefficients


@lru_cache(256)
def negligible_from(nu: float) -> arb:
    """An s from which on M(s) ≤ exp(−NEGLIGIBLE_EXPONENT).

    Put a/G ≥ 2√(aθ) − θG into the expectation and take the best θ. With w = √(ν² + z²) − ν, that
    gives −ln M ≥ w − ν·ln(1 + w/(2ν)) ≥ w/2. Each step below keeps w large enough.
    """
    with precision(64):
        order, w = arb(nu), arb(2 * NEGLIGIBLE_EXPONENT)
        for _ in range(3):
            w = NEGLIGIBLE_EXPONENT + order * (w / (2 * order)).log1p()
        return (w + w * w / (2 * order)).upper()


def _moment(nu: float, k: int, s: arb, bits: int) -> arb:
    """mₖ(s). Both methods cancel, so the precision doubles until enough bits are left."""
    size = min(float(s), nu)
    # The series' terms are at most sʲ/j! times the first, as long as they stay below ν/2.
    length = _power_of_two_above(3 * size + bits)
    by_series = 2 * (k + length) < nu
    working = _power_of_two_above(bits + 16 + 1.5 * size * by_series)
    for doubling in range(_DOUBLINGS):
        with precision(working << doubling):
            value = _by_series(nu, k, s, length) if by_series else _by_bessel(arb(nu), k, s)
        if value.rel_accuracy_bits() >= bits:
            break
    return value


def _by_bessel(nu: arb, k: int, s: arb) -> arb:
    half_z = (nu * s / 2).sqrt()
    return 2 * (nu / 2) ** k * half_z ** (nu - k) * (2 * half_z).bessel_k(nu - k) * nu.rgamma()


def _by_series(nu: float, k: int, s: arb, length: int) -> arb:
    """Taylor's formula for exp(−sW) inside the expectation, where Arb's K_ν is slow."""
    polynomial, next_coefficient = _series(nu, k, length, ctx.prec)
    value: arb = polynomial(s)
    return value + next_coefficient * s**length * arb(0, 1)


@lru_cache(64)
def _series(nu: float, k: int, length: int, bits: int) -> tuple[arb_poly, arb]:
    """The coefficients (−1)ʲ·E Wᵏ⁺ʲ/j!, from E Wⁱ = (ν/2)ⁱ/((ν − 1)…(ν − i)) for i < ν."""
    with precision(bits):
        order, term = arb(nu), arb(1)
        for i in range(1, k + 1):
            term *= order / (2 * (order - i))
        coefficients = []
        for j in range(1, length + 1):
            coefficients.append(term)
            term *= -order / (2 * j * (order - (k + j)))
        return arb_poly(coefficients), term


def _power_of_two_above(value: float) -> int:
    """Few distinct lengths and precisions let neighbouring anchors share one series."""
    return 1 << math.frexp(value)[1]
