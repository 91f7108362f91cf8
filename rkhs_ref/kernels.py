"""What a kernel of one's own imports: formula(self, pairs: Pairs[R]) -> R."""

from rkhs_ref.core.arithmetic.reals import R
from rkhs_ref.core.kernels.pairs import Pairs

__all__ = ["Pairs", "R"]
