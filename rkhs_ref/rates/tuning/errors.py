"""The reasons for which a well-formed bound has no tuning to report."""

from rkhs_ref.core.errors import InputError


class NoMinimumError(InputError):
    """Nothing in the bound opposes the tuned parameters, so it falls for ever."""


class NotMonomialError(InputError):
    """A term is not a positive constant times powers of n, log n and the tuned parameters."""
