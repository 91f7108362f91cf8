"""Gaussian processes and MMD estimators for the kit: sound ones, and each with one fault."""

from dataclasses import replace

import numpy as np
from scipy.linalg import cho_solve, solve_triangular

import rkhs_ref as rk


def cholesky(problem, dtype=np.float64):
    """Algorithm 2.1 of Rasmussen and Williams."""

    def k(*points):
        return problem.kernel(*points).astype(dtype)

    X, y, n = problem.X, problem.y.astype(dtype), len(problem.y)
    L = np.linalg.cholesky(k(X) + np.asarray(problem.noise, dtype) * np.eye(n, dtype=dtype))
    alpha = cho_solve((L, True), y)

    def half(Z):
        return solve_triangular(L, k(X, Z), lower=True)

    return {
        "mean": lambda Z: k(Z, X) @ alpha,
        "variance": lambda Z: problem.kernel.diag(Z).astype(dtype) - np.square(half(Z)).sum(0),
        "covariance": lambda Z: k(Z) - half(Z).T @ half(Z),
        "log_likelihood": -y @ alpha / 2 - np.log(L.diagonal()).sum() - n * np.log(2 * np.pi) / 2,
    }


def explicit_inverse(problem):
    k, X = problem.kernel, problem.X
    inverse = np.linalg.inv(k(X) + problem.noise * np.eye(len(X)))
    return cholesky(problem) | {
        "mean": lambda Z: k(Z, X) @ inverse @ problem.y,
        "variance": lambda Z: k.diag(Z) - (k(Z, X) @ inverse * k(Z, X)).sum(axis=1),
    }


def by_expanded_squares(problem):
    """For the Gaussian, with distances as most libraries compute them."""

    def k(A, B):
        return np.exp(2 * A @ B.T - np.square(A).sum(axis=1)[:, None] - np.square(B).sum(axis=1))

    alpha = np.linalg.solve(
        k(problem.X, problem.X) + problem.noise * np.eye(len(problem.y)), problem.y
    )
    return cholesky(problem) | {"mean": lambda Z: k(Z, problem.X) @ alpha}


def bordered(problem):
    """Kriging as it is usually written, by LU on the system with Lagrange multipliers."""

    def features(Z):
        return np.column_stack([np.ones(len(Z)), Z][: {"constant": 1, "linear": 2}[problem.trend]])

    k, X, F = problem.kernel, problem.X, features(problem.X)
    n, p = F.shape
    M = np.block([[k(X) + problem.noise * np.eye(n), F], [F.T, np.zeros((p, p))]])
    y = np.append(problem.y, np.zeros(p))

    def right(Z):
        return np.vstack([k(X, Z), features(Z).T])

    twice = y @ np.linalg.solve(M, y) + np.linalg.slogdet(M)[1] + (n - p) * np.log(2 * np.pi)
    return {
        "mean": lambda Z: y @ np.linalg.solve(M, right(Z)),
        "covariance": lambda Z: k(Z) - right(Z).T @ np.linalg.solve(M, right(Z)),
        "log_likelihood": -twice / 2,
    }


def titsias(problem, jitter=0.0, correction=1.0):
    """The collapsed variational bound, with the inducing points at X."""
    k, X, y, noise, n = problem.kernel, problem.X, problem.y, problem.noise, len(problem.y)
    L = np.linalg.cholesky(k(X) + jitter * np.eye(n))
    A = solve_triangular(L, k(X), lower=True) / np.sqrt(noise)
    B = np.linalg.cholesky(np.eye(n) + A @ A.T)
    c = solve_triangular(B, A @ y, lower=True) / np.sqrt(noise)

    def halves(Z):
        first = solve_triangular(L, k(X, Z), lower=True)
        return first, solve_triangular(B, first, lower=True)

    def variance(Z):
        first, second = (np.square(each).sum(0) for each in halves(Z))
        return correction * (k.diag(Z) - first) + second

    twice = n * np.log(2 * np.pi * noise) + 2 * np.log(B.diagonal()).sum() + y @ y / noise - c @ c
    twice += k.diag(X).sum() / noise - np.square(A).sum()
    return {
        "mean": lambda Z: halves(Z)[1].T @ c,
        "variance": variance,
        "log_likelihood": -twice / 2,
    }


