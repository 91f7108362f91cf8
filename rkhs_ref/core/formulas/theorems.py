"""Functions f that turn one kind of function t(x, y) into another. Each line is a theorem.

BCR is Berg, Christensen and Ressel, Harmonic Analysis on Semigroups, chapter 3. The tests try each
line on matrices, at the edge of its conditions.
"""

from typing import NamedTuple


class Theorem(NamedTuple):
    # f, in t and the constants p and q.
    formula: str
    # The one bound that t must keep to, if any.
    range: str = ""
    # On p, q and `dim`, the dimension in which t is a distance.
    conditions: str = ""


# No Taylor coefficient at 0 is negative, and the series converges on the range. So f of a kernel
# is a limit of sums of its powers (BCR 1.14), and stays one without its first terms.
SERIES = {
    "exponential series": Theorem("exp(t)"),
    "sinh series": Theorem("sinh(t)"),
    "cosh series": Theorem("cosh(t)"),
    "tangent series": Theorem("tan(t)", "t < pi/2"),
    "secant series": Theorem("1/cos(t)", "t < pi/2"),
    "arcsine series": Theorem("asin(t)", "t <= 1"),
    "atanh series": Theorem("atanh(t)", "t < 1"),
    "logarithmic series": Theorem("-log(1 - t)", "t < 1"),
    "binomial series": Theorem("(1 - t)^(-p)", "t < 1", "p > 0"),
    "binomial series of a root": Theorem("1 - (1 - t)^p", "t <= 1", "0 < p <= 1"),
    # The derivative of the first is π/2 + asin t, and that of the second is four times the first.
    "arc-cosine series 1": Theorem("sqrt(1 - t^2) + (pi - acos(t))*t", "t <= 1"),
    "arc-cosine series 2": Theorem("3*t*sqrt(1 - t^2) + (pi - acos(t))*(1 + 2*t^2)", "t <= 1"),
}

# Mixtures of exp(−st) over s ≥ 0, or their limits. For a conditionally negative t each exp(−st)
# is a kernel (BCR 2.2).
COMPLETELY_MONOTONE = {
    "Schoenberg": Theorem("exp(-t)"),
    "inverse power": Theorem("t^(-p)", "t > 0", "p > 0"),
    "Matérn": Theorem("matern(p, sqrt(t))", "t >= 0", "p > 0"),
    # cosh √t = Π (1 + t/cⱼ), with cⱼ = (j − ½)²π².
    "hyperbolic secant": Theorem("cosh(sqrt(t))^(-p)", "t >= 0", "p > 0"),
    # Each of the next four falls to 0, and its slope is minus a product of such mixtures.
    "logarithm of a ratio": Theorem("log(1 + 1/t)", "t > 0"),
    "hyperbolic tangent": Theorem("1 - tanh(sqrt(t))", "t >= 0"),
    "arctangent": Theorem("pi/2 - atan(sqrt(t))", "t >= 0"),
    "error function": Theorem("erfc(sqrt(t))", "t >= 0"),
    "exponential integral": Theorem("expint(p, t)", "t >= 0", "p > 1"),
    "white noise": Theorem("iszero(sqrt(t))", "t >= 0"),
}

# Their slopes are completely monotone, so they keep t conditionally negative (BCR 2.9, 2.10).
BERNSTEIN = {
    "root": Theorem("t^p", "t >= 0", "0 < p <= 1"),
    "logarithm": Theorem("log(t)", "t > 0"),
    "log cosh": Theorem("log(cosh(sqrt(t)))", "t >= 0"),
    "asinh": Theorem("asinh(sqrt(t))", "t >= 0"),
    "acosh": Theorem("acosh(t)", "t >= 1"),
}

# Of a Euclidean distance t. Each has a Fourier transform in `dim` dimensions that is not negative.
_W2 = "1 + p*t + (p^2 - 1)*t^2/3"
_W3 = "1 + p*t + (2*p^2 - 3)*t^2/5 + (p^2 - 4)*p*t^3/15"
RADIAL = {
    "Askey": Theorem("max(1 - t, 0)^p", "", "p >= (dim + 1)/2"),
    # Askey's function, integrated against t once, twice and three times.
    "Wendland 1": Theorem("max(1 - t, 0)^p*(1 + p*t)", "", "p >= (dim + 5)/2"),
    "Wendland 2": Theorem(f"max(1 - t, 0)^p*({_W2})", "", "p >= (dim + 9)/2"),
    "Wendland 3": Theorem(f"max(1 - t, 0)^p*({_W3})", "", "p >= (dim + 13)/2"),
    # The volume that two balls share, in 2, 3, 5 and 2p − 1 dimensions.
    "circular": Theorem("acos(min(t, 1)) - min(t, 1)*sqrt(1 - min(t, 1)^2)", "", "dim <= 2"),
    "spherical": Theorem("max(1 - t, 0)^2*(1 + t/2)", "", "dim <= 3"),
    "pentaspherical": Theorem("max(1 - t, 0)^3*(1 + 9*t/8 + 3*t^2/8)", "", "dim <= 5"),
    "hyperspherical": Theorem("1 - betainc(1/2, p, min(t, 1)^2)", "", "p >= (dim + 1)/2"),
    # The pentaspherical function, integrated against t.
    "cubic": Theorem("max(1 - t, 0)^4*(1 + 4*t + 3*t^2 + 3*t^3/4)", "", "dim <= 3"),
    # The mean of cos(ωᵀ(x − y)) over the unit sphere in 1, 3 and 2p + 2 dimensions.
    "cosine": Theorem("cos(t)", "", "dim <= 1"),
    "sinc": Theorem("sinc(t)", "", "dim <= 3"),
    "Bessel": Theorem("bessel(p, t)", "", "p >= dim/2 - 1"),
    # The transform is the real part of z/(z² + ‖ω‖²)^((dim + 1)/2), with z = 1 + ip.
    "damped cosine": Theorem("exp(-t)*cos(p*t)", "", "p^2*cos(pi/(2*dim))^2 <= sin(pi/(2*dim))^2"),
    "damped oscillator": Theorem("exp(-t)*(cos(p*t) + q*sin(p*t))", "", "dim <= 1, (p*q)^2 <= 1"),
    # On their ranges these are multiples of Σ cos(πjt/2)/j² over odd j, and of Σ cos(2πjt)/jⁿ.
    "triangle wave": Theorem("1 - t", "t <= 2", "dim <= 1"),
    "Bernoulli 2": Theorem("t^2 - t + 1/6", "t <= 1", "dim <= 1"),
    "Bernoulli 4": Theorem("1/30 - t^2*(1 - t)^2", "t <= 1", "dim <= 1"),
}
THEOREMS = SERIES | COMPLETELY_MONOTONE | BERNSTEIN | RADIAL
