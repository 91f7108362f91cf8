"""Dealing rows into folds, in a way that depends on the sample and not on how it is listed."""

from dataclasses import dataclass
from typing import Literal, TypeAlias, get_args

import numpy as np

from rkhs_ref.core.arithmetic.arrays import FloatArray, IndexArray
from rkhs_ref.core.errors import InputError
from rkhs_ref.core.problem import Problem
from rkhs_ref.oracle.precomputed import Precomputed

Repeats: TypeAlias = Literal["auto", "together", "apart"]

DEFAULT_FOLDS = 5
# Repeated points are copies, not replicates, if no more than this share of them vary in y.
_VARYING_COPIES = 0.1


@dataclass(frozen=True, eq=False)
class Folds:
    """Rows that are equal in x and y are merged, and their weight may lie in several folds."""

    # The problem's row that stands for each merged row.
    rows: IndexArray
    # weights[fold, merged row] is what the fold holds out.
    weights: FloatArray
    # How many independent observations each of these weights is made of.
    observations: IndexArray
    # For each of the problem's rows, the fold that holds most of it, and −1 if none does.
    of_row: IndexArray
    # The share of the problem's weight that is in the folds.
    sampled_share: float
    notes: list[str]

    def mean(self, values: FloatArray) -> float:
        """The weighted mean of values[fold, merged row]."""
        return float((self.weights / self.weights.sum() * values).sum())

    def standard_error(self, values: FloatArray) -> float:
        """Of that mean, from the spread between observations."""
        terms = self.weights / self.weights.sum() * (values - self.mean(values))
        return float(np.hypot.reduce(terms / np.sqrt(np.maximum(self.observations, 1)), None))


def deal(
    problem: Problem, folds: int | None, seed: int, repeats: str, max_rows: int | None
) -> Folds:
    """Folds that are balanced in y, from all rows or from a random `max_rows` distinct ones."""
    if repeats not in get_args(Repeats):
        raise InputError(f"repeats is {repeats!r}, but must be one of {get_args(Repeats)}")
    counted = np.flatnonzero(problem.weights > 0)
    X, y, weights = problem.X[counted], problem.y[counted], problem.weights[counted]
    if isinstance(problem.kernel, Precomputed):
        X = problem.kernel.matrix[X[:, 0].astype(np.intp)]
    first, merged = np.unique(np.c_[X, y] + 0.0, axis=0, return_index=True, return_inverse=True)[1:]
    point = _numbered_points(X[first], y[first])
    order = np.lexsort((y[first], point))
    first, point, merged = first[order], point[order], np.argsort(order)[merged.ravel()]
    frequencies = _frequencies(weights)
    counts = np.bincount(merged, frequencies).astype(np.intp)
    shares = np.bincount(merged, weights / weights.max() if frequencies is None else frequencies)
    shares = shares / shares.sum()

    sizes, targets = np.bincount(point, counts), np.bincount(point)
    together = repeats == "together"
    if repeats == "auto" and len(sizes) >= (folds or DEFAULT_FOLDS):
        # Fractional weights may be the shares of a frequency table, whose rows are too few to deal.
        together = frequencies is None or (targets > 1).sum() <= _VARYING_COPIES * (sizes > 1).sum()
    notes = []
    if repeated := int(counts.sum()) - len(sizes):
        treated = "copies, and share its fold" if together else "replicates, and go to any fold"
        notes.append(f"{repeated} rows repeat another's features; they count as {treated}")

    random = np.random.default_rng(seed)
    sampled_share = 1.0
    sampled = point if together else np.arange(len(point))
    if max_rows is not None and (distinct := int(sampled[-1]) + 1) > max_rows:
        shares = shares * (random.permutation(distinct) < max_rows)[sampled]
        sampled_share = float(shares.sum())
        notes.append(f"the folds hold a random {max_rows} of the {distinct} distinct rows")
    used = np.flatnonzero(shares)
    if together:
        _, start, unit = np.unique(point[used], return_index=True, return_inverse=True)
        observations = _dealt(np.ones_like(start), y[first[used[start]]], folds, random)[:, unit]
    else:
        observations = _dealt(counts[used], y[first[used]], folds, random)
    fold_of_merged, of_row = np.full(len(first), -1), np.full(len(problem.y), -1)
    fold_of_merged[used] = observations.argmax(axis=0)
    of_row[counted] = fold_of_merged[merged]
    held_out = observations / observations.sum(axis=0) * shares[used]
    return Folds(counted[first[used]], held_out, observations, of_row, sampled_share, notes)


def _frequencies(weights: FloatArray) -> FloatArray | None:
    """How many rows each weight stands for, if the weights say so."""
    if not (weights % 1).any() and weights.max() <= 2**53 // len(weights):
        return weights
    return np.ones(len(weights)) if (weights == weights[0]).all() else None


def _dealt(
    counts: IndexArray, y: FloatArray, folds: int | None, random: np.random.Generator
) -> IndexArray:
    """How many of each unit's `counts` observations go to each fold."""
    total = int(counts.sum())
    if total < (folds or 2):
        raise InputError(
            f"folds is {folds or 2}, but must be at most the {total} rows that can be held out"
        )
    folds = folds or min(DEFAULT_FOLDS, total)
    dealt = np.tile(counts // folds, (folds, 1))
    order = np.lexsort((random.permutation(len(y)), y))
    left_over = np.repeat(order, counts[order] % folds)
    # Each run of `folds` observations with like targets gives one to each fold.
    runs = np.tile(np.arange(folds), (-(-len(left_over) // folds), 1))
    np.add.at(dealt, (random.permuted(runs, axis=1).ravel()[: len(left_over)], left_over), 1)
    return dealt


def _numbered_points(X: FloatArray, y: FloatArray) -> IndexArray:
    """Equal rows get one number, which depends neither on the rows' order nor on the units.

    The columns are taken in the order of their rank products with y, so that their own order
    counts only in a tie.
    """
    ranks = np.array([np.unique(column, return_inverse=True)[1] for column in (y, *X.T)])
    ordered = ranks[1:][np.argsort(ranks[1:] @ ranks[0], kind="stable")]
    return np.unique(ordered.T, axis=0, return_inverse=True)[1].ravel()