def with_extras(problem, factor=lambda L: L, chain=lambda value: 1.0):
    """Also samples, and the gradient in the noise and in a Gaussian's σ."""
    found, K = cholesky(problem), problem.kernel(problem.X)
    inverse = np.linalg.inv(K + problem.noise * np.eye(len(K)))
    inner = (np.outer(inverse @ problem.y, inverse @ problem.y) - inverse) / 2
    gradient = {"noise": inner.trace()}
    if isinstance(problem.kernel, rk.Gaussian):
        sigma, squares = problem.kernel.sigma, np.square(problem.X[:, None] - problem.X).sum(2)
        gradient["sigma"] = (inner * K * 2 * squares / sigma**3).sum() * chain(sigma)

    def samples(Z, count):
        L = factor(np.linalg.cholesky(found["covariance"](Z) + 1e-8 * np.eye(len(Z))))
        return found["mean"](Z) + np.random.default_rng(0).normal(size=(count, len(Z))) @ L.T

    return found | {"samples": samples, "gradient": gradient}


def standardising(problem, scaled=True):
    offset, scale = problem.y.mean(), (problem.y.std() if scaled else 0) or 1.0
    found = cholesky(replace(problem, y=(problem.y - offset) / scale))
    return found | {
        "mean": lambda Z: found["mean"](Z) * scale + offset,
        "variance": lambda Z: found["variance"](Z) * scale**2,
        "covariance": lambda Z: found["covariance"](Z) * scale**2,
    }


def posing(**changes):
    """Solves the problem with each named field replaced by a function of the problem."""
    return lambda p: cholesky(replace(p, **{name: new(p) for name, new in changes.items()}))


def answering(key, change):
    """Returns change(value, problem, Z) in place of one quantity."""

    def fit(problem):
        found = cholesky(problem)
        right = found[key]
        if key == "log_likelihood":
            return found | {key: change(right, problem, None)}
        return found | {key: lambda Z: change(right(Z), problem, Z)}

    return fit


def _jitter_twice(problem):
    found = cholesky(replace(problem, noise=problem.noise + 1e-6))
    return {"variance": lambda Z: found["variance"](Z) + 1e-6}


def _constant(problem):
    return len(problem.y) * np.log(2 * np.pi) / 2


def _noise_by_point(problem):
    same = (problem.X[:, None] == problem.X).all(axis=2)
    return cholesky(replace(problem, noise=problem.noise * same.sum(axis=1)))


