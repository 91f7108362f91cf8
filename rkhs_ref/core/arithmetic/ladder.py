"""The one ladder of precisions. Every check starts low, and climbs while rounding is in the way."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from typing import Literal, TypeAlias, TypeVar

import numpy as np

from rkhs_ref.core.arithmetic.arrays import FloatArray
from rkhs_ref.core.arithmetic.bounded import Bounded
from rkhs_ref.core.arithmetic.environment import require_ieee_floats
from rkhs_ref.core.arithmetic.flint_arrays import Balls, Rationals
from rkhs_ref.core.arithmetic.interval import Interval
from rkhs_ref.core.arithmetic.precision import precision
from rkhs_ref.core.arithmetic.quick import Quick
from rkhs_ref.core.arithmetic.reals import Enclosure, NotRationalError
from rkhs_ref.core.errors import InputError

BasisName: TypeAlias = Literal["float", "ball", "exact"]
FirstBasis: TypeAlias = Literal["quick", "float", "ball"]
T = TypeVar("T")


@dataclass(frozen=True)
class Basis:
    name: BasisName
    reals: type[Enclosure]
    # No climb reaches this basis with more work than this, counted in values of a Gaussian kernel.
    # Each limit is about a minute.
    max_work: float
    bits: int | None = None

    @contextmanager
    def active(self) -> Iterator[type[Enclosure]]:
        """Overflow needs no warning here, as it shows in the enclosure."""
        require_ieee_floats()
        with np.errstate(all="ignore"), precision(self.bits) if self.bits else nullcontext():
            yield self.reals


QUICK = Basis("float", Quick, float("inf"))
FLOAT = Basis("float", Bounded, float("inf"))
BALL = Basis("ball", Balls, 5e7, bits=128)
EXACT = Basis("exact", Rationals, 1e5)
# 4,608 bits resolve sums of products that span the whole range of float64.
_FINER_BALLS = Basis("ball", Balls, 1e7, bits=512), Basis("ball", Balls, 5e5, bits=4608)
LADDER = (QUICK, FLOAT, BALL, *_FINER_BALLS, EXACT)
# "quick" suits a pass over a kernel whose bound can be judged, and tightened by climbing on.
_FIRST = {"quick": QUICK, "float": FLOAT, "ball": BALL}


def ladder(work: float, first: FirstBasis = "float") -> list[Basis]:
    """The first basis, whatever the work, and those above it that the work allows."""
    if not isinstance(first, str) or first not in _FIRST:
        raise InputError(f"basis is {first!r:.40}, but must be 'float' or 'ball'")
    start, *higher = LADDER[LADDER.index(_FIRST[first]) :]
    return [start, *(basis for basis in higher if work <= basis.max_work)]


def climb(
    attempt: Callable[[Basis], T | None], work: float, first: FirstBasis = "float"
) -> Iterator[T]:
    """What `attempt` gives on each basis in turn, leaving out those on which it has no result."""
    for basis in ladder(work, first):
        try:
            result = attempt(basis)
        except NotRationalError:
            continue
        if result is not None:
            yield result


def enclose(
    compute: Callable[[Basis], Enclosure], work: float, first: FirstBasis = "float"
) -> Interval[FloatArray]:
    """The first enclosure that bounds every entry, or else the last."""
    for found in climb(compute, work, first):
        if found.known().all():
            break
    with np.errstate(all="ignore"):
        return found.interval()


def weakest(*names: BasisName) -> BasisName:
    """The basis of a result that rests on all of these."""
    return min(names, key=("float", "ball", "exact").index)
