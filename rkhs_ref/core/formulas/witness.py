"""The checker of points at which a formula fails to be a kernel."""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from rkhs_ref.core.arithmetic.arrays import FloatArray, read_only
from rkhs_ref.core.arithmetic.exact import Bounds
from rkhs_ref.core.arithmetic.ladder import Basis, climb
from rkhs_ref.core.decision import Decision
from rkhs_ref.core.formulas.evaluation import values_at
from rkhs_ref.core.formulas.points import on_the_sphere
from rkhs_ref.core.formulas.reading import Condition
from rkhs_ref.core.formulas.scope import Scope
from rkhs_ref.core.formulas.setting import Setting
from rkhs_ref.core.formulas.terms import DIM, Term, number, points_of, symbol
from rkhs_ref.core.kernels.pairs import Pairs

# Counted as work enough to keep the ladder below its last precision, which no search resolves.
_WORK = 1e6


@dataclass(frozen=True, eq=False)
class Counterexample:
    """Points, one a row, and the parameters' values. On the sphere, each row x stands for x/‖x‖."""

    points: FloatArray
    # A vector v with vᵀKv < 0, or None for two points at which the formula is not symmetric.
    weights: FloatArray | None
    parameters: Mapping[str, Fraction]


@dataclass(frozen=True)
class KernelRefutation(Decision):
    witness: Counterexample
    # vᵀKv, or k(x, y) − k(y, x).
    value: Bounds


def check_witness(term: Term, setting: Setting, witness: Counterexample) -> KernelRefutation | None:
    """Raises `UndefinedError` if the formula has no value at these points of the setting."""
    X, v = witness.points.copy(), None if witness.weights is None else witness.weights.copy()
    inside = np.isfinite(X).all() and setting.domain.contains(X).all()
    if not (inside and admits(setting, X.shape[1], witness.parameters)):
        return None
    values = _values(X.shape[1], witness.parameters)
    formula = (on_the_sphere(term) if setting.domain.surface == "sphere" else term).replace(values)

    def attempt(basis: Basis) -> KernelRefutation | None:
        with basis.active() as reals:
            K = values_at(formula, Pairs(reals, X, X)).broadcast((len(X), len(X)))
            value = K[0, 1] - K[1, 0] if v is None else (K.matvec(reals.of(v)) * reals.of(v)).sum()
            bounds = value.bounds()
        if bounds is None or not (bounds.upper < 0 or (v is None and bounds.lower > 0)):
            return None
        kept = Counterexample(
            read_only(X), None if v is None else read_only(v), dict(witness.parameters)
        )
        return KernelRefutation(False, basis.name, kept, bounds)

    return next(climb(attempt, _WORK, "ball"), None)


def admits(setting: Setting, dimension: int, parameters: Mapping[str, Fraction]) -> bool:
    """Whether these values are shown to meet the setting's assumptions."""
    conditions = [each.replace(_values(dimension, parameters)) for each in setting.assumptions]
    return (
        setting.dimension in (None, dimension)
        and not any(points_of(name) or name in ("pi", "dim") for name in parameters)
        and all(_is_true(condition) for condition in conditions)
    )


def _is_true(condition: Condition) -> bool:
    if (value := condition.difference.value) is not None:
        return (value > 0) - (value < 0) in condition.signs
    numbers = Scope(Setting())
    return numbers.undefined_part(condition.difference) is None and numbers.holds(condition)


def _values(dimension: int, parameters: Mapping[str, Fraction]) -> dict[Term, Term]:
    return {symbol(name): number(value) for name, value in parameters.items()} | {
        DIM: number(dimension)
    }
