"""Search for faults in a kernel across its parameters: in Python, or in any language."""

import argparse
from collections.abc import Callable, Collection
from contextlib import suppress

from rkhs_ref.cli.choices import option_name
from rkhs_ref.cli.kernel_options import SHARED_FUNCTIONS, add_kernel_options, kernel_options
from rkhs_ref.cli.kit_options import Implementation, add_implementation, running
from rkhs_ref.cli.outcome import Outcome
from rkhs_ref.core.errors import InputError
from rkhs_ref.core.kernels.catalogue import FAMILIES
from rkhs_ref.testing import check_family

_FUNCTIONS = {
    "grad": ("grad(X, Y, **values), the derivatives in the parameters", "parameter_grad"),
    "batch": ("batch(X, Y, **arrays)", "batch"),
    "batch_diag": ("batch_diag(X, **arrays)", "batch_diag"),
    **SHARED_FUNCTIONS,
}
_KINDS = {option_name(kind): kind for kind in FAMILIES}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_implementation(parser, "make(**values), which returns fn(X, Y)")
    parser.add_argument(
        "--parameter",
        action="append",
        required=True,
        type=_parameter,
        metavar="NAME=VALUES",
        help="a range, as in scale=0.01:100, or choices, as in nu=0.5,1.5; once for each",
    )
    parser.add_argument(
        "--per-feature",
        action="append",
        default=[],
        metavar="NAME",
        help="a range with one value a feature",
    )
    parser.add_argument(
        "--reference",
        help=f"MODULE:FUNCTION, or one of {', '.join(_KINDS)} if it has these parameters",
    )
    add_kernel_options(parser, _FUNCTIONS)


def run(arguments: argparse.Namespace) -> Outcome:
    parameters = dict(arguments.parameter)
    if len(parameters) < len(arguments.parameter):
        raise InputError("--parameter names one parameter twice")
    with running(arguments) as implementation:
        report = check_family(
            implementation.function("make", arguments.function, "make"),
            parameters,
            per_feature=arguments.per_feature,
            reference=arguments.reference and _reference(arguments.reference, parameters),
            **kernel_options(arguments, implementation, _FUNCTIONS),
        )
    return implementation.outcome(report)


def _reference(text: str, names: Collection[str]) -> Callable[..., object]:
    if text not in _KINDS:
        return Implementation(None).function("reference", text, "")
    own = [parameter.name for parameter in _KINDS[text].declared_parameters()]
    if others := [name for name in names if name not in own]:
        raise InputError(f"--reference {text} has the parameters {own}, but not {others[0]!r}")
    return lambda **values: _KINDS[text].from_parameters(values)


def _parameter(text: str) -> tuple[str, object]:
    name, _, values = text.partition("=")
    ends = tuple(map(_value, values.split(":")))
    is_range = len(ends) == 2 and not any(isinstance(end, str) for end in ends)
    if not (name and values) or (len(ends) > 1 and not is_range):
        raise argparse.ArgumentTypeError(f"{text!r} is not as in scale=0.01:100 or nu=0.5,1.5")
    return name, ends if is_range else list(map(_value, values.split(",")))


def _value(word: str) -> float | str:
    for kind in (int, float):
        with suppress(ValueError):
            return kind(word)
    return word
