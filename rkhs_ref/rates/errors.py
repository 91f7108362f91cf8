"""The reasons for which a well-formed bound has no tuning to report."""

from rkhs_ref.core.errors import InputError


class NoMinimumError(InputError):
    """Nothing in the bound opposes the tuned parameters, so it falls for ever."""


class MissingAssumptionError(InputError):
    """The answer needs a sign that the assumptions do not settle."""


class NotMonomialError(InputError):
    """A term is not a positive constant times powers of n, log n and the tuned parameters."""


class TooComplexError(InputError):
    """The input, or the work that it needs, is past a stated limit."""
