"""The inputs of the test vectors, each with a note on the fault it is after.

An ID keeps its inputs for good: to change a case, add another.
"""

import math
from typing import Any

import numpy as np

from rkhs_ref.core.kernels.base import Kernel
from rkhs_ref.core.kernels.coordinatewise import ChiSquared, Periodic
from rkhs_ref.core.kernels.dot_product import Cosine, Linear, Polynomial
from rkhs_ref.core.kernels.elementary import Brownian, Constant, White
from rkhs_ref.core.kernels.radial import Gaussian, Laplacian, Matern, RationalQuadratic, Wendland
from rkhs_ref.core.kernels.transforms import Normalized, Rescaled
from rkhs_ref.core.losses import Absolute, EpsilonInsensitive, Hinge, Huber, Pinball, Squared
from rkhs_ref.core.problem import Problem
from rkhs_ref.oracle.function import Function

LINE = [0, 0.25, 0.5, 1.25, 3]
PLANE: list[list[float]] = [[0, 0], [1, 0], [0, 1], [0.25, 0.5], [-1.5, 0.75]]
_SPACE = [[0, 0, 0, 0, 0], [0.5, 0.25, 0, 0.125, 0.75], [1, 0, 0.5, 0, 0.25]]
_NEAR = [0, 1e-100, 1e-16, 1e-8, 1]

# ID: (note, kernel, points). The vector holds k at every pair of the points.
KERNEL_VALUES: dict[str, tuple[str, Kernel, Any]] = {
    "gaussian": ("a stray factor 2, or σ in place of σ²", Gaussian(1.5), PLANE),
    "gaussian-offset": ("‖x‖² + ‖y‖² − 2xᵀy cancels", Gaussian(), [1e8, 1e8 + 1, 1e8 + 2.5]),
    "gaussian-outlier": ("centring lets a far point spoil the others", Gaussian(), [0, 1, 1e12]),
    "gaussian-tiny": ("squares underflow before scaling", Gaussian(1e-200), [0, 1e-200, 3e-200]),
    "gaussian-huge": ("squares overflow before scaling", Gaussian(1e200), [0, 1e200, 3e200]),
    "gaussian-tail": ("small values are cut off", Gaussian(), [0, 7, 26]),
    "gaussian-many": ("the algorithm changes past 25 rows", Gaussian(), 1e6 + np.arange(26) / 4),
    "linear": ("a constant is added", Linear(), PLANE),
    "polynomial": ("the power is taken axis by axis", Polynomial(2), [[1, 2], [3, 4]]),
    "polynomial-odd": ("a negative base loses its sign", Polynomial(3, 0.5), PLANE),
    "polynomial-integers": ("integer input wraps around", Polynomial(1), [20, 30, 255]),
    "laplacian": ("the Euclidean distance in place of L1", Laplacian(1.5), PLANE),
    **{
        f"matern-{nu}": ("L1 distance, or no factor √(2ν)", Matern(nu, 1.5), PLANE)
        for nu in (0.5, 0.75, 1.5, 2, 2.5, math.inf)
    },
    "matern-rough": ("a zero distance is nudged", Matern(0.1), _NEAR),
    "matern-smooth": ("K_ν overflows at small distances", Matern(20), _NEAR),
    "matern-smoother": ("Γ(ν) overflows", Matern(200), LINE),
    "matern-near-integer": ("the series for K_ν cancels", Matern(1 + 2**-40), LINE),
    "matern-root": ("the root magnifies a distance's rounding", Matern(0.5), [0.7, 0.7 + 1e-9]),
    "rational-quadratic": ("α is missing from the divisor", RationalQuadratic(2.5, 1.5), PLANE),
    "rational-quadratic-limit": ("1 + r²/(2α) rounds", RationalQuadratic(1e15), LINE),
    "periodic": ("ℓ in place of ℓ², or another factor", Periodic(1.5, 0.75), LINE),
    "periodic-plane": ("one sine of ‖x − y‖, which is not PSD", Periodic(1, 0.75), PLANE),
    "periodic-far": ("π·r/period is rounded before reduction", Periodic(3), [0.25, 1e12, 1e15]),
    **{
        f"wendland-{q}-in-{d}": ("a wrong coefficient, exponent or support", Wendland(q, radius), X)
        for q in range(4)
        for d, radius, X in ((1, 1.0, LINE), (2, 1.5, PLANE), (5, 1.5, _SPACE))
    },
    "brownian": ("max or |x − y| in place of min", Brownian(), LINE),
    "chi-squared": ("0/0 where both coordinates are 0", ChiSquared(0.75), _SPACE),
    "cosine": ("the zero vector gives NaN", Cosine(), PLANE),
    "cosine-tiny": ("an epsilon is added to the norm", Cosine(), [[3e-20, 4e-20], [1e-200, 0]]),
    "constant": ("the value is squared", Constant(2.5), [0, 1]),
    "white": ("rows are compared, not points", White(), [0, 1e-300, 1, 1]),
    "sum-of-products": ("a wrong grouping", 2 * Gaussian() + Linear() * Laplacian() ** 2, PLANE),
    "rescaled": ("scales are squared or swapped", Rescaled(Matern(2.5), [0.5, 3]), PLANE),
    "normalized": ("the root or one side is missing", Normalized(Polynomial(3)), PLANE),
}

