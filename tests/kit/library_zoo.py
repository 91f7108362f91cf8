"""Sound kernels with derivatives, spectra, several outputs and parameters, in the points' type."""

import math

import numpy as np
from kit.kernel_zoo import expanded, squared
from scipy.special import gamma

import rkhs_ref as rk


def lags(X, Y):
    return X[:, None] - Y[None]


def outer(A, B):
    return A[..., :, None] * B[..., None, :]


def nonzero(r):
    return np.where(r > 0, r, 1)


# Each is φ(r), φ′(r)/r, and the derivative of that over r. Where those are infinite, any will do.
PROFILES = {
    "gaussian": (
        lambda r: np.exp(-r * r / 2),
        lambda r: -np.exp(-r * r / 2),
        lambda r: np.exp(-r * r / 2),
    ),
    "matern12": (
        lambda r: np.exp(-r),
        lambda r: -np.exp(-r) / nonzero(r),
        lambda r: np.exp(-r) * (1 + r) / nonzero(r) ** 3,
    ),
    "matern32": (
        lambda r: (1 + r) * np.exp(-r),
        lambda r: -np.exp(-r),
        lambda r: np.exp(-r) / nonzero(r),
    ),
    "matern52": (
        lambda r: (1 + r + r * r / 3) * np.exp(-r),
        lambda r: -(1 + r) * np.exp(-r) / 3,
        lambda r: np.exp(-r) / 3,
    ),
    "cauchy": (
        lambda r: 1 / (1 + r * r),
        lambda r: -2 / (1 + r * r) ** 2,
        lambda r: 8 / (1 + r * r) ** 3,
    ),
    "wendland": (
        lambda r: np.maximum(1 - r, 0) ** 5 * (5 * r + 1),
        lambda r: -30 * np.maximum(1 - r, 0) ** 4,
        lambda r: 120 * np.maximum(1 - r, 0) ** 3 / nonzero(r),
    ),
    "triangle": (
        lambda r: np.maximum(1 - r, 0),
        lambda r: (r < 1) / -nonzero(r),
        lambda r: (r < 1) / nonzero(r) ** 3,
    ),
    "power-1.5": (
        lambda r: np.exp(-(r**1.5)),
        lambda r: -1.5 * np.exp(-(r**1.5)) / nonzero(r) ** 0.5,
        lambda r: np.exp(-(r**1.5)) * (2.25 / nonzero(r) + 0.75 / nonzero(r) ** 2.5),
    ),
    "cubic": (lambda r: r**3, lambda r: 3 * r, lambda r: 3 / nonzero(r)),
    "thin-plate": (
        lambda r: r * r * np.log(nonzero(r)),
        lambda r: 2 * np.log(nonzero(r)) + 1,
        lambda r: 2 / nonzero(r) ** 2,
    ),
}


def radial(name, scales=(1.0,), amplitude=1.0, distances=squared):
    """The kernel and both its derivatives. The scales repeat over the axes."""
    profile, first, second = PROFILES[name]

    def parts(X, Y):
        s = np.resize(scales, X.shape[1]).astype(X.dtype)
        return np.sqrt(distances(X / s, Y / s)), lags(X, Y) / s / s, s

    def grad(X, Y):
        r, t, _ = parts(X, Y)
        return amplitude * first(r)[..., None] * t

    def mixed(X, Y):
        r, t, s = parts(X, Y)
        r = r[..., None, None]
        return -amplitude * (first(r) * np.diag(1 / s / s) + second(r) * outer(t, t))

    return {"fn": lambda X, Y: amplitude * profile(parts(X, Y)[0]), "grad": grad, "mixed": mixed}


def of_the_dot(f, first, second):
    def mixed(X, Y):
        t = (X @ Y.T)[..., None, None]
        return first(t) * np.eye(X.shape[1], dtype=X.dtype) + second(t) * outer(Y[None], X[:, None])

    return {
        "fn": lambda X, Y: f(X @ Y.T),
        "grad": lambda X, Y: first(X @ Y.T)[..., None] * Y,
        "mixed": mixed,
    }


def plus(*kernels):
    return {key: lambda X, Y, key=key: sum(one[key](X, Y) for one in kernels) for key in kernels[0]}


def periodic(period):
    def fn(X, Y):
        return np.exp(-(np.sin(np.pi * lags(X, Y) / period) ** 2).sum(axis=2))

    def grad(X, Y):
        return -fn(X, Y)[..., None] * np.sin(2 * np.pi * lags(X, Y) / period) * np.pi / period

    return {"fn": fn, "grad": grad}


def laplacian(X, Y):
    return np.exp(-np.abs(lags(X, Y)).sum(axis=2))


