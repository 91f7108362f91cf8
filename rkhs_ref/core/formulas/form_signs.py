"""The signs of a form, from polynomial facts about the powers that occur in it."""

import math
from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from functools import lru_cache, reduce
from typing import TypeAlias

from flint import fmpq_mpoly

from rkhs_ref.core.arithmetic.exact import to_fmpq
from rkhs_ref.core.formulas.budget import Budget
from rkhs_ref.core.formulas.evaluation import range_on
from rkhs_ref.core.formulas.forms import BRACKET, ONE, PI, Atom, E, Form, alone, product
from rkhs_ref.core.formulas.functions import FUNCTIONS
from rkhs_ref.core.formulas.polynomials import Power, polynomials, quotient
from rkhs_ref.core.formulas.reading import Condition, arguments, read, read_conditions
from rkhs_ref.core.formulas.setting import Domain
from rkhs_ref.core.formulas.terms import Term, is_coordinate
from rkhs_ref.core.signs.decide import possible
from rkhs_ref.core.signs.facts import (
    ANY,
    NON_NEGATIVE,
    NON_POSITIVE,
    NON_ZERO,
    POSITIVE,
    ZERO,
    Fact,
    Signs,
    times,
)

FormFact: TypeAlias = tuple[Form, Signs]
# Roots of higher order are known by their signs alone, as their equations slow the proofs.
_MAX_ROOT = 4
_WORK_OF_A_QUESTION = 60


