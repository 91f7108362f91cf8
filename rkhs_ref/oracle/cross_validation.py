"""Choosing λ by K-fold cross-validation. The scores are estimates: nothing here is proved."""

import math
from dataclasses import dataclass
from typing import Literal, TypeAlias, get_args

import numpy as np
from numpy.typing import ArrayLike

from rkhs_ref.core import inputs
from rkhs_ref.core.arithmetic.arrays import FloatArray, IndexArray, Mask
from rkhs_ref.core.errors import InputError
from rkhs_ref.core.problem import Problem
from rkhs_ref.formats.tables.columns import Columns
from rkhs_ref.oracle.precomputed import Precomputed
from rkhs_ref.oracle.solution import NotConvergedError
from rkhs_ref.oracle.solver import solve_path
from rkhs_ref.oracle.workspace import DEFAULT_MEMORY
from rkhs_ref.runtime.progress import with_progress

Repeats: TypeAlias = Literal["auto", "together", "apart"]

# The default grid, in half decades from the problem's own scale. Small λ are the dear ones, so the
# later stages run only until the loss has risen this far above its least.
_STAGES = (range(2, -11, -1), range(-11, -13, -1), range(-13, -15, -1), range(-15, -19, -1))
_CLEAR_RISE = 1.02
# A fold's fit needs to be good only beside the noise of its score.
_FOLD_RTOL = 1e-5
# Repeated points are copies, not replicates, if no more than this share of them vary in y.
_VARYING_COPIES = 0.1


@dataclass(frozen=True, eq=False)
class CrossValidation:
    """`losses[i]` is the weighted mean loss on held-out rows at `lams[i]`, the largest λ first."""

    lams: FloatArray
    losses: FloatArray
    # From the spread between the folds.
    standard_errors: FloatArray
    # The fold of each row, and −1 for a row of weight 0.
    fold: IndexArray
    # What the caller should know: repeated rows, a choice at the grid's end, a λ left out.
    notes: list[str]

    @property
    def best(self) -> int:
        """The position of the least loss. A tie goes to the larger λ."""
        return int(np.argmin(self.losses))

    @property
    def lam(self) -> float:
        return float(self.lams[self.best])


@np.errstate(over="ignore", invalid="ignore")
def cross_validate(
    problem: Problem,
    lams: ArrayLike | None = None,
    *,
    folds: int = 5,
    seed: int = 0,
    standardize: bool = False,
    repeats: Repeats = "auto",
    memory: float = DEFAULT_MEMORY,
) -> CrossValidation:
    """Score each λ by the problem's own loss on held-out rows. `problem.lam` is not used.

    The folds are balanced in y, and depend on `seed` but not on the order of the rows. With
    `standardize`, each fold takes the features' means and deviations from its training rows.
    `repeats` says whether rows with equal features stay in one fold; "auto" keeps them together if
    their targets show them to be copies.
    """
    inputs.instance("problem", problem, Problem, "Problem(kernel, X, y)")
    if inputs.flag("standardize", standardize) and isinstance(problem.kernel, Precomputed):
        raise InputError("standardize is True, but a precomputed kernel has no features")
    fold, notes = _folds(problem, folds, inputs.natural("seed", seed, 2**53), repeats)
    tests = [fold == each for each in range(fold.max() + 1)]
    weights = problem.weights / problem.weights.max()
    shares = np.array([weights[test].sum() for test in tests]) / weights.sum()

    grid, scores = np.empty(0), np.empty((len(tests), 0))
    for stage in _default_stages(problem) if lams is None else [_descending(lams)]:
        reached, rows = len(stage), []
        for test in with_progress(tests, f"folds, λ down to {stage[-1]:.2g}"):
            row: list[float] = []
            try:
                _score(problem, test, stage[:reached], standardize, memory, row)
            except NotConvergedError:
                if not row and not len(grid):
                    raise
            rows.append(row)
            reached = len(row)
        grid = np.append(grid, stage[:reached])
        scores = np.hstack([scores, [row[:reached] for row in rows]])
        losses = shares @ scores
        if reached < len(stage):
            notes.append(f"a fold's fit failed at λ = {stage[reached]:g}, so the grid ends there")
        if reached < len(stage) or losses[-1] > _CLEAR_RISE * losses.min():
            break
    errors = np.hypot.reduce(np.sqrt(shares / (len(tests) - 1))[:, None] * (scores - losses))
    result = CrossValidation(grid, losses, errors, fold, notes)
    if len(grid) > 1 and result.best in (0, len(grid) - 1):
        end, beyond = ("largest", "larger") if result.best == 0 else ("smallest", "smaller")
        notes.append(f"the best λ is the {end} of the grid, so a {beyond} one may be better")
    return result


