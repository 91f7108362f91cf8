"""A PyTorch kernel as NumPy functions, with its derivatives by backpropagation."""

from functools import partial
from typing import Any

import numpy as np

from rkhs_ref.testing.engine.calling import UnjudgedError
from rkhs_ref.testing.frameworks.shared import (
    Array,
    Function,
    Functions,
    as_family,
    by_pairs,
    chosen,
    framework,
    is_continuous,
)

# A call on p pairs computes p² values for the p on its diagonal. This balances that against the
# cost of a call.
_PAIRS = 96


def from_torch(fn: Function, *, derivatives: int = 2, **others: Function) -> Functions:
    """Arguments for `check_kernel(**…)`, from fn(X, Y) on tensors, such as a GPyTorch kernel.

    `derivatives` is 2 for `grad` and `mixed`, 1 for `grad` alone, or 0. Other functions, such as
    `gram` and `diag`, have their arrays converted.
    """
    framework("torch")
    slopes = {"grad": partial(_derivative, fn, 1), "mixed": partial(_derivative, fn, 2)}
    converted = {name: partial(_converted, one) for name, one in {"fn": fn, **others}.items()}
    return {**converted, **{name: slopes[name] for name in chosen(fn, derivatives, others)}}


def family_from_torch(fn: Function, *, derivatives: int = 0, **others: Function) -> Functions:
    """Arguments for `check_family(parameters=…, **…)`, from fn(X, Y, **values) on tensors.

    Each float parameter arrives as a tensor and gets its gradient. The rest is as `from_torch`.
    """
    return as_family(from_torch(fn, derivatives=derivatives, **others), partial(_by_parameter, fn))


def _converted(function: Function, /, *arrays: Array, **values: Any) -> Array:
    torch = framework("torch")
    # One array given twice stays one tensor, as libraries take a shortcut then.
    tensors = {id(array): torch.from_numpy(array) for array in arrays}
    with torch.no_grad():
        given = [tensors[id(array)] for array in arrays]
        return _array(_dense(function(*given, **_tensors(values, arrays[0]))))


def _derivative(fn: Function, order: int, X: Array, Y: Array, /, **values: Any) -> Array:
    torch = framework("torch")

    def of_pairs(A: Array, B: Array) -> Array:
        x, y = (torch.tensor(one, requires_grad=True) for one in (A, B))
        slopes = _gradient(_dense(fn(x, y, **_tensors(values, X))).diagonal().sum(), x, order > 1)
        if order > 1:
            slopes = torch.stack([_gradient(one.sum(), y) for one in slopes.T], dim=1)
        return _array(slopes)

    with torch.enable_grad():
        return by_pairs(of_pairs, _PAIRS, X, Y)


def _by_parameter(fn: Function, X: Array, Y: Array, /, **values: Any) -> dict[str, Array]:
    """The gradient of Σ V·K is linear in V, so its own gradient in V is the matrix ∂K/∂θ."""
    torch, given = framework("torch"), _tensors(values, X)
    moving = {name: given[name].requires_grad_() for name in values if is_continuous(values[name])}
    with torch.enable_grad():
        K = _dense(fn(torch.from_numpy(X), torch.from_numpy(Y), **given))
        V, found = torch.ones_like(K, requires_grad=True), {}
        for name, value in moving.items():
            slopes = _gradient((V * K).sum(), value, True).reshape(-1)
            matrices = torch.stack([_gradient(one, V) for one in slopes], dim=-1)
            found[name] = _array(matrices.reshape(*K.shape, *value.shape))
    return found


def _gradient(total: Any, point: Any, is_reused: bool = False) -> Any:
    torch = framework("torch")
    if not total.requires_grad:
        return torch.zeros_like(point)
    options = {"retain_graph": True, "create_graph": is_reused, "materialize_grads": True}
    try:
        return torch.autograd.grad(total, point, **options)[0]
    except NotImplementedError as error:
        # PyTorch says so rather than give a wrong number, as for the second derivative of cdist.
        raise UnjudgedError(f"PyTorch cannot differentiate it: {error}") from None


def _tensors(values: dict[str, Any], like: Array) -> dict[str, Any]:
    torch, kind = framework("torch"), np.result_type(like.dtype, np.float32)
    return {
        name: torch.tensor(np.asarray(value, kind)) if is_continuous(value) else value
        for name, value in values.items()
    }


def _dense(result: Any) -> Any:
    """GPyTorch returns a lazy operator."""
    return result.to_dense() if hasattr(result, "to_dense") else result


def _array(result: Any) -> Array:
    array: Array = result.numpy(force=True) if framework("torch").is_tensor(result) else result
    return array
