"""Other ways to write a term. They are formal, and the checker confirms whichever is used."""

from collections import defaultdict
from collections.abc import Iterator
from fractions import Fraction

from rkhs_ref.core.formulas import forms
from rkhs_ref.core.formulas.forms import Atom, E, Form, Monomial, alone, product
from rkhs_ref.core.formulas.polynomials import factored
from rkhs_ref.core.formulas.scope import Scope
from rkhs_ref.core.formulas.terms import Term, call, multiply, number, parts_of

_R, _DOT, _NORM_X, _NORM_Y = (Atom(name) for name in ("r", "dot", "norm_x", "norm_y"))
_SQUARED_DISTANCE = alone(_NORM_X) ** 2 + alone(_NORM_Y) ** 2 - alone(_DOT).scaled(2)
BOTH = frozenset("xy")


def is_mixed(term: Term) -> bool:
    return term.points == BOTH


def size(term: Term) -> int:
    return sum(1 for _ in term.subterms())


def monomials(form: Form) -> list[Form]:
    return [Form([pair]) for pair in form]


def with_dot(form: Form) -> Form:
    """With even powers of r written by the inner product."""
    parts = []
    for monomial, coefficient in form:
        powers = dict(monomial)
        count = powers.get(_R, forms.ONE).whole or 1
        if count > 0 and count % 2 == 0:
            del powers[_R]
            parts.append((product(powers) * _SQUARED_DISTANCE ** (count // 2)).scaled(coefficient))
        else:
            parts.append(Form([(monomial, coefficient)]))
    return forms.total(parts)


def expanded(form: Form) -> Term:
    """As a sum, by r or by the inner product, whichever is shorter."""
    return min(form.term, with_dot(form).term, key=size)


def factorised(form: Form) -> Term:
    scale, factors = factored(form)
    single = [(f, count) for f, count in factors if len(f) == 1]
    merged = [(atom, e.scaled(count)) for f, count in single for atom, e in f.powers]
    sums = []
    for f, count in (pair for pair in factors if len(pair[0]) > 1):
        # −(x − 1) reads better as 1 − x.
        turned = scale < 0 and count % 2 and any(c < 0 for _, c in f)
        sums.append(expanded(-f if turned else f) ** count)
        scale = -scale if turned else scale
    return multiply([number(scale), *sums, forms.ONE.times(merged).term]) if scale else number(0)


def tidy(scope: Scope, term: Term) -> Term:
    """The shortest way found to write the term."""
    form = scope.form(term)
    return min(term, factorised(form), expanded(form), key=size)


def factors_of(scope: Scope, term: Term) -> list[Term]:
    """With powers of products taken apart."""
    found = []
    for part in parts_of("*", term):
        base, exponent = part.args if part.head == "^" else (part, number(1))
        inner = factors_of(scope, base) if base != part else [part]
        if len(inner) > 1 and (
            exponent.whole is not None or all(-1 not in scope.signs(f) for f in inner)
        ):
            found += [_raised(factor, exponent) for factor in inner]
        else:
            found.append(part)
    return found


def by_points(monomial: Monomial, coefficient: Fraction) -> dict[frozenset[str], Form]:
    """The factors of a monomial, by the points on which they depend."""
    found: dict[frozenset[str], Form] = defaultdict(lambda: forms.ONE)
    found[frozenset()] = forms.constant(coefficient)
    for atom, exponent in monomial:
        for part in monomials(exponent) if atom == E else [exponent]:
            points = atom.term(part).points
            found[points] = found[points].times([(atom, part)])
    return found


def coefficients(form: Form) -> dict[Form, Form]:
    """The form as Σ value·key, where no value depends on a point."""
    found: dict[Form, Form] = defaultdict(Form)
    for pair in form:
        parts = by_points(*pair)
        found[parts[frozenset("x")] * parts[frozenset("y")] * parts[BOTH]] += parts[frozenset()]
    return dict(found)


def part_with(form: Form, points: str) -> Form:
    """The monomials that depend on just these points."""
    return forms.total(m for m in monomials(form) if m.term.points == frozenset(points))


def mixed_subterms(scope: Scope, term: Term) -> Iterator[Term]:
    """Those that depend on both points, as written and as multiplied out; the outermost first."""
    written = dict.fromkeys(filter(is_mixed, _outside_sums(term)))
    yield from written
    others = dict.fromkeys(filter(is_mixed, _outside_sums(scope.form(term).term)))
    yield from (part for part in others if part not in written)


def _outside_sums(term: Term) -> Iterator[Term]:
    yield term
    for argument in term.args if term.head not in ("sum", "prod") else ():
        yield from _outside_sums(argument)


def _raised(factor: Term, exponent: Term) -> Term:
    if factor.head == "^" and exponent.whole is not None:
        return call("^", factor.args[0], factor.args[1] * exponent)
    return factor**exponent
