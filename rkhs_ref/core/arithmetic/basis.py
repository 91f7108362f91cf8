"""The bases that a result can rest on, from the cheapest up, and what each may cost."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from rkhs_ref.core.arithmetic.bounded import Bounded
from rkhs_ref.core.arithmetic.flint_arrays import Balls, Rationals
from rkhs_ref.core.arithmetic.precision import precision
from rkhs_ref.core.arithmetic.reals import Enclosure

BasisName: TypeAlias = Literal["float", "ball", "exact"]


@dataclass(frozen=True)
class Basis:
    name: BasisName
    reals: type[Enclosure]
    # Escalation stops short of a pass over more kernel values than this, about a minute's work.
    # Each value counts `Kernel.cost_in_arb` times.
    max_values: float
    bits: int | None = None

    @contextmanager
    def active(self) -> Iterator[type[Enclosure]]:
        """Overflow needs no warning here, as it shows in the enclosure."""
        with np.errstate(all="ignore"), precision(self.bits) if self.bits else nullcontext():
            yield self.reals


FLOAT = Basis("float", Bounded, max_values=float("inf"))
BALL = Basis("ball", Balls, max_values=5e7, bits=128)
# The last precision resolves sums of products that span the whole range of float64.
FINER_BALLS = (Basis("ball", Balls, 1e7, bits=512), Basis("ball", Balls, 5e5, bits=4608))
EXACT = Basis("exact", Rationals, max_values=1e5)


def ladder(values: int) -> list[Basis]:
    """The bases worth trying, in order, for a pass over this many kernel values."""
    return [basis for basis in (FLOAT, BALL, *FINER_BALLS, EXACT) if values <= basis.max_values]


def weakest(*names: BasisName) -> BasisName:
    """The basis of a result that rests on all of these."""
    return min(names, key=("float", "ball", "exact").index)
