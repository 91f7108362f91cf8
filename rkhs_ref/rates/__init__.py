"""Convergence rates: symbolic tuning, risk bounds with their constants, and learning curves."""

import sys

from rkhs_ref.core.errors import TooComplexError
from rkhs_ref.rates.dimension import effective_dimension, effective_dimension_order
from rkhs_ref.rates.risk import lecture, theorems
from rkhs_ref.rates.risk.distributions import Atoms, Distribution, Gap, Step
from rkhs_ref.rates.risk.experiment import LearningCurve, learning_curve
from rkhs_ref.rates.risk.guarantees import Guarantee, guarantee, sample_size
from rkhs_ref.rates.risk.rademacher import Complexity, empirical_rademacher
from rkhs_ref.rates.tuning.errors import NoMinimumError, NotMonomialError
from rkhs_ref.rates.tuning.result import Range, Regime, Tuning
from rkhs_ref.rates.tuning.tune import tune
from rkhs_ref.symbolic.constants import MissingAssumptionError

# These two modules are public under the short names, in import statements too.
sys.modules.update({f"{__name__}.lecture": lecture, f"{__name__}.theorems": theorems})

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
    "effective_dimension",
    "effective_dimension_order",
    "empirical_rademacher",
    "guarantee",
    "learning_curve",
    "lecture",
    "sample_size",
    "theorems",
    "tune",
]
