"""The options of `check_kernel`, and the subject that they make in each dimension."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self

import numpy as np
from numpy.typing import DTypeLike

from rkhs_ref.core import inputs
from rkhs_ref.core.errors import InputError
from rkhs_ref.core.kernels.base import Kernel
from rkhs_ref.search.indefinite.domains import DomainLike, as_domain
from rkhs_ref.testing.engine.calling import CallError, attempt
from rkhs_ref.testing.engine.options import (
    MAX_DIMENSION,
    checked_seed,
    float_type,
    one_of,
    require_function,
    several,
    whole_numbers,
)
from rkhs_ref.testing.engine.text import source
from rkhs_ref.testing.kernels.cases import Cases
from rkhs_ref.testing.kernels.fourier import CONVENTIONS
from rkhs_ref.testing.probing.outputs import LAYOUTS, Outputs
from rkhs_ref.testing.probing.region import survey
from rkhs_ref.testing.probing.subject import Subject

Function = Callable[..., Any]

# Each function's arguments.
FUNCTIONS = {
    "fn": "XY",
    "gram": "X",
    "diag": "X",
    "grad": "XY",
    "mixed": "XY",
    "spectral_density": "W",
}
# These hold for the whole search, so no single kernel's dictionary can set them.
_SHARED = ("dims", "dtype", "profile", "seed", "per_dimension", "values")
MAX_ORDER, MAX_OUTPUTS = 8, 32


@dataclass
class Options:
    fn: Function
    dims: Sequence[int]
    reference: Kernel | Function | None
    dtype: DTypeLike
    profile: str
    gram: Function | None
    diag: Function | None
    grad: Function | None
    mixed: Function | None
    spectral_density: Function | None
    spectral_convention: str
    outputs: int | Callable[[int], int] | None
    blocks: str | None
    active_dims: Sequence[int] | None
    domain: DomainLike
    white_noise: bool
    conditionally_psd: bool | int
    tolerance: float
    per_dimension: bool
    pointwise: bool
    seed: int
    # If these are given, `fn` is a family's `make`.
    values: Mapping[str, Any] | None = None

    def __post_init__(self) -> None:
        for name, arguments in {**FUNCTIONS, "reference": "XY"}.items():
            if name == "fn" or getattr(self, name) is not None:
                require_function(name, getattr(self, name), f"{name}({', '.join(arguments)})")
        for name in ("white_noise", "per_dimension", "pointwise"):
            inputs.flag(name, getattr(self, name))
        one_of("blocks", self.blocks, LAYOUTS)
        one_of("spectral_convention", self.spectral_convention, CONVENTIONS)
        order = self.conditionally_psd
        order = int(order) if isinstance(order, bool | np.bool_) else order
        self.conditionally_psd = inputs.natural("conditionally_psd", order, MAX_ORDER)
        self.tolerance = inputs.non_negative("tolerance", self.tolerance)
        self.dims = whole_numbers("dims", self.dims, MAX_DIMENSION)
        self.seed = checked_seed(self.seed)
        if self.active_dims is not None:
            columns = several("active_dims", self.active_dims, "(0, 2)")
            self.active_dims = [
                inputs.natural("An entry of active_dims", one, MAX_DIMENSION) for one in columns
            ]

    def subjects(self) -> list[Subject]:
        """One for each dimension that has the active columns."""
        least = max(self.active_dims or [0])
        built = (self._built(dimension) for dimension in self.dims if dimension > least)
        return [one for one in built if one.dimension > max(one.active_dims or [0])]

    def cases(self) -> tuple[list[Cases], list[str]]:
        """The cases of each dimension, and notes on whatever they leave out."""
        if not (subjects := self.subjects()):
            raise InputError(
                f"dims is {tuple(self.dims)}, but none of them has the columns in active_dims"
            )
        regions, notes = survey(subjects)
        # The largest batches go to one dimension, and not to 1, where rows and columns look alike.
        chosen = regions[:2][-1] if regions[0].subject.outputs.count == 1 else None
        return [Cases(region, self.seed, region is chosen) for region in regions], notes

    def _built(self, dimension: int) -> Subject:
        options, setup = self._made(dimension)
        functions = {name: one for name in FUNCTIONS if (one := getattr(options, name)) is not None}
        for name in sorted(functions.keys() - {"gram"}) if options.pointwise else ():
            arguments = FUNCTIONS[name]
            functions[name] = partial(
                _point_by_point, functions[name], name in ("fn", "diag", "spectral_density")
            )
            each = "[[f(x, y) for y in Y] for x in X]" if arguments == "XY" else "[f(x) for x in X]"
            setup.append(f"{name} = lambda X, Y=None, f={name}: np.array({each})")
        if options.tolerance and not (options.reference or options.spectral_density):
            raise InputError(
                "tolerance needs a reference or a spectral_density to be measured from"
            )
        return Subject(
            functions,
            dimension,
            float_type(self.dtype),
            as_domain(options.domain),
            options.reference,
            options.white_noise,
            options.conditionally_psd,
            options._outputs(dimension),
            options.tolerance,
            None if options.active_dims is None else list(options.active_dims),
            options.spectral_convention,
            options.pointwise,
            self.values or {},
            setup,
        )

    def _made(self, dimension: int) -> tuple[Self, list[str]]:
        """The options with the kernel built, and Python that builds it."""
        if self.values is None and not self.per_dimension:
            return self, []
        values, positional = self.values or {}, [dimension] if self.per_dimension else []
        call = (
            f"fn({dimension})"
            if self.values is None
            else f"make({''.join(f'{d}, ' for d in positional)}**values)"
        )
        setup = [] if self.values is None else [f"values = {source(values)}"]
        try:
            made = attempt(partial(self.fn, *positional, **values))
        except CallError as error:
            made = partial(_raise, error)
        if isinstance(made, Mapping) and "fn" in made:
            if unknown := [key for key in made if key not in vars(self) or key in _SHARED]:
                raise InputError(
                    f"{call} returned the key {inputs.shown(unknown[0])}, "
                    "which is no option of one kernel"
                )
            setup += [
                f"made = {call}",
                *(f'{name} = made["{name}"]' for name in FUNCTIONS if made.get(name)),
            ]
        elif callable(made):
            made, setup = {"fn": made}, [*setup, f"fn = {call}"]
        else:
            raise InputError(
                f"{call} returned {inputs.shown(made)}, but must return a function, "
                'or a dictionary with the key "fn"'
            )
        bound: dict[str, Any] = {}
        for name in FUNCTIONS:
            function = None if name in made else getattr(self, name)
            if values and function and accepts(function, **values):
                bound[name] = partial(function, **values)
                setup.append(f"{name} = lambda *X, f={name}, **_: f(*X, **values)")
        return replace(self, **bound, **made), setup

    def _outputs(self, dimension: int) -> Outputs:
        if self.outputs is None:
            if self.blocks is not None:
                raise InputError("blocks needs outputs, the number of the kernel's outputs")
            return Outputs()
        if self.grad or self.mixed or self.spectral_density or isinstance(self.reference, Kernel):
            raise InputError(
                "with outputs, there can be no grad, mixed or spectral_density, and a "
                "reference must be a function with fn's layout"
            )
        if self.pointwise and self.blocks is not None:
            raise InputError("with pointwise, fn returns one block, so blocks does not apply")
        count = self.outputs(dimension) if callable(self.outputs) else self.outputs
        return Outputs(whole_numbers("outputs", [count], MAX_OUTPUTS)[0], self.blocks)


def accepts(function: Function, /, *arguments: object, **values: object) -> bool:
    """Whether the function's signature has room for these. One that cannot be read has."""
    try:
        inspect.signature(function).bind_partial(*arguments, **values)
    except TypeError:
        return False
    except ValueError:
        pass
    return True


def _point_by_point(function: Function, scalar: bool, X: Any, Y: Any = None) -> Any:
    values = np.array([function(x) if Y is None else [function(x, y) for y in Y] for x in X])
    # On the line, a formula in x and y gives arrays of length 1.
    lone = scalar and values.shape[1 if Y is None else 2 :] == (1,)
    return values[..., 0] if lone else values


def _raise(error: CallError, *_: object) -> None:
    """A kernel that could not be built fails each call in the same way."""
    raise (error.__cause__ or error).with_traceback(None)
