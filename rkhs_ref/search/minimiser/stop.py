"""Why a solve stopped, and what would have let it go on."""

from enum import Enum


class Stop(Enum):
    """Each member has a `cause` in words, and the `options` that would help if raised."""

    CONVERGED = "the tolerance was reached", ()
    ROUNDING = "rounding is in the way", ("rtol", "lam")
    MEMORY = (
        "too many coefficients lie inside their box for the memory budget to hold a factor, and "
        "iterating converges too slowly",
        ("memory", "lam"),
    )

    def __init__(self, cause: str, options: tuple[str, ...]) -> None:
        self.cause, self.options = cause, options

    def remedy(self, prefix: str = "") -> str:
        """What to do, with each option's name after `prefix`, such as "--"."""
        if not self.options:
            return "nothing need be done"
        raised = "raise " + " or ".join(prefix + option for option in self.options)
        return f"{raised}, or rescale the features" if self is Stop.ROUNDING else raised