def _score(
    problem: Problem,
    test: Mask,
    lams: FloatArray,
    standardize: bool,
    memory: float,
    losses: list[float],
) -> None:
    """Append the loss on the rows `test` at each λ, so that a failure keeps the earlier ones."""
    X, y, weights = problem.X, problem.y, problem.weights
    train = ~test & (weights > 0)
    if standardize:
        X = Columns.standardizing("", [], X[train], weights[train]).apply(X)
    part = Problem(
        problem.kernel, X[train], y[train], 1.0, problem.loss, problem.intercept, weights[train]
    )
    for solution in solve_path(part, lams, _FOLD_RTOL, memory=memory):
        held_out = problem.loss(y[test], solution.predict(X[test]))
        losses.append(float(np.average(held_out, weights=weights[test] / weights[test].max())))
        if not math.isfinite(losses[-1]):
            raise InputError("the loss on held-out rows overflows, but must be finite; rescale y")


def _folds(problem: Problem, folds: int, seed: int, repeats: str) -> tuple[IndexArray, list[str]]:
    if (count := inputs.natural("folds", folds, 2**53)) < 2:
        raise InputError(f"folds is {count}, but must be at least 2")
    if repeats not in get_args(Repeats):
        raise InputError(f"repeats is {repeats!r}, but must be one of {get_args(Repeats)}")
    counted = np.flatnonzero(problem.weights > 0)
    X, y, weights = problem.X[counted], problem.y[counted], problem.weights[counted]
    if isinstance(problem.kernel, Precomputed):
        X = problem.kernel.matrix[X[:, 0].astype(np.intp)]
    point = _numbered_points(X, y)
    sizes = np.bincount(point)
    targets = np.bincount(np.unique(np.c_[point, y], axis=0)[:, 0].astype(np.intp))
    copies = (targets > 1).sum() <= _VARYING_COPIES * (sizes > 1).sum() and len(sizes) >= count
    together = copies if repeats == "auto" else repeats == "together"
    unit = point if together else np.argsort(np.lexsort((weights, y, point)))
    if (units := int(unit.max()) + 1) < count:
        kind = "distinct points" if together else "rows"
        raise InputError(f"folds is {count}, but must be at most the {units} {kind} that count")

    lowest = np.full(units, np.inf)
    np.minimum.at(lowest, unit, y)
    random = np.random.default_rng(seed)
    rank = np.argsort(np.lexsort((random.permutation(units), lowest)))
    # Each run of `count` units with like targets gives one unit to each fold.
    deal = random.permuted(np.tile(np.arange(count), (-(-units // count), 1)), axis=1).ravel()
    fold = np.full(len(problem.y), -1, np.intp)
    fold[counted] = deal[rank[unit]]
    treated = "copies, and share its fold" if together else "replicates, and go to any fold"
    note = f"{len(y) - len(sizes)} rows repeat another's features; they count as {treated}"
    return fold, [note] * (len(sizes) < len(y))


def _numbered_points(X: FloatArray, y: FloatArray) -> IndexArray:
    """Equal rows get one number, which depends neither on the rows' order nor on the units.

    The columns are taken in the order of their rank products with y, so that their own order
    counts only in a tie.
    """
    ranks = np.array([np.unique(column, return_inverse=True)[1] for column in (y, *X.T)])
    ordered = ranks[1:][np.argsort(ranks[1:] @ ranks[0], kind="stable")]
    return np.unique(ordered.T, axis=0, return_inverse=True)[1].ravel()


def _default_stages(problem: Problem) -> list[FloatArray]:
    """Around k(x, x)·loss(r)/r² for a typical residual r: there the penalty rivals the loss."""
    counted = problem.weights > 0
    y, shares = problem.y[counted], problem.weights[counted] / problem.weights.max()

    def median(values: FloatArray, weights: FloatArray) -> float:
        if not (weights := weights * (values != 0)).any():
            return 1.0
        return float(np.quantile(values, 0.5, weights=weights, method="inverted_cdf"))

    centre = np.quantile(y, 0.5, weights=shares, method="inverted_cdf") * problem.intercept
    r = median(np.abs(y - centre), shares)
    loss = float(np.maximum(problem.loss(y, y - r), problem.loss(y, y + r)).max()) or r
    size = median(problem.diagonal[counted], shares)
    scale = float(np.clip(math.log10(size) + math.log10(loss) - 2 * math.log10(r), -290, 290))
    return [
        np.array([float(f"{10 ** (round(scale) + step / 2):.0e}") for step in stage])
        for stage in _STAGES
    ]


def _descending(lams: ArrayLike) -> FloatArray:
    values = inputs.float_array("lams", lams).ravel()
    inputs.require("lams", values, values > 0, "must be positive")
    if not len(values):
        raise InputError("lams is empty, but must hold at least one λ")
    return np.unique(values)[::-1]