def with_density(name, scales=(1.0,), amplitude=1.0):
    def density(W):
        d, s = W.shape[1], np.resize(scales, W.shape[1]).astype(W.dtype)
        w2 = ((W * s) ** 2).sum(axis=1)
        if name == "gaussian":
            return amplitude * s.prod() * np.exp(-w2 / 2) / math.tau ** (d / 2)
        nu = int(name[-2]) / 2
        constant = float(gamma(nu + d / 2) / gamma(nu)) / math.pi ** (d / 2)
        return amplitude * s.prod() * constant * (1 + w2) ** -(nu + d / 2)

    return {"fn": radial(name, scales, amplitude)["fn"], "spectral_density": density}


def spectral_mixture(frequency, scale):
    envelope = with_density("gaussian", [scale])
    fn, S = envelope.values()
    return {
        "fn": lambda X, Y: fn(X, Y) * np.cos(frequency * lags(X, Y).sum(axis=2)),
        "spectral_density": lambda W: (S(W - frequency) + S(W + frequency)) / 2,
    }


def summed_spectra(first, second):
    return {key: lambda *X, key=key: first[key](*X) + second[key](*X) for key in first}


def with_derivative_outputs(name, scale):
    """The covariance of a function and its gradient."""
    fn, grad, mixed = radial(name, [scale]).values()

    def joint(X, Y):
        top = np.concatenate([fn(X, Y)[..., None], -grad(X, Y)], axis=2)[:, :, None]
        return np.concatenate([top, np.concatenate([grad(X, Y)[..., None], mixed(X, Y)], 3)], 2)

    return joint


def coregional(X, Y, mixing=((1, 0.5), (-2e-3, 1e-3), (3, 0))):
    parts = np.stack([radial("matern12", [0.3], 1, expanded)["fn"](X, Y), X @ Y.T], axis=2)
    A = np.array(mixing, X.dtype)
    return np.einsum("aq,bq,ijq->ijab", A, A, parts)


def laid_out(fn, blocks):
    def matrix(X, Y):
        K = fn(X, Y).transpose({"by-output": (2, 0, 3, 1)}.get(blocks, (0, 2, 1, 3)))
        return K if blocks == "by-point-axes" else K.reshape(K.shape[0] * K.shape[1], -1)

    return matrix


def random_features(count, width=1.0):
    def built(d):
        W = np.random.default_rng(d).normal(size=(d, count)) / width

        def features(X):
            angles = X @ W.astype(X.dtype)
            return np.hstack([np.cos(angles), np.sin(angles)]) / count**0.5

        return lambda X, Y: features(X) @ features(Y).T

    return built


def posterior(amplitude=1.0, jitter=1e-10, scale=1.0):
    def fn(X, Y):
        Z = np.linspace(-3, 3, 25, dtype=X.dtype)[:, None] * scale
        k = radial("gaussian", [scale])["fn"]
        nugget = max(jitter, 1000 * float(np.finfo(X.dtype).eps))
        L = np.linalg.cholesky(k(Z, Z) + nugget * np.eye(25, dtype=X.dtype))
        return amplitude * (k(X, Y) - np.linalg.solve(L, k(Z, X)).T @ np.linalg.solve(L, k(Z, Y)))

    return {"fn": fn, "dims": (1,), "domain": (-2 * scale, 2 * scale)}


def standardised(name, mean, deviation):
    def fn(X, Y):
        return PROFILES[name][0](np.sqrt(expanded((X - mean) / deviation, (Y - mean) / deviation)))

    return {"fn": fn}


def on_columns(columns):
    return lambda X, Y: radial("matern32")["fn"](X[:, list(columns)], Y[:, list(columns)])


ONE, SPLINE = {"dims": (1,)}, {"conditionally_psd": 2}

