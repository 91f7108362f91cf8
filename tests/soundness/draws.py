"""Seeded kernels, points, problems and matrices, most of them degenerate in some way."""

import math
from fractions import Fraction

import numpy as np

import rkhs_ref as rk
from rkhs_ref.core.kernels.catalogue import FAMILIES


def one_of(random, *options):
    return options[random.integers(len(options))]


def magnitude(random, share=0.15):
    """Usually near 1, and otherwise anywhere in the range of floats."""
    if random.random() < share:
        return one_of(random, 1e-320, 1e-300, 1e-160, 1e-30, 1e-8, 1e8, 1e30, 1e150, 1e300)
    return one_of(random, 1.0, 1.0, 10 ** random.uniform(-2, 2))


def nudged(random, values):
    """Each entry as it is, or one ulp away."""
    return np.nextafter(values, values + random.integers(-1, 2, np.shape(values)) * 1e308)


def points(random, n, d):
    X = random.normal(size=(n, d))
    match one_of(random, "plain", "plain", "grid", "repeats", "close", "line", "offset", "zeros"):
        case "grid":
            return np.round(X)
        case "repeats":
            return X[random.integers(0, 1 + n // 3, n)]
        case "close":
            return nudged(random, X[random.integers(0, 1 + n // 2, n)])
        case "line":
            return X[:, :1] * X[0]
        case "offset":
            return X + one_of(random, 1e2, 1e8)
        case "zeros":
            return X * (random.random((n, 1)) < 0.5)
    return X


def family(random, d, unit):
    length = unit * one_of(random, 1.0, 10 ** random.uniform(-1.5, 2))
    parameters = {
        rk.Gaussian: (length,),
        rk.Laplacian: (length,),
        rk.Polynomial: (int(random.integers(0, 6)), one_of(random, 0.0, 1.0, 0.3)),
        rk.Matern: (one_of(random, 0.5, 1.5, 2.5, math.inf, 0.05, 0.8, 3.25, 20.5), length),
        rk.RationalQuadratic: (10 ** random.uniform(-2, 4), length),
        rk.Periodic: (length, 10 ** random.uniform(-1, 1)),
        rk.Wendland: (int(random.integers(0, 4)), 3 * length),
        rk.ChiSquared: (min(1 / length, 1e308),),
        rk.Constant: (one_of(random, 0.0, 1.0, 0.3),),
    }
    kind = one_of(random, *(kind for kind in FAMILIES if d == 1 or kind is not rk.Brownian))
    return kind(*parameters.get(kind, ()))


def kernel_and_points(random, n):
    """Any kernel of the catalogue, with n points of its domain."""
    d, unit = one_of(random, 1, 1, 2, 3, 7), magnitude(random)
    X = points(random, n, d) * min(unit, 1e299)
    first, second = family(random, d, unit), family(random, d, unit)
    kernel = one_of(
        random,
        *[first] * 8,
        first + second,
        first * second,
        magnitude(random) * first,
        first ** int(random.integers(0, 4)),
        rk.Rescaled(first, 10 ** random.uniform(-1, 1, d)),
        rk.Normalized(first + rk.Constant(0.5)),
    )
    one_sided = {type(first), type(second)} & {rk.Brownian, rk.ChiSquared}
    return kernel, np.abs(X) if one_sided else X


def problem(random, n, least_ratio):
    """A problem whose k(x, x) is finite, with λ/max k(x, x) from `least_ratio` to 100."""
    while True:
        kernel, X = kernel_and_points(random, n)
        size = float(kernel.diag(X).max())
        lam = (size or 1.0) * 10 ** random.uniform(math.log10(least_ratio), 2)
        if 0 < lam < math.inf:
            break
    if random.random() < 0.04 and 1e-30 < size < 1e30 and rk.check_psd(gram := kernel(X)):
        kernel = rk.Precomputed(gram)
        X = kernel.rows
    unit, noise = magnitude(random), random.normal(size=n)
    loss = one_of(
        random,
        rk.Absolute(),
        rk.Pinball(one_of(random, 0.5, 0.1, 1e-3, random.uniform(0.01, 0.99))),
        rk.EpsilonInsensitive(unit * one_of(random, 0.0, 0.1, 1.0, 10.0)),
        rk.Huber(unit * one_of(random, 1e-3, 0.5, 1.0, 100.0)),
        rk.Squared(),
        rk.Hinge(),
    )
    y = one_of(random, noise, noise, np.round(noise), 0 * noise, 0 * noise + 1, noise + 1e6)
    y = np.where(y < 0, -1.0, 1.0) if isinstance(loss, rk.Hinge) else y * unit
    spread = 10 ** random.uniform(-8, 0, n)
    weights = one_of(random, np.ones(n), np.ones(n), 1.0 * random.integers(0, 3, n), spread)
    weights[random.integers(n)] = 1.0
    return rk.Problem(kernel, X, y, lam, loss, random.random() < 0.5, weights * magnitude(random))


def matrix(random):
    """A small matrix on or next to the boundary of the PSD cone, and a tolerance."""
    n = int(random.integers(1, 7))
    factor = random.normal(size=(n, random.integers(1, n + 1)))
    factor = one_of(random, factor, np.round(3 * factor), np.round(2**20 * factor))
    K = factor @ factor.T
    match one_of(random, "plain", "scaled", "rows", "narrow", "fractions", "shifted"):
        case "scaled":
            K = K / max(np.abs(K).max(), 1) * magnitude(random, share=1)
        case "rows":
            powers = random.integers(-540, 485, n)
            K = np.ldexp(K, powers + powers[:, None])
        case "narrow":
            K = (K / max(np.abs(K).max(), 1)).astype(one_of(random, "f2", "f4", ">f8"))
        case "fractions":
            K = np.frompyfunc(Fraction, 1, 1)(K) * Fraction(3) ** one_of(random, -1, -2000, 2000)
            K[-1, -1] *= 1 + Fraction(int(random.integers(-1, 2)), 10**40)
        case "shifted":
            K += np.diag(K.diagonal()) * 2.0**-53 * random.integers(-10, 60)
    if K.dtype == np.float64:
        near = nudged(random, K)
        K = one_of(random, K, K, near, np.triu(near) + np.triu(near, 1).T)
    rtol = one_of(random, None, 0, 0, 2.0**-52, 2.0**-49, Fraction(1, 3))
    atol = one_of(random, 0, 0, 0, 5e-324, Fraction(K.tolist()[0][0]) / 2**52)
    return one_of(random, K, K.T, K[::-1, ::-1]), rtol, abs(atol)