# Name: (fit, the check that fails, words of its diagnosis, the options that declare it).
FAULTS = {
    "deviation": (
        answering("variance", lambda v, *_: np.sqrt(np.abs(v))),
        "variance",
        "standard deviation",
        {"conventions": ["deviation"]},
    ),
    "noise squared": (
        posing(noise=lambda p: p.noise**2),
        "mean",
        "squared",
        {"conventions": ["noise-squared"]},
    ),
    "noise included": (
        answering("variance", lambda v, p, _: v + p.noise),
        "variance",
        "noise is added",
        None,
    ),
    "every entry": (
        answering("covariance", lambda v, p, _: v + p.noise),
        "covariance",
        "every entry",
        None,
    ),
    "jitter": (
        posing(noise=lambda p: p.noise + 2.5e-6),
        "mean",
        "jitter of 2.5e-06",
        {"jitter": 2.5e-6},
    ),
    "faint jitter": (
        posing(noise=lambda p: p.noise + 1e-10),
        "log-likelihood",
        "jitter of 1e-10",
        {"jitter": 1e-10},
    ),
    "standardised": (standardising, "variance", "standardised", {"conventions": ["standardised"]}),
    "centred": (
        lambda p: standardising(p, False),
        "mean",
        "subtracted",
        {"conventions": ["centred"]},
    ),
    "no constant": (
        answering("log_likelihood", lambda v, p, _: v + _constant(p)),
        "log-likelihood",
        "lacks the constant",
        {"conventions": ["no-constant"]},
    ),
    "a loss": (
        answering("log_likelihood", lambda v, p, _: -v / len(p.y)),
        "log-likelihood",
        "mean over the rows",
        {"conventions": ["negated", "per-row"]},
    ),
    "unit diagonal": (
        answering("variance", lambda v, p, Z: v + 1 - p.kernel.diag(Z)),
        "variance",
        "",
        None,
    ),
    "noise floor": (
        posing(noise=lambda p: max(p.noise, 1e-6)),
        "tiny-noise",
        "but not all",
        {"noises": [0.1]},
    ),
    "explicit inverse": (explicit_inverse, "tiny-noise", "", {"noises": [0.01, 4]}),
    "jitter twice": (_jitter_twice, "variance", "pass jitter=1e-06", {"jitter": 1e-6}),
    "noise cap": (posing(noise=lambda p: min(p.noise, 100)), "large-noise", "", None),
    "noise by point": (_noise_by_point, "repeats", "", None),
    "noise at the data": (
        answering("variance", lambda v, p, Z: v + p.noise * np.array_equal(Z, p.X)),
        "near-points",
        "",
        None,
    ),
    "noise by shape": (
        answering("variance", lambda v, p, Z: v + p.noise * (len(Z) == len(p.X) > 5)),
        "as-many-test-points",
        "",
        None,
    ),
    "one row": (answering("mean", lambda v, p, _: v * (len(p.y) > 1)), "one-row", "", None),
    "clipped targets": (posing(y=lambda p: p.y.clip(-100, 100)), "target-units", "", None),
    "lost chunk": (
        answering("mean", lambda v, *_: v * (np.arange(len(v)) < 1024)),
        "many-test-points",
        "",
        None,
    ),
    "negative": (answering("variance", lambda v, *_: v - 1e-6), "non-negative", "", None),
    "indefinite": (
        answering("covariance", lambda v, *_: 2 * v - np.diag(v.diagonal())),
        "psd",
        "",
        None,
    ),
    "centred points": (
        answering("mean", lambda v, p, Z: v + 1e-6 * Z.mean()),
        "test-points",
        "",
        None,
    ),
    "transposed factor": (lambda p: with_extras(p, np.transpose), "samples", "", None),
    "independent samples": (
        lambda p: with_extras(p, lambda L: np.diag(np.linalg.norm(L, axis=1))),
        "samples",
        "",
        None,
    ),
    "log gradient": (lambda p: with_extras(p, chain=lambda s: s), "gradient", "log(sigma)", None),
}


def mmd(k, X, Y, within=np.mean, cross=np.mean):
    return within(k(X)) + within(k(Y)) - 2 * cross(k(X, Y))


def off_diagonal(K):
    return (K.sum() - K.trace()) / (len(K) * (len(K) - 1))


def _mean_of_chunks(K):
    return np.mean([K[start : start + 256].mean() for start in range(0, len(K), 256)])


# Name: (fn, unbiased, the check that fails, words of its diagnosis).
MMD_FAULTS = {
    "other estimate": (mmd, True, "value", "unbiased=False"),
    "root": (lambda *a: np.sqrt(abs(mmd(*a))), False, "value", "root"),
    "one size": (
        lambda *a: mmd(*a, cross=lambda K: K.sum() / len(K) ** 2),
        False,
        "unequal-sizes",
        "",
    ),
    "cut": (lambda k, X, Y: mmd(k, X[: len(Y)], Y[: len(X)]), False, "unequal-sizes", "cut"),
    "unit diagonal": (
        lambda *a: mmd(*a, within=lambda K: (K.sum() - len(K)) / (K.size - len(K))),
        True,
        "diagonal",
        "taken to be 1",
    ),
    "clamped": (lambda *a: max(mmd(*a, within=off_diagonal), 0), True, "value", "raised to 0"),
    "distinct points": (lambda k, X, Y: mmd(k, np.unique(X, axis=0), Y), False, "repeats", ""),
    "mean of chunks": (lambda *a: mmd(*a, cross=_mean_of_chunks), False, "chunks", ""),
}
