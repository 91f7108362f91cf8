"""A kernel that is given as text."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from typing import Any, Self

import numpy as np

from rkhs_ref.core import inputs
from rkhs_ref.core.arithmetic.arrays import FloatArray
from rkhs_ref.core.arithmetic.functions import UndefinedError
from rkhs_ref.core.arithmetic.ladder import BALL
from rkhs_ref.core.arithmetic.reals import R
from rkhs_ref.core.errors import InputError
from rkhs_ref.core.formulas import question
from rkhs_ref.core.formulas.evaluation import values_at
from rkhs_ref.core.formulas.points import on_the_sphere
from rkhs_ref.core.formulas.provable import is_kernel
from rkhs_ref.core.formulas.setting import Setting
from rkhs_ref.core.formulas.terms import Term, number, parameters_in, symbol
from rkhs_ref.core.formulas.tracing import TracedPairs
from rkhs_ref.core.kernels.base import Kernel
from rkhs_ref.core.kernels.pairs import Pairs

# The constructor's own arguments, and the key under which a file names a kernel's class.
_RESERVED = ("text", "dims", "domain", "type")


@dataclass(frozen=True, init=False, repr=False)
class Formula(Kernel, name="Formula"):
    """The function that `text` describes, as `prove_kernel` reads it, at these parameters.

    It takes the points of `domain`, with `dims` columns if that is given. Claims say that it is
    assumed to be positive semi-definite unless that is proved there, in the problem's dimension.
    """

    text: str
    parameters: tuple[tuple[str, float], ...]
    dims: int | None
    domain: str | tuple[float, float]
    # The text with the parameters' values in it, and where it is taken.
    term: Term = field(init=False, compare=False)
    setting: Setting = field(init=False, compare=False)

    def __init__(
        self,
        text: str,
        *,
        dims: int | None = None,
        domain: str | tuple[float, float] = "real",
        **parameters: float,
    ) -> None:
        written = question.formula_term(text)
        names = sorted(parameters_in(written))
        if names != sorted(parameters) or set(names) & set(_RESERVED):
            raise InputError(
                f"The formula {inputs.shown(text)} has the parameters {names}, but values are "
                f"given for {sorted(parameters)}. Each needs one, and none may be {_RESERVED}"
            )
        region = question.as_domain(domain)
        if region.surface == "simplex":
            raise InputError("Floats seldom lie on the simplex exactly; take 'non-negative'")
        vars(self).update(
            text=text,
            parameters=tuple((n, inputs.real(f"Formula's {n}", parameters[n])) for n in names),
            dims=None if dims is None else question.dimension_of(written, dims),
            domain=domain if isinstance(domain, str) else tuple(map(float, domain)),
            setting=Setting(region, question.dimension_of(written, dims)),
        )
        vars(self)["term"] = written.replace({symbol(n): number(v) for n, v in self.parameters})
        self._require_constants()

    def formula(self, pairs: Pairs[R]) -> R:
        if isinstance(pairs, TracedPairs):
            return pairs.of_term(self._evaluated)
        self._require_scaled_inside(pairs)
        try:
            return values_at(self._evaluated, pairs)
        except UndefinedError as error:
            raise UndefinedError(f"{self!r} is undefined at some of the points: {error}") from None

    def check_domain(self, name: str, X: FloatArray) -> None:
        fixed, least = self.setting.dimension, question.least_dimension(self.term)
        if fixed not in (None, X.shape[1]) or X.shape[1] < least:
            columns = f"at least {least}" if fixed is None else fixed
            raise InputError(f"{name} has shape {X.shape}, but {self!r} takes {columns} column(s)")
        if len(outside := np.flatnonzero(~self.setting.domain.contains(X))):
            point = inputs.shown(X[outside[0]].tolist())
            raise InputError(f"{name}[{outside[0]}] is {point}, outside the domain of {self!r}")

    def caveats(self, dimension: int | None = None) -> Iterator[str]:
        setting = replace(self.setting, dimension=self.setting.dimension or dimension)
        if type(self) is not Formula:
            yield from super().caveats(dimension)
        elif not is_kernel(self.term, setting):
            yield f"that {self!r} is positive semi-definite is assumed"

    def parameter_values(self) -> dict[str, Any]:
        return {
            "text": self.text,
            "dims": self.dims,
            "domain": self.domain,
            **dict(self.parameters),
        }

    @classmethod
    def from_parameters(cls, values: Mapping[str, Any]) -> Self:
        return cls(**values)

    def __repr__(self) -> str:
        defaults = {"text": self.text, "dims": None, "domain": "real"}
        shown = [
            f"{k}={v!r}" for k, v in self.parameter_values().items() if defaults.get(k, ...) != v
        ]
        return f"Formula({', '.join([repr(self.text), *shown])})"

    @cached_property
    def _evaluated(self) -> Term:
        return on_the_sphere(self.term) if self.setting.domain.surface else self.term

    def _require_constants(self) -> None:
        with BALL.active() as reals:
            for part in self.term.subterms():
                if part.args and part.symbols <= {"pi"} and not part.uses("sum", "prod"):
                    try:
                        values_at(part, Pairs(reals, np.zeros((1, 1))))
                    except UndefinedError as error:
                        raise UndefinedError(f"{self!r} is undefined: {error}") from None

    def _require_scaled_inside(self, pairs: Pairs[R]) -> None:
        """`check_domain` sees rescaled points only after rounding, which may carry one inside."""
        if set(pairs.scales) != {Fraction(1)} and self.domain != "real":
            for index in range(pairs.dimension):
                domain = self.setting.domain.times(pairs.scales[index % len(pairs.scales)])
                for points in (pairs.X, pairs.X if pairs.Y is None else pairs.Y):
                    if not (domain.surface or domain.contains(points[:, index, None]).all()):
                        raise InputError(f"A rescaled point is outside the domain of {self!r}")
