"""The posterior from its definition, by one bordered system in mpmath or in fractions."""

from fractions import Fraction

import mpmath
import numpy as np
import sympy
from kernels import formulas

BITS = formulas.BITS


def features(Z, trend):
    return [{None: [], "constant": [1], "linear": [1, *row]}[trend] for row in Z.tolist()]


def bordered(K, cross, X, Z, noise, trend, number):
    """[[K + diag(noise), F], [Fᵀ, 0]] and the right-hand sides [κ; f(z)], as lists of rows."""
    F, f = ([[*map(number, row)] for row in features(each, trend)] for each in (X, Z))
    noise, p = np.broadcast_to(noise, len(X)).tolist(), len(F[0])
    A = [[K[i][j] + number(noise[i]) * (i == j) for j in range(len(X))] for i in range(len(X))]
    matrix = [a + row for a, row in zip(A, F, strict=True)]
    matrix += [[row[j] for row in F] + [0] * p for j in range(p)]
    return matrix, [*cross, *([row[j] for row in f] for j in range(p))], p


@mpmath.workprec(BITS)
def in_mpmath(kernel, X, y, noise, trend, Z):
    """The mean, the covariance and the log likelihood."""
    K, cross = formulas.matrix(kernel, X, X), formulas.matrix(kernel, X, Z)
    matrix, right, p = bordered(K, cross, X, Z, noise, trend, mpmath.mpf)
    matrix, right = mpmath.matrix(matrix), mpmath.matrix(right)
    inverse, targets = matrix**-1, mpmath.matrix([*y.tolist(), *[0] * p])
    covariance = mpmath.matrix(formulas.matrix(kernel, Z, Z)) - right.T * inverse * right
    twice = (targets.T * inverse * targets)[0] + mpmath.log(abs(mpmath.det(matrix)))
    twice += (len(y) - p) * mpmath.log(2 * mpmath.pi)
    mean = right.T * inverse * targets
    return np.array(mean.tolist())[:, 0], np.array(covariance.tolist()), -twice / 2


@mpmath.workprec(BITS)
def mmd_in_mpmath(kernel, X, Y, unbiased):
    XX, YY, XY = (np.array(formulas.matrix(kernel, *each)) for each in [(X, X), (Y, Y), (X, Y)])
    means = [K[~np.eye(len(K), dtype=bool)].mean() if unbiased else K.mean() for K in (XX, YY)]
    return sum(means) - 2 * XY.mean()


def in_fractions(value, X, y, noise, trend, Z):
    """The mean and the covariance for the kernel value(x, y), or None if they are not defined."""

    def table(left, right):
        rows = ([[*map(Fraction, row)] for row in each.tolist()] for each in (left, right))
        first, second = rows
        return [[value(a, b) for b in second] for a in first]

    matrix, right, p = bordered(table(X, X), table(X, Z), X, Z, noise, trend, Fraction)
    matrix, right = sympy.Matrix(matrix).to_DM().to_field(), sympy.Matrix(right)
    if not matrix.det():
        return None
    weights = matrix.inv().to_Matrix() * right
    mean = weights.T * sympy.Matrix([*map(Fraction, y.tolist()), *[0] * p])
    covariance = sympy.Matrix(table(Z, Z)) - weights.T * right
    as_fraction = np.vectorize(lambda x: Fraction(int(x.p), int(x.q)), otypes=[object])
    return as_fraction(mean.tolist())[:, 0], as_fraction(covariance.tolist())


@mpmath.workprec(BITS)
def holds(interval, true, slack=0):
    lower, upper = (np.asarray(end).astype(object) for end in interval)
    return bool(np.all((lower <= true + slack) & (true - slack <= upper)))
