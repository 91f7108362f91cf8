"""The values of a term, in any of the arithmetics."""

import operator
from collections.abc import Callable
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache, reduce
from typing import Generic

from flint import arb

from rkhs_ref.core.arithmetic import functions
from rkhs_ref.core.arithmetic.exact import Bounds, exact_number, to_fmpq
from rkhs_ref.core.arithmetic.flint_arrays import Balls
from rkhs_ref.core.arithmetic.functions import UndefinedError
from rkhs_ref.core.arithmetic.precision import precision
from rkhs_ref.core.arithmetic.reals import R
from rkhs_ref.core.formulas import terms
from rkhs_ref.core.formulas.reading import meaning
from rkhs_ref.core.formulas.setting import Domain
from rkhs_ref.core.formulas.terms import DIM, DOT, NORM_X, NORM_Y, PI, Term, index_of, is_coordinate
from rkhs_ref.core.kernels.pairs import Pairs

# Bounds that enter a proof of a sign are rounded outwards to this many bits, to keep it quick.
_BITS_OF_BOUNDS = 64
# A larger whole power is not worth writing out as products.
_MAX_PRODUCT = 2**10


class Evaluator(Generic[R]):
    """`special` gives the value of each symbol, and of any other term that it knows better."""

    def __init__(self, reals: type[R], special: Callable[[Term], R | None]) -> None:
        self._reals, self._special = reals, special
        self._known: dict[Term, R] = {}

    def __call__(self, term: Term) -> R:
        if term not in self._known:
            value = self._special(term)
            self._known[term] = self._computed(term) if value is None else value
        return self._known[term]

    def _computed(self, term: Term) -> R:
        if term.value is not None:
            return self._reals.of(exact_number(term.value))
        if term == PI:
            return self._reals.of(1.0).apply(functions.BY_NAME["atan"]) * 4.0
        if term.head in ("symbol", "sum", "prod"):
            raise UndefinedError(f"{term.key} has no value")
        if term.head == "^":
            return self._power(*term.args)
        if term.head == "*":
            return self._product(term.args)
        if term.head in ("tan", "matern") and (expanded := meaning(term)) is not None:
            return self(expanded)
        *others, last = parts = [self(argument) for argument in term.args]
        if term.head == "+":
            return reduce(operator.add, parts)
        if term.head in ("min", "max"):
            return last.minimum(*others) if term.head == "min" else last.maximum(*others)
        if term.head in ("exp", "abs"):
            return last.exp() if term.head == "exp" else last.abs()
        function = functions.BY_NAME[term.head]
        return (last.abs() if function.even else last).apply(function, *others)

    def _product(self, factors: tuple[Term, ...]) -> R:
        """Dividing rounds once, and multiplying by a reciprocal twice."""
        divisors = [f for f in factors if f.head == "^" and (f.args[1].value or 0) < 0]
        kept = [self(factor) for factor in factors if factor not in divisors]
        value = reduce(operator.mul, kept or [self._reals.of(1.0)])
        for divisor in (self(f.args[0] ** -f.args[1]) for f in divisors):
            if isinstance(divisor, Balls) and any(ball.is_zero() for ball in divisor.entries.flat):
                raise UndefinedError("a divisor is 0")
            value = value / divisor
        return value

    def _power(self, base: Term, exponent: Term) -> R:
        if (exponent.value or 0) < 0:
            return self._product((base**exponent,))
        if (count := exponent.whole) is not None:
            if count <= _MAX_PRODUCT:
                return self(base) ** count
            size = self(base).abs().apply(functions.POWER, self(terms.number(count // 2 * 2)))
            return size * self(base) if count % 2 else size
        if exponent == terms.HALF:
            return self(base).apply(functions.BY_NAME["sqrt"])
        return self(base).apply(functions.POWER, self(exponent))


def values_at(term: Term, pairs: Pairs[R]) -> R:
    """The term has no parameters left. A bare x or y is the first coordinate."""
    return evaluator_at(pairs)(term)


def evaluator_at(pairs: Pairs[R], index: int = 0) -> Evaluator[R]:
    def special(term: Term) -> R | None:
        if term.head == "symbol" and is_coordinate(term.key):
            return pairs.coordinates(column(term))["xy".index(term.key[0])]
        if term.head == "^" and term.args[0] == terms.R and (term.args[1].whole or -1) in (2, 4):
            return pairs.squared_distance() ** ((term.args[1].whole or 0) // 2)
        if term.head == "iszero":
            # Floats with error bounds never know a number to be 0, but they can compare points.
            if term.args[0] == terms.R:
                return pairs.equal()
            if term.args[0] in (terms.X - terms.Y, terms.call("abs", terms.X - terms.Y)):
                return pairs.equal(index)
        if term.head in ("sum", "prod"):
            parts = (evaluator_at(pairs, i)(term.args[0]) for i in range(pairs.dimension))
            return reduce(operator.add if term.head == "sum" else operator.mul, parts)
        if term in (NORM_X, NORM_Y):
            return pairs.total(lambda i: pairs.coordinates(i)[term == NORM_Y] ** 2).sqrt()
        if term == terms.R:
            return pairs.squared_distance().sqrt()
        return (
            pairs.dot() if term == DOT else pairs.reals.of(pairs.dimension) if term == DIM else None
        )

    def column(coordinate: Term) -> int:
        return index if (own := index_of(coordinate.key)) is None else own

    return Evaluator(pairs.reals, special)


@lru_cache(2**10)
def range_on(domain: Domain, term: Term) -> Bounds | None:
    """Bounds on a term of numbers, or of the coordinates of a bounded domain, by Arb."""

    def coordinate(part: Term) -> Balls | None:
        if not is_coordinate(part.key) or domain.low is None or domain.high is None:
            return None
        return Balls(arb(to_fmpq(domain.low)).union(arb(to_fmpq(domain.high))))

    with precision(_BITS_OF_BOUNDS), suppress(UndefinedError):
        found = Evaluator(Balls, coordinate)(term).bounds()
        limit = Fraction(2) ** _BITS_OF_BOUNDS
        if found and all(1 / limit < abs(end) < limit or end == 0 for end in found):
            return found
    return None
