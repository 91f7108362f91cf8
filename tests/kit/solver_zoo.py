"""Correct and faulty solvers. The correct ones share no code with the oracle."""

from dataclasses import replace

import cvxpy as cp
import numpy as np
from sklearn.kernel_ridge import KernelRidge
from sklearn.svm import SVC, SVR

import rkhs_ref as rk


def ridge(problem, jitter=0.0, gram=lambda K: K):
    K, w = gram(problem.kernel(problem.X)), problem.weights
    n = len(w)
    A = w[:, None] * (K + jitter * np.eye(n)) + problem.lam * w.sum() * np.eye(n)
    right = (w * problem.y.T).T
    if not problem.intercept:
        return np.linalg.solve(A, right)
    bordered = np.block([[A, w[:, None]], [np.ones(n), 0]])
    *coef, intercept = np.linalg.solve(bordered, [*right, 0 * right[0]])
    return np.array(coef), intercept


def split(answer):
    return answer if isinstance(answer, tuple) else (answer, 0.0)


def predicting(fit):
    def predictor(problem):
        coef, intercept = split(fit(problem))
        return lambda Z: problem.kernel(Z, problem.X) @ coef + intercept

    return predictor


def merging_repeats(fit):
    """The same function, with all of a point's coefficient on its first row."""

    def merged(problem):
        coef, intercept = split(fit(problem))
        first = (problem.X[:, None] == problem.X).all(axis=2).argmax(axis=1)
        return np.bincount(first, coef, len(coef)), intercept

    return merged


def features(problem):
    values, vectors = np.linalg.eigh(problem.kernel(problem.X))
    kept = values > 1e-14 * values.max()
    return vectors[:, kept], np.sqrt(values[kept])


def cvxpy_loss(problem, predictions):
    loss, r = problem.loss, problem.y - predictions
    losses = {
        rk.Absolute: lambda: cp.abs(r),
        rk.Squared: lambda: cp.square(r),
        rk.Pinball: lambda: cp.maximum(loss.tau * r, (loss.tau - 1) * r),
        rk.EpsilonInsensitive: lambda: cp.pos(cp.abs(r) - loss.epsilon),
        rk.Huber: lambda: cp.huber(r, loss.delta) / 2,
        rk.Hinge: lambda: cp.pos(1 - cp.multiply(problem.y, predictions)),
    }[type(loss)]()
    return problem.weights / problem.weights.sum() @ losses


def run_clarabel(objective, constraints=(), tolerance=1e-10):
    options = dict.fromkeys(["tol_gap_abs", "tol_gap_rel", "tol_feas"], tolerance)
    cp.Problem(cp.Minimize(objective), list(constraints)).solve("CLARABEL", **options)


def cvxpy_features(problem, tolerance=1e-10):
    vectors, roots = features(problem)
    w, b = cp.Variable(len(roots)), cp.Variable() if problem.intercept else cp.Constant(0)
    loss = cvxpy_loss(problem, vectors * roots @ w + b)
    run_clarabel(loss + problem.lam * cp.sum_squares(w), tolerance=tolerance)
    return vectors @ (w.value / roots), b.value


def cvxpy_primal(problem, tolerance=1e-10):
    K = problem.kernel(problem.X)
    a, b = cp.Variable(len(K)), cp.Variable() if problem.intercept else cp.Constant(0)
    penalty = problem.lam * cp.quad_form(a, cp.psd_wrap(K))
    run_clarabel(cvxpy_loss(problem, K @ a + b) + penalty, tolerance=tolerance)
    return a.value, b.value


def cvxpy_dual(problem, tolerance=1e-10):
    """For the absolute loss."""
    K, most = problem.kernel(problem.X), problem.weights / problem.weights.sum() / problem.lam / 2
    a = cp.Variable(len(K))
    constraints = [cp.abs(a) <= most] + [cp.sum(a) == 0] * problem.intercept
    run_clarabel(cp.quad_form(a, cp.psd_wrap(K)) / 2 - problem.y @ a, constraints, tolerance)
    return a.value, constraints[-1].dual_value if problem.intercept else 0.0


