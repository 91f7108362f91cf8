"""The search for a few short points at which a formula is undefined, asymmetric or indefinite."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import islice, product

import numpy as np

from rkhs_ref.core.arithmetic.arrays import FloatArray, IndexArray
from rkhs_ref.core.arithmetic.bounded import Bounded
from rkhs_ref.core.arithmetic.floats import Floats
from rkhs_ref.core.arithmetic.functions import UndefinedError
from rkhs_ref.core.errors import InputError
from rkhs_ref.core.formulas.evaluation import values_at
from rkhs_ref.core.formulas.points import on_the_sphere
from rkhs_ref.core.formulas.setting import Domain, Setting
from rkhs_ref.core.formulas.terms import Term
from rkhs_ref.core.formulas.witness import Counterexample, admits
from rkhs_ref.core.kernels.pairs import Pairs
from rkhs_ref.search.derivations import samples
from rkhs_ref.search.indefinite import designs, directions, sweep
from rkhs_ref.search.indefinite.distant import distant_patches
from rkhs_ref.search.indefinite.scales import find_scales

# How many choices of the parameters and the dimension get a glance, and how many a whole sweep.
_GLANCES, _SWEEPS = 150, 7
# An eigenvalue counts as negative below this share of the diagonal, times the order.
_NOISE = 1e-13
# The most dimensions, and the farthest distance from 0, that get more than a glance.
_MAX_SWEPT, _FARTHEST = 200, 1e6
# Points are dropped one at a time once there are this few.
_FEW = 48


@dataclass(frozen=True)
class Trial:
    """The formula at one choice of its parameters, in one dimension."""

    term: Term
    domain: Domain
    dimension: int
    values: dict[str, Fraction]

    def matrix(self, X: FloatArray, rows: IndexArray | slice = slice(None)) -> FloatArray:
        shape = len(X[rows]), len(X)
        K = values_at(self.term, Pairs(Floats, X[rows], X)).broadcast(shape).values
        if self.term.uses("asin", "acos", "acosh", "^") and np.isnan(K).any():
            # Rounding may have carried an argument just out of its function's domain.
            K = np.where(np.isnan(K), self.enclosure(X, rows).mid, K)
        return K

    def enclosure(self, X: FloatArray, rows: IndexArray | slice = slice(None)) -> Bounded:
        pairs = Pairs(Bounded, X[rows], X)
        try:
            return values_at(self.term, pairs).broadcast(pairs.shape)
        except UndefinedError:
            return Bounded.of(np.full(pairs.shape, np.nan))

    def gram(self, design: FloatArray, rows: IndexArray | slice = slice(None)) -> FloatArray | None:
        K = self.matrix(samples.placed(self.domain, design), rows)
        return K if np.isfinite(K).all() else None

    def direction(self, X: FloatArray, K: FloatArray | None = None) -> FloatArray | None:
        """Weights with vᵀKv < 0. Once plain floats find some, error bounds rule out rounding."""
        if _lowest(self.matrix(X) if K is None else K, 0.0) is None:
            return None
        found = self.enclosure(X)
        return _lowest(found.mid, found.radius)


def _lowest(K: FloatArray, error: FloatArray | float) -> FloatArray | None:
    roots = np.sqrt(np.abs(K.diagonal()))
    roots[roots == 0] = roots.max() or 1.0
    scale = np.outer(roots, roots)
    v = directions.lowest_direction(K / scale, (error / scale).sum(axis=1) + _NOISE * len(K))
    return None if v is None else v / roots / np.abs(v / roots).max()


def witnesses(term: Term, setting: Setting, proved: Setting | None) -> Iterator[Counterexample]:
    """Candidates for the checker. Nothing is tried where the formula is `proved`."""
    trials = list(islice(_trials(term, setting, proved), _GLANCES))
    rng = np.random.default_rng(0)
    for trial in trials:
        yield from _found(trial, _glance(rng, trial.dimension))
    swept = []
    for trial in (each for each in trials[:_SWEEPS] if each.dimension <= _MAX_SWEPT):
        swept.append((trial, find_scales(trial.gram, trial.dimension)))
        yield from _found(trial, sweep.sweep(rng, swept[-1][1]))
    for trial, scales in (each for each in swept if each[0].dimension > designs.LATTICE_AXES):
        yield from _found(trial, _stars(trial.dimension, scales.length))
    for trial, scales in swept[:1]:
        yield from _found(trial, distant_patches(trial.gram, scales, _FARTHEST))
    for trial, scales in swept:
        yield from _found(trial, sweep.promising_lattices(trial.gram, scales, _NOISE))


def gaps(term: Term, setting: Setting) -> Iterator[Counterexample]:
    """Pairs of points at which floats give the formula no value."""
    for trial in islice(_trials(term, setting, None), _SWEEPS):
        ends = [float(end) for end in (trial.domain.low, trial.domain.high) if end is not None]
        numbers = [0, 1, -1, 0.5, -0.5, 2, -2, 0.25, 3, -3, 10, -10, *ends]
        axes = [
            np.ones(trial.dimension),
            *(np.eye(1, trial.dimension, k)[0] for k in (0, trial.dimension - 1)),
        ]
        X = np.array([n * axis for axis in axes for n in numbers]) + 0.0
        X = X[trial.domain.contains(X)]
        for pair in np.argwhere(~np.isfinite(trial.matrix(X)))[:_SWEEPS] if len(X) else ():
            yield Counterexample(X[pair], None, trial.values)


def _trials(term: Term, setting: Setting, proved: Setting | None) -> Iterator[Trial]:
    """Both the parameters and the dimension move on from their first choices, by turns."""
    names, dimensions = samples.parameters_of(term, setting), samples.dimensions(term, setting)
    formula = on_the_sphere(term) if setting.domain.surface == "sphere" else term
    draws = [
        list(islice(samples.parameter_values(names, setting, d), _GLANCES)) for d in dimensions
    ]
    for i, j in sorted(
        product(range(len(dimensions)), range(_GLANCES)), key=lambda p: (p[0] + 1) * (p[1] + 1)
    ):
        if j < len(draws[i]) and not (proved and admits(proved, dimensions[i], draws[i][j])):
            try:
                yield Trial(
                    samples.with_values(formula, draws[i][j]),
                    setting.domain,
                    dimensions[i],
                    draws[i][j],
                )
            except InputError:
                continue


def _glance(rng: np.random.Generator, dimension: int) -> Iterator[FloatArray]:
    """Whole numbers come first, as they make the plainest witness."""
    yield designs.whole(rng, 12, dimension)
    yield np.vstack([designs.scattered(rng, 8, dimension) * size for size in (0.05, 0.4, 2.0)])


def _stars(dimension: int, length: float) -> Iterator[FloatArray]:
    """0 and the points ±eᵢ. In enough dimensions, these refute any bounded support."""
    star = np.vstack([np.zeros(dimension), np.eye(dimension), -np.eye(dimension)])
    return (star * length * 2 ** (step / 8) for step in range(-16, 16))


def _found(trial: Trial, patterns: Iterator[FloatArray]) -> Iterator[Counterexample]:
    for design in patterns:
        X = samples.placed(trial.domain, design)
        X = X[trial.domain.contains(X)]
        K = trial.matrix(X) if len(X) else np.full((1, 1), np.nan)
        skew = np.nan_to_num(np.abs(K - K.T) / (np.abs(K) + np.abs(K.T) + np.abs(K).max() / 2**10))
        if skew.max() > np.sqrt(_NOISE):
            pair = X[list(np.unravel_index(skew.argmax(), skew.shape))]
            yield from (
                Counterexample(short, None, trial.values)
                for short in _roundings(trial.domain, pair)
            )
        elif np.isfinite(K).all() and (v := trial.direction(X, K)) is not None:
            yield from _shortened(trial, X, v)


def _shortened(trial: Trial, X: FloatArray, v: FloatArray) -> Iterator[Counterexample]:
    while fewer := next(_without_some(trial, X, v), None):
        X, v = fewer
    for short in _roundings(trial.domain, X):
        if (direction := trial.direction(short)) is not None:
            K = trial.matrix(short)
            for weights in (*directions.whole_multiples(direction), direction):
                if weights @ K @ weights < -_NOISE * (
                    np.abs(weights) @ np.abs(K) @ np.abs(weights)
                ):
                    yield Counterexample(short[weights != 0], weights[weights != 0], trial.values)


def _without_some(
    trial: Trial, X: FloatArray, v: FloatArray
) -> Iterator[tuple[FloatArray, FloatArray]]:
    lightest = np.argsort(np.abs(v))[: 4 if len(X) <= _FEW else 0]
    options = [*directions.heaviest_rows(v), *(np.delete(np.arange(len(X)), i) for i in lightest)]
    for rows in options:
        if 0 < len(rows) < len(X) and (direction := trial.direction(X[rows])) is not None:
            yield X[rows], direction


def _roundings(domain: Domain, X: FloatArray) -> Iterator[FloatArray]:
    """The points on ever finer binary grids, whose numbers print exactly; at last as they are."""
    top = int(np.frexp(np.abs(X).max())[1])
    for exponent in dict.fromkeys([0, *range(top, top - 14, -1)]):
        short = np.ldexp(np.round(np.ldexp(X, -exponent)), exponent) + 0.0
        if domain.contains(short).all():
            yield short
    yield X