# Each is the arguments of check_kernel.
SOUND = {
    "gaussian": radial("gaussian", [0.37], 2.5, expanded),
    "gaussian-per-axis": radial("gaussian", [0.01, 30, 1]),
    "matern12": radial("matern12", [40.0]),
    "matern32": radial("matern32", [1e-3], 1e4),
    "matern32-expanded": radial("matern32", [3.0], 1, expanded),
    "matern52-in-a-box": radial("matern52", [0.2, 0.7], 1, expanded) | {"domain": (0, 1)},
    "matern52-on-the-sphere": radial("matern52", [0.5]) | {"domain": "sphere", "dims": (2, 3)},
    "cauchy": radial("cauchy", [1e3], 1e-6),
    "wendland": radial("wendland", [1.7]),
    "triangle": radial("triangle", [2.0]) | ONE,
    "power-1.5": radial("power-1.5"),
    "cubic": radial("cubic") | SPLINE,
    "thin-plate": radial("thin-plate", [5.0]) | SPLINE,
    "quintic": {"fn": lambda X, Y: -(expanded(X, Y) ** 2.5), "conditionally_psd": 3},
    "two-scales": plus(radial("matern52", [0.01], 0.1), radial("gaussian", [20.0])),
    "faint-kink": plus(radial("matern12", [1.0], 0.01), radial("gaussian")),
    "on-a-constant": plus(
        radial("gaussian"), of_the_dot(lambda t: 0 * t + 1e4, np.zeros_like, np.zeros_like)
    ),
    "nugget": radial("gaussian")
    | {"fn": lambda X, Y: np.exp(-squared(X, Y) / 2) + (squared(X, Y) == 0)},
    "polynomial": of_the_dot(
        lambda t: (t + 1) ** 4, lambda t: 4 * (t + 1) ** 3, lambda t: 12 * (t + 1) ** 2
    ),
    "exponential-dot": of_the_dot(np.exp, np.exp, np.exp),
    "periodic": periodic(0.7),
    "laplacian": {
        "fn": laplacian,
        "grad": lambda X, Y: np.where(lags(X, Y) < 0, 1, -1) * laplacian(X, Y)[..., None],
    },
    "brownian": {
        "fn": lambda X, Y: np.minimum(X, Y.T),
        "grad": lambda X, Y: (X <= Y.T)[..., None],
        "mixed": lambda X, Y: 7 * (X == Y.T)[..., None, None],
        "reference": rk.Brownian(),
        **ONE,
    },
    "hellinger": {
        "fn": lambda X, Y: np.sqrt(X) @ np.sqrt(Y).T,
        "grad": lambda X, Y: np.sqrt(Y / X[:, None]) / 2,
        "domain": "non-negative",
    },
    "gaussian-density": with_density("gaussian", [0.02], 3.0),
    "matern12-density": with_density("matern12", [7.0]),
    "matern52-density-per-axis": with_density("matern52", [0.3, 20, 1]),
    "spectral-mixture": spectral_mixture(2.0, 1.0),
    "narrow-spectral-mixture": spectral_mixture(30.0, 3.0),
    "unlike-spectra": summed_spectra(
        with_density("gaussian", [1, 9]), with_density("matern32", [50, 0.5], 0.2)
    ),
    "laplacian-density": {
        "fn": laplacian,
        "spectral_density": lambda W: (1 / np.pi / (1 + W * W)).prod(axis=1),
    },
    "triangle-density": {
        "fn": radial("triangle")["fn"],
        "spectral_density": lambda W: np.sinc(W[:, 0] / math.tau) ** 2 / math.tau,
        **ONE,
    },
    "derivative-outputs": {
        "fn": with_derivative_outputs("matern52", 0.01),
        "outputs": lambda d: d + 1,
    },
    "coregional": {
        "fn": coregional,
        "outputs": 3,
        "diag": lambda X: np.einsum("iiab->iab", coregional(X, X)),
    },
    **{
        blocks: {
            "fn": (fn := laid_out(coregional, blocks)),
            "outputs": 3,
            "blocks": blocks,
            "diag": lambda X, fn=fn: fn(X, X).reshape(3 * len(X), -1).diagonal(),
        }
        for blocks in ("by-point", "by-output", "by-point-axes")
    },
    "random-features": {
        "fn": random_features(150),
        "per_dimension": True,
        "reference": rk.Matern(np.inf),
        "tolerance": 0.4,
    },
    "single-points": {
        "fn": lambda x, y: math.exp(-(math.dist(x, y) ** 2)),
        "grad": lambda x, y: -2 * (x - y) * math.exp(-(math.dist(x, y) ** 2)),
        "pointwise": True,
    },
    "two-columns": {
        "fn": on_columns([0, 2]),
        "active_dims": (0, 2),
        "reference": rk.Matern(1.5, 3**0.5),
        "dims": (3,),
    },
    "posterior": posterior(),
    "posterior-in-large-units": posterior(3.7e9, 1e-12, 500.0),
    "posterior-in-small-units": posterior(1.3e-14, 1e-9, 0.01),
    "variogram": {
        "fn": lambda X, Y: 2.5 * (np.exp(-squared(X, Y) / 1e13) - 1),
        "conditionally_psd": True,
    },
    "variogram-near-0": {
        "fn": lambda X, Y: 40 * (1 / (1 + squared(X, Y) / 1e12) - 1),
        "conditionally_psd": True,
        "domain": (0, 10),
    },
    "multiquadric": {
        "fn": lambda X, Y: 1 - np.sqrt(1 + squared(X, Y) / 1e10),
        "conditionally_psd": True,
    },
    "years": standardised("matern12", 2000, 10),
    "kelvin": standardised("matern12", 288, 15),
    "map-coordinates": standardised("matern32", 5e6, 300),
    "change-point": {
        "fn": lambda X, Y: np.where(
            (X > 50) == (Y.T > 50), np.exp(-np.abs(X - Y.T) * np.where(X > 50, 9, 1)), 0
        ),
        **ONE,
    },
    "gibbs": {
        "fn": lambda X, Y: (
            np.sqrt(
                2 * (a := 1 + np.abs(X) ** 0.5) * (b := 1 + np.abs(Y.T) ** 0.5) / (a * a + b * b)
            )
            * np.exp(-((X - Y.T) ** 2) / (a * a + b * b))
        ),
        **ONE,
    },
}
# In float32 these are truly broken: k(x, x) is off by a tenth or more.
FLOAT64_ONLY = {"years", "map-coordinates"}


