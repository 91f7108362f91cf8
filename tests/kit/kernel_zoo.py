"""Sound and faulty kernels, written as their authors would write them."""

import math

import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import gamma, j0, kv

import rkhs_ref as rk


def squared(X, Y):
    return ((X[:, None] - Y[None]) ** 2).sum(axis=2)


def expanded(X, Y):
    return np.maximum((X * X).sum(axis=1)[:, None] + (Y * Y).sum(axis=1) - 2 * X @ Y.T, 0)


def centred(X, Y):
    return expanded(X - X.mean(axis=0), Y - X.mean(axis=0))


def radial(profile, scale=1.0, distances=squared):
    return lambda X, Y: profile(np.sqrt(distances(X / scale, Y / scale)))


def norms(X):
    return np.linalg.norm(X, axis=1)


def gaussian(X, Y):
    return np.exp(-squared(X, Y))


def cosine(X, Y, guard=0.0):
    return X @ Y.T / (np.outer(norms(X), norms(Y)) + guard)


def angle(X, Y):
    return np.arccos(cosine(X, Y).clip(-1, 1))


def biased(X):
    return np.hstack([X, np.ones_like(X[:, :1])])


def on_circles(X):
    return np.hstack([np.cos(X), np.sin(X)])


def matern(nu):
    def profile(r):
        z = math.sqrt(2 * nu) * r
        return np.where(r == 0, 1, 2 ** (1 - nu) / gamma(nu) * z**nu * kv(nu, z))

    return profile


def periodic(period, scale=1.0):
    def kernel(X, Y):
        return np.exp(-2 * (np.sin(np.pi * (X[:, None] - Y) / period) ** 2).sum(axis=2) / scale**2)

    return kernel


def circular(r):
    return np.arccos(np.minimum(r, 1)) - r * np.sqrt(np.maximum(1 - r * r, 0))


def chi_squared(X, Y, guard=1e-30):
    return ((X[:, None] - Y) ** 2 / (X[:, None] + Y + guard)).sum(axis=2)


def normalised(kernel):
    def result(X, Y):
        left, right = (np.sqrt(np.diag(kernel(Z, Z))) for Z in (X, Y))
        return kernel(X, Y) / np.outer(left, right)

    return result


def stretched(kernel, ratio):
    def result(X, Y):
        scales = (ratio ** (np.arange(X.shape[1]) % 2) / ratio**0.5).astype(X.dtype)
        return kernel(X / scales, Y / scales)

    return result


PROFILES = {
    "gaussian": lambda r: np.exp(-r * r),
    "exponential": lambda r: np.exp(-r),
    "rough": lambda r: np.exp(-(r**0.3)),
    "matern32": lambda r: (1 + 3**0.5 * r) * np.exp(-(3**0.5) * r),
    "cauchy": lambda r: 1 / (1 + r * r),
    "wendland": lambda r: np.maximum(1 - r, 0) ** 5 * (5 * r + 1),
}
ONE = {"dims": (1,)}
NON_NEGATIVE = {"domain": "non-negative"}
CONDITIONAL = {"conditionally_psd": True}

