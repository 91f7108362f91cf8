"""Convergence rates: symbolic tuning, and risk bounds with their constants."""

from rkhs_ref.rates.errors import (
    MissingAssumptionError,
    NoMinimumError,
    NotMonomialError,
    TooComplexError,
)
from rkhs_ref.rates.result import Range, Regime, Tuning
from rkhs_ref.rates.tuning import tune

__all__ = [
    "MissingAssumptionError",
    "NoMinimumError",
    "NotMonomialError",
    "Range",
    "Regime",
    "TooComplexError",
    "Tuning",
    "tune",
]
