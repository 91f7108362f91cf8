"""Running someone else's code, and reading what it returns."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rkhs_ref.core import inputs
from rkhs_ref.core.errors import InputError
from rkhs_ref.testing.engine.case import Rule
from rkhs_ref.testing.engine.text import error_text


class ProgramError(InputError):
    """An outside program hung, died or broke the protocol, so no check can go on."""


class NoAnswerError(ProgramError):
    """An outside program gave no answer in time."""

    def __init__(self, seconds: float) -> None:
        super().__init__(
            f"it gave no answer within {seconds:g} s. It must end each answer with a newline and "
            "flush its output; if it is just slow, raise the timeout"
        )
        self.seconds = seconds


class UnjudgedError(Exception):
    """This case says nothing of the subject, as when its true values are past the floats."""


@dataclass
class CallError(UnjudgedError):
    """A call broke the rule `check`, which is "exception", "shape" or "finite"."""

    check: str
    observed: str
    # For the report: who was called and how, and Python that fails in the same way.
    function: str = "the implementation"
    label: str = ""
    lines: Sequence[str] = ()
    # A rule and a case that make this one call alone, if those are simpler to shrink.
    alone: tuple[Rule[Any], Any] | None = None

    def __str__(self) -> str:
        return self.observed


class Call(NamedTuple):
    """How a report speaks of a call: the argument's name, and Python that makes the call."""

    function: str
    source: str
    setup: Sequence[str] = ()

    def result(self, function: Callable[..., Any], *arguments: object) -> Any:
        """Whatever the function returns, or a `CallError`."""
        try:
            return attempt(function, *arguments)
        except CallError as error:
            raise self.blamed(error, self.source) from error.__cause__

    def numbers(
        self, shape: tuple[int, ...], function: Callable[..., Any], *arguments: object
    ) -> NDArray[Any]:
        """Finite numbers of this shape, in their own float type. One number fits the shape ()."""
        return self.read(shape, self.result(function, *arguments))

    def read(self, shape: tuple[int, ...], result: object) -> NDArray[Any]:
        """`numbers`, for a result at hand."""
        try:
            array = real_array(result)
            array = array.reshape(()) if not shape and array.size == 1 else array
            if array.shape != shape:
                raise CallError("shape", f"has shape {array.shape}, not {shape}")
        except CallError as error:
            right = f"result.shape == {shape}" if shape else "result.size == 1"
            claim = f'assert {right} and result.dtype.kind in "biuf"'
            raise self.blamed(error, f"result = np.asarray({self.source})", claim) from None
        if not (finite := np.isfinite(array)).all():
            index = np.argwhere(~finite)[0].tolist()
            observed = f"entry {index} is {array[*index]}" if shape else str(array)
            claim = f"assert np.isfinite(np.asarray({self.source}, float)).all()"
            raise self.blamed(CallError("finite", observed), claim)
        return array

    def blamed(self, error: CallError, *lines: str) -> CallError:
        """The error as this call's. The lines fail as it did."""
        return replace(
            error, function=self.function, label=self.source, lines=[*self.setup, *lines]
        )


def attempt(function: Callable[..., Any], *arguments: Any) -> Any:
    """The function's result. Its warnings are dropped, so no warning filter changes a report."""
    try:
        with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
            return function(*arguments)
    except (ProgramError, UnjudgedError):
        raise
    except (Exception, SystemExit) as error:
        raise CallError("exception", error_text(error)) from error


def real_array(result: object) -> NDArray[Any]:
    """A private copy of any array-like of real numbers, in its own type if that is a float."""
    try:
        array = np.asarray(result)
        if result is not None and array.dtype.kind in "biufO":
            return array.astype(array.dtype if array.dtype.kind == "f" else np.float64)
        reason = f"its type is {array.dtype}"
    except Exception as error:
        reason = error_text(error)
    raise CallError("shape", f"{inputs.shown(result)}, not an array of real numbers ({reason})")
