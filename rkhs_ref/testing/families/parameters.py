"""A family's parameters: the values to try, and simpler ones to shrink to."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any, TypeAlias

import numpy as np

from rkhs_ref.core import inputs
from rkhs_ref.core.arithmetic.arrays import FloatArray
from rkhs_ref.core.errors import InputError
from rkhs_ref.testing.engine.options import several
from rkhs_ref.testing.engine.shrink import significant
from rkhs_ref.testing.engine.text import literal

Values: TypeAlias = Mapping[str, Any]

_RANDOM_SETTINGS = 4


@dataclass(frozen=True)
class ParameterRange:
    low: float
    high: float
    per_feature: bool = False

    @property
    def logarithmic(self) -> bool:
        return 0 < 10 * self.low < self.high

    def at(self, share: FloatArray | float) -> FloatArray:
        """From `low` at 0 to `high` at 1, both exactly."""
        low, high = self.low, self.high
        inner = low * (high / low) ** share if self.logarithmic else low + (high - low) * share
        return np.where(np.equal(share, 1), high, np.clip(inner, low, high))

    def value(self, numbers: FloatArray | float, dimension: int) -> FloatArray | float:
        """As `make` takes it."""
        inside = np.resize(np.clip(numbers, self.low, self.high), dimension)
        return inside if self.per_feature else float(inside[0])

    def ordinary(self, dimension: int) -> FloatArray | float:
        middle = float(self.at(0.5))
        rounded = (float(significant(middle, digits)) for digits in range(1, 18))
        return self.value(
            next(
                one
                for one in (1.0, *rounded, middle)
                if self.low < one < self.high or one == middle
            ),
            dimension,
        )

    def extremes(self, dimension: int) -> list[FloatArray | float]:
        return [self.value(end, dimension) for end in (self.low, self.high)]

    def random(self, rng: np.random.Generator, dimension: int) -> FloatArray | float:
        return self.value(significant(self.at(rng.random(dimension)), 3), dimension)

    def simpler(self, value: FloatArray | float, dimension: int) -> Iterator[FloatArray | float]:
        """Nearer to the ordinary value, or with fewer digits."""
        usual, numbers = np.ravel(self.ordinary(dimension)), np.ravel(value)

        def complexity(one: FloatArray | float) -> tuple[int, float]:
            characters = sum(len(literal(number)) for number in np.ravel(one).tolist())
            return (characters if np.any(one != usual) else 0), float(np.abs(one - usual).sum())

        halfway = np.sqrt(usual * numbers) if self.logarithmic else (usual + numbers) / 2
        options = [
            usual,
            *(significant(one, digits) for digits in (1, 2) for one in (halfway, numbers)),
        ]
        options += [np.where(axis, usual, numbers) for axis in np.eye(len(numbers))[:8]]
        candidates = (self.value(one, dimension) for one in options)
        return (one for one in candidates if complexity(one) < complexity(value))


@dataclass(frozen=True)
class Choices:
    items: Sequence[Any]

    def ordinary(self, dimension: int) -> Any:
        return self.items[0]

    def extremes(self, dimension: int) -> list[Any]:
        return list(self.items[1:])

    def random(self, rng: np.random.Generator, dimension: int) -> Any:
        return self.items[int(rng.integers(len(self.items)))]

    def simpler(self, value: Any, dimension: int) -> Iterator[Any]:
        return iter(self.items[: [item is value for item in self.items].index(True)])


Parameters: TypeAlias = Mapping[str, ParameterRange | Choices]


def read_parameters(given: Mapping[str, Any], per_feature: Sequence[str]) -> Parameters:
    """A tuple of two numbers is a range, and any other collection lists choices."""
    if (
        not isinstance(given, Mapping)
        or not given
        or not all(isinstance(key, str) for key in given)
    ):
        raise InputError(
            f'parameters is {inputs.shown(given)}, but must be as {{"scale": (0.01, 100)}}'
        )
    names = [per_feature] if isinstance(per_feature, str) else list(per_feature)
    parameters: dict[str, ParameterRange | Choices] = {}
    for name, entry in given.items():
        label = f"parameters[{name!r}]"
        if (
            isinstance(entry, tuple)
            and len(entry) == 2
            and all(isinstance(end, Real) and not isinstance(end, bool) for end in entry)
        ):
            low, high = (inputs.real(f"An end of {label}", end) for end in entry)
            if not low < high:
                raise InputError(f"{label} is {entry}, but a range must have low < high")
            parameters[name] = ParameterRange(low, high, name in names)
        else:
            parameters[name] = Choices(several(label, entry, "[0.5, 1.5], or a range (0.01, 100)"))
    if others := [name for name in names if not isinstance(parameters.get(name), ParameterRange)]:
        raise InputError(f"per_feature has {inputs.shown(others[0])}, but must name only ranges")
    return parameters


def settings(parameters: Parameters, dimension: int, rng: np.random.Generator) -> Iterator[Values]:
    """The ordinary values, then each parameter's ends or choices alone, then mixtures."""
    usual = {name: one.ordinary(dimension) for name, one in parameters.items()}
    extremes = {name: one.extremes(dimension) for name, one in parameters.items()}
    yield usual
    yield from (usual | {name: value} for name in parameters for value in extremes[name])
    if len(parameters) > 1:
        for turn in range(4):
            # The ends all low, all high, and alternating both ways.
            ends = enumerate(one or [usual[name]] for name, one in extremes.items())
            yield dict(
                zip(
                    parameters,
                    (one[-((turn + place * (turn // 2)) % 2)] for place, one in ends),
                    strict=True,
                )
            )
    for _ in range(
        _RANDOM_SETTINGS
        if any(isinstance(one, ParameterRange) for one in parameters.values())
        else 0
    ):
        yield {name: one.random(rng, dimension) for name, one in parameters.items()}
