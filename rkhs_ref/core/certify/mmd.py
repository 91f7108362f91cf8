"""The squared maximum mean discrepancy, from three inner products of kernel expansions."""

import numpy as np

from rkhs_ref.core.arithmetic.arrays import FloatArray
from rkhs_ref.core.arithmetic.ladder import Basis
from rkhs_ref.core.arithmetic.reals import Enclosure
from rkhs_ref.core.function import Expansion
from rkhs_ref.core.kernels.base import Kernel
from rkhs_ref.core.kernels.expansions import Runner
from rkhs_ref.core.kernels.pairs import Pairs


def squared_mmd(
    basis: Basis, kernel: Kernel, X: FloatArray, Y: FloatArray, unbiased: bool, run: Runner = map
) -> Enclosure:
    """mean k(x, x′) + mean k(y, y′) − 2·mean k(x, y). Unbiased, no row is paired with itself."""

    def within(sample: Expansion) -> Enclosure:
        total, n = sample.inner(basis, sample, run), float(len(sample.X))
        with basis.active() as reals:
            if unbiased:
                return (total - kernel.evaluate(Pairs(reals, sample.X)).sum()) / n / (n - 1)
            return total / n / n

    first, second = (Expansion(kernel, points, np.ones(len(points))) for points in (X, Y))
    terms = within(first), within(second), first.inner(basis, second, run)
    with basis.active():
        return terms[0] + terms[1] - terms[2] * 2.0 / float(len(X)) / float(len(Y))
