"""The problems that are posed, in families that are each after one kind of fault."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.linalg import lapack

from rkhs_ref.core.arithmetic.arrays import FloatArray
from rkhs_ref.core.kernels.base import Kernel
from rkhs_ref.core.observations import Trend
from rkhs_ref.testing.engine.options import named_rng
from rkhs_ref.testing.engine.samples import admitted_dimensions, sample_points
from rkhs_ref.testing.posteriors.expected import Standard
from rkhs_ref.testing.posteriors.problem import PosteriorProblem

# Sizes past this are posed once each, and not in every family.
LARGE = 200
_ORDINARY_NOISE = (1e-3, 10.0)
_MANY_POINTS = 1100
# Where K itself is factored, points are dropped that leave less than this share of k(x, x) new.
_LEAST_NOVELTY = 0.01


class Draft(NamedTuple):
    problem: PosteriorProblem
    Z: FloatArray


Change = Callable[[Draft, np.random.Generator], Draft]


@dataclass(frozen=True)
class ProcessScope:
    """What the subject says that it supports."""

    kernels: Sequence[Kernel]
    sizes: Sequence[int]
    noises: Sequence[float]
    dims: Sequence[int]
    trend: Trend
    noise_per_row: bool
    seed: int

    def drafts(self, family: str, standard: Standard) -> Iterator[Draft]:
        """From the smallest up. Each number is exact in the subject's float type."""
        sizes, noises = self._sizes(family), self._noises(family)
        for row, n in enumerate(sizes):
            for turn, kernel in enumerate(self.kernels[:1] if n > LARGE else self.kernels):
                dims = admitted_dimensions(kernel, self.dims)
                for index, noise in enumerate(noises[:1] if n > LARGE else noises):
                    rng = named_rng(self.seed, family, n, kernel, noise)
                    d = dims[(row + turn + index) % len(dims)]
                    X = sample_points(rng, kernel, n, d, spread_out=standard.sparse or not noise)
                    X = _thinned(kernel, X) if standard.sparse or not noise else X
                    y = np.round(rng.normal(0.5 + np.sin(6 * X[:, 0] / X.max()), 0.3), 2)
                    problem = PosteriorProblem(kernel, X, y, noise, self.trend)
                    draft = Draft(problem, sample_points(rng, kernel, 5, d) * 1.25)
                    yield _rounded(FAMILIES[family].change(draft, rng), standard)

    def lacks(self, family: str) -> str | None:
        """The option that rules the family out, if one does."""
        if family == "noise-per-row" and not self.noise_per_row:
            return "noise_per_row is False"
        if not self._sizes(family):
            return "sizes lists no such size"
        return None if self._noises(family) else "noises lists no such noise"

    def _sizes(self, family: str) -> list[int]:
        middle = [n for n in self.sizes if 1 < n <= LARGE] or [*self.sizes[:1]]
        match family:
            case "one-row":
                return [n for n in self.sizes if n == 1]
            case "large-size":
                return [n for n in self.sizes if n > LARGE]
            case "many-test-points":
                return [middle[len(middle) // 2]]
            case "ordinary":
                return middle
        return middle[::-2][::-1]

    def _noises(self, family: str) -> list[float]:
        low, high = _ORDINARY_NOISE
        if family == "tiny-noise":
            return [noise for noise in reversed(self.noises) if noise < low]
        if family == "large-noise":
            return [noise for noise in self.noises if noise > high]
        ordinary = [noise for noise in self.noises if low <= noise <= high]
        nearest = min(self.noises, key=lambda noise: max(low - noise, noise - high))
        return (ordinary or [nearest])[: None if family == "ordinary" else 1]


def _thinned(kernel: Kernel, X: FloatArray) -> FloatArray:
    roots = np.sqrt(np.maximum(kernel.diag(X), np.finfo(float).tiny))
    _, pivots, rank, _ = lapack.dpstrf(kernel(X) / roots / roots[:, None], tol=_LEAST_NOVELTY)
    return np.asarray(X[np.sort(pivots[: max(rank, 1)] - 1)])


def _rounded(draft: Draft, standard: Standard) -> Draft:
    problem = draft.problem
    X, y, noise, Z = (
        np.asarray(each, standard.dtype).astype(np.float64)
        for each in (problem.X, problem.y, problem.noise, draft.Z)
    )
    return Draft(replace(problem, X=X, y=y, noise=noise if noise.ndim else float(noise)), Z)


def _near(draft: Draft, rng: np.random.Generator) -> Draft:
    X = draft.problem.X
    if rng.integers(3) == 0:
        return draft._replace(Z=X)
    steps = np.array([0, 0, 1e-10, 1e-7, 1e-4, 1e-2])[:, None] * np.abs(X).max()
    return draft._replace(Z=X[rng.integers(len(X), size=len(steps))] + steps)


def _smooth(draft: Draft, rng: np.random.Generator) -> Draft:
    """Targets from the kernel's own space keep A⁻¹y small, and with it what rounding explains."""
    problem = draft.problem
    y = problem.kernel(problem.X, draft.Z).mean(axis=1) if rng.integers(3) else problem.y
    return _near(draft._replace(problem=replace(problem, y=y)), rng)


def _as_many(draft: Draft, rng: np.random.Generator) -> Draft:
    return draft._replace(Z=sample_points(rng, draft.problem.kernel, *draft.problem.X.shape))


def _many(draft: Draft, rng: np.random.Generator) -> Draft:
    return draft._replace(Z=sample_points(rng, draft.problem.kernel, _MANY_POINTS, len(draft.Z.T)))


def _repeated(draft: Draft, rng: np.random.Generator) -> Draft:
    X = draft.problem.X
    repeated = X[rng.integers(max(1, len(X) // 2), size=len(X))]
    return Draft(replace(draft.problem, X=repeated), np.vstack([draft.Z[[0, 1, 0]], repeated[:2]]))


def _in_other_units(draft: Draft, rng: np.random.Generator) -> Draft:
    scale, offset = [(1, 1e3), (1e6, 0), (1e-6, 0), (1e3, -1e5)][rng.integers(4)]
    return draft._replace(problem=replace(draft.problem, y=draft.problem.y * scale + offset))


def _noise_per_row(draft: Draft, rng: np.random.Generator) -> Draft:
    noise = draft.problem.noise * rng.choice([1.0, 2, 5, 30], len(draft.problem.y))
    return draft._replace(problem=replace(draft.problem, noise=noise))


class ProcessFamily(NamedTuple):
    # Ends the sentence "the mean is wrong…".
    where: str
    change: Change = lambda draft, _: draft


FAMILIES = {
    "ordinary": ProcessFamily(""),
    "one-row": ProcessFamily(" for one row"),
    "near-points": ProcessFamily(" on or near the training points", _near),
    "as-many-test-points": ProcessFamily(" for as many test points as rows", _as_many),
    "repeats": ProcessFamily(" where points repeat", _repeated),
    "tiny-noise": ProcessFamily(" at tiny noise", _smooth),
    "large-noise": ProcessFamily(" at large noise"),
    "target-units": ProcessFamily(" for targets far from 0 or in other units", _in_other_units),
    "noise-per-row": ProcessFamily(" when the noise varies by row", _noise_per_row),
    "many-test-points": ProcessFamily(" for many test points", _many),
    "large-size": ProcessFamily(" for many rows"),
}
