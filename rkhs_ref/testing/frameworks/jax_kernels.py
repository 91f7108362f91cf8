"""A JAX kernel as NumPy functions, with its derivatives, on few shapes: each is compiled anew."""

from collections.abc import Hashable
from contextlib import nullcontext
from functools import partial
from typing import Any

import numpy as np

from rkhs_ref.core import inputs
from rkhs_ref.testing.frameworks.shared import (
    BATCHES,
    Array,
    Function,
    Functions,
    as_family,
    by_pairs,
    chosen,
    framework,
    is_continuous,
)

# The number of pairs in each call of a function of two points.
_PAIRS = 2048
# Rows are padded to the first of these that is enough, or else to a multiple of the last.
_ROWS = (32, 256, 1024)


def from_jax(
    fn: Function, *, pointwise: bool = False, derivatives: int = 2, **others: Function
) -> Functions:
    """Arguments for `check_kernel(**…)`, from a function that `jax.jit` can compile.

    fn(X, Y) gives a matrix or, with `pointwise`, fn(x, y) one value, as a GPJax kernel does.
    `derivatives` is 2 for `grad` and `mixed`, 1 for `grad` alone, or 0. Other functions of one set
    of points, such as `gram`, `diag` and `spectral_density`, are padded and compiled too.
    """
    jax, names = framework("jax"), chosen(fn, derivatives, others)
    k = _of_points(fn, inputs.flag("pointwise", pointwise))
    slopes = {"grad": jax.grad(k), "mixed": jax.jacfwd(jax.grad(k), 1)}
    whole = {name: _Compiled(one).padded for name, one in {"fn": fn, **others}.items()}
    by_points = ({"fn": k} if pointwise else {}) | {name: slopes[name] for name in names}
    batches = {name: _Compiled(others[name]) for name in BATCHES if name in others}
    return {**whole, **batches, **{name: _paired(one) for name, one in by_points.items()}}


def family_from_jax(
    fn: Function, *, pointwise: bool = False, derivatives: int = 0, **others: Function
) -> Functions:
    """Arguments for `check_family(parameters=…, **…)`, from fn(X, Y, **values).

    Each float parameter is traced, so that all its values share one compilation, and gets its
    gradient. The rest is as `from_jax`.
    """
    functions = from_jax(fn, pointwise=pointwise, derivatives=derivatives, **others)
    jax, k = framework("jax"), _of_points(fn, pointwise)

    def slope(x: Any, y: Any, /, name: str, values: dict[str, Any]) -> Any:
        return jax.grad(lambda value: k(x, y, **values | {name: value}))(values[name])

    slopes: Functions = {}

    def by_parameter(X: Array, Y: Array, /, **values: Any) -> dict[str, Array]:
        names = [name for name in values if is_continuous(values[name])]
        for name in set(names) - set(slopes):
            slopes[name] = _paired(lambda x, y, name=name, /, **given: slope(x, y, name, given))
        return {name: slopes[name](X, Y, **values) for name in names}

    return as_family(functions, by_parameter)


class _Compiled:
    """One compilation for each shape, and for each value of a parameter that is not a float."""

    def __init__(self, function: Function) -> None:
        self._jax = framework("jax")
        self._run = self._jax.jit(
            lambda arrays, traced, fixed: function(*arrays, **traced, **dict(fixed)),
            static_argnums=2,
        )

    def __call__(self, /, *arrays: Array, **values: Any) -> Array:
        kind = np.result_type(arrays[0].dtype, np.float32)
        traced = {name: np.asarray(one, kind) for name, one in values.items() if is_continuous(one)}
        fixed = tuple((name, _hashable(values[name])) for name in values if name not in traced)
        # Otherwise JAX rounds float64 points to float32.
        with self._jax.enable_x64(True) if kind == np.float64 else nullcontext():
            return np.asarray(self._run(arrays, traced, fixed))

    def padded(self, /, *arrays: Array, **values: Any) -> Array:
        """The same on more rows, cut back. Unequal counts stay so, as faults hide in squares."""
        counts = [len(array) for array in arrays]
        rows = [next((one for one in _ROWS if one >= n), n + -n % _ROWS[-1]) for n in counts]
        rows[-1] += counts[0] != counts[-1]
        result = self(*map(_with_rows, arrays, rows), **values)
        # A Gram matrix has two sides, and an output's axis may be merged with the points'.
        sides = [(0, 0), (1, -1)][: result.ndim]
        if any(result.shape[axis] != rows[side] for axis, side in sides):
            return self(*arrays, **values)
        return result[tuple(slice(counts[side]) for _, side in sides)]


def _paired(of_points: Function) -> Function:
    jax = framework("jax")
    compiled = _Compiled(lambda A, B, /, **values: jax.vmap(partial(of_points, **values))(A, B))

    def on_sets(X: Array, Y: Array, /, **values: Any) -> Array:
        def on_pairs(A: Array, B: Array) -> Array:
            return compiled(_with_rows(A, _PAIRS), _with_rows(B, _PAIRS), **values)[: len(A)]

        return by_pairs(on_pairs, _PAIRS, X, Y)

    return on_sets


def _of_points(fn: Function, pointwise: bool) -> Function:
    def k(x: Any, y: Any, /, **values: Any) -> Any:
        value = fn(x, y, **values) if pointwise else fn(x[None], y[None], **values)
        return value.reshape(()) if value.size == 1 else value

    return k


def _with_rows(array: Array, count: int) -> Array:
    """Its own rows over again, which add no distance that was not there."""
    return array[np.arange(count) % len(array)]


def _hashable(value: Any) -> Hashable:
    return tuple(value) if isinstance(value, list | np.ndarray) else value
