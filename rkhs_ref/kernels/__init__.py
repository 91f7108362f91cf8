"""Positive semi-definite kernels. Each has one formula, which runs in every arithmetic."""

from rkhs_ref.arithmetic.reals import R
from rkhs_ref.kernels.pairs import Pairs

# What a kernel of one's own needs for its annotations: formula(self, pairs: Pairs[R]) -> R.
__all__ = ["Pairs", "R"]
