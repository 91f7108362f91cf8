"""Running the snippet of a failure."""

import warnings

import pytest


def run_snippet(failure, **names):
    with warnings.catch_warnings(action="ignore"):
        exec(failure.snippet, names)


def assert_reproduces(failure, **names):
    """The snippet fails by its own assertion, unless the failure is an exception."""
    with pytest.raises(Exception) as caught:  # noqa: PT011 - the type is checked below
        run_snippet(failure, **names)
    observed = " ".join(failure.observed.values())
    if caught.typename == "CallError":
        assert caught.value.check == failure.check
    elif failure.check == "exception":
        assert caught.typename in observed
    else:
        assert caught.type is AssertionError, caught.value


def functions_in(arguments):
    return {name: value for name, value in arguments.items() if callable(value)}
