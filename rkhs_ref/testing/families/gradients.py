"""The rule that a parameter's gradient integrates to the change in k as the parameter moves."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from rkhs_ref.core.arithmetic.arrays import FloatArray
from rkhs_ref.testing.engine.calling import CallError, UnjudgedError
from rkhs_ref.testing.engine.case import Violation
from rkhs_ref.testing.engine.integrals import (
    NODES,
    IntegralBalance,
    common_factor,
    reparametrisations,
)
from rkhs_ref.testing.engine.text import source
from rkhs_ref.testing.families.family import Family
from rkhs_ref.testing.families.parameters import ParameterRange
from rkhs_ref.testing.kernels.options import Function
from rkhs_ref.testing.kernels.sample import Sample
from rkhs_ref.testing.probing.routes import PLAIN, Route

# How far a parameter moves, as a share of its size. The short step follows fast oscillations.
SHARES = (1 / 8, 1 / 256)


@dataclass(frozen=True)
class Sweep:
    """One parameter on a short segment that starts at a member's value and stays in its range."""

    family: Family
    name: str
    span: ParameterRange
    share: float

    def __call__(self, sample: Sample) -> Violation | None:
        values, (X, Y), name = sample.region.subject.parameters, sample.tables, self.name
        found, step = self._balance(sample, *self._sampled(sample)), self._step(values[self.name])
        setup = [
            f"step = {source(step)}",
            f"moved = [values[{name!r}] + node * step for node in t.tolist()]",
            f"path = [values | {{{name!r}: one}} for one in moved]",
        ]
        built = [
            line for line in sample.region.subject.setup if line.startswith(("fn =", "made ="))
        ]
        setup += ["def kernel(values):", *(f"    {line}" for line in built), "    return fn(X, Y)"]
        slopes = f"[np.dot(parameter_grad(X, Y, **one)[{self.name!r}], step) for one in path]"
        message = f"grad[{name!r}] does not integrate to the change in k as {name} moves"
        violation = found.violation(message, "[kernel(one) for one in path]", slopes, setup)
        i, j = found.worst
        return violation and replace(violation, leads=[(X[[i]], Y[[j]])])

    def hints(self, samples: list[Sample]) -> Iterator[str]:
        """From members at several values, since at 1 a logarithm's derivative is the same."""
        found = []
        for sample in samples:
            with suppress(UnjudgedError):
                found.append((sample, *self._sampled(sample)))
        for variable, slope in reparametrisations(self.name):
            scaled = (
                self._balance(one, path, K, G * slope(path)[:, None, None])
                for one, path, K, G in found
            )
            if found and all(one.holds and np.isfinite(one.integral).all() for one in scaled):
                yield f"It is the derivative in {variable}, not in {self.name}."
                return
        if found and (factor := common_factor(self._balance(*one) for one in found)) is not None:
            negated = abs(factor + 1) < 1e-2
            yield (
                "It has the wrong sign." if negated else f"It is {factor:.4g} times the derivative."
            )

    def _step(self, value: FloatArray | float) -> FloatArray | float:
        span = self.span
        size = np.abs(value) if span.logarithmic else np.full(np.shape(value), span.high - span.low)
        # Features move by unequal steps, so that one taken for another shows.
        places = np.arange(1, np.size(value) + 1).reshape(np.shape(value))
        step = self.share * size / np.sqrt(places)
        step = np.where(value + step <= span.high, step, -step)
        return step if span.per_feature else float(step)

    def _sampled(self, sample: Sample) -> tuple[FloatArray, FloatArray, FloatArray]:
        """The parameter, k and the gradient at each node. The last axis is for the features."""
        values, (X, Y) = sample.region.subject.parameters, sample.tables
        path = [values[self.name] + node * self._step(values[self.name]) for node in NODES.tolist()]
        members = [self.family.at(sample, {**values, self.name: value}) for value in path]
        G = np.array([member.call(self._route()) for member in members])
        K = np.array([member.call(PLAIN) for member in members])
        return np.reshape(path, (len(NODES), -1)), K, G.reshape(len(NODES), len(X), len(Y), -1)

    def _route(self) -> Route:
        def run(grad: Function, X: FloatArray, Y: FloatArray) -> object:
            gradients = grad(X, Y)
            if not isinstance(gradients, Mapping):
                raise CallError("shape", "is not a dictionary of matrices by the parameters' names")
            if self.name not in gradients:
                raise UnjudgedError("grad's dictionary has no parameter that is given as a range")
            return gradients[self.name]

        axes = ("n", "m", "d") if self.span.per_feature else ("n", "m")
        call = "parameter_grad(X, Y, **values)"
        setup = (f'assert hasattr({call}, "keys")',)
        return Route(f"{call}[{self.name!r}]", run, setup, function="parameter_grad", axes=axes)

    def _balance(
        self, sample: Sample, path: FloatArray, K: FloatArray, G: FloatArray
    ) -> IntegralBalance:
        region, tolerance, terms = sample.region, sample.tolerance, G * (path[-1] - path[0])
        share = sample.judging("parameter_grad").tolerance.share(region)
        slopes, rounding = terms.sum(axis=3), share * np.abs(terms).sum(axis=3)
        if (quick := IntegralBalance.of(K, slopes, tolerance.flat(region, *K) + rounding)).holds:
            return quick
        return IntegralBalance.of(
            K, slopes, tolerance.entries(region, *sample.tables, *K) + rounding
        )
