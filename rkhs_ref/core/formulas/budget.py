"""A limit on exact work. It counts steps, not seconds, so every machine gives the same answer."""

import math
from dataclasses import dataclass

from rkhs_ref.core.errors import TooComplexError


@dataclass
class Budget:
    # In terms of forms and polynomials. Each takes some tens of microseconds.
    left: float = math.inf

    def spend(self, work: int) -> None:
        self.left -= work
        if self.left < 0:
            raise TooComplexError("the work allowed is used up")
