"""Convergence rates: symbolic tuning, risk bounds with their constants, and learning curves."""

from rkhs_ref.rates import lecture, theorems
from rkhs_ref.rates.distributions import Atoms, Distribution, Gap, Step
from rkhs_ref.rates.errors import (
    MissingAssumptionError,
    NoMinimumError,
    NotMonomialError,
    TooComplexError,
)
from rkhs_ref.rates.experiment import LearningCurve, learning_curve
from rkhs_ref.rates.guarantees import Guarantee, guarantee, sample_size
from rkhs_ref.rates.rademacher import Complexity, empirical_rademacher
from rkhs_ref.rates.result import Range, Regime, Tuning
from rkhs_ref.rates.tuning import tune

__all__ = [
    "Atoms",
    "Complexity",
    "Distribution",
    "Gap",
    "Guarantee",
    "LearningCurve",
    "MissingAssumptionError",
    "NoMinimumError",
    "NotMonomialError",
    "Range",
    "Regime",
    "Step",
    "TooComplexError",
    "Tuning",
    "empirical_rademacher",
    "guarantee",
    "learning_curve",
    "lecture",
    "sample_size",
    "theorems",
    "tune",
]
