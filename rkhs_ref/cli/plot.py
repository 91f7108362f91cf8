"""Saving a `--plot`, and the picture of `fit`: the cross-validation curves, and the fit."""

import io
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from rkhs_ref.core.errors import InputError
from rkhs_ref.formats.files import write_atomically
from rkhs_ref.formats.tables.columns import Columns
from rkhs_ref.oracle.cross_validation import CrossValidation
from rkhs_ref.oracle.solution import Solution

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_FORMATS = (".png", ".svg", ".pdf")
_CURVE_POINTS = 500
# More dots than this only hide one another.
_MAX_DOTS = 5000


def check_request(path: str) -> None:
    if Path(path).suffix.lower() not in _FORMATS:
        raise InputError(f"--plot is {path}, but must end in one of {', '.join(_FORMATS)}")
    if find_spec("matplotlib") is None:
        raise InputError("--plot needs matplotlib: install rkhs-ref[plot]")


def save(
    path: str, solution: Solution, scores: list[CrossValidation], columns: Columns | None
) -> None:
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    # A name with dollar signs is text, and no formula.
    with rc_context({"text.parse_math": False, "text.usetex": False}):
        panels = 2 if scores else 1
        figure = Figure(figsize=(5.5 * panels, 4.2), layout="constrained")
        axes = figure.subplots(1, panels, squeeze=False)[0]
        if scores:
            _draw_scores(axes[0], scores)
        _draw_fit(axes[-1], solution, columns)
        write_figure(path, figure)


def write_figure(path: str, figure: "Figure") -> None:
    image = io.BytesIO()
    figure.savefig(image, format=Path(path).suffix[1:].lower(), dpi=150)
    write_atomically(path, image.getvalue())


def _draw_scores(axes: "Axes", scores: list[CrossValidation]) -> None:
    choice, *others = scores
    errors = choice.standard_errors
    axes.fill_between(choice.lams, choice.losses - errors, choice.losses + errors, alpha=0.2)
    axes.plot(choice.lams, choice.losses, marker=".", label=repr(choice.kernel))
    for other in others:
        axes.plot(other.lams, other.losses, linewidth=0.8, label=repr(other.kernel))
    axes.plot(choice.lam, choice.loss, "k*", markersize=10, label=f"chosen: λ = {choice.lam:g}")
    axes.set(xscale="log", xlabel="λ", ylabel="mean loss on held-out rows ± standard error")
    axes.xaxis.set_major_formatter("{x:g}")
    axes.xaxis.set_minor_formatter("")
    axes.set_title("Cross-validation")
    axes.legend(fontsize="x-small")


def _draw_fit(axes: "Axes", solution: Solution, columns: Columns | None) -> None:
    """The curve through the data if there is one feature, and else y against its fitted value."""
    problem = solution.problem
    counted = np.flatnonzero(problem.weights > 0)
    rows = np.random.default_rng(0).permutation(counted)[:_MAX_DOTS]
    X, y = problem.X[rows], problem.y[rows]
    if columns and X.shape[1] == 1 and not columns.factors:
        grid = np.linspace(X.min(), X.max(), _CURVE_POINTS)
        x, line_x = (each * columns.scale + columns.centre for each in (X[:, 0], grid))
        line_y, label = solution.predict(grid), columns.features[0]
    else:
        x, label = solution.predict(X), "fitted value"
        line_x = line_y = np.array([x.min(), x.max()])
    axes.scatter(x, y, s=10, alpha=0.4, linewidths=0)
    axes.plot(line_x, line_y, color="black")
    axes.set(title="The fit, on its own rows", xlabel=label)
    axes.set_ylabel(columns.target if columns else "target")
    if columns and columns.levels:
        axes.set_yticks(list(columns.levels.values()), list(columns.levels))
