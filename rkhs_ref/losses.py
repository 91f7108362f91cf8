"""What a loss of one's own imports: dual_form(self, reals: type[R], y) -> DualForm[R]."""

from rkhs_ref.core.arithmetic.reals import R
from rkhs_ref.core.losses import DualForm

__all__ = ["DualForm", "R"]
