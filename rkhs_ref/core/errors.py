"""The error that every kind of bad input raises."""


class InputError(ValueError):
    """An argument or a file breaks a rule. The message names it, its value and the rule."""


class TooComplexError(InputError):
    """The input, or the work that it needs, is past a stated limit."""