# ID: (note, matrix). The question is the exact one.
PSD: dict[str, tuple[str, Any]] = {
    "definite": ("a plain yes", [[2, -1, 0], [-1, 2, -1], [0, -1, 2]]),
    "indefinite": ("only the diagonal is looked at", [[1, 2], [2, 1]]),
    "singular": ("Cholesky's failure is taken for a no", [[1, 2, 3], [2, 4, 6], [3, 6, 9]]),
    "zero": ("a division by the norm", [[0, 0], [0, 0]]),
    "leading-minors": ("leading minors ≥ 0 are taken for a yes", [[0, 0], [0, -1]]),
    "zero-pivot": ("a zero pivot is skipped with its row", [[0, 1e-9], [1e-9, 1]]),
    "pairs": ("only 2×2 minors are looked at", [[3, -2, -2], [-2, 3, -2], [-2, -2, 3]]),
    "asymmetric": ("only one triangle is read", [[2, 1], [0, 2]]),
    "scales": ("a tolerance relative to the largest entry", [[1e20, 0], [0, -1]]),
    "tiny": ("an absolute tolerance", [[1e-200, 2e-200], [2e-200, 1e-200]]),
    "overflow": ("Cholesky passes through NaN", [[1e-300, 0, 1e300], [0, 1, 0], [1e300, 0, 1]]),
    "one-ulp-above": ("rounding hides a positive eigenvalue", [[1, 1], [1, 1 + 2**-52]]),
    "one-ulp-below": ("rounding hides a negative eigenvalue", [[1, 1], [1, 1 - 2**-53]]),
}

_F = Function(Gaussian(1.5), PLANE[:3], [1, -2, 0.5])
_DIFFERENCE = Function(Gaussian(), [0, 2**-10], [1024, -1024])

# ID: (note, f, g).
INNER_PRODUCTS: dict[str, tuple[str, Function, Function]] = {
    "general": ("the Gram matrix is left out", _F, Function(_F.kernel, PLANE[2:], [3, 1, -1])),
    "reproducing": ("⟨f, k(x, ·)⟩ is not f(x)", _F, Function(_F.kernel, [[0.5, 0.25]], [1])),
    "repeats": ("a repeated point overwrites", Function(_F.kernel, [[1, 0]] * 2, [1, 2]), _F),
    "zero-function": (
        "coefficients are compared, or ‖f‖ is the root of a negative number",
        Function(Linear(), [[1, 0], [0, 1], [1, 1]], [0.1, 0.1, -0.1]),
        Function(Linear(), [[2, 3]], [1]),
    ),
    "cancellation": ("sums in single precision", _DIFFERENCE, _DIFFERENCE),
}

TARGETS = [1, 0.25, 2, -0.5, 3]
_LOSSES = {
    "absolute": ("λ is off by 2 or by n", Absolute()),
    "pinball": ("τ and 1 − τ are swapped", Pinball(0.25)),
    "epsilon-insensitive": ("ε is the tube's full width", EpsilonInsensitive(0.5)),
    "huber": ("the loss is doubled, or divided by δ", Huber(0.5)),
    "squared": ("the loss is halved", Squared()),
}

# ID: (note, problem).
PROBLEMS: dict[str, tuple[str, Problem]] = {
    **{
        name: (note, Problem(Gaussian(), PLANE, TARGETS, 0.0625, loss))
        for name, (note, loss) in _LOSSES.items()
    },
    "hinge": ("a wrong margin", Problem(Gaussian(), PLANE, [1, -1, 1, -1, 1], 0.0625, Hinge())),
    "intercept": (
        "the intercept is penalised",
        Problem(Gaussian(), PLANE, np.add(TARGETS, 100), 0.0625, intercept=True),
    ),
    "weights": (
        "weights are ignored, or divided by n",
        Problem(Gaussian(), PLANE, TARGETS, 0.0625, weights=[3, 1, 0.5, 2, 1]),
    ),
    "zero-weight": (
        "dropping a row shifts the indices",
        Problem(White(), [0, 1, 2], [0, 1, -1], 0.025, intercept=True, weights=[0, 1, 1]),
    ),
    "repeats": (
        "equal points with different targets",
        Problem(Gaussian(), [0, 0, 0, 1, 1], [0, 1, 4, 2, 2], 0.0625),
    ),
    "singular": ("K is inverted", Problem(Linear(), PLANE, TARGETS, 0.0625, Squared())),
    "tie": (
        "every intercept from 0 to 1 is optimal",
        Problem(Gaussian(), [0, 0], [0, 1], 0.0625, intercept=True),
    ),
    "tiny-targets": (
        "an absolute stopping tolerance",
        Problem(White(), [0, 1], [1e-4, -1e-4], 0.25, intercept=True),
    ),
    "huge-targets": (
        "a bound on the coefficients is missed",
        Problem(Gaussian(), PLANE, np.multiply(TARGETS, 1e6), 0.0625),
    ),
    "offset": (
        "kernel values are cached in single precision",
        Problem(Linear(), [1e4, 1e4 + 1], [0, 1], 0.025, intercept=True),
    ),
    "small-lam": ("a hidden jitter, or an early stop", Problem(Gaussian(), LINE, TARGETS, 2**-20)),
}
