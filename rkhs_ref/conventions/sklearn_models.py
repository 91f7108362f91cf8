"""A fitted SVR, SVC or KernelRidge as the problems that it solved and its answers to them."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rkhs_ref.conventions.parameters import lam_from_alpha, lam_from_C
from rkhs_ref.conventions.sklearn_kernels import GP_MODULE, kernel_from_sklearn
from rkhs_ref.core import frames, inputs
from rkhs_ref.core.arithmetic.arrays import FloatArray, IndexArray
from rkhs_ref.core.errors import InputError
from rkhs_ref.core.kernels.base import Kernel
from rkhs_ref.core.kernels.dot_product import Cosine
from rkhs_ref.core.losses import EpsilonInsensitive, Hinge, Squared
from rkhs_ref.core.problem import Problem
from rkhs_ref.oracle.precomputed import Precomputed

# Problems hold dense points; this many take 2 GB.
MAX_DENSE_ENTRIES = 2**28


@dataclass(frozen=True, eq=False)
class Fit:
    """A problem, and the function Σ coef[i]·k(X[i], ·) + intercept that a model predicts with."""

    problem: Problem
    coef: FloatArray
    intercept: float
    # Which of a model's targets or pairs of classes this is.
    name: str


def fits_from_sklearn(
    model: Any, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None
) -> list[Fit]:
    """One fit for each target or pair of classes. Pass what was passed to `model.fit`."""
    kind = _kind(model)
    frames.require_rows(X=X, y=y, sample_weight=sample_weight)
    names = getattr(model, "feature_names_in_", None)
    frames.require_columns("X", X, None if names is None else tuple(names))
    data = inputs.points("X", _dense("X", X))
    fitted_shape = model.X_fit_.shape if kind == "KernelRidge" else model.shape_fit_
    if data.shape[: len(fitted_shape)] != tuple(fitted_shape):
        raise InputError(
            f"X has shape {data.shape}, but must be the training data, of shape {fitted_shape}"
        )
    if sample_weight is not None and np.isscalar(sample_weight):
        sample_weight = np.full(len(data), inputs.real("sample_weight", sample_weight))
    weights = inputs.weights(sample_weight, len(data))
    kernel = _kernel(model, kind, X, data.shape[1])
    if kernel is not model.kernel and _has_cosine(kernel):
        _require_normalised(_dense("X", X))
    points = kernel.rows if isinstance(kernel, Precomputed) and kernel is not model.kernel else data
    if kind == "KernelRidge":
        if not np.array_equal(_dense("X", model.X_fit_), data):
            raise InputError("X differs from the model's X_fit_, but must be the training data")
        return list(_ridge_fits(model, kernel, points, _dense("y", y), weights))
    support = _support_rows(model, data, weights)
    fits = _regression_fits if kind == "SVR" else _classification_fits
    return list(fits(model, kernel, points, _one_column(y), weights, support))


def _kind(model: Any) -> str:
    """Told by the names of its classes, so that asking needs no scikit-learn."""
    bases = [base.__name__ for base in type(model).__mro__ if base.__module__[:8] == "sklearn."]
    for kind in ("SVR", "SVC", "KernelRidge"):
        if kind in bases:
            if not hasattr(model, "dual_coef_"):
                raise InputError(f"model is an unfitted {kind}, but must have been fitted")
            return kind
    raise InputError(
        f"model is a {type(model).__name__}, but must be a fitted SVR, SVC or KernelRidge; of a "
        "pipeline or a search, pass that estimator and the data that reached it"
    )


def _kernel(model: Any, kind: str, X: ArrayLike, dimension: int) -> Kernel:
    kernel = model.kernel
    if isinstance(kernel, str):
        if kernel == "precomputed":
            return Precomputed(_dense("X", X))
        # Only this attribute holds the number that "scale" or "auto" became.
        gamma = model.gamma if kind == "KernelRidge" else model._gamma
        return kernel_from_sklearn(
            kernel, dimension, gamma=gamma, degree=model.degree, coef0=model.coef0
        )
    if type(kernel).__module__ == GP_MODULE:
        # These models call k(X, X), in which WhiteKernel is 0.
        return kernel_from_sklearn(kernel, dimension, white_noise=False)
    if kind != "KernelRidge":
        return kernel if isinstance(kernel, Kernel) else Precomputed(_dense("k(X)", kernel(X, X)))
    from sklearn.metrics import pairwise_kernels

    return Precomputed(pairwise_kernels(model.X_fit_, metric=kernel, **(model.kernel_params or {})))


def _has_cosine(kernel: Kernel) -> bool:
    return isinstance(kernel, Cosine) or any(map(_has_cosine, kernel.parts))


def _require_normalised(X: ArrayLike) -> None:
    """scikit-learn's cosine is ours only at the rows that its `normalize` gives length 1."""
    rows = np.asarray(X)
    rows = rows if rows.dtype.kind == "f" else rows.astype(np.float64)
    with np.errstate(over="ignore"):
        norms = np.linalg.norm(rows, axis=1)
    # The threshold of sklearn.preprocessing._data._handle_zeros_in_scale.
    least = 10 * np.finfo(rows.dtype).eps
    normalised = ((norms >= least) & np.isfinite(norms)) | ~rows.any(axis=1)
    rule = (
        f"must be finite and at least {least:.2g}, or scikit-learn's 'cosine' is not the cosine; "
        "rescale X"
    )
    inputs.require("The norm of X", norms, normalised, rule)


