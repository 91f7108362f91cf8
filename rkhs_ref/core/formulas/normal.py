"""The form of a term. The two are equal provided that the term is defined at every point."""

import math
from collections.abc import Callable
from fractions import Fraction

from flint import fmpz

from rkhs_ref.core.formulas import forms
from rkhs_ref.core.formulas.budget import Budget
from rkhs_ref.core.formulas.forms import BRACKET, ONE, Atom, E, Form, alone, constant, product
from rkhs_ref.core.formulas.functions import FUNCTIONS
from rkhs_ref.core.formulas.polynomials import factored
from rkhs_ref.core.formulas.reading import arguments, meaning, read
from rkhs_ref.core.formulas.terms import Term, call
from rkhs_ref.core.signs.facts import NON_NEGATIVE, NON_POSITIVE, POSITIVE, Signs

# Primes are looked for up to this many bits. A larger factor stays whole, which is as valid.
_PRIME_BITS = 28


class Normaliser:
    """`signs` includes each sign that a form takes. `summand` is for the inside of sum and prod."""

    def __init__(
        self, signs: Callable[[Form], Signs], summand: Callable[[Term], Form], budget: Budget
    ) -> None:
        self._signs, self._summand, self._budget = signs, summand, budget
        self.known: dict[Term, Form] = {}

    def form(self, term: Term) -> Form:
        if term not in self.known:
            self.known[term] = self._form(term)
            self._budget.spend(1 + 3 * len(self.known[term]))
        return self.known[term]

    def _form(self, term: Term) -> Form:
        if term.value is not None:
            return constant(term.value)
        if term.head == "symbol":
            return alone(Atom(term.key))
        if (expanded := meaning(term)) is not None:
            return self.form(expanded)
        if term.head == "abs":
            return self._size(term.args[0], ONE)
        if term.head == "^":
            base, exponent = term.args[0], self.form(term.args[1])
            count = exponent.whole
            return self._size(base, exponent) if count is None else self._whole_power(base, count)
        inside = self._summand if term.head in ("sum", "prod") else self.form
        parts = [inside(argument) for argument in term.args]
        if term.head == "+":
            return forms.total(parts)
        if term.head == "*":
            return math.prod(parts, start=ONE)
        if term.head in ("sin", "cos"):
            return forms.cosine(parts[0] - forms.RIGHT_ANGLE if term.head == "sin" else parts[0])
        if term.head == "exp":
            return self._exp(parts[0])
        return self._log(parts[0]) if term.head == "log" else self._value(term.head, parts)

    def _whole_power(self, base: Term, count: int) -> Form:
        if count >= 0:
            return self.form(base) ** count
        if base.head == "*":
            return math.prod((self._whole_power(part, count) for part in base.args), start=ONE)
        if base.head == "^" and base.args[1].whole is not None:
            return self._whole_power(base.args[0], count * base.args[1].whole)
        scale, factors = factored(self.form(base))
        result = constant(1 / scale) ** -count
        for factor, multiplicity in factors:
            sign = -1 if self._signs(factor) <= NON_POSITIVE else 1
            result *= _raised(factor.scaled(sign), constant(multiplicity * count))
            result = result.scaled(sign ** abs(multiplicity * count))
        return result

    def _size(self, base: Term, exponent: Form) -> Form:
        """|base|^exponent, which is the product of that power of each factor's size."""
        if base.head == "*":
            return math.prod((self._size(part, exponent) for part in base.args), start=ONE)
        if base.head == "^":
            return self._size(base.args[0], exponent * self.form(base.args[1]))
        if not exponent or not self.form(base):
            return Form() if exponent else ONE
        result = ONE
        for size, count in self._sizes(self.form(base)):
            if exponent.term.points and self._signs(size) <= POSITIVE:
                result *= self._exp(exponent.scaled(count) * self._log(size))
            else:
                result *= _raised(size, exponent.scaled(count))
        return result

    def _sizes(self, form: Form) -> list[tuple[Form, int]]:
        """The pairs (s, k) with |form| = Π sᵏ and each s ≥ 0."""
        scale, factors = factored(form)
        if scale == 0:
            raise ZeroDivisionError
        found = [
            (constant(int(prime)), sign * int(count))
            for part, sign in ((abs(scale.numerator), 1), (scale.denominator, -1))
            for prime, count in fmpz(part).factor_smooth(_PRIME_BITS)
        ]
        for factor, count in factors:
            signs = self._signs(factor)
            size = -factor if signs <= NON_POSITIVE else alone(Atom("abs", (factor,)))
            found.append((factor if signs <= NON_NEGATIVE else size, count))
        return found

    def _exp(self, exponent: Form) -> Form:
        """A constant multiple of a logarithm in the exponent gives a power."""
        result = ONE
        for monomial, coefficient in exponent:
            part = Form([(monomial, coefficient)])
            logs = [atom for atom, count in monomial if atom.name == "log" and count == ONE]
            logs = [atom for atom in logs if alone(atom).term.points == part.term.points]
            multiple = part.times([(logs[0], -ONE)]) if len(logs) == 1 else None
            if multiple is not None and not multiple.term.points:
                result *= _raised(logs[0].args[0], multiple)
            else:
                result = result.times([(E, part)])
        return result

    def _log(self, argument: Form) -> Form:
        parts = []
        for size, count in self._sizes(argument):
            atom, exponent = _as_power(size)
            base = atom.args[0] if atom.name == BRACKET else alone(atom)
            logarithm = ONE if atom == E else alone(Atom("log", (base,)))
            parts.append(logarithm * exponent.scaled(count))
        return forms.total(parts)

    def _value(self, name: str, parts: list[Form]) -> Form:
        definition, (*others, last) = FUNCTIONS[name], parts
        if definition.parity and last.orientation < 0:
            return self._value(name, [*others, -last]).scaled(definition.parity)
        if definition.parity < 0 and not last:
            return Form()
        for argument, value in definition.values:
            if last.rational == Fraction(argument):
                return self.form(read(value, **arguments(call(name, *(p.term for p in parts)))))
        return alone(Atom(name, tuple(parts)))


def _as_power(factor: Form) -> tuple[Atom, Form]:
    """A factor as base and exponent. The base is at least 0 unless the exponent is 1."""
    if len(factor.powers) == 1 and factor == product(dict(factor.powers)):
        atom, exponent = factor.powers[0]
        if exponent.whole is None or exponent == ONE or atom == E:
            return atom, exponent
    return Atom(BRACKET, (factor,)), ONE


def _raised(factor: Form, exponent: Form) -> Form:
    atom, own = _as_power(factor)
    return product({atom: own * exponent})
