"""The errors with which the core refuses to answer."""


class InputError(ValueError):
    """An argument or a file breaks a rule. The message names it, its value and the rule."""


class TooComplexError(InputError):
    """The input, or the work that it needs, is past a stated limit."""


class FloatEnvironmentError(InputError):
    """The processor is in a mode in which no bound can be trusted. The message names the mode."""
