"""Derivatives of terms. Where the result is defined, the chain rule applies and it is right."""

from rkhs_ref.core.formulas.functions import FUNCTIONS
from rkhs_ref.core.formulas.reading import arguments, meaning, read
from rkhs_ref.core.formulas.terms import ONE, ZERO, Term, add, call, multiply


class NotSmoothError(ArithmeticError):
    """The term uses a function whose derivative is not known."""


def derivative(term: Term, variable: Term) -> Term:
    if variable.key not in term.symbols or term == variable:
        return ONE if term == variable else ZERO
    if (expanded := meaning(term)) is not None:
        return derivative(expanded, variable)
    return add(
        _partial(term, index) * derivative(argument, variable)
        for index, argument in enumerate(term.args)
        if variable.key in argument.symbols
    )


def _partial(term: Term, index: int) -> Term:
    """The derivative of the term's last operation by one of its arguments."""
    if term.head == "+":
        return ONE
    if term.head == "*":
        return multiply([*term.args[:index], *term.args[index + 1 :]])
    if term.head == "^":
        base, exponent = term.args
        if index == 1:
            return term * call("log", base)
        return ZERO if exponent == ZERO else exponent * base ** (exponent - 1)
    if not FUNCTIONS[term.head].slope:
        raise NotSmoothError(f"{term.head} has no derivative here")
    return read(FUNCTIONS[term.head].slope, **arguments(term))