# Each is a function and the options that it needs. They all hold in float32, too.
SOUND = {
    **{
        f"{name}-{distances.__name__}-{scale:g}": (radial(profile, scale, distances), {})
        for name, profile in PROFILES.items()
        for distances, scale in [(squared, 1e-4), (expanded, 0.37), (centred, 1e4)]
    },
    "matern-0.7": (radial(matern(0.7), 3.0, expanded), {"reference": rk.Matern(0.7, 3.0)}),
    "exponential-with-reference": (
        radial(PROFILES["exponential"], 0.01, expanded),
        {"reference": rk.Matern(0.5, 0.01)},
    ),
    "tiny-amplitude": (lambda X, Y: 1e-25 * gaussian(X, Y), {}),
    "huge-amplitude": (lambda X, Y: 1e25 * np.exp(-np.sqrt(expanded(X, Y))), {}),
    "on-a-large-constant": (lambda X, Y: 1e6 + gaussian(X, Y), {}),
    "two-scales": (
        lambda X, Y: np.exp(-1e3 * np.sqrt(expanded(X, Y))) + 50 * np.exp(-expanded(X, Y) / 1e4),
        {},
    ),
    "per-axis-scales": (stretched(radial(PROFILES["exponential"], 1, expanded), 1e4), {}),
    "first-axis-only": (lambda X, Y: np.exp(-np.sqrt(expanded(X[:, :1], Y[:, :1]))), {}),
    "periodic": (periodic(0.7), {"reference": rk.Periodic(0.7)}),
    "periodic-short": (periodic(1e-4, 0.2), {}),
    "periodic-wide": (periodic(1e3, 20.0), {}),
    "periodic-embedded": (
        lambda X, Y: np.exp(-3 * np.sqrt(expanded(on_circles(X), on_circles(Y)))),
        {},
    ),
    "cosine-wave": (radial(np.cos, 0.1, expanded), ONE),
    "spectral-mixture": (
        lambda X, Y: gaussian(X / 30, Y / 30) * np.cos(9 * (X[:, None] - Y).sum(axis=2)),
        {},
    ),
    "sinc": (radial(np.sinc), {"dims": (1, 2, 3)}),
    "bessel": (radial(j0, 5.0), {"dims": (1, 2)}),
    "triangle": (radial(lambda r: np.maximum(1 - r, 0), 1, expanded), ONE),
    "spherical": (radial(lambda r: (1 - 1.5 * r + 0.5 * r**3) * (r < 1)), {"dims": (1, 2, 3)}),
    "laplacian": (lambda X, Y: np.exp(-cdist(X, Y, "cityblock")), {"reference": rk.Laplacian()}),
    "linear": (lambda X, Y: X @ Y.T, {"reference": rk.Linear()}),
    "polynomial-3": (lambda X, Y: (X @ Y.T + 1) ** 3, {"reference": rk.Polynomial(3)}),
    "polynomial-12": (lambda X, Y: (X @ Y.T + 2) ** 12, {}),
    "homogeneous-8": (lambda X, Y: (1e3 * X @ Y.T) ** 8, {}),
    "normalised-polynomial": (normalised(lambda X, Y: (X @ Y.T + 1) ** 3), {}),
    "exponential-dot": (lambda X, Y: np.exp(X @ Y.T), {}),
    "exponential-dot-steep": (lambda X, Y: 1e-6 * np.exp(1e6 * X @ Y.T), {}),
    "exponential-dot-minus-1": (lambda X, Y: np.exp(X @ Y.T) - 1, {}),
    "sinh-dot": (lambda X, Y: np.sinh(X @ Y.T / 1e4), {}),
    "exponential-dot-in-python": (
        lambda X, Y: [[math.exp(x * y) for (y,) in Y.tolist()] for (x,) in X.tolist()],
        ONE,
    ),
    "cosine": (cosine, {"reference": rk.Cosine()}),
    "cosine-guarded": (lambda X, Y: cosine(X, Y, 1e-12), {"reference": rk.Cosine()}),
    "arc-cosine-0": (lambda X, Y: 1 - angle(X, Y) / np.pi, {}),
    "arc-cosine-biased": (lambda X, Y: np.pi - angle(biased(X), biased(Y)), {}),
    "arc-cosine-1": (
        lambda X, Y: (
            np.outer(norms(X), norms(Y))
            * (np.sin(angle(X, Y)) + (np.pi - angle(X, Y)) * np.cos(angle(X, Y)))
        ),
        {},
    ),
    "arc-sine": (
        lambda X, Y: np.arcsin(normalised(lambda A, B: A @ B.T + 1)(X, Y).clip(-1, 1)),
        {},
    ),
    "geodesic": (lambda X, Y: np.exp(-np.arccos((X @ Y.T).clip(-1, 1))), {"domain": "sphere"}),
    "hellinger": (lambda X, Y: np.sqrt(X) @ np.sqrt(Y).T, {"domain": "simplex"}),
    "brownian": (lambda X, Y: np.minimum(X, Y.T), {"reference": rk.Brownian()}),
    "bridge": (lambda X, Y: np.minimum(X, Y.T) - X * Y.T, ONE | {"domain": (0, 1)}),
    "fractional-brownian": (
        lambda X, Y: norms(X)[:, None] ** 0.6 + norms(Y) ** 0.6 - squared(X, Y) ** 0.3,
        {},
    ),
    "pinned-at-0": (
        lambda X, Y: gaussian(X, Y) - np.outer(np.exp(-(norms(X) ** 2)), np.exp(-(norms(Y) ** 2))),
        {},
    ),
    "szego": (lambda X, Y: 1 / (1 - X * Y.T), ONE | {"domain": (-0.99, 0.99)}),
    "hilbert": (lambda X, Y: 1 / (X + Y.T), ONE | {"domain": "positive"}),
    "log-gaussian": (lambda X, Y: gaussian(np.log(X), np.log(Y)), {"domain": "positive"}),
    "far-box": (radial(PROFILES["exponential"], 2, expanded), {"domain": (100, 110)}),
    "intersection": (lambda X, Y: np.minimum(X[:, None], Y).sum(axis=2), NON_NEGATIVE),
    "chi-squared": (lambda X, Y: np.exp(-chi_squared(X, Y)), {"reference": rk.ChiSquared()}),
    "additive-chi-squared": (lambda X, Y: -chi_squared(X, Y), NON_NEGATIVE | CONDITIONAL),
    "negative-distance": (radial(np.negative, 1, expanded), CONDITIONAL),
    "negative-log": (lambda X, Y: -np.log(1 + squared(X, Y)), CONDITIONAL),
    "hamming": (lambda X, Y: (X[:, None] == Y).mean(axis=2), {"domain": np.round}),
    "delta": (lambda X, Y: squared(X, Y) == 0, {}),
    "nugget": (lambda X, Y: gaussian(X, Y) + 0.1 * (squared(X, Y) == 0), {}),
    "bins": (lambda X, Y: squared(np.floor(X), np.floor(Y)) == 0, {}),
    "warped": (lambda X, Y: np.exp(-np.sqrt(expanded(np.tanh(X) + 2, np.tanh(Y) + 2))), {}),
    "zero": (lambda X, Y: np.zeros((len(X), len(Y))), {}),
    "constant": (lambda X, Y: np.full((len(X), len(Y)), 3), {"reference": rk.Constant(3)}),
    "white-noise": (
        gaussian,
        {
            "gram": lambda X: gaussian(X, X) + np.eye(len(X)),
            "diag": lambda X: np.full(len(X), 2.0),
            "white_noise": True,
        },
    ),
}


