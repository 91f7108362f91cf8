"""What orders are made of: n, log n, log log n, and the quantities that are kept beside them."""

from collections.abc import Iterable
from itertools import combinations, starmap
from operator import mul

import sympy

from rkhs_ref.core.signs.facts import (
    NEGATIVE,
    NON_NEGATIVE,
    POSITIVE,
    Fact,
    operator,
    times,
    variables,
)
from rkhs_ref.core.signs.ratio import Ratio, Vector, combination, scaled
from rkhs_ref.rates.tuning.forks import Limit
from rkhs_ref.rates.tuning.monomials import ONE, Algebra, Monomial
from rkhs_ref.rates.tuning.program import SCALES
from rkhs_ref.rates.tuning.proof import WIDEST_POWER
from rkhs_ref.symbolic import writing
from rkhs_ref.symbolic.expressions import Expr

# For any k, the k-th power of log x is O(x). This k spares the regimes in which it seems not to be.
_POWER_OF_A_LOG = 1000


class Scales:
    """A kept quantity x may vary with n in any way, so log(x)/log(n) is one more real variable."""

    def __init__(
        self, algebra: Algebra, limits: Iterable[Limit], arguments: Iterable[Expr]
    ) -> None:
        """`limits` hold in every case. Those free of the tuned parameters bound the sizes.

        Each P of `arguments` adds Λ(P), for the logarithms of tuned parameters to follow.
        """
        insides = {}
        for argument in arguments:
            (inside,) = algebra.exactly(argument) or []
            log = sympy.log(argument if algebra.exceeds_one([inside]) else 2 + argument)
            algebra.kept_logs[log] = (
                [inside] if log.args[0] == argument else algebra.exactly(2 + argument) or []
            )
            insides[log] = inside
        self._algebra, self._constants = algebra, algebra.constants
        self.kept = [*algebra.kept, *algebra.kept_logs]
        self.bases = [*algebra.scales, *self.kept]
        self.sizes: Vector = ()
        self.kept_logs = {self.bases.index(log): self._order(x) for log, x in insides.items()}
        if self.kept:
            self.sizes = (
                self._constants.number(1),
                *(self._constants.variable() for _ in self.bases[1:]),
            )
            self._bound_logarithms()
            for scale, inside in zip(self.kept_logs, insides.values(), strict=True):
                # Either Λ(P) is bounded, or P outgrows its powers.
                spare = self._size(inside) - self.sizes[scale] * self._constants.number(
                    _POWER_OF_A_LOG
                )
                self._constants.know(self.sizes[scale] * spare, NON_NEGATIVE)
            # No tuning meets 1 <= m <= n/K unless K <= n, so that may be taken for granted too.
            alone = [limit.monomial for limit in limits]
            for monomial in (*alone, *starmap(mul, combinations(alone, 2))):
                if set(monomial.powers) <= set(self.bases):
                    self._constants.know(-self._size(monomial), NON_NEGATIVE)

    def settles(self, monomial: Monomial) -> bool:
        """Whether a limit is free of the tuned parameters and known to hold, as n >= 2 is."""
        if not set(monomial.powers) <= set(self.bases):
            return False
        if set(monomial.powers) & set(self.kept):
            return self._constants.region.proves(-self._size(monomial), NON_NEGATIVE)
        return 0 in self._algebra.ceilings(monomial)

    def expr(self, order: Vector) -> Expr:
        return writing.product(self.bases, order, self._constants)

    def condition(self, facts: Iterable[Fact]) -> Expr:
        return sympy.And(*map(self._comparison, facts))

    def _order(self, monomial: Monomial) -> Vector:
        return tuple(monomial.powers.get(base, self._constants.number(0)) for base in self.bases)

    def _size(self, monomial: Monomial) -> Ratio:
        return combination(self._order(monomial), [(size,) for size in self.sizes])[0]

    def _bound_logarithms(self) -> None:
        algebra, know = self._algebra, self._constants.know
        size, many = (
            dict(zip(self.bases, self.sizes, strict=True)),
            self._constants.number(_POWER_OF_A_LOG),
        )
        n, log_n, log_log_n = self.sizes[:SCALES]
        for positive in (n - many * log_n, log_n - many * log_log_n, log_log_n):
            know(positive, POSITIVE)
        low, high = (
            algebra.raised(algebra.base(self.bases[0]), sympy.Integer(WIDEST_POWER) ** sign)
            for sign in (-1, 1)
        )
        for log, terms in algebra.kept_logs.items():
            if len(terms) == 1:
                know(self._size(terms[0]) - many * size[log], NON_NEGATIVE)
            if algebra.exceeds_one(terms):
                know(size[log], NON_NEGATIVE)
            if any(algebra.is_bounded(low / term) for term in terms):
                know(size[log] - log_n, NON_NEGATIVE)
            if all(algebra.is_bounded(term / high) for term in terms):
                know(log_n - size[log], NON_NEGATIVE)

    def _comparison(self, fact: Fact) -> Expr:
        """A fact that is linear in the sizes compares two monomials, such as K <= n."""
        columns = [x for size in self.sizes[1:] for x in variables(size.top)]
        if not variables(fact.poly) & set(columns):
            return writing.condition([fact], self._constants)
        polys = [fact.poly.subs(dict.fromkeys(columns, 0)), *map(fact.poly.derivative, columns)]
        order, left, signs = tuple(map(Ratio, polys)), ONE.expr, fact.signs
        for index in range(SCALES, len(order)):
            known = self._constants.region.assumptions.signs(polys[index])
            if known in (POSITIVE, NEGATIVE):
                order, left, signs = (
                    scaled(order[index].inverse(), order),
                    self.bases[index],
                    times(known, signs),
                )
                order = (*order[:index], self._constants.number(0), *order[index + 1 :])
                break
        right = self.expr(tuple(-entry for entry in order))
        return sympy.Rel(left, right, operator(signs), evaluate=False)