def _ridge_fits(
    model: Any, kernel: Kernel, X: FloatArray, y: object, weights: FloatArray
) -> Iterator[Fit]:
    """Σ wᵢrᵢ² + alpha·‖f‖², for each target."""
    coef = inputs.points("dual_coef_", model.dual_coef_)
    targets = inputs.points("y", y, coef.shape[1])
    alphas = np.broadcast_to(np.ravel(model.alpha), coef.shape[1])
    for index, alpha in enumerate(alphas):
        lam = lam_from_alpha(alpha, _total(weights))
        problem = Problem(kernel, X, targets[:, index], lam, Squared(), weights=weights)
        yield Fit(problem, coef[:, index], 0.0, f"target {index}")


def _regression_fits(
    model: Any,
    kernel: Kernel,
    X: FloatArray,
    y: NDArray[Any],
    weights: FloatArray,
    support: IndexArray,
) -> Iterator[Fit]:
    """C·Σ wᵢ·max(0, |rᵢ| − ε) + ‖f‖²/2."""
    lam, loss = lam_from_C(model.C, _total(weights)), EpsilonInsensitive(model.epsilon)
    coef = np.zeros(len(X))
    coef[support] = _dense("dual_coef_", model.dual_coef_)[0]
    problem = Problem(kernel, X, y, lam, loss, intercept=True, weights=weights)
    yield Fit(problem, coef, float(model.intercept_[0]), "target 0")


def _classification_fits(
    model: Any,
    kernel: Kernel,
    X: FloatArray,
    y: NDArray[Any],
    weights: FloatArray,
    support: IndexArray,
) -> Iterator[Fit]:
    """C·Σ wᵢ·hinge + ‖f‖²/2 for each pair of classes, signed as in `decision_function`."""
    inputs.require_length("y", y, len(X))
    classes = model.classes_.tolist()
    numbers = {label: index for index, label in enumerate(classes)}
    labels = np.array([numbers.get(label, -1) for label in y.tolist()])
    inputs.require("y", y, labels >= 0, f"must be one of the classes {inputs.shown(classes)}")
    weights = weights * model.class_weight_[labels]
    if len(set(labels[weights > 0])) < len(classes):
        raise InputError("A class has no row of positive weight, but each must have one")
    dual_coef = _dense("dual_coef_", model.dual_coef_).reshape(len(classes) - 1, len(support))
    owner = np.repeat(np.arange(len(classes)), model.n_support_)
    pairs = itertools.combinations(range(len(classes)), 2)
    for (i, j), intercept in zip(pairs, model.intercept_, strict=True):
        coef = np.zeros(len(X))
        coef[support[owner == i]] = dual_coef[j - 1, owner == i]
        coef[support[owner == j]] = dual_coef[i, owner == j]
        inside = (labels == i) | (labels == j)
        rows = inside | (coef != 0)
        positive, negative = (j, i) if len(classes) == 2 else (i, j)
        signs, shares = np.where(labels == positive, 1.0, -1.0)[rows], (weights * inside)[rows]
        lam = lam_from_C(model.C, _total(shares))
        problem = Problem(kernel, X[rows], signs, lam, Hinge(), intercept=True, weights=shares)
        name = f"class {classes[positive]!r} against {classes[negative]!r}"
        yield Fit(problem, coef[rows], float(intercept), name)


def _support_rows(model: Any, X: FloatArray, weights: FloatArray) -> IndexArray:
    """The rows that the model predicts with. `support_` counts only rows of positive weight."""
    support = np.asarray(model.support_, dtype=np.intp)
    if callable(model.kernel) or model.kernel == "precomputed" or len(support) == 0:
        # Here `predict` takes these numbers as they are, even where they point to the wrong rows.
        return support
    vectors = _dense("support_vectors_", model.support_vectors_)
    for counted in (np.flatnonzero(weights), np.arange(len(X))):
        if support.max() < len(counted) and np.array_equal(X[counted[support]], vectors):
            return counted[support]
    raise InputError(
        "The model's support vectors are not at their rows of X, but X and sample_weight must be "
        "those it was fitted with"
    )


def _dense(name: str, value: Any) -> Any:
    if not hasattr(value, "toarray"):
        return value
    if np.prod(value.shape, dtype=float) > MAX_DENSE_ENTRIES:
        raise InputError(
            f"{name} has shape {value.shape}, but must have at most {MAX_DENSE_ENTRIES} entries, "
            "as it is made dense"
        )
    return value.toarray()


def _one_column(y: ArrayLike) -> NDArray[Any]:
    try:
        array = np.asarray(y)
    except ValueError:
        raise InputError(f"y is {inputs.shown(y)}, but must have one entry a row") from None
    return array[:, 0] if array.shape[1:] == (1,) else array


def _total(weights: FloatArray) -> Fraction:
    return sum(map(Fraction, weights.tolist()), Fraction(0))
