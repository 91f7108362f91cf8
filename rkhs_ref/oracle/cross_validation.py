"""Choosing λ by K-fold cross-validation. The scores are estimates: nothing here is proved."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from rkhs_ref.core import inputs
from rkhs_ref.core.arithmetic.arrays import FloatArray, IndexArray, Mask
from rkhs_ref.core.arithmetic.floats import Floats
from rkhs_ref.core.errors import InputError
from rkhs_ref.core.kernels.base import Kernel
from rkhs_ref.core.problem import Problem
from rkhs_ref.formats.tables.scaling import standardized, typical_residual, weighted_median
from rkhs_ref.oracle.folds import Folds, Repeats, deal
from rkhs_ref.oracle.precomputed import Precomputed
from rkhs_ref.oracle.solution import NotConvergedError, Solution
from rkhs_ref.oracle.solver import solve, solve_path
from rkhs_ref.oracle.workspace import DEFAULT_MEMORY
from rkhs_ref.runtime.progress import with_progress

# The default grid, as powers of ten times the problem's own scale s.
_EXPONENTS = np.arange(1, -9.5, -0.5)
# As λ‖f‖² ≤ J(0), a fit at λ ≥ s/100 strays by at most about ten typical residuals.
_TAME = 1e-2
# Ten, and a margin for the rounding of the grid.
_A_DECADE = 11
# A difference of more than this many standard errors is not taken for noise.
_SIGNIFICANT = 2
# Nor is a loss this many times another, even if one row accounts for it.
_DECISIVE = 3
# Small λ are slow, so the grid ends once two decades have gained less than this share of the loss.
_WORTHWHILE = 0.01
_TWO_DECADES = 4
# But a flat loss may yet fall, until λ is this many times s.
_EARLIEST_END = 1e-5
# Nor is an error worth lowering once it is this share of a typical residual.
_NEGLIGIBLE = 1e-3
# A fold's fit needs to be good only beside the noise of its score.
_FOLD_RTOL = 1e-4
_FOLD_SHARE_OF_NEGLIGIBLE = 0.01
# The Gram matrix and a factor of it, for each entry.
_BYTES_AN_ENTRY = 20


@dataclass(frozen=True, eq=False)
class CrossValidation:
    """`losses[i]` is the weighted mean loss on held-out rows at `lams[i]`, the largest λ first."""

    kernel: Kernel
    lams: FloatArray
    losses: FloatArray
    # From the spread between the folds.
    standard_errors: FloatArray
    # The position of the chosen λ: that of the least loss, unless a much larger λ is as good to
    # within noise.
    best: int
    folds: int
    # The fold that holds most of each row's weight, and −1 for a row that is in none.
    fold: IndexArray
    # What the caller should know: repeated rows, a choice at the grid's end, a λ left out.
    notes: list[str]

    @property
    def lam(self) -> float:
        return float(self.lams[self.best])

    @property
    def loss(self) -> float:
        return float(self.losses[self.best])


@np.errstate(over="ignore", invalid="ignore")
def cross_validate(
    problem: Problem,
    lams: ArrayLike | None = None,
    *,
    folds: int | None = None,
    seed: int = 0,
    standardize: bool | Mask = False,
    repeats: Repeats = "auto",
    max_rows: int | None = None,
    memory: float = DEFAULT_MEMORY,
) -> CrossValidation:
    """Score each λ by the problem's own loss on held-out rows. `problem.lam` is not used.

    There are five folds, or one a row if that is fewer. They are balanced in y, and depend on
    `seed` but not on the order of the rows; a whole weight counts as that many rows. With
    `standardize`, which may be a mask of columns, each fold takes the features' means and
    deviations from its training rows. `repeats` says whether rows with equal features stay in one
    fold; "auto" keeps them together if their targets show them to be copies. Past `max_rows`
    distinct rows, a random sample of them is used, with λ·n kept the same.
    """
    inputs.instance("problem", problem, Problem, "Problem(kernel, X, y)")
    if not isinstance(standardize, np.ndarray):
        standardize = np.full(problem.X.shape[1], inputs.flag("standardize", standardize))
    if standardize.any() and isinstance(problem.kernel, Precomputed):
        raise InputError("standardize is True, but a precomputed kernel has no features")
    dealt = deal(
        problem,
        _at_least_two("folds", folds),
        inputs.natural("seed", seed, 2**53),
        repeats,
        _at_least_two("max_rows", max_rows),
    )
    scale, negligible, notes = lam_scale(problem), negligible_loss(problem), list(dealt.notes)
    grid = _default_grid(scale) if lams is None else _descending(lams)
    paths = [
        _held_out_losses(problem, dealt, fold, grid, standardize, memory)
        for fold in range(len(dealt.weights))
    ]
    scores: list[FloatArray] = []
    for lam in with_progress(grid, "λ"):
        try:
            scores.append(np.array([next(path) for path in paths]))
        except NotConvergedError:
            if not scores:
                raise
            notes.append(f"a fold's fit failed at λ = {lam:g}, so the grid ends there")
            break
        if lams is None and (
            dealt.mean(scores[-1]) <= negligible or _past_the_least(dealt, scores, lam / scale)
        ):
            break

    grid, losses = grid[: len(scores)], np.array([dealt.mean(each) for each in scores])
    least = int(np.argmin(losses))
    # Held-out rows cannot show a wild swing in a gap between them. So λ goes at most a decade
    # below a tame one, or below the largest that is as good as the best to within noise.
    safe = next(
        grid[at] for at, each in enumerate(scores) if not _worse(dealt, each, scores[least])
    )
    best = int(np.argmin(losses[grid >= min(safe, _TAME * scale) / _A_DECADE]))
    if best != least:
        notes.append(f"λ = {grid[least]:g} has a lower held-out loss, but only within noise")
    elif len(grid) > 1 and best in (0, len(grid) - 1) and losses[best] > negligible:
        end, beyond = ("largest", "larger") if best == 0 else ("smallest", "smaller")
        notes.append(f"the best λ is the {end} of the grid, so a {beyond} one may be better")
    errors = np.array([_error_between_folds(dealt, each) for each in scores])
    return CrossValidation(
        problem.kernel, grid, losses, errors, best, len(paths), dealt.of_row, notes
    )


def lam_scale(problem: Problem) -> float:
    """About k(x, x)·loss(r)/r² for a typical residual r: there the penalty rivals the loss."""
    r = typical_residual(problem.y, problem.weights, centred=problem.intercept)
    loss = _loss_at(problem, r) or r
    size = typical_residual(problem.diagonal, problem.weights, centred=False)
    exponent = math.log10(size) + math.log10(loss) - 2 * math.log10(r)
    # The whole grid must stay within the range of floats.
    return float(f"1e{round(np.clip(exponent, -290, 290))}")


def negligible_loss(problem: Problem) -> float:
    """A held-out loss so low that no search should go on, as on data without noise."""
    r = typical_residual(problem.y, problem.weights, centred=problem.intercept)
    return _loss_at(problem, _NEGLIGIBLE * r)


@np.errstate(over="ignore", invalid="ignore")
def _loss_at(problem: Problem, residual: float) -> float:
    """The larger of the losses at ±residual, or 0 if that overflows."""
    form = problem.loss.dual_form(Floats, problem.y)
    loss = max(float(form.value(Floats.of(r)).values.max()) for r in (residual, -residual))
    return loss if math.isfinite(loss) else 0.0


def _held_out_losses(
    problem: Problem, dealt: Folds, fold: int, lams: FloatArray, standardize: Mask, memory: float
) -> Iterator[FloatArray]:
    """At each λ, the loss at each of the merged rows that the fold holds out, and 0 elsewhere."""
    X, y = problem.X[dealt.rows], problem.y[dealt.rows]
    weights = np.delete(dealt.weights, fold, axis=0).sum(axis=0)
    train, test = weights > 0, dealt.weights[fold] > 0
    if standardize.any():
        X = np.where(standardize, standardized(X, weights), X)
    part = Problem(
        problem.kernel, X[train], y[train], 1.0, problem.loss, problem.intercept, weights[train]
    )
    lams, scored = lams / dealt.sampled_share, _within_reach(problem)[dealt.rows]
    # The folds advance together, so each keeps its Gram matrix only if all of them fit.
    kept = len(dealt.weights) * _BYTES_AN_ENTRY * len(part.y) ** 2 <= memory
    path = solve_path if kept else _solve_each
    atol = _FOLD_SHARE_OF_NEGLIGIBLE * negligible_loss(part) or None
    for solution in path(part, lams, _FOLD_RTOL, atol, memory=memory):
        losses = np.zeros(len(y))
        losses[test] = problem.loss(scored[test], solution.predict(X[test]))
        if not np.isfinite(losses).all():
            raise InputError("the loss on held-out rows overflows, but must be finite; rescale y")
        yield losses


def _within_reach(problem: Problem) -> FloatArray:
    """The targets, with fill values moved in so that their losses do not swamp all differences.

    Where the loss's slope is bounded, that lowers every score by the same amount.
    """
    y, weights = problem.y, problem.weights
    if problem.loss.dual_form(Floats, y).box is None:
        return y
    reach = typical_residual(y, weights, centred=problem.intercept) / 10.0 ** _EXPONENTS[-1]
    centre = weighted_median(y, weights) if problem.intercept else 0.0
    return np.asarray(np.clip(y, centre - reach, centre + reach))


def _solve_each(
    problem: Problem, lams: FloatArray, rtol: float, atol: float | None, *, memory: float
) -> Iterator[Solution]:
    solution = None
    for lam in lams:
        solution = solve(problem.with_lam(lam), rtol, atol, warm_start=solution, memory=memory)
        yield solution


def _worse(dealt: Folds, scores: FloatArray, others: FloatArray) -> bool:
    """Whether the mean loss is higher beyond noise, comparing row by row."""
    noise = _SIGNIFICANT * dealt.standard_error(scores - others)
    return dealt.mean(scores - others) > min(noise, (_DECISIVE - 1) * dealt.mean(others))


def _past_the_least(dealt: Folds, scores: list[FloatArray], relative_lam: float) -> bool:
    losses = np.array([dealt.mean(each) for each in scores])
    least = int(np.argmin(losses))
    if losses[-1] > (1 + _WORTHWHILE) * losses[least] and _worse(dealt, scores[-1], scores[least]):
        return True
    recent, earlier = losses[-_TWO_DECADES:], losses[:-_TWO_DECADES]
    return relative_lam <= _EARLIEST_END and recent.min() >= (1 - _WORTHWHILE) * earlier.min()


def _error_between_folds(dealt: Folds, scores: FloatArray) -> float:
    weights = dealt.weights.sum(axis=1)
    deviations = (dealt.weights * scores).sum(axis=1) / weights - dealt.mean(scores)
    return float(
        np.hypot.reduce(np.sqrt(weights / weights.sum() / (len(weights) - 1)) * deviations)
    )


def _default_grid(scale: float) -> FloatArray:
    return np.array([float(f"{scale * 10**exponent:.0e}") for exponent in _EXPONENTS])


def _descending(lams: ArrayLike) -> FloatArray:
    values = inputs.float_array("lams", lams).ravel()
    inputs.require("lams", values, values > 0, "must be positive")
    if not len(values):
        raise InputError("lams is empty, but must hold at least one λ")
    return np.unique(values)[::-1]


def _at_least_two(name: str, value: int | None) -> int | None:
    if value is None:
        return None
    if (count := inputs.natural(name, value, 2**53)) < 2:
        raise InputError(f"{name} is {count}, but must be at least 2")
    return count