def interior_point(problem):
    """A primal-dual method for the dual of the absolute loss, with no intercept or weights."""
    n = len(problem.y)
    most = 1 / (2 * problem.lam * n)
    Q, y = problem.kernel(problem.X) * most, problem.y
    u, slacks, duals = np.zeros(n), np.ones((2, n)), np.full((2, n), np.abs(y).max() + 1)
    signs = np.array([[1.0], [-1.0]])
    for _ in range(100):
        gap = (slacks * duals).mean()
        if gap < 1e-13:
            break
        pull = 0.2 * gap / slacks
        step = np.linalg.solve(Q + np.diag((duals / slacks).sum(0)), y - Q @ u + pull[0] - pull[1])
        moves = pull - duals - duals / slacks * signs * step
        length = 0.99 / max(0.99, (-signs * step / slacks).max(), (-moves / duals).max())
        u, slacks, duals = u + length * step, slacks + length * signs * step, duals + length * moves
    return u * most


def kernel_ridge(problem):
    model = KernelRidge(alpha=problem.lam * problem.weights.sum(), kernel="precomputed")
    return model.fit(problem.kernel(problem.X), problem.y, problem.weights).dual_coef_


def libsvm(problem, tol=1e-3):
    options = {"kernel": "precomputed", "C": 1 / (2 * problem.lam * problem.weights.sum())}
    options |= {"tol": tol, "max_iter": 200_000}
    model = SVC(**options) if problem.loss == rk.Hinge() else SVR(epsilon=0, **options)
    model.fit(problem.kernel(problem.X), problem.y, problem.weights)
    coef = np.zeros(len(problem.y))
    coef[model.support_] = model.dual_coef_[0]
    return coef, model.intercept_


def oracle(problem):
    """The kit judges the best answer, whether or not `solve` could certify it."""
    try:
        solution = rk.solve(problem)
    except rk.NotConvergedError as error:
        solution = error.solution
    return solution.coef, solution.intercept


def posing(fit, **changes):
    """A solver that is right for a problem with other fields."""
    return lambda p: fit(replace(p, **{name: new(p) for name, new in changes.items()}))


def wrong_where(condition):
    return lambda problem: ridge(problem) * (1.2 if condition(problem) else 1)


def has_repeats(problem):
    return len(np.unique(problem.X, axis=0)) < len(problem.y)


def first_of_each_point(problem):
    return 1.0 * np.isin(np.arange(len(problem.y)), np.unique(problem.X, True, axis=0)[1])


def stale_predictions(problem):
    """Right on the training points alone."""
    fitted = problem.kernel(problem.X) @ ridge(problem)
    return lambda Z: fitted[((Z[:, None] - problem.X) ** 2).sum(axis=2).argmin(axis=1)]


def conjugate_gradients(problem, tolerance, steps=1000):
    A = problem.kernel(problem.X) + len(problem.y) * problem.lam * np.eye(len(problem.y))
    x, r = np.zeros(len(A)), problem.y
    p = r
    for _ in range(steps):
        if np.linalg.norm(r) <= tolerance:
            break
        step = r @ r / (p @ A @ p)
        x, new = x + step * p, r - step * A @ p
        p, r = new + new @ new / (r @ r) * p, new
    return x


SQUARED = {"loss": rk.Squared()}
FULL = {"intercept": True, "weights": True}
LOSSES = [rk.Absolute(), rk.Pinball(0.2), rk.EpsilonInsensitive(), rk.Huber(), rk.Hinge()]

CORRECT = {
    "linear-solve": (ridge, SQUARED),
    "bordered-solve": (ridge, SQUARED | FULL),
    "kernel-ridge": (kernel_ridge, SQUARED | {"weights": True}),
    "ridge-predictions": (predicting(ridge), SQUARED | FULL),
    "other-coefficients": (merging_repeats(ridge), SQUARED | FULL),
    "interior-point": (interior_point, {}),
    "interior-point-predictions": (predicting(interior_point), {}),
    "cvxpy-dual": (cvxpy_dual, FULL),
    "cvxpy-predictions": (predicting(cvxpy_features), FULL),
    **{
        f"cvxpy-{type(loss).__name__}": (cvxpy_features, FULL | {"loss": loss})
        for loss in [*LOSSES, rk.Squared()]
    },
}