class FormSigns:
    def __init__(
        self,
        domain: Domain,
        form: Callable[[Term], Form],
        holds: Callable[[Condition], bool],
        always_holds: Callable[[Condition], bool],
        budget: Budget,
    ) -> None:
        self._domain, self._form, self._budget = domain, form, budget
        self._holds, self._always_holds = holds, always_holds
        # What the setting or a case assumes, and what rules have shown.
        self.assumed: list[FormFact] = []
        self.proved: list[FormFact] = []
        self._signs: dict[Form, Signs] = {}
        self._earlier: dict[Form, Signs] = {}
        self._laws: dict[Atom, list[FormFact]] = {}

    def reconsider(self) -> None:
        """After a new fact. Earlier answers stay true, and are where the next ones start."""
        self._earlier |= self._signs
        self._signs, self._laws = {}, {}

    def signs(self, form: Form) -> Signs:
        """Includes every sign that the form takes."""
        if form.rational is not None:
            return frozenset({(form.rational > 0) - (form.rational < 0)})
        if form.orientation < 0:
            return times([-1], self.signs(-form))
        if form not in self._signs:
            # A question that comes up again while it is being answered gets the answer so far.
            known = self._signs
            known[form] = self._earlier.get(form, ANY)
            known[form] &= self._termwise(form)
            if len(known[form]) > 1:
                known[form] = self._decided(form, known[form])
        return self._signs[form]

    def _termwise(self, form: Form) -> Signs:
        def of_term(monomial: Iterable[Power], coefficient: Fraction) -> Signs:
            powers = (of_power(self.signs(_base(atom)), e.rational) for atom, e in monomial)
            return reduce(times, powers, frozenset({1 if coefficient > 0 else -1}))

        if form.powers and form == alone(atom := form.powers[0][0]):
            return POSITIVE if atom in (E, PI) else NON_NEGATIVE if atom.name == "abs" else ANY
        found = of_sum(of_term(*pair) for pair in form)
        for other, signs in self.proved:
            found &= signs if other == form else times([-1], signs) if other == -form else ANY
        return found

    def _decided(self, form: Form, candidates: Signs) -> Signs:
        facts = [(form, ANY), *self._relevant(form)]
        quotients = [quotient(each) for each, _ in facts]
        parts = [part for top, bottom in quotients for part in (top, *(d for d, _ in bottom))]
        roots = [atom for part in parts for atom, _ in part.powers if atom.name in (BRACKET, "abs")]
        parts += [atom.args[0] for atom in roots if not quotient(atom.args[0])[1]]
        polys, variables = polynomials(parts)
        self._budget.spend(_WORK_OF_A_QUESTION + len(variables) * sum(map(len, parts)))
        poly = dict(zip(parts, polys, strict=True))
        known = []
        for (top, bottom), (_, signs) in zip(quotients, facts, strict=True):
            # An odd power of a divisor has the divisor's sign.
            odd = (poly[divisor] for divisor, count in bottom if count % 2)
            known.append(Fact(math.prod(odd, start=poly[top]), signs))
        known += [Fact(poly[d], NON_ZERO) for _, bottom in quotients for d, _ in bottom]
        for variable, power in zip(polys[0].context().gens(), variables, strict=False):
            known += self._of_variable(variable, power, poly)
        return frozenset(
            s for s in candidates if _possible(known[0].having(frozenset({s})), *known)
        )

    def _relevant(self, form: Form) -> list[FormFact]:
        """The facts that are linked to the form by a chain of shared atoms."""
        atoms, found = _atoms(form), dict[FormFact, None]()
        for atom in atoms:
            for fact in [*self._laws_of(atom), *(f for f in self.assumed if atom in _atoms(f[0]))]:
                found[fact] = None
                atoms += [new for new in _atoms(fact[0]) if new not in atoms]
        return [*found, *(fact for fact in self.proved if set(_atoms(fact[0])) <= set(atoms))]

    def _laws_of(self, atom: Atom) -> list[FormFact]:
        if atom not in self._laws:
            known = self._laws
            known[atom] = []
            known[atom] = [] if atom == E or atom.name == BRACKET else list(self._new_laws(atom))
            return known[atom]
        return self._laws[atom]

    def _new_laws(self, atom: Atom) -> Iterator[FormFact]:
        term = atom.term(ONE)
        conditions = self._domain.bounds(term) if is_coordinate(atom.name) else []
        if atom.args:
            definition, names = FUNCTIONS[atom.name], arguments(term)
            conditions += read_conditions(definition.bounds, **names)
            if definition.sign:
                yield alone(atom), self.signs(self._form(read(definition.sign, **names)))
            holds = self._always_holds if atom.name in ("sum", "prod") else self._holds
            for premise, consequence in definition.laws:
                if all(map(holds, read_conditions(premise, **names))):
                    conditions += read_conditions(consequence, **names)
        yield from ((self._form(c.difference), c.signs) for c in conditions)

    def _of_variable(
        self, variable: fmpq_mpoly, power: Power, poly: dict[Form, fmpq_mpoly]
    ) -> Iterator[Fact]:
        """What is known of a power that the polynomials treat as a variable."""
        atom, exponent = power
        if atom.args or atom in (E, PI):
            bounds = range_on(self._domain, atom.term(exponent))
            for end, signs in zip(bounds or (), (NON_NEGATIVE, NON_POSITIVE), strict=False):
                yield Fact(variable - to_fmpq(end), signs)
        if atom in (E, PI) or atom.name == "abs":
            yield Fact(variable, NON_NEGATIVE if atom.name == "abs" else POSITIVE)
        if exponent.whole is None or atom == E:
            base = _base(atom)
            yield Fact(variable, of_power(self.signs(base), None))
            above_one = POSITIVE if atom == E else self.signs(base - ONE)
            yield Fact(variable - 1, times(above_one, self.signs(exponent)))
        root = exponent.rational
        if atom.name in (BRACKET, "abs") and atom.args[0] in poly and root is not None:
            k = 2 if atom.name == "abs" else 1
            if root.numerator == 1 and root.denominator <= _MAX_ROOT:
                yield Fact(variable ** (k * root.denominator) - poly[atom.args[0]] ** k, ZERO)


@lru_cache(2**12)
def _possible(*facts: Fact) -> bool:
    """The search asks the same questions as the final check."""
    return possible(facts)


def of_power(base: Signs, exponent: Fraction | None) -> Signs:
    """For a power that is defined. None is an exponent that is not a rational number."""
    if exponent is None or exponent.denominator > 1:
        return frozenset(map(abs, base))
    return frozenset(s ** abs(exponent.numerator) for s in base if s or exponent >= 0)


def of_sum(parts: Iterable[Signs]) -> Signs:
    def plus(left: Signs, right: Signs) -> Signs:
        pairs = [(a, b) for a in left for b in right]
        return ANY if (1, -1) in pairs or (-1, 1) in pairs else frozenset(a or b for a, b in pairs)

    return reduce(plus, parts)


def _base(atom: Atom) -> Form:
    return product({atom: ONE})


def _atoms(form: Form) -> list[Atom]:
    """With those under its roots and absolute values."""
    found: dict[Atom, None] = {}
    for atom, _ in form.powers:
        inner = _atoms(atom.args[0]) if atom.name in (BRACKET, "abs") else []
        found |= dict.fromkeys([atom, *inner])
    return list(found)