def quadratic_family(distances=squared):
    """The rational quadratic, with one scale a feature."""

    def parts(X, Y, scale, alpha, variance):
        s = np.asarray(scale, X.dtype)
        base = 1 + distances(X / s, Y / s) / (2 * alpha)
        return variance * base**-alpha, base, s

    def grad(X, Y, scale, alpha, variance):
        K, base, s = parts(X, Y, scale, alpha, variance)
        return {
            "scale": (K / base)[..., None] * lags(X, Y) ** 2 / s**3,
            "alpha": K * (1 - 1 / base - np.log(base)),
            "variance": base**-alpha,
        }

    def batch(X, Y, scale, alpha, variance):
        base = 1 + ((lags(X, Y) / scale[:, None, None]) ** 2).sum(axis=3) / (
            2 * alpha[:, None, None]
        )
        return variance[:, None, None] * base ** -alpha[:, None, None]

    return {
        "make": lambda **values: lambda X, Y: parts(X, Y, **values)[0],
        "parameters": {"scale": (0.05, 20), "alpha": (0.1, 10), "variance": (0, 5)},
        "per_feature": ["scale"],
        "grad": grad,
        "batch": batch,
        "batch_diag": lambda X, variance, **_: np.outer(variance, np.ones_like(X[:, 0])),
        "diag": lambda X, variance, **_: np.full(len(X), variance, X.dtype),
    }


def scale_family(name):
    def grad(X, Y, scale):
        r = np.sqrt(squared(X, Y)) / scale
        return {"scale": -PROFILES[name][1](r) * r * r / scale}

    return {
        "make": lambda scale: radial(name, [scale])["fn"],
        "parameters": {"scale": (0.01, 100)},
        "grad": grad,
    }


def powered_exponential_grad(X, Y, power):
    r = np.sqrt(squared(X, Y))
    return {"power": -np.exp(-(r**power)) * r**power * np.log(nonzero(r))}


# Each is the arguments of check_family.
SOUND_FAMILIES = {
    "rational-quadratic": quadratic_family(expanded),
    "matern12": scale_family("matern12") | {"reference": lambda scale: rk.Matern(0.5, scale)},
    "wendland": scale_family("wendland"),
    "powered-exponential": {
        "make": lambda power: lambda X, Y: np.exp(-(np.sqrt(squared(X, Y)) ** power)),
        "parameters": {"power": (0.1, 2)},
        "grad": powered_exponential_grad,
    },
    "periodic": {
        "make": periodic,
        "parameters": {"period": (1e-3, 1e3)},
        "grad": lambda X, Y, period: {
            "period": -(periodic(period)["grad"](X, Y) * lags(X, Y)).sum(axis=2) / period
        },
    },
    "polynomial": {
        "make": lambda degree, offset: lambda X, Y: (X @ Y.T + offset) ** degree,
        "parameters": {"degree": [1, 2, 5], "offset": (0, 10)},
        "reference": rk.Polynomial,
        "grad": lambda X, Y, degree, offset: {
            "offset": degree * (X @ Y.T + offset) ** (degree - 1)
        },
    },
    "by-name": {
        "make": lambda name, scale: radial(name, [scale]),
        "parameters": {"name": ["matern32", "cauchy"], "scale": (0.5, 2)},
    },
    "columns": {
        "make": lambda active_dims: on_columns(active_dims),
        "parameters": {"active_dims": [(0,), (1,), (2, 0)]},
    },
}


def changed(sound, name, change):
    """The sound arguments, and the same with the result of one function changed."""
    return sound, sound | {
        name: lambda *X, **values: change(sound[name](*X, **values), *X, **values)
    }


def apart(X, Y, least=0.0):
    return squared(X, Y) > least**2
