"""Enclosing a quantity on the cheapest basis that bounds it."""

from collections.abc import Callable
from typing import Literal, TypeAlias

import numpy as np

from rkhs_ref.core import inputs
from rkhs_ref.core.arithmetic.arrays import FloatArray
from rkhs_ref.core.arithmetic.basis import BALL, Basis, ladder
from rkhs_ref.core.arithmetic.interval import Interval
from rkhs_ref.core.arithmetic.reals import Enclosure
from rkhs_ref.core.errors import InputError

FirstBasis: TypeAlias = Literal["float", "ball"]


def enclose(
    compute: Callable[[type[Enclosure]], Enclosure], first: FirstBasis, values: int
) -> Interval[FloatArray]:
    """Run `compute` on the first basis, and in Arb if floats overflow on the way."""

    def inside(basis: Basis) -> Enclosure:
        with basis.active() as reals:
            return compute(reals)

    return first_finite(inside, first, values)


def first_finite(
    compute: Callable[[Basis], Enclosure], first: FirstBasis, values: int
) -> Interval[FloatArray]:
    """`enclose`, for a computation that enters the basis itself."""
    if first not in ("float", "ball"):
        raise InputError(f"basis is {inputs.shown(first)}, but must be 'float' or 'ball'")
    for basis in ladder(values)[:2] if first == "float" else [BALL]:
        with np.errstate(all="ignore"):
            interval = compute(basis).interval()
            if np.isfinite(interval.width).all():
                break
    return interval