# Each is the check that must fail, words of its diagnosis, a solver and its options.
FAULTY = {
    "half-lam": ("optimality", "optimal for λ/2.", posing(oracle, lam=lambda p: p.lam / 2), {}),
    "half-lam-predictions": (
        "optimality",
        "optimal for λ/2.",
        predicting(posing(oracle, lam=lambda p: p.lam / 2)),
        {"intercept": True},
    ),
    "summed-losses": ("optimality", "λ/n", posing(ridge, lam=lambda p: p.lam / len(p.y)), SQUARED),
    "adds-an-intercept": (
        "optimality",
        "optimal with an intercept",
        posing(oracle, intercept=lambda p: True),
        {},
    ),
    "predicts-with-an-intercept": (
        "optimality",
        "optimal with an intercept",
        predicting(posing(ridge, intercept=lambda p: True)),
        SQUARED,
    ),
    "drops-the-intercept": (
        "optimality",
        "optimal without an intercept",
        posing(oracle, intercept=lambda p: False),
        {"intercept": True},
    ),
    "penalised-intercept": (
        "optimality",
        "k + 1",
        predicting(lambda p: (a := plus_one(p), a.sum())),
        SQUARED | {"intercept": True},
    ),
    "mean-as-intercept": (
        "optimality",
        "mean target",
        lambda p: (ridge(replace(p, y=p.y - p.y.mean(), intercept=False)), p.y.mean()),
        SQUARED | {"intercept": True},
    ),
    "mirrored-quantile": (
        "optimality",
        "Pinball(tau=0.8)",
        posing(oracle, loss=lambda p: rk.Pinball(0.8)),
        {"loss": rk.Pinball(0.2)},
    ),
    "default-tube": (
        "optimality",
        "epsilon=0.1",
        posing(oracle, loss=lambda p: rk.EpsilonInsensitive()),
        {},
    ),
    "negated": ("optimality", "negated", lambda p: -ridge(p), SQUARED),
    "nearest-neighbour": ("optimality", "", stale_predictions, SQUARED),
    "one-percent-off": ("optimality", "", predicting(lambda p: 1.01 * ridge(p)), SQUARED),
    "slightly-off": ("optimality", "1.001 times", lambda p: ridge(p) * 1.001, SQUARED),
    "ignores-weights": (
        "weights",
        "ignores the weights",
        posing(oracle, weights=lambda p: None),
        {"weights": True},
    ),
    "normalises-by-n": (
        "weights",
        "summed to n",
        posing(ridge, lam=lambda p: p.lam / p.weights.mean()),
        SQUARED | {"weights": True},
    ),
    "squares-weights": (
        "weights",
        "squared weights",
        posing(ridge, weights=lambda p: p.weights**2),
        SQUARED | {"weights": True},
    ),
    "zero-means-one": (
        "zero-weights",
        "0 for 1",
        posing(ridge, weights=lambda p: p.weights + (p.weights == 0)),
        SQUARED | {"weights": True},
    ),
    "drops-repeats": (
        "repeated-points",
        "repeated point once",
        posing(ridge, weights=first_of_each_point),
        SQUARED,
    ),
    "jitter": ("small-lam", "adds 1e-06 to", lambda p: ridge(p, jitter=1e-6), SQUARED),
    "least-lam": ("small-lam", "", posing(ridge, lam=lambda p: max(p.lam, 1e-4)), SQUARED),
    "greatest-lam": ("large-lam", "", posing(ridge, lam=lambda p: min(p.lam, 1)), SQUARED),
    "float32-gram": (
        "large-offset",
        "",
        lambda p: ridge(p, gram=lambda K: K.astype(np.float32)),
        SQUARED,
    ),
    "absolute-tolerance": ("tiny-targets", "", lambda p: conjugate_gradients(p, 1e-5), SQUARED),
    "clips-targets": ("huge-targets", "", posing(ridge, y=lambda p: p.y.clip(-1e4, 1e4)), SQUARED),
    "subsamples": (
        "many-rows",
        "",
        posing(ridge, weights=lambda p: np.arange(len(p.y)) < 200),
        SQUARED,
    ),
    "one-row": ("few-rows", "", wrong_where(lambda p: len(p.y) == 1), SQUARED),
    "constant-targets": (
        "ties",
        "",
        wrong_where(lambda p: len(p.y) > 2 and (p.y == 1).all()),
        SQUARED,
    ),
    "inverts-the-gram": (
        "exception",
        "",
        lambda p: np.linalg.cholesky(p.kernel(p.X)).size and ridge(p),
        SQUARED,
    ),
    "support-only": ("shape", "", lambda p: ridge(p)[p.y != 0], SQUARED),
    "standardises": ("finite", "", lambda p: ridge(p) / p.y.std() * p.y.std(), SQUARED),
}


def plus_one(problem):
    return ridge(replace(problem, kernel=problem.kernel + rk.Constant(1), intercept=False))
