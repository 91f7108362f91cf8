"""A picture of a refutation: points and weights v with vᵀKv < 0."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from rkhs_ref.core import inputs
from rkhs_ref.core.arithmetic.arrays import FloatArray
from rkhs_ref.core.errors import InputError
from rkhs_ref.testing.engine.calling import Call, UnjudgedError
from rkhs_ref.testing.engine.report import Failure, Report

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_CURVE_POINTS, _GRID_SIDE = 400, 60
# Past this many points, the weights' labels would hide one another.
_LABELLED = 16
_COLOURS = "RdBu_r"


def plot_refutation(
    refuted: Report | Failure, fn: Callable[[FloatArray, FloatArray], Any] | None = None
) -> "Figure":
    """The points of a failed `psd` check, in one or two dimensions, coloured by their weights v.

    With the kernel `fn`, f = Σ vⱼ·k(xⱼ, ·) is drawn too. Its squared norm, Σ vᵢ·f(xᵢ),
    is negative: where it matters, f and the weights differ in sign. It needs matplotlib.
    """
    failure = _refutation(refuted)
    X, v = failure.witness["points"], failure.witness["weights"]
    try:
        from matplotlib.figure import Figure
    except ImportError:
        raise InputError("a plot needs matplotlib: install rkhs-ref[plot]") from None
    figure = Figure(figsize=(6, 4.5), layout="constrained")
    axes = figure.subplots()
    value = failure.observed["v'Kv"].partition(";")[0]
    axes.set_title(f"{failure.message}\nvᵀKv = {value}", fontsize="medium")
    (_on_the_line if X.shape[1] == 1 else _in_the_plane)(axes, X, v, fn)
    heights = v if X.shape[1] == 1 else X[:, 1]
    for x, height, weight in zip(X[:, 0], heights, v, strict=True) if len(v) <= _LABELLED else ():
        axes.annotate(f"{weight:g}", (x, height), (7, 7), textcoords="offset points")
    return figure


def _refutation(refuted: Report | Failure) -> Failure:
    if not isinstance(refuted, Report | Failure):
        raise InputError(f"refuted is {inputs.shown(refuted)}, but must be a Report or a Failure")
    failures = refuted.failures if isinstance(refuted, Report) else [refuted]
    if not (failure := next((one for one in failures if "v'Kv" in one.observed), None)):
        raise InputError("there is nothing to draw: no check found weights v with vᵀKv < 0")
    d, outputs = failure.witness["points"].shape[1], failure.witness["weights"].ndim
    if d > 2 or outputs > 1:
        found = f"is in {d} dimensions" if d > 2 else "has several outputs"
        raise InputError(f"only one output in 1 or 2 dimensions can be drawn, and this {found}")
    return failure


def _on_the_line(axes: "Axes", X: FloatArray, v: FloatArray, fn: Callable[..., Any] | None) -> None:
    (grid,) = _ranges(X, _CURVE_POINTS)
    axes.axhline(0, color="grey", linewidth=0.5)
    axes.vlines(X[:, 0], 0, v, color="grey")
    _dots(axes, X[:, 0], v, v)
    axes.set(xlabel="x", ylabel="weight v", xlim=(grid[0], grid[-1]))
    if fn and (f := _combination(fn, grid[:, None], X, v)).count():
        # Both scales have their 0 in the middle, so that signs can be compared.
        right, top = axes.twinx(), 1.2 * np.abs(f).max() or 1.0
        right.plot(grid, f, color="black")
        right.set(ylabel="f = Σ vⱼ k(xⱼ, ·)", ylim=(-top, top))
    axes.set_ylim(-1.2 * np.abs(v).max(), 1.2 * np.abs(v).max())


def _in_the_plane(
    axes: "Axes", X: FloatArray, v: FloatArray, fn: Callable[..., Any] | None
) -> None:
    first, second = np.meshgrid(*_ranges(X, _GRID_SIDE))
    grid = np.column_stack([first.ravel(), second.ravel()])
    if fn and (f := _combination(fn, grid, X, v)).count():
        top = np.abs(f).max() or 1.0
        levels = np.linspace(-top, top, 22)
        filled = axes.contourf(first, second, f.reshape(first.shape), levels, cmap=_COLOURS)
        axes.figure.colorbar(filled, label="f = Σ vⱼ k(xⱼ, ·)", format="%.2g")
    _dots(axes, X[:, 0], X[:, 1], v)
    axes.set(xlabel="x₁", ylabel="x₂", xlim=first[0, [0, -1]], ylim=second[[0, -1], 0])


def _dots(axes: "Axes", x: FloatArray, y: FloatArray, v: FloatArray) -> None:
    top, size = np.abs(v).max(), 90 if len(v) <= _LABELLED else 25
    axes.scatter(x, y, size, v, cmap=_COLOURS, vmin=-top, vmax=top, edgecolors="black", zorder=3)


def _ranges(X: FloatArray, count: int) -> list[FloatArray]:
    margin = (np.ptp(X, axis=0).max() or np.abs(X).max() or 1.0) / 3
    return [np.linspace(column.min() - margin, column.max() + margin, count) for column in X.T]


def _combination(
    fn: Callable[..., Any], Z: FloatArray, X: FloatArray, v: FloatArray
) -> "np.ma.MaskedArray[Any, Any]":
    """Blank where the margin leaves the kernel's domain."""

    def at(points: FloatArray) -> FloatArray:
        try:
            K = Call("fn", "fn(Z, X)").numbers((len(points), len(X)), fn, points, X.copy())
            return np.asarray(K @ v)
        except UnjudgedError:
            if len(points) == 1:
                return np.array([np.nan])
            return np.concatenate([at(point[None]) for point in points])

    return np.ma.masked_invalid(at(Z))
