"""The definitions in plain fractions, sharing no code with the package. Slow and obvious."""

from fractions import Fraction
from itertools import product

import mpmath
from flint import fmpq

import rkhs_ref as rk
from rkhs_ref.core.kernels.base import Product, Scaled, Sum

# Gaussian values are rounded to this many bits, far below anything that a test compares.
BITS = 700


def fractions(values):
    return [Fraction(str(value) if isinstance(value, fmpq) else value) for value in values]


def dot(left, right):
    return sum((a * b for a, b in zip(left, right, strict=True)), Fraction(0))


def kernel_value(kernel, x, z):
    x, z = fractions(x), fractions(z)
    match kernel:
        case rk.Linear():
            return dot(x, z)
        case rk.Polynomial(degree=degree, offset=offset):
            return (dot(x, z) + Fraction(offset)) ** degree
        case rk.Gaussian(sigma=sigma):
            square = sum((a - b) ** 2 for a, b in zip(x, z, strict=True)) / Fraction(sigma) ** 2
            with mpmath.workprec(BITS + 50):
                value = mpmath.exp(-mpmath.mpf(square.numerator) / square.denominator)
                return Fraction(int(mpmath.nint(mpmath.ldexp(value, BITS))), 2**BITS)
        case Sum(left=left, right=right):
            return kernel_value(left, x, z) + kernel_value(right, x, z)
        case Product(left=left, right=right):
            return kernel_value(left, x, z) * kernel_value(right, x, z)
        case Scaled(factor=factor, kernel=inner):
            return Fraction(factor) * kernel_value(inner, x, z)
        case rk.Precomputed(matrix=K, shift=shift):
            i, j = int(x[0]), int(z[0])
            return (Fraction(K[i, j]) + Fraction(K[j, i])) / 2 * (1 + Fraction(shift) * (i == j))
    raise TypeError(kernel)


def values(kernel, X, coef, Z):
    return [dot(fractions(coef), [kernel_value(kernel, x, z) for x in X]) for z in Z]


def loss_value(loss, y, prediction):
    r = y - prediction
    match loss:
        case rk.Absolute():
            return abs(r)
        case rk.Pinball(tau=tau):
            return max(Fraction(tau) * r, (Fraction(tau) - 1) * r)
        case rk.EpsilonInsensitive(epsilon=epsilon):
            return max(0, abs(r) - Fraction(epsilon))
        case rk.Huber(delta=delta):
            delta = Fraction(delta)
            return r * r / 2 if abs(r) <= delta else delta * (abs(r) - delta / 2)
        case rk.Squared():
            return r * r
        case rk.Hinge():
            return max(0, 1 - y * prediction)
    raise TypeError(loss)


def objective(problem, coef, intercept=0, X=None):
    """J of the expansion on the points X, which default to the problem's own."""
    X = problem.X if X is None else X
    fitted = values(problem.kernel, X, coef, problem.X)
    y, weights = fractions(problem.y), fractions(problem.weights)
    losses = [
        loss_value(problem.loss, target, value + Fraction(intercept))
        for target, value in zip(y, fitted, strict=True)
    ]
    squared_norm = dot(fractions(coef), values(problem.kernel, X, coef, X))
    return dot(weights, losses) / sum(weights) + Fraction(problem.lam) * squared_norm