def changed_where(condition, change, kernel=gaussian):
    return lambda X, Y: change(kernel(X, Y)) if condition(X, Y) else kernel(X, Y)


def scaling_in_place(X, Y):
    values = gaussian(X, Y)
    X /= 2
    return values


def raising_at(condition):
    def kernel(X, Y):
        if condition(X, Y):
            raise ValueError("no such case")
        return gaussian(X, Y)

    return kernel


def noisy(size):
    rng = np.random.default_rng(0)
    return lambda X, Y: gaussian(X, Y) * (1 + size * rng.normal())


def remembering():
    last = [None, None, None]

    def kernel(X, Y):
        if last[0] is not X or last[1] is not Y:
            last[:] = X, Y, gaussian(X, Y)
        return last[2]

    return kernel


def reusing_its_buffer():
    buffers = {}

    def kernel(X, Y):
        return np.exp(-squared(X, Y), out=buffers.setdefault((len(X), len(Y)), squared(X, Y)))

    return kernel


def dropping_the_last_block(X, Y):
    K = gaussian(X, Y)
    K[len(X) // 512 * 512 or len(X) :] = 0
    return K


def mirrored(K):
    return np.triu(K) + np.triu(K, 1).T


def l1(profile, scale=1.0):
    return lambda X, Y: profile(cdist(X, Y, "cityblock") / scale)


GAUSSIAN = {"reference": rk.Gaussian()}

# Each is the check that must fail, a function and its options.
FAULTY = {
    "periodic-of-the-norm": ("psd", radial(lambda r: np.exp(-2 * np.sin(np.pi * r) ** 2)), {}),
    "cosine-of-the-norm": ("psd", radial(np.cos, 300.0), {}),
    "l1-matern": ("psd", l1(PROFILES["matern32"]), {}),
    "l1-matern-short": ("psd", l1(PROFILES["matern32"], 1e-4), {}),
    "l1-cauchy-long": ("psd", l1(PROFILES["cauchy"], 1e4), {}),
    "l1-matern-per-axis": ("psd", stretched(l1(PROFILES["matern32"]), 1e3), {}),
    "maximum-distance": ("psd", lambda X, Y: np.exp(-cdist(X, Y, "chebyshev")), {}),
    "sigmoid": ("psd", lambda X, Y: np.tanh(X @ Y.T + 1), {}),
    "power-2.05": ("psd", radial(lambda r: np.exp(-(r**2.05))), {}),
    "power-2.001": ("psd", radial(lambda r: np.exp(-(r**2.001)), 40.0), {}),
    "triangle-in-the-plane": ("psd", radial(lambda r: np.maximum(1 - r, 0)), {"dims": (1, 2)}),
    "askey-1.2": ("psd", radial(lambda r: np.maximum(1 - r, 0) ** 1.2, 0.02), {"dims": (2,)}),
    "circular-in-3": ("psd", radial(circular, 7.0), {}),
    "wendland-1d-in-3": ("psd", radial(lambda r: np.maximum(1 - r, 0) ** 3 * (3 * r + 1)), {}),
    "sinc-in-5": ("psd", radial(np.sinc), {}),
    "hole-effect": ("psd", radial(lambda r: np.exp(-r) * np.cos(0.8 * r)), {}),
    "truncated-gaussian": ("psd", radial(lambda r: np.exp(-r * r) * (r < 3)), {}),
    "small-values-dropped": ("psd", lambda X, Y: gaussian(X, Y) * (gaussian(X, Y) > 1e-4), {}),
    "four-decimals": ("psd", lambda X, Y: gaussian(X, Y).round(4), {}),
    "box": ("psd", radial(lambda r: r < 1), {}),
    "epanechnikov": ("psd", radial(lambda r: np.maximum(1 - r * r, 0)), {}),
    "multiquadric": ("psd", radial(lambda r: np.sqrt(1 + r * r)), {}),
    "matern-typo": ("psd", radial(lambda r: (1 + r + r * r / 2) * np.exp(-r)), {}),
    "negative-offset": ("psd", lambda X, Y: (X @ Y.T - 0.01) ** 2, {}),
    "fractional-degree": ("psd", lambda X, Y: (X @ Y.T + 1) ** 2.5, NON_NEGATIVE),
    "absolute-dot": ("psd", lambda X, Y: np.abs(X @ Y.T), {}),
    "minimum-of-negatives": ("psd", lambda X, Y: np.minimum(X, Y.T), ONE),
    "difference-of-kernels": (
        "psd",
        lambda X, Y: gaussian(X, Y) - gaussian(3 * X, 3 * Y) / 1e3,
        {},
    ),
    "minus-a-constant": ("psd", lambda X, Y: gaussian(X, Y) - 0.05, {}),
    "faint-fault-on-a-constant": ("psd", lambda X, Y: 1e3 + l1(PROFILES["matern32"])(X, Y), {}),
    "tiny-amplitude": ("psd", lambda X, Y: 1e-20 * l1(PROFILES["matern32"])(X, Y), {}),
    "fault-at-a-second-scale": (
        "psd",
        lambda X, Y: gaussian(100 * X, 100 * Y) / 10 + l1(PROFILES["gaussian"], 100)(X, Y),
        {},
    ),
    "zero-at-zero-distance": ("psd", radial(lambda r: np.sin(r) / (r + 1e-300)), ONE),
    "negative-jitter": ("psd", lambda X, Y: gaussian(X, Y) - 1e-5 * (squared(X, Y) == 0), {}),
    "negative-noise": (
        "psd",
        gaussian,
        {"gram": lambda X: gaussian(X, X) - np.eye(len(X)) / 100, "white_noise": True},
    ),
    "cubic-distance": ("psd", radial(lambda r: -(r**3)), CONDITIONAL),
    "geodesic-gaussian": (
        "psd",
        lambda X, Y: np.exp(-(angle(X, Y) ** 2) / 4),
        {"domain": "sphere"},
    ),
    "power-2.05-float32": ("psd", radial(lambda r: np.exp(-(r**2.05))), {"dtype": np.float32}),
    "l1-matern-float32": ("psd", l1(PROFILES["matern32"]), {"dtype": np.float32}),
    "skew": ("symmetry", lambda X, Y: gaussian(X, Y) + 1e-5 * np.sin(X[:, :1] - Y[:, 0]), {}),
    "one-side-scaled": ("symmetry", lambda X, Y: gaussian(X, 1.001 * Y), {}),
    "missing-absolute-value": ("symmetry", lambda X, Y: np.exp(-(X[:, None] - Y).sum(axis=2)), {}),
    "squeezed": ("shape", lambda X, Y: gaussian(X, Y).squeeze(), {}),
    "transposed": ("shape", lambda X, Y: gaussian(Y, X), {}),
    "complex": ("shape", lambda X, Y: gaussian(X, Y) + 0j, {}),
    "nothing": ("shape", lambda X, Y: None, {}),
    "zero-over-zero": ("finite", radial(lambda r: np.sin(r) / r), ONE),
    "root-of-a-negative": (
        "finite",
        lambda X, Y: np.exp(-np.sqrt(norms(X)[:, None] ** 2 + norms(Y) ** 2 - 2 * X @ Y.T)),
        {},
    ),
    "arc-cosine-unclipped": ("finite", lambda X, Y: np.pi - np.arccos(cosine(X, Y)), {}),
    "chi-squared-unguarded": ("finite", lambda X, Y: np.exp(-chi_squared(X, Y, 0)), NON_NEGATIVE),
    "gaussian-in-factors": (
        "finite",
        lambda X, Y: (
            np.exp(2 * X @ Y.T) * np.outer(np.exp(-(norms(X) ** 2)), np.exp(-(norms(Y) ** 2)))
        ),
        {},
    ),
    "matern-80": ("finite", radial(matern(80)), {}),
    "one-row": ("exception", raising_at(lambda X, Y: len(X) == 1), {}),
    "many-rows": ("exception", raising_at(lambda X, Y: len(Y) > 1000), {}),
    "equal-rows": ("exception", raising_at(lambda X, Y: len(np.unique(X, axis=0)) < len(X)), {}),
    "five-columns": ("exception", raising_at(lambda X, Y: X.shape[1] == 5), {}),
    "scales-in-place": ("inputs-unchanged", scaling_in_place, {}),
    "faint-noise": ("determinism", noisy(1e-10), {}),
    "stale-cache": ("determinism", remembering(), {}),
    "reused-buffer": ("determinism", reusing_its_buffer(), {}),
    "assumes-c-order": ("layout", lambda X, Y: gaussian(X.ravel("K").reshape(X.shape), Y), {}),
    "median-heuristic": (
        "batch",
        lambda X, Y: np.exp(-squared(X, Y) / (np.median(squared(X, Y)) or 1)),
        {},
    ),
    "centres-the-batch": ("batch", lambda X, Y: (X - X.mean(0)) @ (Y - Y.mean(0)).T, {}),
    "sorts": ("batch", lambda X, Y: gaussian(X[X[:, 0].argsort()], Y[Y[:, 0].argsort()]), {}),
    "mirrors-squares": ("batch", changed_where(lambda X, Y: len(X) == len(Y), mirrored), {}),
    "jitter-on-squares": (
        "batch",
        changed_where(lambda X, Y: len(X) == len(Y), lambda K: K + 1e-6 * np.eye(len(K))),
        {},
    ),
    "jitter-on-equal-sets": (
        "batch",
        changed_where(np.array_equal, lambda K: K + 1e-6 * np.eye(len(K))),
        {},
    ),
    "switch-past-25": (
        "batch",
        changed_where(lambda X, Y: max(len(X), len(Y)) > 25, np.square),
        {},
    ),
    "switch-past-512": (
        "batch",
        changed_where(lambda X, Y: min(len(X), len(Y)) > 512, lambda K: K * 1.0001),
        {},
    ),
    "last-block": ("batch", dropping_the_last_block, {}),
    "rows-taken-for-columns": (
        "batch",
        lambda X, Y: gaussian(*(Z.T if Z.shape[0] == Z.shape[1] else Z for Z in (X, Y))),
        {},
    ),
    "diagonal-without-amplitude": (
        "diagonal",
        lambda X, Y: 2 * gaussian(X, Y),
        {"diag": lambda X: np.ones(len(X))},
    ),
    "diagonal-not-squared": ("diagonal", lambda X, Y: X @ Y.T, {"diag": norms}),
    "gram-with-jitter": (
        "one-argument",
        gaussian,
        {"gram": lambda X: gaussian(X, X) + 1e-6 * np.eye(len(X))},
    ),
    "gram-of-large-sets": (
        "one-argument",
        gaussian,
        {"gram": lambda X: np.triu(gaussian(X, X), -512)},
    ),
    "shortcut-for-one-object": ("one-argument", changed_where(lambda X, Y: X is Y, np.sqrt), {}),
    "factor-2": ("reference", lambda X, Y: np.exp(-squared(X, Y) / 2), GAUSSIAN),
    "slightly-wide": ("reference", lambda X, Y: np.exp(-squared(X, Y) / 1.00001), GAUSSIAN),
    "drops-the-fifth-axis": ("reference", lambda X, Y: gaussian(X[:, :4], Y[:, :4]), GAUSSIAN),
    "rounds-its-points": ("reference", lambda X, Y: gaussian(X.round(5), Y.round(5)), GAUSSIAN),
    "clips-its-points": (
        "reference",
        lambda X, Y: gaussian(X.clip(-100, 100), Y.clip(-100, 100)),
        GAUSSIAN,
    ),
    "distance-nudged": (
        "reference",
        lambda X, Y: np.exp(-np.sqrt(squared(X, Y) + 1e-12)),
        {"reference": rk.Matern(0.5)},
    ),
    "short-root-of-3": (
        "reference",
        radial(lambda r: (1 + 1.732 * r) * np.exp(-1.732 * r)),
        {"reference": rk.Matern(1.5)},
    ),
}

# Faults that the standard profile lets pass.
STRICTLY_FAULTY = {
    "expansion": ("large-offset", radial(PROFILES["gaussian"], 1, expanded), {}),
    "centring": ("far-outlier", radial(PROFILES["gaussian"], 1, centred), {}),
    "centring-float32": (
        "far-outlier",
        radial(PROFILES["gaussian"], 1, centred),
        {"dtype": np.float32},
    ),
    "guarded-cosine": ("tiny-norms", lambda X, Y: cosine(X + 0.0, Y + 0.0, 1e-30), {}),
    "cosine-at-0": ("tiny-norms", cosine, {}),
    "integer-products": ("integer-inputs", lambda X, Y: X @ Y.T + 1, {}),
    "nine-decimals": ("accuracy", lambda X, Y: np.exp(-(cdist(X, Y) ** 2)) * (1 + 1e-9), GAUSSIAN),
    "returns-float32": ("accuracy", lambda X, Y: np.exp(-cdist(X, Y)).astype(np.float32), {}),
}
