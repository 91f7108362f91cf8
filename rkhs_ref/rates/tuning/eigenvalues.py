"""The order of the effective dimension N(λ) = Σ μⱼ/(μⱼ + λ), from the decay of the μⱼ."""

from collections.abc import Sequence

import sympy

from rkhs_ref.core.errors import InputError
from rkhs_ref.symbolic.constants import Constants, MissingAssumptionError
from rkhs_ref.symbolic.expressions import Expr, call, power, text
from rkhs_ref.symbolic.reading import Reader

_EXAMPLES = "'j^(-b)', 'exp(-c*j^p)' or 'rank r'"


class Decay:
    """Each summand is within a factor 2 of min(1, μⱼ/λ). So N(λ) has the order of the number J of
    eigenvalues above λ, plus the sum of the rest over λ, which is O(J) for these decays. For λ
    above them all it has the order of 1/λ.
    """

    def __init__(self, given: str, reader: Reader) -> None:
        rank = given.strip().removeprefix("rank")
        self._is_rank = rank != given.strip()
        index = sympy.Dummy("j", positive=True)
        named = reader._replace(symbol=lambda name: index if name == "j" else reader.symbol(name))
        decay = named.expression(rank)
        # The parts that must be positive, and the exponent of 1/λ or of its logarithm in J.
        self.positive: list[Expr] = [decay]
        self._exponent, self._is_exponential = sympy.S.One, False
        if not self._is_rank:
            self._read(decay, index)
        self._rank = decay
        if any(part.has(index) for part in self.positive):
            raise InputError(f"it must be a decay in the index j, such as {_EXAMPLES}")

    def count(self, lam: Expr, offset: Expr) -> Expr:
        """The order of J for small λ. An `offset` keeps a logarithm positive for large λ too."""
        if self._is_exponential:
            return power(sympy.log(offset + 1 / lam), self._exponent)
        return self._rank if self._is_rank else power(lam, -self._exponent)

    def dimension(self, lam: Expr) -> Expr:
        return call("min", [self.count(lam, sympy.E), 1 / lam])

    def require_summable(self, constants: Constants, varying: Sequence[Expr] = ()) -> None:
        for part in self.positive:
            if part.has(*varying) and not self._is_rank:
                raise InputError(f"eigenvalues has {text(part)}, but its decay must be fixed")
            if not part.has(*varying) and not constants.is_positive(part):
                if part.is_number:
                    raise InputError("eigenvalues must be positive, and fall faster than 1/j")
                raise MissingAssumptionError(
                    "an assumption is missing: eigenvalues must be positive and have a finite sum, "
                    f"which needs {text(part)} > 0"
                )

    def _read(self, decay: Expr, index: Expr) -> None:
        logarithm = sympy.expand(sympy.expand_log(sympy.log(decay), force=True))
        scale, _ = decay.as_independent(index, as_Add=False)
        _, varying = logarithm.as_independent(index, as_Add=True)
        factor, shape = sympy.factor_terms(varying).as_independent(index, as_Add=False)
        base, exponent = sympy.powsimp(shape).as_base_exp()
        if shape == sympy.log(index):
            self.positive, self._exponent = [scale, -factor - 1], -1 / factor
        elif base == index:
            self.positive, self._exponent = [scale, -factor, exponent], 1 / exponent
            self._is_exponential = True
        else:
            self.positive = [index]