def minimiser(problem):
    """Optimal coefficients and some optimal intercepts, by trying every face of the dual box."""
    n, lam = len(problem.y), Fraction(problem.lam)
    K = [[kernel_value(problem.kernel, x, z) for z in problem.X] for x in problem.X]
    y, weights = fractions(problem.y), fractions(problem.weights)
    reach = [weight / sum(weights) / (2 * lam) for weight in weights]
    forms = [_dual_form(problem.loss, target) for target in y]
    epsilon, q = forms[0][2:]

    def states(i):
        lo, hi = forms[i][:2]
        if not weights[i]:
            return [("at", 0)]
        ends = [] if lo is None else [("at", lo * reach[i]), ("at", hi * reach[i])]
        return [*ends, ("free", 1), *([("free", -1), ("at", 0)] if epsilon else [])]

    best = None
    for face in product(*map(states, range(n))):
        rows = []
        for i, (state, value) in enumerate(face):
            unit = [Fraction(i == j) for j in range(n)]
            if state == "at":
                rows.append([*unit, 0, value])
            else:
                ridged = [entry + q / reach[i] * one for entry, one in zip(K[i], unit, strict=True)]
                rows.append([*ridged, 1, y[i] - epsilon * value])
        balanced = problem.intercept and any(state == "free" for state, _ in face)
        rows.append([1] * n + [0, 0] if balanced else [0] * n + [1, 0])
        solved = solve_linear(rows)
        if solved is None or (problem.intercept and sum(solved[:n])):
            continue
        *a, b = solved
        boxed = zip(forms, reach, a, strict=True)
        if any(
            lo is not None and not lo * c <= entry <= hi * c for (lo, hi, *_), c, entry in boxed
        ):
            continue
        penalty = sum(epsilon * abs(a[i]) + q * a[i] ** 2 / reach[i] / 2 for i in range(n) if a[i])
        value = dot(y, a) - penalty - dot(a, [dot(row, a) for row in K]) / 2
        if best is None or value > best[0]:
            best = value, a, [b]
        elif value == best[0]:
            best[2].append(b)
    value, a, tried = best
    if not problem.intercept:
        return 2 * lam * value, a, [0]
    # A flat stretch of optimal intercepts ends where some residual meets a kink of the loss.
    kinks = {0, epsilon, -epsilon, *(end for end in forms[0][:2] if q and end is not None)}
    tried += [y[i] - dot(K[i], a) + kink for i in range(n) for kink in kinks]
    optimal = [b for b in set(tried) if objective(problem, a, b) == 2 * lam * value]
    assert optimal, "strong duality must hold"
    return 2 * lam * value, a, optimal


def _dual_form(loss, y):
    """lo, hi, ε and q."""
    match loss:
        case rk.Pinball(tau=tau):
            return Fraction(tau) - 1, Fraction(tau), 0, 0
        case rk.Huber(delta=delta):
            return -Fraction(delta), Fraction(delta), 0, 1
        case rk.Squared():
            return None, None, 0, Fraction(1, 2)
        case rk.Hinge():
            return min(y, 0), max(y, 0), 0, 0
    return -1, 1, Fraction(getattr(loss, "epsilon", 0)), 0


def solve_linear(augmented):
    """Gauss–Jordan elimination; None if the matrix is singular."""
    rows = [fractions(row) for row in augmented]
    for column in range(len(rows)):
        pivot = next((i for i in range(column, len(rows)) if rows[i][column]), None)
        if pivot is None:
            return None
        rows[column], rows[pivot] = rows[pivot], rows[column]
        top = rows[column] = [entry / rows[column][column] for entry in rows[column]]
        for i, row in enumerate(rows):
            if i != column and row[column]:
                rows[i] = [
                    entry - row[column] * above for entry, above in zip(row, top, strict=True)
                ]
    return [row[-1] for row in rows]


def tolerant_matrix(K, rtol=0, atol=0):
    """S = (K + Kᵀ)/2 + rtol·diag(K) + atol·I."""
    K, n = [fractions(row) for row in K], len(K)
    added = [Fraction(rtol) * K[i][i] + Fraction(atol) for i in range(n)]
    return [[(K[i][j] + K[j][i]) / 2 + added[i] * (i == j) for j in range(n)] for i in range(n)]


def is_asymmetric_at(K, i, j, rtol=0, atol=0):
    over = abs(Fraction(K[i][j]) - Fraction(K[j][i])) - Fraction(atol)
    return over > 0 and over**2 > Fraction(rtol) ** 2 * Fraction(K[i][i]) * Fraction(K[j][j])


def is_psd(S):
    while S:
        (pivot, *side), rest = S[0], [row[1:] for row in S[1:]]
        if pivot < 0 or (pivot == 0 and any(side)):
            return False
        S = [
            [entry - (a * b / pivot if pivot else 0) for entry, b in zip(row, side, strict=True)]
            for row, a in zip(rest, side, strict=True)
        ]
    return True


def quadratic_form(S, v):
    v = fractions(v)
    return dot(v, [dot(row, v) for row in S])
