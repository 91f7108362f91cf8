"""Each kernel from its textbook definition, in fractions and mpmath, sharing no code with ours."""

import math
from fractions import Fraction

import mpmath
from mpmath import mpf

BITS = 220


def real(value):
    return mpf(value.numerator) / value.denominator if isinstance(value, Fraction) else mpf(value)


def decay(exponent):
    """Below exp(−10⁴) every arithmetic here reports an interval around 0."""
    return mpmath.exp(-real(exponent)) if exponent < 10_000 else mpf(0)


def dot(x, y):
    return sum(a * b for a, b in zip(x, y, strict=True))


def squared(x, y, scale):
    return sum((a - b) ** 2 for a, b in zip(x, y, strict=True)) / Fraction(scale) ** 2


def matern(nu, s):
    """As a function of s = r²/ℓ²."""
    if nu == math.inf or s == 0:
        return decay(s / 2)
    nu, z = mpf(nu), mpmath.sqrt(2 * mpf(nu) * real(s))
    if mpmath.hypot(nu, z) - nu > 20_000 and z > 2 * nu:
        return mpf(0)
    if nu < 1e5:
        return 2 * (z / 2) ** nu * mpmath.besselk(nu, z) / mpmath.gamma(nu)
    # The mixture of Gaussians, by the trapezoidal rule: the Gamma density is a narrow bell.
    with mpmath.extraprec(int(mpmath.log(nu, 2)) + 20):
        logs = [k / (4 * mpmath.sqrt(nu)) for k in range(-110, 111)]
        weights = [mpmath.exp(nu * (t - mpmath.expm1(t))) for t in logs]
        return mpmath.fdot(weights, [decay(real(s) / 2 * mpmath.exp(-t)) for t in logs]) / sum(
            weights
        )


def wendland(q, d, s):
    """By Wendland's own definition: apply φ ↦ ∫ᵣ¹ t·φ(t) dt to (1 − r)ʲ, q times."""
    if s >= 1:
        return mpf(0)
    j = d // 2 + q + 1
    series = [Fraction((-1) ** k * math.comb(j, k)) for k in range(j + 1)]
    for _ in range(q):
        integral = [Fraction(0)] * 2 + [c / (k + 2) for k, c in enumerate(series)]
        series = [sum(integral)] + [-c for c in integral[1:]]
    with mpmath.extraprec(1200):
        return mpmath.polyval([real(c / series[0]) for c in series[::-1]], mpmath.sqrt(real(s)))


def value(k, x, y):
    """k(x, y) for lists of fractions."""
    pairs = list(zip(x, y, strict=True))
    match type(k).__name__:
        case "Linear":
            return real(dot(x, y))
        case "Polynomial":
            return real((dot(x, y) + Fraction(k.offset)) ** k.degree)
        case "Cosine":
            return real(dot(x, y)) / (mpmath.sqrt(real(dot(x, x) * dot(y, y))) or 1)
        case "Gaussian":
            return decay(squared(x, y, k.sigma))
        case "Laplacian":
            return decay(sum(abs(a - b) for a, b in pairs) / Fraction(k.length_scale))
        case "Matern":
            return matern(k.nu, squared(x, y, k.length_scale))
        case "RationalQuadratic":
            with mpmath.extraprec(1100):
                base = real(1 + squared(x, y, k.length_scale) / (2 * Fraction(k.alpha)))
                return decay(k.alpha * mpmath.log(base))
        case "Wendland":
            return wendland(k.q, len(x), squared(x, y, k.radius))
        case "Periodic":
            turns = [(a - b) / Fraction(k.period) for a, b in pairs]
            sines = [mpmath.sinpi(real(turn - round(turn))) for turn in turns]
            return decay(2 * dot(sines, sines) / mpf(k.length_scale) ** 2)
        case "ChiSquared":
            return decay(Fraction(k.gamma) * sum((a - b) ** 2 / (a + b) for a, b in pairs if a + b))
        case "Brownian":
            return real(min(x[0], y[0]))
        case "Constant":
            return mpf(k.value)
        case "White":
            return mpf(x == y)
        case "Sum":
            return value(k.left, x, y) + value(k.right, x, y)
        case "Product":
            return value(k.left, x, y) * value(k.right, x, y)
        case "Scaled":
            return k.factor * value(k.kernel, x, y)
        case "Power":
            return value(k.kernel, x, y) ** k.exponent
        case "Normalized":
            return value(k.kernel, x, y) / mpmath.sqrt(
                value(k.kernel, x, x) * value(k.kernel, y, y)
            )
        case "Rescaled":
            scales = k.scales * (len(x) // len(k.scales))
            x, y = ([a / Fraction(s) for a, s in zip(z, scales, strict=True)] for z in (x, y))
            return value(k.kernel, x, y)
    raise NotImplementedError(k)


def matrix(k, X, Y):
    left, right = ([[Fraction(a) for a in row] for row in Z.tolist()] for Z in (X, Y))
    with mpmath.workprec(BITS):
        return [[value(k, x, y) for y in right] for x in left]
