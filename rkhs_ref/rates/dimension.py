"""The effective dimension N(λ) = Σ μⱼ/(μⱼ + λ), of a Gram matrix or of a decay of the μⱼ."""

from collections.abc import Sequence

import sympy
from numpy.typing import ArrayLike

from rkhs_ref.core import inputs
from rkhs_ref.core.arithmetic.interval import Interval, outward
from rkhs_ref.core.arithmetic.ladder import ladder
from rkhs_ref.core.certify.effective_dimension import enclosed_dimension
from rkhs_ref.core.errors import InputError
from rkhs_ref.oracle.psd.check import square_matrix
from rkhs_ref.rates.risk.quantities import require_gram_matrix
from rkhs_ref.rates.tuning.arguments import read_assumptions, read_decay
from rkhs_ref.search.factors import factorise
from rkhs_ref.symbolic.constants import assuming
from rkhs_ref.symbolic.expressions import Expr
from rkhs_ref.symbolic.names import Names
from rkhs_ref.symbolic.reading import Reader

# Arb is not called in for a width below this share of the value.
_RTOL = 1e-6


def effective_dimension(K: ArrayLike, lam: float) -> Interval[float]:
    """Encloses tr(K·(K + nλI)⁻¹), for the symmetric part of K. The μⱼ are those of K/n."""
    matrix, penalty = square_matrix("K", K), inputs.positive("lam", lam)
    require_gram_matrix(K)
    n, found = len(matrix), None
    # As measured: an entry takes about ten passes, and each of four products n/100 kernel values.
    for basis in ladder(n * n * (10 + 4 * n // 100)):
        # Rationals have no square roots.
        if basis.name == "exact" or (found and found.width <= _RTOL * abs(found.upper)):
            break
        with basis.active() as reals:
            enclosure = enclosed_dimension(matrix, penalty, reals, factorise)
            bounds = None if enclosure is None else enclosure.bounds()
        found = outward(bounds) if bounds else found
    if found is None:
        raise InputError(
            f"lam is {penalty}, but K + n·lam·I must be provably positive definite, and lam is "
            "within the rounding errors of K/n"
        )
    return found


def effective_dimension_order(
    eigenvalues: str, assume: str | Expr | Sequence[str | Expr] = ()
) -> Expr:
    """The order of N(lam) as lam → 0, for eigenvalues "j^(-b)", "exp(-c*j^p)" or "rank r"."""
    names = Names([])
    decay = read_decay(eigenvalues, names)
    decay.require_summable(
        assuming(read_assumptions(assume, Reader(names.loosely)), decay.positive)
    )
    return decay.count(sympy.Symbol("lam"), sympy.S.Zero)
